import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Decides which event nodes to read, opens and grabs them, and remembers why it skipped the others.
package final class LiveSource: KeySource {
    package struct Options {
        package var selection: [String] = []
        package var dedicated: [String] = []
        /// False for a look at the devices that must not disturb them.
        package var grabs: Bool = true

        package init(selection: [String] = []) { self.selection = selection }
    }

    private struct Entry {
        let device: LiveDevice
        let node: InputNode
        let inode: UInt64
        var grabTimer: Timeline.Timer?
    }

    private struct Skip: Error {
        let reason: NodeReport.Reason
        let advice: String
    }

    /// A grab leaves a held key stuck for every other reader, so it waits this long for the release.
    private static var grabPatience: Microseconds { 5 * .second }

    package let router: Router
    private var warn: (String) -> Void = { _ in }
    private let modifiers: SharedModifiers
    private var input: Ticket?
    private let loop: EventLoop
    private let options: Options
    private let reader: DeviceReader
    private let hotplug: Hotplug
    private var entries: [Entry] = []
    private var reports: [String: NodeReport] = [:]
    private var lastID: UInt32 = 0
    private lazy var retryTimer: Timeline.Timer = loop.timeline.timer { [unowned self] in hotplug.scan() }

    package init(_ options: Options, keymap: Keymap, loop: EventLoop) throws(KeybusError) {
        router = Router(classes: keymap.classes, timeline: loop.timeline)
        (modifiers, reader, self.loop, self.options) = (try SharedModifiers(keymap), DeviceReader(loop: loop), loop, options)
        hotplug = try attempting("watch for devices") { () throws(SystemFailure) in try Hotplug(loop: loop) }
        input = loop.onInput { [reader, weak self] in reader.decode { self?.settle($0) } }
        hotplug.onChange = { [unowned self] change in
            switch change {
            case .present(let node): consider(node)
            case .removed(let path): reports[path] = nil
            }
        }
        hotplug.scan()
    }

    deinit { for entry in entries { reader.remove(entry.device) } }

    package func prepareForListener() {}
    package func play() {}
    package func releaseAllKeys() { for entry in entries { entry.device.decoder.releaseAllKeys() } }

    /// Tells of each fault once: those so far, and those to come.
    package func reportFaults(to warn: @escaping (String) -> Void) {
        self.warn = warn
        for node in skippedNodes where node.reason.isFault { warn(node.sentence) }
    }

    package var skippedNodes: [NodeReport] {
        reports.sorted { ($0.key.count, $0.key) < ($1.key.count, $1.key) }.map(\.value)
            .filter { $0.identity.path.map(Files.mayExist) == true }
    }

    private func consider(_ node: InputNode) {
        guard let inode = Files.inode(of: node.path), node.sysfsPath.map(Files.mayExist) != false else { return }
        if let known = entries.first(where: { $0.node.path == node.path && $0.inode == inode }) {
            guard known.node.settings != node.settings || known.node.links != node.links else { return }
            close(known.device)
        }
        let earlier = reports.removeValue(forKey: node.path)
        var identity = DeviceIdentity(name: "", path: node.path)
        do {
            try open(node, inode: inode, identity: &identity)
        } catch {
            report(error, of: identity, earlier: earlier)
        }
    }

    private func open(_ node: InputNode, inode: UInt64, identity: inout DeviceIdentity) throws(Skip) {
        let described = node.description
        identity = described?.identity ?? identity
        try screen(node, described)
        let evdev: EvdevDevice
        do {
            evdev = try EvdevDevice(path: node.path)
        } catch {
            if [ENOENT, ENODEV, ENXIO].contains(error.code) { return }
            throw skip(for: error)
        }
        // If the device has been replaced meanwhile, these settings were another's. The new one is reported next.
        guard Files.inode(of: node.path) == inode, node.sysfsPath.map(Files.mayExist) != false else { return }
        identity = evdev.identity
        identity.links = node.links
        try screen(node, (identity, evdev.hasKeys))

        let isDedicated = node.settings.isDedicated || identity.matches(options.dedicated)
        let group = node.settings.group.flatMap(Group.init(named:))
        let decoder = try attach(
            DeviceInfo(id: lastID + 1, identity: identity, isDedicated: isDedicated, group: group),
            layout: node.settings.layout)
        lastID += 1
        decoder.adopt(held: evdev.heldKeys)
        // A keyboard that has just been plugged in is dark, which says nothing of a lock that is on for the others.
        let isAlone = !entries.contains { !$0.device.decoder.device.isDedicated }
        for (lock, isOn) in evdev.leds where isOn || isAlone { decoder.follow(lock, isOn: isOn) }
        let device = LiveDevice(evdev: evdev, decoder: decoder)
        entries.append(Entry(device: device, node: node, inode: inode))
        do {
            try reader.add(device)
        } catch {
            close(device)
            throw skip(for: error)
        }
        if let name = node.settings.group, group == nil {
            let advice = "its KEYBUS_GROUP '\(name)' doesn't exist. Run 'sudo groupadd \(name)', and plug it in again."
            report(Skip(reason: .noGroup, advice: advice), of: identity, earlier: nil)
        }
        guard isDedicated, options.grabs else { return }
        let timer = loop.timeline.timer { [unowned self, unowned device] in grab(device, isOverdue: true) }
        timer.set(after: Self.grabPatience)
        (entries[entries.count - 1].grabTimer, device.wantsGrab) = (timer, true)
        grab(device, isOverdue: false)
    }

    private func screen(_ node: InputNode, _ described: (identity: DeviceIdentity, hasKeys: Bool)?) throws(Skip) {
        if described?.hasKeys == false {
            throw Skip(reason: .noKeys, advice: "it has no keys. Mouse, joystick and tablet buttons are not keys.")
        }
        if described?.identity.isSelected(by: options.selection) == false {
            throw Skip(
                reason: .notSelected, advice: "no --device pattern names it. Add --device \(node.path) to read it.")
        }
        if let seat = node.settings.seat, seat != "seat0" {
            throw Skip(
                reason: .otherSeat,
                advice: "it belongs to \(seat). 'loginctl attach seat0 \(node.sysfsPath ?? node.path)' moves it here.")
        }
        if node.settings.isIgnored {
            throw Skip(
                reason: .ignored,
                advice:
                    "it is ignored by KEYBUS_IGNORE, as security keys are. To read it, set ENV{KEYBUS_IGNORE}=\"0\" for it in "
                    + "/etc/udev/rules.d, then run 'sudo udevadm trigger -s input'.")
        }
    }

    private func attach(_ device: DeviceInfo, layout: String?) throws(Skip) -> Decoder {
        do throws(KeybusError) {
            var modifiers = modifiers
            if device.isDedicated {
                let own = try layout.map { name throws(KeybusError) in try Keymap(Layout(name, origin: "KEYBUS_LAYOUT")) }
                modifiers = try SharedModifiers(own ?? modifiers.translator.keymap)
            }
            return try explaining { () throws(Refusal) in try Decoder(device, modifiers: modifiers, router: router) }
        } catch {
            throw Skip(reason: .failed, advice: error.description)
        }
    }

    private func skip(for failure: SystemFailure) -> Skip {
        if failure.code == EACCES || failure.code == EPERM {
            return Skip(
                reason: .notPermitted,
                advice: "only members of group 'input' may open it. " + Group.advice(toJoin: "input"))
        }
        if failure.isShortage { retryTimer.set(after: .second) }
        return Skip(reason: .failed, advice: failure.error("open it", next: "Look for it in 'dmesg'.").description)
    }

    private func report(_ skip: Skip, of identity: DeviceIdentity, earlier: NodeReport?) {
        let report = NodeReport(identity: identity, reason: skip.reason, advice: skip.advice)
        reports[identity.path ?? ""] = report
        if skip.reason.isFault, report != earlier { warn(report.sentence) }
    }

    private func settle(_ device: LiveDevice) {
        if device.isGone { close(device) } else { grab(device, isOverdue: false) }
    }

    private func grab(_ device: LiveDevice, isOverdue: Bool) {
        guard isOverdue || device.evdev.probeKeys()?.isEmpty == true,
            let index = entries.firstIndex(where: { $0.device === device })
        else { return }
        let path = entries[index].node.path
        entries[index].grabTimer?.deadline = nil
        do {
            try device.evdev.grab()
            (device.isGrabbed, device.wantsGrab) = (true, false)
            if reports[path]?.reason == .notGrabbed { reports[path] = nil }
        } catch  where error.code != ENODEV {
            // It is tried again at the device's next key, which shows that the other program has let go.
            let advice = error.error("grab it", next: "Another program has it: find that with 'sudo fuser -v \(path)'.")
                .description
            report(
                Skip(reason: .notGrabbed, advice: advice), of: device.decoder.device.identity, earlier: reports[path])
        } catch {}
    }

    private func close(_ device: LiveDevice) {
        let wasFull = entries.count == Limit.devices.value
        reader.remove(device)
        device.decoder.detach()
        entries.removeAll { $0.device === device }
        if wasFull { retryTimer.set(after: 0) }
    }
}
