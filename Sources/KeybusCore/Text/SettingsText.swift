/// A file that people write by hand, such as the grants or the bindings.
package struct SettingsText {
    package struct Line {
        package let number: Int
        /// With no white space at either end.
        package let text: String

        /// The words ahead of a `#`.
        package var words: [String] { text.prefix { $0 != "#" }.split(whereSeparator: \.isWhitespace).map(String.init) }
    }

    package let file: String
    /// The lines that are neither blank nor a comment.
    private var lines: [Line] = []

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
            let text = ByteOrderMark.removed(from: row).trimmed
            if !text.isEmpty, !text.hasPrefix("#") { lines.append(Line(number: index + 1, text: text)) }
        }
    }

    /// Gives each line to the reader, and goes on after a bad one.
    /// - Returns: An error for each bad line, which names the file and the line.
    package func read(with reader: (Line) throws(KeybusError) -> Void) -> [KeybusError] {
        var faults: [KeybusError] = []
        for line in lines {
            // Finding the name that was meant is slow, and a file with this many faults is some other file.
            guard faults.count < 100 else {
                return faults + [fault(line.number, "the rest is not read. Mend these first")]
            }
            do throws(KeybusError) {
                guard !line.text.unicodeScalars.contains("\u{FFFD}") else {
                    throw KeybusError(.invalidArgument, "this line is not UTF-8. Save the file as UTF-8")
                }
                try reader(line)
            } catch {
                faults.append(fault(line.number, error.description))
            }
        }
        return faults
    }

    package func fault(_ line: Int, _ cause: String) -> KeybusError {
        KeybusError(
            .invalidArgument, "\(file):\(line): \(cause)\(cause.hasSuffix(".") || cause.hasSuffix("?") ? "" : ".")")
    }
}
