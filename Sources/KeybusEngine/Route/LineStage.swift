import KeybusAPI
import KeybusCore

/// Makes lines of a subscriber's events.
final class LineStage: TypingStage {
    private var assembler: LineAssembler

    init(_ request: LineRequest, through filter: EventFilter, for client: Client, router: Router, outlet: Outlet) {
        assembler = LineAssembler(request)
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    override func receive(_ unseen: Unseen) {
        send(assembler.note(unseen))
        wake(at: assembler.deadline)
    }

    override func receive(_ event: Event, device: DeviceInfo?) {
        send(assembler.receive(event, device: device))
        if event.kind.isNotice { send(notice: event, device: device) }
        wake(at: assembler.deadline)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        send(assembler.advance(to: time))
        return assembler.deadline
    }

    private func send(_ news: [LineNews]) {
        for each in news {
            switch each {
            case .line(let line): send(.line(line))
            case .dropped(let drop): send(.dropped(drop))
            }
        }
    }
}
