import KeybusAPI
import KeybusCore

/// Knows whether a reader that comes back has missed something on a shared device. No key of those is kept for it.
final class Witnesses {
    private struct Witness {
        let client: Client
        let rule: WitnessRule
        let ticket: Ticket
    }

    private let router: Router
    /// One for each set of rights, since a pause or the background may hide a key from one client and not from another.
    private var witnesses: [Witness] = []
    /// The service's own, which outlives a restart.
    private var lasting: Witness?

    init(router: Router) {
        self.router = router
        if router.saved.sharedTyping != nil { addLasting() }
    }

    var areWatching: Bool { lasting != nil || !witnesses.isEmpty }

    func watch(for client: Client) {
        if lasting == nil, router.saved.isKept { addLasting() }
        if own(of: client) == nil { witnesses.append(add(WitnessRule(at: router.now), for: client)) }
    }

    /// Ends those that none of these clients needs.
    func keepOnly(for clients: [Client]) {
        witnesses.removeAll { witness in !clients.contains { $0.hasRights(of: witness.client) } }
        guard clients.isEmpty, lasting != nil else { return }
        lasting = nil
        router.saved.save(nil)
    }

    /// Whether a shared device that the patterns select may have typed something since then that the client would have got.
    func mayHaveSeenTyping(since time: Microseconds, for client: Client, selecting patterns: [String], onlyScans: Bool)
        -> Bool
    {
        guard let own = own(of: client) else { return true }
        guard own.follows(patterns) else { return false }
        guard let witness = [own, lasting?.rule].compactMap(\.self).first(where: { $0.start <= time }) else {
            return true
        }
        return witness.hasSeenTyping(since: time, selecting: patterns, onlyScans: onlyScans)
    }

    private func own(of client: Client) -> WitnessRule? { witnesses.first { $0.client.hasRights(of: client) }?.rule }

    private func addLasting() { lasting = add(WitnessRule(saving: router.saved, at: router.now), for: .service) }

    private func add(_ rule: WitnessRule, for client: Client) -> Witness {
        Witness(
            client: client, rule: rule,
            ticket: router.add(.typing(ofDedicated: false), for: client, rule: rule, outlet: .internal))
    }
}

extension Client {
    fileprivate func hasRights(of other: Client) -> Bool {
        uid == other.uid && groups == other.groups && seesAllTyping == other.seesAllTyping
    }
}
