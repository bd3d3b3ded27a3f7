import KeybusCore

/// A row of the command table.
struct Command: Sendable {
    struct Operands: Sendable {
        let synopsis: String
        var count: ClosedRange<Int> = 1...Int.max
        var completion: Option.Completion = .nothing
        /// True where the first operand starts another program's command line.
        var endOptions: Bool = false
    }

    let name: String
    let summary: String
    let details: String
    /// A list that follows the details, such as the words that an operand may be.
    var terms: [(term: String, text: String)] = []
    var operands: Operands?
    let options: [Option]
    let run: @Sendable (Arguments) throws(KeybusError) -> ExitStatus

    static let all: [Command] = [
        .serve, .monitor, .alert, .prompt, .dismiss, .screen, .wait, .lines, .runBindings, .dedicate, .replay, .record,
        .send,
        .pause,
        .unblock, .gate,
        .list, .status, .check, .reload, .generate,
    ]

    static func named(_ name: String) throws(KeybusError) -> Command {
        if let command = all.first(where: { $0.name == name }) { return command }
        let hint = nearest(to: name, among: all.map(\.name) + ["--help", "--version"]).map { "Did you mean '\($0)'?" }
        throw usageError(
            "Unknown \(name.hasPrefix("-") ? "flag" : "command") '\(name)'. \(hint ?? "'keybus --help' lists the commands.")"
        )
    }

    var syntax: Syntax {
        var syntax = Syntax(program: "keybus " + name, options: options)
        guard let operands else { return syntax }
        syntax.operands = operands.synopsis
        syntax.operandCount = operands.count
        syntax.operandEndsOptions = operands.endOptions
        return syntax
    }

    var synopsis: String { syntax.synopsis }
}
