package enum LineNews: Sendable {
    case line(ScannedLine)
    case dropped(LineDrop)
}

package struct ScannedLine: Sendable {
    package var text: String
    package var device: DeviceInfo
    /// The time of its last key.
    package var time: Microseconds
    /// The AIM identifier that was taken off it.
    package var symbology: String?
    /// Given once in a stream, with the first line that something outside its device has changed.
    package var warning: String?

    package init(text: String, device: DeviceInfo, time: Microseconds) {
        self.text = text
        self.device = device
        self.time = time
    }
}
