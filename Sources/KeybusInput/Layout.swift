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

    package init(_ name: String, origin: String? = nil) {
        self.name = name
        self.origin = origin
    }

    package static var us: Layout { Layout("us") }

    /// One of several layouts, with no options.
    package func single(_ index: Int) -> Layout {
        func part(_ list: String) -> String {
            list.split(separator: ",", omittingEmptySubsequences: false).dropFirst(index).first?.trimmed ?? ""
        }
        var single = Layout(part(name), origin: origin)
        single.variant = part(variant)
        single.model = model
        return single
    }

    /// The layouts that XKB has, each with its variants.
    package static var installed: [(name: String, variants: [String])] {
        var (section, layouts) = ("", [(name: String, variants: [String])]())
        for line in (Files.text(at: "/usr/share/X11/xkb/rules/evdev.lst") ?? "").split(separator: "\n") {
            let words = line.split(whereSeparator: \.isWhitespace).map(String.init)
            guard words.count >= 2 else { continue }
            if words[0] == "!" {
                section = words[1]
            } else if section == "layout", words[0] != "custom" {
                layouts.append((words[0], []))
            } else if section == "variant", let index = layouts.firstIndex(where: { $0.name + ":" == words[1] }) {
                layouts[index].variants.append(words[0])
            }
        }
        return layouts
    }

    package var description: String { variant.allSatisfy { $0 == "," } ? name : "\(name)(\(variant))" }
}
