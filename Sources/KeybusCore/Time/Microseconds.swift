/// A time or a span on a stream's clock.
package typealias Microseconds = Int64

extension Int64 {
    package static var millisecond: Microseconds { 1_000 }
    package static var second: Microseconds { 1_000_000 }
    /// Readers refuse later times, so that a time plus a span can't overflow.
    package static var latest: Microseconds { 1 << 60 }

    /// Nil unless the span is between zero and the longest that may be asked for.
    package init?(seconds: Double) {
        guard seconds >= 0, seconds <= Double(Limit.seconds.value) else { return nil }
        self.init((seconds * 1e6).rounded())
    }

    /// Reads `2`, `1.5s` or `500ms`.
    package init?(text: some StringProtocol) {
        let (suffix, divisor) = text.hasSuffix("ms") ? (2, 1000.0) : (text.hasSuffix("s") ? 1 : 0, 1.0)
        guard let number = Double(text.dropLast(suffix)) else { return nil }
        self.init(seconds: number / divisor)
    }

    package init(clamping duration: Duration) {
        self.init(Swift.min(Swift.max(duration / .microseconds(1), 0), Double(Self.latest)).rounded())
    }

    package var seconds: Double { Double(self) / 1e6 }

    /// Seconds with no needless fraction: `2`, `0.25`.
    package var secondsText: String { self % .second == 0 ? String(self / .second) : String(seconds) }

    /// Seconds with six decimals.
    package var timestampText: String { "\(self / .second)." + String(self % .second).padded(to: 6, before: "0") }
}
