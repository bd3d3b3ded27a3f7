private import CKeybusLinux
import Glibc
import KeybusCore
import KeybusSystem

/// `wcwidth` knows nothing beyond ASCII until a UTF-8 locale is set, and the user's own may not be installed.
private let hasUnicodeTables: Bool = setlocale(LC_CTYPE, "C.UTF-8") != nil

extension Character {
    /// How many columns a terminal gives it.
    var displayWidth: Int {
        guard !isASCII, hasUnicodeTables else { return 1 }
        // What follows a joiner is drawn as part of the emoji ahead of it.
        let drawn =
            unicodeScalars.first?.properties.isEmoji == true
            ? unicodeScalars.prefix { $0 != "\u{200D}" } : unicodeScalars[...]
        let width = drawn.reduce(0) { $0 + abs(Int(wcwidth(wchar_t(truncatingIfNeeded: $1.value)))) }
        return unicodeScalars.contains("\u{FE0F}") ? max(width, 2) : width
    }
}

extension StringProtocol {
    var displayWidth: Int { reduce(0) { $0 + $1.displayWidth } }

    /// The text with spaces behind it, up to that many columns.
    func filled(to width: Int) -> String { self + String(repeating: " ", count: Swift.max(0, width - displayWidth)) }

    /// The text in those SGR attributes, which take no columns.
    func styled(_ style: String?) -> String { style.map { "\u{1B}[\($0)m\(self)\u{1B}[0m" } ?? String(self) }

    /// Breaks at spaces where it can, and inside a word that is wider than a line.
    func wrapped(to width: Int) -> [String] {
        var lines = [""]
        var used = 0
        for word in split(separator: " ") {
            if used > 0, used + 1 + word.displayWidth <= width {
                lines[lines.count - 1] += " "
                used += 1
            } else if used > 0 {
                lines.append("")
                used = 0
            }
            for character in word {
                if used > 0, used + character.displayWidth > width {
                    lines.append("")
                    used = 0
                }
                lines[lines.count - 1].append(character)
                used += character.displayWidth
            }
        }
        return lines
    }

    /// The text for a place that far into a terminal's line, with what doesn't fit there on further lines below it.
    func hanging(at indent: Int, within columns: Int?) -> String {
        guard let columns, indent + displayWidth > columns, columns - indent >= 16 else { return String(self) }
        return wrapped(to: columns - indent).joined(separator: "\n" + "".filled(to: indent))
    }
}

/// Aligns rows of cells, for standard output.
func table(_ rows: [[String]], indent: String = "") -> String {
    let columns = Output().columns
    let rows = rows.map { $0.map(\.visible) }
    let widths = (0..<(rows.first?.count ?? 0)).map { column in rows.map { $0[column].displayWidth }.max() ?? 0 }
    return rows.map { row in
        let start = indent + zip(row.dropLast(), widths).map { $0.filled(to: $1 + 2) }.joined()
        return start + (row.last ?? "").hanging(at: start.displayWidth, within: columns) + "\n"
    }.joined()
}
