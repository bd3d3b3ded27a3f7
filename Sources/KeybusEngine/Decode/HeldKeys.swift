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
    private var foundCount: Int = 0
    private var publishedCount: Int = 0

    private var summary: Summary { publishedCount > 0 ? .owingUp : foundCount > 0 ? .silent : .none }

    /// A down of a key that is down already changes nothing.
    mutating func move(_ key: KeyCode, _ kind: EventKind) -> (earlier: State, summary: Summary) {
        let earlier: State = published[key] ? .published : held[key] ? .found : .up
        switch (kind, earlier) {
        case (.down, .up):
            held[key] = true
            published[key] = true
            publishedCount += 1
        case (.up, .published):
            held[key] = false
            published[key] = false
            publishedCount -= 1
        case (.up, .found):
            held[key] = false
            foundCount -= 1
        default: break
        }
        return (earlier, summary)
    }

    mutating func adopt(_ key: KeyCode) -> Summary {
        if !exchange(&held[key], with: true) { foundCount += 1 }
        return summary
    }
}
