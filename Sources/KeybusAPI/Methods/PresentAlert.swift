import KeybusCore

package struct PresentAlert: StreamCall, Sendable {
    package static var interface: Interface { .service }
    package static var name: String { "PresentAlert" }
    package static var summary: String {
        "Replies with the answer. With \"more\" it also replies when the alert is presented and whenever it changes.\n"
            + "Closing the connection withdraws the alert."
    }
    package static var needsMore: Bool { false }
    package static var defaults: AlertRequest.Options { AlertRequest.Options(title: "") }
    package static var replies: [Field] { [Field("alert", "Alert"), Field("answer", "?Answer")] }

    package static var parameters: [Parameter<AlertRequest.Options>] {
        [
            Parameter("title", "string", \.title, "The question"),
            Parameter("message", "?string", \.message, "Text under the title"),
            Parameter("buttons", "?[]string", \.buttons, "The buttons' labels. Without any, Cancel and OK"),
            Parameter("cancel", "?int", \.cancel, "The index of the button that Esc chooses, or -1 for none"),
            Parameter("focus", "?int", \.focus, "The index of the button that has the focus at first"),
            .seconds("arm", \.arm, "Ignore presses that begin in the first seconds"),
            .seconds("timeout", \.timeout, "End with no answer after this many seconds"),
            .devices(\.devices),
            .keys(\.keys),
            Parameter("grab", "?bool", \.grabs, "Keep the keys from the desktop and from every subscriber"),
            Parameter(
                Field("field", "?Field", "Makes it a prompt"),
                read: { json, options throws(Refusal) in
                    options.field = AlertState.Field(rawValue: try json.required("field"))
                    guard options.field != nil else { throw .invalidParameter("field", advice: "Give text or secret.") }
                }, write: { $0.field?.rawValue.json }),
            Parameter("max", "?int", \.maxLength, "The most characters that a prompt takes"),
            Parameter("digits", "?bool", \.takesDigits, "The prompt takes only digits"),
            Parameter(
                "destructive", "?[]int", \.destructive,
                "The indexes of the buttons to draw as a warning. None of them gets the focus by default"),
            Parameter(
                "answerer", "?int", \.answerer,
                "The id of a user who may end the alert too, once it is on top and armed"),
        ]
    }

    package static var busForms: [BusForm] {
        [
            BusForm(name: "Present", inputs: ["title": "s", "options": "a{sv}"], outputs: ["answer": "a{sv}"]) {
                [$0["answer"]]
            },
            BusForm(
                name: name, inputs: ["title": "s", "message": "s", "buttons": "as", "cancel": "i", "timeout": "d"],
                outputs: ["index": "i", "reason": "s"], zeroMeansNone: ["timeout"]
            ) { [$0["answer"]?["index"], $0["answer"]?["reason"]] },
        ]
    }

    package let options: AlertRequest.Options
    package let request: AlertRequest

    package init(_ options: AlertRequest.Options) throws(Refusal) {
        self.options = options
        request = try AlertRequest(options)
    }

    package var shapes: [StreamShape] { [StreamShape(.question(timeout: request.longestTime), hasNotices: false)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.present(request, to: outlets[0])
    }

    /// The alert's first state is what says that it is open.
    package func spell(_ reply: Reply) -> JSON? { if case .ready = reply.item { nil } else { reply.json } }
    package func isLast(_ item: Item) -> Bool { if case .answer = item { true } else { false } }
}
