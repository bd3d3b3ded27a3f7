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
                ])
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
        ]
    }

    package var json: JSON {
        JSON([
            "version": version, "layout": layout, "paused": isPaused, "alerts": alerts, "listeners": listeners,
            "warnings": warnings.isEmpty ? nil : warnings,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            version: json.required("version"), layout: json.required("layout"), isPaused: json.required("paused"),
            alerts: json.required("alerts"), listeners: json.required("listeners"),
            warnings: json.optional("warnings") ?? [])
    }
}
