import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusSystem

extension Command {
    private static let scanEnd: Option = Option(
        name: "end", value: "KEY", completion: .key, help: "End a scan with this key in place of Enter, or with none")

    static let send: Command = Command(
        name: "send", summary: "Take one step on the test keyboard",
        details: "It needs the service of 'keybus serve --test'. An alert is printed as JSON. The steps are:",
        terms: TestStep.Kind.allCases.map { ($0.synopsis, $0.summary) },
        operands: Operands(synopsis: "STEP...", completion: .words(TestStep.Kind.allCases.map(\.rawValue))),
        options: [.socket, scanEnd]
    ) { arguments throws(KeybusError) in
        var step = try TestStep(words: arguments.operands)
        step.end = arguments.value(scanEnd)
        guard step.end == nil || step.kind == .scan else { throw usageError("--end is for a scan. Leave it out.") }
        let backend = RemoteBackend(socket: arguments.value(.socket) ?? UnixSocket.defaultPath, loop: try EventLoop())
        return try Output.print(backend.take(step).map { $0.text + "\n" } ?? "")
    }
}

extension TestStep {
    fileprivate init(words: [String]) throws(KeybusError) {
        guard let kind = Kind(rawValue: words[0]) else {
            let names = Kind.allCases.map(\.rawValue)
            let hint = nearest(to: words[0], among: names).map { "Did you mean '\($0)'?" }
            throw usageError("Unknown step '\(words[0])'. \(hint ?? "The steps are \(names.joined(separator: ", ")).")")
        }
        self.init(kind)
        let rest = Array(words.dropFirst())
        func only<Value>(_ convert: (String) -> Value?) throws(KeybusError) -> Value {
            guard rest.count == 1, let value = convert(rest[0]) else { throw kind.misuse(rest) }
            return value
        }
        switch kind {
        case .press: chords = rest
        case .type, .scan: text = try only { $0 }
        case .wait: span = try only { Microseconds(text: $0) }
        case .unplug, .plug, .overflow: device = try only(Device.init)
        case .listener where !rest.isEmpty: count = try only { Int($0) }
        case .listener, .restart, .alert, .top: if !rest.isEmpty { throw kind.misuse(rest) }
        }
    }
}

extension TestStep.Kind {
    fileprivate var synopsis: String {
        switch self {
        case .press: "press CHORD..."
        case .type, .scan: "\(rawValue) TEXT"
        case .wait: "wait SECONDS"
        case .unplug, .plug, .overflow: "\(rawValue) keyboard|scanner"
        case .listener: "listener [N]"
        case .restart, .alert, .top: rawValue
        }
    }

    fileprivate func misuse(_ words: [String]) -> KeybusError {
        let problem =
            words.isEmpty ? "An argument is missing" : "'\(words.joined(separator: " "))' doesn't fit this step"
        let advice =
            words.count > 1 && (self == .type || self == .scan) ? ", with quotes around a text that has blanks" : ""
        return usageError("\(problem). Usage: keybus send \(synopsis)\(advice)")
    }
}
