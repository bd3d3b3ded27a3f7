package enum LineNews: Sendable {
    case line(ScannedLine)
    case dropped(LineDrop)

    /// How many items of a backlog it counts as, so that long lines can't take more memory than events do.
    package var weight: Int { if case .line(let line) = self { 1 + line.text.utf8.count / 256 } else { 1 } }
}

package struct ScannedLine: Sendable {
    package let text: String
    package let device: DeviceInfo
    /// The time of its last key.
    package let time: Microseconds
    /// Given once in a stream, with the first line that something outside its device has changed.
    package let warning: String?

    package init(text: String, device: DeviceInfo, time: Microseconds, warning: String?) {
        (self.text, self.device, self.time, self.warning) = (text, device, time, warning)
    }
}

/// A line that was in doubt.
package struct LineDrop: Equatable, Sendable {
    package let reason: String
    /// What would mend it.
    package let advice: String
    package let time: Microseconds
    /// 0 where it may have been any device's.
    package let device: UInt32

    package init(reason: String, advice: String, time: Microseconds, device: UInt32) {
        (self.reason, self.advice, self.time, self.device) = (reason, advice, time, device)
    }

    init(_ doubt: LineDoubt, device: UInt32, at time: Microseconds) {
        self.init(reason: doubt.reason, advice: doubt.advice, time: time, device: device)
    }

    package var sentence: String {
        (device == 0 ? "A line may have been" : "A line from device \(device) was")
            + " dropped, because \(reason). \(advice)"
    }
}
