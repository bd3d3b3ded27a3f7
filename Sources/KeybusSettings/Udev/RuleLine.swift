import KeybusCore

/// One rule of a udev file, read by udev's grammar: `KEY{attribute}=="value", KEY="value"`.
struct RuleLine {
    struct Token: Equatable {
        let key: String
        let attribute: String?
        let operation: String
        let value: String
        /// As it is written.
        let text: String

        var name: String { key + (attribute.map { "{\($0)}" } ?? "") }
        var isCondition: Bool { operation == "==" || operation == "!=" }
    }

    private typealias Bytes = ArraySlice<UInt8>

    private static var operations: [String] { ["==", "!=", "+=", "-=", ":=", "="] }

    /// The number of its first row in the file.
    let number: Int
    let text: String
    /// The tokens ahead of the first one that udev can't read.
    private(set) var tokens: [Token] = []
    /// What udev can't read. It then drops the whole rule.
    private(set) var syntaxError: String?

    /// The rules of a file. A backslash at the end of a row joins the next row to it, and comments between don't count.
    static func all(in file: String) -> [RuleLine] {
        var lines: [RuleLine] = []
        var open: (number: Int, bytes: [UInt8])?
        for (index, row) in rows(of: file).enumerated() where row.first != UInt8(ascii: "#") {
            var line = open ?? (index + 1, [])
            open = nil
            let isContinued = row.last == UInt8(ascii: "\\")
            line.bytes += row.dropLast(isContinued ? 1 : 0)
            if isContinued {
                open = line
            } else if !line.bytes.isEmpty {
                lines.append(RuleLine(line.bytes, number: line.number))
            }
        }
        guard let open else { return lines }
        var last = RuleLine(open.bytes, number: open.number)
        last.syntaxError = "the file ends behind its backslash. Take the backslash out"
        return lines + [last]
    }

    private init(_ bytes: [UInt8], number: Int) {
        self.number = number
        text = String(decoding: bytes, as: UTF8.self)
        var rest = bytes[...]
        do {
            while true {
                rest = rest.drop { Self.isBlank($0) || $0 == UInt8(ascii: ",") }
                if rest.isEmpty { return }
                tokens.append(try Self.readToken(from: &rest))
            }
        } catch {
            syntaxError = error.description
        }
    }

    private static func rows(of file: String) -> [Bytes] {
        var (rows, rest) = ([Bytes](), Array(file.utf8)[...])
        while !rest.isEmpty {
            let row = rest.prefix { $0 != 0x0A && $0 != 0x0D }
            rows.append(row.drop(while: isBlank))
            rest = rest.dropFirst(row.count)
            rest = rest.dropFirst(rest.starts(with: [0x0D, 0x0A]) ? 2 : 1)
        }
        return rows
    }

    private static func readToken(from rest: inout Bytes) throws(KeybusError) -> Token {
        let start = rest
        guard rest.first != UInt8(ascii: "#") else {
            throw fault("a comment follows it. Put the comment on a line of its own")
        }
        let key = string(rest.prefix { (0x41...0x5A).contains($0 & ~0x20) || $0 == UInt8(ascii: "_") })
        guard !key.isEmpty else { throw fault(describeStray(rest)) }
        rest = rest.dropFirst(key.utf8.count)
        var attribute: String?
        if rest.first == UInt8(ascii: "{") {
            guard let end = rest.firstIndex(of: UInt8(ascii: "}")) else {
                throw fault("the { of \(key) has no }. Add it")
            }
            attribute = string(rest[..<end].dropFirst())
            rest = rest[end...].dropFirst()
        }
        let name = string(start[..<rest.startIndex].prefix(100))
        rest = rest.drop(while: isBlank)
        guard let operation = operations.first(where: { [rest] in rest.starts(with: $0.utf8) }) else {
            throw fault("no == or = follows \(name). Write it as in \(name)==\"value\"")
        }
        rest = rest.dropFirst(operation.utf8.count).drop(while: isBlank)
        let value = try readValue(of: name, from: &rest)
        return Token(
            key: key, attribute: attribute, operation: operation, value: value, text: string(start[..<rest.startIndex]))
    }

    /// Ahead of the quotes, `e` turns C's escapes on, and from systemd 257 on `i` makes a pattern take any case.
    private static func readValue(of name: String, from rest: inout Bytes) throws(KeybusError) -> String {
        let (quote, backslash) = (UInt8(ascii: "\""), UInt8(ascii: "\\"))
        guard let mark = ["", "e", "i", "ei", "ie"].first(where: { [rest] in rest.starts(with: ($0 + "\"").utf8) })
        else {
            throw fault("the value of \(name) is not in plain double quotes. Write it as in \"value\"")
        }
        rest = rest.dropFirst(mark.count + 1)
        var value: [UInt8] = []
        while let byte = rest.first {
            rest = rest.dropFirst()
            if byte == quote { return string(value[...]) }
            if byte == backslash, let next = rest.first, next == quote || (next == backslash && mark.contains("e")) {
                value.append(next)
                rest = rest.dropFirst()
            } else {
                value.append(byte)
            }
        }
        throw fault("the value of \(name) has no closing quote. Add it")
    }

    private static func describeStray(_ rest: Bytes) -> String {
        let character = string(rest.prefix(4)).unicodeScalars.first ?? " "
        if ByteOrderMark.removed(from: String(character)).isEmpty {
            return "it has a byte order mark. Save the file as UTF-8 with none"
        }
        if character == "\\" { return "text or a blank follows a backslash. A backslash must end its line" }
        let shown = character.isASCII ? "'\(character)'" : "the character U+\(character.value.hex(4).uppercased())"
        return "\(shown) stands where a key should. Check the quotes ahead of it, or take it out"
    }

    private static func isBlank(_ byte: UInt8) -> Bool { byte == 0x20 || byte == 0x09 }
    private static func string(_ bytes: Bytes) -> String { String(decoding: bytes, as: UTF8.self) }
    private static func fault(_ cause: String) -> KeybusError { KeybusError(.invalidArgument, cause) }
}
