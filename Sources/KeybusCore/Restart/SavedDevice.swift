private import Glibc
private import Synchronization

/// Where the reading of one dedicated device stands, so that the next process can go on with its very next frame.
///
/// The kernel's events are read straight into this memory. So no moment comes at which they are in neither the kernel's
/// queue, nor here, nor in the history.
package struct SavedDevice {
    /// The device's state behind the last frame that is in the history.
    package struct Checkpoint {
        package let device: UInt32
        /// The inode of its node, which tells it from a later device at the same path.
        package let inode: UInt64
        package var historyCount: UInt64 = 0
        /// How many of the events that were read have been decoded.
        package var taken: Int = 0
        /// False while an alert has its keys, which must reach nobody else after a restart either. Also false where the
        /// history has only a part of a frame.
        package var mayResume: Bool = true
        package var held: KeySet = KeySet()
        package var locks: Modifiers = []
        package var showsOtherLayout: Bool = false
        package var capsLockMemory: InlineArray<4, UInt64> = InlineArray(repeating: 0)

        package init(device: UInt32, inode: UInt64) {
            self.device = device
            self.inode = inode
        }
    }

    package static var eventCapacity: Int { 512 }
    /// A `struct input_event`: the seconds, the microseconds, and then the type, the code and the value.
    package static var wordsOfEvent: Int { 3 }
    private static var recordSize: Int { SavedRecord.size(holding: 48) }
    static var size: Int { recordSize + eventCapacity * wordsOfEvent }

    /// For `read` to write to. It is all zeros behind the last event.
    package let events: UnsafeMutableBufferPointer<UInt64>
    let record: SavedRecord

    init(_ words: Slice<UnsafeMutableBufferPointer<UInt64>>) {
        record = SavedRecord(words.prefix(Self.recordSize))
        events = UnsafeMutableBufferPointer(rebasing: words.dropFirst(Self.recordSize))
    }

    package func save(_ checkpoint: Checkpoint) {
        record.write { words in
            words.put(checkpoint.device)
            words.put(checkpoint.inode)
            words.put(checkpoint.historyCount)
            words.put(checkpoint.taken)
            words.put(checkpoint.mayResume)
            words.put(checkpoint.locks.rawValue)
            words.put(checkpoint.showsOtherLayout)
            for index in 0..<4 { words.put(checkpoint.capsLockMemory[index]) }
            words.put(checkpoint.held.count { _ in true })
            for key in checkpoint.held { words.put(key.rawValue) }
        }
    }

    /// Wipes the events, all of which have been decoded. A checkpoint that has taken none must follow, ahead of the next read.
    /// - Parameter count: How many there are, where the caller knows.
    package func clearEvents(count: Int? = nil) {
        let count = count ?? usedCount
        // With its first time gone, the batch counts as empty.
        events[0] = 0
        atomicMemoryFence(ordering: .releasing)
        if let start = events.baseAddress { explicit_bzero(start, count * Self.wordsOfEvent * 8) }
    }

    package func erase() {
        record.erase()
        clearEvents()
    }

    /// The checkpoint, and every event of the batch that was being decoded.
    func read() throws(UnusableState) -> (checkpoint: Checkpoint, batch: [InputEvent]) {
        var words = try record.read()
        var checkpoint = Checkpoint(device: try words.number(), inode: try words.word())
        checkpoint.historyCount = try words.bounded()
        let taken: Int = try words.number()
        checkpoint.mayResume = try words.flag()
        checkpoint.locks = Modifiers(rawValue: try words.number()).intersection(.locks)
        checkpoint.showsOtherLayout = try words.flag()
        for index in 0..<4 { checkpoint.capsLockMemory[index] = try words.word() }
        let held = try words.list { words throws(UnusableState) in KeyCode(rawValue: try words.number()) }
        checkpoint.held = KeySet(held).intersection(.keys)
        let batch = events[0] == 0 ? [] : try (0..<usedCount).map(event)
        checkpoint.taken = min(taken, batch.count)
        return (checkpoint, batch)
    }

    /// How many events there are up to the last one. A wipe that was cut short has left blank ones ahead of that.
    private var usedCount: Int { events.lastIndex { $0 != 0 }.map { $0 / Self.wordsOfEvent + 1 } ?? 0 }

    private func event(at index: Int) throws(UnusableState) -> InputEvent {
        let (seconds, microseconds, body) = (events[3 * index], events[3 * index + 1], events[3 * index + 2])
        guard seconds < 1 << 40, microseconds < 1_000_000 else { throw UnusableState() }
        let event = InputEvent(
            time: Microseconds(seconds * 1_000_000 + microseconds), type: UInt16(truncatingIfNeeded: body),
            code: UInt16(truncatingIfNeeded: body >> 16), value: Int32(truncatingIfNeeded: body >> 32))
        guard event.flaw == nil else { throw UnusableState() }
        return event
    }
}
