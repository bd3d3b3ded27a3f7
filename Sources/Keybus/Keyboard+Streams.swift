import KeybusCore

extension Keyboard {
    /// Subscribes to events. The stream opens with `attached` for each device, and then `ready`.
    ///
    /// An empty list narrows nothing. A consumer that falls thousands of events behind gets `lost`.
    ///
    /// - Parameters:
    ///   - keys: Passes these keys and controls, whatever is held with them.
    ///   - chords: Passes a key's down where it matches, with its repeats and its up. One with no modifier is its key.
    ///   - kinds: Passes only these of `down`, `up` and `repeat`.
    ///   - devices: Globs, tried on each device's node, links, name, serial and `vendor:product`.
    /// - Returns: A sequence that ends with a recording, and outlives a restart of the service.
    public func events(keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [])
        -> KeyboardSequence<KeyEvent>
    {
        events(keys: keys, chords: chords, kinds: kinds, devices: devices, controls: false)
    }

    /// Subscribes to events, and with `controls` to every button, switch and dial too.
    public func events(
        keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [], controls: Bool
    )
        -> KeyboardSequence<KeyEvent>
    {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var filter = EventFilter(devices: devices)
            (filter.kinds, filter.wantsAllControls) = (kinds.map(\.base), controls)
            for chord in keys.map({ Chord($0) }) + chords { try filter.add(key: chord.description) }
            return try backend.subscribe(
                filter, sink: EventRelay(to: channel) { channel.send(.element(KeyEvent($0, info: $1))) })
        }
    }

    /// Subscribes to chords and gestures, and gives each of them as it fires.
    ///
    /// A chord fires at its key's down, and a long press once the key has been held that long. Where both are given
    /// for one key, the plain chord fires on a real release that comes sooner.
    public func chords(_ chords: [Chord], devices: [String] = []) -> KeyboardSequence<Chord> {
        watch(chords, devices: devices, debounce: nil, giving: \.chord)
    }

    /// Subscribes to chords and gestures, and gives each with its time and device.
    ///
    /// - Parameters:
    ///   - chords: What to wait for.
    ///   - devices: Globs, as for ``events(keys:chords:kinds:devices:)``.
    ///   - debounce: A release that its key's down follows this soon never happened. Without it, that is 15 ms for a key
    ///     with a long press or a double.
    /// - Returns: A sequence in which every chord that has fired gets its `:up`, if that is asked for too.
    public func firedChords(_ chords: [Chord], devices: [String] = [], debounce: Duration? = nil) -> KeyboardSequence<
        FiredChord
    > {
        watch(chords, devices: devices, debounce: debounce) { $0 }
    }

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
        KeyboardSequence(worker: worker) { [log, isScript] backend, channel throws(KeybusError) in
            var request = try LineRequest(
                devices: devices, gap: options.gap.map { max(1, Microseconds(clamping: $0)) },
                end: options.end.map { $0.isEmpty ? ["none"] : $0.map(\.description) } ?? [],
                map: options.map.map { ($0.shortName, $1) },
                prefix: options.prefix)
            request.beginsAtOnce = isScript
            return try backend.watchLines(request, for: channel) { news in
                if case .dropped(let drop) = news { channel.send(.notice { onDrop?(Line.Drop(drop)) }) }
                guard let news, case .line(let line) = news else { return }
                line.warning.map(log.add)
                let element = Line(
                    text: line.text, deviceID: line.device.id, time: .microseconds(line.time),
                    device: Device(line.device))
                channel.send(.element(element), weight: news.weight)
            }
        }
    }

    private func watch<Element>(
        _ chords: [Chord], devices: [String], debounce: Duration?,
        giving convert: @escaping @Sendable (FiredChord) -> Element
    )
        -> KeyboardSequence<Element>
    {
        let debounce = debounce ?? (isScript ? .zero : nil)
        return KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            let request = try ChordRequest(
                chords.map(\.description), devices: devices, debounce: debounce.map(Microseconds.init(clamping:)))
            let byText = Dictionary(zip(request.texts, chords)) { first, _ in first }
            return try backend.watchChords(request, for: channel) { fired in
                guard let fired, let chord = byText[fired.chord] else { return }
                channel.send(
                    .element(
                        convert(
                            FiredChord(
                                chord, deviceID: fired.device, time: .microseconds(fired.time),
                                isSynthetic: fired.isSynthetic))))
            }
        }
    }
}
