/// A command line, checked against its syntax.
package struct Arguments {
    package private(set) var operands: [String] = []
    private var given: [(option: Option, value: String)] = []

    package init(_ words: ArraySlice<String>, for syntax: Syntax) throws(KeybusError) {
        var words = words
        let known = syntax.options + [.help, .version]
        while let word = words.popFirst() {
            guard word.hasPrefix("-"), word != "-", word != "--" else {
                if word != "--" { operands.append(word) }
                if word == "--" || syntax.operandEndsOptions {
                    operands += words
                    words = []
                }
                continue
            }
            let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
            guard let option = known.first(where: { $0.flag == parts[0] || $0.letter.map { "-\($0)" } == parts[0] })
            else {
                let hint = nearest(to: parts[0], among: known.map(\.flag)).map { "Did you mean '\($0)'?" }
                throw usageError(
                    "Unknown flag '\(parts[0])'. \(hint ?? "'\(syntax.program) --help' lists the flags.")")
            }
            guard let name = option.value else {
                guard parts.count == 1 else {
                    throw usageError("\(option.flag) takes no value. Leave out '=\(parts[1])'.")
                }
                given.append((option, ""))
                continue
            }
            let value = parts.count == 2 ? parts[1] : words.popFirst()
            guard let value else {
                throw usageError("\(option.flag) needs a value: \(option.flag) \(name).")
            }
            guard option.repeats || !has(option) else {
                throw usageError("\(option.flag) is given twice. Give it once.")
            }
            given.append((option, value))
        }
        let count = syntax.operandCount
        guard !has(.help), !has(.version), !count.contains(operands.count) else { return }
        let problem =
            operands.count > count.upperBound
            ? "Unexpected argument '\(operands[count.upperBound])'" : "An argument is missing"
        throw usageError("\(problem). Usage: \(syntax.synopsis)")
    }

    package func has(_ option: Option) -> Bool { given.contains { $0.option == option } }
    package func value(_ option: Option) -> String? { values(option).last }
    package func values(_ option: Option) -> [String] { given.filter { $0.option == option }.map(\.value) }

    /// The arguments without one flag, for a flag that the command reads itself and must not pass on to its source.
    package func without(_ option: Option) -> Arguments {
        var rest = self
        rest.given.removeAll { $0.option == option }
        return rest
    }

    /// The values of a flag such as `--map KEY=TEXT`.
    package func pairs(_ option: Option) throws(KeybusError) -> [(name: String, value: String)] {
        try values(option).map { text throws(KeybusError) in
            guard let sign = text.unicodeScalars.firstIndex(of: "=") else {
                throw usageError("\(option.flag) takes \(option.value ?? ""), not '\(text)'.")
            }
            return (String(text.unicodeScalars[..<sign]), String(text.unicodeScalars[sign...].dropFirst()))
        }
    }

    package func span(_ option: Option) throws(KeybusError) -> Microseconds? {
        try parse(option, as: "seconds, from 0 to \(Limit.seconds.value)") { Microseconds(text: $0) }
    }

    package func positiveNumber(_ option: Option) throws(KeybusError) -> Double? {
        try parse(option, as: "a number above 0") { Double($0).flatMap { $0 > 0 && $0.isFinite ? min($0, 1e9) : nil } }
    }

    package func count(_ option: Option) throws(KeybusError) -> Int? {
        try parse(option, as: "a whole number from 1 up") { Int($0).flatMap { $0 > 0 ? $0 : nil } }
    }

    /// - Parameter expected: What the flag takes, for the message about a value that `convert` refuses.
    package func parse<Value>(_ option: Option, as expected: String, _ convert: (String) -> Value?) throws(KeybusError)
        -> Value?
    {
        try parseAll(option, as: expected, convert).last
    }

    package func parseAll<Value>(_ option: Option, as expected: String, _ convert: (String) -> Value?)
        throws(KeybusError) -> [Value]
    {
        try values(option).map { text throws(KeybusError) in
            guard let value = convert(text) else {
                throw usageError("\(option.flag) takes \(expected), not '\(text)'.")
            }
            return value
        }
    }
}
