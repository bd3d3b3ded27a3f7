import KeybusCore

// The JSON forms of the types in the Varlink interfaces. Replies may have fields that this version doesn't know.

extension DeviceIdentity {
    fileprivate var members: [JSON.Member] {
        JSON(["name": name, "path": path, "bus": bus, "vendor": vendor, "product": product, "phys": phys, "uniq": uniq])
            .members ?? []
    }

    fileprivate init(json: JSON) throws(Refusal) {
        self.init(name: try json.required("name"), path: try json.optional("path"))
        (bus, vendor, product) = try (json.required("bus"), json.required("vendor"), json.required("product"))
        (phys, uniq) = try (json.optional("phys"), json.optional("uniq"))
    }
}

extension DeviceInfo: JSONValue {
    package var json: JSON {
        .object([.init("id", id.json)] + identity.members + [.init("dedicated", isDedicated.json)])
    }

    package convenience init?(json: JSON) {
        guard let identity = try? DeviceIdentity(json: json), let id: UInt32 = try? json.required("id") else {
            return nil
        }
        self.init(id: id, identity: identity, isDedicated: json["dedicated"] == .bool(true))
    }
}

extension NodeReport: JSONValue {
    package var json: JSON {
        .object(identity.members + [.init("reason", reason.rawValue.json), .init("advice", advice.json)])
    }

    package init?(json: JSON) {
        try? self.init(
            identity: DeviceIdentity(json: json), reason: Reason(rawValue: json.required("reason")) ?? .failed,
            advice: json.required("advice"))
    }
}

extension AlertState: JSONValue {
    package var json: JSON {
        JSON([
            "id": id, "title": title, "message": message, "buttons": buttons, "cancel": cancel, "focus": focus,
            "top": isTop, "grabbed": isGrabbed, "remaining": remaining?.seconds, "keys": JSON(keys: keys),
            "field": field?.rawValue,
            "length": length, "text": text,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            id: json.required("id"), title: json.required("title"), message: json.optional("message"),
            buttons: json.required("buttons"), cancel: json.required("cancel"), focus: json.required("focus"),
            isTop: json.required("top"))
        (isGrabbed, length, text) = (
            try? json.optional("grabbed"), try? json.optional("length"), try? json.optional("text")
        )
        remaining = json["remaining"].flatMap(Double.init(json:)).flatMap(Microseconds.init(seconds:))
        (keys, field) = (
            (try? json.keys("keys")) ?? [:], json["field"].flatMap(String.init(json:)).flatMap(AlertRequest.Field.init)
        )
    }
}

extension AlertAnswer {
    package var json: JSON {
        JSON(["index": index, "button": button, "reason": reason.rawValue, "text": text.map(JSON.typed)])
    }
}

extension AlertUpdate: JSONValue {
    package var json: JSON { JSON(["alert": alert, "answer": answer?.json]) }

    package init?(json: JSON) {
        guard let alert: AlertState = try? json.required("alert") else { return nil }
        guard let answer = json["answer"] else {
            self.init(alert: alert)
            return
        }
        try? self.init(
            alert: alert,
            answer: AlertAnswer(
                index: answer.required("index"), among: alert.buttons,
                reason: AlertAnswer.Reason(rawValue: answer.required("reason")) ?? .dismissed,
                text: answer.optional("text").map { (text: String) in TypedText(text) }))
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
        (devices, grants) = ((try? json.optional("devices")) ?? [], (try? json.optional("grants")) ?? [])
        (unit, isInBackground) = (try? json.optional("unit"), json["background"] == .bool(true))
    }
}

extension ServiceStatus: JSONValue {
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

extension Fired: JSONValue {
    package var json: JSON {
        JSON(["chord": chord, "time": time, "device": device, "synthetic": isSynthetic ? true : nil])
    }

    package init?(json: JSON) {
        try? self.init(
            chord: json.required("chord"), time: json.required("time"), device: json.required("device"),
            isSynthetic: json.optional("synthetic") ?? false)
    }
}

/// As a whole reply of `WatchLines`.
extension LineNews: JSONValue {
    package var json: JSON {
        switch self {
        case .line(let line):
            JSON([
                "line": JSON([
                    "time": line.time, "device": line.device.id, "text": line.text, "info": line.device,
                    "warning": line.warning,
                ])
            ])
        case .dropped(let drop):
            JSON([
                "dropped": JSON([
                    "reason": drop.reason, "advice": drop.advice, "time": drop.time, "device": drop.device,
                ])
            ])
        }
    }

    package init?(json: JSON) {
        do {
            if let line = json["line"] {
                self = try .line(
                    ScannedLine(
                        text: line.required("text"), device: line.required("info"), time: line.required("time"),
                        warning: line.optional("warning")))
            } else {
                let drop: JSON = try json.required("dropped")
                self = try .dropped(
                    LineDrop(
                        reason: drop.required("reason"), advice: drop.required("advice"), time: drop.required("time"),
                        device: drop.required("device")))
            }
        } catch {
            return nil
        }
    }
}
