import KeybusCore

extension Declaration {
    static var ofAlerts: [Declaration] {
        [
            Declaration(name: "Field", cases: AlertState.Field.allCases.map(\.rawValue)),
            AlertState.table.declaration, AlertAnswer.table.declaration,
        ]
    }
}

extension AlertState: ReplyType {
    static let table: ReplyTable<AlertState> = ReplyTable(
        "Alert", blank: AlertState(id: 0, title: "", buttons: [], focus: 0),
        [
            Parameter("id", "int", \.id),
            Parameter("title", "string", \.title),
            Parameter("message", "?string", \.message),
            Parameter("buttons", "[]string", \.buttons),
            Parameter(
                "cancel", "int", "The cancel button's index, or -1", get: { $0.cancelIndex ?? -1 },
                set: { (alert, index: Int) in alert.cancelIndex = index < 0 ? nil : index }),
            Parameter("focus", "int", \.focus),
            Parameter("top", "bool", \.isTop, "False while another alert covers this one"),
            Parameter("grabbed", "?bool", \.isGrabbed, "True while its keys reach nothing else"),
            .seconds("remaining", \.timeLeft, "The seconds until its timeout"),
            Parameter(
                "arm", "?float", "For how many seconds presses are ignored once it is on top",
                get: { Microseconds(clamping: $0.arm).seconds },
                set: { (alert, seconds: Double) in alert.arm = .microseconds(Microseconds(seconds: seconds) ?? 0) }),
            .devices(\.devices),
            .keys(\.keys),
            Parameter(
                "field", "?Field", "For a prompt, the kind of its field", get: { $0.field?.rawValue },
                set: { $0.field = AlertState.Field(rawValue: $1) }),
            Parameter(
                "length", "?int", \.length, "How many characters the field holds, for those who may see that typing"),
            Parameter("text", "?string", \.text, "What the field holds: for the owner alone, and never a secret"),
            Parameter("max", "?int", \.maxLength, "The most characters that the field takes"),
            Parameter("digits", "?bool", \.takesDigits, "True for a field that takes only digits"),
            Parameter("destructive", "?[]int", \.destructiveIndexes, "The indexes of the buttons to draw as a warning"),
            Parameter("answerer", "?int", \.answerer, "The id of another user who may end it"),
            Parameter("answerable", "?bool", \.isAnswerable, "False while no device that is plugged in may answer it"),
            Parameter("retry", "?bool", \.retry, "True when a prompt's text was in doubt, and must be typed again"),
        ])
}

extension AlertAnswer: ReplyType {
    static let table: ReplyTable<AlertAnswer> = ReplyTable(
        "Answer", blank: AlertAnswer(index: -1, reason: .dismissed),
        [
            Parameter("index", "int", \.index, "-1 where no button was chosen"),
            Parameter("button", "?string", \.button),
            Parameter(
                "reason", Declaration.enumeration(Reason.all.map(\.description)), get: { $0.reason.description },
                set: { $0.reason = Reason($1) }),
            Parameter("text", "?string", \.typedText, "A prompt's text"),
            Parameter("by", "?int", \.by, "The id of the alert's answerer, where it was that user who ended it"),
        ])
}

extension JSONValue where Self: TypedText {
    package var json: JSON { .typed(self) }

    package init?(json: JSON) {
        let text: TypedText? = if case .typed(let text) = json { text } else { String(json: json).map(TypedText.init) }
        guard let text = text as? Self else { return nil }
        self = text
    }
}

extension TypedText: JSONValue {}

extension Parameter {
    /// The keys that choose an alert's buttons.
    static func keys(_ path: WritableKeyPath<Options, [KeyCode: Int]>) -> Parameter {
        Parameter(
            Field("keys", "?[string]int", "The keys that choose a button, each with that button's index"),
            read: { json, options throws(Refusal) in
                for (name, index): (String, Int) in try json.pairs("keys") {
                    guard let key = KeyCode(name: name), (options[keyPath: path][key] ?? index) == index else {
                        throw .invalidParameter(
                            "keys", advice: "'\(name.visible)' is no key's name, or is given twice.")
                    }
                    options[keyPath: path][key] = index
                }
            },
            write: { options in
                let sorted = options[keyPath: path].sorted { ($0.value, $0.key.rawValue) < ($1.value, $1.key.rawValue) }
                return .object(sorted.map { JSON.Member($0.key.shortName, $0.value.json) })
            })
    }
}
