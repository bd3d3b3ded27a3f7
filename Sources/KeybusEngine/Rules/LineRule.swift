import KeybusAPI
import KeybusCore

/// Makes lines of a subscriber's events.
final class LineRule: TypingRule {
    private let outlet: Outlet
    private var assembler: LineAssembler
    /// For a reader that has asked for cursors. The news then goes through the bookmark, which says where the reader stands.
    private let bookmark: Bookmark?
    /// The devices that the assembler knows from the history, until the router has told of them too.
    private var replayed: Set<UInt32>
    private var isOpen: Bool = false

    /// - Parameter replayed: The devices that the assembler follows already.
    init(_ assembler: LineAssembler, replayed: Set<UInt32> = [], bookmark: Bookmark? = nil, outlet: Outlet) {
        self.assembler = assembler
        self.replayed = replayed
        self.bookmark = bookmark
        self.outlet = outlet
    }

    var deadline: Microseconds? { assembler.deadline }

    func knowsPast(of device: DeviceInfo) -> Bool { replayed.contains(device.id) }

    func receive(key event: Event) { step(through: event, device: nil) }

    func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .ready { isOpen = true }
        if event.kind == .attached, replayed.contains(event.device) {
            replayed.remove(event.device)
        } else {
            step(through: event, device: device)
        }
    }

    func receive(_ unseen: Unseen) {
        assembler.receive(unseen) { take($0, at: nil) }
        finishStep(through: nil)
    }

    func advance(to time: Microseconds) {
        assembler.advance(to: time, emit: take)
        finishStep(through: nil)
    }

    private func step(through event: Event, device: DeviceInfo?) {
        if LineAssembler.showsSilence(event) { assembler.advance(to: event.time, emit: take) }
        assembler.receive(event, device: device) { take($0, at: nil) }
        finishStep(through: event)
    }

    /// - Parameter deadline: For news that a silence has caused, when that silence had lasted long enough.
    private func take(_ news: LineNews, at deadline: Microseconds?) {
        if let bookmark { bookmark.hold(news, causedBySilenceAt: deadline) } else { outlet.send(Item(news)) }
    }

    private func finishStep(through event: Event?) {
        if isOpen { bookmark?.move(past: event, sharedLineStart: assembler.sharedLineStart, telling: outlet) }
    }
}
