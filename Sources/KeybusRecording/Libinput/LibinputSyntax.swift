extension EventLine {
    /// Reads what follows `- [` in a line of `libinput record`.
    init(libinput line: inout Scanner) {
        guard let rest = line.after("]") else {
            self = line.bytes.allSatisfy("0123456789, -".utf8.contains) ? .incomplete : Self.notLibinput
            return
        }
        let list = try? YAMLNode(parsing: [0x5B] + line.take(line.count - rest.count).bytes, firstLine: 0)
        guard let fields = list?.numbers, fields.count == 5, list?.children.count == 5, line.skipToRemark() else {
            self = Self.notLibinput
            return
        }
        let isTime = (0..<Scanner.tooLarge).contains(fields[0]) && (0..<1_000_000).contains(fields[1])
        let time = isTime ? fields[0] * 1_000_000 + fields[1] : -1
        self.init(time: time, type: fields[2], code: fields[3], value: fields[4])
    }

    private static var notLibinput: EventLine { .expected("- [seconds, microseconds, type, code, value]") }
}

extension RecordedDevice {
    init(libinput evdev: YAMLNode?) {
        self.init()
        identity.name = evdev?["name"]?.scalar ?? identity.name
        setIdentifiers(evdev?["id"]?.numbers ?? [])
        for (type, codes) in evdev?["codes"]?.pairs ?? [] { list(type: Int64(type) ?? 0, codes: codes.numbers) }
    }
}

extension Scanner {
    var isAtVersion: Bool { starts(with: "version: ") && after(" ")?.isAtDigit == true }

    var isAtKey: Bool { bytes.first { !(0x5F...0x7A).contains($0) } == 0x3A }

    /// What libinput writes around its events. An echo may stand ahead of it, and some versions indent it wrongly.
    var isBetweenFrames: Bool {
        if equals("evdev:") || after("- evdev:")?.isAtEnd == true { return true }
        let marks: [StaticString] = ["hid:", "libinput:", "{time:", "hidraw", "time: [", "# Current time"]
        return sequence(first: self) { $0.after("  ") }.contains { start in
            var rest = start
            rest.skipBlanks()
            rest.skip("- ")
            return marks.contains(where: rest.starts(with:))
        }
    }

    /// libinput writes names between double quotes and escapes nothing, and libyaml refuses control characters.
    var asYAML: String {
        let scalars = text.unicodeScalars.map { scalar -> Unicode.Scalar in
            let isRefused = scalar.isTerminalControl || scalar.properties.isNoncharacterCodePoint
            return scalar == "\t" ? " " : isRefused ? "\u{FFFD}" : scalar
        }
        guard isAtKey, let colon = scalars.firstIndex(of: ":"), scalars.count > colon + 3, scalars[colon + 2] == "\"",
            scalars.last == "\""
        else { return String(String.UnicodeScalarView(scalars)) }
        let inner = scalars[(colon + 3)...].dropLast().flatMap { $0 == "'" ? [$0, $0] : [$0] }
        return String(String.UnicodeScalarView(scalars[...colon] + [" ", "'"] + inner + ["'"]))
    }
}
