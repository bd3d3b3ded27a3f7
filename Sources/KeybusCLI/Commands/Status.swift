import Glibc
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem

extension Command {
    static let status: Command = Command(
        name: "status", summary: "Show the service, who listens, and what is wrong",
        details:
            "For whatever is wrong it gives the command that mends it, and exits with 3. With --device it also checks that this device is read.",
        options: [.json.saying("Print one JSON object"), .socket, .direct, .replay, .device] + Option.layoutOptions
    ) { arguments throws(KeybusError) in
        let source = try Source(namedIn: arguments) ?? .socket(UnixSocket.defaultPath)
        var report = StatusReport()
        do throws(KeybusError) {
            try report.examine(
                source.open(arguments, on: EventLoop(), looksOnly: true), patterns: arguments.values(.device))
        } catch {
            guard error.code != .invalidArgument else { throw error }
            report.problems.append(error.description)
        }
        _ = try Output.print(arguments.has(.json) ? report.json.text + "\n" : report.text(for: source))
        for problem in report.problems { warn(problem) }
        return report.problems.isEmpty ? .done : .failure
    }
}

private struct StatusReport {
    var status: ServiceStatus?
    var devices: [DeviceInfo] = []
    var ignored: [NodeReport] = []
    var problems: [String] = []

    mutating func examine(_ backend: any Backend, patterns: [String]) throws(KeybusError) {
        status = try backend.status()
        // Reading a command line can block, so the service leaves that to us.
        for (index, listener) in (status?.listeners ?? []).enumerated() {
            let words = Files.text(at: "/proc/\(listener.pid)/cmdline")?.split(separator: "\0") ?? []
            guard let name = words.first?.split(separator: "/").last,
                Files.text(at: "/proc/\(listener.pid)/comm") == listener.command
            else { continue }
            status?.listeners[index].command = String(([name] + words.dropFirst()).joined(separator: " ").prefix(200))
        }
        devices = try backend.devices(matching: patterns)
        let skipped = try backend.skippedNodes(matching: patterns)
        // A mouse or a security key is skipped on purpose. That is a problem only if it is what was asked for, or all there is.
        let blamed = skipped.filter {
            $0.reason.isFault || (devices.isEmpty && (!patterns.isEmpty || $0.reason == .ignored))
        }
        problems = blamed.map(\.sentence)
        defer { problems += status?.warnings ?? [] }
        ignored = skipped.filter { $0.reason == .ignored && !blamed.contains($0) }
        if devices.isEmpty, problems.isEmpty, !patterns.isEmpty {
            problems = [
                "No device matches \(patterns.joined(separator: " or ")). Plug it in, or find its name with 'keybus list --all'."
            ]
        }
    }

    var json: JSON {
        .object((status?.json.members ?? []) + [.init("devices", devices.json), .init("problems", problems.json)])
    }

    func text(for source: Source) -> String {
        guard let status else { return "" }
        let place = if case .socket(let path) = source { "on " + path } else { "in this process" }
        let facts = [
            ["Service:", "keybus \(status.version), \(place)"], ["Layout:", status.layout],
            ["Typing:", status.isPaused ? "paused" : "not paused"], ["Alerts:", String(status.alerts)],
        ]
        let listeners = status.listeners.map { listener in
            let user = UInt32(exactly: listener.uid).flatMap { getpwuid($0)?.pointee.pw_name }.map {
                String(cString: $0)
            }
            let command = listener.command.count > 48 ? listener.command.prefix(45) + "..." : listener.command
            return [
                String(listener.pid), user ?? String(listener.uid), command + (listener.unit.map { " (\($0))" } ?? ""),
                String(listener.lost), listener.rights,
            ]
        }
        return table(facts) + "\nDevices:\n" + (devices.isEmpty ? "  none\n" : deviceTable(devices, indent: "  "))
            + ignored.map { "  \($0.sentence.visible)\n" }.joined() + "\nListeners:\n"
            + (listeners.isEmpty
                ? "  none\n" : table([["PID", "USER", "COMMAND", "LOST", "SEES"]] + listeners, indent: "  "))
    }
}

extension ServiceStatus.Listener {
    fileprivate var rights: String {
        guard !isPausing else { return "holds a pause" }
        let parts = [
            seesTyping ? "typing and command keys" : "command keys",
            devices.isEmpty ? nil : "typing of device " + devices.map(String.init).joined(separator: " and "),
            grants.isEmpty ? nil : "granted " + grants.joined(separator: " "),
            isInBackground ? "in the background" : nil,
        ]
        return parts.compactMap { $0 }.joined(separator: "; ")
    }
}
