import Glibc
import KeybusCore

/// Buffered writing to a descriptor that may fill up or close. Only `drain` waits for it.
package final class Output {
    package nonisolated(unsafe) static let standardError: Output = Output(STDERR_FILENO, name: "standard error")
    /// When the command's timeout ends, or when it was asked to stop. No output is waited for much longer.
    package nonisolated(unsafe) static var deadline: Microseconds = .latest
    private static var grace: Microseconds { 500 * .millisecond }
    /// About the size of an event or a line, so that bytes can be counted as a backlog.
    private static var bytesPerItem: Int { 64 }

    package let buffer: ByteBuffer = ByteBuffer(capacity: 1 << 16)
    package let descriptor: Int32
    /// The first failure. After it, nothing more is written.
    package private(set) var failure: SystemFailure?
    /// About how many items wait for room in the descriptor.
    package private(set) var backlog: Int = 0
    /// Takes what a failed flush has written back out of a file, so that the next writer's line isn't glued to half of one.
    package var writesWholeOrNothing: Bool = false
    /// Writes what waits as soon as there is room.
    package weak var loop: EventLoop? { didSet { awaitRoom() } }
    /// Runs on the loop when some of what waited has been written or has failed to be, whoever asked for the flush.
    package var onProgress: () -> Void = {}

    private let name: String
    private let type: mode_t
    private var room: RoomWatch?

    package init(_ descriptor: Int32 = STDOUT_FILENO, name: String = "standard output") {
        self.descriptor = descriptor
        self.name = name
        var status = stat()
        fstat(descriptor, &status)
        type = status.st_mode & S_IFMT
    }

    package var isBlocked: Bool { backlog > 0 }
    package var isPipe: Bool { type == S_IFIFO }

    /// A closed pipe is no error: the reader has had enough.
    package var error: KeybusError? {
        switch failure?.code {
        case EPIPE: nil
        case ETIMEDOUT: KeybusError(.system, "Nobody read \(name) in time, so the end of it is missing.")
        case EBADF: KeybusError(.system, "Cannot write to \(name), which is closed. Send it to a file or a pipe.")
        default: failure?.error("write to \(name)", next: "Make room, or write elsewhere.")
        }
    }

    /// Fails now where the first write would, if the descriptor is closed.
    package func requireOpen() throws(KeybusError) {
        if fcntl(descriptor, F_GETFL) & O_ACCMODE == O_RDONLY { failure = SystemFailure(code: EBADF) }
        if let error { throw error }
    }

    package func write(_ text: String) {
        buffer.append(text)
        flush()
    }

    /// Writes as much as the descriptor takes now.
    package func flush() {
        guard !buffer.isEmpty else { return }
        let size = buffer.count
        do { if failure == nil { try writeWhatFits() } } catch {
            failure = error
            if writesWholeOrNothing { takeBack(size - buffer.count) }
        }
        if failure != nil { buffer.removeAll() }
        // The news waits for the loop, since the caller may be in the middle of an event.
        if isBlocked, buffer.count < size { loop?.soon { [weak self] in self?.onProgress() } }
        countBacklog()
    }

    /// Gives up what has not been written.
    package func discard() {
        buffer.removeAll()
        countBacklog()
    }

    /// Waits until all is written, but only briefly past the limit, the command's timeout or a signal to stop.
    package func drain(until limit: Microseconds = .latest) {
        flush()
        while isBlocked {
            let now = monotonicNow()
            if Signals.isStopping { Self.deadline = min(Self.deadline, now) }
            if now > min(limit, Self.deadline) + Self.grace { failure = SystemFailure(code: ETIMEDOUT) }
            if failure == nil { _ = isReady(descriptor, for: POLLOUT, within: 100 * .millisecond) }
            flush()
        }
    }

    private func writeWhatFits() throws(SystemFailure) {
        guard type == S_IFREG else { return buffer.removeFirst(try BriefWrite.write(buffer.bytes, to: descriptor)) }
        while !buffer.isEmpty {
            buffer.removeFirst(try checked { Glibc.write(descriptor, buffer.bytes.baseAddress, buffer.count) })
        }
    }

    private func countBacklog() {
        backlog = (buffer.count + Self.bytesPerItem - 1) / Self.bytesPerItem
        if isBlocked || room != nil { awaitRoom() }
    }

    private func awaitRoom() {
        guard isBlocked, let loop else { return room = nil }
        guard room == nil else { return }
        room = try? RoomWatch(descriptor, on: loop) { [unowned self] in flush() }
    }

    /// This fails, harmlessly, on anything but a file.
    private func takeBack(_ count: Int) {
        var status = stat()
        let end = lseek(descriptor, 0, SEEK_CUR)
        // Whatever another program has appended since must stay.
        guard count > 0, fstat(descriptor, &status) == 0, status.st_size == end else { return }
        if ftruncate(descriptor, end - off_t(count)) == 0 { lseek(descriptor, 0, SEEK_END) }
    }
}

/// Watches a copy of the descriptor, since epoll takes each number only once.
private final class RoomWatch {
    private let copy: Descriptor
    private var watch: EventLoop.Watch?

    init(_ descriptor: Int32, on loop: EventLoop, _ handler: @escaping () -> Void) throws(SystemFailure) {
        copy = try Descriptor { fcntl(descriptor, F_DUPFD_CLOEXEC, 0) }
        watch = try loop.watch(copy.number, for: .writable) { _ in handler() }
    }

    deinit { watch = nil }
}
