import KeybusCore

package struct EditAlert: Query {
    package struct Options {
        var id: Int64
        var append: TypedText?
        var erase: Int

        package init(id: Int64, append: String? = nil, erase: Int = 0) {
            self.id = id
            self.append = append.map(TypedText.init)
            self.erase = erase
        }
    }

    package static var interface: Interface { .service }
    package static var name: String { "EditAlert" }
    package static var summary: String {
        "Changes a prompt's field, as a keypad on a screen does. It erases first. For those who may dismiss the prompt."
    }
    package static var defaults: Options { Options(id: 0) }
    package static var replies: [Field] { [] }
    package static var answerField: String? { nil }
    package static var busForms: [BusForm] { [BusForm(name: name, inputs: ["id": "x", "options": "a{sv}"])] }

    package static var parameters: [Parameter<Options>] {
        [
            Parameter("id", "int", \.id, "The prompt's id"),
            Parameter("append", "?string", \.append, "The characters to add at the end"),
            Parameter("erase", "?int", \.erase, "How many characters to take off the end"),
        ]
    }

    package let options: Options

    package init(_ options: Options) throws(Refusal) {
        guard options.erase >= 0 else { throw .invalidParameter("erase", advice: "Give a number of characters.") }
        self.options = options
    }

    package func answer(on host: any Host) throws(KeybusError) -> JSON {
        try host.edit(options.id, erasing: options.erase, appending: options.append)
        return JSON([:])
    }
}
