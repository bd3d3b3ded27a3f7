/// How a scanner's typing becomes lines, as a reader or the scanner's udev rule gives it. Nil means "not given".
package struct LineOptions: Hashable, Sendable {
    /// A key's name, and the text that the key stands for.
    package struct Mapping: Hashable, Sendable {
        package let key: String
        package let text: String

        package init(key: String, text: String) {
            self.key = key
            self.text = text
        }
    }

    /// One of the options. Varlink's parameters and the flags of every command come from these.
    package struct Setting {
        package enum Slot {
            case seconds(WritableKeyPath<LineOptions, Microseconds?>)
            case text(WritableKeyPath<LineOptions, String?>)
            case texts(WritableKeyPath<LineOptions, [String]?>)
            case mappings(WritableKeyPath<LineOptions, [Mapping]?>)
        }

        /// Its name in Varlink.
        package let name: String
        package let slot: Slot
        /// What `--help` calls its value.
        package let placeholder: String
        package let summary: String
    }

    package var gap: Microseconds?
    package var end: [String]?
    package var map: [Mapping]?
    package var prefix: String?

    package init() {}

    package static var settings: [Setting] {
        [
            Setting(
                name: "gap", slot: .seconds(\.gap), placeholder: "S",
                summary: "Also end a line after a silence of this many seconds"),
            Setting(
                name: "end", slot: .texts(\.end), placeholder: "CHORD",
                summary: "What ends a line in place of Enter, such as tab or ctrl+c; none leaves it to the gap"),
            Setting(
                name: "map", slot: .mappings(\.map), placeholder: "KEY=TEXT",
                summary: "What a key with no text stands for"),
            Setting(
                name: "prefix", slot: .text(\.prefix), placeholder: "TEXT",
                summary: "Take this off each line, and drop a line without it"),
        ]
    }
}
