import Glibc
import KeybusCore
import KeybusSettings
import KeybusSystem

/// Puts a rule in force.
enum Installation {
    /// False in an image's build.
    private static var hasUdev: Bool { Files.mayExist("/run/udev/control") }

    /// Finds what would make the installation fail, so that the user hears of it before scanning a code.
    static func check(source: Source, needsUdev: Bool = true) throws(KeybusError) {
        guard !source.isReplay else {
            throw usageError("--install needs the device itself. Leave out --replay, or save the rule yourself.")
        }
        try requireRoot(for: "--install")
        guard hasUdev || !needsUdev else {
            throw KeybusError(
                .system, "No udevd runs here, so no rule would apply. Use 'keybus serve --dedicated PATTERN' instead.")
        }
    }

    static func requireRoot(for flag: String) throws(KeybusError) {
        guard geteuid() == 0 else { throw KeybusError(.notPermitted, "\(flag) needs root. Run it with sudo.") }
    }

    /// Asks the user on a terminal. With no terminal, the answer is yes.
    static func isConfirmed() -> Bool {
        guard isatty(STDIN_FILENO) == 1 else { return true }
        Output.standardError.write("Dedicate it all the same? [y/N] ")
        var answer = [UInt8](repeating: 0, count: 256)
        let count = read(STDIN_FILENO, &answer, answer.count)
        return ["y", "yes"].contains(String(decoding: answer.prefix(max(0, count)), as: UTF8.self).trimmed.lowercased())
    }

    static func apply(_ text: String, of plan: DedicationPlan, group: String?) throws(KeybusError) {
        if let group, Group(named: group) == nil { try ChildProcess.run(["groupadd", "--system", group]) }
        // The right comes first, so that the service can turn the Caps Lock LED off as it takes the device.
        if ServiceUnit().isInstalled, !Files.mayExist(ServiceUnit.ledDropIn) { try allowLEDs() }
        try Files.replace(plan.rule.path, with: Array(text.utf8))
        for path in plan.replaced {
            try attempting("remove \(path)", next: "Remove it yourself, since the new rule replaces it.") {
                () throws(SystemFailure) in _ = try checked { unlink(path) }
            }
        }
        guard hasUdev else { return }
        try ChildProcess.run(["udevadm", "control", "--reload"])
        let nodes = plan.rule.nodes.isEmpty ? ["--subsystem-match=input"] : plan.rule.nodes.compactMap(\.path)
        try ChildProcess.run(["udevadm", "trigger", "--action=change", "--settle"] + nodes)
    }

    /// Lets the service write to input devices. It restarts the service, which opens its devices anew.
    static func allowLEDs() throws(KeybusError) {
        try Files.replace(ServiceUnit.ledDropIn, with: PackageResources.leds_conf)
        guard Files.mayExist("/run/systemd/system") else { return }
        try ChildProcess.run(["systemctl", "daemon-reload"])
        try ChildProcess.run(["systemctl", "try-restart", "keybus.service"])
    }

    static func nextStep(group: String?) -> String {
        guard let group else {
            return
                "Only root and group '\(Group.typing)' see what it types. With --group NAME it gets a group of its own."
        }
        let user = environment("SUDO_USER")?.shellWord ?? "NAME"
        return
            "Whoever reads it must be in two groups: run 'sudo usermod -aG \(Group.members),\(group) \(user)'. "
            + "Running programs keep their old groups, and so does a user's systemd after a logout, so then reboot."
    }
}
