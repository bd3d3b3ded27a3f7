import KeybusAPI
import KeybusCore
import KeybusSystem

/// Counts the lines and the drops of the dedicated devices, as each one's own settings read them. It keeps no line.
final class TallyStage: LineStage {
    private struct Account {
        var figures: DeviceFigures
        var info: DeviceInfo
        /// The keys of the line that is under way, which say whether a client that waits for chords has had some of it.
        var keys: KeySet = KeySet()
        var hasUnreadLine: Bool = false
        /// The system's unit that read it last.
        var readerUnit: String?
    }

    private let log: (String) -> Void
    private var accounts: [Account] = []
    private var limit: RateLimit = RateLimit()

    init(router: Router, log: @escaping (String) -> Void) throws(KeybusError) {
        self.log = log
        super.init(
            try LineRequest(), givesText: false, through: .typing(ofDedicated: true), for: .service, router: router,
            outlet: .internal)
    }

    func figures(shownTo client: Client) -> [DeviceFigures] { accounts(shownTo: client).map(\.figures) }

    func findings(shownTo client: Client) -> [Finding] {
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

    /// A reader that has come ends the finding, without waiting for the next scan.
    func noteSubscriber(_ stage: Stage) {
        for index in accounts.indices where stage.reads(accounts[index].info, keys: KeySet()) {
            note(reader: stage, of: index)
        }
    }

    override func receive(_ event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device { open(device) }
        let index = index(of: event.device)
        if let index, event.kind == .down { accounts[index].keys[event.key] = true }
        if let index, event.kind == .lost { accounts[index].figures.overflows += 1 }
        super.receive(event, device: device)
        guard let index, event.kind == .detached else { return }
        accounts[index].figures.device = nil
        tell("'\(accounts[index].info.identity.name)' has gone.")
    }

    override func take(_ news: LineNews, at deadline: Microseconds?) {
        switch news {
        case .line(let line):
            guard let index = index(of: line.device.id) else { return }
            accounts[index].figures.lines += 1
            accounts[index].figures.lastLineTime = wallClockNow()
            noteEndOfScan(of: index)
        case .dropped(let drop):
            guard let index = index(of: drop.device), let doubt = drop.doubt else { return }
            accounts[index].figures.drops[doubt.rawValue, default: 0] += 1
            tell(
                "A line from '\(accounts[index].info.identity.name)' was dropped, because \(doubt.reason) (\(doubt.rawValue))."
            )
            // A scanner whose settings are with its readers ends its lines in a way that this stage doesn't know.
            if doubt == .unfinished { noteEndOfScan(of: index) }
        }
    }

    private func accounts(shownTo client: Client) -> [Account] {
        accounts.filter { router.policy.clearance(of: client, on: $0.info).seesTyping }
    }

    private func index(of device: UInt32) -> Int? { accounts.indices.first { accounts[$0].figures.device == device } }

    private func open(_ device: DeviceInfo) {
        let alike = accounts.indices.filter { accounts[$0].figures.isOf(device.identity) }
        let index = alike.first { accounts[$0].figures.device == nil } ?? accounts.count
        if index == accounts.count {
            let number = (alike.map { accounts[$0].figures.number }.max() ?? 0) + 1
            accounts.append(Account(figures: DeviceFigures(identity: device.identity, number: number), info: device))
        }
        accounts[index].info = device
        accounts[index].figures.device = device.id
        if accounts.count > Limit.devices.value, let oldest = accounts.firstIndex(where: { $0.figures.device == nil }) {
            accounts.remove(at: oldest)
        }
        tell("'\(device.identity.name)' is here\(device.identity.path.map { " as " + $0 } ?? ""), and is dedicated.")
    }

    private func noteEndOfScan(of index: Int) {
        let keys = exchange(&accounts[index].keys, with: KeySet())
        accounts[index].hasUnreadLine = !router.alerts.listens(to: accounts[index].info)
        for stage in router.subscribers.stages where stage.reads(accounts[index].info, keys: keys) {
            note(reader: stage, of: index)
        }
    }

    private func note(reader: Stage, of index: Int) {
        accounts[index].hasUnreadLine = false
        if let unit = reader.client.systemUnit { accounts[index].readerUnit = unit }
    }

    private func tell(_ message: @autoclosure () -> String) {
        guard let heldBack = limit.admit(at: router.timeline.now) else { return }
        log(message() + (heldBack == 0 ? "" : " \(heldBack) earlier messages were left out."))
    }
}

extension Stage {
    /// Whether its client gets anything of a line that the device types with these keys.
    fileprivate func reads(_ device: DeviceInfo, keys: KeySet) -> Bool {
        guard !outlet.isInternal, filter.wantsKeys, let slot = router.slot(of: device),
            let clearance = clearance(slot: slot)
        else {
            return false
        }
        guard !filter.keys.isEmpty || !filter.chords.isEmpty else { return clearance.seesTyping }
        return filter.keys.contains { keys[$0] } || filter.chords.contains { keys[$0.key] }
    }
}
