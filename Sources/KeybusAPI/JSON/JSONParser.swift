import KeybusCore

extension JSON {
    /// Nil unless the bytes are one JSON value in valid UTF-8, nested no deeper than the limit.
    package init?(parsing bytes: UnsafeRawBufferPointer) {
        var parser = JSONParser(bytes: bytes)
        guard let value = parser.value(depth: 0), parser.peek() == nil else { return nil }
        self = value
    }
}

private struct JSONParser {
    let bytes: UnsafeRawBufferPointer
    var index: Int = 0

    /// The next byte that is not white space.
    mutating func peek() -> UInt8? {
        while index < bytes.count,
            bytes[index] == 0x20 || bytes[index] == 0x09 || bytes[index] == 0x0A || bytes[index] == 0x0D
        {
            index += 1
        }
        return index < bytes.count ? bytes[index] : nil
    }

    mutating func value(depth: Int) -> JSON? {
        guard depth < Limit.nesting.value, let first = peek() else { return nil }
        switch Unicode.Scalar(first) {
        case "\"": return string().map(JSON.string)
        case "t": return skip("true") ? .bool(true) : nil
        case "f": return skip("false") ? .bool(false) : nil
        case "n": return skip("null") ? .null : nil
        case "[": return list(until: "]") { $0.value(depth: depth + 1) }.map(JSON.array)
        case "{": return list(until: "}") { $0.member(depth: depth + 1) }.map(JSON.object)
        default: return number()
        }
    }

    private mutating func skip(_ word: String) -> Bool {
        guard bytes[index...].starts(with: word.utf8) else { return false }
        index += word.utf8.count
        return true
    }

    private mutating func skip(mark: Unicode.Scalar) -> Bool {
        guard peek() == UInt8(ascii: mark) else { return false }
        index += 1
        return true
    }

    private mutating func list<Item>(until closer: Unicode.Scalar, item: (inout JSONParser) -> Item?) -> [Item]? {
        index += 1
        var items: [Item] = []
        if skip(mark: closer) { return items }
        repeat {
            guard let next = item(&self) else { return nil }
            items.append(next)
        } while skip(mark: ",")
        return skip(mark: closer) ? items : nil
    }

    private mutating func member(depth: Int) -> JSON.Member? {
        guard let name = string(), skip(mark: ":"), let value = value(depth: depth) else { return nil }
        return JSON.Member(name, value)
    }

    private mutating func digits() -> Bool {
        let start = index
        while index < bytes.count, bytes[index] &- 0x30 < 10 { index += 1 }
        return index > start
    }

    private mutating func number() -> JSON? {
        let start = index
        _ = skip("-")
        guard skip("0") || digits(), !skip(".") || digits() else { return nil }
        if skip("e") || skip("E") {
            _ = skip("+") || skip("-")
            guard digits() else { return nil }
        }
        let text = String(decoding: bytes[start..<index], as: UTF8.self)
        return Int64(text).map(JSON.integer) ?? Double(text).map(JSON.number)
    }

    private mutating func string() -> String? {
        guard skip(mark: "\"") else { return nil }
        var utf8: [UInt8] = []
        while index < bytes.count, bytes[index] >= 0x20 {
            let byte = bytes[index]
            index += 1
            if byte == 0x22 { return String(validating: utf8, as: UTF8.self) }
            if byte != 0x5C {
                utf8.append(byte)
            } else if let scalar = escape() {
                utf8 += scalar.utf8
            } else {
                return nil
            }
        }
        return nil
    }

    private mutating func escape() -> Unicode.Scalar? {
        guard index < bytes.count else { return nil }
        let letter = Unicode.Scalar(bytes[index])
        index += 1
        switch letter {
        case "\"", "\\", "/": return letter
        case "b": return "\u{8}"
        case "f": return "\u{C}"
        case "n": return "\n"
        case "r": return "\r"
        case "t": return "\t"
        case "u":
            guard let unit = codeUnit() else { return nil }
            guard (0xD800..<0xDC00).contains(unit) else { return Unicode.Scalar(unit) }
            guard skip("\\u"), let trail = codeUnit(), (0xDC00..<0xE000).contains(trail) else { return nil }
            return Unicode.Scalar(0x10000 + (unit - 0xD800) << 10 + (trail - 0xDC00))
        default: return nil
        }
    }

    private mutating func codeUnit() -> UInt32? {
        guard index + 4 <= bytes.count, bytes[index] >= 0x30 else { return nil }
        index += 4
        return UInt32(String(decoding: bytes[index - 4..<index], as: UTF8.self), radix: 16)
    }
}
