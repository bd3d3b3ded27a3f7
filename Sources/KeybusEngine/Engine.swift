import KeybusCore
import KeybusInput
import KeybusSystem

/// Where an engine's keys come from: the devices, or a recording on one of two clocks.
package protocol KeySource: AnyObject {
    var router: Router { get }
    var skippedNodes: [NodeReport] { get }
    var health: SourceHealth { get }
    /// One for each attached device.
    var decoders: [Decoder] { get }
    /// False for a recording that is played for its one reader, who has thereby asked for all that is typed in it.
    var keepsTypingPrivate: Bool { get }
    /// True if it stops while its keys are not wanted. `play` is then called at the end of every turn of the loop, so
    /// that no reader has to remember to.
    var waitsForReaders: Bool { get }

    /// A subscriber or an alert is about to listen for keys.
    func prepareForListener() throws(KeybusError)
    /// Someone wants keys now.
    func play()
    /// A listener has held a recording up on purpose, so the recording must not hurry to catch up.
    func resetPace()
    func follow(_ demand: Demand)
    /// The devices with controls and no key that are not attached, since nobody has asked for them.
    func dormantDevices() -> [DeviceInfo]
    /// Takes a new layout, and says whether it did. A recording keeps the layout that it has.
    func change(to keymap: Keymap) throws(KeybusError) -> Bool
    /// Gets ready for dedicated devices that have these layouts. Nil stands for a device with none of its own.
    func expect(scannerLayouts: Set<String?>)
    /// Puts the filter's rules in force. A recording has no desktop to filter for.
    func apply(_ rules: FilterRules, isLifted: Bool)
    /// Tells what the gate is to do: now, and whenever that may have changed.
    func reportGatePlan(to gate: @escaping (GatePlan) -> Void)
    /// Tells once of each device that can't be read as it should be: of those so far, and of those to come.
    func reportFaults(to warn: @escaping (String) -> Void)
}

/// What only the devices themselves can say. Each is known by its id.
package struct SourceHealth {
    package var findings: [Finding] = []
    var filtered: [UInt32] = []
    var unfiltered: [Status.Unfiltered] = []
    var heldByOthers: [UInt32] = []
}

extension KeySource {
    package var health: SourceHealth { SourceHealth() }
    package var keepsTypingPrivate: Bool { true }
    package var waitsForReaders: Bool { false }
    package func apply(_ rules: FilterRules, isLifted: Bool) {}
    package func reportGatePlan(to gate: @escaping (GatePlan) -> Void) { gate(.open) }
    package func resetPace() {}
    package func expect(scannerLayouts: Set<String?>) {}
    package func change(to keymap: Keymap) -> Bool { false }
    package func reportFaults(to warn: @escaping (String) -> Void) {}
}

/// The whole pipeline in this process, from a source to the subscribers, and the clients that hold a pause on it.
package final class Engine {
    package let source: any KeySource
    package private(set) var keymap: Keymap
    /// Gives the devices that the installed udev rules give a group.
    package var findAnnouncedDevices: () -> [ExpectedDevice] = { [] }
    /// Gives the findings that only the files can show. It gets the attached devices, and the nodes that are not read.
    package var findInFiles: ([DeviceInfo], [NodeReport]) -> [Finding] = { _, _ in [] }
    /// Reads the settings again, and gives the faults of the grants and the filter.
    package var reload: () -> [KeybusError] = { [] }
    package var filter: FilterRules = FilterRules() { didSet { applyFilter() } }
    let cursors: CursorDesk
    let loop: EventLoop
    /// The stream that is in force in each series of `WatchBindings`.
    var liveBindings: [BindingSet.Series: BindingSet] = [:]
    /// The reloads that have come ahead of the streams that they replace.
    var waitingBindings: [BindingSet.Series: BindingSet] = [:]
    var unblockCount: Int = 0
    /// It outlasts the client that asks for the PIN, so that client's restart ends no wait.
    package var pinLock: PINLock = PINLock() { didSet { onPINLockChange(pinLock) } }
    package var onPINLockChange: (PINLock) -> Void = { _ in }
    package let pauses: Pauses
    private let turnEnd: Ticket

    package init(source: any KeySource, keymap: Keymap, loop: EventLoop) {
        self.source = source
        self.keymap = source.router.recordedKeymap ?? keymap
        self.loop = loop
        cursors = CursorDesk(router: source.router, keepsTypingPrivate: source.keepsTypingPrivate)
        pauses = Pauses(router: source.router)
        let router = source.router
        if source.waitsForReaders {
            turnEnd = loop.onTurnEnd {
                Self.endTurn(of: source, router: router)
                source.play()
            }
        } else {
            turnEnd = loop.onTurnEnd { Self.endTurn(of: source, router: router) }
        }
    }

    package var router: Router { source.router }
    var pausers: [(id: Int, client: Client)] { pauses.holders }

    package static func endTurn(of source: any KeySource, router: Router) {
        if router.hasNewDemand { router.publishDemand(to: source.follow) }
        router.flush()
    }

    package func backend(for client: Client = .thisProcess) -> LocalBackend {
        LocalBackend(engine: self, client: client)
    }

    /// Tells the log of the dedicated devices that are there, and of their comings, goings and drops from now on.
    package func keepJournal(in log: @escaping (String) -> Void) {
        let journal = router.scans.tally.journal
        journal.write = log
        for device in router.devices where device.isDedicated { journal.tellOfArrival(of: device.identity) }
    }

    /// Fails if there are keyboards, and permissions keep us from all of them.
    package func requireAccess() throws(KeybusError) {
        try NodeReport.requireAccess(devices: router.devices, skipped: source.skippedNodes)
    }

    package func change(to keymap: Keymap) throws(KeybusError) {
        guard keymap !== self.keymap else { return }
        let hasChanged = try source.change(to: keymap)
        guard hasChanged else { return }
        self.keymap = keymap
        router.changePolicy { $0.classes = keymap.classes }
        applyFilter()
    }

    /// Gives each scanner whose Caps Lock is unknown a fresh start, with the lock off.
    package func forgetUnknownCapsLocks() {
        for decoder in source.decoders { decoder.host?.forgetUnknownCapsLock() }
    }

    func refreshAnnouncedDevices() {
        let announced = findAnnouncedDevices()
        if announced != router.policy.announcedDevices { router.changePolicy { $0.announcedDevices = announced } }
    }
}
