import Glibc
import KeybusAPI
import KeybusCore
import KeybusSystem

/// The output of `keybus lines`. It writes one line at a time, and moves the cursor file on once that line is delivered.
///
/// With a cursor file, a line in a pipe is delivered only when the program behind the pipe has read it. So a program
/// that dies loses no line that it has not seen.
final class LinePrinter: Reader {
    /// No event tells that a pipe has become empty, so it is looked at, less and less often.
    private static var lookIntervals: ClosedRange<Microseconds> { (.millisecond / 4)...(50 * .millisecond) }

    private(set) var backlog: Int = 0
    private let session: Session
    private let place: CursorFile?
    private let format: (ScannedLine) -> String
    private var linesLeft: Int?
    private var waiting: Queue<Reply> = Queue()
    /// The line that has been written, and is not yet delivered.
    private var written: (text: String, cursor: Cursor?)?
    /// How the stream has ended, while lines still wait.
    private var ending: KeybusError??
    private var lookInterval: Microseconds = 0
    private lazy var lookTimer: Timeline.Timer = session.loop.timeline.timer { [unowned self] in
        advance()
        session.resume()
    }

    /// - Parameter format: Gives what to write for a line, with its terminator.
    init(session: Session, place: CursorFile?, count: Int?, format: @escaping (ScannedLine) -> String) {
        self.session = session
        self.place = place
        self.format = format
        linesLeft = count
        session.output.writesWholeOrNothing = true
    }

    var isWaiting: Bool { written == nil && !session.isOver }

    func receive(_ reply: Reply) {
        waiting.append(reply)
        backlog += reply.item.weight
        if written == nil { advance() }
    }

    func flush() {}

    func end(_ error: KeybusError?) {
        ending = .some(error)
        advance()
    }

    /// The program behind the pipe has gone.
    func handleClosedPipe() {
        if written != nil, isDelivered { settle() }
        if linesLeft == nil { session.finish(.done) } else { session.stop(by: SIGPIPE) }
    }

    /// Leaves the line that is under way either to this reader's program or to the next reader, and never to both.
    func finish() {
        var unwritten = 0
        while let reply = waiting.popFirst() { if case .line = reply.item { unwritten += 1 } }
        if unwritten > 0, place == nil, linesLeft == nil, session.output.failure == nil {
            warn("\(unwritten) lines are dropped, since nobody read standard output. --cursor-file would keep them.")
        }
        guard let line = written else { return }
        if place == nil || isDelivered || (!session.output.isBlocked && !takeBack(line.text)) { return settle() }
        session.output.discard()
    }

    private var unread: Int { place != nil && session.output.isPipe ? Pipe.unreadBytes(in: STDOUT_FILENO) : 0 }
    private var isDelivered: Bool { session.output.failure == nil && !session.output.isBlocked && unread == 0 }

    private func advance() {
        while !session.isOver {
            if let failure = session.output.failure {
                return failure.code == EPIPE ? handleClosedPipe() : session.flush()
            }
            if written != nil {
                guard isDelivered else { return lookAgain() }
                settle()
            } else {
                let reply = waiting.popFirst()
                guard let reply else { return ending.map(session.end) ?? () }
                take(reply)
            }
        }
    }

    private func take(_ reply: Reply) {
        backlog -= reply.item.weight
        if case .dropped(let drop) = reply.item { warn(drop.sentence) }
        guard case .line(var line) = reply.item else { return save(reply.cursor) }
        line.warning.take().map(warn)
        let text = format(line)
        written = (text, reply.cursor)
        lookInterval = Self.lookIntervals.lowerBound
        session.output.write(text)
    }

    private func lookAgain() {
        lookTimer.set(after: lookInterval)
        lookInterval = min(2 * lookInterval, Self.lookIntervals.upperBound)
    }

    private func settle() {
        save(written.take()?.cursor)
        linesLeft? -= 1
        if linesLeft == 0 { session.finish(.done) }
    }

    private func save(_ cursor: Cursor?) {
        do { try place?.save(cursor) } catch { session.fail(error) }
    }

    /// False if the program has begun to read the line. The rest of it then stays in the pipe.
    private func takeBack(_ text: String) -> Bool {
        guard session.output.failure == nil, let found = Pipe.takeUnread(from: STDOUT_FILENO) else { return true }
        let isWhole = found.reversed().starts(with: text.utf8.reversed())
        found.dropLast(isWhole ? text.utf8.count : 0).withUnsafeBytes(session.output.buffer.append)
        session.output.flush()
        return isWhole
    }
}
