import KeybusAPI
import KeybusCore

/// Makes lines of a subscriber's events.
final class LineRule: TypingRule {
    /// What a stream starts with.
    struct Opening {
        var assembler: LineAssembler
        var bookmark: Bookmark?
        /// The devices that the assembler follows already.
        var replayed: Set<UInt32> = []
        /// Whether the reader is to be told that a line has reached nobody before it came.
        var hasMissed: Bool = false
    }

    private let outlet: Outlet
    private var assembler: LineAssembler
    /// For a reader that has asked for cursors. The news then goes through the bookmark, which says where the reader stands.
    private let bookmark: Bookmark?
    /// The devices that the assembler knows from the history, until the router has told of them too.
    private var replayed: Set<UInt32>
    private let hasMissed: Bool
    private let countUnreadLine: (Microseconds) -> Void
    private var isOpen: Bool = false

    /// - Parameter countUnreadLine: Gets the time of each line that the reader has had no room for.
    init(_ opening: Opening, outlet: Outlet, countUnreadLine: @escaping (Microseconds) -> Void) {
        assembler = opening.assembler
        replayed = opening.replayed
        bookmark = opening.bookmark
        hasMissed = opening.hasMissed
        self.outlet = outlet
        self.countUnreadLine = countUnreadLine
    }

    var deadline: Microseconds? { assembler.deadline }

    func knowsPast(of device: DeviceInfo) -> Bool { replayed.contains(device.id) }

    func receive(key event: Event) { step(through: event, device: nil) }

    func receive(notice event: Event, device: DeviceInfo?) {
        if event.kind == .ready {
            isOpen = true
            if hasMissed { take(.dropped(LineDrop(.missed, device: 0, at: event.time)), at: nil) }
        }
        if event.kind == .attached, replayed.contains(event.device) {
            replayed.remove(event.device)
        } else {
            step(through: event, device: device)
        }
    }

    func miss(_ event: Event, because verdict: StreamView.Verdict) {
        let isOneMore = verdict == .dropped && assembler.countsAsUnread(event)
        if isOneMore { countUnreadLine(event.time) }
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
