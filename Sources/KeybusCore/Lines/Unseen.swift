/// Says that a device may have typed something that a reader of lines did not get. Its next key may then begin no line.
package struct Unseen: Equatable, Sendable {
    package enum Cause: Equatable, Sendable {
        /// The device has just been opened.
        case opening
        /// The reader has just subscribed.
        case joining
        /// The kernel's queue was full. Of the last press, only the key is known.
        case overflow
        /// The reader's own queue was full.
        case backlog
        /// The machine was suspended for that long, at some time since the last key that was read.
        case sleep(Microseconds)
        case cover(Clearance.Cover, isOver: Bool, hidTyping: Bool)
    }

    package let cause: Cause
    package let device: UInt32
    /// The last press that was missed, if one is known.
    package let lastPress: Event?
    package let time: Microseconds
    /// Whether the last line had ended by the device's own settings, with nothing but a suffix since.
    var isPastEnd: Bool = false
    /// For `joining`, whether the open line has a scan in it. For a cover, whether it has hidden one.
    var hasScan: Bool = false

    package init(_ cause: Cause, device: UInt32, lastPress: Event?, at time: Microseconds = 0) {
        self.cause = cause
        self.device = device
        self.lastPress = lastPress
        self.time = lastPress?.time ?? time
    }

    var isCover: Bool { if case .cover = cause { true } else { false } }
    package var isSleep: Bool { if case .sleep = cause { true } else { false } }
}
