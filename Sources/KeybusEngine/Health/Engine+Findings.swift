import KeybusCore

extension Engine {
    /// All that the service knows to be wrong, as far as that client may know of it.
    func findings(shownTo client: Client) -> [Finding] {
        let all =
            [keymap.warning].compactMap { $0.map { Finding(.badSetup, $0) } }
            + findInFiles(router.devices, source.skippedNodes)
            + source.health.findings + unknownCapsLocks + unreadScans(shownTo: client)
            + cursors.stalls.findings(at: router.now) + router.refusals.findings(at: router.timeline.now)
            + standingRefusals
        return all.enumerated().filter { index, finding in !all[..<index].contains(finding) }.map(\.element)
    }

    /// The tally of the dedicated devices whose typing the client may see.
    func accounts(shownTo client: Client) -> [Tally.Account] {
        router.scans.tally.accounts.filter { router.policy.clearance(of: client, on: $0.info).seesTyping }
    }

    private var unknownCapsLocks: [Finding] {
        source.decoders.filter { $0.host?.isCapsLockUnknown == true }.map {
            Finding(withUnknownCapsLock: $0.device.identity)
        }
    }

    private func unreadScans(shownTo client: Client) -> [Finding] {
        accounts(shownTo: client).filter { $0.hasUnreadLine && $0.figures.deviceID != nil }.map {
            Finding(unread: $0.info.identity, lastReadBy: $0.readerUnit)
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
}
