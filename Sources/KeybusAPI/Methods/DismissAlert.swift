import KeybusCore

package struct DismissAlert: Query {
    package struct Options {
        var id: Int64
        var index: Int?
        var button: String?
        var text: TypedText?

        package init(id: Int64, index: Int? = nil, button: String? = nil, text: String? = nil) {
            self.id = id
            self.index = index
            self.button = button
            self.text = text.map(TypedText.init)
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
                "text", "?string", \.text,
                "For a prompt, the text to answer with. With no button, it goes with the default one"),
        ]
    }

    package static var busForms: [BusForm] {
        [
            BusForm(name: name, inputs: ["id": "x", "index": "i"]),
            BusForm(name: "Dismiss", inputs: ["id": "x", "options": "a{sv}"]),
        ]
    }

    package let options: Options

    package init(_ options: Options) throws(Refusal) {
        guard options.index == nil || options.button == nil else {
            throw .invalidParameter("button", advice: "Give an index or a label, and not both.")
        }
        self.options = options
    }

    package func answer(on host: any Host) throws(KeybusError) -> JSON {
        let unnamed: AlertChoice = options.text == nil ? .index(-1) : .usual
        let choice = options.button.map(AlertChoice.label) ?? options.index.map(AlertChoice.index) ?? unnamed
        try host.dismiss(options.id, with: choice, text: options.text)
        return JSON([:])
    }
}
