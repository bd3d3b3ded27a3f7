extension StringProtocol {
    /// The text with terminal controls and direction overrides spelt out, so that showing it runs nothing.
    package var visible: String {
        var result = ""
        for scalar in unicodeScalars {
            if scalar.isTerminalControl {
                let (prefix, width) = scalar.value < 0x100 ? ("\\x", 2) : ("\\u", 4)
                result += prefix + scalar.value.hex(width)
            } else {
                result.unicodeScalars.append(scalar)
            }
        }
        return result
    }

    /// Whether a udev property with this value is set.
    package var meansYes: Bool { ["1", "true", "yes", "on"].contains(lowercased()) }

    /// The text as one word of a shell's command, which runs nothing whatever it holds.
    package var shellWord: String {
        let isPlain = !isEmpty && allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "@%+=:,./-_".contains($0)) }
        // A control character would be spelt out on its way to the terminal, so the shell has to make it.
        guard visible == self else {
            return #""$(printf '"# + utf8.map { "\\" + String($0, radix: 8).padded(to: 3, before: "0") }.joined()
                + #"')""#
        }
        return isPlain ? String(self) : "'" + unicodeScalars.map { $0 == "'" ? #"'\''"# : String($0) }.joined() + "'"
    }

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

extension Unicode.Scalar {
    package var isTerminalControl: Bool {
        switch value {
        case 0..<0x20, 0x7F...0x9F, 0x2028...0x202E, 0x2066...0x2069: true
        default: false
        }
    }
}

extension BinaryInteger {
    package func hex(_ width: Int) -> String { String(self, radix: 16).padded(to: width, before: "0") }
}

/// The candidate that the word is most likely a misspelling of.
package func nearest(to word: String, among candidates: [String]) -> String? {
    let typed = Array(word.utf8)
    guard (1...40).contains(typed.count) else { return nil }
    let tolerance = max(1, (typed.count + 1) / 3)
    let best = candidates.filter { abs($0.utf8.count - typed.count) <= tolerance }
        .map { (name: $0, distance: editDistance(typed, Array($0.utf8))) }
        .min { ($0.distance, abs($0.name.count - typed.count)) < ($1.distance, abs($1.name.count - typed.count)) }
    return best.flatMap { $0.distance <= tolerance ? $0.name : nil }
}

/// The device's name that a pattern was most likely meant for: one that it is a part of, or a misspelling of, in any case.
package func nearestName(to pattern: String, among names: [String]) -> String? {
    let typed = Array(pattern.lowercased().utf8.filter { $0 != 0x2A }.prefix(80))
    let scored = names.map { name in
        let bytes = Array(name.lowercased().utf8.prefix(128))
        let distances = (0...max(0, bytes.count - typed.count)).map {
            editDistance(typed, Array(bytes[$0...].prefix(typed.count)))
        }
        return (name: name, distance: min(distances.min() ?? .max, editDistance(typed, bytes)))
    }
    return scored.min { $0.distance < $1.distance }.flatMap { $0.distance <= typed.count / 3 ? $0.name : nil }
}

/// Counts insertions, deletions, changes and swaps of neighbours.
private func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    var rows = [Array(0...right.count)]
    for (i, byte) in left.enumerated() {
        var row = [i + 1]
        for (j, other) in right.enumerated() {
            var cost = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (byte == other ? 0 : 1))
            if i > 0, j > 0, byte == right[j - 1], other == left[i - 1] { cost = min(cost, rows[i - 1][j - 1] + 1) }
            row.append(cost)
        }
        rows.append(row)
    }
    return rows[left.count][right.count]
}
