/// An alert as a client asks for it, checked and with its defaults filled in.
package struct AlertRequest: Sendable {
    package let title: String
    package let message: String?
    package let buttons: [String]
    /// The cancel button's index, or -1.
    package let cancel: Int
    package let focus: Int
    package let arm: Microseconds
    package let timeout: Microseconds?
    package let devices: [String]

    package init(
        title: String, message: String? = nil, buttons: [String] = [], cancel: Int? = nil, focus: Int? = nil,
        arm: Double? = nil, timeout: Double? = nil, devices: [String] = []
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
        self.timeout = try Self.span(timeout, named: "timeout")
        self.devices = devices
        guard (-1..<self.buttons.count).contains(self.cancel) else { throw .invalidParameter("cancel") }
        guard self.buttons.indices.contains(self.focus) else { throw .invalidParameter("focus") }
    }

    /// A dedicated device answers only an alert that names it.
    package func listens(to device: DeviceInfo) -> Bool {
        devices.isEmpty ? !device.isDedicated : device.identity.matches(devices)
    }

    private static func span(_ seconds: Double?, named name: String) throws(Refusal) -> Microseconds? {
        guard let seconds else { return nil }
        guard let span = Microseconds(seconds: seconds) else { throw .invalidParameter(name) }
        return span
    }
}

/// An open alert, as those who draw it see it.
package struct AlertState: Equatable, Sendable {
    package let id: Int64
    package let title: String
    package let message: String?
    package let buttons: [String]
    package let cancel: Int
    package var focus: Int
    package var isTop: Bool

    package init(id: Int64, title: String, message: String?, buttons: [String], cancel: Int, focus: Int, isTop: Bool) {
        (self.id, self.title, self.message, self.buttons) = (id, title, message, buttons)
        (self.cancel, self.focus, self.isTop) = (cancel, focus, isTop)
    }
}

/// How an alert ended.
package struct AlertAnswer: Equatable, Sendable {
    package enum Reason: String, Sendable { case enter, escape, timeout, dismissed }

    /// -1 where no button was chosen.
    package let index: Int
    package let button: String?
    package let reason: Reason

    package init(index: Int, among buttons: [String], reason: Reason) {
        self.index = index
        self.button = buttons.indices.contains(index) ? buttons[index] : nil
        self.reason = reason
    }
}

/// News for an alert's owner. The one with an answer is the last.
package struct AlertUpdate: Equatable, Sendable {
    package let alert: AlertState
    package let answer: AlertAnswer?

    package init(alert: AlertState, answer: AlertAnswer? = nil) { (self.alert, self.answer) = (alert, answer) }
}
