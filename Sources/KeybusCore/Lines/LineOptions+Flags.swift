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
    package func words(in options: LineOptions) -> [String] {
        switch slot {
        case .flag(let path): options[keyPath: path] == true ? [""] : []
        case .seconds(let path): options[keyPath: path].map { [$0.secondsText] } ?? []
        case .text(let path): options[keyPath: path].map { [$0] } ?? []
        case .texts(let path): options[keyPath: path] ?? []
        case .mappings(let path):
            (options[keyPath: path] ?? []).map { mapping in
                mapping.key + "=" + mapping.text.unicodeScalars.map { $0 == "\\" ? "\\\\" : String($0) }.joined()
            }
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
        case .text(let path): options[keyPath: path] = word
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
                throw fault("has a bad escape in '\(text)'. Write \\n, \\t, \\xNN or \\\\")
            }
        }
        return String(result)
    }

    private func fault(_ cause: String) -> KeybusError { KeybusError(.invalidArgument, "\(flag) \(cause).") }
}

extension LineOptions {
    /// What is allowed, but most likely not what was meant.
    package var caveat: String? {
        guard let scalars = prefix?.unicodeScalars,
            zip(scalars, scalars.dropFirst()).contains(where: { $0 == ("\\", "x") })
        else { return nil }
        return #"--prefix is taken as it is written, so its \x is a backslash and an x. To give a byte such as STX, "#
            + #"let the shell write it: --prefix "$(printf '\002')". 'keybus dedicate' takes that too, for every reader."#
    }
}
