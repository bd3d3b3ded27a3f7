/// What the policy allows one client on one device. It holds no reference, so asking it costs a key next to nothing.
package struct Clearance: Sendable {
    /// Why a press is withheld.
    package enum Denial: Sendable {
        /// The client lacks the right.
        case notPermitted
        /// It has the right, but not for now.
        case hidden
    }

    package var seesTyping: Bool = false
    /// Typing up to this time is hidden, even if it is read only later.
    package var typingHiddenUntil: Microseconds = .min

    /// A member of group `keybus` with no other right.
    package static var plainMember: Clearance { Clearance() }

    package func denial(of key: KeyCode, as keyClass: KeyClass, at time: Microseconds) -> Denial? {
        switch keyClass {
        case .command: nil
        case .typing where !seesTyping: .notPermitted
        case .typing, .shortcut: time <= typingHiddenUntil ? .hidden : nil
        }
    }

    package func allows(_ press: Event) -> Bool { denial(of: press.key, as: press.keyClass, at: press.time) == nil }

    /// The press with no trace of a dead key that the client did not see.
    package func share(of press: Event) -> Event {
        guard let sequence = press.sequence, !seesTyping || sequence.start <= typingHiddenUntil else { return press }
        var plain = press
        plain.text = KeyText(scalar: sequence.plainScalar)
        return plain
    }
}
