import KeybusCore
import KeybusSystem

/// Reads the layout that the system's settings name.
package enum SystemLayout {
    private static var files: [String] {
        ["/etc/default/keyboard", "/etc/X11/xorg.conf.d/00-keyboard.conf", "/etc/vconsole.conf"]
    }

    /// What is needed to make a layout of a console keymap, which has a name of its own.
    package struct Tables {
        /// The text of systemd's `kbd-model-map`.
        let keymaps: String
        /// The list is long, and needed only for a keymap that systemd doesn't know.
        let layouts: () -> [(name: String, variants: [String])]

        package init(keymaps: String, layouts: @autoclosure @escaping () -> [(name: String, variants: [String])]) {
            self.keymaps = keymaps
            self.layouts = layouts
        }

        package static var installed: Tables {
            Tables(keymaps: Files.text(at: "/usr/share/systemd/kbd-model-map") ?? "", layouts: Layout.installed)
        }
    }

    static func read() throws(KeybusError) -> Layout {
        for path in files {
            if let text = Files.text(at: path), let layout = try layout(in: text, origin: path) { return layout }
        }
        return .us
    }

    /// Reads shell-style assignments, or Xorg's options. Nil if they name no layout.
    package static func layout(in text: String, origin: String, tables: @autoclosure () -> Tables = .installed)
        throws(KeybusError) -> Layout?
    {
        var values: [String: String] = [:]
        for line in ByteOrderMark.removed(from: text).split(whereSeparator: \.isNewline).map({ $0.prefix { $0 != "#" } }
        ) {
            let quoted = line.split(separator: "\"", omittingEmptySubsequences: false)
            let sides =
                quoted.count >= 4 && quoted[0].trimmed.lowercased() == "option"
                ? [quoted[1], quoted[3]] : line.split(separator: "=", maxSplits: 1)
            guard sides.count == 2, let name = sides[0].split(whereSeparator: \.isWhitespace).last else { continue }
            let value = sides[1].filter { $0 != "\"" && $0 != "'" }.trimmed
            values[name.uppercased()] = value.isEmpty ? nil : value
        }
        if let name = values["XKBLAYOUT"] {
            var layout = Layout(name, origin: origin)
            layout.variant = values["XKBVARIANT"] ?? ""
            layout.options = values["XKBOPTIONS"] ?? ""
            layout.model = values["XKBMODEL"] ?? ""
            return layout
        }
        guard let keymap = values["KEYMAP"] else { return nil }
        return try layout(ofConsoleKeymap: keymap, origin: origin, tables: tables())
    }

    private static func layout(ofConsoleKeymap keymap: String, origin: String, tables: Tables) throws(KeybusError)
        -> Layout
    {
        for line in tables.keymaps.split(separator: "\n") {
            let row: [String] = line.split(whereSeparator: \.isWhitespace).map { $0 == "-" ? "" : String($0) }
            guard row.count >= 5, row[0] == keymap else { continue }
            var layout = Layout(row[1], origin: origin)
            layout.variant = row[3]
            layout.options = row[4]
            return layout
        }
        // A character set in the name says nothing of the keys.
        let parts = keymap.split(separator: "-").filter { !["latin1", "latin9"].contains($0) }
        var layout = Layout(String(parts.first ?? ""), origin: origin)
        layout.variant = parts.dropFirst().joined(separator: "-")
        let installed = tables.layouts()
        guard installed.contains(where: { $0.name == layout.name && ($0.variants + [""]).contains(layout.variant) })
        else {
            throw KeybusError(
                .unknownLayout,
                "The console keymap '\(keymap)' from \(origin) is no XKB layout. Name one there, as in XKBLAYOUT=us and XKBVARIANT=colemak."
            )
        }
        return layout
    }
}
