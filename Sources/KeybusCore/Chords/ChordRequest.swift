/// The chords that a client waits for.
package struct ChordRequest: Sendable {
    /// The chords as they were written, which is how they are named when they fire.
    package let texts: [String]
    package let chords: [Chord]
    package let devices: [String]
    /// Nil leaves it to each key's gestures.
    package let debounce: Microseconds?

    /// - Parameter advises: Looks for the nearest name to an unknown key, which takes time that the service doesn't have.
    package init(_ texts: [String], devices: [String] = [], debounce: Microseconds? = nil, advises: Bool = true)
        throws(KeybusError)
    {
        try explaining { () throws(Refusal) in try Limit.keys.check(texts.count) }
        chords = try texts.map { text throws(KeybusError) in try Chord(text, advises: advises) }
        (self.texts, self.devices, self.debounce) = (texts, devices, debounce)
    }

    package var filter: EventFilter {
        var filter = EventFilter(devices: devices)
        (filter.chords, filter.isForChords) = (chords, true)
        return filter
    }
}

/// A chord, as it was written, that has fired.
package struct Fired: Equatable, Sendable {
    package let chord: String
    package let time: Microseconds
    package let device: UInt32
    /// True for an `:up` that stands in for a release that could not be had.
    package let isSynthetic: Bool

    package init(chord: String, time: Microseconds, device: UInt32, isSynthetic: Bool = false) {
        (self.chord, self.time, self.device, self.isSynthetic) = (chord, time, device, isSynthetic)
    }
}
