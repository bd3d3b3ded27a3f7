import KeybusCore

/// One thing that a stream says. Every stream says `ready`, then items and notices, and then ends.
///
/// A stream of events tells of its devices ahead of `ready`, so that its reader knows when it has heard of them all.
package enum Item {
    case ready(at: Microseconds)
    /// News of a device or of the stream itself. The device's description comes with `attached` and `detached`.
    case notice(Event, DeviceInfo?)
    /// A key or a control.
    case key(Event)
    case fired(Fired)
    case line(ScannedLine)
    case dropped(LineDrop)
    /// The top alert, or news of the reader's own alert.
    indirect case alert(AlertState?)
    /// The end of the reader's own alert.
    indirect case answer(AlertAnswer, to: AlertState)
    /// Why a binding can't fire as things stand.
    indirect case obstacle(Obstacle)

    /// The item as a stream of events shows it, if it can.
    package var event: (event: Event, device: DeviceInfo?)? {
        switch self {
        case .ready(let time): (Event(.ready, time: time), nil)
        case .notice(let event, let device): (event, device)
        case .key(let event): (event, nil)
        default: nil
        }
    }

    /// When it happened, on the stream's clock.
    package var time: Microseconds? {
        switch self {
        case .ready(let time): time
        case .notice(let event, _), .key(let event): event.time
        case .fired(let fired): fired.time
        case .line(let line): line.time
        case .dropped(let drop): drop.time
        case .alert, .answer, .obstacle: nil
        }
    }

    package init(_ news: LineNews) {
        switch news {
        case .line(let line): self = .line(line)
        case .dropped(let drop): self = .dropped(drop)
        }
    }

    package init(_ event: Event, device: DeviceInfo?) {
        self =
            event.kind == .ready ? .ready(at: event.time) : event.kind.isNotice ? .notice(event, device) : .key(event)
    }

    /// How many items of a backlog it counts as, so that long lines and alerts take no more memory than events do.
    package var weight: Int {
        switch self {
        case .line(let line): 1 + line.text.utf8.count / 256
        case .alert(let alert): 16 + (alert?.textSize ?? 0) / 16
        default: 1
        }
    }
}

/// An item, with what a stream may add to any item.
package struct Reply {
    package let item: Item
    /// In a stream of several watches, the index of the one that it comes from.
    package let watch: Int?
    /// For a reader of lines that has asked for cursors, where it stands once it has had this item.
    package let cursor: Cursor?

    package init(_ item: Item, watch: Int? = nil, cursor: Cursor? = nil) {
        self.cursor = cursor
        self.item = item
        self.watch = watch
    }
}
