/// What the top alert has made of a press, so that a reader of lines doesn't get the same key again.
package enum AlertUse: Sendable {
    case none
    /// A Tab, an arrow, an Enter or another key with no character, which has moved the focus or will answer.
    case steering
    /// A character key of the alert. It may yet turn out to be the start of a scan.
    case choosing
    /// A prompt's field has taken it.
    case typing
    /// The Enter that ends a prompt's text, which the field has whole.
    case ending
}
