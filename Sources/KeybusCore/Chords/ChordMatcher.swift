/// Finds chords and long presses.
package struct ChordMatcher: Recognizer {
    private struct Press {
        let key: DeviceKey
        /// Fires at a real release, unless a long press fired first.
        var short: Int?
        /// Earliest first.
        var long: [(index: Int, deadline: Microseconds)]
    }

    private let chords: [Chord]
    private let texts: [String]
    private var presses: [Press] = []

    package init(_ request: ChordRequest) { (chords, texts) = (request.chords, request.texts) }

    package var deadline: Microseconds? { presses.compactMap(\.long.first?.deadline).min() }

    package mutating func receive(_ event: Event, device: DeviceInfo?) -> [Fired] {
        // These come first: nobody knows how long such a key was really held.
        presses.removeAll { event.isLoss(on: $0.key.device) || (event.isSynthetic && $0.key == DeviceKey(of: event)) }
        var fired = advance(to: event.time)
        if event.kind == .down {
            let matching = chords.indices.filter { chords[$0].matches(down: event.key, flags: event.flags) }
            let short = matching.first { chords[$0].hold == nil }
            let long = matching.filter { chords.firstIndex(of: chords[$0]) == $0 }.compactMap { index in
                chords[index].hold.map { (index: index, deadline: event.time + Microseconds(clamping: $0)) }
            }
            if !long.isEmpty {
                presses.append(
                    Press(key: DeviceKey(of: event), short: short, long: long.sorted { $0.deadline < $1.deadline }))
            } else if let short {
                fired.append(Fired(chord: texts[short], time: event.time, device: event.device))
            }
        } else if event.kind == .up, let position = presses.firstIndex(where: { $0.key == DeviceKey(of: event) }),
            let short = presses.remove(at: position).short
        {
            fired.append(Fired(chord: texts[short], time: event.time, device: event.device))
        }
        return fired
    }

    package mutating func advance(to time: Microseconds) -> [Fired] {
        var fired: [Fired] = []
        while let next = deadline, next <= time,
            let position = presses.firstIndex(where: { $0.long.first?.deadline == next })
        {
            presses[position].short = nil
            let index = presses[position].long.removeFirst().index
            fired.append(Fired(chord: texts[index], time: next, device: presses[position].key.device))
        }
        return fired
    }
}
