import Glibc
import KeybusCore

/// A Varlink call: a JSON object with a NUL behind it.
package struct VarlinkCall: Equatable {
    package let method: String
    package let parameters: JSON
    package let wantsMore: Bool
    package let isOneway: Bool

    package init(_ method: String, _ parameters: JSON = .object([]), wantsMore: Bool = false) {
        (self.method, self.parameters, self.wantsMore, isOneway) = (method, parameters, wantsMore, false)
    }

    package init(parsing bytes: UnsafeRawBufferPointer) throws(Refusal) {
        guard let json = JSON(parsing: bytes), json.members != nil else { throw .invalidParameter("message") }
        method = try json.required("method")
        parameters = json["parameters"] ?? .object([])
        wantsMore = try json.optional("more") ?? false
        isOneway = try json.optional("oneway") ?? false
        guard parameters.members != nil else { throw .invalidParameter("parameters") }
    }

    package var json: JSON { JSON(["method": method, "parameters": parameters, "more": wantsMore ? true : nil]) }
}

package struct VarlinkError: Error, Equatable {
    package let name: String
    package let parameters: JSON

    /// One of the errors of `org.varlink.service`.
    package init(standard name: String, _ parameters: JSON = .object([])) {
        self.name = "org.varlink.service." + name
        self.parameters = parameters
    }

    package init(_ refusal: Refusal) {
        (name, parameters) =
            switch refusal {
            case .invalidParameter(let name, _): ("org.varlink.service.InvalidParameter", JSON(["parameter": name]))
            case .notPermitted(let group, _): ("io.keybus.Service.NotPermitted", JSON(["group": group]))
            case .noSuchAlert(let id): ("io.keybus.Service.NoSuchAlert", JSON(["id": id]))
            case .limitExceeded(let limit):
                ("io.keybus.Service.LimitExceeded", JSON(["what": limit.what, "limit": limit.value]))
            }
    }

    /// Nil if the reply is no error.
    package init?(reply: JSON) {
        guard let name = reply["error"].flatMap(String.init(json:)) else { return nil }
        self.name = name
        parameters = reply["parameters"] ?? .object([])
    }

    package var json: JSON { JSON(["error": name, "parameters": parameters]) }

    /// The error as a user should read it.
    package var error: KeybusError {
        let refusal: Refusal? =
            switch name {
            case "org.varlink.service.InvalidParameter": try? .invalidParameter(parameters.required("parameter"))
            case "io.keybus.Service.NotPermitted": try? .notPermitted(group: parameters.required("group"))
            case "io.keybus.Service.NoSuchAlert": try? .noSuchAlert(id: parameters.required("id"))
            case "io.keybus.Service.LimitExceeded":
                try? .limitExceeded(Limit(parameters.required("what"), parameters.required("limit")))
            default: nil
            }
        return refusal?.error
            ?? KeybusError(
                .system,
                "The service answered \(name) \(parameters.text). Check that it is keybus \(keybusVersion) or later.")
    }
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

    /// Appends one reply of `Subscribe`.
    package func append(reply event: Event, device: DeviceInfo?) {
        append(literal: "{\"parameters\":{\"event\":")
        event.writeJSON(device: device, to: self)
        append(literal: "},\"continues\":true}\0")
    }

    private func append(literal: StaticString) {
        var cursor = Cursor(position: room(for: literal.utf8CodeUnitCount))
        cursor.put(literal)
        commit(literal.utf8CodeUnitCount)
    }
}
