import KeybusCore

extension Engine {
    /// All that is wrong, as far as that client may know of it.
    func findings(shownTo client: Client) -> [Finding] {
        let health = source.health
        let all =
            findInFiles(router.devices, source.skippedNodes) + [health.filterFault].compactMap { $0 }
            + unreadScans(shownTo: client) + router.refusals.findings(at: router.timeline.now) + standingRefusals
            + health.withCapsLockLED.map(Self.finding(ofCapsLockOn:))
        return all.enumerated().filter { index, finding in !all[..<index].contains(finding) }.map(\.element)
    }

    /// The tally of the dedicated devices whose typing the client may see.
    func accounts(shownTo client: Client) -> [Tally.Account] {
        router.scans.tally.accounts.filter { router.policy.clearance(of: client, on: $0.info).seesTyping }
    }

    private func unreadScans(shownTo client: Client) -> [Finding] {
        accounts(shownTo: client).filter { $0.hasUnreadLine && $0.figures.device != nil }.map { account in
            let identity = account.info.identity
            let fact = "The last scan of '\(identity.name)' reached no client."
            guard let unit = account.readerUnit else {
                let command = "keybus lines --device \((identity.path ?? identity.name).shellWord)"
                return Finding(
                    .noReader, "\(fact) Start the program that should read it, or read it here.", command: command)
            }
            return Finding(
                .noReader, "\(fact) \(unit) read it before.", command: "sudo systemctl restart \(unit.shellWord)")
        }
    }

    /// `keybus run` goes on with the bindings that it may have, and the others stay dead for as long as it runs.
    private var standingRefusals: [Finding] {
        let devices = router.devices
        let tolerant = router.subscribers.stages.filter {
            $0.filter.toleratesRefusal && !$0.outlet.isInternal && $0.client.unit != nil
        }
        return tolerant.compactMap { stage in
            router.policy.denial(of: stage.filter, for: stage.client, among: devices).map {
                Finding(refusing: stage.client, $0)
            }
        }
    }

    private static func finding(ofCapsLockOn device: DeviceInfo) -> Finding {
        Finding(
            .capsLockLED,
            "The Caps Lock LED of '\(device.identity.name)' is on, and stays on while it is grabbed. A scanner that follows its LED "
                + "then swaps the case of its letters. Turn Caps Lock off on the keyboard, and plug the scanner in again."
        )
    }
}
