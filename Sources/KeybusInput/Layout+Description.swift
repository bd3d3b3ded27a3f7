extension Layout {
    /// Reads what `description` gives, such as `us,de(,neo)`.
    package init(description: String) {
        guard description.hasSuffix(")"), let bracket = description.firstIndex(of: "(") else {
            self.init(description)
            return
        }
        self.init(String(description[..<bracket]))
        variant = String(description[bracket...].dropFirst().dropLast())
    }
}
