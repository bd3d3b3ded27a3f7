import KeybusCore

extension Declaration {
    static var ofLines: [Declaration] {
        [
            Declaration(
                name: "Line",
                fields: [
                    Field("text", "string"), Field("time", "int"), Field("device", "int"), Field("info", "Device"),
                    Field("warning", "?string", "Comes once, with the first line that another device has changed"),
                    Field("symbology", "?string", "With aim, the identifier that was taken off the line, such as ]E0"),
                ]),
            Declaration(
                name: "Dropped", summary: "A line that was in doubt. Programs read the code, and people the rest.",
                fields: [
                    Field("reason", "string"), Field("advice", "string"), Field("time", "int"),
                    Field("device", "int", "0 where it may have been any device's line"),
                    Field("code", "string", "Such as lost_events or unfinished. Later versions may add codes"),
                    Field("key", "?string", "With stray_key, the name of that key"),
                ]),
        ]
    }
}

extension ScannedLine: JSONValue {
    package var json: JSON {
        JSON([
            "time": time, "device": device.id, "text": text, "info": device, "warning": warning, "symbology": symbology,
        ])
    }

    package init?(json: JSON) {
        try? self.init(text: json.required("text"), device: json.required("info"), time: json.required("time"))
        warning = json["warning"]?.decoded()
        symbology = json["symbology"]?.decoded()
    }
}

extension LineDrop: JSONValue {
    package var json: JSON {
        let wording = wording(in: .wire)
        return JSON([
            "reason": wording.reason, "advice": wording.advice, "time": time, "device": device, "code": wording.code,
            "key": key,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            Wording(
                code: json.optional("code") ?? "", reason: json.required("reason"), advice: json.required("advice")),
            device: json.required("device"), at: json.required("time"), key: json.optional("key"))
    }
}

extension Cursor: JSONValue {
    package var json: JSON { text.json }

    package init?(json: JSON) {
        guard let text: String = json.decoded() else { return nil }
        self.init(text: text)
    }
}
