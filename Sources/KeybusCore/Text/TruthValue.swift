extension StringProtocol {
    /// Whether a udev property with this value is set.
    package var meansYes: Bool { ["1", "true", "yes", "on"].contains(lowercased()) }
}
