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

    var isOptional: Bool { type.utf8.first == UInt8(ascii: "?") }

    /// For a caller who has given something else.
    var advice: String? {
        switch type.dropFirst(isOptional ? 1 : 0) {
        case "string": "Give a string."
        case "bool": "Give true or false."
        case "int": "Give a whole number."
        case "float": "Give a number."
        case "[]string": "Give a list of strings."
        default: nil
        }
    }
}

/// One parameter of a method, or one field of a reply: its description, and its way between JSON and a Swift value.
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

    /// A value that has another form in JSON than in Swift. Without `set` it follows from other fields, and isn't read.
    init<Value: JSONValue>(
        _ name: String, _ type: String, _ summary: String? = nil, get: @escaping (Options) -> Value?,
        set: ((inout Options, Value) -> Void)? = nil
    ) {
        field = Field(name, type, summary)
        read = { json, options throws(Refusal) in try set?(&options, json.required(name)) }
        write = { get($0)?.json }
    }

    /// A property that is nil unless the value is given.
    init<Value: JSONValue>(
        _ name: String, _ type: String, _ path: WritableKeyPath<Options, Value?>, _ summary: String? = nil
    ) {
        self.init(name, type, summary, get: { $0[keyPath: path] }, set: { $0[keyPath: path] = $1 })
    }

    /// A property that has a value in any case.
    init<Value: JSONValue>(
        _ name: String, _ type: String, _ path: WritableKeyPath<Options, Value>, _ summary: String? = nil
    ) {
        self.init(name, type, summary, get: { $0[keyPath: path] }, set: { $0[keyPath: path] = $1 })
    }

    static func seconds(_ name: String, _ path: WritableKeyPath<Options, Microseconds?>, _ summary: String) -> Parameter
    {
        Parameter(
            Field(name, "?float", summary),
            read: { json, options throws(Refusal) in
                guard let span = Microseconds(seconds: try json.required(name)) else { throw .invalidSpan(name) }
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
        return try readKnown(json, into: defaults)
    }

    func readKnown<Options>(_ json: JSON, into defaults: Options) throws(Refusal) -> Options
    where Element == Parameter<Options> {
        var options = defaults
        for parameter in self where !parameter.field.isOptional || json[parameter.field.name] != nil {
            let field = parameter.field
            do { try parameter.read(json, &options) } catch {
                throw error == .invalidParameter(field.name)
                    ? .invalidParameter(field.name, advice: field.advice) : error
            }
        }
        return options
    }

    /// An optional value is left out while it is the default, which is what its absence is read as.
    func write<Options>(_ options: Options, leavingOut defaults: Options) -> JSON where Element == Parameter<Options> {
        let members = compactMap { parameter -> JSON.Member? in
            guard let value = parameter.write(options) else { return nil }
            let isDefault = parameter.field.isOptional && value == parameter.write(defaults)
            return isDefault ? nil : JSON.Member(parameter.field.name, value)
        }
        return .object(members)
    }
}
