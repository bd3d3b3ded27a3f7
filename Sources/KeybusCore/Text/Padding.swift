extension StringProtocol {
    package func padded(to length: Int, before filler: Character) -> String {
        String(repeating: filler, count: Swift.max(0, length - count)) + self
    }

    /// The text without white space at either end.
    package var trimmed: String {
        guard let first = firstIndex(where: { !$0.isWhitespace }), let last = lastIndex(where: { !$0.isWhitespace })
        else { return "" }
        return String(self[first...last])
    }
}

extension BinaryInteger {
    package func hex(_ width: Int) -> String { String(self, radix: 16).padded(to: width, before: "0") }
}
