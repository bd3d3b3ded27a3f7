import Glibc
import KeybusCore
import KeybusSystem

enum ExitStatus: Int32, CaseIterable {
    case done = 0
    case cancelled = 1
    case usage = 2
    case failure = 3
    case noAnswer = 5

    init(_ error: KeybusError) {
        self = error.code == .invalidArgument ? .usage : error.code == .recordingEnded ? .noAnswer : .failure
    }

    var meaning: String {
        switch self {
        case .done: "done, or a button other than cancel"
        case .cancelled: "cancelled"
        case .usage: "wrong usage"
        case .failure: "failure"
        case .noAnswer: "no answer: a timeout, or the recording ended"
        }
    }
}

@main enum Main {
    static func main() {
        // With these signals ignored, a closed pipe or a file past its size limit makes the write fail, and doesn't
        // kill us.
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
        reserveStandardDescriptors()
        let status: ExitStatus
        do { status = try run(commandWords()) } catch {
            warn(error.description)
            status = ExitStatus(error)
        }
        Warnings.finish()
        // systemd starts the service again at once, so one that can't start would keep a processor busy.
        let isService = commandWords().first == Command.serve.name && environment("NOTIFY_SOCKET") != nil
        if isService, status != .done { sleep(1) }
        exit(status.rawValue)
    }

    private static func run(_ words: [String]) throws(KeybusError) -> ExitStatus {
        guard let first = words.first else {
            Output.standardError.write(Help.overview)
            return .usage
        }
        switch first {
        case "--version", "-V": return try Output.print("keybus \(keybusVersion)\n")
        case "--help", "-h", "help":
            return try Output.print(words.count > 1 ? Help.page(for: Command.named(words[1])) : Help.overview)
        default:
            let command = try Command.named(first)
            let arguments = try Arguments(words.dropFirst(), for: command.syntax)
            if arguments.has(.help) { return try Output.print(Help.page(for: command)) }
            if arguments.has(.version) { return try run(["--version"]) }
            return try command.run(arguments)
        }
    }
}

/// Tells of every fault, and fails if there is one.
func throwLast(of faults: [KeybusError]) throws(KeybusError) {
    for fault in faults.dropLast() { warn(fault.description) }
    if let last = faults.last { throw last }
}
