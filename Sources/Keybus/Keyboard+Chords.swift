import KeybusAPI
import KeybusCore

extension Keyboard {
    /// Subscribes to chords and gestures, and gives each of them as it fires.
    ///
    /// A chord fires at its key's down, and a long press once the key has been held that long. Where both are given
    /// for one key, a short press fires the plain chord at its release.
    public func chords(_ chords: [Chord], devices: [String] = []) -> KeyboardSequence<Chord> {
        self.chords(chords, devices: devices, inFront: false, onNotice: nil)
    }

    /// Subscribes to chords and gestures, with news of the stream itself.
    ///
    /// The parameters are those of ``firedChords(_:devices:debounce:inFront:onNotice:)``.
    public func chords(
        _ chords: [Chord], devices: [String] = [], inFront: Bool = false,
        onNotice: (@Sendable (KeyEvent) -> Void)? = nil
    ) -> KeyboardSequence<Chord> {
        watch(chords, devices: devices, debounce: nil, inFront: inFront, onNotice: onNotice, giving: \.chord)
    }

    /// Subscribes to chords and gestures, and gives each with its time and device.
    public func firedChords(_ chords: [Chord], devices: [String] = [], debounce: Duration? = nil)
        -> KeyboardSequence<FiredChord>
    {
        firedChords(chords, devices: devices, debounce: debounce, inFront: false, onNotice: nil)
    }

    /// Subscribes to chords and gestures, and gives each with its time and device.
    ///
    /// - Parameters:
    ///   - chords: What to wait for.
    ///   - devices: Globs, as for ``events(keys:chords:kinds:devices:)``.
    ///   - debounce: A release that its key's down follows this soon never happened. Without it, that is 15 ms for a key
    ///     with a long press or a double.
    ///   - inFront: Fires no chord of a shared device while another user has the seat.
    ///   - onNotice: Gets the events that are no keys, such as `lost`. It runs on the consumer's task, between the chords.
    /// - Returns: A sequence in which every chord that has fired gets its `:up`, if that is asked for too.
    public func firedChords(
        _ chords: [Chord], devices: [String] = [], debounce: Duration? = nil, inFront: Bool = false,
        onNotice: (@Sendable (KeyEvent) -> Void)? = nil
    ) -> KeyboardSequence<FiredChord> {
        watch(chords, devices: devices, debounce: debounce, inFront: inFront, onNotice: onNotice) { $0 }
    }

    private func watch<Element>(
        _ chords: [Chord], devices: [String], debounce: Duration?, inFront: Bool,
        onNotice: (@Sendable (KeyEvent) -> Void)?, giving convert: @escaping @Sendable (FiredChord) -> Element
    ) -> KeyboardSequence<Element> {
        let debounce = debounce ?? (isScript ? .zero : nil)
        return KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var options = ChordRequest.Options(
                chords.map(\.description), devices: devices, debounce: debounce.map(Microseconds.init(clamping:)))
            options.wantsNotices = onNotice != nil
            options.isOnlyInFront = inFront
            let reader = Relay(to: channel) { reply in
                channel.send(noticeIn: reply.item, to: onNotice)
                guard case .fired(let fired) = reply.item else { return }
                channel.send(.element(convert(FiredChord(fired, among: chords))))
            }
            return try backend.open(WatchChords(ChordRequest(options)), for: reader)
        }
    }
}
