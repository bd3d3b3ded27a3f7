/// A file that people write by hand, such as the grants or the bindings.
package struct SettingsText {
    package struct Line {
        package let number: Int
        /// With no white space at either end.
        package let text: String
    }

    package let file: String
    /// Those that are neither blank nor a comment.
    package private(set) var lines: [Line] = []

    package init(_ bytes: [UInt8], file: String) throws(KeybusError) {
        self.file = file
        guard bytes.count <= Limit.settings.value else {
            throw KeybusError(.invalidArgument, "\(file): it is larger than the limit of 1 MiB. Is it the right file?")
        }
        guard !bytes.contains(0) else { throw fault(1, "this is not UTF-8 text, but perhaps UTF-16. Save it as UTF-8") }
        let rows = String(decoding: bytes, as: UTF8.self).split(omittingEmptySubsequences: false) {
            $0 == "\n" || $0 == "\r\n" || $0 == "\r"
        }
        for (index, row) in rows.enumerated() {
            // Joined files have byte order marks in the middle.
            let text = String(row.unicodeScalars.drop { $0 == "\u{FEFF}" }).trimmed
            guard !text.isEmpty, !text.hasPrefix("#") else { continue }
            guard !text.unicodeScalars.contains("\u{FFFD}") else {
                throw fault(index + 1, "this line is not UTF-8. Save the file as UTF-8")
            }
            lines.append(Line(number: index + 1, text: text))
        }
    }

    package func fault(_ line: Int, _ cause: String) -> KeybusError {
        KeybusError(
            .invalidArgument, "\(file):\(line): \(cause)\(cause.hasSuffix(".") || cause.hasSuffix("?") ? "" : ".")")
    }
}
