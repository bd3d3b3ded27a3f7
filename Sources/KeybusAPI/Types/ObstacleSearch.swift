import KeybusCore

/// Finds why watches can't fire, in steps that are each short.
package struct ObstacleSearch {
    /// A request can hold thousands of refused chords, and each refusal is a long sentence.
    private static var mostRefusals: Int { 128 }

    /// Each with the index of its watch.
    package private(set) var found: [(watch: Int, obstacle: Obstacle)] = []
    private let denial: (EventFilter) -> Denial?
    private let hasDevice: ([String]) -> Bool
    private var refusalCount: Int = 0
    private var nextWatch: Int = 0
    /// A watch of which some part is refused, and the next of its chords to judge.
    private var pending: (watch: Int, filter: EventFilter, chord: Int)?

    package init(hasDevice: @escaping ([String]) -> Bool = { _ in true }, denial: @escaping (EventFilter) -> Denial?) {
        self.denial = denial
        self.hasDevice = hasDevice
    }

    /// - Parameter user: Whom to judge in place of the host's own client.
    package init(on host: any Host, for user: Client? = nil) {
        self.init(
            hasDevice: { !host.findDevices(matching: $0, controls: true).isEmpty },
            denial: { host.denial(of: $0, for: user) })
    }

    package mutating func findAll(in watches: WatchList) throws(KeybusError) -> [[Obstacle]] {
        var hasMore = true
        while hasMore { hasMore = try step(through: watches) }
        return lists(count: watches.count)
    }

    /// Reads the next watch, or judges one chord of the last. False if nothing is left to do.
    /// - Parameter use: Gets each watch as it is read, with its index.
    package mutating func step(through watches: WatchList, use: (WatchBindings.Watch, Int) -> Void = { _, _ in })
        throws(KeybusError) -> Bool
    {
        if pending != nil {
            judgeChord()
        } else if nextWatch < watches.count {
            let watch = try watches.take(nextWatch)
            use(watch, nextWatch)
            begin(watch.filter, at: nextWatch)
            nextWatch += 1
        } else {
            return false
        }
        return true
    }

    private mutating func begin(_ filter: EventFilter, at index: Int) {
        guard filter.devices.isEmpty || hasDevice(filter.devices) else {
            let message =
                "No device matches \(filter.devices.joined(separator: " or ")), so this waits for one. "
                + "'keybus list --controls' names the devices."
            return found.append((index, Obstacle(.noDevice, message: message)))
        }
        guard refusalCount < Self.mostRefusals, let whole = denial(filter) else { return }
        if filter.needsTyping { add(whole, to: index, chord: nil) } else { pending = (index, filter, 0) }
    }

    /// Judges one chord by itself, since the others go on where it is refused.
    private mutating func judgeChord() {
        guard let (index, filter, chord) = pending else { return }
        var single = filter
        single.chords = [filter.chords[chord]]
        if let denial = denial(single) { add(denial, to: index, chord: chord) }
        pending = chord + 1 < filter.chords.count && refusalCount < Self.mostRefusals ? (index, filter, chord + 1) : nil
    }

    /// One list for each of that many watches.
    func lists(count: Int) -> [[Obstacle]] {
        var lists = [[Obstacle]](repeating: [], count: count)
        for (watch, obstacle) in found { lists[watch].append(obstacle) }
        return lists
    }

    private mutating func add(_ denial: Denial, to index: Int, chord: Int?) {
        refusalCount += 1
        let ending = refusalCount == Self.mostRefusals ? " No more refusals are listed." : ""
        found.append((index, Obstacle(.refused, chord: chord, message: denial.message + ending)))
    }
}
