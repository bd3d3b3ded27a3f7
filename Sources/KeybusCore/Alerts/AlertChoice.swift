/// A button, as whoever dismisses an alert names it.
package enum AlertChoice: Equatable, Sendable {
    /// -1 for none.
    case index(Int)
    case label(String)

    func index(among buttons: [String]) throws(Refusal) -> Int {
        switch self {
        case .index(let index): if (-1..<buttons.count).contains(index) { return index }
        case .label(let label): if let index = buttons.firstIndex(of: label) { return index }
        }
        throw refusal
    }

    /// The error for an alert that has no such button.
    package var refusal: Refusal {
        switch self {
        case .index(let index):
            .invalidParameter("index", advice: "The alert has no button \(index). Give a button's index, or -1.")
        case .label(let label):
            .invalidParameter("button", advice: "The alert has no button '\(label.visible)'. Give one of its labels.")
        }
    }
}
