/// Lets some work take a quarter of the time, after a first burst. A key then mostly finds the process idle.
package struct WorkBudget {
    private static var burst: Microseconds { 100 * .millisecond }
    /// A piece of work that took longer was held up by something else, such as a suspend.
    private static var longestPiece: Microseconds { 10 * .millisecond }

    /// No more of the work should start before this time.
    package private(set) var nextStart: Microseconds = .min

    package init() {}

    package mutating func charge(from start: Microseconds, to end: Microseconds) {
        nextStart = max(nextStart, start - Self.burst) + 4 * min(end - start, Self.longestPiece)
    }
}
