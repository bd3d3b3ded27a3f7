private import Glibc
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
            guard rule.settings["OPTIONAL"]?.meansYes != true else { return [] }
            let spares = shared.filter { node in
                rule.isSameModel(node) && !rules.contains { $0.namesDevice && $0.fits(node) }
            }
            let spare = spares.first { $0.name.fits(rule.names) } ?? spares.first
            return [rule.findingOfAbsence(spare: spare)] + (spare.map { [rule.finding(ofSpare: $0)] } ?? [])
        }
    }
}

extension InstalledRule {
    /// What is wrong with the properties that it sets.
    package func faults(groupExists: (String) -> Bool, checkLayout: (String) throws(KeybusError) -> Void)
        -> [KeybusError]
    {
        let known = ["DEDICATED", "IGNORE", "OPTIONAL", "GROUP", "LAYOUT", "LINES"]
        return settings.sorted { $0.key < $1.key }.compactMap { name, value in
            do throws(KeybusError) {
                switch name {
                case _ where value.isEmpty: break
                case "DEDICATED", "IGNORE", "OPTIONAL":
                    guard !value.meansYes, !["0", "false", "no", "off"].contains(value.lowercased()) else { break }
                    throw KeybusError(.invalidArgument, "Give 1 or 0.")
                case "GROUP":
                    guard !groupExists(value) else { break }
                    throw KeybusError(
                        .invalidArgument, "There is no such group. Run 'sudo groupadd --system \(value.shellWord)'.")
                case "LAYOUT": try checkLayout(value)
                case "LINES": _ = try LineOptions(property: value)
                default:
                    let hint = nearest(to: name, among: known).map { "Did you mean KEYBUS_\($0)?" }
                    throw KeybusError(
                        .invalidArgument,
                        hint ?? "keybus reads only \(known.map { "KEYBUS_" + $0 }.joined(separator: ", ")).")
                }
                return nil
            } catch {
                return KeybusError(.invalidArgument, "\(file):\(line): KEYBUS_\(name)=\"\(value)\" is wrong. \(error)")
            }
        }
    }

    /// False for a rule that picks its device by something that only udev can judge. Any dedicated device may be that one.
    fileprivate var namesDevice: Bool { model != Model() || !names.isEmpty }

    fileprivate func isSameModel(_ node: DeviceIdentity) -> Bool {
        guard let vendor = model.vendor, let product = model.product else { return false }
        return node.vendor.hex(4).fits([vendor]) && node.product.hex(4).fits([product])
    }

    fileprivate func fits(_ node: DeviceIdentity) -> Bool {
        let attributes = [
            (node.vendor.hex(4), model.vendor), (node.product.hex(4), model.product), (node.uniq ?? "", model.serial),
            (node.phys ?? "", model.port),
        ]
        return attributes.allSatisfy { value, pattern in pattern.map { value.fits([$0]) } ?? true }
            && (names.isEmpty || node.name.fits(names))
    }

    fileprivate func findingOfAbsence(spare: DeviceIdentity?) -> Finding {
        let ids = model.vendor.map { "\($0):\(model.product ?? "*")" }
        let details = [ids, model.serial.map { "serial number " + $0 }].compactMap { $0 }.joined(separator: ", ")
        let subject = (names.first.map { "'\($0)'" } ?? "The device") + (details.isEmpty ? "" : " (\(details))")
        let fact = "\(subject) is not plugged in, though \(file):\(line) dedicates it."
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
        let leftover = removal == nil ? " Afterwards remove the rule at \(file):\(line)." : ""
        return Finding(
            .deviceNotDedicated,
            "'\(node.name)' at \(node.path ?? "-") is the same model as a dedicated device that is missing. No rule takes it, so it types "
                + "into the desktop.\(leftover)", command: command(toAdopt: node))
    }

    fileprivate func finding(notAppliedTo node: DeviceIdentity) -> Finding {
        Finding(
            .deviceNotDedicated,
            "'\(node.name)' fits the rule at \(file):\(line), but udev has not applied that rule to it.",
            command: "sudo udevadm control --reload && sudo udevadm trigger --settle --subsystem-match=input")
    }

    /// Only a file that `keybus dedicate` has written is known to hold nothing else.
    private var removal: String? {
        file.hasPrefix("/etc/udev/rules.d/90-keybus-")
            ? "sudo rm \(file.shellWord) && sudo udevadm control --reload" : nil
    }

    /// Dedicates the whole model, with this rule's settings.
    private func command(toAdopt node: DeviceIdentity) -> String {
        let lines = (try? LineOptions(property: settings["LINES"] ?? "")) ?? LineOptions()
        let values = [("--device", node.path), ("--group", group), ("--layout", settings["LAYOUT"])]
        let flags =
            values.compactMap { flag, value in value.map { "\(flag) \($0.shellWord)" } }
            + LineOptions.settings.flatMap { setting in
                setting.words(in: lines).map { setting.flag + (setting.takesValue ? " " + $0.shellWord : "") }
            }
        return "sudo keybus dedicate --install --model " + flags.joined(separator: " ")
            + (removal.map { " && " + $0 } ?? "")
    }
}

extension String {
    /// Matches as udev does: each pattern is a list of globs, and blanks at the end of the value don't count.
    fileprivate func fits(_ patterns: [String]) -> Bool {
        let bare = String(reversed().drop(while: \.isWhitespace).reversed())
        return patterns.flatMap { $0.split(separator: "|", omittingEmptySubsequences: false) }.contains { pattern in
            [bare, self].contains { (value: String) in fnmatch(String(pattern), value, 0) == 0 }
        }
    }
}
