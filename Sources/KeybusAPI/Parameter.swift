import KeybusCore

/// A named value in the Varlink description.
package struct Field {
    package let name: String
    /// As Varlink writes it, such as `?[]string`.
    package let type: String
    package let summary: String?

    package init(_ name: String, _ type: String, _ summary: String? = nil) {
        self.name = name
        self.type = type
        self.summary = summary
    }
}

/// One parameter of a method: its description, and its way between JSON and the method's options.
package struct Parameter<Options> {
    package let field: Field
    /// Gets the whole object of parameters, and runs only if that has this parameter.
    let read: (JSON, inout Options) throws(Refusal) -> Void
    /// Nil leaves the parameter out.
    let write: (Options) -> JSON?

    init(
        _ field: Field, read: @escaping (JSON, inout Options) throws(Refusal) -> Void,
        write: @escaping (Options) -> JSON?
    ) {
        self.field = field
        self.read = read
        self.write = write
    }

    /// A parameter that is nil in the options unless it is given.
    init<Value: JSONValue>(_ name: String, _ type: String, _ path: WritableKeyPath<Options, Value?>, _ summary: String)
    {
        field = Field(name, type, summary)
        read = { json, options throws(Refusal) in options[keyPath: path] = try json.required(name) as Value }
        write = { $0[keyPath: path]?.json }
    }

    /// A parameter that has a value in any case. An optional one is left out while it is false or an empty list.
    init<Value: JSONValue>(_ name: String, _ type: String, _ path: WritableKeyPath<Options, Value>, _ summary: String) {
        field = Field(name, type, summary)
        read = { json, options throws(Refusal) in options[keyPath: path] = try json.required(name) }
        write = { options in
            let json = options[keyPath: path].json
            return type.hasPrefix("?") && (json == .bool(false) || json == .array([])) ? nil : json
        }
    }

    static func seconds(_ name: String, _ path: WritableKeyPath<Options, Microseconds?>, _ summary: String) -> Parameter
    {
        Parameter(
            Field(name, "?float", summary),
            read: { json, options throws(Refusal) in
                guard let span = Microseconds(seconds: try json.required(name)) else { throw .invalidParameter(name) }
                options[keyPath: path] = span
            }, write: { $0[keyPath: path]?.seconds.json })
    }

    static func devices(_ path: WritableKeyPath<Options, [String]>) -> Parameter {
        Parameter("devices", "?[]string", path, "Only the devices that one of these patterns selects")
    }

    static func notices(_ path: WritableKeyPath<Options, Bool>) -> Parameter {
        Parameter("notices", "?bool", path, "Also reply with the events that are no keys, such as lost")
    }

    /// The same parameter, for options that hold these as a part.
    func within<Whole>(_ part: WritableKeyPath<Whole, Options>) -> Parameter<Whole> {
        Parameter<Whole>(
            field, read: { json, whole throws(Refusal) in try read(json, &whole[keyPath: part]) },
            write: { write($0[keyPath: part]) })
    }
}

extension Array {
    /// Reads a call's parameters. Unlike replies, they are read strictly: a misspelt filter would pass everything.
    func read<Options>(_ json: JSON, into defaults: Options) throws(Refusal) -> Options
    where Element == Parameter<Options> {
        guard json.members != nil else { throw .invalidParameter("parameters") }
        try json.allow(only: map(\.field.name))
        var options = defaults
        for parameter in self where json[parameter.field.name] != nil || !parameter.field.type.hasPrefix("?") {
            try parameter.read(json, &options)
        }
        return options
    }

    func write<Options>(_ options: Options) -> JSON where Element == Parameter<Options> {
        .object(compactMap { parameter in parameter.write(options).map { JSON.Member(parameter.field.name, $0) } })
    }
}
