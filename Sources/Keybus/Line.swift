import KeybusCore

/// What one device typed, up to the end of a line.
public struct Line: Hashable, Sendable, CustomStringConvertible {
    /// How what a scanner types is gathered into lines.
    ///
    /// What is nil or empty here is left to the settings that `keybus dedicate` has given the scanner.
    public struct Options: Hashable, Sendable, CustomStringConvertible {
        /// A silence that also ends a line.
        public var gap: Duration?
        /// How long a scan may fall silent, in place of 0.2 s.
        public var stall: Duration?
        /// What ends a line in place of Enter. An empty list leaves that to `gap`.
        public var end: [Chord]?
        /// What keys with no text stand for.
        public var map: [KeyCode: String]
        /// Is taken off each line. A line without it is dropped.
        public var prefix: String
        /// Whether an AIM identifier such as `]E0` is taken off each line, and given as its ``Line/symbology``.
        public var aim: Bool?
        /// A line that fits none of these is dropped. `gtin` is a retail code with the right check digit, and any other form is a glob.
        public var accept: [String] = []
        /// Skips a line that equals its device's last one, unless this much time lies between the two.
        public var ignoreRepeat: Duration?
        /// Whether the Space is left out that the scanner sends behind a tilde, a caret or a backtick.
        public var deadKeySpace: Bool?
        /// Goes on from the cursor of an earlier stream, or from now if it is empty. Nil gives no cursors.
        public var after: String?

        /// Creates options. Each parameter sets the property of its name.
        public init(
            gap: Duration? = nil, stall: Duration? = nil, end: [Chord]? = nil, map: [KeyCode: String] = [:],
            prefix: String = "",
            aim: Bool? = nil, accept: [String] = [], ignoreRepeat: Duration? = nil, deadKeySpace: Bool? = nil,
            after: String? = nil
        ) {
            self.gap = gap
            self.stall = stall
            self.deadKeySpace = deadKeySpace
            self.end = end
            self.map = map
            self.prefix = prefix
            self.aim = aim
            self.accept = accept
            self.ignoreRepeat = ignoreRepeat
            self.after = after
        }

        var cursor: Cursor? {
            get throws(KeybusError) {
                guard let after else { return nil }
                guard let cursor = Cursor(text: after) else {
                    throw KeybusError(
                        .invalidArgument,
                        "Line.Options.after is no cursor. Give one of an earlier stream, or \"\" to start now.")
                }
                return cursor
            }
        }

        package var base: LineOptions {
            var base = LineOptions()
            base.gap = gap.map { max(1, Microseconds(clamping: $0)) }
            base.end = end.map { $0.isEmpty ? ["none"] : $0.map(\.description) }
            base.map = map.isEmpty ? nil : map.map { LineOptions.Mapping(key: $0.shortName, text: $1) }
            base.prefix = prefix.isEmpty ? nil : prefix
            base.aim = aim
            base.accept = accept.isEmpty ? nil : accept
            base.ignoreRepeat = ignoreRepeat.map(Microseconds.init(clamping:))
            base.stall = stall.map(Microseconds.init(clamping:))
            base.deadKeySpace = deadKeySpace
            return base
        }

        /// The options that are set, such as `end: tab, prefix: ]E0`.
        public var description: String {
            let ends = end.map { $0.isEmpty ? ["none"] : $0.map(\.description) } ?? ["enter"]
            let parts =
                ends.map { "end: \($0)" } + [gap].compactMap { $0.map { "gap: \($0)" } }
                + map.map { "map: \($0.shortName)=\($1)" }.sorted() + (prefix.isEmpty ? [] : ["prefix: \(prefix)"])
            let checks =
                (aim == true ? ["aim"] : []) + accept.map { "accept: \($0)" }
                + (ignoreRepeat.map { ["ignoreRepeat: \($0)"] } ?? [])
            let habits = (stall.map { ["stall: \($0)"] } ?? []) + (deadKeySpace == true ? ["deadKeySpace"] : [])
            return (parts + habits + checks).joined(separator: ", ").visible
        }
    }

    /// A line that was in doubt, and so was not given.
    public struct Drop: Hashable, Sendable, CustomStringConvertible {
        /// Why a line is dropped. Later versions may add reasons.
        public struct Reason: Hashable, Sendable, CustomStringConvertible {
            /// The reason's code on the bus, such as `lost_events`.
            public let code: String
            /// The reason for people, such as `events were lost`.
            public let description: String

