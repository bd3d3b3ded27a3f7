/// The flags and operands that a program, or one of its commands, takes.
package struct Syntax {
    /// What the user types ahead of the flags, such as `keybus lines`.
    package let program: String
    package let options: [Option]
    /// The operands as the usage shows them.
    package var operands: String?
    package var operandCount: ClosedRange<Int> = 0...0
    /// True where the first operand starts another program's command line.
    package var operandEndsOptions: Bool = false

    package init(program: String, options: [Option]) {
        self.program = program
        self.options = options
    }

    package var synopsis: String {
        program + (options.isEmpty ? "" : " [OPTION]...") + (operands.map { " " + $0 } ?? "")
    }
}

package func usageError(_ message: String) -> KeybusError { KeybusError(.invalidArgument, message) }
