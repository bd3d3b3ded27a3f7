/// Says that a device may have typed something that a reader of lines did not get. Its next key may then begin no line.
package struct Unseen: Equatable, Sendable {
    package enum Cause: Equatable, Sendable {
        /// The device has just been opened.
        case opening
        /// The reader has just subscribed.
        /// - Parameters:
        ///   - isPastEnter: Only keys with no text have come since the last Enter.
        ///   - isInScan: A scan has begun since the last Enter.
        case joining(isPastEnter: Bool, isInScan: Bool)
        /// The kernel's queue was full. Of the last press, only the key is known.
        case overflow
        /// The reader's own queue was full.
        case backlog
        case cover(Clearance.Cover, isOver: Bool, hidTyping: Bool)
    }

    package let cause: Cause
    package let device: UInt32
    /// The last press that was missed, if one is known.
    package let lastPress: Event?
    package let time: Microseconds

    package init(_ cause: Cause, device: UInt32, lastPress: Event?, at time: Microseconds = 0) {
        self.cause = cause
        self.device = device
        self.lastPress = lastPress
        self.time = lastPress?.time ?? time
    }
}
