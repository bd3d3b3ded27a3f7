/// Skips the line that a reader types again and again while a card rests on it.
struct RepeatFilter {
    private let span: Microseconds?
    /// A hash stands for the last line, so that its text is not kept.
    private var last: (hash: Int, time: Microseconds)?

    init(span: Microseconds?) { self.span = span }

    /// Call this once for each line.
    mutating func admits(_ line: UnsafeBufferPointer<UInt8>, at time: Microseconds) -> Bool {
        guard let span else { return true }
        var hasher = Hasher()
        hasher.combine(bytes: UnsafeRawBufferPointer(line))
        let hash = hasher.finalize()
        defer { last = (hash, time) }
        guard let last, last.hash == hash else { return true }
        return !(0..<span).contains(time - last.time)
    }
}
