import KeybusCore

extension Keyboard {
    /// Subscribes to what scanners and card readers type, a line at a time. Devices never mix.
    ///
    /// - Parameters:
    ///   - options: How typing becomes lines.
    ///   - devices: Globs, tried on each device's node, links, name, serial and `vendor:product`.
    ///   - onDrop: Runs in place of a line that may be wrong. Without it, the drop goes to standard error and to ``warnings``.
    ///   - onNotice: Gets the events that are no keys, such as `detached`.
    ///   - onCursor: With ``Line/Options/after``, gets the cursor to store: at the start, after each drop, and after each
    ///     line once the consumer asks for the next.
    ///   - isolation: Where the closures run. Leave it out.
    /// - Returns: A sequence that throws `notPermitted` if the process may see no typing. The closures run on its
    ///   consumer's task, between the lines.
    public func lines(
        _ options: Line.Options = Line.Options(), devices: [String] = [], onDrop: ((Line.Drop) -> Void)? = nil,
        onNotice: ((KeyEvent) -> Void)? = nil, onCursor: ((String) -> Void)? = nil,
        isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Line> {
        let handlers = InputWatch.Handlers(onDrop: onDrop, onNotice: onNotice, onCursor: onCursor)
        return sequence(of: InputWatch(lines: (options, devices), handlers: handlers), home: isolation) { $0.line }
    }

    /// Subscribes to the lines of a scanner that sends no Enter, so that a silence of `gap` ends each.
    public func lines(
        gap: Duration?, devices: [String] = [], onDrop: ((Line.Drop) -> Void)? = nil,
        isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Line> {
        lines(Line.Options(gap: gap), devices: devices, onDrop: onDrop, isolation: isolation)
    }
}
