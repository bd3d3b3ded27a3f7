import KeybusCore

extension Option {
    /// The flags that say how typing becomes lines.
    static let lineOptions: [Option] = LineOptions.settings.map(Option.init)

    fileprivate init(_ setting: LineOptions.Setting) {
        self.init(
            name: String(setting.flag.dropFirst(2)), value: setting.takesValue ? setting.placeholder : nil,
            completion: ["CHORD", "KEY=TEXT"].contains(setting.placeholder) ? .key : .nothing, repeats: setting.repeats,
            help: setting.summary)
    }
}

extension Arguments {
    func lineRequest() throws(KeybusError) -> LineRequest { try LineRequest(lineOptions()) }

    /// As they are given, and not yet checked against each other.
    func lineOptions() throws(KeybusError) -> LineOptions {
        var options = LineOptions()
        for setting in LineOptions.settings {
            for word in values(Option(setting)) { try setting.read(word, into: &options) }
        }
        return options
    }
}
