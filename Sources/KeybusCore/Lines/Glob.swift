private import Glibc

/// A shell's pattern that matches by characters. The C library's matcher goes by bytes unless the process has a locale.
struct Glob: Sendable {
    private enum Token {
        case anyRun
        /// One character, which is in one of the ranges, or else in none of them.
        case one(of: [ClosedRange<UInt32>], isNegated: Bool)
    }

    private var tokens: [Token] = []

    init(_ pattern: String) {
        var rest = Array(pattern.unicodeScalars)[...]
        while var scalar = rest.popFirst() {
            if scalar == "[", let (token, behind) = Self.bracket(in: rest) {
                tokens.append(token)
                rest = behind
            } else if scalar == "*" || scalar == "?" {
                tokens.append(scalar == "*" ? .anyRun : .one(of: [], isNegated: true))
            } else {
                if scalar == "\\", !rest.isEmpty { scalar = rest.removeFirst() }
                tokens.append(.one(of: [scalar.value...scalar.value], isNegated: false))
            }
        }
    }

    /// How many characters the longest match has.
    var longestMatch: Int { tokens.contains(where: Self.isRun) ? .max : tokens.count }
    var matchesEverything: Bool { tokens.allSatisfy(Self.isRun) }

    /// - Parameter text: Valid UTF-8.
    func matches(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
        var (token, place) = (0, 0)
        // Where to go on if the rest doesn't match: the latest `*` then takes one more character.
        var retry: (token: Int, place: Int)?
        while place < text.count {
            let (scalar, size) = Self.scalar(in: text, at: place)
            switch token < tokens.count ? tokens[token] : nil {
            case .anyRun:
                token += 1
                retry = (token, place)
            case .one(let ranges, let isNegated) where ranges.contains(where: { $0.contains(scalar) }) != isNegated:
                token += 1
                place += size
            default:
                guard let earlier = retry else { return false }
                (token, place) = (earlier.token, earlier.place + Self.scalar(in: text, at: earlier.place).size)
                retry = (token, place)
            }
        }
        return tokens[token...].allSatisfy(Self.isRun)
    }

    private static func isRun(_ token: Token) -> Bool { if case .anyRun = token { true } else { false } }

    private static func scalar(in text: UnsafeBufferPointer<UInt8>, at place: Int) -> (value: UInt32, size: Int) {
        var (decoder, bytes) = (UTF8(), text[place...].makeIterator())
        guard case .scalarValue(let scalar) = decoder.decode(&bytes) else { return (0xFFFD, 1) }
        return (scalar.value, UTF8.width(scalar))
    }

    /// Reads what follows a `[`. Nil if it is never closed, and so stands for itself.
    private static func bracket(in text: ArraySlice<Unicode.Scalar>) -> (Token, ArraySlice<Unicode.Scalar>)? {
        let isNegated = text.first == "!" || text.first == "^"
        var rest = text.dropFirst(isNegated ? 1 : 0)
        var ranges: [ClosedRange<UInt32>] = []
        let first = rest.startIndex
        func member() -> UInt32? {
            if rest.first == "\\" { rest.removeFirst() }
            return rest.popFirst()?.value
        }
        while rest.first != "]" || rest.startIndex == first {
            if let (members, behind) = characterClass(in: rest) {
                ranges += members
                rest = behind
                continue
            }
            guard let low = member() else { return nil }
            var high = low
            if rest.first == "-", rest.dropFirst().first.map({ $0 != "]" }) == true {
                rest.removeFirst()
                high = member() ?? low
            }
            if low <= high { ranges.append(low...high) }
        }
        return (.one(of: ranges, isNegated: isNegated), rest.dropFirst())
    }

    /// Reads a class such as `[:digit:]`, whose members are ASCII.
    private static func characterClass(in text: ArraySlice<Unicode.Scalar>) -> (
        [ClosedRange<UInt32>], ArraySlice<Unicode.Scalar>
    )? {
        guard text.starts(with: "[:".unicodeScalars) else { return nil }
        let name = text.dropFirst(2).prefix { ("a"..."z").contains($0) }
        guard text[name.endIndex...].starts(with: ":]".unicodeScalars) else { return nil }
        let pattern = "[[:\(String(String.UnicodeScalarView(name))):]]"
        let members = (1..<UInt8(128)).filter { fnmatch(pattern, String(Unicode.Scalar($0)), 0) == 0 }
        return (members.map { UInt32($0)...UInt32($0) }, text[name.endIndex...].dropFirst(2))
    }
}