            /// Some of its keys may have been lost, or the service went away.
            public static let lostEvents: Reason = Reason(.lostEvents)
            /// A scan broke off, its device went or the recording ended, before its end.
            public static let unfinished: Reason = Reason(.unfinished)
            /// It has more than 65,536 characters.
            public static let tooLong: Reason = Reason(.tooLong)
            /// An Alt code spells no character.
            public static let badAltCode: Reason = Reason(.badAltCode)
            /// An Alt code's digits were held together, so a repeated one may be missing.
            public static let hiddenAltDigit: Reason = Reason(.hiddenAltDigit)
            /// It lacks the prefix.
            public static let noPrefix: Reason = Reason(.noPrefix)
            /// It has a key with no text, which `map` doesn't name.
            public static let unmappedKey: Reason = Reason(.strayKey)
            /// Another device held a modifier or had turned Caps Lock on, which may have changed its text.
            public static let borrowedModifier: Reason = Reason(.borrowedModifier)
            /// A dead key was followed by nothing that it combines with.
            public static let loneDeadKey: Reason = Reason(.loneDeadKey)
            /// A pause hid some of it.
            public static let paused: Reason = Reason(.paused)
            /// Another user's session was in front.
            public static let background: Reason = Reason(.background)
            /// An alert's grab took some of it.
            public static let grabbed: Reason = Reason(.grabbed)
            /// It may have begun before its device was open.
            public static let justOpened: Reason = Reason(.justOpened)
            /// It began before the subscription did.
            public static let begunEarlier: Reason = Reason(.begunEarlier)
            /// It fits none of the accepted forms.
            public static let notAccepted: Reason = Reason(.notAccepted)
            /// It was typed while this reader was away, and can't be given.
            public static let missed: Reason = Reason(.missed)
            /// It is a scan only in part, on a shared device that the reader has not named.
            public static let partlyTyped: Reason = Reason(.partlyTyped)
            /// A press of Caps Lock may have been lost, so the case of its letters is not known.
            public static let capsLockUnknown: Reason = Reason(.capsLockUnknown)
            /// Its scanner is set to another layout than the one that it is read in.
            public static let wrongLayout: Reason = Reason(.wrongLayout)

            /// Whether the two have the same code.
            public static func == (left: Reason, right: Reason) -> Bool { left.code == right.code }

            /// Hashes the code.
            public func hash(into hasher: inout Hasher) { hasher.combine(code) }
        }

        /// Why it was dropped.
        public let reason: Reason
        /// What would mend it.
        public let advice: String
        /// The device that typed it, where that is known.
        public let deviceID: Device.ID?
        /// When the doubt arose.
        public let time: Duration

        /// Creates a drop, as a test would. Each parameter sets the property of its name.
        public init(reason: Reason, advice: String = "", deviceID: Device.ID? = nil, time: Duration = .zero) {
            self.reason = reason
            self.advice = advice
            self.deviceID = deviceID
            self.time = time
        }

        init(_ drop: LineDrop) {
            let wording = drop.wording(in: .swift)
            self.init(
                reason: Reason(code: wording.code, description: wording.reason), advice: wording.advice,
                deviceID: drop.device == 0 ? nil : drop.device,
                time: .microseconds(drop.time))
        }

        /// The reason and the advice.
        public var description: String { "A line was dropped, because \(reason). \(advice)".trimmed }
    }

    /// The text, without the end of the line.
    public let text: String
    /// The device that typed it.
    public let deviceID: Device.ID
    /// The time of its last key.
    public let time: Duration
    /// That device's description. It plays no part in equality.
    public let device: Device?
    /// With ``Options/aim``, the identifier that was taken off it, such as `]E0`. It plays no part in equality.
    public var symbology: String?
    /// With ``Options/after``, where a later stream goes on behind this line. It plays no part in equality.
    public var cursor: String?

    /// Creates a line, as a test would. Each parameter sets the property of its name.
    public init(text: String, deviceID: Device.ID = 1, time: Duration = .zero, device: Device? = nil) {
        self.text = text
        self.deviceID = deviceID
        self.time = time
        self.device = device
    }

    init(_ line: ScannedLine, cursor: String?) {
        self.init(
            text: line.text, deviceID: line.device.id, time: .microseconds(line.time), device: Device(line.device))
        symbology = line.symbology
        self.cursor = cursor
    }

    /// The text, safe to show on a terminal.
    public var description: String { text.visible }

    /// Whether the same device typed the same text at the same time.
    public static func == (left: Line, right: Line) -> Bool {
        (left.text, left.deviceID, left.time) == (right.text, right.deviceID, right.time)
    }

    /// Hashes the text.
    public func hash(into hasher: inout Hasher) { hasher.combine(text) }
}

extension Line.Drop.Reason {
    fileprivate init(_ doubt: LineDoubt) { self.init(code: doubt.rawValue, description: doubt.reason) }
}
