import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Takes and releases the grabs: of dedicated and filtered devices for good, and of the others while an alert wants them.
final class Grabs {
    var wantedByAlert: Set<UInt32> = []
    private let store: (any DescriptorStore)?
    private let timeline: Timeline
    /// The devices that another program had when a grab was last tried.
    private(set) var heldByOthers: Set<UInt32> = []
    private let hasWatchdog: Bool
    /// The name that each device has in the store.
    private var stored: [UInt32: String] = [:]
    /// Kills this process if it is stopped while it holds a grab, since the keyboard would otherwise be dead for
    /// everyone.
    private var deadMansSwitch: DeadMansSwitch?

    /// - Parameter hasWatchdog: Whether systemd ends this process if it stands still.
    init(store: (any DescriptorStore)?, hasWatchdog: Bool, timeline: Timeline) {
        self.store = store
        self.hasWatchdog = hasWatchdog
        self.timeline = timeline
    }

    /// Says whether it must be called again soon, even if no key comes.
    func advance(_ devices: [LiveDevice], faults: inout NodeFaults) -> Bool {
        var isUnsettled = false
        for device in devices {
            let needsTimer = advance(device, faults: &faults)
            isUnsettled = isUnsettled || needsTimer
        }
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
        situation.isOfAlert = device.decoder.claim == .held
        device.grab.advance(situation, of: device.evdev, at: start)
        if device.isGrabbed, !wasGrabbed {
            device.grabTime = monotonicNow()
            device.showLocks()
        }
        updateStore(for: device)
        var claim: Claim? = device.isGrabbed && (isClaimed || !device.isWantedForGood) ? .held : nil
        // A device that is wanted for good is tried again at its next key, which shows that the other program has let go.
        if case .refused(let errorNumber) = device.grab {
            if errorNumber == EBUSY { heldByOthers.insert(info.id) }
            if info.isDedicated, errorNumber != ENODEV {
                faults.add(.notGrabbed(device.node.path, SystemFailure(code: errorNumber)), of: info.identity)
            }
            if isClaimed { claim = .refused }
        } else if device.isGrabbed {
            heldByOthers.remove(info.id)
            faults.clear(device.node.path, only: .notGrabbed)
        }
        let isNews = claim != device.decoder.claim
        device.decoder.setClaim(claim, at: claim == .held ? monotonicNow() : start)
        if isNews { device.saveCheckpoint() }
        // The release of a button that nobody asked for wakes nobody, so a grab that waits needs a timer.
        if case .refused = device.grab { return isClaimed }
        return !device.grab.isSettled
    }

    /// The store has each grab that must outlive this process, and no other. It has the shared devices too: their queues
    /// show the next process whether anything was typed while no service ran, and their last close would hold up an exit.
    private func updateStore(for device: LiveDevice) {
        guard let store else { return }
        let info = device.decoder.device
        let isShared = !device.isGrabbed && !device.isWantedForGood
        let name = device.isGrabbedForGood || isShared ? Self.name(of: device.node, isGrabbed: !isShared) : nil
        guard name != stored[info.id] else { return }
        stored[info.id].map(store.forget)
        stored[info.id] = name
        if let name { store.keep(device.evdev.number, as: name) }
    }

    private static func name(of node: InputNode, isGrabbed: Bool) -> String { (isGrabbed ? "" : "shared-") + node.name }

    /// The device's descriptor as the last run left it.
    /// - Parameter isGrabbed: Asks for one that has a grab, or else for one that has none.
    func inherit(_ node: InputNode, inode: UInt64, isGrabbed: Bool) -> Descriptor? {
        let name = Self.name(of: node, isGrabbed: isGrabbed)
        let inherited = store?.take(name)
        guard let descriptor = consume inherited else { return nil }
        if Files.inode(of: "/proc/self/fd/\(descriptor.number)") == inode { return descriptor }
        store?.forget(name)
        return nil
    }

    /// Takes over a device whose descriptor `inherit` has given.
    func adopt(_ device: LiveDevice, isGrabbed: Bool) {
        // The last run may have been killed while it was ending this grab.
        if isGrabbed { device.grab = .held } else { device.evdev.ungrab() }
        stored[device.decoder.device.id] = Self.name(of: device.node, isGrabbed: isGrabbed)
    }

    /// Gives up a descriptor that `inherit` has given, and that can't be used after all.
    func disown(_ node: InputNode, isGrabbed: Bool) { store?.forget(Self.name(of: node, isGrabbed: isGrabbed)) }

    /// Lets go of the devices and the twins from the last run that have gone, or are no longer read in the same way.
    func releaseUninherited() {
        for name in store?.inheritedNames ?? [] {
            Self.letGo(of: store?.take(name))
            store?.forget(name)
        }
    }

    private static func letGo(of inherited: consuming Descriptor?) {
        guard let descriptor = consume inherited else { return }
        EvdevDevice.ungrab(descriptor)
        closeInBackground(descriptor.giveUp())
    }

    func release(_ device: LiveDevice) {
        let id = device.decoder.device.id
        heldByOthers.remove(id)
        if device.isGrabbed { device.evdev.ungrab() }
        if let name = stored[id] { store?.forget(name) }
        stored[id] = nil
    }
}
