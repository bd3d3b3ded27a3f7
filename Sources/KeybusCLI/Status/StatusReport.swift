import KeybusAPI
import KeybusCore
import KeybusSystem

/// All that `keybus status` has found out.
struct StatusReport {
    private(set) var status: Status?
    private(set) var devices: [DeviceInfo] = []
    /// The devices that have controls and no key.
    private(set) var controlDevices: [DeviceInfo] = []
    private(set) var ignored: [NodeReport] = []
    /// All that is wrong: what the service has said, and what only this command can see.
    var findings: [Finding] = []

    mutating func examine(_ backend: any Backend, patterns: [String]) throws(KeybusError) {
        var found = try backend.status()
        // Reading another process's command line can block, so this command does it and the service doesn't.
        for index in found.listeners.indices {
            found.listeners[index].command = Self.commandLine(of: found.listeners[index])
        }
        devices = try backend.devices(matching: patterns)
        controlDevices = try backend.devices(matching: patterns, controls: true).filter { device in
            !devices.contains { $0.id == device.id }
        }
        let groups = devices.compactMap(\.group?.name)
        findings = found.allFindings + StaleGroups.findings(for: groups)
        status = found
        let skipped = try backend.skippedNodes(matching: patterns)
        let faults = Finding.faults(among: skipped, reading: devices, selecting: patterns)
        ignored = skipped.filter { node in
            node.reason == .ignored && !faults.contains { $0.description == node.sentence }
        }
        findings = faults + findings
    }

    var json: JSON {
        var whole = status
        whole?.allFindings = findings
        return (whole?.json ?? JSON(["findings": findings.listed])).adding([
            "devices": devices, "problems": findings.problems,
            "controls": controlDevices.isEmpty ? nil : controlDevices,
        ])
    }

    private static func commandLine(of listener: Status.Listener) -> String {
        let words = Files.text(at: "/proc/\(listener.pid)/cmdline")?.split(separator: "\0") ?? []
        guard let name = words.first?.split(separator: "/").last,
            Files.text(at: "/proc/\(listener.pid)/comm") == listener.command
        else { return listener.command }
        return String(([name] + words.dropFirst()).joined(separator: " ").prefix(200))
    }
}
