import KeybusCore

/// A type in the service's replies. Its table gives its Varlink declaration, and its JSON both ways.
protocol ReplyType: JSONValue {
    static var table: ReplyTable<Self> { get }
}

extension ReplyType {
    package var json: JSON { Self.table.write(self) }

    package init?(json: JSON) {
        guard let value = try? Self.table.read(json) else { return nil }
        self = value
    }
}

/// The fields of one type, in the order in which they are written and read.
///
/// A table never changes, and its rows touch only the value that they are given, so any thread may use it.
struct ReplyTable<Value>: @unchecked Sendable {
    let declaration: Declaration
    private let blank: Value
    private let rows: [Parameter<Value>]

    /// - Parameter blank: What reading starts from. An optional field is left out while it is as it is here.
    init(_ name: String, summary: String? = nil, blank: Value, _ rows: [Parameter<Value>]) {
        declaration = Declaration(name: name, summary: summary, fields: rows.map(\.field))
        self.blank = blank
        self.rows = rows
    }

    func write(_ value: Value) -> JSON { rows.write(value, leavingOut: blank) }

    /// A reply may have fields that this version doesn't know. Those are skipped.
    func read(_ json: JSON) throws(Refusal) -> Value { try rows.readKnown(json, into: blank) }
}
