import KeybusCore

extension Keyboard {
    /// Subscribes to chords and gestures, and gives each of them as it fires.
    ///
    /// A chord fires at its key's down, and a long press once the key has been held that long. Where both are given
    /// for one key, a short press fires the plain chord at its release. The parameters are those of `firedChords`.
    public func chords(
        _ chords: [Chord], devices: [String] = [], inFront: Bool = true,
        onNotice: ((KeyEvent) -> Void)? = nil, isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Chord> {
        let chords = watch(chords, devices: devices, inFront: inFront)
        return sequence(of: InputWatch(chords: chords, handlers: .init(onNotice: onNotice)), home: isolation) {
            $0.chord?.chord
        }
    }

    /// Subscribes to chords that are written as text, such as `any+f13:up`. The sequence throws for a misspelt one.
    public func chords(
        _ chords: [some StringProtocol], devices: [String] = [], inFront: Bool = true,
        onNotice: ((KeyEvent) -> Void)? = nil, isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<Chord> {
        let chords = watch(chords, devices: devices, inFront: inFront)
        return sequence(of: InputWatch(chords: chords, handlers: .init(onNotice: onNotice)), home: isolation) {
            $0.chord?.chord
        }
    }

    /// Subscribes to chords and gestures, and gives each with its time and device.
    ///
    /// - Parameters:
    ///   - chords: What to wait for.
    ///   - devices: Globs, tried on each device's node, links, name, serial and `vendor:product`.
    ///   - debounce: A release that its key's down follows this soon never happened. Without it, that is 15 ms for most keys.
    ///   - inFront: Fires no chord of a shared device while another user has the seat.
    ///   - onNotice: Gets the events that are no keys, between the chords. Without it, a loss goes to standard error and
    ///     to ``warnings``.
    ///   - isolation: Where the closure runs. Leave it out.
    /// - Returns: A sequence in which every chord that has fired gets its `:up`, if that is asked for too.
    public func firedChords(
        _ chords: [Chord], devices: [String] = [], debounce: Duration? = nil, inFront: Bool = true,
        onNotice: ((KeyEvent) -> Void)? = nil, isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<FiredChord> {
        let chords = watch(chords, devices: devices, debounce: debounce, inFront: inFront)
        return sequence(of: InputWatch(chords: chords, handlers: .init(onNotice: onNotice)), home: isolation) {
            $0.chord
        }
    }

    /// Subscribes to chords that are written as text, and gives each with its time and device.
    public func firedChords(
        _ chords: [some StringProtocol], devices: [String] = [], debounce: Duration? = nil, inFront: Bool = true,
        onNotice: ((KeyEvent) -> Void)? = nil, isolation: isolated (any Actor)? = #isolation
    ) -> KeyboardSequence<FiredChord> {
        let chords = watch(chords, devices: devices, debounce: debounce, inFront: inFront)
        return sequence(of: InputWatch(chords: chords, handlers: .init(onNotice: onNotice)), home: isolation) {
            $0.chord
        }
    }
}
