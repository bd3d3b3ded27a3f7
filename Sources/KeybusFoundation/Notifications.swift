import Foundation
@_exported import Keybus
import Synchronization

extension Notification.Name {
    /// A key was released.
    ///
    /// Its `userInfo` has two `Int`s: the USB HID usage under `keycode`, and the modifier flags under `eventFlags`.
    public static let keybusKeyboardEvent: Notification.Name = Notification.Name("io.keybus.KeyboardEvent")
}

extension Keyboard {
    /// Posts each key-up as a `keybusKeyboardEvent`, with this keyboard as its object, until the result is released.
    ///
    /// Observers run on a background thread. Synthetic ups are posted too, so no key seems to stay down.
    public func postNotifications(to center: NotificationCenter) -> NotificationPosting {
        NotificationPosting(keyboard: self, center: center)
    }
}

/// Keeps notifications coming. Once it has been released, no more are posted.
///
/// A notification that is already waiting on an observer's operation queue still arrives.
public final class NotificationPosting: Sendable {
    private final class Gate: Sendable {
        /// Held during each post, so that the release can wait for one under way. An observer may be what releases it.
        let lock: NSRecursiveLock = NSRecursiveLock()
        let isOpen: Atomic<Bool> = Atomic(true)
    }

    private let gate: Gate
    private let task: Task<Void, any Error>

    fileprivate init(keyboard: Keyboard, center: NotificationCenter) {
        let (gate, events) = (Gate(), keyboard.events(kinds: [.up]))
        self.gate = gate
        // A post waits for its observers, which a thread of the cooperative pool must not do.
        let queue = DispatchQueue(label: "io.keybus.notifications")
        task = Task.detached {
            for try await event in events {
                guard let key = event.key else { continue }
                let info = ["keycode": Int(key.usage), "eventFlags": Int(truncatingIfNeeded: event.flags.rawValue)]
                await withCheckedContinuation { continuation in
                    queue.async {
                        gate.lock.withLock {
                            if gate.isOpen.load(ordering: .sequentiallyConsistent) {
                                center.post(name: .keybusKeyboardEvent, object: keyboard, userInfo: info)
                            }
                        }
                        continuation.resume()
                    }
                }
            }
        }
    }

    deinit {
        gate.isOpen.store(false, ordering: .sequentiallyConsistent)
        task.cancel()
        // The wait has a limit, since the post that is under way may itself be waiting for the queue that we are on.
        if gate.lock.lock(before: Date(timeIntervalSinceNow: 0.1)) { gate.lock.unlock() }
    }
}
