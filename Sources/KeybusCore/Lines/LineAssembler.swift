/// Gathers what each device types into lines. A line in any doubt is dropped: a wrong barcode is worse than none.
package struct LineAssembler {
    package typealias Emit = (LineNews) -> Void

    private let request: LineRequest
    private let givesText: Bool
    private let onlyScans: Bool
    private var drafts: [LineDraft] = []
    private var hasWarned: Bool = false

    /// - Parameters:
    ///   - givesText: False for one that only counts. Its lines are empty, and cost no allocation.
    ///   - onlyScans: Of the shared devices it gives only scans, and says nothing of what people type there.
    package init(_ request: LineRequest, givesText: Bool = true, onlyScans: Bool = false) {
        self.onlyScans = onlyScans
        self.request = request
        self.givesText = givesText
    }

    package var deadline: Microseconds? { earliest?.deadline }

    /// When the oldest line began that a shared device has not finished.
    package var sharedLineStart: Microseconds? {
        drafts.indices.lazy.compactMap { drafts[$0].device.isDedicated ? nil : drafts[$0].unfinishedSince }.min()
    }

    /// Why the rest of that device's line is being skipped, if it is.
    package func skipReason(of device: UInt32) -> LineDoubt? { index(of: device).flatMap { drafts[$0].skipReason } }

    /// Lets the silence last up to that time. The closure also gets the deadline at which each piece of news arose.
    package mutating func advance(to time: Microseconds, emit: (LineNews, Microseconds) -> Void) {
        while let (index, deadline) = earliest, deadline <= time {
            drafts[index].reachDeadline()
            takeNews(of: index) { emit($0, deadline) }
        }
    }

    /// Whether the event shows that every device has been silent up to its time. Call `advance` ahead of such an event.
    ///
    /// The others carry the time at which they were noticed, and keys from before that may be yet to come.
    package static func showsSilence(_ event: Event) -> Bool { event.kind.isKey && !event.isSynthetic }

    package mutating func receive(_ event: Event, device: DeviceInfo?, emit: Emit) {
        if event.kind == .attached, let device, index(of: device.id) == nil {
            drafts.append(LineDraft(device, request: request, givesText: givesText, onlyScans: onlyScans))
        }
        if event.kind == .lost, event.device == 0 {
            for index in drafts.indices { drafts[index].lose(at: event.time, reports: false) }
            return emit(
                .dropped(LineDrop(.lostEvents, device: drafts.count == 1 ? drafts[0].device.id : 0, at: event.time)))
        }
        guard let index = index(of: event.device) else { return }
        if event.kind == .lost {
            drafts[index].lose(at: event.time, reports: true)
        } else {
            if (drafts[index].deadline ?? .max) <= event.time { drafts[index].reachDeadline() }
            drafts[index].receive(event)
        }
        takeNews(of: index, emit: emit)
        if event.kind == .detached { drafts.remove(at: index) }
    }

    package mutating func receive(_ unseen: Unseen, emit: Emit) {
        guard let index = index(of: unseen.device) else { return }
        drafts[index].receive(unseen)
        takeNews(of: index, emit: emit)
    }

    /// Takes a press that the reader has had no room for, and says whether that costs it one more line.
    package mutating func countsAsUnread(_ press: Event) -> Bool {
        guard press.kind == .down, let index = index(of: press.device) else { return false }
        return drafts[index].countsAsUnread(press)
    }

    private var earliest: (index: Int, deadline: Microseconds)? {
        var earliest: (index: Int, deadline: Microseconds)?
        for index in drafts.indices {
            if let deadline = drafts[index].deadline, deadline < (earliest?.deadline ?? .max) {
                earliest = (index, deadline)
            }
        }
        return earliest
    }

    private func index(of device: UInt32) -> Int? { drafts.indices.first { drafts[$0].device.id == device } }

    private mutating func takeNews(of index: Int, emit: Emit) {
        while !drafts[index].news.isEmpty {
            var news = drafts[index].news.removeFirst()
            if case .line(var line) = news, line.warning != nil {
                if hasWarned { line.warning = nil }
                hasWarned = true
                news = .line(line)
            }
            emit(news)
        }
    }
}
