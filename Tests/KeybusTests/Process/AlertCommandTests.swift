import Foundation
import KeybusAPI
import KeybusCore
import Testing

/// `alert`, `prompt`, `dismiss` and `screen`, each with no option beyond the question.
@Suite struct AlertCommandTests {
    let scratch = Scratch()

    @Test(
        arguments: [
            ("alert ? --button Yes --button No", "enter", "No\n", 1),
            ("alert ? --button Yes --button NO", "esc", "NO\n", 1),
            ("alert ? --button Yes --button No", "tab enter", "Yes\n", 0),
            ("alert ? --button no --button cancel", "esc", "cancel\n", 1),
            ("alert ? --button cancel --button no", "enter", "no\n", 1),
            ("alert ? --cancel Later --button No", "enter", "No\n", 0), ("alert ? --button Not", "enter", "Not\n", 0),
            ("prompt ? --button Cancel --button No", "1 enter", "", 1),
            ("alert ?", "l @1.3 s @1.6 enter", "", 5), ("alert ? --key 4=OK", "4 0 0 6 enter", "", 5),
            ("alert ? --key 4=OK", "4", "OK\n", 0), ("prompt ?", "1 @1.3 2 ! @2 5 @2.3 6 @2.6 enter", "", 5),
            ("prompt ? --digits", "1 @1.3 dot @1.6 5 @2 enter @3 2 @3.3 enter", "2\n", 0),
        ] as [(String, String, String, Int32)])
    func theStatusAndTheOutputAreTheAnswer(command: String, script: String, output: String, status: Int32) throws {
        let words = command.split(separator: " ").map(String.init)
        let child = try Child([Project.keybus] + words + ["--replay", scratch.recording(of: script)])
        #expect(try (child.wait(), child.output) == (status, output))
    }

    @Test func offATerminalAPromptSaysThatItAsksAgain() throws {
        let child = try keybus("prompt", "PIN", "--replay", scratch.recording(of: "1 ! @2 enter"))
        #expect(child.errors.components(separatedBy: "Type it again").count == 2)
    }

    @Test func aTextWithNoButtonAnswers() throws {
        let service = try Served.idle()
        let prompt = try service.client("prompt", "PIN")
        try service.awaitAlerts(1)
        #expect(try service.client("dismiss", "--text", "42").wait() == 0)
        #expect(try (prompt.wait(), prompt.output) == (0, "42\n"))
    }

    @Test func theScreenDrawsWhicheverAlertIsOnTop() throws {
        let service = try Served.idle()
        let terminal = try Terminal(running: "\(Project.keybus) screen --socket \(service.socket)", columns: 60)
        let lower = try service.ask(#"{"title":"Lower?","timeout":500}"#)
        #expect(try terminal.screen(with: "Lower?").contains(" s left"))
        let upper = try service.ask(#"{"title":"Upper?","field":"secret"}"#)
        _ = try service.call("EditAlert", #"{"id":2,"append":"123"}"#)
        try terminal.screen { $0.contains("Upper?") && ($0.contains("•••") || $0.contains("***")) }
        _ = try service.call("DismissAlert", #"{"id":2}"#)
        try terminal.screen(with: "Lower?")
        try service.restart()
        try terminal.screen { !$0.contains("Lower?") }
        let later = try service.ask(#"{"title":"Later?"}"#)
        try terminal.screen(with: "Later?")
        withExtendedLifetime((lower, upper, later)) {}
    }
}
