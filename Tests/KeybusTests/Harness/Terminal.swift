import KeybusCore
import KeybusSystem

/// A real terminal: tmux, on a server of its own.
final class Terminal {
    private let scratch = Scratch()

    init(running command: String = "env PS1='$ ' bash --norc", columns: Int, rows: Int = 30) throws {
        try tmux("-u", "-f", "/dev/null", "new-session", "-d", "-x", "\(columns)", "-y", "\(rows)", command)
    }

    deinit { _ = try? tmux("kill-server") }

    @discardableResult func tmux(_ words: String...) throws -> String { try tmux(words) }
    func type(_ keys: String...) throws { try tmux(["send-keys", "--"] + keys) }

    @discardableResult func screen(with text: String) throws -> String { try screen { $0.contains(text) } }

    @discardableResult func screen(where isReady: (String) -> Bool) throws -> String {
        var screen = ""
        try waitUntil("the screen, which shows:\n\(screen)") {
            screen = try tmux("capture-pane", "-p")
            return isReady(screen)
        }
        return screen
    }

    @discardableResult private func tmux(_ words: [String]) throws -> String {
        let child = try Child(["tmux", "-S", scratch["socket"]] + words)
        try child.wait()
        return child.output
    }
}
