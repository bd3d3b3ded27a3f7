// The options as the value of the udev property KEYBUS_LINES, such as `end=tab accept=gtin aim`.
//
// udev would expand % and $, and a quotation mark would end the value. So ~XX stands for each byte that is not plain.

extension LineOptions {
    /// udev of systemd 252 cuts a longer value short.
    package static var propertyLimit: Limit {
        Limit(
            "bytes in KEYBUS_LINES", 500,
            advice: "These settings are too long for a udev rule. Give the longest to the readers instead.")
    }

    package var property: String {
        let words = Self.settings.flatMap { setting in
            setting.storedWords(in: self).map {
                setting.flag.dropFirst(2) + (setting.takesValue ? "=" + Self.escaped($0) : "")
            }
        }
        return words.joined(separator: " ")
    }

    /// Fails unless a reader could use the options as they are.
    package init(property: String) throws(KeybusError) {
        self.init()
        try explaining { () throws(Refusal) in try Self.propertyLimit.check(property.utf8.count) }
        for word in property.utf8.split(whereSeparator: { $0 == 0x20 || $0 == 0x09 }) {
            let name = String(decoding: word.prefix { $0 != UInt8(ascii: "=") }, as: UTF8.self)
            let value = word.dropFirst(name.utf8.count)
            guard let setting = Self.settings.first(where: { $0.flag == "--" + name }),
                setting.takesValue != value.isEmpty
            else {
                let forms = Self.settings.map { $0.flag.dropFirst(2) + ($0.takesValue ? "=" + $0.placeholder : "") }
                throw KeybusError(
                    .invalidArgument,
                    "'\(String(decoding: word, as: UTF8.self))' is no setting. Write some of: \(forms.joined(separator: " "))."
                )
            }
            try setting.read(stored: Self.unescaped(Array(value.dropFirst())), into: &self)
        }
        _ = try LineRequest(self)
    }

    private static func escaped(_ text: String) -> String {
        text.utf8.map { byte in
            let isPlain = (0x21...0x7D).contains(byte) && !#""'`\$%"#.utf8.contains(byte)
            return isPlain ? String(Unicode.Scalar(byte)) : "~" + byte.hex(2)
        }.joined()
    }

    private static func unescaped(_ bytes: [UInt8]) throws(KeybusError) -> String {
        var result: [UInt8] = []
        var rest = bytes[...]
        while let byte = rest.popFirst() {
            guard byte == UInt8(ascii: "~") else {
                result.append(byte)
                continue
            }
            let digits = String(decoding: rest.prefix(2), as: UTF8.self)
            guard digits.count(where: \.isHexDigit) == 2, let code = UInt8(digits, radix: 16) else {
                throw KeybusError(
                    .invalidArgument, "A ~ needs two hex digits behind it. Write ~7e for the sign itself.")
            }
            result.append(code)
            rest = rest.dropFirst(2)
        }
        guard let text = String(validating: result, as: UTF8.self) else {
            throw KeybusError(.invalidArgument, "Its bytes are no UTF-8. Write the rule with 'keybus dedicate'.")
        }
        return text
    }
}

// In the property, a backslash in the prefix stands for itself, since ~XX can give any byte.
extension LineOptions.Setting {
    fileprivate func storedWords(in options: LineOptions) -> [String] {
        guard case .text(let path) = slot else { return words(in: options, escapesControls: false) }
        return options[keyPath: path].map { [$0] } ?? []
    }

    fileprivate func read(stored word: String, into options: inout LineOptions) throws(KeybusError) {
        guard case .text(let path) = slot else { return try read(word, into: &options) }
        options[keyPath: path] = word
    }
}
