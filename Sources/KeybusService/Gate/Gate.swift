import Glibc
import KeybusCore
import KeybusInput
import KeybusSettings
import KeybusSystem

/// Keeps the filtered devices from the desktop, and Magic SysRq off. That needs root, so it runs outside the service.
///
/// The gate is closed while its flag exists. udev's rules then ask `properties` about each new event node.
package enum Gate {
    /// Where the service leaves its plan. systemd makes the folder for it.
    static var planFolder: String { "/run/keybus-filter" }
    static var planPath: String { planFolder + "/plan" }

    private static var folder: String { "/run/keybus-gate" }
    /// It holds the plan that is in force.
    private static var flagPath: String { folder + "/closed" }
    private static var oldSysRqPath: String { folder + "/sysrq" }
    private static var sysRqPath: String { "/proc/sys/kernel/sysrq" }

    /// A service that can't start has left no plan, and the usual file then stands for it.
    package static func start() throws(KeybusError) {
        if servicePlan == nil {
            let rules = FilterFile(path: nil).rules
            try apply(GatePlan(rules, scope: BlockList(rules, roles: .none).scope))
        }
        try follow()
    }

    /// The service may change its plan again while udev works.
    package static func follow() throws(KeybusError) {
        var applied: GatePlan?
        while let plan = servicePlan, plan != applied {
            try apply(plan)
            applied = plan
        }
    }

    package static func open() throws(KeybusError) { try apply(.open) }

    /// What udev is to add to the event node that it has run this process for.
    package static func properties() -> [String: String] {
        guard let own = NodeProperties.ofThisEvent(), let node = InputNode(properties: own) else { return [:] }
        if let original = node.identity.originalOfTwin {
            return awaitProperties(of: original).map { DesktopProperties.copying($0, to: own) } ?? [:]
        }
        let plan = Files.bytes(at: flagPath).map(GatePlan.init(bytes:)) ?? .open
        return hides(node, under: plan) ? DesktopProperties.hiding(own) : [:]
    }

    private static var servicePlan: GatePlan? { Files.bytes(at: planPath).map(GatePlan.init(bytes:)) }

    private static func hides(_ node: InputNode, under plan: GatePlan) -> Bool {
        guard let device = node.candidate, !device.identity.isTwin, !node.isDedicatedByRule else { return false }
        return plan.hidden?.takes(device) == true
    }

    private static func apply(_ wanted: GatePlan) throws(KeybusError) {
        // These two ways back in must work when the service doesn't.
        let closes = wanted.hidden != nil && !FilterFile.isTurnedOff && Twin.findObstacle() == nil
        let plan = closes ? wanted : .open
        if closes { try Files.replace(flagPath, with: plan.bytes) } else { unlink(flagPath) }
        announceChanges(under: plan)
        if closes { try turnSysRqOff() } else { try restoreSysRq() }
    }

    /// libinput ignores a `change`, so a node that is to appear or vanish is removed and added again.
    private static func announceChanges(under plan: GatePlan) {
        settle()
        var keptFiles: [String] = []
        for name in Files.names(in: "/sys/class/input") where name.hasPrefix("event") {
            guard let properties = NodeProperties.stored(of: name), let node = InputNode(properties: properties),
                hides(node, under: plan) != (properties[DesktopProperties.hiddenMark] != nil)
            else { continue }
            // libinput's rule has moved a touch device's fuzz into these, and would find none a second time.
            let fuzz = DesktopProperties.text(of: properties.filter { $0.key.hasPrefix("LIBINPUT_FUZZ_") })
            let kept = "\(folder)/\(name).kept"
            keptFiles.append(kept)
            if !fuzz.isEmpty { try? Files.replace(kept, with: Array(fuzz.utf8)) }
            // This fails only for a device that has just gone.
            for action in ["remove", "add"] { try? set("/sys/class/input/\(name)/uevent", to: action) }
        }
        if !keptFiles.isEmpty { settle() }
        for path in keptFiles { unlink(path) }
    }

    /// A udevd that is stuck must not keep the gate from opening.
    private static func settle() { try? ChildProcess.run(["udevadm", "settle", "--timeout=20"]) }

    /// The gate may be adding the twin's device again at this very moment.
    private static func awaitProperties(of name: String) -> [String: String]? {
        for _ in 0..<100 where Files.mayExist("/sys/class/input/" + name) {
            if let properties = NodeProperties.stored(of: name) { return properties }
            usleep(20_000)
        }
        return nil
    }

    private static func turnSysRqOff() throws(KeybusError) {
        guard let old = Files.text(at: sysRqPath), old != "0" else { return }
        try Files.replace(oldSysRqPath, with: Array(old.utf8))
        try set(sysRqPath, to: "0")
    }

    /// A value that the administrator has set meanwhile stays.
    private static func restoreSysRq() throws(KeybusError) {
        guard let old = Files.text(at: oldSysRqPath) else { return }
        if Files.text(at: sysRqPath) == "0" { try set(sysRqPath, to: old) }
        unlink(oldSysRqPath)
    }

    private static func set(_ path: String, to value: String) throws(KeybusError) {
        try attempting("write \(path)", next: "Run this as root.") { () throws(SystemFailure) in
            let file = try Descriptor(opening: path, O_WRONLY)
            _ = try checked { write(file.number, value, value.utf8.count) }
        }
    }
}
