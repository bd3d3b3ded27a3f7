/// The chords that a client waits for.
package struct ChordRequest: Sendable {
    /// The chords as they were written, which is how they are named when they fire.
    package let texts: [String]
    package let chords: [Chord]
    package let devices: [String]

    /// - Parameter advises: Looks for the nearest name to an unknown key, which takes time that the service doesn't have.
    package init(_ texts: [String], devices: [String] = [], advises: Bool = true) throws(KeybusError) {
        try explaining { () throws(Refusal) in try Limit.keys.check(texts.count) }
        chords = try texts.map { text throws(KeybusError) in try Chord(text, advises: advises) }
        (self.texts, self.devices) = (texts, devices)
    }

    package var filter: EventFilter {
        var filter = EventFilter(devices: devices)
        filter.chords = chords
        return filter
    }
}

/// A chord, as it was written, that has fired.
package struct Fired: Equatable, Sendable {
    package let chord: String
    package let time: Microseconds
    package let device: UInt32

    package init(chord: String, time: Microseconds, device: UInt32) {
        (self.chord, self.time, self.device) = (chord, time, device)
    }
}
