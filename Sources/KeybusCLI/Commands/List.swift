import KeybusAPI
import KeybusCore
import KeybusSystem

extension Command {
    private static let allNodes: Option = Option(
        name: "all", help: "Also list the event nodes that are skipped, and why")

    static let list: Command = Command(
        name: "list", summary: "List the devices",
        details: "A device is an event node with at least one key. Any column but ID can be given to --device.",
        options: [
            allNodes, .controls.saying("Also list the devices with buttons, switches or dials and no key"), .json,
            .socket, .direct, .replay, .device,
        ]
    ) { arguments throws(KeybusError) in
        let source = try Source(arguments)
        let backend = try source.open(arguments, on: EventLoop(), looksOnly: true)
        let patterns = arguments.values(.device)
        let devices = try backend.devices(matching: patterns, controls: arguments.has(.controls))
        let skipped = try backend.skippedNodes(matching: patterns).filter {
            !$0.hasControls || !arguments.has(.controls)
        }
        let shown = arguments.has(allNodes) ? skipped : []
        if arguments.has(.json) {
            _ = try Output.print((devices.map(\.json) + shown.map(\.json)).map { $0.text + "\n" }.joined())
        } else {
            let reasons =
                shown.isEmpty
                ? ""
                : (devices.isEmpty ? "" : "\n") + "Skipped or at fault:\n"
                    + shown.map { "  \($0.sentence.visible.hanging(at: 4, within: Output().columns))\n" }.joined()
            _ = try Output.print(deviceTable(devices) + reasons)
        }
        if source == .direct { try NodeReport.requireAccess(devices: devices, skipped: skipped) }
        if !arguments.has(allNodes) { for node in skipped where node.reason.isFault { warn(node.sentence) } }
        if devices.isEmpty, shown.isEmpty {
            warnOfEmptyList(isFiltered: !patterns.isEmpty, hasSkipped: !skipped.isEmpty)
        }
        return .done
    }

    private static func warnOfEmptyList(isFiltered: Bool, hasSkipped: Bool) {
        let cause = isFiltered ? "No device matches --device." : "There is no device."
        guard !hasSkipped else { return warn(cause + " 'keybus list --all' says why.") }
        warn(isFiltered ? cause + " 'keybus list' shows the devices." : cause)
    }
}

func deviceTable(_ devices: [DeviceInfo], indent: String = "") -> String {
    let rows = devices.map { device in
        let identity = device.identity
        return [
            String(device.id), identity.path ?? "-", identity.vendorAndProduct, identity.uniq ?? "-",
            identity.name + (device.isDedicated ? " (dedicated)" : ""),
        ]
    }
    return rows.isEmpty ? "" : table([["ID", "NODE", "VENDOR:PRODUCT", "SERIAL", "NAME"]] + rows, indent: indent)
}
