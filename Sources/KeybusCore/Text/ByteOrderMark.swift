/// The mark that editors for Windows put at the start of a file. Files that were joined have it in the middle too.
package enum ByteOrderMark {
    package static var utf8: StaticString { "\u{FEFF}" }

    package static func startsUTF16(_ bytes: some Sequence<UInt8>) -> Bool {
        bytes.starts(with: [0xFF, 0xFE]) || bytes.starts(with: [0xFE, 0xFF])
    }

    package static func removed(from text: some StringProtocol) -> String {
        let mark = utf8.description.unicodeScalars.first
        return String(String.UnicodeScalarView(text.unicodeScalars.filter { $0 != mark }))
    }
}
