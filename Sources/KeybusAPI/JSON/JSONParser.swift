import KeybusCore

extension JSON {
    /// Nil unless the bytes are one JSON value in valid UTF-8, nested no deeper than the limit.
    /// - Parameter guardsSecrets: Reads what may be a secret into memory that is wiped afterwards.
    package init?(parsing bytes: UnsafeRawBufferPointer, guardsSecrets: Bool = false) {
        var parser = JSONParser(bytes: bytes, guardsSecrets: guardsSecrets)
        guard let value = parser.value(depth: 0), parser.peek() == nil else { return nil }
        self = value
    }

    /// Reads a client's request, which may hold a secret.
    /// - Parameter name: What a refusal calls the request.
    package init(request bytes: UnsafeRawBufferPointer, named name: String) throws(Refusal) {
        var parser = JSONParser(bytes: bytes, guardsSecrets: true)
        let value = parser.value(depth: 0)
        guard !parser.isTooDeep else {
            let limit = Limit.nesting
            throw .invalidParameter(name, advice: "The call is past the limit of \(limit.value) \(limit.what).")
        }
        guard let value, value.members != nil, parser.peek() == nil else {
            throw .invalidParameter(name, advice: "The whole call must be one JSON object in UTF-8.")
        }
        self = value
    }
}

private struct JSONParser {
    let bytes: UnsafeRawBufferPointer
    let guardsSecrets: Bool
    var index: Int = 0
    var isTooDeep: Bool = false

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
        isTooDeep = depth >= Limit.nesting.value
        guard !isTooDeep, let first = peek() else { return nil }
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
        guard let name = string(), skip(mark: ":") else { return nil }
        let isSecret = guardsSecrets && JSON.mayBeSecret(name) && peek() == UInt8(ascii: "\"")
        return (isSecret ? secret().map(JSON.typed) : value(depth: depth)).map { JSON.Member(name, $0) }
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
        var utf8: [UInt8] = []
        let isWhole = readString { utf8.append($0) }
        return isWhole ? String(validating: utf8, as: UTF8.self) : nil
    }

    /// Reads the string twice, since a buffer that grew would leave copies behind.
    private mutating func secret() -> TypedText? {
        var (scout, size) = (self, 0)
        _ = scout.readString { _ in size += 1 }
        let text = TypedText(capacity: size)
        let isWhole = readString { text.append($0) }
        return isWhole && text.allScalars { _ in true } ? text : nil
    }

    /// Hands over the bytes of a string, and says whether it had its end.
    private mutating func readString(into append: (UInt8) -> Void) -> Bool {
        guard skip(mark: "\"") else { return false }
        while index < bytes.count, bytes[index] >= 0x20 {
            let byte = bytes[index]
            index += 1
            switch byte {
            case 0x22: return true
            case 0x5C:
                guard let scalar = escape() else { return false }
                for unit in scalar.utf8 { append(unit) }
            default: append(byte)
            }
        }
        return false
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
