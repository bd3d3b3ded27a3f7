import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Takes and releases the grabs: of dedicated and filtered devices for good, and of the others while an alert wants them.
final class Grabs {
    var wantedByAlert: Set<UInt32> = []
    private let store: (any GrabStore)?
    private let timeline: Timeline
    /// The devices that another program had when a grab was last tried.
    private(set) var heldByOthers: Set<UInt32> = []
    private let hasWatchdog: Bool
    private var stored: Set<UInt32> = []
    /// Kills this process if it is stopped while it holds a grab, since the keyboard would otherwise be dead for
    /// everyone.
    private var deadMansSwitch: DeadMansSwitch?

    /// - Parameter hasWatchdog: Whether systemd ends this process if it stands still.
    init(store: (any GrabStore)?, hasWatchdog: Bool, timeline: Timeline) {
        self.store = store
        self.hasWatchdog = hasWatchdog
        self.timeline = timeline
    }

    /// Says whether it must be called again soon, even if no key comes.
    func advance(_ devices: [LiveDevice], faults: inout NodeFaults) -> Bool {
        var isUnsettled = false
        for device in devices where advance(device, faults: &faults) { isUnsettled = true }
        // The filter's grabs last, and the switch would wake an idle service.
        let holdsKeyboards = devices.contains {
            $0.isGrabbed && !$0.decoder.device.isDedicated && ($0.twin == nil || !hasWatchdog)
        }
        deadMansSwitch = holdsKeyboards ? deadMansSwitch ?? DeadMansSwitch(timeline: timeline) : nil
        return isUnsettled
    }

    private func advance(_ device: LiveDevice, faults: inout NodeFaults) -> Bool {
        let info = device.decoder.device
        let wasGrabbed = device.isGrabbed
        let isClaimed = wantedByAlert.contains(info.id)
        // The time is taken first. Releasing a grab takes the kernel a while, and keys reach everyone during that
        // while.
        let start = monotonicNow()
        var situation = Grab.Situation(isWanted: device.isWantedForGood || isClaimed)
        situation.isBehind = device.nextTime != nil || device.decoder.hold == .owingUp
        situation.holdsAnswerKey = device.decoder.held.contains { $0.confirms || $0.cancels }
        situation.isUrgent = device.twin != nil
        device.grab.advance(situation, of: device.evdev, at: start)
        if device.isGrabbed, !wasGrabbed { device.grabTime = monotonicNow() }
        updateStore(for: device)
        var claim: Claim? = device.isGrabbed && (isClaimed || !device.isWantedForGood) ? .held : nil
        // A device that is wanted for good is tried again at its next key, which shows that the other program has let go.
        if case .refused(let errorNumber) = device.grab {
            if errorNumber == EBUSY { heldByOthers.insert(info.id) }
            if info.isDedicated, errorNumber != ENODEV {
                faults.note(.notGrabbed(device.node.path, SystemFailure(code: errorNumber)), of: info.identity)
            }
            if isClaimed { claim = .refused }
        } else if device.isGrabbed {
            heldByOthers.remove(info.id)
            faults.clear(device.node.path, only: .notGrabbed)
        }
        device.decoder.note(claim, at: claim == .held ? monotonicNow() : start)
        // The release of a button that nobody asked for wakes nobody, so a grab that waits needs a timer.
        if case .refused = device.grab { return isClaimed }
        return !device.grab.isSettled
    }

    /// The store has each grab that must outlive this process, and no other.
    private func updateStore(for device: LiveDevice) {
        let id = device.decoder.device.id
        if device.isGrabbedForGood, stored.insert(id).inserted {
            store?.keep(device.evdev.number, as: device.node.name)
        }
        if !device.isGrabbedForGood, stored.remove(id) != nil { store?.forget(device.node.name) }
    }

    /// Takes over a device that `inherit` has given.
    func adopt(_ device: LiveDevice) {
        device.grab = .held
        stored.insert(device.decoder.device.id)
    }

    /// The device as the last run left it, still grabbed.
    func inherit(_ node: InputNode, inode: UInt64) -> EvdevDevice? {
        guard let descriptor = store?.take(node.name) else { return nil }
        if Files.inode(of: "/proc/self/fd/\(descriptor.number)") == inode,
            let evdev = try? EvdevDevice(descriptor, path: node.path)
        {
            return evdev
        }
        store?.forget(node.name)
        return nil
    }

    /// Lets go of the devices from the last run that are no longer dedicated or filtered.
    func releaseUninherited() {
        for name in store?.inheritedNames ?? [] {
            if let descriptor = store?.take(name) { EvdevDevice.ungrab(descriptor) }
            store?.forget(name)
        }
    }

    func release(_ device: LiveDevice) {
        stored.remove(device.decoder.device.id)
        heldByOthers.remove(device.decoder.device.id)
        if device.isGrabbed { release(device.evdev, of: device.node) }
    }

    func release(_ evdev: EvdevDevice, of node: InputNode) {
        evdev.ungrab()
        store?.forget(node.name)
    }
}
