import KeybusAPI
import KeybusCore
import Synchronization

/// Carries items from the keyboard's thread to a task. The channel has no bound of its own: its producer looks at
/// `backlog`.
final class Channel<Element: Sendable>: Consumer, Sendable {
    enum Item: Sendable {
        case element(Element)
        /// Work to be done on the consumer's task.
        case work(@Sendable () -> Void)
    }

    enum Outcome: Sendable {
        case item(Item)
        case end(KeybusError?)
    }

    private struct State {
        var items: Queue<(item: Item, weight: Int)> = Queue()
        var backlog: Int = 0
        var waiters: [CheckedContinuation<Outcome, Never>] = []
        var isFinished: Bool = false
        var error: KeybusError?
    }

    private let state: Mutex<State> = Mutex(State())
    private let mailbox: Worker.Mailbox
    private let mayFallBehind: Bool

    /// - Parameter mayFallBehind: False for a recording. It plays on while an alert is open, and the consumer may be the
    ///   very task that waits for the answer. So all that comes meanwhile is kept.
    init(mailbox: Worker.Mailbox, mayFallBehind: Bool) {
        self.mailbox = mailbox
        self.mayFallBehind = mayFallBehind
    }

    /// The number of queued items, as far as they count against the limit.
    var backlog: Int { mayFallBehind ? state.withLock { $0.isFinished ? 0 : $0.backlog } : 0 }
    var isWaiting: Bool { state.withLock { !$0.waiters.isEmpty } }

    func flush() {}

    func send(_ item: Item, weight: Int = 1) {
        let waiter: CheckedContinuation<Outcome, Never>? = state.withLock { state in
            guard !state.isFinished else { return nil }
            guard state.waiters.isEmpty else { return state.waiters.removeFirst() }
            state.items.append((item, weight))
            state.backlog += weight
            return nil
        }
        waiter?.resume(returning: .item(item))
    }

    /// The consumer still gets the items that are queued.
    func end(_ error: KeybusError?) {
        let waiters = state.withLock { state in
            if !state.isFinished {
                state.isFinished = true
                state.error = state.waiters.isEmpty ? error : nil
            }
            return exchange(&state.waiters, with: [])
        }
        for waiter in waiters { waiter.resume(returning: .end(error)) }
    }

    func cancel() {
        end(nil)
        state.withLock {
            $0.items = Queue()
            $0.backlog = 0
            $0.error = nil
        }
    }

    private func askForMore() { mailbox.post { $0.backend.resume() } }

    func next(isolation actor: isolated (any Actor)?) async -> Outcome {
        await withCheckedContinuation { continuation in
            let outcome: Outcome? = state.withLock { state in
                let first = state.items.popFirst()
                if let (item, weight) = first {
                    state.backlog -= weight
                    return .item(item)
                }
                guard !state.isFinished else { return .end(state.error.take()) }
                state.waiters.append(continuation)
                return nil
            }
            if let outcome { continuation.resume(returning: outcome) } else { askForMore() }
        }
    }
}
