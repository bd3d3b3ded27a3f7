import KeybusCore

/// A chord that has fired, with when and where.
public struct FiredChord: Hashable, Sendable, CustomStringConvertible {
    /// The chord, as it was asked for. For `*`, it is the chord that was pressed.
    public let chord: Chord
    /// The device that fired it.
    public let deviceID: Device.ID
    /// When it fired: on `CLOCK_MONOTONIC`, or on the recording's clock.
    public let time: Duration
    /// True for an `:up` that stands in for a release that could not be had.
    public let isSynthetic: Bool
    /// True where a switch's chord fires for how the switch stands at the start.
    public var isInitial: Bool = false

    /// Creates one, as a test would. Each parameter sets the property of its name.
    public init(_ chord: Chord, deviceID: Device.ID = 1, time: Duration = .zero, isSynthetic: Bool = false) {
        self.chord = chord
        self.deviceID = deviceID
        self.time = time
        self.isSynthetic = isSynthetic
    }

    /// - Parameter chords: Those that were asked for.
    init(_ fired: Fired, among chords: [Chord]) {
        let pressed = fired.isOfWildcard ? try? Chord(fired.chord) : nil
        self.init(
            pressed ?? chords[fired.index], deviceID: fired.device, time: .microseconds(fired.time),
            isSynthetic: fired.isSynthetic)
        isInitial = fired.isInitial
    }

    /// The chord in the form that `Chord` reads.
    public var description: String { chord.description }

    /// Lets a `switch` name the chord as text, as in `case .chord("f1")`.
    public static func ~= (text: String, fired: FiredChord) -> Bool { text ~= fired.chord }
}

extension Chord {
    /// Lets a `switch` name a chord as text, as in `case "ctrl+t"`.
    public static func ~= (text: String, chord: Chord) -> Bool { (try? Chord(text)) == chord }
}
