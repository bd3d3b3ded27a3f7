package enum LineNews: Sendable {
    case line(String, device: DeviceInfo, time: Microseconds)
    case dropped(LineDrop)

    /// How many items of a backlog it counts as, so that long lines can't take more memory than events do.
    package var weight: Int { if case .line(let text, _, _) = self { 1 + text.utf8.count / 256 } else { 1 } }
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

    package var sentence: String {
        (device == 0 ? "A line may have been" : "A line from device \(device) was") + " dropped, because \(reason). \(advice)"
    }
}
