/// Something that an application acts on. ``Keyboard`` gives these in the order in which they happened.
public enum Input: Hashable, Sendable, CustomStringConvertible {
    /// A chord has fired.
    case chord(FiredChord)
    /// A line was scanned.
    case line(Line)
    /// A line was in doubt, and so was not given.
    case drop(Line.Drop)

    /// The chord, the line or the drop, as it describes itself.
    public var description: String {
        switch self {
        case .chord(let chord): chord.description
        case .line(let line): line.description
        case .drop(let drop): drop.description
        }
    }

    var chord: FiredChord? { if case .chord(let chord) = self { chord } else { nil } }
    var line: Line? { if case .line(let line) = self { line } else { nil } }
}
