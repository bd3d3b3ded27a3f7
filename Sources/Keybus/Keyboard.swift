import KeybusClient
@_exported import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusRecording
import KeybusSystem

/// The hardware keyboard: its events, chords and lines, and alerts that Enter and Esc answer.
///
/// A keyboard has one thread of its own. That ends when the keyboard and all that came from it have been released.
public final class Keyboard: Sendable {
    /// Where the keys come from.
    public struct Source: Sendable {
        fileprivate enum Kind {
            case socket(String)
            case direct
            case replay(String)
            case script(String)
        }

        fileprivate let kind: Kind

        /// The service, at `$KEYBUS_SOCKET` or its usual path. It never falls back to the devices.
        public static var service: Source { .socket(UnixSocket.defaultPath) }

        /// The devices themselves, which needs group `input`. The keyboard then has its own alerts, and no pause reaches it.
        public static var direct: Source { Source(kind: .direct) }

        /// The service on that socket.
        public static func socket(_ path: String) -> Source { Source(kind: .socket(path)) }

        /// A recording in any format that `keybus replay` reads.
        ///
        /// It runs on its own clock, without waiting and without loss, for as long as a sequence or an alert wants keys.
        /// So two alerts in a row get two presses in a row. Once it has ended, the next to ask plays it from the start.
        public static func replay(_ path: String) -> Source { Source(kind: .replay(path)) }

        /// Chords that are pressed and released in turn, for tests: `"shift+h i tab enter power:2s"`.
        ///
        /// They play as a recording does.
        public static func script(_ chords: String) -> Source { Source(kind: .script(chords)) }
    }

    let worker: Worker

    /// Opens the source.
    ///
    /// - Parameters:
    ///   - source: Where the keys come from.
    ///   - layout: An XKB layout such as `de` or `de(nodeadkeys)`. Without it the devices have the system's, and a
    ///     recording has `us`. The service has its own, and takes none.
    /// - Throws: An error that says what to do, if the source can't be opened.
    public init(_ source: Source = .service, layout: String? = nil) throws(KeybusError) {
        let loop = try EventLoop()
        worker = try Worker(loop: loop, backend: Self.open(source, layout: layout.map { Layout($0) }, on: loop))
    }

    /// Subscribes to events. The stream opens with `attached` for each device, and then `ready`.
    ///
    /// An empty list narrows nothing. A consumer that falls thousands of events behind gets `lost`.
    ///
    /// - Parameters:
    ///   - keys: Passes these keys, whatever is held with them.
    ///   - chords: Passes a key's down where it matches, with its repeats and its up. One with no modifier is its key.
    ///   - kinds: Passes only these of `down`, `up` and `repeat`.
    ///   - devices: Globs, tried on each device's node, links, name, serial and `vendor:product`.
    /// - Returns: A sequence that ends with a recording, and outlives a restart of the service.
    public func events(keys: [KeyCode] = [], chords: [Chord] = [], kinds: [KeyEvent.Kind] = [], devices: [String] = [])
        -> KeyboardSequence<KeyEvent>
    {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            var filter = EventFilter(devices: devices)
            filter.kinds = kinds.map(\.base)
            for chord in keys.map({ Chord($0) }) + chords { try filter.add(key: chord.description) }
            let sink = EventRelay(to: channel) { channel.send(.element(KeyEvent(base: $0, info: $1))) }
            return try backend.subscribe(filter, sink: sink)
        }
    }

    /// Subscribes to chords and long presses, and gives each of them as it fires.
    ///
    /// A chord fires at its key's down, and a long press once the key has been held that long. Where both are given
    /// for one key, the plain chord fires on a real release that comes sooner.
    public func chords(_ chords: [Chord], devices: [String] = []) -> KeyboardSequence<Chord> {
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            let request = try ChordRequest(chords.map(\.description), devices: devices)
            return try backend.watchChords(request, for: channel) { fired in
                if let index = request.texts.firstIndex(where: { $0 == fired?.chord }) {
                    channel.send(.element(chords[index]))
                }
            }
        }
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
        KeyboardSequence(worker: worker) { backend, channel throws(KeybusError) in
            let request = try LineRequest(devices: devices, gap: gap.map { max(1, Microseconds(clamping: $0)) })
            return try backend.watchLines(request, for: channel) { news in
                switch news {
                case .line(let line):
                    channel.send(
                        .element(Line(text: line.text, deviceID: line.device.id, time: .microseconds(line.time))),
                        weight: news?.weight ?? 1)
                case .dropped(let drop): channel.send(.notice { onDrop?(drop.reason) })
                case nil: break
                }
            }
        }
    }

    /// Starts to follow the attached devices and the top alert, until the result is released.
    public func observe() -> KeyboardState { KeyboardState(worker: worker) }

    private static func open(_ source: Source, layout: Layout?, on loop: EventLoop) throws(KeybusError) -> any Backend {
        let input: RecordingInput
        switch source.kind {
        case .socket(let path):
            guard layout == nil else {
                throw KeybusError(.invalidArgument, "The service has its own layout. Leave out 'layout'.")
            }
            let backend = RemoteBackend(socket: path, loop: loop)
            try backend.checkConnection()
            return backend
        case .direct:
            let keymap = if let layout { try Keymap(layout) } else { try Keymap.system() }
            let source = try LiveSource(LiveSource.Options(), keymap: keymap, loop: loop)
            let engine = Engine(source: source, keymap: keymap, loop: loop)
            try engine.requireAccess()
            return engine.backend()
        case .replay(let path): input = .file(path)
        case .script(let chords): input = .text(try KeyScript.recording(of: chords))
        }
        var options = PlaybackOptions([input])
        options.keepsStoredMeaning = layout == nil
        let keymap = try Keymap(layout ?? .us)
        let player = try OwnClockPlayer(options, keymap: keymap, speed: nil, loop: loop)
        return Engine(source: player, keymap: keymap, loop: loop).backend()
    }
}
