/// A flag of the command line. `--help`, the manual page and the completions all come from these.
package struct Option: Equatable, Sendable {
    /// What a shell can offer for a value.
    package enum Completion: Equatable, Sendable {
        case nothing, file, key
        case words([String])
    }

    package static let help: Option = Option(name: "help", letter: "h", help: "Show this help")
    package static let version: Option = Option(name: "version", letter: "V", help: "Show the version")

    package let name: String
    package let letter: Character?
    /// The name of its value. Nil for a switch.
    package let value: String?
    package let completion: Completion
    package let repeats: Bool
    package let help: String

    package init(
        name: String, letter: Character? = nil, value: String? = nil, completion: Completion = .nothing,
        repeats: Bool = false, help: String
    ) {
        self.name = name
        self.letter = letter
        self.value = value
        self.completion = completion
        self.repeats = repeats
        self.help = help
    }

    package var flag: String { "--" + name }
    package var synopsis: String { (letter.map { "-\($0), " } ?? "") + flag + (value.map { " " + $0 } ?? "") }

    /// A command may describe a flag in its own words.
    package static func == (left: Option, right: Option) -> Bool { left.name == right.name }

    package func saying(_ help: String) -> Option {
        Option(name: name, letter: letter, value: value, completion: completion, repeats: repeats, help: help)
    }
}
