import Foundation
import KeybusAPI
import KeybusCore
import Testing

@Suite struct AlertScreenTests {
    let service: Served
    let scratch = Scratch()

    init() throws { service = try Served.idle() }

    private func open(_ arguments: String, columns: Int, rows: Int = 30, prefix: String = "") throws -> Terminal {
        let script = try scratch.write(
            """
            before=$(stty -g)
            \(prefix) sh -c 'echo $$ >\(scratch["pid"]); exec "$@"' - \(Project.keybus) alert --socket \(service.socket) \(arguments)
            status=$?
            [ "$before" = "$(stty -g)" ] && echo "restored $status"
            read -r line; echo "next:$line:"; read -r line
            """.utf8)
        return try Terminal(running: "sh " + script, columns: columns, rows: rows)
    }

    /// Waits for a box whose every line has the same width, by Python's own Unicode tables.
    @discardableResult private func box(on terminal: Terminal, fitting columns: Int) throws -> [String] {
        var lines: [String] = []
        try terminal.screen { screen in
            lines = screen.split(separator: "\n").map(String.init)
            guard lines.count > 4, lines[0].trimmed.hasPrefix("┌"), lines.last?.hasSuffix("┘") == true,
                lines.dropFirst().dropLast().allSatisfy({ $0.trimmed.hasPrefix("│") && $0.hasSuffix("│") })
            else { return false }
            let measure = """
                import sys, unicodedata as u
                print(*{sum(0 if u.combining(c) else 2 if u.east_asian_width(c) in "WF" else 1 for c in line) for line in sys.argv[1:]})
                """
            guard let python = try? Child([Project.python, "-c", measure] + lines), (try? python.wait()) == 0 else {
                return false
            }
            return Int(python.output.trimmed).map { $0 <= columns } == true
        }
        return lines
    }

    @Test func theBoxIsWholeAtEveryWidthAndAfterAResize() throws {
        let terminal = try open(
            "'領収書を印刷しますか？ 🧾 Cafe\u{301}' --message '\(String(repeating: "Lorem 日本語のテキスト ipsum 🎉 ", count: 4))' "
                + "--cancel 'Not just now' --button 'Send by e-mail' --button Print --timeout 600", columns: 100)
        let wide = try box(on: terminal, fitting: 100)
        #expect(wide.contains { $0.contains("[  Not just now  ]  [  Send by e-mail  ]  [> Print <]") })
        #expect(wide.contains { $0.contains(" s left") })
        try terminal.tmux("resize-window", "-x", "32", "-y", "30")
        let narrow = try box(on: terminal, fitting: 32)
        #expect(narrow.count { $0.contains("[") } == 3)
        #expect(narrow.joined().count { $0 == "🎉" } == 4)
    }

    @Test func aShortTerminalKeepsTheFocusInView() throws {
        let buttons = (1...16).map { "--button 'Choice number \($0)'" }.joined(separator: " ")
        let terminal = try open(
            "Pick --message '\(String(repeating: "word ", count: 300))' \(buttons) --default 'Choice number 9'",
            columns: 32, rows: 10)
        let lines = try box(on: terminal, fitting: 32)
        #expect(lines[1].contains("Pick") && lines.contains { $0.contains("[> Choice number 9") })
    }

    @Test func aPromptScrollsItsFieldAndShowsEachButtonsKey() throws {
        let typing = try Served(playing: String(repeating: "a ", count: 40) + "x y z @9999 f1", speed: "20")
        let terminal = try Terminal(
            running: "\(Project.keybus) prompt Name --key f1=Cancel --socket \(typing.socket)", columns: 24, rows: 14)
        try terminal.screen(with: "xyz█")
        let lines = try box(on: terminal, fitting: 24)
        #expect(lines.contains { $0.contains("│ …aaa") } && lines.contains { $0.contains("Cancel (f1)") })
    }

    @Test func itFallsBackToASCII() throws {
        let screen = try open("'Café ☕'", columns: 60, prefix: "LC_ALL=C").screen(with: "+\n\n")
        #expect(screen.allSatisfy { $0.isASCII } && screen.contains("| Caf? ?") && screen.contains("[> OK <]"))
    }

    @Test(arguments: [nil, SIGTERM, SIGHUP, SIGINT])
    func theTerminalIsRestoredAndTheAnswersKeyIsGone(signal: Int32?) throws {
        let terminal = try open("Sure?", columns: 60)
        try terminal.screen(with: "[> OK <]")
        try terminal.type("Escape", "x", "Enter")
        if let signal {
            kill(try #require(pid_t(text(of: scratch["pid"]).trimmed)), signal)
        } else {
            _ = try service.call("DismissAlert", #"{"id":1,"index":1}"#)
        }
        #expect(try !terminal.screen(with: "restored \(signal.map { 128 + $0 } ?? 0)").contains("│"))
        #expect(try terminal.tmux("display", "-p", "#{cursor_flag} #{alternate_on}").trimmed == "1 0")
        try terminal.type("mine", "Enter")
        #expect(try terminal.screen(with: "next:").contains("next:mine:"))
    }

    @Test(arguments: [0, 1])
    func twoAlertsShareATerminal(firstToEnd: Int) throws {
        let terminal = try Terminal(running: "sleep 600", columns: 50)
        let (tty, titles) = (try terminal.tmux("display", "-p", "#{pane_tty}").trimmed, ["Lower", "Upper"])
        let modes = try shell("stty -g -F \(tty)")
        let alerts = try titles.map { title in
            let alert = try service.client("alert", title, "--tty", tty)
            try terminal.screen(with: title)
            return alert
        }
        try alerts[firstToEnd].stop()
        try terminal.screen { $0.contains(titles[1 - firstToEnd]) && !$0.contains("Another alert") }
        #expect(try shell("stty -g -F \(tty)") != modes)
        try alerts[1 - firstToEnd].stop()
        #expect(try shell("stty -g -F \(tty)") == modes)
        try terminal.screen { !$0.contains("│") }
        #expect(try terminal.tmux("display", "-p", "#{cursor_flag} #{alternate_on}").trimmed == "1 0")
    }

    @Test func itDrawsOnAnotherTerminal() throws {
        let terminal = try Terminal(running: "sleep 600", columns: 50)
        let alert = try service.client(
            "alert", "Over here", "--tty", terminal.tmux("display", "-p", "#{pane_tty}").trimmed)
        #expect(try box(on: terminal, fitting: 50)[1].contains("Over here"))
        let cover = try service.ask()
        try withExtendedLifetime((cover, alert)) { _ = try terminal.screen(with: "Another alert is on top") }
        #expect(alert.errors == "")
    }
}
