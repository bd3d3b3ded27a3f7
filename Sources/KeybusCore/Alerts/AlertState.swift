/// An open alert, as one client may see it.
package struct AlertState: Equatable, Sendable {
    package let id: Int64
    package let title: String
    package let message: String?
    package let buttons: [String]
    package let cancel: Int
    package var focus: Int
    package var isTop: Bool
    /// For an alert that grabs, whether its keys reach nothing else.
    package var isGrabbed: Bool?
    package var remaining: Microseconds?
    package var keys: [KeyCode: Int] = [:]
    package var field: AlertRequest.Field?
    /// How many characters the field holds, for those who may see that typing.
    package var length: Int?
    /// A prompt's text. Only the owner gets it, and nobody gets a secret.
    package var text: String?
    package var maxLength: Int?
    package var takesDigits: Bool = false
    package var destructive: [Int] = []
    package var answerer: UInt32?
    /// False while no device that is plugged in may answer it.
    package var isAnswerable: Bool = true

    package init(id: Int64, title: String, message: String?, buttons: [String], cancel: Int, focus: Int, isTop: Bool) {
        self.id = id
        self.title = title
        self.message = message
        self.buttons = buttons
        self.cancel = cancel
        self.focus = focus
        self.isTop = isTop
    }

    /// Whether anything but the remaining time has changed.
    package func differs(from other: AlertState?) -> Bool {
        var other = other
        other?.remaining = remaining
        return other != self
    }
}

/// How an alert ended.
package struct AlertAnswer: Equatable, Sendable {
    package enum Reason: String, CaseIterable, Sendable { case enter, escape, timeout, dismissed, key }

    /// -1 where no button was chosen.
    package let index: Int
    package let button: String?
    package let reason: Reason
    /// A prompt's text, with a button other than cancel.
    package let text: TypedText?
    /// The alert's answerer, where it was that user who ended it.
    package var by: UInt32?

    package init(index: Int, among buttons: [String], reason: Reason, text: TypedText? = nil) {
        self.index = index
        self.reason = reason
        self.text = text
        button = buttons.indices.contains(index) ? buttons[index] : nil
    }
}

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
