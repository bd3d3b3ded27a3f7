// The options as words: the flags of `lines`, of `dedicate` and of a `line` in a bindings file.

extension LineOptions.Setting {
    package var flag: String { Dialect.command.option(name) }

    package var repeats: Bool {
        switch slot {
        case .texts, .mappings: true
        case .flag, .seconds, .text: false
        }
    }

    package var takesValue: Bool { if case .flag = slot { false } else { true } }

    /// The words that `read` would take to set it as it is in these options.
    package func words(in options: LineOptions) -> [String] { words(in: options, escapesControls: true) }

    func words(in options: LineOptions, escapesControls: Bool) -> [String] {
        // A NUL can't stand in an argument, and the other controls can't be read in a message.
        func escaped(_ text: String) -> String {
            text.unicodeScalars.map {
                $0 == "\\" ? "\\\\" : escapesControls && $0.value < 0x20 ? "\\x" + $0.value.hex(2) : String($0)
            }.joined()
        }
        return switch slot {
        case .flag(let path): options[keyPath: path] == true ? [""] : []
        case .seconds(let path): options[keyPath: path].map { [$0.secondsText] } ?? []
        case .text(let path): options[keyPath: path].map { [escaped($0)] } ?? []
        case .texts(let path): options[keyPath: path] ?? []
        case .mappings(let path):
            (options[keyPath: path] ?? []).map { $0.key + "=" + escaped($0.text) }
        }
    }

    /// Takes the word that follows the flag.
    package func read(_ word: String, into options: inout LineOptions) throws(KeybusError) {
        switch slot {
        case .flag(let path): options[keyPath: path] = true
        case .seconds(let path):
            guard let span = Microseconds(text: word) else {
                throw fault("takes seconds, from 0 to \(Limit.seconds.value), not '\(word)'")
            }
            options[keyPath: path] = span
        case .text(let path): options[keyPath: path] = try unescaped(word)
        case .texts(let path): options[keyPath: path] = (options[keyPath: path] ?? []) + [word]
        case .mappings(let path):
            let scalars = word.unicodeScalars
            guard let sign = scalars.firstIndex(of: "=") else { throw fault("takes \(placeholder), not '\(word)'") }
            let mapping = LineOptions.Mapping(
                key: String(scalars[..<sign]), text: try unescaped(String(scalars[sign...].dropFirst())))
            options[keyPath: path] = (options[keyPath: path] ?? []) + [mapping]
        }
    }

    /// Reads `\n`, `\r`, `\t`, `\xNN` and `\\`.
    private func unescaped(_ text: String) throws(KeybusError) -> String {
        let escapes: [Unicode.Scalar?: Unicode.Scalar] = ["n": "\n", "r": "\r", "t": "\t", "\\": "\\"]
        var result = String.UnicodeScalarView()
        var rest = text.unicodeScalars[...]
        while let scalar = rest.popFirst() {
            guard scalar == "\\" else {
                result.append(scalar)
                continue
            }
            let letter = rest.popFirst()
            if let escape = escapes[letter] {
                result.append(escape)
            } else if letter == "x", rest.prefix(2).count(where: \.properties.isASCIIHexDigit) == 2,
                let code = UInt8(String(rest.prefix(2)), radix: 16)
            {
                result.append(Unicode.Scalar(code))
                rest = rest.dropFirst(2)
            } else {
                throw fault("has a bad escape in '\(text)'. Write \\n, \\r, \\t, \\xNN or \\\\")
            }
        }
        return String(result)
    }

    private func fault(_ cause: String) -> KeybusError { KeybusError(.invalidArgument, "\(flag) \(cause).") }
}
