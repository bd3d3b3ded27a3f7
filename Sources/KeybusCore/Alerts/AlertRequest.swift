/// An alert as a client asks for it, checked and with its defaults filled in.
package struct AlertRequest: Sendable {
    package enum Field: String, Sendable { case text, secret }

    /// What the client gives. `PresentAlert` describes each.
    package struct Options: Sendable {
        package var title: String
        package var message: String?
        package var buttons: [String] = []
        package var cancel: Int?
        package var focus: Int?
        package var arm: Microseconds?
        package var timeout: Microseconds?
        package var devices: [String] = []
        package var keys: [KeyCode: Int] = [:]
        package var grabs: Bool = false
        package var field: Field?
        package var maxLength: Int?

        package init(title: String) { self.title = title }
    }

    private static var usualGrabTime: Microseconds { 60 * .second }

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

    package init(_ options: Options) throws(Refusal) {
        try Self.checkLimits(of: options)
        title = options.title
        message = options.message?.isEmpty == true ? nil : options.message
        buttons = options.buttons.isEmpty ? ["Cancel", "OK"] : options.buttons
        cancel = options.cancel ?? (options.buttons.isEmpty ? 0 : -1)
        focus = options.focus ?? buttons.count - 1
        arm = options.arm ?? 0
        grabs = options.grabs || options.field != nil
        timeout = options.timeout ?? (grabs ? Self.usualGrabTime : nil)
        devices = options.devices
        keys = options.keys
        field = options.field
        maxLength = options.maxLength ?? Limit.prompt.value
        guard (-1..<buttons.count).contains(cancel) else {
            throw .invalidParameter("cancel", advice: "Give a button's index, or -1.")
        }
        guard buttons.indices.contains(focus) else {
            throw .invalidParameter("focus", advice: "Give a button's index.")
        }
        guard !grabs || timeout ?? 0 <= Microseconds(Limit.grabSeconds.value) * .second else {
            throw .invalidParameter(
                "timeout", advice: "An alert that grabs may last \(Limit.grabSeconds.value) s at most.")
        }
        guard options.maxLength == nil || (field != nil && (1...Limit.prompt.value).contains(maxLength)) else {
            throw .invalidParameter("max", advice: "Give 1 to \(Limit.prompt.value), and a field.")
        }
        guard keys.keys.allSatisfy({ $0.eventType == 1 }), keys.values.allSatisfy(buttons.indices.contains) else {
            throw .invalidParameter("keys", advice: "Give keys or buttons, each with a button's index.")
        }
    }

    /// A dedicated device answers only an alert that names it.
    package func listens(to device: DeviceInfo) -> Bool {
        devices.isEmpty ? !device.isDedicated : device.identity.matches(devices)
    }

    /// A scan that comes while a question is open is meant for something else, and its Enter must not answer.
    var takesScans: Bool { field != nil || !devices.isEmpty }

    /// Whether the device has a key that can answer the alert, or type into it.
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

    private static func checkLimits(of options: Options) throws(Refusal) {
        for (name, span) in [("arm", options.arm), ("timeout", options.timeout)] {
            guard Microseconds(seconds: span?.seconds ?? 0) != nil else { throw .invalidParameter(name) }
        }
        try Limit.title.check(options.title.unicodeScalars.count)
        try Limit.message.check(options.message?.unicodeScalars.count ?? 0)
        try Limit.buttons.check(options.buttons.count)
        try Limit.check(patterns: options.devices)
        for label in options.buttons { try Limit.label.check(label.unicodeScalars.count) }
    }
}
