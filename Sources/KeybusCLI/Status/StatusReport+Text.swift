import Glibc
import KeybusCore
import KeybusSettings
import KeybusSystem

extension StatusReport {
    func text(for source: Source) -> String {
        guard let status else { return "" }
        let place = if case .socket(let path) = source { "on " + path } else { "in this process" }
        var facts = [
            ["Service:", "keybus \(status.version), \(place)"], ["Layout:", status.layout],
            ["Typing:", status.isPaused ? "paused" : "not paused"], ["Alerts:", String(status.alertCount)],
        ]
        if !status.filtered.isEmpty {
            facts.append([
                "Filter:",
                (status.isUnblocked ? "lifted" : "on") + " for device "
                    + status.filtered.map(String.init).joined(separator: ", "),
            ])
        }
        let held = devices.filter { status.heldByOthers.contains($0.id) }.map { device in
            "Another program, such as a remapper, holds '\(device.identity.name)'. Its keys come through that program's own device."
        }
        let sections = [
            (
                "Devices",
                (devices.isEmpty ? "  none\n" : deviceTable(devices, indent: "  "))
                    + paragraphs(ignored.map(\.sentence) + held + (source.isReplay ? [] : OtherModes().posAdvice))
            ),
            ("Devices with only buttons, switches or dials", deviceTable(controlDevices, indent: "  ")),
            ("Listeners", status.listeners.isEmpty ? "  none\n" : listenerTable(status.listeners)),
            ("Scans since the service started", figureTable(status.figures)),
            ("Left open by the filter", paragraphs(status.unfiltered.map(\.description))),
            ("Findings", findings.listed.map(text).joined()),
        ]
        return table(facts) + sections.filter { !$1.isEmpty }.map { "\n\($0):\n\($1)" }.joined()
    }

    private func paragraphs(_ texts: [String]) -> String {
        let columns = Output().columns
        return texts.map { "  \($0.visible.hanging(at: 2, within: columns))\n" }.joined()
    }

    /// The command stays on one line, so that it can be pasted.
    private func text(of finding: Finding) -> String {
        paragraphs(["\(finding.code): \(finding.description)"]) + (finding.command.map { "    \($0.visible)\n" } ?? "")
    }

    private func listenerTable(_ listeners: [Status.Listener]) -> String {
        let rows = listeners.map { listener in
            let user = UInt32(exactly: listener.uid).flatMap { getpwuid($0)?.pointee.pw_name }.map {
                String(cString: $0)
            }
            let command = listener.command.count > 48 ? listener.command.prefix(45) + "..." : listener.command
            return [
                String(listener.pid), user ?? String(listener.uid), command + (listener.unit.map { " (\($0))" } ?? ""),
                String(listener.lostCount), listener.rights,
            ]
        }
        return table([["PID", "USER", "COMMAND", "LOST", "SEES"]] + rows, indent: "  ")
            + paragraphs(listeners.flatMap(wishes))
    }

    private func wishes(of listener: Status.Listener) -> [String] {
        guard !listener.watches.isEmpty else { return [] }
        let names = (devices + controlDevices).map(\.identity.name)
        let misses = Set(listener.watches.flatMap(\.unmatched)).sorted().map { pattern in
            "  No device matches '\(pattern)'."
                + (nearestName(to: pattern, among: names).map { " Did you mean '\($0)'?" } ?? "")
        }
        return ["PID \(listener.pid) has asked for \(listener.watches.map(\.description).joined(separator: "; "))."]
            + misses
    }

    private func figureTable(_ all: [Status.Figures]) -> String {
        let rows = all.map { figures in
            let drops = figures.dropCounts.sorted { $0.key < $1.key }.map { "\($1) \($0)" }
            return [
                figures.name + (figures.deviceID == nil ? " (away)" : ""), String(figures.lineCount),
                figures.lastLineTime.map(Self.localTime) ?? "-",
                String(figures.overflowCount), drops.isEmpty ? "0" : drops.joined(separator: ", "),
            ]
        }
        return rows.isEmpty ? "" : table([["DEVICE", "LINES", "LAST LINE", "OVERFLOWS", "DROPS"]] + rows, indent: "  ")
    }

    private static func localTime(_ time: Duration) -> String {
        var seconds = time_t(clamping: time.components.seconds)
        var parts = tm()
        var text = [UInt8](repeating: 0, count: 32)
        let count = localtime_r(&seconds, &parts) == nil ? 0 : strftime(&text, text.count, "%Y-%m-%d %H:%M:%S", &parts)
        return String(decoding: text[..<count], as: UTF8.self)
    }
}

extension Status.Listener {
    fileprivate var rights: String {
        guard !isPausing else { return "holds a pause" }
        let parts = [
            seesTyping ? "typing and command keys" : "command keys",
            deviceIDs.isEmpty ? nil : "typing of device " + deviceIDs.map(String.init).joined(separator: " and "),
            grants.isEmpty ? nil : "granted " + grants.joined(separator: " "),
            isInBackground ? "in the background" : nil,
        ]
        return parts.compactMap { $0 }.joined(separator: "; ")
    }
}
