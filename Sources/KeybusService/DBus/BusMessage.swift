import CKeybusSystemd
import Glibc
import KeybusAPI
import KeybusCore

/// An sd-bus message. Bodies are `JSON` values, so that both front ends share one reading of each type.
///
/// sd-bus poisons a message when an append fails, and then refuses to send it. So only the send is checked.
final class BusMessage {
    /// The fields that hold a list of objects. An empty list doesn't show its type, which D-Bus must be told.
    private static let listsOfObjects: Set<String> = Set(
        (Interface.service.types.flatMap(\.fields) + Interface.service.methods.flatMap { $0.replies })
            .filter { $0.type.contains("[") && $0.type.contains(where: \.isUppercase) }.map(\.name))

    let handle: OpaquePointer

    init(retaining handle: OpaquePointer) { self.handle = sd_bus_message_ref(handle) }

    init?(_ create: (UnsafeMutablePointer<OpaquePointer?>) -> Int32) {
        var created: OpaquePointer?
        guard create(&created) >= 0, let created else { return nil }
        handle = created
    }

    deinit { sd_bus_message_unref(handle) }

    var sender: String? { sd_bus_message_get_sender(handle).map { String(cString: $0) } }
    var interface: String? { sd_bus_message_get_interface(handle).map { String(cString: $0) } }
    var member: String? { sd_bus_message_get_member(handle).map { String(cString: $0) } }
    var signature: String { sd_bus_message_get_signature(handle, 1).map { String(cString: $0) } ?? "" }
    var isCall: Bool { sd_bus_message_is_method_call(handle, nil, nil) > 0 }
    var expectsReply: Bool { sd_bus_message_get_expect_reply(handle) > 0 }
    var isAccessDenied: Bool { sd_bus_message_is_method_error(handle, "org.freedesktop.DBus.Error.AccessDenied") > 0 }

    /// The error's text, if this is an error reply.
    var failure: String? {
        sd_bus_message_get_error(handle).map { error in
            (error.pointee.message ?? error.pointee.name).map { String(cString: $0) } ?? ""
        }
    }

    func makeReply() -> BusMessage? { BusMessage { sd_bus_message_new_method_return(handle, $0) } }

    func makeError(name: String, text: String) -> BusMessage? {
        var error = sd_bus_error()
        sd_bus_error_set(&error, name, text.visible)
        defer { sd_bus_error_free(&error) }
        return BusMessage { sd_bus_message_new_method_error(handle, $0, &error) }
    }

    // MARK: Writing

    func append(_ text: String) {
        // A D-Bus string can hold no NUL and no noncharacter, and a device's name can hold both.
        func isRefused(_ scalar: Unicode.Scalar) -> Bool {
            scalar.isASCII ? scalar == "\0" : scalar.properties.isNoncharacterCodePoint
        }
        let scalars = text.unicodeScalars.lazy.map { isRefused($0) ? "\u{FFFD}" : $0 }
        let clean = text.unicodeScalars.contains(where: isRefused) ? String(String.UnicodeScalarView(scalars)) : text
        sd_bus_message_append_basic(handle, Self.code("s"), clean)
    }

    func append<Value: BitwiseCopyable>(_ value: Value, as type: Unicode.Scalar) {
        withUnsafePointer(to: value) { _ = sd_bus_message_append_basic(handle, Self.code(type), $0) }
    }

    func append(container type: Unicode.Scalar, of contents: String, _ body: () -> Void) {
        sd_bus_message_open_container(handle, Self.code(type), contents)
        body()
        sd_bus_message_close_container(handle)
    }

    func append(_ values: [JSON?], as arguments: BusForm.Arguments) {
        for (value, argument) in zip(values.map { $0 ?? .null }, arguments) {
            switch argument.value {
            case "s": append(String(json: value) ?? "")
            case "u": append(UInt32(json: value) ?? 0, as: "u")
            case "i": append(Int32(clamping: Int(json: value) ?? 0), as: "i")
            case "aa{sv}":
                append(container: "a", of: "a{sv}") { for item in [JSON](json: value) ?? [] { append(fields: item) } }
            default: append(fields: value)
            }
        }
    }

    /// Appends an object as `a{sv}`.
    private func append(fields: JSON) {
        append(container: "a", of: "{sv}") {
            for member in fields.members ?? [] {
                append(container: "e", of: "sv") {
                    append(member.name)
                    append(variant: member.value, named: member.name)
                }
            }
        }
    }

