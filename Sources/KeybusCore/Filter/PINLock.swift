/// Checks the tries at a PIN, and makes each wrong one cost a longer wait.
package struct PINLock {
    package enum Verdict {
        case right
        case wrong
        /// The try came during the wait. It was neither checked nor counted.
        case tooEarly
    }

    package static var longestPIN: Int { 64 }
    private static var firstWait: Microseconds { 3 * .second }
    private static var longestWait: Microseconds { 300 * .second }
    /// After this long with no try, the next wait is the first again.
    private static var memory: Microseconds { 3600 * .second }

    /// The last try that counted, unless it was right.
    package private(set) var lastFailure: (time: Microseconds, wait: Microseconds)?

    package init() {}

    /// Goes on from an earlier run's last failure. One that lies ahead is from before a boot, and counts from now.
    package init(lastFailure: (time: Microseconds, wait: Microseconds)?, at now: Microseconds) {
        self.lastFailure = lastFailure.map {
            (min(max($0.time, 0), now), min(max($0.wait, Self.firstWait), Self.longestWait))
        }
    }

    /// Whether a prompt could take this PIN.
    package static func accepts(_ pin: TypedText) -> Bool {
        (1...longestPIN).contains(pin.count) && pin.allScalars(satisfy: KeyText.isPrintable)
    }

    package func waitLeft(at now: Microseconds) -> Microseconds {
        lastFailure.map { max(0, $0.time + $0.wait - now) } ?? 0
    }

    package mutating func check(_ typed: TypedText, against pin: TypedText, at now: Microseconds) -> Verdict {
        guard waitLeft(at: now) == 0 else { return .tooEarly }
        guard typed != pin else {
            lastFailure = nil
            return .right
        }
        let earlier = lastFailure.flatMap { now - $0.time < Self.memory ? $0.wait : nil }
        lastFailure = (now, earlier.map { min(2 * $0, Self.longestWait) } ?? Self.firstWait)
        return .wrong
    }
}
