/// A line that was in doubt, and so was not given.
package struct LineDrop: Equatable, Sendable {
    /// A drop in the words of another version of the service, whose code this version doesn't know.
    package struct Wording: Equatable, Sendable {
        package let code: String
        package let reason: String
        package let advice: String

        package init(code: String, reason: String, advice: String) {
            self.code = code
            self.reason = reason
            self.advice = advice
        }
    }

    private enum Cause: Equatable {
        case known(LineDoubt)
        case unknown(Wording)
    }

    private let cause: Cause
    package let time: Microseconds
    /// 0 where it may have been any device's line.
    package let device: UInt32
    /// For `strayKey`, the name of that key.
    package private(set) var key: String?
    /// Whether the scan fell silent behind that key, as it would behind a suffix.
    package private(set) var keyEndsScan: Bool = false

    package init(_ doubt: LineDoubt, device: UInt32, at time: Microseconds) {
        cause = .known(doubt)
        self.device = device
        self.time = time
    }

    package init(_ wording: Wording, device: UInt32, at time: Microseconds) {
        cause = LineDoubt(rawValue: wording.code).map(Cause.known) ?? .unknown(wording)
        self.device = device
        self.time = time
    }

    package mutating func blame(key: String?, endsScan: Bool) {
        self.key = key
        keyEndsScan = endsScan
    }

    package var doubt: LineDoubt? { if case .known(let doubt) = cause { doubt } else { nil } }

    package func wording(in dialect: Dialect) -> Wording {
        switch cause {
        case .unknown(let wording): wording
        case .known(let doubt):
            Wording(
                code: doubt.rawValue, reason: doubt.reason,
                advice: doubt.advice(key: key ?? "the key", endsScan: keyEndsScan, in: dialect))
        }
    }

    /// The drop as a command tells of it.
    package var sentence: String {
        let wording = wording(in: .command)
        let subject = device == 0 ? "A line may have been" : "A line from device \(device) was"
        return "\(subject) dropped, because \(wording.reason). \(wording.advice)"
    }
}
