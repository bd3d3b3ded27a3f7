import KeybusCore

extension Declaration {
    static var ofStatus: [Declaration] {
        [
            ListenerWatch.table.declaration, Status.Listener.table.declaration, Finding.table.declaration,
            Status.Unfiltered.table.declaration,
            Status.Figures.table.declaration,
        ]
    }
}

extension Status: ReplyType {
    static let table: ReplyTable<Status> = ReplyTable(
        "Status",
        blank: Status(version: "", layout: ""),
        [
            Parameter("version", "string", \.version),
            Parameter("layout", "string", \.layout),
            Parameter("paused", "bool", \.isPaused),
            Parameter("alerts", "int", \.alertCount),
            Parameter("listeners", "[]Listener", \.listeners),
            Parameter(
                "warnings", "?[]string", "What is wrong with the service's own set-up, and how to mend it",
                get: { $0.warnings },
                set: { (status, messages: [String]) in status.allFindings += messages.map { Finding(.badSetup, $0) } }),
            Parameter("findings", "[]Finding", \.findings),
            Parameter(
                "unread", "?int", \.unreadLineCount,
                "How many lines the readers have lost because they had stopped reading"
            ),
            Parameter("figures", "?[]Figures", \.figures, "For the dedicated devices whose typing the caller may see"),
            Parameter("filtered", "?[]int", \.filtered, "The devices whose keys reach the desktop through the filter"),
            Parameter(
                "unfiltered", "?[]Unfiltered", \.unfiltered, "The devices that have a blocked key, and are left open"),
            Parameter("unblocked", "?bool", \.isUnblocked, "True while the filter is lifted"),
            Parameter(
                "held", "?[]int", \.heldByOthers, "The devices that another program had when a grab was last tried"),
        ])
}

extension ListenerWatch: ReplyType {
    static let table: ReplyTable<ListenerWatch> = ReplyTable(
        "Watch", summary: "What a listener has asked for.", blank: ListenerWatch(kind: ""),
        [
            Parameter("kind", "string", \.kind, "events, chords or lines"),
            Parameter("keys", "?[]string", \.keys, "The keys or chords that it names"),
            Parameter("kinds", "?[]string", \.kinds), Parameter("devices", "?[]string", \.devices, "Its patterns"),
            Parameter("options", "?[]string", \.options, "The settings of lines that it has given, as flags"),
            Parameter("unmatched", "?[]string", \.unmatched, "Those of the patterns that match no device now"),
            Parameter("omitted", "?int", \.omittedCount, "How many keys, settings and patterns these lists leave out"),
        ])
}

extension Status.Listener: ReplyType {
    static let table: ReplyTable<Self> = ReplyTable(
        "Listener", blank: Self(pid: 0, uid: 0, command: ""),
        [
            Parameter("pid", "int", \.pid),
            Parameter("uid", "int", \.uid),
            Parameter("command", "string", \.command),
            Parameter("typing", "bool", \.seesTyping),
            Parameter("pausing", "bool", \.isPausing),
            Parameter("lost", "int", \.lostCount),
            Parameter("devices", "?[]int", \.deviceIDs, "The devices whose typing it sees through their group"),
            Parameter("grants", "?[]string", \.grants, "What it is granted"),
            Parameter("unit", "?string", \.unit, "The systemd service that it runs in"),
            Parameter("background", "?bool", \.isInBackground),
            Parameter("watches", "?[]Watch", \.watches, "For root and the listener's own user"),
        ])
}

extension Status.Unfiltered: ReplyType {
    static let table: ReplyTable<Status.Unfiltered> = ReplyTable(
        "Unfiltered", blank: Self(name: "", reason: Reason("")),
        Parameter.identity(\.identity) + [
            Parameter(
                "reason", "string",
                "skip, built_in, ignored, not_selected, other_seat or limit. Later versions may add reasons",
                get: { $0.reason.description }, set: { $0.reason = Reason($1) })
        ])
}

extension Finding: ReplyType {
    static let table: ReplyTable<Finding> = ReplyTable(
        "Finding", summary: "Something that keeps the box from doing its job.",
        blank: Finding(code: "", description: ""),
        [
            Parameter("code", "string", \.code, "Such as device_missing or no_reader. Later versions may add codes"),
            Parameter("message", "string", \.description),
            Parameter("command", "?string", \.command, "A shell's command that mends it"),
        ])
}

extension Status.Figures: ReplyType {
    static let table: ReplyTable<Status.Figures> = ReplyTable(
        "Figures", summary: "What one dedicated device has typed since the service started.",
        blank: Self(name: ""), Parameter.identity(\.identity) + rows)

    private static var rows: [Parameter<Status.Figures>] {
        [
            Parameter("number", "int", \.number, "Tells devices apart that are alike in all else"),
            Parameter("device", "?int", \.deviceID, "Its id while it is plugged in"),
            Parameter("lines", "int", \.lineCount),
            Parameter("drops", "[string]int", \.dropCounts, "By code"),
            Parameter("overflows", "int", \.overflowCount),
            Parameter(
                "lastLine", "?float", "The time of its last line, in seconds since 1970",
                get: { $0.lastLineTime.map { $0 / .seconds(1) } },
                set: { (figures, seconds: Double) in
                    figures.lastLineTime = Microseconds(exactly: (seconds * 1e6).rounded()).map { .microseconds($0) }
                }),
        ]
    }
}

extension NodeReport: ReplyType {
    static let table: ReplyTable<NodeReport> = ReplyTable(
        "Node", blank: NodeReport(identity: DeviceIdentity(name: ""), reason: .failed, advice: ""),
        Parameter.identity(\.identity) + rows)

    private static var rows: [Parameter<NodeReport>] {
        [
            Parameter(
                "reason", Declaration.enumeration(Reason.allCases.map(\.rawValue)), get: { $0.reason.rawValue },
                set: { $0.reason = Reason(rawValue: $1) ?? .failed }),
            Parameter("advice", "string", \.advice, "The cause, and the command that mends it"),
            Parameter(
                "controls", "?bool", \.hasControls, "True for a node with no keys that has buttons, switches or dials"),
        ]
    }
}