    /// - Parameter name: Gives the type of a list that is empty.
    private func append(variant value: JSON, named name: String) {
        switch value {
        case .bool(let flag): append(container: "v", of: "b") { append(Int32(flag ? 1 : 0), as: "b") }
        case .integer(let number): append(container: "v", of: "x") { append(number, as: "x") }
        case .number(let number): append(container: "v", of: "d") { append(number, as: "d") }
        case .string(let text): append(container: "v", of: "s") { append(text) }
        case .typed(let text):
            // sd-bus then wipes the message when it frees it.
            sd_bus_message_sensitive(handle)
            append(container: "v", of: "s") {
                sd_bus_message_append_basic(handle, Self.code("s"), text.bytes.baseAddress)
            }
        case .object, .null: append(container: "v", of: "a{sv}") { append(fields: value) }
        case .array(let items) where items.first?.members != nil || items.isEmpty && Self.listsOfObjects.contains(name):
            append(container: "v", of: "aa{sv}") { append([value], as: ["": "aa{sv}"]) }
        case .array(let items) where items.first.flatMap(Int64.init(json:)) != nil:
            append(container: "v", of: "ax") {
                append(container: "a", of: "x") { for number in [Int64](json: value) ?? [] { append(number, as: "x") } }
            }
        case .array:
            append(container: "v", of: "as") {
                append(container: "a", of: "s") { for text in [String](json: value) ?? [] { append(text) } }
            }
        }
    }

    // MARK: Reading

    /// The message's arguments. One of a type that no method takes becomes a value that every method refuses.
    func arguments() throws(Refusal) -> [JSON] {
        sd_bus_message_rewind(handle, 1)
        var size = 0
        return try values(size: &size)
    }

    private func values(isEntry: Bool = false, isSecret: Bool = false, size: inout Int) throws(Refusal) -> [JSON] {
        var values: [JSON] = []
        var (type, contents): (CChar, UnsafePointer<CChar>?) = (0, nil)
        while sd_bus_message_peek_type(handle, &type, &contents) > 0 {
            size += 4
            // In a dictionary's entry, the name comes first and then the value.
            let isSecret =
                isSecret || (isEntry && values.first.flatMap(String.init(json:)).map(JSON.mayBeSecret) == true)
            let code = Unicode.Scalar(UInt8(truncatingIfNeeded: type))
            values.append(try value(ofType: code, contents: contents, isSecret: isSecret, size: &size))
            try Limit.request.check(size)
        }
        return values
    }

    private func value(ofType type: Unicode.Scalar, contents: UnsafePointer<CChar>?, isSecret: Bool, size: inout Int)
        throws(Refusal)
        -> JSON
    {
        func read<Value: BitwiseCopyable>(_ initial: Value) throws(Refusal) -> Value {
            var value = initial
            guard withUnsafeMutablePointer(to: &value, { sd_bus_message_read_basic(handle, Self.code(type), $0) }) > 0
            else { throw .invalidParameter("message") }
            return value
        }
        switch type {
        case "s" where isSecret:
            sd_bus_message_sensitive(handle)
            let start = try read(UnsafePointer<CChar>?.none)
            let bytes = UnsafeRawBufferPointer(start: start, count: start.map { Int(strlen($0)) } ?? 0)
            size += bytes.count
            try Limit.request.check(size)
            let text = TypedText(capacity: bytes.count)
            for byte in bytes { text.append(byte) }
            return .typed(text)
        case "s":
            let text = try read(UnsafePointer<CChar>?.none).map { String(cString: $0) } ?? ""
            size += text.utf8.count
            return .string(text)
        case "i": return .integer(Int64(try read(Int32(0))))
        case "u": return .integer(Int64(try read(UInt32(0))))
        case "x": return .integer(try read(Int64(0)))
        case "b": return .bool(try read(Int32(0)) != 0)
        case "d": return .number(try read(0.0))
        case "a", "v", "e":
            let isDictionary = type == "a" && contents?.pointee == Self.code("{")
            guard sd_bus_message_enter_container(handle, Self.code(type), contents) > 0 else {
                throw .invalidParameter("message")
            }
            let items = try values(isEntry: type == "e", isSecret: isSecret, size: &size)
            sd_bus_message_exit_container(handle)
            if type == "v" { return items.first ?? .null }
            guard isDictionary else { return .array(items) }
            return .object(
                items.compactMap { [JSON](json: $0) }.filter { $0.count == 2 }.map {
                    JSON.Member(String(json: $0[0]) ?? "", $0[1])
                })
        default:
            guard sd_bus_message_skip(handle, nil) >= 0 else { throw .invalidParameter("message") }
            return .array([.null])
        }
    }

    private static func code(_ type: Unicode.Scalar) -> CChar { CChar(truncatingIfNeeded: type.value) }
}
