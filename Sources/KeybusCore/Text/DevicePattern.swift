/// The pattern behind `device` in a bindings file, or behind `skip` in the filter's file, as people write it.
package enum DevicePattern {
    /// Word processors and web pages turn straight quotation marks into these.
    private static var quotationMarks: String { "\"'“”„‘’«»" }

    /// - Parameter text: The rest of the line, behind the keyword.
    package static func read(_ text: String, keyword: String) throws(KeybusError) -> String {
        let rest = text.first == "=" || text.first == ":" ? text.dropFirst().trimmed : text
        let pattern = try rest.first.map(quotationMarks.contains) == true ? quoted(in: rest) : unquoted(in: rest)
        guard !pattern.isEmpty else {
            throw KeybusError(.invalidArgument, "'\(keyword)' needs a pattern, such as *RFID*, or * for all devices")
        }
        try explaining { () throws(Refusal) in try Limit.check(patterns: [pattern]) }
        return pattern
    }

    private static func quoted(in text: String) throws(KeybusError) -> String {
        // A name may have an apostrophe, so the pattern ends at the first mark that has only a comment behind it.
        let end = text.indices.dropFirst().first { index in
            quotationMarks.contains(text[index]) && [nil, "#"].contains(text[index...].dropFirst().trimmed.first)
        }
        guard let end else {
            throw KeybusError(
                .invalidArgument,
                "the pattern's closing quotation mark is missing, or has more than a comment behind it")
        }
        return String(text[..<end].dropFirst())
    }

    private static func unquoted(in text: String) -> String {
        // A name may have a word such as #2.
        let comment = text.indices.first { index in
            let startsWord = index == text.startIndex || text[..<index].last?.isWhitespace == true
            return text[index] == "#" && startsWord && text[index...].dropFirst().first?.isNumber != true
        }
        return text[..<(comment ?? text.endIndex)].trimmed
    }
}

extension StringProtocol {
    package var firstWordAndRest: (word: String, rest: String) {
        let word = prefix { !$0.isWhitespace }
        return (String(word), self[word.endIndex...].trimmed)
    }
}
