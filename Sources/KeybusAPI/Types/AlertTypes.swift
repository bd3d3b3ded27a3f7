import KeybusCore

extension Declaration {
    static var ofAlerts: [Declaration] {
        [
            Declaration(name: "Field", cases: ["text", "secret"]),
            Declaration(
                name: "Alert",
                fields: [
                    Field("id", "int"), Field("title", "string"), Field("message", "?string"),
                    Field("buttons", "[]string"), Field("cancel", "int", "The cancel button's index, or -1"),
                    Field("focus", "int"), Field("top", "bool", "False while another alert covers this one"),
                    Field("grabbed", "?bool", "True while its keys reach nothing else"),
                    Field("remaining", "?float", "The seconds until its timeout"),
                    Field("keys", "?[string]int", "The keys that choose a button, each with that button's index"),
                    Field("field", "?Field", "For a prompt, the kind of its field"),
                    Field("length", "?int", "How many characters the field holds, for those who may see that typing"),
                    Field("text", "?string", "What the field holds: for the owner alone, and never a secret"),
                    Field("max", "?int", "The most characters that the field takes"),
                    Field("digits", "?bool", "True for a field that takes only digits"),
                    Field("destructive", "?[]int", "The indexes of the buttons to draw as a warning"),
                    Field("answerer", "?int", "The id of another user who may end it"),
                    Field("answerable", "?bool", "False while no device that is plugged in may answer it"),
                ]),
            Declaration(
                name: "Answer",
                fields: [
                    Field("index", "int", "-1 where no button was chosen"), Field("button", "?string"),
                    Field("reason", enumeration(AlertAnswer.Reason.allCases.map(\.rawValue))),
                    Field("text", "?string", "A prompt's text"),
                    Field("by", "?int", "The id of the alert's answerer, where it was that user who ended it"),
                ]),
        ]
    }
}

extension AlertState: JSONValue {
    package var json: JSON {
        JSON([
            "id": id, "title": title, "message": message, "buttons": buttons, "cancel": cancel, "focus": focus,
            "top": isTop, "grabbed": isGrabbed, "remaining": remaining?.seconds, "keys": JSON(keys: keys),
            "field": field?.rawValue, "length": length, "text": text, "max": maxLength,
            "digits": takesDigits ? true : nil, "destructive": destructive.isEmpty ? nil : destructive,
            "answerer": answerer, "answerable": isAnswerable ? nil : false,
        ])
    }

    package init?(json: JSON) {
        try? self.init(
            id: json.required("id"), title: json.required("title"), message: json.optional("message"),
            buttons: json.required("buttons"), cancel: json.required("cancel"), focus: json.required("focus"),
            isTop: json.required("top"))
        isGrabbed = json["grabbed"]?.decoded()
        remaining = json["remaining"]?.decoded().flatMap(Microseconds.init(seconds:))
        keys = (try? json.keys("keys")) ?? [:]
        field = json["field"]?.decoded().flatMap(AlertRequest.Field.init)
        length = json["length"]?.decoded()
        text = json["text"]?.decoded()
        maxLength = json["max"]?.decoded()
        takesDigits = json["digits"] == .bool(true)
        destructive = json["destructive"]?.decoded() ?? []
        answerer = json["answerer"]?.decoded()
        isAnswerable = json["answerable"] != .bool(false)
    }
}

extension AlertAnswer {
    package var json: JSON {
        JSON(["index": index, "button": button, "reason": reason.rawValue, "text": text.map(JSON.typed), "by": by])
    }

    package init(json: JSON, among buttons: [String]) throws(Refusal) {
        try self.init(
            index: json.required("index"), among: buttons,
            reason: Reason(rawValue: json.required("reason")) ?? .dismissed,
            text: json.optional("text").map { (text: String) in TypedText(text) })
        by = try json.optional("by")
    }
}

extension JSON {
    /// Nil for no keys.
    init?(keys: [KeyCode: Int]) {
        guard !keys.isEmpty else { return nil }
        let sorted = keys.sorted { ($0.value, $0.key.rawValue) < ($1.value, $1.key.rawValue) }
        self = .object(sorted.map { Member($0.key.shortName, $0.value.json) })
    }

    /// A field that gives keys, each with a button's index.
    func keys(_ name: String) throws(Refusal) -> [KeyCode: Int] {
        var keys: [KeyCode: Int] = [:]
        for (text, index): (String, Int) in try pairs(name) {
            guard let key = KeyCode(name: text), keys.updateValue(index, forKey: key) ?? index == index else {
                throw .invalidParameter(name, advice: "'\(text.visible)' is no key's name, or is given twice.")
            }
        }
        return keys
    }
}
