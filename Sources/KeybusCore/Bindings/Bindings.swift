/// A bindings file: the commands for chords, scans and triggerhappy's events.
package struct Bindings {
    package struct Action: Equatable {
        package let line: Int
        /// The line's first word.
        package let name: String
        package let command: String
        /// False for a triggerhappy line, which neither waits nor is waited for.
        package let takesTurns: Bool
    }

    /// All the lines under one device pattern.
    package struct Section {
        package let devices: [String]
        /// By the chord's own spelling, so that two ways to write it are one chord.
        package fileprivate(set) var chords: [String: (chord: Chord, actions: [Action])] = [:]
        package fileprivate(set) var scans: [Action] = []
        package fileprivate(set) var triggers: [Trigger] = []

        fileprivate var streamCount: Int { [chords.isEmpty, scans.isEmpty, triggers.isEmpty].count { !$0 } }
    }

    /// Each is a connection. A reload holds the old and the new at once, with one more each for the devices.
    private static var mostStreams: Int { Limit.connectionsOfUser.value / 2 - 2 }

    package let file: String
    package private(set) var sections: [Section] = []

    package init(_ text: SettingsText) throws(KeybusError) {
        file = text.file
        var devices: [String] = []
        for line in text.lines {
            let (name, rest) = line.text.firstWordAndRest
            do throws(KeybusError) {
                if name.lowercased() == "device" {
                    devices = try Self.devices(in: rest)
                } else {
                    try add(name, rest, line: line.number, devices: devices)
                }
            } catch {
                throw text.fault(line.number, error.description)
            }
        }
    }

    /// Follows the devices that the sections read, and no key.
    package var deviceFilter: EventFilter {
        var filter = EventFilter(
            devices: sections.contains(where: \.devices.isEmpty) ? [] : sections.flatMap(\.devices))
        let keys = sections.flatMap { section in
            section.chords.values.flatMap { $0.chord.heldKeys + [$0.chord.key] } + section.triggers.map(\.key)
        }
        (filter.keys, filter.kinds) = (Array(KeySet(keys).intersection(.controls)), [.attached])
        return filter
    }

    private static func devices(in text: String) throws(KeybusError) -> [String] {
        // A name may have a word such as #2, so a comment here needs a space on both sides.
        let comment = text.indices.first {
            text[$0].isWhitespace && text[$0...].dropFirst().hasPrefix("#")
                && text[$0...].dropFirst(2).first?.isWhitespace != false
        }
        var pattern = text[..<(comment ?? text.endIndex)].trimmed
        if pattern.count > 1, pattern.first == pattern.last, pattern.first == "\"" || pattern.first == "'" {
            pattern = String(pattern.dropFirst().dropLast())
        }
        guard !pattern.isEmpty, !text.hasPrefix("#") else {
            throw KeybusError(.invalidArgument, "'device' needs a pattern, such as *RFID*, or * for all devices")
        }
        try explaining { () throws(Refusal) in try Limit.check(patterns: [pattern]) }
        return pattern == "*" ? [] : [pattern]
    }

    private mutating func add(_ name: String, _ rest: String, line: Int, devices: [String]) throws(KeybusError) {
        let index = sections.firstIndex { $0.devices == devices } ?? sections.count
        if index == sections.count { sections.append(Section(devices: devices)) }
        let (second, tail) = rest.firstWordAndRest
        if name.lowercased() == "line" {
            sections[index].scans.append(try Action(name, rest, line: line, takesTurns: true))
        } else if let value = Int32(second) {
            let action = try Action(name, tail.prefix { $0 != "#" }.trimmed, line: line, takesTurns: false)
            sections[index].triggers.append(try Trigger(action, value: value))
        } else {
            let (chord, action) = (try Chord(name), try Action(name, rest, line: line, takesTurns: true))
            sections[index].chords[chord.description, default: (chord, [])].actions.append(action)
        }
        guard sections[index].chords.count <= Limit.keys.value else {
            throw KeybusError(
                .invalidArgument, "one device pattern takes at most \(Limit.keys.value) chords. Split the file in two")
        }
        guard sections.reduce(0, { $0 + $1.streamCount }) <= Self.mostStreams else {
            throw KeybusError(
                .invalidArgument,
                "a file takes at most \(Self.mostStreams) device patterns, where chords, scans and triggerhappy lines each "
                    + "count once. Join some with a wildcard, or test $KEYBUS_DEVICE in the command")
        }
    }
}

extension Bindings.Action {
    fileprivate init(_ name: String, _ command: String, line: Int, takesTurns: Bool) throws(KeybusError) {
        guard !command.isEmpty, !command.hasPrefix("#") else {
            throw KeybusError(.invalidArgument, "'\(name)' has no command. Write one after it, on the same line")
        }
        // A chord that is cut short at a space would fire for the wrong keys.
        guard !["+", "=", ","].contains(where: command.hasPrefix) else {
            throw KeybusError(
                .invalidArgument,
                "'\(command)' is no command. Write the chord with no spaces, as in ctrl+t, then a space and the command"
            )
        }
        self.init(line: line, name: name, command: command, takesTurns: takesTurns)
    }
}

extension String {
    fileprivate var firstWordAndRest: (word: String, rest: String) {
        let word = prefix { !$0.isWhitespace }
        return (String(word), self[word.endIndex...].trimmed)
    }
}
