import KeybusCore

extension Declaration {
    static var ofStatus: [Declaration] {
        [
            ListenerWatch.table.declaration, ServiceStatus.Listener.table.declaration, Finding.table.declaration,
            UnfilteredDevice.table.declaration,
            DeviceFigures.table.declaration,
        ]
    }
}

extension ServiceStatus: ReplyType {
    static let table: ReplyTable<ServiceStatus> = ReplyTable(
        "Status",
        blank: ServiceStatus(version: "", layout: "", isPaused: false, alerts: 0, listeners: []),
        [
            Parameter("version", "string", \.version),
            Parameter("layout", "string", \.layout),
            Parameter("paused", "bool", \.isPaused),
            Parameter("alerts", "int", \.alerts),
            Parameter("listeners", "[]Listener", \.listeners),
            Parameter(
                "warnings", "?[]string", "What is wrong with the service's own set-up, and how to mend it",
                get: { $0.findings.warnings },
                set: { (status, messages: [String]) in status.findings += messages.map { Finding(.badSetup, $0) } }),
            Parameter(
                "findings", "[]Finding", get: { $0.findings.listed },
                set: { (status, listed: [Finding]) in status.findings += listed }),
            Parameter(
                "unread", "?int", \.unreadLines, "How many lines the readers have lost because they had stopped reading"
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
            Parameter("unmatched", "?[]string", \.unmatched, "Those of the patterns that match no device now"),
            Parameter("omitted", "?int", \.omittedCount, "How many keys and patterns these lists leave out"),
        ])
}

extension ServiceStatus.Listener: ReplyType {
    static let table: ReplyTable<Self> = ReplyTable(
        "Listener", blank: Self(pid: 0, uid: 0, command: "", seesTyping: false, isPausing: false, lost: 0),
        [
            Parameter("pid", "int", \.pid),
            Parameter("uid", "int", \.uid),
            Parameter("command", "string", \.command),
            Parameter("typing", "bool", \.seesTyping),
            Parameter("pausing", "bool", \.isPausing),
            Parameter("lost", "int", \.lost),
            Parameter("devices", "?[]int", \.devices, "The devices whose typing it sees through their group"),
            Parameter("grants", "?[]string", \.grants, "What it is granted"),
            Parameter("unit", "?string", \.unit, "The systemd service that it runs in"),
            Parameter("background", "?bool", \.isInBackground),
            Parameter("watches", "?[]Watch", \.watches, "For root and the listener's own user"),
        ])
}

extension UnfilteredDevice: ReplyType {
    static let table: ReplyTable<UnfilteredDevice> = ReplyTable(
        "Unfiltered", blank: UnfilteredDevice(DeviceIdentity(name: ""), reason: Reason("")),
        Parameter.identity(\.identity) + [
            Parameter(
                "reason", "string",
                "skip, built_in, ignored, not_selected, other_seat or limit. Later versions may add reasons",
                get: { $0.reason.text }, set: { $0.reason = Reason($1) })
        ])
}

extension Finding: ReplyType {
    static let table: ReplyTable<Finding> = ReplyTable(
        "Finding", summary: "Something that keeps the box from doing its job.", blank: Finding(Code(""), ""),
        [
            Parameter(
                "code", "string", "Such as device_missing or no_reader. Later versions may add codes",
                get: { $0.code.text }, set: { $0.code = Code($1) }),
            Parameter("message", "string", \.message),
            Parameter("command", "?string", \.command, "A shell's command that mends it"),
        ])
}

extension DeviceFigures: ReplyType {
    static let table: ReplyTable<DeviceFigures> = ReplyTable(
        "Figures", summary: "What one dedicated device has typed since the service started.",
        blank: DeviceFigures(identity: DeviceIdentity(name: ""), number: 1), Parameter.identity(\.identity) + rows)

    private static var rows: [Parameter<DeviceFigures>] {
        [
            Parameter("number", "int", \.number, "Tells devices apart that are alike in all else"),
            Parameter("device", "?int", \.device, "Its id while it is plugged in"),
            Parameter("lines", "int", \.lines),
            Parameter("drops", "[string]int", \.drops, "By code"),
            Parameter("overflows", "int", \.overflows),
            Parameter(
                "lastLine", "?float", "The time of its last line, in seconds since 1970",
                get: { $0.lastLineTime?.seconds },
                set: { (figures, seconds: Double) in
                    figures.lastLineTime = Microseconds(exactly: (seconds * 1e6).rounded())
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
