/// The chords that a client waits for, checked and ready to use.
package struct ChordRequest: Sendable {
    package struct Options: Sendable {
        /// The chords as they were written, which is how they are named when they fire.
        package var chords: [String] = []
        package var devices: [String] = []
        /// Nil means the default, which depends on the gestures that each key has.
        package var debounce: Microseconds?
        package var wantsNotices: Bool = false
        package var isOnlyInFront: Bool = true

        package init(_ chords: [String] = [], devices: [String] = [], debounce: Microseconds? = nil) {
            self.chords = chords
            self.devices = devices
            self.debounce = debounce
        }
    }

    package static var standbyWarning: String {
        "Another user's session is in front, so only dedicated devices fire until yours is."
    }

    package let options: Options
    package let chords: [Chord]

    /// - Parameter advises: Looks for the nearest name to an unknown key, which takes time that the service doesn't have.
    package init(_ options: Options, advises: Bool = true) throws(KeybusError) {
        try explaining { () throws(Refusal) in try Limit.keys.check(options.chords.count) }
        chords = try options.chords.map { text throws(KeybusError) in try Chord(text, advises: advises) }
        self.options = options
    }

    /// The place of the chord that is written so.
    package func index(of text: String) -> Int? { options.chords.firstIndex(of: text) }

    package var filter: EventFilter {
        var filter = EventFilter(devices: options.devices)
        filter.chords = chords
        filter.passesOtherKeys = true
        filter.isOnlyInFront = options.isOnlyInFront
        return filter
    }

    /// Whether a key that the client may not see can spoil a tap, or cancel a chord.
    package var countsHiddenKeys: Bool {
        chords.contains { $0.isWildcard || ($0.isMadeOfModifiers && ($0.gesture == .tap || $0.gesture == .cancel)) }
    }

    /// For each chord that must be followed by an `:up` once it has fired, the index of that `:up`.
    /// An `:up` has its own index here.
    package var owedUps: [Int?] {
        let ups = chords.indices.filter { chords[$0].isPlainUp }
        let upOfBase = Dictionary(ups.map { (chords[$0].base, $0) }) { first, _ in first }
        return chords.map { $0.startsSomething || $0.isPlainUp ? upOfBase[$0.base] : nil }
    }
}

/// A chord that has fired.
package struct Fired: Equatable, Sendable {
    /// The chord as it was written.
    package var chord: String
    /// Its place among the chords of the request.
    package var index: Int
    package var time: Microseconds
    package var device: UInt32
    /// True for an `:up` that stands in for a release that could not be had.
    package var isSynthetic: Bool
    /// True where a switch's chord fires for how the switch stands at the start.
    package var isInitial: Bool = false
    /// True where it is `*` that fires. `chord` then names what was pressed.
    package var isOfWildcard: Bool = false

    package init(_ chord: String, index: Int, time: Microseconds, device: UInt32, isSynthetic: Bool = false) {
        self.chord = chord
        self.index = index
        self.time = time
        self.device = device
        self.isSynthetic = isSynthetic
    }
}
