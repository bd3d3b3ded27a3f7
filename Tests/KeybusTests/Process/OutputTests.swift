import Foundation
import KeybusCore
import KeybusSystem
import Testing

/// A named pipe that is read only when the test says so.
final class HeldPipe {
    let path: String
    private let scratch = Scratch()
    private var number: Int32

    init(isFull: Bool = false) throws {
        path = scratch["pipe"]
        try #require(mkfifo(path, 0o600) == 0)
        number = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
        if isFull { fill() }
    }

    deinit { leave() }

    var unread: Int { KeybusSystem.Pipe.unreadBytes(in: number) }

    func fill() { while give(String(repeating: "\n", count: 4096)) {} }

    /// False if the pipe has no room for the text.
    @discardableResult func give(_ text: String) -> Bool { write(number, text, text.utf8.count) > 0 }

    func take() -> String {
        var bytes = [UInt8](repeating: 0, count: 1 << 17)
        let count = read(number, &bytes, bytes.count)
        return String(decoding: bytes.prefix(max(0, count)), as: UTF8.self)
    }

    /// As when the program behind it dies.
    func leave() { close(exchange(&number, with: -1)) }
}

extension Served {
    /// A command with the shell's redirections.
    func client(line: String) throws -> Child {
        try Child(["sh", "-c", "exec $KEYBUS " + line], environment: ["KEYBUS_SOCKET": socket])
    }

    /// Scans these codes on a test service, once so many streams listen.
    func scan(_ codes: String..., for listeners: Int = 1) throws {
        try send("listener", String(listeners))
        for code in codes { try send("scan", code) }
    }
}

@Suite struct OutputTests {
    let scratch = Scratch()

    @Test(arguments: [
        ("lines --count 1", -SIGTERM), ("monitor --count 1", -SIGTERM), ("wait f2", -SIGTERM), ("lines", 0),
        ("monitor", 0), ("wait --follow f2", 0), ("record", 0),
    ]) func aCommandThatIsStoppedBeforeItsResultDoesNotSucceed(line: String, status: Int32) throws {
        let service = try Served.idle()
        let child = try service.client(line: line)
        try service.awaitListeners(1)
        #expect(try child.stop(with: SIGTERM) == status)
    }

    @Test(arguments: ["replay", "record --replay", "lines --replay"])
    func aRecordingThatIsStoppedHalfwayIsNoSuccess(command: String) throws {
        let file = try scratch.recording(of: "1 2 3 enter @9999 f1")
        let child = try Child(["sh", "-c", "exec $KEYBUS \(command) \(file) --speed 1"])
        try waitUntil("some output") { !child.output.isEmpty }
        #expect(try child.stop(with: SIGTERM) == -SIGTERM)
    }

    @Test(arguments: [("lines --timeout 1", 5), ("wait f2 --timeout 1", 3), ("wait --follow f2 --timeout 1", 3)])
    func aTimeoutDoesNotWaitForAFullPipe(line: String, status: Int32) throws {
        let (service, pipe) = (try Served(playing: "f2 1 2 3 4 enter @9999 f1"), try HeldPipe(isFull: true))
        #expect(try service.client(line: "\(line) >\(pipe.path) 2>&1").wait() == status)
    }

    @Test func aMonitorWhosePipeWasFullCatchesUpAndStopsAtASignal() throws {
        let (service, pipe) = (try Served.test(), try HeldPipe(isFull: true))
        let monitor = try service.client(line: "monitor >\(pipe.path)")
        try service.scan("123")
        try service.send("press", "f2")
        var output = ""
        try waitUntil("the last key") {
            output += pipe.take()
            return output.contains("KEY_F2")
        }
        let stuck = try HeldPipe(isFull: true)
        let other = try service.client(line: "monitor >\(stuck.path)")
        try service.awaitListeners(2)
        #expect(try other.stop(with: SIGTERM) == 0 && monitor.stop(with: SIGTERM) == 0)
    }

