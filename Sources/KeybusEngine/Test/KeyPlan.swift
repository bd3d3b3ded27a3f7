import KeybusCore
import KeybusInput

/// The events of one step of the test keyboard. The whole step is planned before any of it is played, so that a step
/// that fails changes nothing.
struct KeyPlan {
    struct Rhythm {
        let hold: Microseconds
        /// From one key's release to the next key's press.
        let rest: Microseconds

        static var person: Rhythm { Rhythm(hold: 80 * .millisecond, rest: 170 * .millisecond) }
        static var scanner: Rhythm { Rhythm(hold: 2 * .millisecond, rest: 2 * .millisecond) }
    }

    /// Each is a frame of its own. Their times count from the start of the step.
    private(set) var events: [InputEvent] = []
    /// The keys that are down and the switches that are on, once the events have been played.
    private(set) var active: KeySet
    private let rhythm: Rhythm

    init(_ rhythm: Rhythm, active: KeySet) {
        self.rhythm = rhythm
        self.active = active
    }

    private var nextTime: Microseconds { events.last.map { $0.time + rhythm.rest } ?? 0 }

    mutating func type(_ text: String, with speller: Speller, layout: Layout) throws(KeybusError) {
        for character in text {
            guard let strokes = speller.strokes(for: character) else {
                let name = String(character).visible
                throw usageError("The layout '\(layout)' has no key for '\(name)'. Give a layout that has one.")
            }
            for stroke in strokes { try tap(stroke, for: rhythm.hold) }
        }
    }

    mutating func press(_ text: String) throws(KeybusError) {
        let chord = try Chord(text)
        guard !chord.isWildcard else { throw usageError("'*' is no key that can be pressed. Name one, such as f13.") }
        let keys = chord.modifierKeys.filter { $0 != chord.key } + chord.heldKeys + [chord.key]
        guard chord.key.eventType == 1 else { return move(chord.key, chord.gesture, holding: keys.dropLast()) }
        switch chord.gesture {
        case .down: try tap(keys, for: chord.hold.map(Microseconds.init(clamping:)) ?? rhythm.hold)
        case .immediateDown:
            try require(chord.key, isDown: false)
            add(.down, of: keys.filter { !active[$0] }, at: nextTime)
        case .up where chord.hold == nil:
            try require(chord.key, isDown: true)
            add(.up, of: keys.reversed().filter { active[$0] }, at: nextTime)
        case .repeat:
            try require(chord.key, isDown: true)
            add(.repeat, of: [chord.key], at: nextTime)
        default:
            let key = chord.base.description
            throw usageError(
                "'\(text)' is a gesture. Give its presses, such as \(key), \(key):down, \(key):up or \(key):2s.")
        }
    }

    /// A modifier that an earlier step holds stays down.
    private mutating func tap(_ keys: [KeyCode], for span: Microseconds) throws(KeybusError) {
        if let key = keys.last { try require(key, isDown: false) }
        let (pressed, start) = (keys.filter { !active[$0] }, nextTime)
        add(.down, of: pressed, at: start)
        add(.up, of: pressed.reversed(), at: start + span)
    }

    private mutating func move(_ control: KeyCode, _ gesture: Chord.Gesture, holding keys: [KeyCode]) {
        // The kernel says nothing of a switch that is set to how it stands.
        guard control.isDial || active[control] != (gesture == .on) else { return }
        let (pressed, time) = (keys.filter { !active[$0] }, nextTime)
        let value: Int32 = gesture == .off ? 0 : gesture == .minus ? -1 : 1
        add(.down, of: pressed, at: time)
        events.append(InputEvent(time: time, type: control.eventType, code: control.eventCode, value: value))
        add(.up, of: pressed.reversed(), at: time + rhythm.hold)
        active[control] = gesture == .on
    }

    private mutating func add(_ kind: EventKind, of keys: [KeyCode], at time: Microseconds) {
        for key in keys where kind == .repeat || active[key] != (kind == .down) {
            events.append(InputEvent(time: time, key: key, kind: kind))
            active[key] = kind != .up
        }
    }

    private func require(_ key: KeyCode, isDown: Bool) throws(KeybusError) {
        guard active[key] != isDown else { return }
        let name = key.shortName
        throw usageError(
            isDown
                ? "'\(name)' is not down. Press \(name):down first."
                : "'\(name)' is down already. Press \(name):up first.")
    }
}
