import KeybusCore

/// One of the service's Varlink interfaces.
package enum Interface: String, CaseIterable {
    /// What applications use. D-Bus and the bridge offer all of it too.
    case service = "io.keybus.Service"
    /// What only the commands need.
    case tools = "io.keybus.Tools"

    /// This is the only list of the methods.
    package static var allMethods: [any Method.Type] {
        [
            Subscribe.self, WatchChords.self, WatchLines.self, ListDevices.self, PresentAlert.self, DismissAlert.self,
            EditAlert.self,
            WatchAlerts.self, Pause.self, GetStatus.self,
            FindDevices.self, ListSkippedNodes.self, WatchBindings.self, CheckBindings.self,
            SubscribeToMask.self,
            PairChords.self, GetLayout.self, CatchUp.self, Unblock.self, UnblockByPIN.self, Reload.self,
        ]
    }

    package static func method(named fullName: String) -> (any Method.Type)? {
        guard let dot = fullName.lastIndex(of: "."), let interface = Interface(rawValue: String(fullName[..<dot]))
        else {
            return nil
        }
        let name = String(fullName[dot...].dropFirst())
        return allMethods.first { $0.name == name && $0.interface == interface }
    }

    package var methods: [any Method.Type] { Self.allMethods.filter { $0.interface == self } }

    package var types: [Declaration] {
        switch self {
        case .service: Declaration.ofEvents + Declaration.ofLines + Declaration.ofAlerts + Declaration.ofStatus
        case .tools: [NodeReport.table.declaration, Obstacle.table.declaration]
        }
    }

    /// The interface in Varlink's own language.
    package var description: String {
        let summary =
            switch self {
            case .service:
                "Hardware keyboard events and keyboard-answered alerts.\n"
                    + "A method that streams needs \"more\", and lasts until its connection closes."
            case .tools: "What the keybus commands need beyond io.keybus.Service."
            }
        let calls = methods.map {
            Declaration.method($0.name, summary: $0.summary, inputs: $0.inputs, replies: $0.replies)
        }
        let errors = self == .service ? Declaration.errors : []
        let parts =
            [Declaration.comment(summary) + "interface \(rawValue)"] + types.map { $0.text(as: "type") } + calls
            + errors.map { $0.text(as: "error") }
        return parts.joined(separator: "\n\n") + "\n"
    }
}

/// A type or an error in the Varlink description.
package struct Declaration {
    package let name: String
    var summary: String?
    package var fields: [Field] = []
    /// The values of an enumeration.
    package var cases: [String] = []

    func text(as sort: String) -> String {
        Self.comment(summary) + "\(sort) \(name) " + (cases.isEmpty ? Self.list(fields) : Self.enumeration(cases))
    }

    static func enumeration(_ cases: [String]) -> String { "(" + cases.joined(separator: ", ") + ")" }

    static func method(_ name: String, summary: String, inputs: [Field], replies: [Field]) -> String {
        comment(summary) + "method \(name)" + list(inputs) + " -> " + list(replies)
    }

    private static func list(_ fields: [Field]) -> String {
        let lines = fields.map { comment($0.summary.map { $0 + "." }, indent: "  ") + "  \($0.name): \($0.type)" }
        return lines.isEmpty ? "()" : "(\n" + lines.joined(separator: ",\n") + "\n)"
    }

    static func comment(_ text: String?, indent: String = "") -> String {
        text?.split(separator: "\n").map { "\(indent)# \($0)\n" }.joined() ?? ""
    }
}
