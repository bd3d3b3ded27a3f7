import KeybusCore

extension Declaration {
    static var ofLines: [Declaration] { [ScannedLine.table.declaration, DropReport.table.declaration] }
}

extension ScannedLine: ReplyType {
    static let table: ReplyTable<ScannedLine> = ReplyTable(
        "Line", blank: ScannedLine(text: "", device: DeviceInfo(id: 0, identity: DeviceIdentity(name: "")), time: 0),
        [
            Parameter("time", "int", \.time),
            Parameter("device", "int", get: { $0.device.id }),
            Parameter("text", "string", \.text),
            Parameter("info", "Device", \.device),
            Parameter(
                "warning", "?string", \.warning, "Comes once, with the first line that another device has changed"),
            Parameter(
                "symbology", "?string", \.symbology,
                "With aim, the identifier that was taken off the line, such as ]E0"),
        ])
}

/// A drop, put into words. A `LineDrop` has none until it is known who will read them.
private struct DropReport: ReplyType {
    var reason: String = ""
    var advice: String = ""
    var time: Microseconds = 0
    var device: UInt32 = 0
    var code: String = ""
    var key: String?
    var isLast: Bool = false

    static let table: ReplyTable<DropReport> = ReplyTable(
        "Dropped", summary: "A line that was in doubt. Programs read the code, and people the rest.",
        blank: DropReport(),
        [
            Parameter("reason", "string", \.reason),
            Parameter("advice", "string", \.advice),
            Parameter("time", "int", \.time),
            Parameter("device", "int", \.device, "0 where it may have been any device's line"),
            Parameter("code", "string", \.code, "Such as lost_events or unfinished. Later versions may add codes"),
            Parameter("key", "?string", \.key, "With stray_key, the name of that key"),
            Parameter("last", "?bool", \.isLast, "True where the scan fell silent behind that key"),
        ])
}

extension LineDrop: JSONValue {
    package var json: JSON {
        let words = wording(in: .wire)
        return DropReport(
            reason: words.reason, advice: words.advice, time: time, device: device, code: words.code, key: key,
            isLast: keyEndsScan
        ).json
    }

    package init?(json: JSON) {
        guard let report = DropReport(json: json) else { return nil }
        self.init(
            Wording(code: report.code, reason: report.reason, advice: report.advice), device: report.device,
            at: report.time)
        blame(key: report.key, endsScan: report.isLast)
    }
}

extension Cursor: JSONValue {
    package var json: JSON { text.json }

    package init?(json: JSON) {
        guard let text: String = json.decoded() else { return nil }
        self.init(text: text)
    }
}
