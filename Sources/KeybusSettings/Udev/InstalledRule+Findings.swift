import KeybusCore

extension [InstalledRule] {
    /// Says which dedicated devices are missing, and which device may have replaced one.
    /// - Parameter skipped: The nodes that are there and are not read, which `status` reports by themselves.
    package func findings(devices: [DeviceInfo], skipped: [DeviceIdentity]) -> [Finding] {
        let rules = filter(\.isDedicating)
        let shared = devices.filter { !$0.isDedicated }.map(\.identity)
        let unread = skipped.filter { node in !devices.contains { $0.identity.path == node.path } }
        return rules.flatMap { rule -> [Finding] in
            let isThere = devices.contains { $0.isDedicated && rule.fits($0.identity) }
            guard !isThere, !rule.namesDevice || !unread.contains(where: rule.fits) else { return [] }
            if rule.namesDevice, let node = shared.first(where: rule.fits) { return [rule.finding(notAppliedTo: node)] }
            guard !rule.isSet(.optional) else { return [] }
            let spares = shared.filter { node in
                rule.isSameModel(node) && !rules.contains { $0.namesDevice && $0.fits(node) }
            }
            let spare = spares.first { $0.name.fits(rule.names) } ?? spares.first
            return [rule.findingOfAbsence(spare: spare)] + (spare.map { [rule.finding(ofSpare: $0)] } ?? [])
        }
    }
}

extension InstalledRule {
    fileprivate func findingOfAbsence(spare: DeviceIdentity?) -> Finding {
        let ids = model.vendor.map { "\($0):\(model.product ?? "*")" }
        let details = [ids, model.serial.map { "serial number " + $0 }].compactMap { $0 }.joined(separator: ", ")
        let subject = (names.first.map { "'\($0)'" } ?? "The device") + (details.isEmpty ? "" : " (\(details))")
        let fact = "\(subject) is not plugged in, though \(place) dedicates it."
        if let spare {
            return Finding(.deviceMissing, fact + " A spare can take its place.", command: command(toAdopt: spare))
        }
        guard let removal else {
            return Finding(
                .deviceMissing, fact + #" Plug it in. If it sleeps, add ENV{KEYBUS_OPTIONAL}="1" to that rule."#)
        }
        return Finding(
            .deviceMissing,
            fact
                + " Plug it in. If it sleeps, dedicate it again with --optional. If it is gone for good, remove its rule.",
            command: removal)
    }

    fileprivate func finding(ofSpare node: DeviceIdentity) -> Finding {
        let leftover = removal == nil ? " Afterwards remove the rule at \(place)." : ""
        return Finding(
            .deviceNotDedicated,
            "'\(node.name)' at \(node.path ?? "-") is the same model as a dedicated device that is missing. No rule takes it, so it types "
                + "into the desktop.\(leftover)", command: command(toAdopt: node))
    }

    fileprivate func finding(notAppliedTo node: DeviceIdentity) -> Finding {
        if let defect { return Finding(.deviceNotDedicated, "'\(node.name)' is not dedicated. \(place): \(defect)") }
        return Finding(
            .deviceNotDedicated,
            "'\(node.name)' fits the rule at \(place), but udev has not applied that rule to it.",
            command: "sudo udevadm control --reload && sudo udevadm trigger --settle --subsystem-match=input")
    }

    private var removal: String? { isFromDedicate ? "sudo rm \(file.shellWord) && sudo udevadm control --reload" : nil }

    /// Dedicates the whole model, with this rule's settings.
    private func command(toAdopt node: DeviceIdentity) -> String {
        let flags =
            (node.path.map { ["--device " + $0.shellWord] } ?? [])
            + ((try? DedicationRule.Settings(of: [self]))?.flags ?? []).map(\.text)
        return "sudo keybus dedicate --install --model " + flags.joined(separator: " ")
            + (removal.map { " && " + $0 } ?? "")
    }
}
