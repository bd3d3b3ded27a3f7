import KeybusCore

/// The monitor's aligned table.
struct EventTable {
    private let usesColor: Bool
    private let showsScanCodes: Bool
    private let columns: Int?
    /// Set by the first event, since a recording's clock may count from 1970.
    private var timeWidth: Int?

    init(usesColor: Bool, showsScanCodes: Bool, columns: Int?) {
        self.usesColor = usesColor
        self.showsScanCodes = showsScanCodes
        self.columns = columns
    }

    mutating func lines(for event: Event, device: DeviceInfo?) -> String {
        let time = event.time.timestampText
        var header = ""
        if timeWidth == nil {
            timeWidth = max(11, time.count + 1)
            header =
                paint(
                    row(
                        "TIME", "DEV", "EVENT".filled(to: 8),
                        keyColumns("CODE", scan: "SCAN", "KEY", "TEXT", "MODIFIERS")), "1")
                + "\n"
        }
        let kind = paint(event.kind.name.description.filled(to: 8), Self.color(of: event))
        var detail = detail(of: event, device: device)
        if device != nil { detail = detail.hanging(at: (timeWidth ?? 0) + 17, within: columns) }
        return header + row(time, event.device == 0 ? "" : String(event.device), kind, detail) + "\n"
    }

    private func row(_ time: String, _ device: String, _ kind: String, _ detail: String) -> String {
        let line = [time.padded(to: timeWidth ?? 0, before: " "), device.padded(to: 3, before: " "), kind, detail]
            .joined(separator: "  ")
        return String(line[...(line.lastIndex { $0 != " " } ?? line.startIndex)])
    }

    private func keyColumns(_ code: String, scan: String = "", _ key: String, _ text: String, _ modifiers: String)
        -> String
    {
        let middle =
            showsScanCodes
            ? (scan + " ").filled(to: 9) + (key + " ").filled(to: 19) + (text + " ").filled(to: 7)
            : (key + " ").filled(to: 22) + (text + " ").filled(to: 8)
        return code.padded(to: 4, before: " ") + "  " + middle + modifiers
    }

    private func detail(of event: Event, device: DeviceInfo?) -> String {
        if event.kind.isKey {
            let text =
                ["\r": "\\r", "\n": "\\n", "\t": "\\t"][event.text.description] ?? event.text.description.visible
            let modifiers = event.flags.names.joined(separator: "+")
            let notes = [modifiers, event.isSynthetic ? "(synthetic)" : ""].filter { !$0.isEmpty }.joined(
                separator: " ")
            return keyColumns(
                String(event.key.rawValue), scan: event.scan == 0 ? "" : event.scan.hex(2), event.key.description,
                text.isEmpty ? "" : "\"\(text)\"", notes)
        }
        if event.kind == .scan { return keyColumns("", scan: event.scan.hex(2), "(no key)", "", "") }
        if event.kind.hasValue {
            let value =
                event.kind == .turn
                ? (event.value > 0 ? "+" : "") + String(event.value) : event.value == 0 ? "off" : "on"
            return keyColumns(
                String(event.key.eventCode), event.key.description, value, event.isInitial ? "(initial)" : "")
        }
        if let device {
            let facts = [
                device.identity.vendorAndProduct, device.identity.path, device.isDedicated ? "dedicated" : nil,
            ].compactMap { $0 }
            return "\(device.identity.name) (\(facts.joined(separator: ", ")))".visible
        }
        guard event.kind == .lost else {
            return event.kind == .paused || event.kind == .background ? "typing is withheld" : ""
        }
        return event.count == 0 ? "some events" : "\(event.count) event\(event.count == 1 ? "" : "s")"
    }

    /// Yellow and white are left out, which are hard to read on one background or the other.
    private static func color(of event: Event) -> String? {
        switch event.kind {
        case .down: "32"
        case .up: event.isSynthetic ? "35" : nil
        case .repeat: "2"
        case .lost: "1;31"
        default: "36"
        }
    }

    private func paint(_ text: String, _ style: String?) -> String { usesColor ? text.styled(style) : text }
}
