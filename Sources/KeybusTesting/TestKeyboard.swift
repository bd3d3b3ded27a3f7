@_exported import Keybus
import KeybusAPI
import KeybusEngine
import KeybusInput
import KeybusSettings
import KeybusSystem
import KeybusVarlink

/// A keyboard and a scanner that a test drives. They need no device, no group and no executable.
///
/// Give ``keyboard`` to your application. Behind it, the service's own decoder, rules and policy run on a clock that moves
/// only by the steps. Each step returns once all that it caused has been handed to the application's sequences, and each but
/// ``wait(_:)`` ends with half a second of silence. A step that makes no sense throws a `KeybusError`, and changes nothing.
public final class TestKeyboard: Sendable {
    /// One of the two devices.
    public enum Device: Sendable {
        /// `Test keyboard`, which is shared.
        case keyboard
        /// `Test scanner`, which is dedicated.
        case scanner
    }

    /// The service. Only the keyboard's thread touches it, once that thread has started.
    private struct Service: @unchecked Sendable {
        unowned let desk: TestDesk
    }

    /// What the application takes in place of `Keyboard()`.
    public let keyboard: Keyboard
    /// The service's socket, for another process's `$KEYBUS_SOCKET`.
    public let socket: String

    private let service: Service

    /// Starts a service of its own, in this process.
    ///
    /// - Parameters:
    ///   - layout: An XKB layout such as `de`.
    ///   - scanner: The scanner's own settings, as `keybus dedicate` would save them.
    ///   - member: Leaves the application only the rights of a member of group `keybus` who is in the scanner's group.
    ///   - grants: The path of a file of grants for that member.
    /// - Throws: An error that says what to do, if a setting is wrong.
    public init(
        layout: String = "us", scanner: Line.Options = Line.Options(), member: Bool = false, grants: String? = nil
    )
        throws(KeybusError)
    {
        guard member || grants == nil else { throw usageError("Grants are for a member. Add 'member: true'.") }
        let (loop, folder) = try (EventLoop(), PrivateFolder())
        let desk = try TestDesk(
            keymap: Keymap(Layout(layout)), scanner: LineRequest(scanner.base, dialect: .swift).options,
            member: member ? .thisUser(grants: grants) : nil, loop: loop)
        socket = folder.path + "/socket"
        let server = try VarlinkServer(
            socket: ListeningSocket(path: socket), engine: desk.engine, test: desk,
            admission: Admission(disguisingAs: desk.member), loop: loop)
        desk.hangUp = { [unowned server] in server.hangUp() }
        service = Service(desk: desk)
        // With both ends on one loop, that loop is idle only once the application's sequences have what was sent.
        keyboard = try Keyboard(socket: socket, in: folder, servedBy: server, on: loop)
    }

    /// Presses each chord on the keyboard, at a person's pace.
    ///
    /// `shift:down`, `shift:up`, `power:2s`, `sw_lid:on` and `rel_dial:plus` work too.
    public func press(_ chords: String...) async throws { try await press(chords) }

    /// Presses each chord of a list.
    public func press(_ chords: [String]) async throws { try await take(.press) { $0.chords = chords } }

    /// Types the text on the keyboard, by the layout, at a person's pace.
    public func type(_ text: String) async throws { try await take(.type) { $0.text = text } }

    /// Scans the text, and then the key `end`. With `"none"`, the scan stays unfinished.
    public func scan(_ text: String, end: String = "enter") async throws {
        try await take(.scan) {
            $0.text = text
            $0.end = end
        }
    }

    /// Moves the clock, which takes no real time.
    public func wait(_ span: Duration) async throws {
        guard let checked = Microseconds(seconds: span / .seconds(1)) else {
            throw usageError("The clock can't move by \(span). Give from 0 to \(Limit.seconds.value) seconds.")
        }
        try await take(.wait) { $0.span = checked }
    }

    /// Unplugs the device.
    public func unplug(_ device: Device) async throws { try await take(.unplug, on: device) }

    /// Plugs the device in again.
    public func plug(_ device: Device) async throws { try await take(.plug, on: device) }

    /// Loses events of the device, as the kernel does when its queue is full.
    public func overflow(_ device: Device) async throws { try await take(.overflow, on: device) }

    /// Ends every connection, as a restart of the service does. It doesn't wait for the sequences to come back.
    public func restart() async throws { try await take(.restart) }

    /// Waits up to 10 s of real time until an alert is on top that no earlier step has given, and gives it.
    @discardableResult public func alert() async throws -> Alert.Snapshot {
        guard let alert = try await take(.alert) else { throw CancellationError() }
        return alert
    }

    /// Gives the top alert as it is now.
    public func top() async throws -> Alert.Snapshot? { try await take(.top) }

    /// Waits up to 10 s of real time until that many sequences of events, chords, lines or inputs are open.
    public func listener(_ count: Int = 1) async throws { try await take(.listener) { $0.count = count } }

    private func take(_ kind: TestStep.Kind, on device: Device) async throws {
        try await take(kind) { $0.device = device == .keyboard ? .keyboard : .scanner }
    }

    @discardableResult private func take(_ kind: TestStep.Kind, _ fill: (inout TestStep) -> Void = { _ in })
        async throws
        -> Alert.Snapshot?
    {
        var step = TestStep(kind)
        fill(&step)
        return try await keyboard.runOnThread { [service, step] handler in service.desk.take(step, then: handler) }
    }
}
