import KeybusCore

/// The fan-out: each subscriber's view of the stream, with the sink that it feeds.
final class Subscribers {
    private final class Subscription {
        var view: StreamView
        /// The view's own answer, so that the end of a turn need not ask each.
        var isBehind: Bool = false
        let sink: any EventSink
        let wantsKeys: Bool

        init(view: StreamView, sink: any EventSink) {
            (self.view, self.sink, wantsKeys) = (view, sink, view.filter.wantsKeys)
        }

        func offer(_ event: Event, slot: Int) {
            let fits = view.offer(event, slot: slot, backlog: sink.backlog) { sink.receive($0, device: $1) }
            if !fits { isBehind = true }
        }
    }

    /// The subscriptions as constants, which a key walks without counting a reference for each.
    private final class Link {
        let subscription: Subscription
        let next: Link?

        init(_ subscription: Subscription, next: Link?) { (self.subscription, self.next) = (subscription, next) }

        func offer(_ event: Event, slot: Int) {
            subscription.offer(event, slot: slot)
            next?.offer(event, slot: slot)
        }

        func flush() -> Bool {
            subscription.sink.flush()
            return next?.flush() == true || subscription.isBehind
        }
    }

    private var chain: Link?
    private var subscriptions: [Subscription] = [] {
        didSet { chain = subscriptions.reversed().reduce(nil) { Link($1, next: $0) } }
    }

    /// Set when one that asked for controls has come or gone.
    var hasNewDemand: Bool = false

    var views: [StreamView] { subscriptions.map(\.view) }
    /// Whether one of them wants more keys now.
    var isWaiting: Bool { subscriptions.contains { $0.wantsKeys && $0.sink.isWaiting } }
    var takeWholeBatches: Bool { subscriptions.allSatisfy { $0.sink.takesWholeBatches } }
    var largestBacklog: Int { subscriptions.reduce(0) { max($0, $1.sink.backlog) } }

    func add(_ view: StreamView, sink: any EventSink) -> Ticket {
        let subscription = Subscription(view: view, sink: sink)
        subscriptions = subscriptions + [subscription]
        return Ticket { [self] in subscriptions = subscriptions.filter { $0 !== subscription } }
    }

    func offer(_ event: Event, slot: Int) { chain?.offer(event, slot: slot) }

    /// The body gets each view, with its sink's backlog and the way to that sink.
    func update(_ body: (inout StreamView, Int, StreamView.Emit) -> Void) {
        for each in subscriptions {
            body(&each.view, each.sink.backlog) { each.sink.receive($0, device: $1) }
            each.isBehind = each.view.isBehind
        }
    }

    /// Says whether one of them is behind.
    func flush() -> Bool { chain?.flush() ?? false }

    /// The body gets each view that was behind and has room again.
    func recover(_ body: (inout StreamView, StreamView.Emit) -> Void) {
        for each in subscriptions where each.isBehind && each.sink.backlog <= Limit.backlog.value / 2 {
            each.isBehind = false
            body(&each.view) { each.sink.receive($0, device: $1) }
            each.sink.flush()
        }
    }

    /// Ends the streams that fail the check.
    func refuse(unless check: (StreamView) throws(Refusal) -> Void) {
        for subscription in subscriptions {
            do { try check(subscription.view) } catch {
                subscriptions = subscriptions.filter { $0 !== subscription }
                subscription.sink.end(error.error)
            }
        }
    }

    func end(_ error: KeybusError?) {
        for subscription in subscriptions { subscription.sink.end(error) }
        // Those who only follow the devices stay, for a recording that is played again.
        subscriptions = subscriptions.filter { !$0.wantsKeys }
    }
}
