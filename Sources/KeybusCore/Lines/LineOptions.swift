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
            case flag(WritableKeyPath<LineOptions, Bool?>)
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
    package var stall: Microseconds?
    package var end: [String]?
    package var map: [Mapping]?
    package var prefix: String?
    package var aim: Bool?
    package var accept: [String]?
    package var ignoreRepeat: Microseconds?
    package var deadKeySpace: Bool?

    package init() {}

    package static var settings: [Setting] {
        [
            Setting(
                name: "gap", slot: .seconds(\.gap), placeholder: "S",
                summary: "Also end a line after a silence of this many seconds"),
            Setting(
                name: "stall", slot: .seconds(\.stall), placeholder: "S",
                summary: "Let a scan fall silent for this many seconds, in place of 0.2"),
            Setting(
                name: "end", slot: .texts(\.end), placeholder: "CHORD",
                summary: "What ends a line in place of Enter, such as tab or ctrl+c; none leaves it to the gap"),
            Setting(
                name: "map", slot: .mappings(\.map), placeholder: "KEY=TEXT",
                summary: "What a key with no text stands for"),
            Setting(
                name: "prefix", slot: .text(\.prefix), placeholder: "TEXT",
                summary: "Take this off each line, and drop a line without it"),
            Setting(
                name: "aim", slot: .flag(\.aim), placeholder: "",
                summary: "Take an AIM identifier such as ]E0 off each line, and give it as the symbology"),
            Setting(
                name: "accept", slot: .texts(\.accept), placeholder: "FORM",
                summary: "Drop a line that fits no form: gtin for a retail code with the right check digit, or a glob"),
            Setting(
                name: "ignoreRepeat", slot: .seconds(\.ignoreRepeat), placeholder: "S",
                summary: "Skip a line that equals its device's last one, unless this many seconds lie between them"),
            Setting(
                name: "deadKeySpace", slot: .flag(\.deadKeySpace), placeholder: "",
                summary: "Leave out the Space that the scanner sends behind a tilde, a caret or a backtick"),
        ]
    }

    /// These options, with the others in place of those that are not given.
    package func filling(from others: LineOptions) -> LineOptions {
        var result = self
        func fill<Value>(_ path: WritableKeyPath<LineOptions, Value?>) {
            result[keyPath: path] = self[keyPath: path] ?? others[keyPath: path]
        }
        for setting in Self.settings {
            switch setting.slot {
            case .flag(let path): fill(path)
            case .seconds(let path): fill(path)
            case .text(let path): fill(path)
            case .texts(let path): fill(path)
            case .mappings(let path): fill(path)
            }
        }
        return result
    }
}
