import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Decides which event nodes to read, and opens them.
package final class LiveSource: KeySource {
    package struct Options {
        package var selection: [String] = []
        package var dedicated: [String] = []
        /// False where a command only lists the devices, and so must not grab them.
        package var grabs: Bool = true
        package var store: (any GrabStore)?
        /// The filter's rules at the start. Nil for a source that never filters.
        package var filter: FilterRules?

        package init(selection: [String] = []) { self.selection = selection }
    }

    /// A node with controls and no key. An open mouse draws power, so it is open only while someone asks.
    private struct ControlNode {
        let node: InputNode
        let inode: UInt64
        let identity: DeviceIdentity
        let codes: KeySet
        /// It keeps its id from one opening to the next.
        var id: UInt32?
    }

    /// Closing a node blocks for a moment, so no client may make us do it often.
    private static var closingDelay: Microseconds { 500 * .millisecond }

    package let router: Router
    private let modifiers: SharedModifiers
    private let options: Options
    private let reader: DeviceReader
    private let hotplug: Hotplug
    private let grabs: Grabs
    private let twins: Twins
    private var devices: [LiveDevice] = []
    private var controlNodes: [String: ControlNode] = [:]
    private var demand: Demand = Demand()
    private var faults: NodeFaults = NodeFaults()
    private var lastID: UInt32 = 0
    private var input: Ticket?
    private lazy var retryTimer: Timeline.Timer = router.timeline.timer(hotplug.scan)
    private lazy var grabTimer: Timeline.Timer = router.timeline.timer { [unowned self] in advanceGrabs() }
    private lazy var closingTimer: Timeline.Timer = router.timeline.timer { [unowned self] in
        for device in devices where isUnneeded(device) { close(device) }
    }

    package init(_ options: Options, keymap: Keymap, loop: EventLoop) throws(KeybusError) {
        router = Router(classes: keymap.classes, timeline: loop.timeline)
        modifiers = try SharedModifiers(keymap)
        reader = DeviceReader(loop: loop)
        self.options = options
        twins = Twins(router: router, loop: loop)
        grabs = Grabs(store: options.store, hasWatchdog: environment("WATCHDOG_USEC") != nil, timeline: loop.timeline)
        hotplug = try attempting("watch for devices") { () throws(SystemFailure) in try Hotplug(loop: loop) }
        input = loop.onInput { [reader, weak self] in reader.decode { self?.settle($0) } }
        hotplug.onChange = { [unowned self] change in
            switch change {
            case .present(let node): consider(node)
            case .waiting(let node) where node.identity.isTwin: break
            case .waiting(let node): faults.note(.waitsForUdev, of: node.identity)
            case .removed(let path): forget(path)
            }
        }
        // The rules come ahead of the devices, so that a keyboard that the last run had grabbed is never let go.
        if let rules = options.filter { apply(rules, isLifted: false) }
        hotplug.scan()
        grabs.releaseUninherited()
    }

    deinit { for device in devices { reader.remove(device) } }

    package var skippedNodes: [NodeReport] { faults.all }

    package func prepareForListener() {}
    package func play() {}

    package func reportFaults(to warn: @escaping (String) -> Void) { faults.report(to: warn) }

    package func follow(_ new: Demand) {
        demand = new
        grabs.wantedByAlert = new.grabs
        for sleeper in dormantNodes where !demand.controls(of: sleeper.identity, among: sleeper.codes).isEmpty {
            consider(sleeper.node)
        }
        for device in devices { listen(to: device) }
        if closingTimer.deadline == nil, devices.contains(where: isUnneeded) {
            closingTimer.set(after: Self.closingDelay)
        }
        advanceGrabs()
    }

    package func apply(_ rules: FilterRules, isLifted: Bool) {
        let roles = modifiers.translator.keymap.roles
        let list = rules.blocksAnything ? BlockList(rules, roles: roles) : nil
        guard list != nil || twins.isInUse else { return }
        twins.change(to: list, inForce: (isLifted ? nil : list) ?? BlockList(FilterRules(), roles: roles))
        for device in devices { twins.update(device) }
        advanceGrabs()
    }

    package var health: SourceHealth {
        SourceHealth(
            filterFault: twins.fault, filtered: devices.filter { $0.filteredSince != nil }.map(\.decoder.device.id),
            heldByOthers: grabs.heldByOthers.sorted(),
            withCapsLockLED: devices.filter { $0.decoder.device.isDedicated && $0.evdev.showsCapsLock }.map(
                \.decoder.device))
    }

    package func dormantDevices() -> [DeviceInfo] {
        dormantNodes.map { DeviceInfo(id: id(for: $0.node), identity: $0.identity, codes: $0.codes) }
    }

    /// Gives a new layout to every device that has none of its own.
    package func change(to keymap: Keymap) throws(KeybusError) -> Bool {
        try modifiers.change(to: keymap)
        for device in devices where device.decoder.device.isDedicated && device.node.settings.layout == nil {
            try device.decoder.modifiers.change(to: keymap.forDedicatedDevices())
        }
        return true
    }

    private var dormantNodes: [ControlNode] {
        controlNodes.values.filter { sleeper in !devices.contains { $0.inode == sleeper.inode } }.sorted {
            $0.inode < $1.inode
        }
    }

    private func consider(_ node: InputNode) {
        guard let inode = Files.inode(of: node.path), node.sysfsPath.map(Files.mayExist) != false else { return }
        if let known = devices.first(where: { $0.node.path == node.path }) {
            guard known.inode != inode || known.node.settings != node.settings || known.node.links != node.links else {
                return
            }
            close(known)
            controlNodes[node.path] = nil
        }
        let described = node.description
        let earlier = controlNodes.removeValue(forKey: node.path)
        guard described?.identity.isTwin != true else { return faults.clear(node.path) }
        let codes = described?.codes.readable ?? .keys
        faults.noteAxes(of: node)
        do throws(NodeFault) {
            guard !codes.isEmpty else { throw .noKeys(codes) }
            try NodeFault.screen(node, identity: described?.identity, selection: options.selection)
            if let identity = described?.identity, !codes.hasKeys, !isDedicated(node, identity) {
                controlNodes[node.path] = ControlNode(
                    node: node, inode: inode, identity: identity, codes: codes,
                    id: earlier?.inode == inode ? earlier?.id : nil)
                guard !demand.controls(of: identity, among: codes).isEmpty else { throw .noKeys(codes) }
            }
            try open(node, inode: inode)
        } catch {
            faults.note(error, of: node.identity)
        }
    }

    private func open(_ node: InputNode, inode: UInt64) throws(NodeFault) {
        let evdev: EvdevDevice
        let isWanted =
            isDedicated(node, node.identity) || twins.wants(node.identity, codes: node.description?.codes ?? .keys)
        let inherited = isWanted ? grabs.inherit(node, inode: inode) : nil
        defer {
            if let inherited, !devices.contains(where: { $0.evdev === inherited }) {
                grabs.release(inherited, of: node)
            }
        }
        do {
            evdev = if let inherited { inherited } else { try EvdevDevice(path: node.path, mayWrite: mayFilter) }
        } catch {
            if [ENOENT, ENODEV, ENXIO].contains(error.code) { return }
            if error.isShortage { retryTimer.set(after: .second) }
            throw .notOpened(error)
        }
        // If the device has been replaced meanwhile, these settings were another's. The new one is reported next.
        guard Files.inode(of: node.path) == inode, node.sysfsPath.map(Files.mayExist) != false else { return }
        var identity = evdev.identity
        identity.links = node.links
        // Without sysfs, only the open node says what it is.
        guard !identity.isTwin else { return }
        try NodeFault.screen(node, identity: identity, selection: options.selection)

        let (setup, fault) = node.settings.setup(isDedicated: isDedicated(node, identity))
        let info = DeviceInfo(id: id(for: node), identity: identity, setup: setup, codes: evdev.codes.readable)
        let device = LiveDevice(
            node: node, inode: inode, evdev: evdev, decoder: try attach(info, layout: node.settings.layout))
        if inherited != nil { grabs.adopt(device) }
        takeState(of: device)
        devices.append(device)
        do { try reader.add(device) } catch {
            close(device)
            throw .notOpened(error)
        }
        if let fault {
            faults.note(fault, of: identity)
        } else if info.codes.hasKeys {
            faults.clear(node.path)
        } else {
            faults.note(.noKeys(info.codes), of: identity)
        }
        twins.update(device)
        advanceGrabs()
    }

    /// Rules may come with a reload, when the devices are open already.
    private var mayFilter: Bool { options.filter != nil && (twins.isInUse || access("/dev/uinput", W_OK) == 0) }

    private func takeState(of device: LiveDevice) {
        let (evdev, decoder) = (device.evdev, device.decoder)
        decoder.adopt(held: evdev.heldKeys)
        let typed = decoder.held.first { router.policy.classes.classify($0, inShortcut: false) == .typing }
        decoder.note(.opening, lastKey: evdev.lastQueuedKey ?? typed, at: monotonicNow())
        // A keyboard that has just been plugged in has its LEDs off. That must not turn off a lock that is on for the
        // other keyboards.
        let isAlone = !devices.contains { !$0.decoder.device.isDedicated }
        for (lock, isOn) in evdev.leds where isOn || isAlone { decoder.follow(lock, isOn: isOn) }
        listen(to: device)
    }

    private func listen(to device: LiveDevice) {
        device.listen(to: demand.controls(of: device.decoder.device.identity, among: device.decoder.device.codes))
    }

    private func id(for node: InputNode) -> UInt32 {
        if let id = controlNodes[node.path]?.id { return id }
        lastID += 1
        controlNodes[node.path]?.id = lastID
        return lastID
    }

    private func isDedicated(_ node: InputNode, _ identity: DeviceIdentity) -> Bool {
        node.settings.isDedicated || identity.matches(options.dedicated)
    }

    private func isUnneeded(_ device: LiveDevice) -> Bool {
        controlNodes[device.node.path] != nil && device.controls.isEmpty
    }

    private func attach(_ device: DeviceInfo, layout: String?) throws(NodeFault) -> Decoder {
        do throws(KeybusError) {
            var modifiers = modifiers
            if device.isDedicated {
                let keymap =
                    if let layout { try Keymap(Layout(layout, origin: "KEYBUS_LAYOUT")) } else {
                        try modifiers.translator.keymap.forDedicatedDevices()
                    }
                modifiers = try SharedModifiers(keymap)
            }
            return try explaining { () throws(Refusal) in try Decoder(device, modifiers: modifiers, router: router) }
        } catch {
            throw NodeFault(reason: .failed, advice: error.description)
        }
    }

    private func settle(_ device: LiveDevice) {
        if device.isGone { close(device) }
        advanceGrabs()
    }

    private func advanceGrabs() {
        grabTimer.deadline =
            options.grabs && grabs.advance(devices, faults: &faults) ? monotonicNow() + 100 * .millisecond : nil
        for device in devices { twins.followGrab(of: device) }
    }

    private func forget(_ path: String) {
        // The report of a removal may come so late that a new device has taken the path.
        guard Files.inode(of: path) == nil else { return }
        faults.clear(path)
        controlNodes[path] = nil
    }

    private func close(_ device: LiveDevice) {
        if devices.count == Limit.devices.value { retryTimer.set(after: 0) }
        devices.removeAll { $0 === device }
        reader.remove(device)
        device.decoder.detach()
        twins.remove(device)
        grabs.release(device)
    }
}
