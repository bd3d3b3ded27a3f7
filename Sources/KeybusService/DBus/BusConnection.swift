import CKeybusSystemd
import Glibc
import KeybusCore
import KeybusSystem

/// One connection to the system bus, driven by our loop. No call on it waits, but for `flush`.
final class BusConnection {
    /// A pending call, a match or an object. Releasing the slot cancels it.
    final class Slot {
        fileprivate var handle: OpaquePointer?
        fileprivate let handler: (BusMessage) -> Bool

        fileprivate init(handler: @escaping (BusMessage) -> Bool) { self.handler = handler }

        deinit { sd_bus_slot_unref(handle) }
    }

    static var broker: String { "org.freedesktop.DBus" }

    var onDisconnect: () -> Void = {}

    private let bus: OpaquePointer
    private let loop: EventLoop
    private var watch: (descriptor: Int32, token: EventLoop.Watch)?
    private lazy var timer: Timeline.Timer = loop.timeline.timer { [unowned self] in requestTurn() }
    private var awaitsTurn: Bool = false
    /// Senders of signals, in the order of their turns.
    private var senders: Queue<() -> Void> = Queue()

    /// If the bus's socket is not there yet, sd-bus waits for it with inotify, and so never polls.
    init?(loop: EventLoop) {
        var created: OpaquePointer?
        guard sd_bus_new(&created) >= 0, let created else { return nil }
        bus = created
        self.loop = loop
        let address = environment("DBUS_SYSTEM_BUS_ADDRESS") ?? "unix:path=/run/dbus/system_bus_socket"
        guard sd_bus_set_address(bus, address) >= 0, sd_bus_set_bus_client(bus, 1) >= 0,
            sd_bus_set_watch_bind(bus, 1) >= 0,

            // dbus-broker sends a descriptor of the process along with its credentials, and disconnects a peer that
            // refuses descriptors. Each descriptor is closed with its message.
            sd_bus_negotiate_fds(bus, 1) >= 0, sd_bus_start(bus) >= 0
        else { return nil }
        update()
    }

    deinit {
        watch = nil
        sd_bus_close_unref(bus)
    }

    func makeSignal(path: String, interface: String, member: String, to destination: String) -> BusMessage? {
        // Anyone on the bus can match a broadcast, so a signal with no destination must never leave.
        BusMessage { sd_bus_message_new_signal(bus, $0, path, interface, member) }
            .flatMap { sd_bus_message_set_destination($0.handle, destination) >= 0 ? $0 : nil }
    }

    func send(_ message: BusMessage?) {
        if let message { sd_bus_send(bus, message.handle, nil) }
        update()
    }

    /// Waits until all that has been sent is written, which only a service that is stopping may do.
    func flush(by deadline: Microseconds) {
        while !isClear, monotonicNow() < deadline,
            isReady(sd_bus_get_fd(bus), for: POLLOUT, within: deadline - monotonicNow())
        {
            guard sd_bus_process(bus, nil) >= 0 else { return }
        }
    }

    /// Gives the sender a turn once nothing waits to be written, so that no reply is ever stuck behind signals.
    func whenClear(_ sender: @escaping () -> Void) {
        senders.append(sender)
        requestTurn()
    }

    /// The handler gets the reply, however long that takes.
    func call(
        on destination: String = broker, interface: String = broker, _ member: String,
        arguments: (BusMessage) -> Void = { _ in },
        then handler: @escaping (BusMessage) -> Void
    ) -> Slot? {
        let path = destination == Self.broker ? "/org/freedesktop/DBus" : "/"
        guard
            let message = BusMessage({ sd_bus_message_new_method_call(bus, $0, destination, path, interface, member) })
        else { return nil }
        arguments(message)
        return slot(handling: {
            handler($0)
            return true
        }) { sd_bus_call_async(bus, $0, message.handle, $1, $2, .max) }
    }

    /// Runs the handler when that client leaves the bus, or if the bus won't tell us of that.
    func watchDeparture(of name: String, then handler: @escaping () -> Void) -> Slot? {
        let rule =
            "type='signal',sender='\(Self.broker)',interface='\(Self.broker)',member='NameOwnerChanged',arg0='\(name)'"
        let check: (BusMessage) -> Bool = { message in
            // Any client can address a signal to us, whatever sender the match names. So the sender is checked.
            guard message.sender == Self.broker else { return false }
            if message.failure != nil || message.member == "NameOwnerChanged" { handler() }
            return false
        }
        return slot(handling: check) { sd_bus_add_match_async(bus, $0, rule, $1, $1, $2) }
    }

    /// The handler says whether it has dealt with the message.
    func addObject(at path: String, _ handler: @escaping (BusMessage) -> Bool) -> Slot? {
        slot(handling: handler) { sd_bus_add_object(bus, $0, path, $1, $2) }
    }

    private func slot(
        handling handler: @escaping (BusMessage) -> Bool,
        _ register: (UnsafeMutablePointer<OpaquePointer?>, sd_bus_message_handler_t, UnsafeMutableRawPointer) -> Int32
    ) -> Slot? {
        let slot = Slot(handler: handler)
        let trampoline: sd_bus_message_handler_t = { message, context, _ in
            guard let message, let context else { return 0 }
            let slot = Unmanaged<Slot>.fromOpaque(context).takeUnretainedValue()
            return withExtendedLifetime(slot) { slot.handler(BusMessage(retaining: message)) ? 1 : 0 }
        }
        defer { update() }
        return register(&slot.handle, trampoline, Unmanaged.passUnretained(slot).toOpaque()) >= 0 ? slot : nil
    }

    /// While clients are paced the turn may be some time off, and the ready socket would keep the loop spinning.
    private func handleReadiness() { if awaitsTurn { watch?.token.interest = .newsOnly } else { requestTurn() } }

    private func requestTurn() {
        guard !awaitsTurn else { return }
        awaitsTurn = true
        loop.takeTurn { [weak self] in self?.process() }
    }

    /// One turn: a message in, and a signal out.
    private func process() {
        awaitsTurn = false
        let result = sd_bus_process(bus, nil)
        guard result >= 0, sd_bus_is_open(bus) > 0 else {
            watch = nil
            timer.deadline = nil
            return loop.soon(onDisconnect)
        }
        if isClear { senders.popFirst()?() }
        update()
        if result > 0 || (isClear && !senders.isEmpty) { requestTurn() }
    }

    private var isClear: Bool {
        var count: UInt64 = 0
        return sd_bus_get_n_queued_write(bus, &count) >= 0 && count == 0
    }

    /// sd-bus changes its descriptor once it has waited for the socket.
    private func update() {
        let (descriptor, events) = (sd_bus_get_fd(bus), sd_bus_get_events(bus))
        var deadline = UInt64.max
        guard descriptor >= 0, events >= 0, sd_bus_get_timeout(bus, &deadline) >= 0 else { return timer.set(after: 0) }
        timer.deadline = Int64(exactly: deadline)
        if watch?.descriptor != descriptor {
            watch = nil
            watch = (try? loop.watch(descriptor, for: []) { [unowned self] _ in handleReadiness() }).map {
                (descriptor, $0)
            }
        }
        // poll and epoll use the same bits.
        watch?.token.interest = EventLoop.Readiness(rawValue: UInt32(events))
    }
}
