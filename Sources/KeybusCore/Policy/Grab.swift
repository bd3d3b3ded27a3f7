/// What `Grab` needs of a device. The rule tests give it a model in place of an event node.
package protocol Grabbable {
    /// Whether a key or a button is down right now.
    var hasKeysDown: Bool { get }
    /// Releases the keys that are down, for every reader of the device.
    func releaseKeys()
    /// Nil if the grab was had, and otherwise the error number.
    func tryToGrab() -> Int32?
    func ungrab()
    /// Ends the grab in a moment, without waiting for the kernel. A later grab waits for that.
    func ungrabInBackground()
}

/// The states that one device goes through as it is grabbed and released.
package enum Grab: Equatable {
    case released
    /// A grab leaves a held key stuck for every other reader, so it waits for the release, but not for ever.
    case waiting(until: Microseconds)
    /// Another program has the device, or the device has gone.
    case refused(errorNumber: Int32)
    case held
    /// No longer wanted, but the key that ended an alert is still down, and would repeat into the desktop.
    case lingering(until: Microseconds)

    /// What decides the next step.
    package struct Situation {
        package var isWanted: Bool
        /// Subscribers have yet to get keys or a release. Asking the device doesn't show what waits in its queue.
        package var isBehind: Bool = false
        /// A key that can end an alert is down.
        package var holdsAnswerKey: Bool = false
        /// The filter can't wait, since a key that is held down would keep the kiosk open.
        package var isUrgent: Bool = false
        /// An alert has the grab, and its owner must get the answer only once the desktop has the keys again.
        package var isOfAlert: Bool = false

        package init(isWanted: Bool) { self.isWanted = isWanted }
    }

    private static var patience: Microseconds { 5 * .second }

    package var isInPlace: Bool { if case .lingering = self { true } else { self == .held } }
    package var isSettled: Bool { self == .released || self == .held }

    /// Takes or releases the grab, if the time has come.
    package mutating func advance(_ situation: Situation, of device: some Grabbable, at now: Microseconds) {
        switch (self, situation.isWanted) {
        case (.held, true), (.lingering, true): self = .held
        case (_, true) where situation.isUrgent: seize(device)
        case (.released, true), (.refused, true): take(device, situation, waitingUntil: now + Self.patience, at: now)
        case (.waiting(let deadline), true): take(device, situation, waitingUntil: deadline, at: now)
        case (.held, false) where situation.holdsAnswerKey: self = .lingering(until: now + Self.patience)
        case (.lingering(let deadline), false) where situation.holdsAnswerKey && now < deadline: break
        case (_, false):
            if isInPlace { situation.isOfAlert ? device.ungrab() : device.ungrabInBackground() }
            self = .released
        }
    }

    private mutating func seize(_ device: some Grabbable) {
        for triesLeft in (0..<3).reversed() {
            device.releaseKeys()
            if let errorNumber = device.tryToGrab() { return self = .refused(errorNumber: errorNumber) }
            // A key may have gone down just ahead of the grab, and would be stuck for the other readers.
            guard triesLeft > 0, device.hasKeysDown else { break }
            device.ungrab()
        }
        self = .held
    }

    private mutating func take(
        _ device: some Grabbable, _ situation: Situation, waitingUntil deadline: Microseconds, at now: Microseconds
    ) {
        func mustWait() -> Bool { now < deadline && (situation.isBehind || device.hasKeysDown) }
        if case .refused = self, mustWait() { return }
        self = .waiting(until: deadline)
        guard !mustWait() else { return }
        if let errorNumber = device.tryToGrab() { return self = .refused(errorNumber: errorNumber) }
        // A key may have gone down between the check and the grab, and would then be stuck for other readers.
        if mustWait() { device.ungrab() } else { self = .held }
    }
}
