private import Glibc

/// Where the parts of a whole line lie in its bytes.
struct LineParts {
    /// The AIM identifier, such as `]E0`.
    var symbology: Range<Int>?
    var text: Range<Int>
}

extension LineRequest {
    /// Whether a line that passes `check` has thereby shown that it begins where a code begins.
    var canProveStart: Bool {
        let forms = options.accept ?? []
        return options.prefix?.isEmpty == false
            || (!forms.isEmpty && !forms.contains { $0.utf8.allSatisfy { $0 == 0x2A } })
    }

    /// Applies `prefix`, `aim` and `accept`, in that order.
    /// - Parameter line: UTF-8, with a NUL behind it.
    func check(_ line: UnsafeBufferPointer<UInt8>) -> Result<LineParts, LineDoubt> {
        let prefix = (options.prefix ?? "").utf8
        guard line.starts(with: prefix) else { return .failure(.noPrefix) }
        var parts = LineParts(text: prefix.count..<line.count)
        if options.aim == true, Self.startsWithAIMIdentifier(line[parts.text]) {
            parts.symbology = parts.text.prefix(3)
            parts.text = parts.text.dropFirst(3)
        }
        guard let forms = options.accept, !forms.isEmpty, !parts.text.isEmpty else { return .success(parts) }
        let text = UnsafeBufferPointer(rebasing: line[parts.text])
        return forms.contains { Self.fits(text, form: $0) } ? .success(parts) : .failure(.notAccepted)
    }

    /// ISO/IEC 15424: a closing bracket, a letter for the kind of barcode, and a letter or a digit for its options.
    private static func startsWithAIMIdentifier(_ text: Slice<UnsafeBufferPointer<UInt8>>) -> Bool {
        guard text.count >= 3, text.first == UInt8(ascii: "]") else { return false }
        func isLetter(_ byte: UInt8) -> Bool { (0x61...0x7A).contains(byte | 0x20) }
        let modifier = text[text.startIndex + 2]
        return isLetter(text[text.startIndex + 1]) && (isLetter(modifier) || (0x30...0x39).contains(modifier))
    }

    private static func fits(_ text: UnsafeBufferPointer<UInt8>, form: String) -> Bool {
        guard !GTIN.isNamed(by: form) else { return GTIN.isValid(text) }
        // The matcher would stop at a NUL in the line, and judge only what is ahead of that.
        guard let start = text.baseAddress, !text.contains(0) else { return false }
        return fnmatch(form, UnsafeRawPointer(start).assumingMemoryBound(to: CChar.self), 0) == 0
    }
}
