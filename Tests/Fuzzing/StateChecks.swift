import KeybusCore

/// Each four bytes of the input change one word of a good state: a word of a record, which is then sealed again so that the
/// reader gets past the checksum, or any word that is in use, with no new seal.
func checkSavedState(_ bytes: [UInt8]) -> String? {
    let sample = SampleState.shared
    sample.reset()
    let records = SavedState.records(in: sample.words).filter { !$0.isBlank }
    for start in stride(from: 0, to: bytes.count - 3, by: 4) {
        let (place, value) = (Int(bytes[start + 1]), UInt64(bytes[start + 2]) << UInt64(bytes[start + 3] % 64))
        func changed(_ word: UInt64) -> UInt64 {
            bytes[start + 3] < 128 ? word ^ value : bytes[start + 3] < 192 ? value : ~value
        }
        let choice = Int(bytes[start]) % (records.count + 1)
        guard choice < records.count else {
            let index = sample.used[(Int(bytes[start]) / 8 * 256 + place) % sample.used.count]
            sample.words[index] = changed(sample.words[index])
            continue
        }
        guard var reader = try? records[choice].read() else { continue }
        var words = Array(AnyIterator { try? reader.word() })
        words[place % words.count] = changed(words[place % words.count])
        records[choice].write { writer in words.forEach { writer.put($0) } }
    }
    guard let state = try? SavedState(restoring: sample.words, keptBy: Ticket {}) else {
        return bytes.count < 4 ? "a good state is refused" : nil
    }
    return use(state)
}

/// Does with a state what the service does.
private func use(_ state: SavedState) -> String? {
    let history = state.history
    var texts: [String] = []
    for place in state.bookmarks.map(\.reached) + [ReadingPlace(stream: 0, entries: 0, time: 0, sharedTime: 0)] {
        var replay = HistoryReplay(of: history, into: LineAssembler(.plain), after: place) { _ in true }
        replay.finish()
        replay.advance(to: .latest)
        texts += replay.backlog.news.compactMap { if case .line(let line) = $0.news { line.text } else { nil } }
    }
    for device in history.attachedDevices {
        _ = history.state(of: device).joining
        guard let checkpoint = state.takeInheritance(inode: 7)?.checkpoint else { continue }
        var memory = CapsLockMemory(of: device, under: .plain)
        memory.restore(from: checkpoint.capsLockMemory)
        _ = (
            memory.deadline, memory.rest(isOn: true),
            memory.follow(Event(.down, time: .second, key: .enter), isOn: true, isUnlocking: true)
        )
    }
    history.expire(at: .latest)
    // The entries have checksums of their own, which no input renews, so a line can have no other character.
    return texts.allSatisfy { $0.allSatisfy("12\n".contains) }
        ? nil : "a damaged state gives a line that was never typed"
}

/// A scanner that has typed one line and the start of another, with a reader.
private final class SampleState: @unchecked Sendable {
    static let shared: SampleState = SampleState()

    let words: UnsafeMutableBufferPointer<UInt64> = .allocate(capacity: SavedState.size / 8)
    /// The places of the words that are not 0.
    private(set) var used: [Int] = []
    private var good: [UInt64] = []

    private init() {
        words.initialize(repeating: 0)
        let state = SavedState(blank: words, keptBy: Ticket {})
        var setup = DeviceInfo.Setup(isDedicated: true, group: Group(name: "till", id: 500))
        setup.lines.accept = ["[0-9]*"]
        let device = DeviceInfo(
            id: 3, identity: DeviceIdentity(name: "Scanner", path: "/dev/input/event3"), setup: setup)
        state.history.add(Event(.attached, time: .second, device: 3), device: device)
        for (index, (key, text)) in [(KeyCode.digit1, "1"), (.digit2, "2"), (.enter, "\r"), (.digit1, "1")].enumerated()
        {
            var press = Event(.down, time: .second + Microseconds(index), device: 3, key: key)
            press.text = KeyText(text)
            state.history.add(press, device: nil)
        }
        var checkpoint = SavedDevice.Checkpoint(device: 3, inode: 7)
        checkpoint.historyCount = state.history.count
        checkpoint.held[.digit1] = true
        if let slot = state.freeSlot() {
            // The release of that key has been read, and not decoded.
            (slot.events[0], slot.events[1], slot.events[2]) = (1, 5, 2 << 16 | 1)
            slot.save(checkpoint)
        }
        let place = ReadingPlace(stream: 1, entries: 1, time: .second, sharedTime: .second)
        state.save((place, place), in: 0)
        state.save(SavedState.SharedTyping(since: .second))
        used = words.indices.filter { words[$0] != 0 }
        good = Array(words)
    }

    func reset() {
        // The copies of a record that are not in use may stay as they are.
        for index in used {
            for near in index..<min(index + 8, words.count) { words[near] = good[near] }
        }
    }
}
