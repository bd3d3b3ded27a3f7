// Users' text stays text, whether it is shown on a terminal or pasted into a shell.

extension StringProtocol {
    /// The text with terminal controls and direction overrides spelt out, so that showing it runs nothing.
    package var visible: String {
        var result = ""
        for scalar in unicodeScalars {
            if scalar.isTerminalControl {
                let (prefix, width) = scalar.value < 0x100 ? ("\\x", 2) : ("\\u", 4)
                result += prefix + scalar.value.hex(width)
            } else {
                result.unicodeScalars.append(scalar)
            }
        }
        return result
    }

    /// The text as one word of a shell's command, which runs nothing whatever it holds.
    package var shellWord: String {
        let isPlain = !isEmpty && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "@%+=:,./-_".contains($0)) }
        // A control character would be spelt out on its way to the terminal, so the shell has to make it.
        guard visible == self else {
            return #""$(printf '"# + utf8.map { "\\" + String($0, radix: 8).padded(to: 3, before: "0") }.joined()
                + #"')""#
        }
        return isPlain ? String(self) : "'" + unicodeScalars.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }
}

extension Unicode.Scalar {
    package var isTerminalControl: Bool {
        switch value {
        case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x2069: true
        default: false
        }
    }
}
