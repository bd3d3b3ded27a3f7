/// Where the parts of a whole line lie in its bytes.
struct LineParts {
    /// The AIM identifier, such as `]E0`.
    var symbology: Range<Int>?
    var text: Range<Int>
}

extension LineRequest {
    var hasPrefix: Bool { options.prefix?.isEmpty == false }

    /// Whether a line that passes `check` has thereby shown that it begins where a code begins.
    var canProveStart: Bool { hasPrefix || (!forms.isEmpty && !forms.contains(where: \.matchesEverything)) }

    /// Whether the part of a line behind a silence may be a code of its own, if it passes `check`.
    ///
    /// A check digit lets one tail in ten through. So a form is proof only if the two parts can't have been one code.
    /// - Parameter count: How many characters the parts on both sides of the silence have together.
    func mayDeliverPart(behind silence: Microseconds, whereBothPartsHave count: Int) -> Bool {
        guard canProveStart else { return false }
        let textCount = count - (options.aim == true ? 3 : 0)
        return hasPrefix || silence > ScanPace.longestSilence || forms.allSatisfy { $0.longestMatch < textCount }
    }

    /// Applies `prefix`, `aim` and `accept`, in that order.
    /// - Parameter line: UTF-8.
    func check(_ line: UnsafeBufferPointer<UInt8>) -> Result<LineParts, LineDoubt> {
        let prefix = (options.prefix ?? "").utf8
        guard line.starts(with: prefix) else { return .failure(.noPrefix) }
        var parts = LineParts(text: prefix.count..<line.count)
        if options.aim == true, Self.startsWithAIMIdentifier(line[parts.text]) {
            parts.symbology = parts.text.prefix(3)
            parts.text = parts.text.dropFirst(3)
        }
        guard !forms.isEmpty, !parts.text.isEmpty else { return .success(parts) }
        let text = UnsafeBufferPointer(rebasing: line[parts.text])
        return forms.contains { $0.fits(text) } ? .success(parts) : .failure(.notAccepted)
    }

    /// ISO/IEC 15424: a closing bracket, a letter for the kind of barcode, and a letter or a digit for its options.
    private static func startsWithAIMIdentifier(_ text: Slice<UnsafeBufferPointer<UInt8>>) -> Bool {
        guard text.count >= 3, text.first == UInt8(ascii: "]") else { return false }
        func isLetter(_ byte: UInt8) -> Bool { (0x61...0x7A).contains(byte | 0x20) }
        let modifier = text[text.startIndex + 2]
        return isLetter(text[text.startIndex + 1]) && (isLetter(modifier) || (0x30...0x39).contains(modifier))
    }
}

/// One of the forms of `accept`.
enum AcceptedForm: Sendable {
    case gtin
    case glob(Glob)

    init(_ text: String) { self = GTIN.isNamed(by: text) ? .gtin : .glob(Glob(text)) }

    var matchesEverything: Bool { if case .glob(let glob) = self { glob.matchesEverything } else { false } }

    /// In characters.
    var longestMatch: Int { if case .glob(let glob) = self { glob.longestMatch } else { 14 } }

    func fits(_ text: UnsafeBufferPointer<UInt8>) -> Bool {
        if case .glob(let glob) = self { glob.matches(text) } else { GTIN.isValid(text) }
    }
}
