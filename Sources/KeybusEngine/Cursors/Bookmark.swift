import KeybusAPI
import KeybusCore

/// How far one stream of lines has got. It gives each piece of news with the cursor that goes on behind it.
final class Bookmark {
    typealias Placed = (news: LineNews, place: ReadingPlace)

    let client: Client
    /// The place in the latest cursor that its reader has been given.
    private(set) var given: ReadingPlace
    /// The stream may have read on since with nothing to say, as while a card rests on its reader.
    var reached: ReadingPlace
    /// What must be given right behind `ready`, or at the end of the present event.
    var waiting: [Placed] = []
    var closedAt: Microseconds?
    /// Its place in the saved state, which lets the next process know how far a silent stream had read.
    var slot: Int?
    private let saved: SavedState
    private let history: KeyHistory

    init(for client: Client, at place: ReadingPlace, in saved: SavedState, slot: Int?) {
        self.client = client
        given = place
        reached = place
        self.saved = saved
        self.slot = slot
        history = saved.history
    }

    /// Keeps the news until `move`, which knows what else belongs to the same step.
    func hold(_ news: LineNews, causedBySilenceAt deadline: Microseconds?) {
        if let deadline { reached.time = max(reached.time, deadline) } else { reached.entries = history.count }
        waiting.append((news, reached))
    }

    /// The assembler has dealt with an event, with a hole or with a silence.
    /// - Parameter sharedLineStart: When the oldest line began that a shared device has not finished.
    func move(past event: Event?, sharedLineStart: Microseconds?, telling outlet: Outlet) {
        if let event {
            reached.entries = history.count
            if LineAssembler.showsSilence(event) { reached.time = max(reached.time, event.time) }
        }
        reached.sharedTime = sharedLineStart.map { $0 - 1 } ?? max(reached.sharedTime, reached.time)
        for index in waiting.indices {
            var place = waiting[index].place
            // Where two pieces of news have one place, a reader that has had only the first must still get the second.
            if waiting.dropFirst(index + 1).first?.place != place {
                place.sharedTime = reached.sharedTime
                give(place, to: outlet)
            }
            outlet.send(Item(waiting[index].news))
        }
        // This frees the large array that the lines of a cursor leave behind.
        waiting.removeAll(keepingCapacity: waiting.count <= 2)
        if let slot { saved.save((given, reached), in: slot) }
    }

    func give(_ place: ReadingPlace, to outlet: Outlet) {
        given = place
        outlet.cursor = history.seal.cursor(for: place, of: client.uid)
    }
}