    /// A recording stops while its output is full, and nothing but this news starts it again.
    @Test(arguments: [true, false]) func anOutputTellsOfItsProgressWhoeverFlushesIt(isLeftToTheLoop: Bool) throws {
        let (loop, pipe) = (try EventLoop(), try HeldPipe(isFull: true))
        let end = try Descriptor(opening: pipe.path, O_WRONLY)
        let output = Output(end.number)
        var news = 0
        output.loop = loop
        output.onProgress = { news += 1 }
        output.write("key")
        output.flush()
        try #require(output.isBlocked && !pipe.take().isEmpty)
        if !isLeftToTheLoop { output.flush() }
        loop.soon(loop.stop)
        loop.run()
        #expect(news == 1 && !output.isBlocked && pipe.take() == "key")
        _ = consume end
    }

    @Test func aReplayBetweenTwoPipesSleepsWhileItsOutputIsFull() throws {
        let (input, pipe) = (try HeldPipe(), try HeldPipe())
        let replay = try Child(["sh", "-c", "exec $KEYBUS replay - <\(input.path) >\(pipe.path)"])
        input.give(try Keystrokes("f1").evemu)
        try waitUntil("the first key") { pipe.unread > 0 }
        pipe.fill()
        for script in ["@2 f2", "@3 f3", "@4 f4"] {
            _ = try replay.wakeUps { input.give(try Keystrokes(script).eventLines) }
        }
        var output = ""
        try waitUntil("the last key") {
            output += pipe.take()
            return output.contains("KEY_F4")
        }
    }

    @Test func aLineThatFindsNoRoomKeepsNoStopWaiting() throws {
        let (service, pipe) = (try Served.test(), try HeldPipe(isFull: true))
        let command = "lines --cursor-file \(scratch["cursor"])"
        let first = try service.client(line: "\(command) >\(pipe.path)")
        try service.send("listener")
        _ = try first.wakeUps { try service.scan("111") }
        #expect(try first.stop(with: SIGTERM) == 0)
        let second = try service.client(line: "\(command) --count 1")
        #expect(try (second.wait(), second.output) == (0, "111\n"))
    }

    @Test func aProgramThatDiesLosesOnlyTheLineThatItHadRead() throws {
        let (service, pipe) = (try Served.test(), try HeldPipe())
        let command = "lines --cursor-file \(scratch["cursor"])"
        let first = try service.client(line: "\(command) >\(pipe.path)")
        try service.scan("111", "222", "333")
        try waitUntil("a line") { pipe.unread > 0 }
        #expect(pipe.take() == "111\n")
        try waitUntil("the next line") { pipe.unread > 0 }
        pipe.leave()
        #expect(try first.wait() == 0)
        let second = try service.client(line: "\(command) --count 2")
        #expect(try (second.wait(), second.output) == (0, "222\n333\n"))
    }

    @Test func aLineThatIsUnreadAtAStopGoesToTheNextReaderAlone() throws {
        let (service, pipe) = (try Served.test(), try HeldPipe())
        let command = "lines --cursor-file \(scratch["cursor"])"
        let first = try service.client(line: "\(command) >\(pipe.path)")
        try service.scan("111")
        try waitUntil("a line") { pipe.unread > 0 }
        #expect(try first.stop(with: SIGTERM) == 0 && pipe.unread == 0)
        let second = try service.client(line: "\(command) --count 1")
        #expect(try (second.wait(), second.output) == (0, "111\n"))
    }

    @Test func aClosedOutputNeverBecomesTheCursorFile() throws {
        let service = try Served.test()
        let command = "lines --count 1 --cursor-file \(scratch["cursor"])"
        let closed = try service.client(line: "\(command) >&-")
        #expect(try closed.wait() == 3 && closed.errors.contains("which is closed"))
        let warner = try service.client(line: "\(command) --accept gtin 2>&-")
        try service.scan("123", "96385074")
        #expect(try warner.wait() == 0 && warner.output == "96385074\n")
        #expect(Cursor(text: text(of: scratch["cursor"]).trimmed) != nil)
    }

    @Test(arguments: ["2>&-", "2>PIPE", "--tty PIPE", "--tty /dev/full"])
    func anAlertThatCannotBeDrawnTakesNoKey(redirection: String) throws {
        let (service, pipe) = (try Served(playing: "enter @9999 f1"), try HeldPipe(isFull: true))
        let alert = try service.client(line: "alert Wipe? " + redirection.replacing("PIPE", with: pipe.path))
        #expect(try (alert.wait(), alert.output) == (3, ""))
    }
}
