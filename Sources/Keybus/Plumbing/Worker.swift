private import CKeybusLinux
import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem
import Synchronization

/// The thread that runs a keyboard's event loop. It stops when this handle is released.
final class Worker: Sendable {
    /// The state that only the keyboard's thread touches, once that thread has started.
    final class Desk {
        let loop: EventLoop
        let backend: any Backend
        var tickets: [Int: Ticket] = [:]
        var watch: EventLoop.Watch?
        var service: Ticket?

        init(loop: EventLoop, backend: any Backend) {
            self.loop = loop
            self.backend = backend
        }
    }

    /// Takes jobs to the thread, without keeping it alive.
    final class Mailbox: Sendable {
        fileprivate let doorbell: Doorbell
        fileprivate let jobs: Mutex<[@Sendable (Desk) -> Void]> = Mutex([])

        fileprivate init() throws(SystemFailure) { doorbell = try Doorbell() }

        func post(_ job: @escaping @Sendable (Desk) -> Void) {
            jobs.withLock { $0.append(job) }
            doorbell.ring()
        }
    }

    let mailbox: Mailbox
    /// False for a recording or a script, which has its own clock.
    let runsInRealTime: Bool
    /// The folder of a service that runs on the thread itself. It goes with this handle, since the process may end before
    /// the thread does.
    private let folder: PrivateFolder?
    private let lastLease: Atomic<Int> = Atomic(0)

    /// The caller must not touch the loop or the backend again.
    /// - Parameter service: Keeps a service on that loop for as long as the thread runs.
    init(
        loop: EventLoop, backend: any Backend, service: Ticket? = nil, folder: PrivateFolder? = nil
    ) throws(KeybusError) {
        runsInRealTime = backend.timeline === loop.timeline
        self.folder = folder
        mailbox = try attempting("start the keyboard's thread") { () throws(SystemFailure) in
            let (mailbox, desk) = (try Mailbox(), Desk(loop: loop, backend: backend))
            desk.service = service
            desk.watch = try mailbox.doorbell.watch(on: loop) { [unowned desk] in
                for job in mailbox.jobs.withLock({ exchange(&$0, with: []) }) { job(desk) }
            }
            try Self.startThread(for: desk)
            return mailbox
        }
    }

    deinit { mailbox.post { $0.loop.stop() } }

    /// Runs `open` on the keyboard's thread, and keeps the ticket that it gives until the lease ends.
    func lease(_ open: @escaping @Sendable (any Backend) -> Ticket?) -> Lease {
        let id = lastLease.add(1, ordering: .relaxed).newValue
        mailbox.post { $0.tickets[id] = open($0.backend) }
        return Lease(id: id, worker: self)
    }

    /// Asks on the thread, which goes on with its streams while the answer is on its way.
    func ask<Call: Query & SendableMetatype>(_ makeCall: @escaping @Sendable () throws(KeybusError) -> Call)
        async throws(KeybusError)
        -> Call.Answer
    where Call.Answer: Sendable {
        var question: Lease?
        let result: Result<Call.Answer, KeybusError> = await withCheckedContinuation { continuation in
            question = lease { backend in
                do throws(KeybusError) {
                    return try backend.ask(makeCall()) { continuation.resume(returning: $0) }
                } catch {
                    continuation.resume(returning: .failure(error))
                    return nil
                }
            }
        }
        question?.end()
        return try result.get()
    }

    private static func startThread(for desk: Desk) throws(SystemFailure) {
        let context = Unmanaged.passRetained(desk)
        // The thread inherits this mask, so the application's signals never land on it.
        var (thread, all, earlier) = (pthread_t(), sigset_t(), sigset_t())
        sigfillset(&all)
        pthread_sigmask(SIG_SETMASK, &all, &earlier)
        defer { pthread_sigmask(SIG_SETMASK, &earlier, nil) }
        let code = pthread_create(
            &thread, nil,
            { context in
                guard let desk = context.map({ Unmanaged<Desk>.fromOpaque($0).takeRetainedValue() }) else { return nil }
                desk.loop.run()
                desk.tickets = [:]
                return nil
            }, context.toOpaque())
        guard code == 0 else {
            context.release()
            throw SystemFailure(code: code)
        }
        pthread_setname_np(thread, "keybus")
        pthread_detach(thread)
    }
}

/// Lets another thread keep a ticket alive, though the ticket stays on the keyboard's thread.
final class Lease: Sendable {
    private let id: Int
    private let worker: Worker

    fileprivate init(id: Int, worker: Worker) {
        self.id = id
        self.worker = worker
    }

    deinit { end() }

    func end() { worker.mailbox.post { [id] in _ = $0.tickets.removeValue(forKey: id) } }
}
