import Glibc
import KeybusCore

/// A Varlink call: a JSON object with a NUL behind it.
package struct VarlinkCall: Equatable {
    package let method: String
    package let parameters: JSON
    package let wantsMore: Bool
    package let isOneway: Bool

    package init(method: String, parameters: JSON = JSON([:]), wantsMore: Bool = false) {
        self.method = method
        self.parameters = parameters
        self.wantsMore = wantsMore
        isOneway = false
    }

    package init(_ call: some Method, wantsMore: Bool) {
        self.init(method: type(of: call).fullName, parameters: call.arguments, wantsMore: wantsMore)
    }

    /// A message that is no call. Its sender may still have said that it reads no reply.
    package struct Malformed: Error {
        package let refusal: Refusal
        package let isOneway: Bool
    }

    package init(parsing bytes: UnsafeRawBufferPointer) throws(Malformed) {
        let json: JSON
        do { json = try JSON(request: bytes, named: "message") } catch {
            throw Malformed(refusal: error, isOneway: false)
        }
        do { try self.init(json) } catch { throw Malformed(refusal: error, isOneway: json["oneway"] == .bool(true)) }
    }

    private init(_ json: JSON) throws(Refusal) {
        method = try json.required("method")
        parameters = json["parameters"] ?? JSON([:])
        wantsMore = try json.optional("more") ?? false
        isOneway = try json.optional("oneway") ?? false
        guard parameters.members != nil else { throw .invalidParameter("parameters") }
    }

    package var json: JSON { JSON(["method": method, "parameters": parameters, "more": wantsMore ? true : nil]) }
}

extension ByteBuffer {
    /// The first whole message, without its NUL.
    /// - Parameter offset: How many bytes are known to hold no NUL, so that a slow sender costs no more than a fast one.
    package func firstMessage(after offset: Int = 0) -> UnsafeRawBufferPointer? {
        guard let base = bytes.baseAddress, let end = memchr(base + offset, 0, count - offset) else { return nil }
        return UnsafeRawBufferPointer(start: base, count: UnsafeRawPointer(end) - base)
    }

    package func append(message: JSON) {
        message.write(to: self)
        append(0)
    }

    /// Appends a reply that has a key or a control, and allocates nothing.
    package func append(reply event: Event, watch: Int? = nil) {
        append(literal: "{\"parameters\":{\"event\":")
        event.writeJSON(device: nil, to: self)
        endReply(of: watch)
    }

    /// Appends a reply that has a chord, and allocates nothing.
    package func append(reply fired: Fired, watch: Int? = nil) {
        append(literal: "{\"parameters\":{\"fired\":")
        fired.writeJSON(to: self)
        endReply(of: watch)
    }

    @inline(__always) private func endReply(of watch: Int?) {
        if let watch { append(watch: watch) }
        append(literal: "},\"continues\":true}\0")
    }

    @inline(never) private func append(watch: Int) {
        let start = room(for: 32)
        var pen = JSONPen(position: start)
        pen.put(",\"watch\":")
        pen.put(number: UInt64(clamping: watch))
        commit(pen.position - start)
    }

    private func append(literal: StaticString) {
        var pen = JSONPen(position: room(for: literal.utf8CodeUnitCount))
        pen.put(literal)
        commit(literal.utf8CodeUnitCount)
    }
}
