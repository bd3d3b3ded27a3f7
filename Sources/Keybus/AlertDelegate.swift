/// Follows an alert through its life. Every method is optional, and runs in the context that presented the alert.
///
/// Each runs once, in this order: `alertWillPresent`, `alertDidPresent`, `willDismissWith`, the chosen button's action,
/// `didDismissWith`. If the alert can't be presented, only the first does.
public protocol AlertDelegate: AnyObject {
    /// The alert is about to be sent.
    func alertWillPresent(_ alert: Alert)
    /// The alert is open, and presses from now on count.
    func alertDidPresent(_ alert: Alert)
    /// The alert has ended, and its button's action has not yet run. The answer is nil after a cancellation or a failure.
    func alert(_ alert: Alert, willDismissWith answer: Alert.Answer?)
    /// The button's action has run, and `present` is about to return or throw.
    func alert(_ alert: Alert, didDismissWith answer: Alert.Answer?)
}

extension AlertDelegate {
    /// Does nothing.
    public func alertWillPresent(_ alert: Alert) {}
    /// Does nothing.
    public func alertDidPresent(_ alert: Alert) {}
    /// Does nothing.
    public func alert(_ alert: Alert, willDismissWith answer: Alert.Answer?) {}
    /// Does nothing.
    public func alert(_ alert: Alert, didDismissWith answer: Alert.Answer?) {}
}
