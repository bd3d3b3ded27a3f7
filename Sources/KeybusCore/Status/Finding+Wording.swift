// The findings about devices and clients. Those about files are in KeybusSettings.

extension Finding {
    package init(refusing client: Client, _ denial: Denial) {
        let subject = "\(client.title), is refused"
        guard let command = denial.command else {
            self.init(.clientRefused, "\(subject): \(denial.message)")
            return
        }
        let grants = (denial.keys + [denial.grant].compactMap { $0 }).joined(separator: " ")
        let lack = denial.group == Group.typing ? "the grant '\(grants)'" : "group '\(denial.group)'"
        self.init(.clientRefused, "\(subject), since it lacks \(lack).", command: command)
    }

    /// A process that was started before its user joined the group.
    package init(stale client: Client, lacking group: Group) {
        self.init(
            .clientRefused,
            "\(client.title), was started before that user joined group '\(group.name)', and still lacks it.",
            command: client.systemUnit.map(Self.restart))
    }

    init(stalled client: Client, lineCount: Int) {
        self.init(
            .readerStalled,
            "\(client.title), has stopped reading, and has lost \(lineCount == 1 ? "a line" : "\(lineCount) lines"). "
                + "Find out what process \(client.pid) waits for.",
            command: client.systemUnit.map(Self.restart))
    }

    /// - Parameter unit: The system's unit that read the device last.
    package init(unread device: DeviceIdentity, lastReadBy unit: String?) {
        let fact = "The last scan of '\(device.name)' reached no client."
        guard let unit else {
            let command = "keybus lines --device \((device.path ?? device.name).shellWord)"
            self.init(.noReader, "\(fact) Start the program that should read it, or read it here.", command: command)
            return
        }
        self.init(.noReader, "\(fact) \(unit) read it before.", command: Self.restart(unit))
    }

    package init(withoutLEDs device: DeviceIdentity) {
        self.init(
            .noLEDRight,
            "'\(device.name)' uses Caps Lock, and the service may not set its LEDs. A scanner that follows its LED then swaps the "
                + "case of its letters.",
            command: "sudo keybus dedicate --allow-leds")
    }

    package init(withUnknownCapsLock device: DeviceIdentity) {
        self.init(
            .capsLockUnknown,
            "'\(device.name)' leaves Caps Lock on behind some scans, and keys of it were lost, so its lines with letters are "
                + "dropped. Plug it in again, or reload the service while its Caps Lock is off. Set it to make capitals with Shift.",
            command: "sudo systemctl reload keybus")
    }

    /// What keeps the devices that the patterns select from being read.
    package static func faults(among skipped: [NodeReport], reading devices: [DeviceInfo], selecting patterns: [String])
        -> [Finding]
    {
        // A mouse or a security key is skipped on purpose. That is a fault only if it is what was asked for, or all there is.
        let blamed = skipped.filter {
            $0.reason.isFault || (devices.isEmpty && (!patterns.isEmpty || $0.reason == .ignored))
        }
        guard blamed.isEmpty, devices.isEmpty, !patterns.isEmpty else {
            return blamed.map { Finding(.deviceNotRead, $0.sentence) }
        }
        let names = patterns.joined(separator: " or ")
        return [
            Finding(
                .deviceNotRead, "No device matches \(names). Plug it in, or find its name with 'keybus list --all'.")
        ]
    }

    private static func restart(_ unit: String) -> String { "sudo systemctl restart \(unit.shellWord)" }
}

extension Client {
    fileprivate var title: String { "\(unit ?? command), which runs as \(userName ?? "user \(uid)")" }
}
