import KeybusAPI
import KeybusCore

/// Gathers what `status` says beyond the service's own state: the findings and the figures.
package final class Health {
    /// Gives the findings that only the files can show. It gets the attached devices, and the nodes that are not read.
    package var findInFiles: ([DeviceInfo], [NodeReport]) -> [Finding] = { _, _ in [] }
    private unowned let router: Router
    private var refusals: RefusalLog = RefusalLog()
    private var log: ((String) -> Void)?
    private var tally: (stage: TallyStage, ticket: Ticket)?

    init(router: Router) { self.router = router }

    /// Counts the dedicated devices' lines from now on, and tells the log of their comings, goings and drops.
    package func startCounting(log: @escaping (String) -> Void) {
        self.log = log
        for device in router.devices { expect(device) }
    }

    package func note(_ refusal: Refusal?, of wish: RefusalLog.Wish, to client: Client) {
        guard let refusal else { return refusals.noteAccepted(wish, of: client) }
        refusals.note(refusal, of: wish, to: client, at: router.timeline.now)
    }

    /// The count begins with the first dedicated device, so that it costs a box with none nothing.
    func expect(_ device: DeviceInfo) {
        guard device.isDedicated, tally == nil, let log, let stage = try? TallyStage(router: router, log: log) else {
            return
        }
        tally = (stage, router.add(unchecked: stage))
    }

    func noteSubscriber(_ stage: Stage) { tally?.stage.noteSubscriber(stage) }

    func figures(shownTo client: Client) -> [DeviceFigures] { tally?.stage.figures(shownTo: client) ?? [] }

    func findings(of source: any KeySource, shownTo client: Client) -> [Finding] {
        let health = source.health
        let all =
            findInFiles(router.devices, source.skippedNodes) + [health.filterFault].compactMap { $0 }
            + (tally?.stage.findings(shownTo: client) ?? []) + refusals.findings(at: router.timeline.now)
            + standingRefusals
            + health.withCapsLockLED.map(Self.finding(ofCapsLockOn:))
        return all.enumerated().filter { index, finding in !all[..<index].contains(finding) }.map(\.element)
    }

    /// `keybus run` goes on with the bindings that it may have, and the others stay dead for as long as it runs.
    private var standingRefusals: [Finding] {
        let devices = router.devices
        return router.subscribers.stages.filter { $0.filter.toleratesRefusal && $0.client.unit != nil }.compactMap {
            stage in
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
