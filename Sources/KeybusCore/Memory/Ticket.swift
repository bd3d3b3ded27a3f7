/// Keeps a subscription, an alert or a pause alive. Releasing the ticket ends it.
package final class Ticket {
    private let end: () -> Void

    package init(end: @escaping () -> Void) { self.end = end }

    deinit { end() }
}
