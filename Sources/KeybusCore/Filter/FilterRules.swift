/// What the filter's file says: which chords the desktop must not get, and which devices are left alone.
package struct FilterRules: Equatable, Sendable {
    package static var defaultPath: String { "/etc/keybus/filter" }

    /// What holds when the file is bad at the start. A kiosk must not open because of a typing mistake.
    package static var fallback: FilterRules {
        var rules = FilterRules()
        rules.blocksShortcuts = true
        return rules
    }

    /// One error for each bad line. A file that has any is not to be used.
    package private(set) var faults: [KeybusError] = []
    private(set) var blocksShortcuts: Bool = false
    private(set) var blocked: [Chord] = []
    private(set) var allowed: [Chord] = []
    private(set) var skipped: [String] = []

    package init() {}

    package init(_ text: SettingsText) {
        let faults = text.read { line throws(KeybusError) in try add(line.text) }
        self.faults = faults
    }

    package var blocksAnything: Bool { blocksShortcuts || !blocked.isEmpty }

    private mutating func add(_ line: String) throws(KeybusError) {
        let keyword = line.prefix(while: \.isLetter)
        let rest = line[keyword.endIndex...]
        let name = rest.first.map { $0.isWhitespace || $0 == "=" || $0 == ":" } == false ? "" : keyword.lowercased()
        guard name != "skip" else {
            let patterns = skipped + [try DevicePattern.read(rest.trimmed, keyword: "skip")]
            try explaining { () throws(Refusal) in try Limit.check(patterns: patterns) }
            return skipped = patterns
        }
        guard name == "block" || name == "allow" else {
            throw KeybusError(
                .invalidArgument, "'\(line.firstWordAndRest.word)' is no rule. A line starts with block, allow or skip")
        }
        let list = rest.prefix { $0 != "#" }.drop { $0.isWhitespace || $0 == "=" || $0 == ":" }
        // A comma behind a chord only sets it apart from the next. The key itself is called comma.
        let words = list.split(whereSeparator: \.isWhitespace).flatMap {
            $0.contains("+,") ? [$0] : $0.split(separator: ",")
        }
        guard !words.isEmpty else {
            throw KeybusError(.invalidArgument, "'\(name)' needs chords, as in '\(name) ctrl+t'")
        }
        for word in words.map(String.init) {
            if word.lowercased() == "shortcuts", name == "block" {
                blocksShortcuts = true
            } else if name == "block" {
                blocked.append(try Self.chord(word))
            } else {
                allowed.append(try Self.chord(word))
            }
            try explaining { () throws(Refusal) in try Limit.keys.check(blocked.count + allowed.count) }
        }
    }

    private static func chord(_ word: String) throws(KeybusError) -> Chord {
        func fault(_ cause: String) -> KeybusError { KeybusError(.invalidArgument, "'\(word)' \(cause)") }
        guard word.lowercased() != "shortcuts" else {
            throw fault("can only be blocked. To allow them all, take it out of 'block'")
        }
        guard !word.contains(":"), word != "*" else {
            throw fault("is a gesture. The filter takes plain chords, such as ctrl+t or any+f13")
        }
        guard !word.hasPrefix("+"), !word.hasSuffix("+") else {
            throw fault("is cut short. Write a chord with no spaces, as in ctrl+t")
        }
        let chord = try Chord(keysOf: word, advises: true)
        guard (chord.heldKeys + [chord.key]).allSatisfy(\.isKey) else {
            throw fault("has a button, a switch or a dial. The filter takes only keys")
        }
        return chord
    }
}
