/// Why a client's request is turned down. Each front end has an error of its own for each case.
package enum Refusal: Error, Equatable, Sendable {
    /// Varlink's error has no room for the advice.
    case invalidParameter(String, advice: String? = nil)
    /// `grants` would do in place of the group.
    case notPermitted(group: String, grants: [String] = [])
    case noSuchAlert(id: Int64)
    case limitExceeded(Limit)

    package var error: KeybusError {
        var error = explanation
        error.refusal = self
        return error
    }

    /// The narrowest fix comes first.
    private static func advice(group: String, grants: [String]) -> String {
        let join = Group.advice(toJoin: group)
        guard group == Group.typing else { return "Only members of group '\(group)' may see that. " + join }
        let list = grants.prefix(16).joined(separator: " ")
        let narrow =
            grants.isEmpty
            ? "You may not see that typing. For one scanner, 'sudo keybus dedicate --install --group NAME' gives it a group of its own."
            : "You lack the grant '\(list)'. Run 'echo $USER \(list) | sudo tee -a \(Grants.defaultPath) && sudo systemctl reload keybus'."
        return narrow + " Group '\(group)' gives all typing, passwords included. For that: " + join
    }

    private var explanation: KeybusError {
        switch self {
        case .invalidParameter(let name, let advice?): KeybusError(.invalidArgument, "'\(name)' is wrong. \(advice)")
        case .invalidParameter(let name, nil):
            KeybusError(
                .invalidArgument, "'\(name)' is missing, of the wrong type or out of range. Correct it and try again.")
        case .notPermitted(let group, let grants): KeybusError(.notPermitted, Self.advice(group: group, grants: grants))
        case .noSuchAlert(let id):
            KeybusError(.invalidArgument, "You have no alert with the id \(id). It may have ended already.")
        case .limitExceeded(.grabsAfterEscape):
            KeybusError(
                .limitExceeded,
                "Someone has held Esc to get the keyboard back, so grabs are refused for a minute. Try again then.")
        case .limitExceeded(let limit):
            KeybusError(.limitExceeded, "That is past the limit on \(limit.what), which is \(limit.value). Use fewer.")
        }
    }
}

/// Runs a rule that can refuse, and explains the refusal.
package func explaining<Value>(_ body: () throws(Refusal) -> Value) throws(KeybusError) -> Value {
    do { return try body() } catch { throw error.error }
}
