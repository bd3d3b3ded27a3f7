import KeybusCore

/// Works out where a stage's view or the source has left a hole in what the devices type, and tells the stage's rule.
///
/// While the stage's reader is behind, nothing may be reported, and the holes gather until `catchUp`.
final class HoleFinder {
    private let rule: any TypingRule
    private var devices: [MissedTyping] = []
    private let log: HoleFinder?

    /// - Parameter log: The finder of the stage that fills the history. Nil for that one itself.
    init(for rule: any TypingRule, log: HoleFinder?) {
        self.rule = rule
        self.log = log
    }

    /// The view has begun to follow a device, whose `attached` comes next.
    func add(_ state: DeviceState, clearance: Clearance) {
        var missed = MissedTyping(joining: state, clearance: clearance)
        if rule.knowsPast(of: state.info) {
            if clearance.cover == nil {
                missed.forgetPast()
            } else if let log, let index = log.index(of: state.info.id) {
                missed.takeOverHidden(of: log.devices[index])
            }
        }
        devices.append(missed)
    }

    func forgetAll(but attached: [DeviceInfo]) {
        let ids = Set(attached.map(\.id))
        devices.removeAll { !ids.contains($0.device.id) }
    }

    /// The rule gets this key next.
    func prepare(for event: Event, mayReport: Bool) {
        guard event.kind == .down, let index = index(of: event.device) else { return }
        if mayReport { report(index) }
        devices[index].pass(event)
    }

    /// The rule has just had this notice.
    func receive(notice event: Event, mayReport: Bool) {
        guard let index = index(of: event.device) else { return }
        if event.kind == .attached {
            if mayReport { report(index) }
            devices[index].includeStandingCover()
        } else if event.kind == .detached {
            devices.remove(at: index)
        }
    }

    func miss(_ event: Event) {
        if let index = index(of: event.device) { devices[index].miss(event) }
    }

    func receive(_ unseen: Unseen, mayReport: Bool) {
        guard let index = index(of: unseen.device) else { return }
        // A reader that is behind is told of a loss in any case.
        guard !unseen.isSleep else { return mayReport ? rule.receive(unseen) : () }
        devices[index].receive(unseen)
        if mayReport { report(index) }
    }

    func followClearances(mayReport: Bool, _ clearance: (DeviceInfo) -> Clearance) {
        for index in devices.indices {
            devices[index].follow(clearance(devices[index].device))
            if mayReport, devices[index].hasCoverChanged { report(index) }
        }
    }

    /// The reader has room again.
    func catchUp() {
        // What a cover hides is told when the cover ends. To tell it sooner would show when something was typed.
        for index in devices.indices where devices[index].clearance.cover == nil || devices[index].hasCoverChanged {
            report(index)
        }
    }

    private func index(of device: UInt32) -> Int? { devices.indices.first { devices[$0].device.id == device } }

    private func report(_ index: Int) {
        if let unseen = devices[index].takeReport() { rule.receive(unseen) }
    }
}
