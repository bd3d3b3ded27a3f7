import KeybusCore
import KeybusSystem

extension Command {
    static let generate: Command = Command(
        name: "generate", summary: "Print the manual page or a shell's completions",
        details: "They come from the same table as --help. 'make install' and the package put them in place.",
        operands: Operands(
            synopsis: "man|bash|zsh|fish", count: 1...1, completion: .words(["man", "bash", "zsh", "fish"])),
        options: []
    ) { arguments throws(KeybusError) in
        switch arguments.operands[0] {
        case "man": try Output.print(ManualPage.text)
        case "bash": try Output.print(Completions.bash)
        case "zsh": try Output.print(Completions.zsh)
        case "fish": try Output.print(Completions.fish)
        case let other: throw usageError("Cannot generate '\(other)'. Choose man, bash, zsh or fish.")
        }
    }
}
