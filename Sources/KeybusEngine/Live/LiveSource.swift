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
        package var store: (any DescriptorStore)?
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
    private let scannerKeymaps: ScannerKeymaps
    private var devices: [LiveDevice] = []
    private var controlNodes: [String: ControlNode] = [:]
    /// Every event node that is no twin, whether or not it is read.
    private var candidates: [String: (node: InputNode, device: FilterScope.Candidate)] = [:]
    private var demand: Demand = Demand()
    private var faults: NodeFaults = NodeFaults()
    private var lastID: UInt32
    /// True while the devices are being opened that were there at the start.
    private var isStarting: Bool = true
    private var sleepWatch: SleepWatch?
    private var input: Ticket?
    private lazy var retryTimer: Timeline.Timer = router.timeline.timer { [unowned self] in
        hotplug.scan()
        updateTwins(of: devices)
    }
    private lazy var grabTimer: Timeline.Timer = router.timeline.timer { [unowned self] in advanceGrabs() }
    private lazy var closingTimer: Timeline.Timer = router.timeline.timer { [unowned self] in
        for device in devices where isUnneeded(device) { close(device) }
    }

    package init(_ options: Options, keymap: Keymap, loop: EventLoop) throws(KeybusError) {
        router = Router(
            classes: keymap.classes, timeline: loop.timeline, saved: options.store?.takeSavedState() ?? SavedState())
        lastID = router.saved.history.lastDeviceID
        modifiers = try SharedModifiers(keymap)
        scannerKeymaps = ScannerKeymaps(router: router, shared: modifiers)
        reader = DeviceReader(loop: loop, saved: router.saved)
        self.options = options
        twins = Twins(router: router, loop: loop, store: options.store)
        grabs = Grabs(store: options.store, hasWatchdog: environment("WATCHDOG_USEC") != nil, timeline: loop.timeline)
        hotplug = try attempting("watch for devices") { () throws(SystemFailure) in try Hotplug(loop: loop) }
        input = loop.onInput { [reader, weak self] in reader.decode { self?.settle($0) } }
        hotplug.onChange = { [unowned self] change in
            switch change {
            case .present(let node): consider(node)
            case .waiting(let node) where node.identity.isTwin: break
            case .waiting(let node): faults.add(.waitsForUdev, of: node.identity)
            case .removed(let path): forget(path)
            }
        }
        // The rules come ahead of the devices, so that a keyboard that the last run had grabbed is never let go.
        if let rules = options.filter { apply(rules, isLifted: false) }
        hotplug.scan()
        isStarting = false
        router.saved.endSharedRead()
        grabs.releaseUninherited()
        router.saved.dropInheritances()
        router.closeUnresumedDevices()
        sleepWatch = try attempting("watch for a suspend") { () throws(SystemFailure) in
            try SleepWatch(loop: loop) { [unowned self] span in
                for device in devices { device.decoder.tell(.sleep(span), lastKey: nil, at: monotonicNow()) }
            }
        }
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
        guard rules.blocksAnything || twins.isInUse else { return }
        twins.change(to: rules, keymap: modifiers.translator.keymap, selection: options.selection, isLifted: isLifted)
        for device in devices where device.node.settings.isIgnored && !isForDesktopAlone(device.node) { close(device) }
        for (node, _) in candidates.values where isForDesktopAlone(node) { consider(node) }
        updateTwins(of: devices)
    }

    package func expect(scannerLayouts: Set<String?>) { scannerKeymaps.expect(scannerLayouts) }

    package func reportGatePlan(to gate: @escaping (GatePlan) -> Void) { twins.onGatePlan = gate }

    package var health: SourceHealth {
        SourceHealth(
            findings: twins.findings
                + devices.filter(\.lacksLEDRight).map { Finding(withoutLEDs: $0.decoder.device.identity) },
            filtered: devices.filter { $0.filteredSince != nil && !$0.node.settings.isIgnored }.map(
                \.decoder.device.id),
            unfiltered: unfiltered,
            heldByOthers: grabs.heldByOthers.sorted())
    }

    package var decoders: [Decoder] { devices.map(\.decoder) }

    package func dormantDevices() -> [DeviceInfo] {
        dormantNodes.map { DeviceInfo(id: id(for: $0.node), identity: $0.identity, codes: $0.codes) }
    }

    /// Gives a new layout to every device that has none of its own.
    package func change(to keymap: Keymap) throws(KeybusError) -> Bool {
        guard keymap.layout != modifiers.translator.keymap.layout else { return true }
        try modifiers.change(to: keymap)
        for device in devices where device.node.settings.isIgnored { try device.decoder.modifiers.change(to: keymap) }
        for device in devices where device.decoder.device.isDedicated && device.node.settings.layout == nil {
            try device.decoder.modifiers.change(to: keymap.forDedicatedDevices())
            device.decoder.host?.forgetLayout()
        }
        return true
    }

    private var unfiltered: [Status.Unfiltered] {
        guard let scope = twins.scope else { return [] }
        let (opened, isFull) = (Set(devices.map(\.node.path)), router.devices.count >= Limit.devices.value)
        return candidates.sorted { ($0.key.count, $0.key) < ($1.key.count, $1.key) }.compactMap { path, known in
            guard scope.concerns(known.device), !isDedicated(known.node, known.device.identity) else { return nil }
            let reason = scope.exemption(of: known.device) ?? (isFull && !opened.contains(path) ? .limit : nil)
            return reason.map { Status.Unfiltered(known.device.identity, reason: $0) }
        }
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
        candidates[node.path] = nil
        guard described?.identity.isTwin != true else { return faults.clear(node.path) }
        candidates[node.path] = described.map { (node, node.candidate($0.identity, codes: $0.codes)) }
        let codes = described?.codes.readable ?? .keys
        faults.lookForAxes(of: node)
        do throws(NodeFault) {
            guard !codes.isEmpty else { throw .noKeys(codes) }
            try screen(node, identity: described?.identity)
            if let identity = described?.identity, !codes.hasKeys, !isDedicated(node, identity) {
                controlNodes[node.path] = ControlNode(
                    node: node, inode: inode, identity: identity, codes: codes,
                    id: earlier?.inode == inode ? earlier?.id : nil)
                guard !demand.controls(of: identity, among: codes).isEmpty else { throw .noKeys(codes) }
            }
            try open(node, inode: inode)
        } catch {
            faults.add(error, of: node.identity)
            retryAfterShortage()
        }
    }

    private func open(_ node: InputNode, inode: UInt64) throws(NodeFault) {
        let isDedicated = isDedicated(node, node.identity)
        let isWanted =
            isDedicated || twins.wants(candidates[node.path]?.device ?? node.candidate(node.identity, codes: .keys))
        let descriptor = grabs.inherit(node, inode: inode, isGrabbed: isWanted)
        let isInherited = descriptor != nil
        let left = isDedicated && isInherited ? router.saved.takeInheritance(inode: inode) : nil
        let evdev: EvdevDevice
        defer {
            if isInherited, !devices.contains(where: { $0.inode == inode }) {
                left?.slot.erase()
                grabs.disown(node, isGrabbed: isWanted)
            }
        }
        do {
            let wantsToWrite = isDedicated ? options.grabs : mayFilter
            if let descriptor {
                // Opening discards what was typed while no service ran.
                if !isDedicated, isReady(descriptor.number, for: POLLIN, within: 0) { router.saved.beginSharedRead() }
                evdev = try EvdevDevice(
                    descriptor, path: node.path, wantsToWrite: wantsToWrite, keepsQueue: left != nil)
            } else {
                evdev = try EvdevDevice(path: node.path, wantsToWrite: wantsToWrite)
            }
        } catch {
            if [ENOENT, ENODEV, ENXIO].contains(error.code) { return faults.clear(node.path, only: .failed) }
            throw .notOpened(error)
        }
        // If the device has been replaced meanwhile, these settings were another's. The new one is reported next.
        guard Files.inode(of: node.path) == inode, node.sysfsPath.map(Files.mayExist) != false else { return }
        var identity = evdev.identity
        identity.links = node.links
        // Without sysfs, only the open node says what it is.
        guard !identity.isTwin else { return faults.clear(node.path) }
        try screen(node, identity: identity)

        let (setup, fault) = node.settings.setup(isDedicated: self.isDedicated(node, identity))
        func info(id: UInt32) -> DeviceInfo {
            DeviceInfo(id: id, identity: identity, setup: setup, codes: evdev.codes.readable)
        }
        let resumed = left.flatMap {
            $0.checkpoint.mayResume && router.saved.history.mayResume(info(id: $0.checkpoint.device)) ? $0 : nil
        }
        if resumed == nil { left?.slot.erase() }
        let described = info(id: resumed?.checkpoint.device ?? id(for: node))
        let device = LiveDevice(
            node: node, inode: inode, evdev: evdev,
            decoder: try attach(described, at: node, resuming: resumed?.checkpoint))
        if isInherited { grabs.adopt(device, isGrabbed: isWanted) }
        if resumed == nil { takeState(of: device, isInherited: isInherited, hasKeptQueue: left != nil) }
        if described.isDedicated, router.saved.isKept { device.beginSaving(in: router.saved, behind: resumed) }
        listen(to: device)
        device.showLocks()
        devices.append(device)
        do { try reader.add(device) } catch {
            close(device)
            throw .notOpened(error)
        }
        if let fault = node.settings.isIgnored ? .ignored : fault {
            faults.add(fault, of: identity)
        } else if described.codes.hasKeys {
            faults.clear(node.path)
        } else {
            faults.add(.noKeys(described.codes), of: identity)
        }
        updateTwins(of: [device])
    }

    private func updateTwins(of devices: [LiveDevice]) {
        for device in devices { twins.update(device) }
        retryAfterShortage()
        advanceGrabs()
    }

    /// It goes by the faults that stand, since a try during the shortage may not even get as far as listing the nodes.
    private func retryAfterShortage() { if twins.needsRetry || faults.needsRetry { retryTimer.set(after: .second) } }

    /// True for a device that the filter takes, though its keys must reach no client.
    private func isForDesktopAlone(_ node: InputNode) -> Bool {
        node.settings.isIgnored && candidates[node.path].map { twins.wants($0.device) } == true
    }

    private func screen(_ node: InputNode, identity: DeviceIdentity?) throws(NodeFault) {
        if !isForDesktopAlone(node) { try NodeFault.screen(node, identity: identity, selection: options.selection) }
    }

    /// Rules may come with a reload, when the devices are open already.
    private var mayFilter: Bool { options.filter != nil && (twins.isInUse || access("/dev/uinput", W_OK) == 0) }

    /// Begins with a device of whose past nothing is known.
    /// - Parameter hasKeptQueue: Its queue was kept for a resumption that has come to nothing.
    private func takeState(of device: LiveDevice, isInherited: Bool, hasKeptQueue: Bool) {
        let (evdev, decoder) = (device.evdev, device.decoder)
        let discarded = hasKeptQueue ? evdev.resynchronize(behind: LastKey()) : evdev.discarded
        let now = monotonicNow()
        let hasTyped = discarded.key != nil || discarded.mayHaveScan
        if decoder.device.isDedicated, isInherited, hasTyped { decoder.lose(at: now, stillHeld: KeySet()) }
        if isStarting, !device.node.settings.isIgnored, !decoder.device.isDedicated,
            decoder.device.codes.hasCharacterKeys, hasTyped || !isInherited
        {
            router.saved.rememberSharedTyping(at: now, isScan: discarded.mayHaveScan || !isInherited)
        }
        decoder.adopt(held: evdev.heldKeys)
        let typed = decoder.held.first { router.policy.classes.classify($0, inShortcut: false) == .typing }
        decoder.tell(.opening, lastKey: discarded.key ?? typed, at: now)
        // A keyboard that has just been plugged in has its LEDs off. That must not turn off a lock that is on for the
        // other keyboards.
        let isAlone = !devices.contains { !$0.decoder.device.isDedicated }
        for (lock, isOn) in evdev.leds where isOn || isAlone { decoder.follow(lock, isOn: isOn) }
    }

    private func listen(to device: LiveDevice) {
        guard !device.node.settings.isIgnored else { return }
        let info = device.decoder.device
        device.listen(
            to: demand.controls(of: info.identity, among: info.codes),
            scanCodes: demand.wantsScanCodes(of: info.identity))
    }

    private func id(for node: InputNode) -> UInt32 {
        if let id = controlNodes[node.path]?.id { return id }
        lastID += 1
        controlNodes[node.path]?.id = lastID
        return lastID
    }

    private func isDedicated(_ node: InputNode, _ identity: DeviceIdentity) -> Bool {
        !node.settings.isIgnored && (node.settings.isDedicated || identity.matches(options.dedicated))
    }

    private func isUnneeded(_ device: LiveDevice) -> Bool {
        controlNodes[device.node.path] != nil && device.controls.isEmpty
    }

    private func attach(_ device: DeviceInfo, at node: InputNode, resuming checkpoint: SavedDevice.Checkpoint?)
        throws(NodeFault) -> Decoder
    {
        do throws(KeybusError) {
            var (modifiers, router) = (modifiers, router)
            if device.isDedicated { modifiers = try SharedModifiers(scannerKeymaps.keymap(named: device.setup.layout)) }
            if node.settings.isIgnored {
                modifiers = try SharedModifiers(modifiers.translator.keymap)
                router = twins.routerForDesktopAlone()
            }
            return try explaining { () throws(Refusal) in
                try Decoder(device, modifiers: modifiers, router: router, resuming: checkpoint)
            }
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
        candidates[path] = nil
        controlNodes[path] = nil
    }

    private func close(_ device: LiveDevice) {
        if devices.count == Limit.devices.value { retryTimer.set(after: 0) }
        devices.removeAll { $0 === device }
        reader.remove(device)
        device.decoder.detach()
        device.stopSaving()
        twins.remove(device)
        grabs.release(device)
    }
}
