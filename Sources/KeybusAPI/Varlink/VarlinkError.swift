import KeybusCore

package struct VarlinkError: Error, Equatable {
    package let name: String
    package let parameters: JSON

    /// One of the errors of `org.varlink.service`.
    package init(standard name: String, _ parameters: JSON = JSON([:])) {
        self.name = "org.varlink.service." + name
        self.parameters = parameters
    }

    package init(_ error: KeybusError) {
        let fields: JSON
        switch error.refusal {
        case .invalidParameter(let parameter, _):
            name = "org.varlink.service.InvalidParameter"
            fields = JSON(["parameter": parameter])
        case .notPermitted(let denial):
            name = "io.keybus.Service.NotPermitted"
            fields = JSON([
                "group": denial.group, "keys": denial.keys.isEmpty ? nil : denial.keys, "grant": denial.grant,
            ])
        case .noSuchAlert(let id):
            name = "io.keybus.Service.NoSuchAlert"
            fields = JSON(["id": id])
        case .limitExceeded(let limit):
            name = "io.keybus.Service.LimitExceeded"
            fields = JSON(["what": limit.what, "limit": limit.value])
        case nil:
            name = "io.keybus.Service.Failed"
            fields = JSON([:])
        }
        parameters = fields.adding(["message": error.description])
    }

    /// Nil if the reply is no error.
    package init?(reply: JSON) {
        guard let name: String = reply["error"]?.decoded() else { return nil }
        self.name = name
        parameters = reply["parameters"] ?? JSON([:])
    }

    package var json: JSON { JSON(["error": name, "parameters": parameters]) }

    /// The error as a user should read it.
    package var error: KeybusError {
        let message: String? = parameters["message"]?.decoded()
        guard let refusal = try? refusal(saying: message) else {
            let unknown =
                "The service answered \(name) \(parameters.text). Check that it is keybus \(keybusVersion) or later."
            return KeybusError(.system, message ?? unknown)
        }
        return message.map(refusal.error(saying:)) ?? refusal.error
    }

    private func refusal(saying message: String?) throws(Refusal) -> Refusal? {
        switch name {
        case "org.varlink.service.InvalidParameter": return try .invalidParameter(parameters.required("parameter"))
        case "io.keybus.Service.NotPermitted":
            let group: String = try parameters.required("group")
            return try .notPermitted(
                Denial(
                    group: group, keys: parameters.optional("keys") ?? [], grant: parameters.optional("grant"),
                    message: message ?? "Only members of group '\(group)' may do that. Join it."))
        case "io.keybus.Service.NoSuchAlert": return try .noSuchAlert(id: parameters.required("id"))
        case "io.keybus.Service.LimitExceeded":
            return try .limitExceeded(Limit(parameters.required("what"), parameters.required("limit")))
        default: return nil
        }
    }
}

extension Declaration {
    static var errors: [Declaration] {
        let message = Field("message", "string", "The cause and the next step, for a person")
        return [
            Declaration(
                name: "NotPermitted", summary: "The caller lacks a right.",
                fields: [
                    Field("group", "string", "A group whose members may do it"),
                    Field("keys", "?[]string", "Keys whose grant would do in place of the group"),
                    Field("grant", "?string", "Another grant that the caller needs"), message,
                ]),
            Declaration(
                name: "NoSuchAlert", summary: "No alert that the caller may end has this id.",
                fields: [Field("id", "int"), message]),
            Declaration(name: "LimitExceeded", fields: [Field("what", "string"), Field("limit", "int"), message]),
            Declaration(
                name: "Failed", summary: "The call was right, but could not be carried out.", fields: [message]),
        ]
    }
}
