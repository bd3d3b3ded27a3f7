extension StringProtocol {
    /// Whether a udev property with this value is set. `99-zz-keybus.rules` takes the same words, in any case too.
    package var meansYes: Bool { ["1", "true", "yes", "on"].contains(lowercased()) }
    package var meansNo: Bool { ["0", "false", "no", "off"].contains(lowercased()) }
}
