import KeybusCore

/// One device's events. libinput lists all of them before the next device's, so they are held until the end.
struct Track {
    /// Nil for a paste that begins among the events.
    private let device: RecordedDevice?
    /// The axes of a pointer. A device whose codes are unknown is taken to be one.
    private let motion: KeySet
    private var events: [InputEvent] = []
    /// Whether someone has left events out behind the last one.
    var hasOmission: Bool = false
    private var lastTime: Microseconds?
    private var frameStart: Int = 0
    private var frameMatters: Bool = false

    init(device: RecordedDevice?) {
        let codes = device?.codes ?? .everything
        self.device = device
        motion = codes.subtracting(codes.readable)
    }

    /// Frames with no key or control are dropped as they end, so that hours of touchpad motion take no memory.
    mutating func add(_ event: InputEvent) {
        settleOmission()
        lastTime = event.time
        guard event.isRelevant else { return }
        events.append(event)
        let isRead = KeyCode(type: event.type, code: event.code).map { !motion[$0] } ?? false
        if isRead || event.isOverflow || event.lock != nil { frameMatters = true }
        guard event.endsFrame else { return }
        if !frameMatters { events.removeLast(events.count - frameStart) }
        frameStart = events.count
        frameMatters = false
    }

    /// Tells the decoder of the events that were left out, as an overflow between two frames.
    private mutating func settleOmission() {
        guard hasOmission else { return }
        hasOmission = false
        guard let time = lastTime else { return }
        for event in [InputEvent.frameEnd(at: time), .overflow(at: time), .frameEnd(at: time)] { add(event) }
    }

    /// Adds the frames of several devices in the order of their times.
    static func merge(_ tracks: [Track], into batch: RecordingBatch) {
        guard !tracks.isEmpty else { return }
        var rests: [ArraySlice<InputEvent>] = []
        for var track in tracks {
            batch.select(rests.count)
            if let device = track.device { batch.add(device) }
            // One device may have been cut short while the others run on.
            if tracks.count > 1 { track.settleOmission() }
            rests.append(track.events[...])
        }
        func time(of index: Int) -> Microseconds { rests[index].first?.time ?? .max }
        while let index = rests.indices.min(by: { time(of: $0) < time(of: $1) }), !rests[index].isEmpty {
            batch.select(index)
            while let event = rests[index].popFirst() {
                batch.add(event)
                if event.endsFrame { break }
            }
        }
        batch.select(0)
    }
}
