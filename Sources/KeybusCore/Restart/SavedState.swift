private import Glibc

/// What the next process needs in order to go on where this one stopped: the history of the dedicated devices, where each
/// is being read, and what makes the readers' cursors good.
///
/// It is kept up to date in place, in memory that systemd holds, so a kill loses no more than a stop does.
package final class SavedState {
    /// A dedicated device as the last process has left it.
    package struct Inheritance {
        package let slot: SavedDevice
        package fileprivate(set) var checkpoint: SavedDevice.Checkpoint
        /// The events that had been read. Those ahead of the checkpoint's `taken` are in the history.
        package let batch: [InputEvent]
    }

    /// What the shared devices have typed, for readers whose cursors are older than this process.
    package struct SharedTyping {
        /// Nothing is known of the time before this.
        package var since: Microseconds
        package var lastTyping: Microseconds = 0
        package var lastScan: Microseconds = 0

        package init(since: Microseconds) { self.since = since }
    }

    package typealias Bookmark = (given: ReadingPlace, reached: ReadingPlace)

    /// `KBSTATE2`. The last letter changes with every change to what is saved, or to where it lies.
    private static var mark: UInt64 { 0x3245_5441_5453_424B }
    package static var bookmarkCount: Int { 64 }
    private static var deviceCount: Int { 32 }

    /// Where each part begins, in words.
    private enum Layout {
        static var isReadingShared: Int { 1 }
        static var sharedTyping: Int { 2 }
        static var bookmarks: Int { sharedTyping + SavedRecord.size(holding: 3) }
        static var bookmarkSize: Int { SavedRecord.size(holding: 8) }
        static var snapshot: Int { bookmarks + bookmarkCount * bookmarkSize }
        static var devices: Int { snapshot + SavedRecord.size(holding: 8192) }
        static var ring: Int { devices + deviceCount * SavedDevice.size }
        static var end: Int { ring + KeyHistory.ringSize }
    }

    /// In bytes. Only the pages that are used take memory.
    package static var size: Int { 8 * Layout.end }

    package let history: KeyHistory
    /// False for memory that ends with this process.
    package let isKept: Bool
    /// The places of the streams that the last process had.
    package private(set) var bookmarks: [Bookmark] = []
    /// Nil if no reader with a cursor was there to care.
    package private(set) var sharedTyping: SharedTyping?
    private let words: UnsafeMutableBufferPointer<UInt64>
    private let memory: Ticket
    private var inheritances: [Inheritance] = []

    /// Begins with nothing.
    /// - Parameters:
    ///   - words: `size` bytes of zeros.
    ///   - memory: Keeps them there.
    package init(blank words: UnsafeMutableBufferPointer<UInt64>, keptBy memory: Ticket, isKept: Bool = true) {
        self.words = words
        self.memory = memory
        self.isKept = isKept
        history = KeyHistory(ring: words[Layout.ring...], snapshot: Self.snapshot(in: words), keptBy: memory)
        words[0] = Self.mark
    }

    /// For a source that no later process goes on with.
    package convenience init() {
        let words = UnsafeMutableBufferPointer(
            start: calloc(Layout.end, 8)?.bindMemory(to: UInt64.self, capacity: Layout.end), count: Layout.end)
        self.init(blank: words, keptBy: Ticket { free(words.baseAddress) }, isKept: false)
    }

    /// Goes on with what the last process has left. Any words at all are safe to give.
    package init(restoring words: UnsafeMutableBufferPointer<UInt64>, keptBy memory: Ticket) throws(UnusableState) {
        guard words.count == Layout.end, words[0] == Self.mark else { throw UnusableState() }
        var inheritances: [Inheritance] = []
        for slot in (0..<Self.deviceCount).map({ Self.slot($0, in: words) }) where !slot.record.isBlank {
            let (checkpoint, batch) = try slot.read()
            inheritances.append(Inheritance(slot: slot, checkpoint: checkpoint, batch: batch))
        }
        history = try KeyHistory(
            restoring: words[Layout.ring...], snapshot: Self.snapshot(in: words),
            reaching: inheritances.map(\.checkpoint.historyCount).max() ?? 0, keptBy: memory)
        self.words = words
        self.memory = memory
        for index in inheritances.indices where history.hasGoneOn(behind: inheritances[index].checkpoint) {
            inheritances[index].checkpoint.mayResume = false
        }
        self.inheritances = inheritances
        isKept = true
        // Without these a reader is told of a loss that may be none, so damage here costs nothing else.
        bookmarks = (0..<Self.bookmarkCount).compactMap(inheritBookmark)
        sharedTyping = try? Self.readSharedTyping(from: Self.sharedTyping(in: words))
    }

    // MARK: Devices

    /// How the last process has left the device with that inode. It is given only once.
    package func takeInheritance(inode: UInt64) -> Inheritance? {
        inheritances.firstIndex { $0.checkpoint.inode == inode }.map { inheritances.remove(at: $0) }
    }

    /// Forgets the devices that nobody has taken.
    package func dropInheritances() {
        for inheritance in inheritances { inheritance.slot.erase() }
        inheritances = []
    }

    /// A place for one more device, which is its own from its first checkpoint until it is erased. Nil if there is none.
    package func freeSlot() -> SavedDevice? {
        (0..<Self.deviceCount).lazy.map { Self.slot($0, in: self.words) }.first { $0.record.isBlank }
    }

    // MARK: Readers

    package func save(_ bookmark: Bookmark, in index: Int) {
        Self.bookmark(index, in: words).write { words in
            bookmark.given.write(to: &words)
            bookmark.reached.write(to: &words)
        }
    }

    /// A kill amid a frame leaves a stream past the history's end, where it would skip the next entry as read.
    private func inheritBookmark(at index: Int) -> Bookmark? {
        guard var bookmark = try? Self.readBookmark(from: Self.bookmark(index, in: words)) else { return nil }
        bookmark.reached.entries = min(bookmark.reached.entries, history.count)
        save(bookmark, in: index)
        return bookmark
    }

    package func save(_ typing: SharedTyping?) {
        if typing == nil { endSharedRead() }
        sharedTyping = typing
        guard let typing else { return Self.sharedTyping(in: words).erase() }
        Self.sharedTyping(in: words).write { words in
            words.put(max(typing.since, 0))
            words.put(typing.lastTyping)
            words.put(typing.lastScan)
        }
    }

    /// A shared device has typed, or may have.
    package func rememberSharedTyping(at time: Microseconds, isScan: Bool) {
        guard var typing = sharedTyping else { return }
        typing.lastTyping = time
        if isScan { typing.lastScan = time }
        save(typing)
    }

    /// Keys that have been read from a shared device and not yet decoded are nowhere else, so a kill would hide them.
    package func beginSharedRead() { if sharedTyping != nil { words[Layout.isReadingShared] = 1 } }

    /// All that has been read is decoded.
    package func endSharedRead() { if sharedTyping != nil { words[Layout.isReadingShared] = 0 } }

    /// Takes what the last process may have read and not decoded for a scan.
    package func settleSharedRead(at time: Microseconds) {
        if words[Layout.isReadingShared] != 0 { rememberSharedTyping(at: time, isScan: true) }
        words[Layout.isReadingShared] = 0
    }

    // MARK: Records

    /// The first record of each kind, for the fuzzer.
    package static func records(in words: UnsafeMutableBufferPointer<UInt64>) -> [SavedRecord] {
        [snapshot(in: words), slot(0, in: words).record, bookmark(0, in: words), sharedTyping(in: words)]
    }

    private static func sharedTyping(in words: UnsafeMutableBufferPointer<UInt64>) -> SavedRecord {
        SavedRecord(words[Layout.sharedTyping..<Layout.bookmarks])
    }

    private static func bookmark(_ index: Int, in words: UnsafeMutableBufferPointer<UInt64>) -> SavedRecord {
        SavedRecord(words[(Layout.bookmarks + index * Layout.bookmarkSize)...].prefix(Layout.bookmarkSize))
    }

    private static func snapshot(in words: UnsafeMutableBufferPointer<UInt64>) -> SavedRecord {
        SavedRecord(words[Layout.snapshot..<Layout.devices])
    }

    private static func slot(_ index: Int, in words: UnsafeMutableBufferPointer<UInt64>) -> SavedDevice {
        SavedDevice(words[(Layout.devices + index * SavedDevice.size)...].prefix(SavedDevice.size))
    }

    private static func readBookmark(from record: SavedRecord) throws(UnusableState) -> Bookmark {
        var words = try record.read()
        return (try ReadingPlace(&words), try ReadingPlace(&words))
    }

    private static func readSharedTyping(from record: SavedRecord) throws(UnusableState) -> SharedTyping {
        var words = try record.read()
        var typing = SharedTyping(since: try words.time())
        typing.lastTyping = try words.time()
        typing.lastScan = try words.time()
        return typing
    }
}

extension ReadingPlace {
    fileprivate init(_ words: inout WordReader) throws(UnusableState) {
        self.init(
            stream: try words.word(), entries: try words.bounded(), time: try words.time(), sharedTime: try words.time()
        )
    }

    fileprivate func write(to words: inout WordWriter) {
        words.put(stream)
        words.put(entries)
        words.put(time)
        words.put(sharedTime)
    }
}
