import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Takes and releases the grabs: of dedicated devices for good, and of the others while an alert wants them.
final class Grabs {
    var wantedByAlert: Set<UInt32> = []
    private let store: (any GrabStore)?
    private let timeline: Timeline
    /// A process that is stopped while it holds people's keyboards would lock them out.
    private var deadMansSwitch: DeadMansSwitch?

    init(store: (any GrabStore)?, timeline: Timeline) { (self.store, self.timeline) = (store, timeline) }

    /// Says whether it must be called again soon, even if no key comes.
    func advance(_ devices: [LiveDevice], faults: inout NodeFaults) -> Bool {
        var isUnsettled = false
        for device in devices {
            let info = device.decoder.device
            let earlier = device.grab
            let isClaimed = wantedByAlert.contains(info.id)
            // Letting go takes the kernel a while, in which keys already reach everyone.
            let start = monotonicNow()
            var situation = Grab.Situation(isWanted: info.isDedicated || isClaimed)
            situation.isBehind = device.nextTime != nil || device.decoder.hold == .owingUp
            situation.holdsAnswerKey = device.decoder.held.contains { $0.confirms || $0.cancels }
            device.grab.advance(situation, of: device.evdev, at: start)
            var claim: Claim?
            switch device.grab {
            case .held where info.isDedicated && earlier != .held:
                faults.clear(device.node.path, only: .notGrabbed)
                store?.keep(device.evdev.number, as: device.node.name)
            // A dedicated device is tried again at its next key, which shows that the other program has let go.
            case .refused(let errorNumber):
                if info.isDedicated, errorNumber != ENODEV {
                    faults.note(.notGrabbed(device.node.path, SystemFailure(code: errorNumber)), of: info.identity)
                }
                if isClaimed { (claim, isUnsettled) = (.refused, true) }
            // The release of a button that nobody asked for wakes nobody.
            case .waiting, .lingering: isUnsettled = true
            default: break
            }
            if device.isGrabbed, isClaimed || !info.isDedicated { claim = .held }
            device.decoder.note(claim, at: claim == .held ? monotonicNow() : start)
        }
        let holdsKeyboards = devices.contains { $0.isGrabbed && !$0.decoder.device.isDedicated }
        deadMansSwitch = holdsKeyboards ? deadMansSwitch ?? DeadMansSwitch(timeline: timeline) : nil
        return isUnsettled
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

    /// Lets go of the devices from the last run that are no longer dedicated.
    func releaseUninherited() {
        for name in store?.inheritedNames ?? [] {
            if let descriptor = store?.take(name) { EvdevDevice.ungrab(descriptor) }
            store?.forget(name)
        }
    }

    func release(_ device: LiveDevice) {
        if device.isGrabbed { release(device.evdev, of: device.node) }
    }

    func release(_ evdev: EvdevDevice, of node: InputNode) {
        evdev.ungrab()
        store?.forget(node.name)
    }
}
