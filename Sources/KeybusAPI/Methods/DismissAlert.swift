import KeybusCore

package struct DismissAlert: Query {
    package struct Options {
        var id: Int64
        var index: Int?
        var button: String?
        var text: String?

        package init(id: Int64, index: Int? = nil, button: String? = nil, text: String? = nil) {
            self.id = id
            self.index = index
            self.button = button
            self.text = text
        }
    }

    package static var interface: Interface { .service }
    package static var name: String { "DismissAlert" }
    package static var summary: String {
        "Ends an alert with a button, or with none. For root, the user who presented it, and its answerer."
    }
    package static var defaults: Options { Options(id: 0) }
    package static var replies: [Field] { [] }
    package static var answerField: String? { nil }

    package static var parameters: [Parameter<Options>] {
        [
            Parameter("id", "int", \.id, "The alert's id"),
            Parameter("index", "?int", \.index, "The index of the button to choose, or -1 for none"),
            Parameter("button", "?string", \.button, "The label of the button to choose, in place of its index"),
            Parameter(
                "text", "?string", \.text, "For a prompt, the text to answer with in place of what has been typed"),
        ]
    }

    package static var busForms: [BusForm] {
        [
            BusForm(name: name, inputs: ["id": "x", "index": "i"]),
            BusForm(name: "Dismiss", inputs: ["id": "x", "options": "a{sv}"]),
        ]
    }

    package let options: Options

    package init(_ id: Int64, with choice: AlertChoice, text: String? = nil) {
        switch choice {
        case .index(let index): options = Options(id: id, index: index, text: text)
        case .label(let label): options = Options(id: id, button: label, text: text)
        }
    }

    package init(_ options: Options) throws(Refusal) {
        guard options.index == nil || options.button == nil else {
            throw .invalidParameter("button", advice: "Give an index or a label, and not both.")
        }
        self.options = options
    }

    package func answer(on host: any Host) throws(KeybusError) -> JSON {
        try host.dismiss(
            options.id, with: options.button.map(AlertChoice.label) ?? .index(options.index ?? -1), text: options.text)
        return JSON([:])
    }
}
