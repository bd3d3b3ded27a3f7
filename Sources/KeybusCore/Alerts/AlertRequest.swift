/// An alert as a client asks for it, checked and with its defaults filled in.
package struct AlertRequest: Sendable {
    package enum Field: String, Sendable { case text, secret }

    package let title: String
    package let message: String?
    package let buttons: [String]
    /// The cancel button's index, or -1.
    package let cancel: Int
    package let focus: Int
    package let arm: Microseconds
    package let timeout: Microseconds?
    package let devices: [String]
    /// The keys that choose a button, each with that button's index.
    package let keys: [KeyCode: Int]
    package let grabs: Bool
    /// Makes it a prompt.
    package let field: Field?
    package let maxLength: Int

    package init(
        title: String, message: String? = nil, buttons: [String] = [], cancel: Int? = nil, focus: Int? = nil,
        arm: Double? = nil, timeout: Double? = nil, devices: [String] = [], keys: [KeyCode: Int] = [:],
        grabs: Bool = false,
        field: Field? = nil, maxLength: Int? = nil
    ) throws(Refusal) {
        try Limit.title.check(title.unicodeScalars.count)
        try Limit.message.check(message?.unicodeScalars.count ?? 0)
        try Limit.buttons.check(buttons.count)
        try Limit.check(patterns: devices)
        for label in buttons { try Limit.label.check(label.unicodeScalars.count) }
        self.title = title
        self.message = message?.isEmpty == true ? nil : message
        self.buttons = buttons.isEmpty ? ["Cancel", "OK"] : buttons
        self.cancel = cancel ?? (buttons.isEmpty ? 0 : -1)
        self.focus = focus ?? self.buttons.count - 1
        self.arm = try Self.span(arm, named: "arm") ?? 0
        (self.keys, self.grabs, self.field, self.maxLength) = (
            keys, grabs || field != nil, field, maxLength ?? Limit.prompt.value
        )
        self.timeout = try Self.span(timeout ?? (self.grabs ? 60 : nil), named: "timeout")
        self.devices = devices
        guard (-1..<self.buttons.count).contains(self.cancel) else {
            throw .invalidParameter("cancel", advice: "Give a button's index, or -1.")
        }
        guard self.buttons.indices.contains(self.focus) else {
            throw .invalidParameter("focus", advice: "Give a button's index.")
        }
        guard !self.grabs || timeout ?? 0 <= Double(Limit.grabSeconds.value) else {
            throw .invalidParameter(
                "timeout", advice: "An alert that grabs may last \(Limit.grabSeconds.value) s at most.")
        }
        guard maxLength == nil || (field != nil && (1...Limit.prompt.value).contains(self.maxLength)) else {
            throw .invalidParameter("max", advice: "Give 1 to \(Limit.prompt.value), and a field.")
        }
        guard keys.keys.allSatisfy({ $0.eventType == 1 }), keys.values.allSatisfy(self.buttons.indices.contains) else {
            throw .invalidParameter("keys", advice: "Give keys or buttons, each with a button's index.")
        }
    }

    /// A dedicated device answers only an alert that names it.
    package func listens(to device: DeviceInfo) -> Bool {
        devices.isEmpty ? !device.isDedicated : device.identity.matches(devices)
    }

    /// Whether the device has a key that can answer it, or type into it.
    package func isAnswerable(on device: DeviceInfo, classes: KeyClasses) -> Bool {
        device.codes.contains {
            $0.confirms || $0.cancels || keys[$0] != nil
                || (field != nil && classes.classify($0, inShortcut: false) == .typing)
        }
    }

    /// Its keys, for the policy to judge.
    package var filter: EventFilter {
        var filter = EventFilter(devices: devices)
        filter.keys = Array(keys.keys)
        return filter
    }

    private static func span(_ seconds: Double?, named name: String) throws(Refusal) -> Microseconds? {
        guard let seconds else { return nil }
        guard let span = Microseconds(seconds: seconds) else { throw .invalidParameter(name) }
        return span
    }
}
