import KeybusCore

extension Keyboard {
    /// Subscribes to an application's chords, lines and drops, and gives them in the order in which they happened.
    ///
    /// - Parameters:
    ///   - chords: The chords to wait for.
    ///   - lines: How typing becomes lines, or nil for no lines.
    ///   - chordDevices: Globs for the devices whose chords count.
    ///   - lineDevices: Globs for the devices whose lines count.
    ///   - inFront: Fires no chord of a shared device while another user has the seat.
    ///   - onNotice: Gets the events that are no keys. Without it, a loss goes to standard error and to ``warnings``.
    ///   - onCursor: With ``Line/Options/after``, gets the cursor to store, as for `lines`.
    ///   - isolation: Where the closures run. Leave it out.
    /// - Returns: A sequence that throws `notPermitted` if the process may not see one of the chords, or no typing.
    public func inputs(
        chords: [Chord] = [], lines: Line.Options? = Line.Options(), chordDevices: [String] = [],
        lineDevices: [String] = [],
        inFront: Bool = true, onNotice: ((KeyEvent) -> Void)? = nil, onCursor: ((String) -> Void)? = nil,
        isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Input> {
        inputs(
            of: watch(chords, devices: chordDevices, inFront: inFront), lines, on: lineDevices,
            handlers: .init(onNotice: onNotice, onCursor: onCursor), home: isolation)
    }

    /// Subscribes to lines, drops and chords that are written as text. The sequence throws for a misspelt one.
    public func inputs(
        chords: [some StringProtocol], lines: Line.Options? = Line.Options(), chordDevices: [String] = [],
        lineDevices: [String] = [],
        inFront: Bool = true, onNotice: ((KeyEvent) -> Void)? = nil, onCursor: ((String) -> Void)? = nil,
        isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Input> {
        inputs(
            of: watch(chords, devices: chordDevices, inFront: inFront), lines, on: lineDevices,
            handlers: .init(onNotice: onNotice, onCursor: onCursor), home: isolation)
    }

    private func inputs(
        of chords: InputWatch.Chords, _ lines: Line.Options?, on lineDevices: [String], handlers: InputWatch.Handlers,
        home: (any Actor)?
    ) -> KeyboardSequence<Input> {
        let both = InputWatch(
            chords: chords.list == .success([]) ? nil : chords, lines: lines.map { ($0, lineDevices) },
            handlers: handlers)
        return sequence(of: both, home: home) { $0 }
    }
}
