import KeybusTesting
import Testing

@testable import stock

@Suite(.timeLimit(.minutes(1))) final class TerminalTests {
    let pens: String = "4006381333931"
    let cola: String = "5000112637922"
    let new: String = "96385074"

    let test: TestKeyboard
    let terminal: Task<Void, any Error>
    var screen: AsyncStream<String>.Iterator

    init() async throws {
        // The terminal gets only the rights that it has on the box.
        test = try TestKeyboard(
            member: true, grants: String(#filePath.dropLast("Tests/TerminalTests.swift".count)) + "grants")
        let (lines, writer) = AsyncStream<String>.makeStream()
        screen = lines.makeAsyncIterator()
        terminal = Task { [keyboard = test.keyboard] in
            var terminal = Terminal(keyboard: keyboard) { writer.yield($0) }
            try await terminal.run()
        }
        try await test.listener()
    }

    deinit { terminal.cancel() }

    func expect(_ lines: String...) async {
        for line in lines { #expect(await screen.next() == line) }
    }

    @Test func f1UndoesTheScanBeforeItEvenWhileAQuestionIsOpen() async throws {
        try await test.scan(new)
        #expect(try await test.alert().message == new)
        try await test.scan(pens)
        try await test.press("f1")
        try await test.scan(cola)
        try await test.press("enter")
        #expect(try await test.alert().title == "How many?")
        try await test.type("24\n")
        try await test.press("f1", "f1", "f1")
        await expect(
            "\(new): 24", "\(pens): 13", "\(pens): 12", "\(cola): 4", "\(cola): 3", "\(new) was removed",
            "Nothing to undo")
    }

    @Test func escAddsNothing() async throws {
        try await test.scan(new)
        try await test.alert()
        try await test.press("esc", "f1")
        await expect("\(new) was not added", "Nothing to undo")
    }

    @Test func anUnplugInMidScanCountsNothing() async throws {
        try await test.scan(String(pens.prefix(6)), end: "none")
        try await test.unplug(.scanner)
        try await test.plug(.scanner)
        try await test.scan(pens)
        await expect("Scan that again", "\(pens): 13")
    }

    @Test func anOverflowCountsNothing() async throws {
        try await test.overflow(.scanner)
        try await test.scan(pens)
        await expect("Scan that again", "\(pens): 13")
    }

    @Test func aRestartEndsTheQuestionAndLosesNoScan() async throws {
        try await test.scan(new)
        try await test.alert()
        try await test.restart()
        try await test.scan(pens)
        await expect("\(new) was not added", "\(pens): 13")
        try await test.press("f1")
        await expect("\(pens): 12")
    }
}
