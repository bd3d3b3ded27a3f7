/// Why a client's request is turned down. Each front end has an error of its own for each case.
package enum Refusal: Error, Equatable, Sendable {
    case invalidParameter(String, advice: String? = nil)
    case notPermitted(Denial)
    case noSuchAlert(id: Int64)
    case limitExceeded(Limit)

    /// For a parameter whose time is negative or past the limit.
    package static func invalidSpan(_ name: String) -> Refusal {
        .invalidParameter(name, advice: "Give from 0 to \(Limit.seconds.value) seconds, which is 366 days.")
    }

    package var error: KeybusError {
        var error = explanation
        error.refusal = self
        return error
    }

    /// The error in the words of the service that sent it.
    package func error(saying message: String) -> KeybusError {
        var error = KeybusError(explanation.code, message)
        error.refusal = self
        return error
    }

    private var explanation: KeybusError {
        switch self {
        case .invalidParameter(let name, let advice?): KeybusError(.invalidArgument, "'\(name)' is wrong. \(advice)")
        case .invalidParameter(let name, nil):
            KeybusError(
                .invalidArgument, "'\(name)' is missing, of the wrong type or out of range. Correct it and try again.")
        case .notPermitted(let denial): KeybusError(.notPermitted, denial.message)
        case .noSuchAlert(let id):
            KeybusError(.invalidArgument, "You have no alert with the id \(id). It may have ended already.")
        // A limit of 0 is a ban, whose advice says it all.
        case .limitExceeded(let limit) where limit.value == 0: KeybusError(.limitExceeded, limit.advice ?? "")
        case .limitExceeded(let limit):
            KeybusError(
                .limitExceeded,
                "That is past the limit on \(limit.what), which is \(limit.value). \(limit.advice ?? "Use fewer.")")
        }
    }
}

/// Runs a rule that can refuse, and explains the refusal.
package func explaining<Value>(_ body: () throws(Refusal) -> Value) throws(KeybusError) -> Value {
    do { return try body() } catch { throw error.error }
}
