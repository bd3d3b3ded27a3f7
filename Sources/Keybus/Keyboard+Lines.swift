import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Subscribes to what scanners and card readers type, a line at a time. Devices never mix.
    ///
    /// - Parameters:
    ///   - gap: A silence that also ends a line, for a scanner that sends no Enter.
    ///   - devices: Globs, as for ``events(keys:chords:kinds:devices:)``.
    ///   - onDrop: Runs on the consumer's task, with the reason, in place of a line that may be wrong.
    /// - Returns: A sequence that throws `notPermitted` if the process may see no typing.
    public func lines(
        gap: Duration? = nil, devices: [String] = [], onDrop: (@Sendable (_ reason: String) -> Void)? = nil
    ) -> KeyboardSequence<Line> {
        lines(Line.Options(gap: gap), devices: devices) { onDrop?($0.reason.description) }
    }

    /// Subscribes to lines, with all the options, and with drops that have a typed reason.
    public func lines(_ options: Line.Options, devices: [String] = [], onDrop: (@Sendable (Line.Drop) -> Void)? = nil)
        -> KeyboardSequence<Line>
    {
        lines(options, devices: devices, onDrop: onDrop, onNotice: nil)
    }

    /// Subscribes to lines, with news of the stream itself.
    ///
    /// - Parameters:
    ///   - options: How typing becomes lines.
    ///   - devices: Globs, as for ``events(keys:chords:kinds:devices:)``.
    ///   - onDrop: Runs in place of a line that may be wrong.
    ///   - onNotice: Gets the events that are no keys, such as `detached`.
    ///   - onCursor: With ``Line/Options/after``, gets the cursor to store: at the start, after each drop, and after each
    ///     line once the consumer asks for the next.
    /// - Returns: A sequence that throws `notPermitted` if the process may see no typing. The closures run on its
    ///   consumer's task, between the lines.
    public func lines(
        _ options: Line.Options, devices: [String] = [], onDrop: (@Sendable (Line.Drop) -> Void)? = nil,
        onNotice: (@Sendable (KeyEvent) -> Void)? = nil, onCursor: (@Sendable (String) -> Void)? = nil
    ) -> KeyboardSequence<Line> {
        KeyboardSequence(worker: worker) { [log] backend, channel throws(KeybusError) in
            let request = try LineRequest(options.base, dialect: .swift)
            let after = try options.cursor
            let reader = Relay(to: channel) { reply in
                channel.send(noticeIn: reply.item, to: onNotice)
                let cursor = reply.cursor?.text
                switch reply.item {
                case .line(let line):
                    line.warning.map(log.add)
                    channel.send(.element(Line(line, cursor: cursor)), weight: reply.item.weight)
                case .dropped(let drop): channel.send(.work { onDrop?(Line.Drop(drop)) })
                case .ready: break
                default: return
                }
                if let cursor, let onCursor { channel.send(.work { onCursor(cursor) }) }
            }
            return try backend.open(
                WatchLines(request, devices: devices, wantsNotices: onNotice != nil, after: after), for: reader)
        }
    }
}
