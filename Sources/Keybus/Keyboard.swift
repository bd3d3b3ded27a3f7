import KeybusAPI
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
        /// It runs on its own clock and loses nothing. It gives the next key only while an alert is open, or while every
        /// sequence that exists waits for one. So each consumer goes on where the last one stopped. It plays once.
        public static func replay(_ path: String) -> Source { Source(kind: .replay(path)) }

        /// Chords that are pressed and released in turn, for tests: `"shift+h i tab enter power:2s"`.
        ///
        /// They play as a recording does. A switch or a dial is written as in a chord: `sw_lid:on`, `rel_dial:plus`.
        public static func script(_ chords: String) -> Source { Source(kind: .script(chords)) }
    }

    let worker: Worker
    let log: WarningLog = WarningLog()
    /// A script's keys come faster than any finger's, but never bounce.
    let isScript: Bool

    /// Opens the source.
    ///
    /// Sequences and pauses outlive a restart of the service. An alert that is open then is gone: `present` and `prompt`
    /// throw `serviceUnavailable`, and never ask again by themselves.
    ///
    /// - Parameters:
    ///   - source: Where the keys come from.
    ///   - layout: An XKB layout such as `de` or `de(nodeadkeys)`. Without it the devices have the system's, and a
    ///     recording has `us`. The service has its own, and takes none.
    /// - Throws: An error that says what to do, if the source can't be opened.
    public init(_ source: Source = .service, layout: String? = nil) throws(KeybusError) {
        isScript = if case .script = source.kind { true } else { false }
        let loop = try EventLoop()
        worker = try Worker(
            loop: loop, backend: Self.open(source, layout: layout.map { Layout($0) }, on: loop, log: log))
    }

    /// A keyboard whose service runs on the keyboard's own thread. The caller must not touch the loop or the server again.
    package init(socket: String, in folder: PrivateFolder, servedBy server: AnyObject, on loop: EventLoop)
        throws(KeybusError)
    {
        isScript = false
        worker = try Worker(
            loop: loop, backend: RemoteBackend(socket: socket, loop: loop),
            service: Ticket { withExtendedLifetime(server) {} },
            folder: folder)
    }

    /// Each warning so far, once: of a recording, a layout or a line, and of the drops and losses that no closure has taken.
    public var warnings: [String] { log.all }

    /// Starts to follow the attached devices and the top alert, until the result is released.
    public func observe() -> KeyboardState { KeyboardState(worker: worker) }

    private static func open(_ source: Source, layout: Layout?, on loop: EventLoop, log: WarningLog) throws(KeybusError)
        -> any Backend
    {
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
            keymap.warning.map(log.add)
            let source = try LiveSource(LiveSource.Options(), keymap: keymap, loop: loop)
            let engine = Engine(source: source, keymap: keymap, loop: loop)
            try engine.requireAccess()
            return engine.backend()
        case .replay(let path): input = .file(path)
        case .script(let chords): input = .text(try KeyScript.recording(of: chords))
        }
        var options = PlaybackOptions([input])
        options.keepsStoredMeaning = layout == nil
        options.warn = log.add
        let keymap = try Keymap(layout ?? .us)
        let player = try OwnClockPlayer(options, keymap: keymap, speed: nil, loop: loop)
        return Engine(source: player, keymap: keymap, loop: loop).backend()
    }
}
