import KeybusCore

package struct CatchUp: StreamCall, PlainMethod {
    package static var interface: Interface { .tools }
    package static var name: String { "CatchUp" }
    package static var summary: String {
        "Replies once every key that was pressed before the call has been sent to the subscribers.\n"
            + "That tells a silence of the keyboard from a stall of the service."
    }
    package static var replies: [Field] { [] }
    package static var busForms: [BusForm] { [] }
    package static var needsMore: Bool { false }
    package static var listensForKeys: Bool { false }

    package init() {}

    package var shapes: [StreamShape] { [StreamShape(.hold, hasNotices: false)] }

    package func start(on host: any Host, feeding outlets: [Outlet]) -> Ticket {
        // The loop runs a timer only after the input that was waiting, and after the timers that were due before it.
        let timer = host.timeline.timer { outlets[0].send(.ready(at: host.now)) }
        timer.set(after: 0)
        return Ticket { timer.deadline = nil }
    }

    package func isLast(_ item: Item) -> Bool { true }
}
