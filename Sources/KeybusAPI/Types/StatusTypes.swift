import KeybusCore

extension Declaration {
    static var ofStatus: [Declaration] {
        [
            Declaration(
                name: "Listener",
                fields: [
                    Field("pid", "int"), Field("uid", "int"), Field("command", "string"), Field("typing", "bool"),
                    Field("pausing", "bool"), Field("lost", "int"),
                    Field("devices", "?[]int", "The devices whose typing it sees through their group"),
                    Field("grants", "?[]string", "What it is granted"),
                    Field("unit", "?string", "The systemd service that it runs in"), Field("background", "?bool"),
                ]),
            Declaration(
                name: "Finding", summary: "Something that keeps the box from doing its job.",
                fields: [
                    Field("code", "string", "Such as device_missing or no_reader. Later versions may add codes"),
                    Field("message", "string"),
                    Field("command", "?string", "A shell's command that mends it"),
                ]),
            Declaration(
                name: "Figures", summary: "What one dedicated device has typed since the service started.",
                fields: DeviceIdentity.fields + [
                    Field("number", "int", "Tells devices apart that are alike in all else"),
                    Field("device", "?int", "Its id while it is plugged in"),
                    Field("lines", "int"), Field("drops", "[string]int", "By code"), Field("overflows", "int"),
                    Field("lastLine", "?float", "The time of its last line, in seconds since 1970"),
                ]),
        ]
    }

    static var node: Declaration {
        Declaration(
            name: "Node",
            fields: DeviceIdentity.fields + [
                Field("reason", enumeration(NodeReport.Reason.allCases.map(\.rawValue))),
                Field("advice", "string", "The cause, and the command that mends it"),
                Field("controls", "?bool", "True for a node with no keys that has buttons, switches or dials"),
            ])
    }
}

extension NodeReport: JSONValue {
    package var json: JSON {
        JSON(identity.members).adding([
            "reason": reason.rawValue, "advice": advice, "controls": hasControls ? true : nil,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            identity: DeviceIdentity(json: json), reason: Reason(rawValue: json.required("reason")) ?? .failed,
            advice: json.required("advice"), hasControls: json["controls"] == .bool(true))
    }
}

extension ServiceStatus.Listener: JSONValue {
    package var json: JSON {
        JSON([
            "pid": pid, "uid": uid, "command": command, "typing": seesTyping, "pausing": isPausing, "lost": lost,
            "devices": devices.isEmpty ? nil : devices, "grants": grants.isEmpty ? nil : grants, "unit": unit,
            "background": isInBackground ? true : nil,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            pid: json.required("pid"), uid: json.required("uid"), command: json.required("command"),
            seesTyping: json.required("typing"), isPausing: json.required("pausing"), lost: json.required("lost"))
        devices = json["devices"]?.decoded() ?? []
        grants = json["grants"]?.decoded() ?? []
        unit = json["unit"]?.decoded()
        isInBackground = json["background"] == .bool(true)
    }
}

extension ServiceStatus: JSONValue {
    static var fields: [Field] {
        [
            Field("version", "string"), Field("layout", "string"), Field("paused", "bool"), Field("alerts", "int"),
            Field("listeners", "[]Listener"),
            Field("warnings", "?[]string", "What is wrong with the service's own set-up, and how to mend it"),
            Field("findings", "[]Finding"),
            Field("figures", "?[]Figures", "For the dedicated devices whose typing the caller may see"),
            Field("filtered", "?[]int", "The devices whose keys reach the desktop through the filter"),
            Field("unblocked", "?bool", "True while the filter is lifted"),
            Field("held", "?[]int", "The devices that another program had when a grab was last tried"),
        ]
    }

    package var json: JSON {
        JSON([
            "version": version, "layout": layout, "paused": isPaused, "alerts": alerts, "listeners": listeners,
            "warnings": warnings.isEmpty ? nil : warnings, "findings": findings,
            "figures": figures.isEmpty ? nil : figures, "filtered": filtered.isEmpty ? nil : filtered,
            "unblocked": isUnblocked ? true : nil, "held": heldByOthers.isEmpty ? nil : heldByOthers,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            version: json.required("version"), layout: json.required("layout"), isPaused: json.required("paused"),
            alerts: json.required("alerts"), listeners: json.required("listeners"),
            warnings: json.optional("warnings") ?? [])
        findings = json["findings"]?.decoded() ?? []
        figures = json["figures"]?.decoded() ?? []
        filtered = json["filtered"]?.decoded() ?? []
        isUnblocked = json["unblocked"] == .bool(true)
        heldByOthers = json["held"]?.decoded() ?? []
    }
}

extension Finding: JSONValue {
    package var json: JSON { JSON(["code": code.text, "message": message, "command": command]) }

    package init?(json: JSON) {
        try? self.init(Code(json.required("code")), json.required("message"), command: json.optional("command"))
    }
}

extension DeviceFigures: JSONValue {
    package var json: JSON {
        let counts = JSON.object(drops.sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value.json) })
        return JSON(identity.members).adding([
            "number": number, "device": device, "lines": lines, "drops": counts, "overflows": overflows,
            "lastLine": lastLineTime?.seconds,
        ])
    }

    package init?(json: JSON) {
        try? self.init(identity: DeviceIdentity(json: json), number: json.required("number"))
        device = json["device"]?.decoded()
        lines = json["lines"]?.decoded() ?? 0
        drops = Dictionary((try? json.pairs("drops")) ?? []) { first, _ in first }
        overflows = json["overflows"]?.decoded() ?? 0
        lastLineTime = json["lastLine"]?.decoded().flatMap { (seconds: Double) in
            Microseconds(exactly: (seconds * 1e6).rounded())
        }
    }
}
