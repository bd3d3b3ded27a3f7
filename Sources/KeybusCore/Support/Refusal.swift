/// Why a client's request is turned down. Each front end has an error of its own for each case.
package enum Refusal: Error, Equatable, Sendable {
    case invalidParameter(String)
    case notPermitted(group: String)
    case noSuchAlert(id: Int64)
    case limitExceeded(Limit)

    package var error: KeybusError {
        var error = explanation
        error.refusal = self
        return error
    }

    private var explanation: KeybusError {
        switch self {
        case .invalidParameter(let name):
            KeybusError(
                .invalidArgument, "'\(name)' is missing, of the wrong type or out of range. Correct it and try again.")
        case .notPermitted(let group):
            KeybusError(.notPermitted, "Only members of group '\(group)' may see that. " + Group.advice(toJoin: group))
        case .noSuchAlert(let id):
            KeybusError(.invalidArgument, "You have no alert with the id \(id). It may have ended already.")
        case .limitExceeded(let limit):
            KeybusError(.limitExceeded, "That is past the limit on \(limit.what), which is \(limit.value). Use fewer.")
        }
    }
}

/// Runs a rule that can refuse, and explains the refusal.
package func explaining<Value>(_ body: () throws(Refusal) -> Value) throws(KeybusError) -> Value {
    do { return try body() } catch { throw error.error }
}
