/// A button, as whoever dismisses an alert names it.
package enum AlertChoice: Equatable, Sendable {
    /// -1 for none.
    case index(Int)
    case label(String)
    /// The button that has the focus at first, for a text that comes with no button.
    case usual

    func index(in request: AlertRequest) throws(Refusal) -> Int {
        switch self {
        case .index(let index): if (-1..<request.buttons.count).contains(index) { return index }
        case .label(let label): if let index = request.buttons.firstIndex(of: label) { return index }
        case .usual: if request.focus != request.cancel { return request.focus }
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
        case .usual:
            .invalidParameter("button", advice: "The default button cancels, which would lose the text. Name a button.")
        }
    }
}
