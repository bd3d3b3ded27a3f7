import KeybusCore

/// A JSON value. Objects keep their order, so that output reads as the interface lists it.
package enum JSON: Equatable, Sendable {
    case null
    case bool(Bool)
    case integer(Int64)
    case number(Double)
    case string(String)
    /// A prompt's text, which is kept in one place so that it can be wiped.
    case typed(TypedText)
    case array([JSON])
    case object([Member])

    package struct Member: Equatable, Sendable {
        package let name: String
        package let value: JSON

        package init(_ name: String, _ value: JSON) {
            self.name = name
            self.value = value
        }
    }

    /// Whether a parameter of that name may be a secret. A call's reader makes it `typed`, and never a string.
    package static func mayBeSecret(_ parameter: String) -> Bool { parameter == "text" || parameter == "append" }

    /// An object without the fields that are nil.
    package init(_ fields: KeyValuePairs<String, (any JSONValue)?>) {
        self = .object(fields.compactMap { name, value in value.map { Member(name, $0.json) } })
    }

    /// This object, with those of the fields behind its own that are not nil.
    package func adding(_ fields: KeyValuePairs<String, (any JSONValue)?>) -> JSON {
        .object((members ?? []) + (JSON(fields).members ?? []))
    }

    package var members: [Member]? { if case .object(let members) = self { members } else { nil } }

    /// Nil for a field that is absent or null, which Varlink treats alike.
    package subscript(name: String) -> JSON? {
        members?.last { $0.name == name }.flatMap { $0.value == .null ? nil : $0.value }
    }

    package var text: String {
        let buffer = ByteBuffer(capacity: 256)
        write(to: buffer)
        return withExtendedLifetime(buffer) { String(decoding: buffer.bytes, as: UTF8.self) }
    }

    private static func write(_ bytes: UnsafeBufferPointer<UInt8>, to buffer: ByteBuffer) {
        let start = buffer.room(for: bytes.count * JSONPen.escapedSize + 2)
        var pen = JSONPen(position: start)
        pen.putString(count: bytes.count) { bytes[$0] }
        buffer.commit(pen.position - start)
    }

    package func write(to buffer: ByteBuffer) {
        switch self {
        case .null: buffer.append("null")
        case .bool(let value): buffer.append(String(value))
        case .integer(let value): buffer.append(String(value))
        case .number(let value): buffer.append(value.isFinite ? String(value) : "null")
        case .string(var value): value.withUTF8 { Self.write($0, to: buffer) }
        case .typed(let text): Self.write(text.bytes, to: buffer)
        case .array(let items):
            buffer.append("[")
            for (index, item) in items.enumerated() {
                if index > 0 { buffer.append(",") }
                item.write(to: buffer)
            }
            buffer.append("]")
        case .object(let members):
            buffer.append("{")
            for (index, member) in members.enumerated() {
                if index > 0 { buffer.append(",") }
                JSON.string(member.name).write(to: buffer)
                buffer.append(":")
                member.value.write(to: buffer)
            }
            buffer.append("}")
        }
    }
}
