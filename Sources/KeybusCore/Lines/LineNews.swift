package enum LineNews: Sendable {
    case line(ScannedLine)
    case dropped(LineDrop)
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
