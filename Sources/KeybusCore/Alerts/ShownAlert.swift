/// An alert as one client is shown it. It has a deadline in place of the time left, so it changes only with the alert.
package struct ShownAlert: Equatable {
    var state: AlertState
    var deadline: Microseconds?

    package func state(at now: Microseconds) -> AlertState {
        var state = state
        state.timeLeft = deadline.map { max(0, $0 - now) }
        return state
    }
}
