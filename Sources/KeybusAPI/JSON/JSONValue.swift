import KeybusCore

/// A type with a form in JSON.
package protocol JSONValue {
    var json: JSON { get }
    /// Nil if the value has the wrong type or is out of range.
    init?(json: JSON)
}

extension JSON: JSONValue {
    package var json: JSON { self }
    package init(json: JSON) { self = json }

    /// The value as that type, or nil if it has another.
    package func decoded<Value: JSONValue>() -> Value? { Value(json: self) }

    /// A field that is a map, in its own order.
    func pairs<Value: JSONValue>(_ name: String) throws(Refusal) -> [(String, Value)] {
        guard let members = (self[name] ?? .object([])).members else { throw .invalidParameter(name) }
        let pairs = members.compactMap { member in Value(json: member.value).map { (member.name, $0) } }
        guard pairs.count == members.count else { throw .invalidParameter(name) }
        return pairs
    }

    /// The field as that type, or nil if it is absent.
    package func optional<Value: JSONValue>(_ name: String) throws(Refusal) -> Value? {
        guard let field = self[name] else { return nil }
        guard let value = Value(json: field) else { throw .invalidParameter(name) }
        return value
    }

    package func required<Value: JSONValue>(_ name: String) throws(Refusal) -> Value {
        guard let value: Value = try optional(name) else { throw .invalidParameter(name) }
        return value
    }

    /// Refuses every other field.
    package func allow(only names: [String]) throws(Refusal) {
        if let stranger = members?.first(where: { !names.contains($0.name) }) {
            let advice = names.isEmpty ? "This takes no parameters." : "Use only: \(names.joined(separator: ", "))."
            throw .invalidParameter(stranger.name, advice: advice)
        }
    }
}

extension String: JSONValue {
    package var json: JSON { .string(self) }

    package init?(json: JSON) {
        switch json {
        case .string(let value): self = value
        case .typed(let text): self = text.string
        default: return nil
        }
    }
}

extension Bool: JSONValue {
    package var json: JSON { .bool(self) }
    package init?(json: JSON) { if case .bool(let value) = json { self = value } else { return nil } }
}

extension Double: JSONValue {
    package var json: JSON { .number(self) }

    package init?(json: JSON) {
        switch json {
        case .number(let value): self = value
        case .integer(let value): self = Double(value)
        default: return nil
        }
    }
}

extension JSONValue where Self: FixedWidthInteger {
    package var json: JSON { .integer(Int64(clamping: self)) }

    package init?(json: JSON) {
        guard case .integer(let value) = json else { return nil }
        self.init(exactly: value)
    }
}

extension Int: JSONValue {}
extension Int32: JSONValue {}
extension Int64: JSONValue {}
extension UInt16: JSONValue {}
extension UInt32: JSONValue {}

extension Array: JSONValue where Element: JSONValue {
    package var json: JSON { .array(map(\.json)) }

    package init?(json: JSON) {
        guard case .array(let items) = json else { return nil }
        self = items.compactMap(Element.init(json:))
        guard count == items.count else { return nil }
    }
}

extension Dictionary: JSONValue where Key == String, Value: JSONValue {
    package var json: JSON { .object(sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value.json) }) }

    package init?(json: JSON) {
        guard let members = json.members else { return nil }
        self = [:]
        for member in members {
            guard let value = Value(json: member.value) else { return nil }
            self[member.name] = value
        }
    }
}
