import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Decides which event nodes to read, and opens and grabs them.
package final class LiveSource: KeySource {
    package struct Options {
        package var selection: [String] = []
        package var dedicated: [String] = []
        /// False for a look at the devices that must not disturb them.
        package var grabs: Bool = true
        package var store: (any GrabStore)?

        package init(selection: [String] = []) { self.selection = selection }
    }

    private struct Entry {
        let node: InputNode
        let inode: UInt64
        let device: LiveDevice
    }

    package let router: Router
    private let modifiers: SharedModifiers
    private let options: Options
    private let reader: DeviceReader
    private let hotplug: Hotplug
    private var entries: [Entry] = []
    private var faults: NodeFaults = NodeFaults()
    private var lastID: UInt32 = 0
    private var input: Ticket?
    private lazy var retryTimer: Timeline.Timer = router.timeline.timer(hotplug.scan)
    private lazy var grabTimer: Timeline.Timer = router.timeline.timer { [unowned self] in advanceGrabs() }

    package init(_ options: Options, keymap: Keymap, loop: EventLoop) throws(KeybusError) {
        router = Router(classes: keymap.classes, timeline: loop.timeline)
        (modifiers, reader, self.options) = (try SharedModifiers(keymap), DeviceReader(loop: loop), options)
        hotplug = try attempting("watch for devices") { () throws(SystemFailure) in try Hotplug(loop: loop) }
        input = loop.onInput { [reader, weak self] in reader.decode { self?.settle($0) } }
        hotplug.onChange = { [unowned self] change in
            switch change {
            case .present(let node): consider(node)
            case .waiting(let node): faults.note(.waitsForUdev, of: node.identity)
            case .removed(let path): faults.clear(path)
            }
        }
        hotplug.scan()
        for name in options.store?.inheritedNames ?? [] {
            if let descriptor = options.store?.take(name) { EvdevDevice.ungrab(descriptor) }
            options.store?.forget(name)
        }
    }

    deinit { for entry in entries { reader.remove(entry.device) } }

    package var skippedNodes: [NodeReport] { faults.all }

    package func prepareForListener() {}
    package func play() {}
    package func releaseAllKeys() { for entry in entries { entry.device.decoder.releaseAllKeys() } }

    /// Tells of each fault once: those so far, and those to come.
    package func reportFaults(to warn: @escaping (String) -> Void) { faults.report(to: warn) }

    /// Gives a new layout to every device that has none of its own.
    func change(to keymap: Keymap) throws(KeybusError) {
        try modifiers.change(to: keymap)
        for entry in entries where entry.device.decoder.device.isDedicated && entry.node.settings.layout == nil {
            try entry.device.decoder.modifiers.change(to: keymap.forDedicatedDevices())
        }
    }

    private func consider(_ node: InputNode) {
        guard let inode = Files.inode(of: node.path), node.sysfsPath.map(Files.mayExist) != false else { return }
        // One at the same path with another inode has gone, and its name in the store is needed.
        if let known = entries.first(where: { $0.node.path == node.path }) {
            guard known.inode != inode || known.node.settings != node.settings || known.node.links != node.links else { return }
            if known.inode == inode { close(known.device) } else { options.store?.forget(node.name) }
        }
        let described = node.description
        do throws(NodeFault) {
            guard described?.codes.hasKeys != false else { throw .noKeys }
            try NodeFault.screen(node, identity: described?.identity, selection: options.selection)
            try open(node, inode: inode)
        } catch {
            faults.note(error, of: node.identity)
        }
    }

    private func open(_ node: InputNode, inode: UInt64) throws(NodeFault) {
        let evdev: EvdevDevice
        let inherited = inherit(node, inode: inode)
        do {
            evdev = if let inherited { inherited } else { try EvdevDevice(path: node.path) }
        } catch {
            if [ENOENT, ENODEV, ENXIO].contains(error.code) { return }
            if error.isShortage { retryTimer.set(after: .second) }
            throw .notOpened(error)
        }
        // If the device has been replaced meanwhile, these settings were another's. The new one is reported next.
        guard Files.inode(of: node.path) == inode, node.sysfsPath.map(Files.mayExist) != false else { return }
        var identity = evdev.identity
        identity.links = node.links
        guard evdev.codes.hasKeys else { throw .noKeys }
        try NodeFault.screen(node, identity: identity, selection: options.selection)

        let group = node.settings.group.flatMap(Group.init(named:))
        let info = DeviceInfo(id: lastID + 1, identity: identity, isDedicated: isDedicated(node, identity), group: group)
        let device = LiveDevice(evdev: evdev, decoder: try attach(info, layout: node.settings.layout))
        lastID += 1
        device.decoder.adopt(held: evdev.heldKeys)
        let typed = evdev.heldKeys.first { router.policy.classes.classify($0, inShortcut: false) == .typing }
        device.decoder.note(.opening, lastKey: evdev.lastQueuedKey ?? typed, at: monotonicNow())
        // A keyboard that has just been plugged in is dark, which says nothing of a lock that is on for the others.
        let isAlone = !entries.contains { !$0.device.decoder.device.isDedicated }
        for (lock, isOn) in evdev.leds where isOn || isAlone { device.decoder.follow(lock, isOn: isOn) }
        if inherited != nil { device.grab = .held }
        entries.append(Entry(node: node, inode: inode, device: device))
        do { try reader.add(device) } catch {
            close(device)
            throw .notOpened(error)
        }
        if let name = node.settings.group, group == nil { faults.note(.noGroup(name), of: identity) } else { faults.clear(node.path) }
        advanceGrabs()
    }

    private func isDedicated(_ node: InputNode, _ identity: DeviceIdentity) -> Bool {
        node.settings.isDedicated || identity.matches(options.dedicated)
    }

    /// The device as the last run left it, still grabbed.
    private func inherit(_ node: InputNode, inode: UInt64) -> EvdevDevice? {
        guard isDedicated(node, node.identity), let descriptor = options.store?.take(node.name) else { return nil }
        if Files.inode(of: "/proc/self/fd/\(descriptor.number)") == inode, let evdev = try? EvdevDevice(descriptor, path: node.path) {
            return evdev
        }
        options.store?.forget(node.name)
        return nil
    }

    private func attach(_ device: DeviceInfo, layout: String?) throws(NodeFault) -> Decoder {
        do throws(KeybusError) {
            var modifiers = modifiers
            if device.isDedicated {
                let own = try layout.map { name throws(KeybusError) in try Keymap(Layout(name, origin: "KEYBUS_LAYOUT")) }
                let keymap = if let own { own } else { try modifiers.translator.keymap.forDedicatedDevices() }
                modifiers = try SharedModifiers(keymap)
            }
            return try explaining { () throws(Refusal) in try Decoder(device, modifiers: modifiers, router: router) }
        } catch {
            throw NodeFault(reason: .failed, advice: error.description)
        }
    }

    private func settle(_ device: LiveDevice) {
        if device.isGone { close(device) } else { advanceGrabs() }
    }

    private func advanceGrabs() {
        grabTimer.deadline = nil
        for entry in entries where options.grabs {
            let (device, info) = (entry.device, entry.device.decoder.device)
            let earlier = device.grab
            device.grab.advance(isWanted: info.isDedicated, of: device.evdev, lingers: false, at: monotonicNow())
            switch device.grab {
            case .held where earlier != .held:
                faults.clear(entry.node.path, only: .notGrabbed)
                options.store?.keep(device.evdev.number, as: entry.node.name)
            // It is tried again at the device's next key, which shows that the other program has let go.
            case .refused(let failure) where failure.code != ENODEV:
                faults.note(.notGrabbed(entry.node.path, failure), of: info.identity)
            // The release of a button that nobody asked for wakes nobody.
            case .waiting, .lingering: grabTimer.set(after: 100 * .millisecond)
            default: break
            }
        }
    }

    private func close(_ device: LiveDevice) {
        guard let index = entries.firstIndex(where: { $0.device === device }) else { return }
        if entries.count == Limit.devices.value { retryTimer.set(after: 0) }
        let node = entries.remove(at: index).node
        reader.remove(device)
        device.decoder.detach()
        guard device.isGrabbed else { return }
        device.evdev.ungrab()
        if !entries.contains(where: { $0.node.path == node.path }) { options.store?.forget(node.name) }
    }
}
