/// Counts the lines of one device that a reader has had no room for.
struct UnreadLines {
    private var pace: ScanPace
    /// The time of the last key that was lost of a line that has not ended. Nil between lines.
    private var lastLoss: Microseconds?
    private var isCounted: Bool = false

    init(of device: DeviceInfo) { pace = ScanPace(of: device) }

    /// Takes a press that was lost, and says whether that makes one more line.
    /// - Parameters:
    ///   - cutsLine: Whether the reader has had the start of a line, and not its end.
    ///   - onlyScans: Counts no line that a person has typed.
    mutating func lose(_ press: Event, under request: LineRequest, cutsLine: Bool, onlyScans: Bool) -> Bool {
        let meaning = request.meaning(of: press)
        guard meaning.isCharacter || meaning == .end else { return false }
        if let lastLoss, press.time - lastLoss > (request.gap ?? request.patience) { endLine() }
        if meaning.isCharacter { pace.follow(character: press.key, at: press.time) }
        let isNew = !isCounted && (meaning.isCharacter || cutsLine) && (pace.hasScan || !onlyScans)
        isCounted = isCounted || isNew
        lastLoss = press.time
        if meaning == .end { endLine() }
        return isNew
    }

    private mutating func endLine() {
        lastLoss = nil
        isCounted = false
        pace.endLine()
    }
}
