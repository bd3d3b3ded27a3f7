import KeybusCore

/// Why a binding can't fire as things stand. The binding stays, and works as soon as the obstacle has gone.
package struct Obstacle: JSONValue {
    package enum Code: String, CaseIterable {
        case refused
        case noDevice = "no_device"
    }

    package let code: Code
    /// The index of the chord that it concerns. Nil where it concerns the whole watch.
    package let chord: Int?
    package let message: String

    init(_ code: Code, chord: Int? = nil, message: String) {
        self.code = code
        self.chord = chord
        self.message = message
    }

    package var json: JSON { JSON(["code": code.rawValue, "chord": chord, "message": message]) }

    package init?(json: JSON) {
        try? self.init(
            Code(rawValue: json.required("code")) ?? .refused, chord: json.optional("chord"),
            message: json.required("message"))
    }
}

extension Declaration {
    static var obstacle: Declaration {
        Declaration(
            name: "Obstacle", summary: "Why a binding can't fire as things stand.",
            fields: [
                Field("code", enumeration(Obstacle.Code.allCases.map(\.rawValue))),
                Field("chord", "?int", "The index of the chord. Absent where it concerns the whole watch"),
                Field("message", "string"),
            ])
    }
}
