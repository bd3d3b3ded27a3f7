import KeybusCore

/// The keys that are down on one device.
struct HeldKeys {
    enum State {
        case up
        /// Down, though we saw no press. It counts in the flags, and publishes nothing.
        case found
        /// Its down was published, so its up is owed.
        case published
    }

    enum Summary {
        case none, silent, owingUp
    }

    private(set) var held: KeySet = KeySet()
    private var published: KeySet = KeySet()

    private var summary: Summary { !published.isEmpty ? .owingUp : held.isEmpty ? .none : .silent }

    /// A down of a key that is down already changes nothing.
    mutating func move(_ key: KeyCode, _ kind: EventKind) -> (earlier: State, summary: Summary) {
        let earlier: State = published[key] ? .published : held[key] ? .found : .up
        switch (kind, earlier) {
        case (.down, .up): (held[key], published[key]) = (true, true)
        case (.up, _): (held[key], published[key]) = (false, false)
        default: break
        }
        return (earlier, summary)
    }

    mutating func adopt(_ key: KeyCode) -> Summary {
        held[key] = true
        return summary
    }
}
