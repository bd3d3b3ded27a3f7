import KeybusCore

/// Why a binding can't fire as things stand. The binding stays, and works as soon as the obstacle has gone.
package struct Obstacle: ReplyType {
    package enum Code: String, CaseIterable {
        case refused
        case noDevice = "no_device"
        case replaced
    }

    package var code: Code
    /// The index of the chord that it concerns. Nil where it concerns the whole watch.
    package var chord: Int?
    package var message: String

    init(_ code: Code, chord: Int? = nil, message: String) {
        self.code = code
        self.chord = chord
        self.message = message
    }

    package static var handover: Obstacle {
        Obstacle(.replaced, message: "A later stream of the same series has taken over from this one.")
    }

    static let table: ReplyTable<Obstacle> = ReplyTable(
        "Obstacle", summary: "Why a binding can't fire as things stand.", blank: Obstacle(.refused, message: ""),
        [
            Parameter(
                "code", Declaration.enumeration(Code.allCases.map(\.rawValue)), get: { $0.code.rawValue },
                set: { $0.code = Code(rawValue: $1) ?? .refused }),
            Parameter("chord", "?int", \.chord, "The index of the chord. Absent where it concerns the whole watch"),
            Parameter("message", "string", \.message),
        ])
}
