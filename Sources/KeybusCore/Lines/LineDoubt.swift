/// Why a line is dropped. The raw value is the code that programs read.
package enum LineDoubt: String, CaseIterable, Error, Sendable {
    case lostEvents = "lost_events"
    case unfinished
    case tooLong = "too_long"
    case badAltCode = "bad_alt_code"
    case hiddenAltDigit = "hidden_alt_digit"
    case noPrefix = "no_prefix"
    case borrowedModifier = "borrowed_modifier"
    case loneDeadKey = "lone_dead_key"
    case paused
    case background
    case grabbed
    case justOpened = "just_opened"
    case begunEarlier = "begun_earlier"
    case strayKey = "stray_key"
    case notAccepted = "not_accepted"
    case missed
    case partlyTyped = "partly_typed"
    case capsLockUnknown = "caps_lock_unknown"
    case wrongLayout = "wrong_layout"

    init(_ cover: Clearance.Cover) {
        switch cover {
        case .pause: self = .paused
        case .background: self = .background
        case .grab: self = .grabbed
        }
    }

    /// For people. Programs read the code.
    package var reason: String {
        switch self {
        case .lostEvents: "events were lost"
        case .missed: "it was lost while this reader or the service was away"
        case .unfinished: "its scan broke off"
        case .tooLong: "it is longer than 65536 characters"
        case .badAltCode: "its Alt code spells no character"
        case .hiddenAltDigit: "an Alt code may lack a repeated digit"
        case .noPrefix: "it lacks the prefix"
        case .borrowedModifier: "another device held a modifier, or had turned Caps Lock on"
        case .loneDeadKey: "a dead key made no character"
        case .paused: "it overlapped a pause"
        case .background: "another user was in front"
        case .grabbed: "an alert took some of its keys"
        case .justOpened: "it began before its device was open"
        case .begunEarlier: "it began before anyone listened"
        case .strayKey: "it has a key with no text"
        case .notAccepted: "it fits no accepted form"
        case .partlyTyped: "only a part of it came at a scanner's pace"
        case .capsLockUnknown: "a press of Caps Lock may have been lost, or answered too late"
        case .wrongLayout: "the scanner is set to another layout than the system"
        }
    }

    /// - Parameters:
    ///   - key: For `strayKey`, the key's name.
    ///   - endsScan: Whether the scan fell silent behind that key.
    func advice(key: String, endsScan: Bool, in dialect: Dialect) -> String {
        let ends = "\(dialect.option("end")) or \(dialect.option("gap"))"
        return switch self {
        case .unfinished:
            "Scan it again. If the scanner pauses within a code, give \(dialect.option("stall")). If it sends no Enter, give \(ends)."
        case .partlyTyped: "Scan it again. 'keybus dedicate' sets a slow scanner apart from what people type."
        case .capsLockUnknown: "Scan it again. If that is dropped too, plug the scanner in again."
        case .wrongLayout: "'keybus dedicate --expect TEXT' finds its layout."
        case .strayKey where endsScan:
            dialect == .command
                ? "If \(key) ends each scan, give --end \(key)."
                : "If \(key) ends each scan, name it in \(dialect.option("end"))."
        case .tooLong: "Check that \(ends) ends each code."
        case .hiddenAltDigit, .badAltCode: "Turn the scanner's Alt-code mode off, or have it release each digit."
        case .noPrefix: "Check \(dialect.option("prefix")) against what the scanner sends."
        case .notAccepted: "Scan it again, or check \(dialect.option("accept")) against what the scanner sends."
        case .loneDeadKey: "The scanner is set to another layout. 'keybus dedicate --expect TEXT' finds it."
        case .paused, .background, .grabbed, .borrowedModifier:
            "Scan it again. 'keybus dedicate' keeps a scanner clear of that."
        case .strayKey where dialect == .command:
            "Say what \(key) stands for, as in --map '\(key)=\\n' or --map '\(key)=\\x1d'."
        case .strayKey: "Say in \(dialect.option("map")) what \(key) stands for, such as a newline or U+001D."
        case .lostEvents, .justOpened, .begunEarlier: "Scan it again."
        case .missed: "Scan again whatever is missing."
        }
    }
}
