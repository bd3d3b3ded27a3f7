import Glibc
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem

/// Gives each device that the filter takes a twin, and writes to the twins what the filter passes.
final class Twins {
    /// Which devices are filtered. Nil for none.
    private(set) var scope: FilterScope?
    /// Gets what the gate is to do, at once and whenever that may have changed.
    var onGatePlan: (GatePlan) -> Void = { _ in } { didSet { onGatePlan(gatePlan) } }
    /// True while some device lacks its twin for want of descriptors or of memory.
    var needsRetry: Bool { failures.values.contains(where: \.failure.isShortage) }

    private let router: Router
    private let loop: EventLoop
    private let store: (any DescriptorStore)?
    private let writer: TwinWriter
    private var gatePlan: GatePlan = .open { didSet { onGatePlan(gatePlan) } }
    /// What keeps the service from making any twin.
    private var obstacle: SystemFailure?
    private var failures: [UInt32: (name: String, failure: SystemFailure)] = [:]
    private var desktop: DesktopRule?
    private var stages: [Ticket] = []
    private var secondRouter: Router?
    private var modifierKeys: KeySet = KeySet()
    private var ledWatches: [UInt32: EventLoop.Watch] = [:]

    init(router: Router, loop: EventLoop, store: (any DescriptorStore)?) {
        self.router = router
        self.loop = loop
        self.store = store
        writer = TwinWriter(timeline: loop.timeline)
    }

    var isInUse: Bool { desktop != nil || obstacle != nil }

    var findings: [Finding] {
        if let obstacle { return [Self.finding(for: obstacle)] }
        let outcome = gatePlan == .open ? "So it is not filtered." : "So it types nothing on the desktop."
        return failures.sorted { $0.key < $1.key }.map { _, each in
            Finding(.filter, each.failure.error("make a twin of '\(each.name)'", next: outcome).description)
        }
    }

    /// While the filter is lifted, the devices keep their twins and the gate stays closed.
    func change(to rules: FilterRules, keymap: Keymap, selection: [String], isLifted: Bool) {
        obstacle = rules.blocksAnything ? Twin.findObstacle() : nil
        let roles = keymap.roles
        let list = BlockList(rules, roles: roles)
        scope = rules.blocksAnything && obstacle == nil ? list.scope : nil
        scope?.selection = selection
        gatePlan = scope.map { GatePlan(rules, scope: $0) } ?? .open
        modifierKeys = keymap.modifierKeys
        loop.pacesClients = scope != nil
        let inForce = isLifted ? BlockList(FilterRules(), roles: roles) : list
        writer.change(to: inForce)
        desktop?.change(to: inForce, at: router.now)
        guard desktop == nil, scope != nil else { return }
        desktop = DesktopRule(inForce, isReplay: false, alerts: router.alerts) { [writer] in writer.send($0) }
        feedDesktop(from: router)
    }

    func wants(_ device: FilterScope.Candidate) -> Bool { scope?.takes(device) == true }

    /// The router for the devices whose keys must reach no client. The filter is its only subscriber.
    func routerForDesktopAlone() -> Router {
        if let secondRouter { return secondRouter }
        let made = Router(classes: router.policy.classes, timeline: router.timeline)
        secondRouter = made
        feedDesktop(from: made)
        return made
    }

    /// Makes or removes the device's twin. A device is grabbed for the filter only while it has one.
    func update(_ device: LiveDevice) {
        let info = device.decoder.device
        guard !info.isDedicated, wants(device.candidate) else { return remove(device) }
        guard device.twin == nil else { return }
        failures[info.id] = nil
        let name = Self.storedName(of: device)
        let inherited = store?.take(name)
        let isInherited = inherited != nil
        do {
            let twin = try Twin(of: device.evdev, addingKeys: modifierKeys, inheriting: inherited)
            ledWatches[info.id] = try loop.watch(twin.number, for: .readable) { [evdev = device.evdev] _ in
                evdev.send(twin.readLEDs())
            }
            if !isInherited { store?.keep(twin.number, as: name) }
            writer.add(twin, of: info.id, having: device.evdev.codes)
            device.twin = twin
        } catch {
            if isInherited { store?.forget(name) }
            if device.evdev.probeKeys() != nil { failures[info.id] = (info.identity.name, error) }
            // One odd device must not open the gate for all, but a uinput that has gone must.
            obstacle = Twin.findObstacle()
            if obstacle != nil { gatePlan = .open }
        }
    }

    /// From the moment that the device is grabbed, its keys reach the desktop only through the twin.
    func followGrab(of device: LiveDevice) {
        guard device.twin != nil, device.isGrabbed, device.filteredSince == nil else { return }
        device.filteredSince = device.grabTime
        desktop?.startFiltering(device.decoder.device.id, since: device.grabTime)
    }

    func remove(_ device: LiveDevice) {
        let id = device.decoder.device.id
        failures[id] = nil
        guard let twin = device.twin else { return }
        ledWatches[id] = nil
        writer.remove(device: id)
        // The twin lasts until systemd has closed its copy too.
        twin.releaseKeys()
        store?.forget(Self.storedName(of: device))
        device.filteredSince = nil
        device.twin = nil
        desktop?.stopFiltering(id, at: router.now)
    }

    private func feedDesktop(from router: Router) {
        stages.append(router.add(DesktopRule.view(of: EventFilter()), for: .service, rule: desktop, outlet: .internal))
    }

    /// A device that hwdb has given other keys needs a new twin, so its keys are a part of the name.
    private static func storedName(of device: LiveDevice) -> String {
        let checksum = device.evdev.codes.reduce(UInt32(0)) { $0 &* 31 &+ UInt32($1.rawValue) }
        return "twin-\(device.inode)-\(checksum)"
    }

    private static func finding(for failure: SystemFailure) -> Finding {
        let cause = failure.error("use /dev/uinput", next: "So the filter blocks nothing.").description
        if failure.code == EACCES || failure.code == EPERM {
            return Finding(
                .filter,
                cause
                    + " The package keybus-filter gives the service that right. Install it from the folder with keybus's packages.",
                command: "sudo apt install ./keybus-filter_*.deb")
        }
        return Finding(
            .filter, cause + " Its module may not be loaded.",
            command: "sudo modprobe uinput && sudo systemctl restart keybus")
    }
}
