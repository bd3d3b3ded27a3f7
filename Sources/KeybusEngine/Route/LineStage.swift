import KeybusAPI
import KeybusCore

/// Makes lines of a subscriber's events.
class LineStage: TypingStage {
    final var assembler: LineAssembler

    init(
        _ request: LineRequest, givesText: Bool = true, through filter: EventFilter, for client: Client, router: Router,
        outlet: Outlet
    ) {
        assembler = LineAssembler(request, givesText: givesText)
        super.init(filter, for: client, router: router, outlet: outlet)
    }

    /// Takes a line or a drop. It is called from inside the assembler.
    /// - Parameter deadline: For news that a silence has caused, when that silence had lasted long enough.
    func take(_ news: LineNews, at deadline: Microseconds?) { send(Item(news)) }

    /// The assembler has dealt with an event, with a hole or with a silence.
    func didStep(through event: Event? = nil) {}

    override func receive(_ unseen: Unseen) {
        assembler.note(unseen) { take($0, at: nil) }
        didStep()
        wake(at: assembler.deadline)
    }

    override func receive(_ event: Event, device: DeviceInfo?) {
        if LineAssembler.showsSilence(event) { assembler.advance(to: event.time, emit: take) }
        assembler.receive(event, device: device) { take($0, at: nil) }
        didStep(through: event)
        if event.kind.isNotice { send(notice: event, device: device) }
        wake(at: assembler.deadline)
    }

    override func advance(to time: Microseconds) -> Microseconds? {
        assembler.advance(to: time, emit: take)
        didStep()
        return assembler.deadline
    }
}
