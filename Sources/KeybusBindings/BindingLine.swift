import KeybusCore

/// What one line of a bindings file says.
enum BindingLine {
    case device(String)
    case debounce(Microseconds)
    case chord(Chord, Bindings.Action)
    case scan(LineRequest, Bindings.Action)
    case trigger(Trigger)
    /// The line is right, but keybus never sees what it waits for.
    case neverFires(String)
    /// The line is wrong. It is no reason to stop, since an earlier release ran files that had such a line.
    case mistake(String)

    init(_ text: String, place: String) throws(KeybusError) {
        let keyword = text.prefix(while: \.isLetter)
        let (name, rest) = text.firstWordAndRest
        let (second, tail) = rest.firstWordAndRest
        let behindKeyword = text[keyword.endIndex...]
        let isSetting = behindKeyword.first.map { $0.isWhitespace || $0 == "=" || $0 == ":" } ?? true
        if keyword.lowercased() == "device", isSetting {
            self = .device(try DevicePattern.read(behindKeyword.trimmed, keyword: "device"))
        } else if keyword.lowercased() == "debounce", isSetting {
            let value = behindKeyword.prefix { $0 != "#" }.drop { $0.isWhitespace || $0 == "=" || $0 == ":" }.trimmed
            guard let span = Microseconds(text: value) else {
                throw KeybusError(.invalidArgument, "'debounce' takes seconds, such as 0.02, not '\(value)'")
            }
            self = .debounce(span)
        } else if name.lowercased() == "line" {
            self = try Self.scan(name, rest, place: place)
        } else if let value = Int32(second) {
            let action = try Bindings.Action(name, tail.prefix { $0 != "#" }.trimmed, place: place, takesTurns: false)
            let silence = Trigger.causeOfSilence(action)
            self = if let silence { .neverFires(silence) } else { .trigger(try Trigger(action, value: value)) }
        } else {
            self = .chord(try Chord(name), try Bindings.Action(name, rest, place: place, takesTurns: true))
        }
    }

    /// Reads the flags of `keybus lines`, and then the command.
    private static func scan(_ name: String, _ text: String, place: String) throws(KeybusError) -> BindingLine {
        var options = LineOptions()
        var rest = text[...]
        while rest.hasPrefix("--") {
            let flag = rest.prefix { !$0.isWhitespace && $0 != "=" }
            rest = rest[flag.endIndex...].dropFirst().drop(while: \.isWhitespace)
            guard flag != "--" else { break }
            let settings = LineOptions.settings
            guard let setting = settings.first(where: { $0.flag == flag }) else {
                let flags = settings.map(\.flag).joined(separator: ", ")
                throw KeybusError(.invalidArgument, "'line' has no flag '\(flag)'. It takes \(flags)")
            }
            try setting.read(setting.takesValue ? takeWord(from: &rest) : "", into: &options)
        }
        let action = try Bindings.Action(name, String(rest), place: place, takesTurns: true)
        let first = action.command.firstWordAndRest.word.filter { $0 != "\"" && $0 != "'" }
        guard !first.allSatisfy(\.isNumber) else {
            return .mistake(
                "'\(first)' is no command. To act on one card, write: line case $KEYBUS_TEXT in \(first)) COMMAND ;; esac"
            )
        }
        return .scan(try LineRequest(options), action)
    }

    /// Takes a flag's value, which quotation marks may hold together as they do in a shell.
    private static func takeWord(from rest: inout Substring) throws(KeybusError) -> String {
        var word = ""
        var openMark: Character?
        while let next = rest.first, openMark != nil || !next.isWhitespace {
            rest.removeFirst()
            if next == openMark {
                openMark = nil
            } else if openMark == nil, next == "'" || next == "\"" {
                openMark = next
            } else if openMark == nil, "“”„‘’".contains(next) {
                throw KeybusError(.invalidArgument, "\(next) is no quotation mark to a shell. Write ' in its place")
            } else {
                word.append(next)
            }
        }
        guard openMark == nil else { throw KeybusError(.invalidArgument, "a closing quotation mark is missing") }
        rest = rest.drop(while: \.isWhitespace)
        return word
    }
}

extension Bindings.Action {
    fileprivate init(_ name: String, _ command: String, place: String, takesTurns: Bool) throws(KeybusError) {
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
        self.init(place: place, name: name, command: command, takesTurns: takesTurns)
    }
}
