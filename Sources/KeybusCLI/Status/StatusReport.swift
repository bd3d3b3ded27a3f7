import KeybusAPI
import KeybusCore
import KeybusSystem

/// All that `keybus status` has found out.
struct StatusReport {
    private(set) var status: ServiceStatus?
    private(set) var devices: [DeviceInfo] = []
    /// The devices that have controls and no key.
    private(set) var controlDevices: [DeviceInfo] = []
    private(set) var ignored: [NodeReport] = []
    /// What makes the status 3.
    var problems: [String] = []

    var findings: [Finding] { status?.findings ?? [] }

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
        found.findings += StaleGroups.findings(for: groups)
        status = found
        let skipped = try backend.skippedNodes(matching: patterns)
        // A mouse or a security key is skipped on purpose. That is a problem only if it is what was asked for, or all there is.
        let blamed = skipped.filter {
            $0.reason.isFault || (devices.isEmpty && (!patterns.isEmpty || $0.reason == .ignored))
        }
        problems = blamed.map(\.sentence)
        ignored = skipped.filter { $0.reason == .ignored && !blamed.contains($0) }
        if devices.isEmpty, problems.isEmpty, !patterns.isEmpty {
            problems = [
                "No device matches \(patterns.joined(separator: " or ")). Plug it in, or find its name with 'keybus list --all'."
            ]
        }
        problems += found.warnings
    }

    var json: JSON {
        (status?.json ?? JSON(["findings": findings])).adding([
            "devices": devices, "problems": problems, "controls": controlDevices.isEmpty ? nil : controlDevices,
        ])
    }

    private static func commandLine(of listener: ServiceStatus.Listener) -> String {
        let words = Files.text(at: "/proc/\(listener.pid)/cmdline")?.split(separator: "\0") ?? []
        guard let name = words.first?.split(separator: "/").last,
            Files.text(at: "/proc/\(listener.pid)/comm") == listener.command
        else { return listener.command }
        return String(([name] + words.dropFirst()).joined(separator: " ").prefix(200))
    }
}
