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
        guard geteuid() == 0 else { throw KeybusError(.notPermitted, "--install needs root. Run it with sudo.") }
        guard hasUdev || !needsUdev else {
            throw KeybusError(
                .system, "No udevd runs here, so no rule would apply. Use 'keybus serve --dedicated PATTERN' instead.")
        }
    }

    /// Asks the user on a terminal. With no terminal, the answer is yes.
    static func isConfirmed() -> Bool {
        guard isatty(STDIN_FILENO) == 1 else { return true }
        Output.standardError.write("Dedicate it all the same? [y/N] ")
        var answer = [UInt8](repeating: 0, count: 256)
        let count = read(STDIN_FILENO, &answer, answer.count)
        return ["y", "yes"].contains(String(decoding: answer.prefix(max(0, count)), as: UTF8.self).trimmed.lowercased())
    }

    static func apply(_ text: String, of rule: DedicationRule, group: String?) throws(KeybusError) {
        if let group, Group(named: group) == nil { try ChildProcess.run(["groupadd", "--system", group]) }
        // udev reads no file with this ending, so it never sees half a rule.
        let draft = rule.path + ".new"
        try attempting("write \(rule.path)", next: "Check that /etc is writable.") { () throws(SystemFailure) in
            for folder in ["/etc/udev", "/etc/udev/rules.d"] { mkdir(folder, 0o755) }
            let file = try Descriptor(opening: draft, O_WRONLY | O_CREAT | O_TRUNC, mode: 0o644)
            defer { unlink(draft) }
            let output = Output(file.number)
            output.write(text)
            if let failure = output.failure { throw failure }
            try checked { fsync(file.number) }
            try checked { rename(draft, rule.path) }
        }
        guard hasUdev else { return }
        try ChildProcess.run(["udevadm", "control", "--reload"])
        let nodes = rule.nodes.isEmpty ? ["--subsystem-match=input"] : rule.nodes.compactMap(\.path)
        try ChildProcess.run(["udevadm", "trigger", "--action=change", "--settle"] + nodes)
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
