import KeybusCore
import KeybusSystem

/// The names by which libxkbcommon finds a keymap.
package struct Layout: Hashable, Sendable, CustomStringConvertible {
    package var name: String
    package var variant: String = ""
    package var options: String = ""
    package var model: String = ""
    /// The settings file that gave it, for error messages.
    package var origin: String?

    package init(_ name: String, origin: String? = nil) { (self.name, self.origin) = (name, origin) }

    package static var us: Layout { Layout("us") }

    package static var system: Layout {
        ["/etc/default/keyboard", "/etc/vconsole.conf"].lazy.compactMap { path in
            Files.text(at: path).flatMap { Layout(settings: $0, origin: path) }
        }.first ?? .us
    }

    /// Reads shell-style assignments. Nil if they name no layout.
    package init?(settings text: String, origin: String) {
        var values: [String: String] = [:]
        for line in text.split(whereSeparator: \.isNewline) {
            let sides = line.prefix { $0 != "#" }.split(separator: "=", maxSplits: 1)
            guard sides.count == 2,
                let name = sides[0].split(whereSeparator: { $0.isWhitespace || $0 == "\u{FEFF}" }).last
            else { continue }
            let value = sides[1].filter { $0 != "\"" && $0 != "'" }.trimmed
            values[String(name)] = value.isEmpty ? nil : value
        }
        if let name = values["XKBLAYOUT"] {
            self.init(name, origin: origin)
            (variant, options, model) = (
                values["XKBVARIANT"] ?? "", values["XKBOPTIONS"] ?? "", values["XKBMODEL"] ?? ""
            )
        } else if let keymap = values["KEYMAP"] {
            // Console keymaps have names of their own, which systemd's table translates.
            let row = Files.text(at: "/usr/share/systemd/kbd-model-map")?.split(separator: "\n")
                .map { $0.split(whereSeparator: \.isWhitespace).map(String.init) }.first {
                    $0.count >= 4 && $0[0] == keymap
                }
            self.init(row?[1] ?? String(keymap.prefix(while: \.isLetter)), origin: origin)
            if let row, row[3] != "-" { variant = row[3] }
        } else {
            return nil
        }
    }

    package var description: String { variant.allSatisfy { $0 == "," } ? name : "\(name)(\(variant))" }
}
