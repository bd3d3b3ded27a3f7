import KeybusCore
import KeybusSystem

/// Counts the lines and the drops of the dedicated devices, as each one's own settings read them. It keeps no line.
final class Tally {
    struct Account {
        fileprivate(set) var figures: Status.Figures
        fileprivate(set) var info: DeviceInfo
        /// Whether its last scan reached no client.
        fileprivate(set) var hasUnreadLine: Bool = false
        /// The system's unit that read it last.
        fileprivate(set) var readerUnit: String?
        /// Whether a client has had a key of the line that is under way.
        fileprivate var isHeard: Bool = false
    }

    let journal: Journal
    private(set) var accounts: [Account] = []
    private var assembler: LineAssembler = LineAssembler(.plain, givesText: false)

    init(journal: Journal) { self.journal = journal }

    var deadline: Microseconds? { assembler.deadline }

    /// Takes up the lines that the last process has left half read.
    func goOn(with history: KeyHistory) {
        let end = ReadingPlace(stream: 0, entries: history.count, time: 0, sharedTime: 0)
        var replay = HistoryReplay(of: history, into: assembler, after: end) { history.isAttached($0.id) }
        replay.finish()
        assembler = replay.assembler
    }

    /// A reader that has come ends the finding `no_reader`, without waiting for the next scan.
    func welcome(_ reader: Client, to device: DeviceInfo) {
        guard let index = index(of: device.id) else { return }
        accounts[index].hasUnreadLine = false
        if let unit = reader.systemUnit { accounts[index].readerUnit = unit }
    }

    func receive(_ event: Event, device: DeviceInfo?) {
        if event.kind == .attached, let device { openAccount(for: device) }
        if LineAssembler.showsSilence(event) { advance(to: event.time) }
        let index = index(of: event.device)
        if let index, event.marks.contains(.hasListener) { accounts[index].isHeard = true }
        if let index, event.kind == .lost { accounts[index].figures.overflowCount += 1 }
        assembler.receive(event, device: device) { count($0) }
        guard let index, event.kind == .detached else { return }
        accounts[index].figures.deviceID = nil
        journal.tellOfDeparture(of: accounts[index].info.identity)
    }

    func receive(_ unseen: Unseen) { assembler.receive(unseen) { count($0) } }

    func advance(to time: Microseconds) { assembler.advance(to: time) { news, _ in count(news) } }

    private func count(_ news: LineNews) {
        switch news {
        case .line(let line):
            guard let index = index(of: line.device.id) else { return }
            accounts[index].figures.lineCount += 1
            accounts[index].figures.lastLineTime = .microseconds(wallClockNow())
            endScan(of: index)
        case .dropped(let drop):
            guard let index = index(of: drop.device), let doubt = drop.doubt else { return }
            accounts[index].figures.dropCounts[doubt.rawValue, default: 0] += 1
            journal.tellOfDrop(by: accounts[index].info.identity, because: doubt)
            // A scanner whose settings are with its readers ends its lines in a way that the tally doesn't know.
            if doubt == .unfinished { endScan(of: index) }
        }
    }

    private func endScan(of index: Int) {
        accounts[index].hasUnreadLine = !accounts[index].isHeard
        accounts[index].isHeard = false
    }

    private func index(of device: UInt32) -> Int? { accounts.indices.first { accounts[$0].figures.deviceID == device } }

    private func openAccount(for device: DeviceInfo) {
        let alike = accounts.indices.filter { accounts[$0].figures.isOf(device.identity) }
        let index = alike.first { accounts[$0].figures.deviceID == nil } ?? accounts.count
        if index == accounts.count {
            let number = (alike.map { accounts[$0].figures.number }.max() ?? 0) + 1
            accounts.append(Account(figures: Status.Figures(of: device.identity, number: number), info: device))
        }
        accounts[index].info = device
        accounts[index].figures.deviceID = device.id
        if accounts.count > Limit.devices.value, let oldest = accounts.firstIndex(where: { $0.figures.deviceID == nil })
        {
            accounts.remove(at: oldest)
        }
        journal.tellOfArrival(of: device.identity)
    }
}
