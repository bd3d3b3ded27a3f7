import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Keeps the grabs of dedicated devices beyond the life of this process.
package protocol GrabStore: AnyObject {
    /// The nodes that it has brought from the last run, and that nobody has taken.
    var inheritedNames: [String] { get }
    func take(_ name: String) -> Descriptor?
    func keep(_ descriptor: Int32, as name: String)
    func forget(_ name: String)
}

/// The way of one device into a grab, and out of it.
enum Grab: Equatable {
    case released
    /// A grab leaves a held key stuck for every other reader, so it waits for the release, but not for ever.
    case waiting(until: Microseconds)
    /// Another program has it.
    case refused(SystemFailure)
    case held
    /// No longer wanted, but the key that ended an alert is still down, and would repeat into the desktop.
    case lingering(until: Microseconds)

    private static var patience: Microseconds { 5 * .second }

    var isInPlace: Bool { if case .lingering = self { true } else { self == .held } }
    var isSettled: Bool { self == .released || self == .held }

    /// Takes or releases the grab, if the time has come.
    /// - Parameter isBehind: Subscribers have yet to get keys or a release. A probe doesn't see those in the queue.
    mutating func advance(isWanted: Bool, of evdev: EvdevDevice, isBehind: Bool, lingers: Bool, at now: Microseconds) {
        switch (self, isWanted) {
        case (.held, true), (.lingering, true): self = .held
        case (.released, true): take(evdev, isBehind: isBehind, waitingUntil: now + Self.patience, at: now)
        case (.waiting(let deadline), true): take(evdev, isBehind: isBehind, waitingUntil: deadline, at: now)
        case (.refused, true): take(evdev, isBehind: isBehind, waitingUntil: now + Self.patience, at: now)
        case (.held, false) where lingers: self = .lingering(until: now + Self.patience)
        case (.lingering(let deadline), false) where lingers && now < deadline: break
        case (_, false):
            if isInPlace { evdev.ungrab() }
            self = .released
        }
    }

    private mutating func take(
        _ evdev: EvdevDevice, isBehind: Bool, waitingUntil deadline: Microseconds, at now: Microseconds
    ) {
        func mustWait() -> Bool { now < deadline && (isBehind || evdev.probeKeys()?.isEmpty == false) }
        do {
            if case .refused = self, mustWait() { return }
            self = .waiting(until: deadline)
            guard !mustWait() else { return }
            try evdev.grab()
            // A key may have gone down just ahead of the grab.
            if mustWait() { evdev.ungrab() } else { self = .held }
        } catch {
            self = .refused(error)
        }
    }
}
