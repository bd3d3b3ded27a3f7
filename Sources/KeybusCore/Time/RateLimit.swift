/// Lets a burst of messages pass, and after that one in every few seconds, so that a faulty device can't fill the journal.
package struct RateLimit {
    private static var burst: Int64 { 20 }
    private static var interval: Microseconds { 10 * .second }

    /// When all of the burst will be there again.
    private var fullAt: Microseconds = .min
    private var heldBack: Int = 0

    package init() {}

    /// Nil if the message must be left out. Otherwise, how many have been left out ahead of it.
    package mutating func admit(at time: Microseconds) -> Int? {
        guard fullAt < time + (Self.burst - 1) * Self.interval + 1 else {
            heldBack += 1
            return nil
        }
        fullAt = max(fullAt, time) + Self.interval
        return exchange(&heldBack, with: 0)
    }
}
