/// Why a line is dropped.
package enum LineDoubt: Error, Equatable, Sendable {
    case lostEvents, unfinished, tooLong, badAltCode, hiddenAltDigit, noPrefix, borrowedModifier, loneDeadKey
    case covered(Clearance.Cover)
    case justOpened, begunEarlier
    case strayKey(String)

    package var reason: String {
        switch self {
        case .lostEvents: "events were lost"
        case .unfinished: "it was never finished"
        case .tooLong: "it is longer than 65536 characters"
        case .badAltCode: "its Alt code spells no character"
        case .hiddenAltDigit: "an Alt code may lack a repeated digit"
        case .noPrefix: "it lacks the prefix"
        case .borrowedModifier: "another device held a modifier"
        case .loneDeadKey: "a dead key made no character"
        case .covered(.pause): "it overlapped a pause"
        case .covered(.background): "another user was in front"
        case .covered(.grab): "an alert took some of its keys"
        case .justOpened: "it began before its device was open"
        case .begunEarlier: "it began before anyone listened"
        case .strayKey: "it has a key with no text"
        }
    }

    var advice: String {
        switch self {
        case .unfinished: "If the scanner sends no Enter, give --end or --gap."
        case .tooLong: "Check that --end or --gap ends each code."
        case .hiddenAltDigit, .badAltCode: "Turn the scanner's Alt-code mode off, or have it release each digit."
        case .noPrefix: "Check --prefix against what the scanner sends."
        case .loneDeadKey: "The scanner is set to another layout. 'keybus dedicate --expect TEXT' finds it."
        case .covered, .borrowedModifier: "Scan it again. 'keybus dedicate' keeps a scanner clear of that."
        case .strayKey(let name): "Say what \(name) stands for, as in --map '\(name)=\\n' or --map '\(name)=\\x1d'."
        case .lostEvents, .justOpened, .begunEarlier: "Scan it again."
        }
    }
}
