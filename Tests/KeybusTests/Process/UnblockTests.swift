import Foundation
import Testing

@Suite struct UnblockTests {
    let scratch = Scratch()

    @Test(
        arguments: [
            (nil, 0o600, "No such file"), ("", 0o600, "has no PIN"), (" \r\n", 0o600, "has no PIN"),
            ("4711\n", 0o640, "others can read"), ("4711\n", 0o602, "others can read"),
            ("1\n2\n", 0o600, "several lines"),
            (String(repeating: "1", count: 65), 0o600, "up to 64"), ("4\u{0}7\u{0}", 0o600, "UTF-16"),
        ] as [(String?, mode_t, String)]) func aBadPINFileIsRefused(content: String?, mode: mode_t, cause: String)
        throws
    {
        if let content { chmod(try scratch.write(content.utf8, to: "pin"), mode) }
        let command = try keybus("unblock", "--chord", "f1", "--pin-file", scratch["pin"], "--socket", scratch["none"])
        #expect(try command.wait() == 2 && command.errors.contains(cause), "\(command.errors)")
    }

    @Test(.enabled(if: geteuid() == 0)) func theWaitGoesOnDoublingAfterARestart() throws {
        let service = try Served(playing: "-f1 @1.1 f2 @9999 f1")
        chmod(try scratch.write("4711".utf8, to: "pin"), 0o600)
        let doorkeeper = try service.client("unblock", "--chord", "f2", "--pin-file", scratch["pin"])
        func topAlert() throws -> String { try Caller(service.socket).call("WatchAlerts", more: true).text }
        func tryWrongPIN() throws {
            try waitUntil("the prompt") { try topAlert().contains("Enter the PIN") }
            #expect(try service.client("dismiss", "--text", "1").wait() == 0)
        }
        try tryWrongPIN()
        try service.restart()
        let screen = try Caller(service.socket)
        try waitUntil("the prompt") { try topAlert().contains("Enter the PIN") }
        _ = try screen.call("WatchAlerts", more: true)
        try tryWrongPIN()
        var shown = ""
        while !shown.contains("That PIN is wrong") { shown = try #require(try screen.reply()).text }
        #expect(shown.contains("Wait 6 s") && doorkeeper.isRunning, "\(shown)")
    }
}
