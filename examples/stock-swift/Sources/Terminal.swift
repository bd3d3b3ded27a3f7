import Keybus

/// A stock terminal. A scan counts one more of an item, an unknown item can be added, and F1 undoes the last scan.
@main struct Terminal {
    let keyboard: Keyboard
    let say: @Sendable (String) -> Void
    var stock: [String: Int] = ["4006381333931": 12, "5000112637922": 3]
    /// Each scanned code, with its count before that scan. An item that was unknown has none.
    var history: [(code: String, count: Int?)] = []

    static func main() async throws {
        var terminal = Terminal(keyboard: try Keyboard()) { print($0) }
        try await terminal.run()
    }

    mutating func run() async throws {
        for try await input in keyboard.inputs(chords: ["f1"]) {
            switch input {
            case .line(let line): await count(line.text)
            case .chord: undo()
            case .drop: say("Scan that again")
            }
        }
    }

    private mutating func count(_ code: String) async {
        let count = if let known = stock[code] { known + 1 } else { await askForQuantity(of: code) }
        guard let count else { return say("\(code) was not added") }
        history.append((code, stock[code]))
        store(count, of: code)
    }

    private mutating func undo() {
        guard let last = history.last else { return say("Nothing to undo") }
        history.removeLast()
        store(last.count, of: last.code)
    }

    private mutating func store(_ count: Int?, of code: String) {
        stock[code] = count
        say(count.map { "\(code): \($0)" } ?? "\(code) was removed")
    }

    private func askForQuantity(of code: String) async -> Int? {
        do {
            let question = Alert("Add this item?", message: code, buttons: [.cancel("No"), .init("Add")])
            guard try await keyboard.present(question, onChange: draw).button == "Add" else { return nil }
            let answer = try await keyboard.prompt(Alert("How many?"), digits: true, maxLength: 4, onChange: draw)
            return answer.text.flatMap { Int($0) }
        } catch {
            print(error)
            return nil
        }
    }

    private func draw(_ alert: Alert.Snapshot) {
        let buttons = alert.buttons.enumerated().map { $0 == alert.focus ? "[\($1)]" : $1 }
        print(alert.title, alert.retry ? "Type it again." : alert.text ?? "", buttons.joined(separator: " "))
    }
}
