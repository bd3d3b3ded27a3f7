/// An alert as a client asks for it, checked and with its defaults filled in.
package struct AlertRequest: Sendable {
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
        package var field: AlertState.Field?
        package var maxLength: Int?
        package var takesDigits: Bool = false
        package var destructive: [Int] = []
        package var answerer: UInt32?

        package init(title: String) { self.title = title }
    }

    private static var usualGrabTime: Microseconds { 60 * .second }
    private static var longestGrabTime: Microseconds { Microseconds(Limit.grabSeconds.value) * .second }

    package let title: String
    package let message: String?
    package let buttons: [String]
    /// The cancel button's index, or -1.
    package let cancel: Int
    package let focus: Int
    package let arm: Microseconds
    package let timeout: Microseconds?
    /// How long it can last. That is more than the timeout for a prompt that has none of its own, since each key starts
    /// the timeout again.
    package let longestTime: Microseconds?
    package let devices: [String]
    private let patterns: DeviceSpellings.Patterns
    /// All but `*`, which names no device.
    private let namingPatterns: DeviceSpellings.Patterns
    /// The keys that choose a button, each with that button's index.
    package let keys: [KeyCode: Int]
    package let grabs: Bool
    /// Makes it a prompt.
    package let field: AlertState.Field?
    package let maxLength: Int
    package let takesDigits: Bool
    /// The indexes of the buttons that are drawn as a warning.
    package let destructive: [Int]
    /// Another user who may end it.
    package let answerer: UInt32?

    package init(_ options: Options) throws(Refusal) {
        try Self.checkLimits(of: options)
        title = options.title
        message = options.message?.isEmpty == true ? nil : options.message
        buttons = options.buttons.isEmpty ? ["Cancel", "OK"] : options.buttons
        cancel = options.cancel ?? (options.buttons.isEmpty ? 0 : -1)
        destructive = Set(options.destructive).sorted()
        guard destructive.allSatisfy(buttons.indices.contains) else {
            throw .invalidParameter("destructive", advice: "Give the indexes of buttons.")
        }
        guard let first = options.focus ?? buttons.indices.last(where: { !options.destructive.contains($0) }) else {
            throw .invalidParameter("destructive", advice: "Add a harmless button, or say which button has the focus.")
        }
        focus = first
        takesDigits = options.takesDigits
        answerer = options.answerer
        arm = options.arm ?? 0
        grabs = options.grabs || options.field != nil
        timeout = options.timeout ?? (grabs ? Self.usualGrabTime : nil)
        longestTime = options.field != nil && options.timeout == nil ? Self.longestGrabTime : timeout
        devices = options.devices
        patterns = DeviceSpellings.Patterns(devices)
        namingPatterns = DeviceSpellings.Patterns(devices.filter { $0 != "*" })
        keys = options.keys
        field = options.field
        maxLength = options.maxLength ?? Limit.prompt.value
        guard (-1..<buttons.count).contains(cancel) else {
            throw .invalidParameter("cancel", advice: "Give a button's index, or -1.")
        }
        guard buttons.indices.contains(focus) else {
            throw .invalidParameter("focus", advice: "Give a button's index.")
        }
        guard !grabs || (timeout ?? 0) <= Self.longestGrabTime else {
            throw .invalidParameter(
                "timeout", advice: "An alert that grabs may last \(Limit.grabSeconds.value) s at most.")
        }
        guard options.maxLength == nil || (field != nil && (1...Limit.prompt.value).contains(maxLength)) else {
            throw .invalidParameter("max", advice: "Give 1 to \(Limit.prompt.value), and a field.")
        }
        guard !takesDigits || field != nil else { throw .invalidParameter("digits", advice: "Give a field too.") }
        guard keys.keys.allSatisfy({ $0.eventType == 1 }), keys.values.allSatisfy(buttons.indices.contains) else {
            throw .invalidParameter("keys", advice: "Give keys or buttons, each with a button's index.")
        }
    }

    /// A dedicated device answers only an alert that names it.
    package func listens(to device: DeviceInfo) -> Bool {
        devices.isEmpty ? !device.isDedicated : device.spellings.match(patterns)
    }

    /// Whether its field takes this character.
    func takes(_ scalar: UInt32) -> Bool { takesDigits ? (0x30...0x39).contains(scalar) : KeyText.isPrintable(scalar) }

    /// Refuses a text that could not have been typed into its field.
    /// - Parameters:
    ///   - parameter: The name of the parameter that has the text.
    ///   - length: How many characters stand ahead of it.
    func check(_ text: TypedText, named parameter: String, behind length: Int = 0) throws(Refusal) {
        guard field != nil else {
            throw .invalidParameter(parameter, advice: "That alert is no prompt. Leave the text out.")
        }
        guard length + text.count <= maxLength, text.allScalars(satisfy: takes) else {
            throw .invalidParameter(
                parameter,
                advice: "The prompt takes up to \(maxLength) \(takesDigits ? "digits" : "printable characters").")
        }
    }

    /// Whether what this device types or scans is meant for the alert. Otherwise its Enter must not answer.
    func takesTyping(on device: DeviceInfo) -> Bool {
        field != nil || (device.isDedicated && device.spellings.match(namingPatterns))
    }

    /// Whether the device has a key that can answer the alert, or type into it.
    package func isAnswerable(on device: DeviceInfo, classes: KeyClasses) -> Bool {
        device.codes.contains {
            $0.confirms || $0.cancels || keys[$0] != nil
                || (field != nil && classes.classify($0, inShortcut: false) == .typing)
        }
    }

    /// The keys that can answer the alert, as a filter that the policy can allow or refuse.
    package var filter: EventFilter {
        var filter = EventFilter(devices: devices)
        filter.keys = Array(keys.keys)
        return filter
    }

    private static func checkLimits(of options: Options) throws(Refusal) {
        for (name, span) in [("arm", options.arm), ("timeout", options.timeout)] {
            guard Microseconds(seconds: span?.seconds ?? 0) != nil else { throw .invalidSpan(name) }
        }
        try Limit.title.check(options.title.unicodeScalars.count)
        try Limit.message.check(options.message?.unicodeScalars.count ?? 0)
        try Limit.buttons.check(options.buttons.count)
        try Limit.check(patterns: options.devices)
        for label in options.buttons { try Limit.label.check(label.unicodeScalars.count) }
    }
}
