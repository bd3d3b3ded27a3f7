/// Gathers what each device types into lines. A line in any doubt is dropped: a wrong barcode is worse than none.
package struct LineAssembler {
    private let request: LineRequest
    private var drafts: [LineDraft] = []
    private var hasWarned: Bool = false

    package init(_ request: LineRequest) { self.request = request }

    package var deadline: Microseconds? { drafts.compactMap(\.deadline).min() }

    package mutating func advance(to time: Microseconds) -> [LineNews] {
        for index in drafts.indices { drafts[index].advance(to: time) }
        return drafts.indices.flatMap { news(of: $0) }
    }

    package mutating func receive(_ event: Event, device: DeviceInfo?) -> [LineNews] {
        if event.kind == .attached, let device { drafts.append(LineDraft(device, request: request)) }
        if event.kind == .lost, event.device == 0 {
            for index in drafts.indices { drafts[index].noteLoss(at: event.time, reports: false) }
            return [
                .dropped(LineDrop(.lostEvents, device: drafts.count == 1 ? drafts[0].device.id : 0, at: event.time))
            ]
        }
        guard let index = drafts.firstIndex(where: { $0.device.id == event.device }) else { return [] }
        if event.kind == .lost {
            drafts[index].noteLoss(at: event.time, reports: true)
        } else {
            drafts[index].advance(to: event.time)
            drafts[index].receive(event)
        }
        defer { if event.kind == .detached { drafts.remove(at: index) } }
        return news(of: index)
    }

    package mutating func note(_ missed: Unseen) -> [LineNews] {
        guard let index = drafts.firstIndex(where: { $0.device.id == missed.device }) else { return [] }
        drafts[index].note(missed)
        return news(of: index)
    }

    private mutating func news(of index: Int) -> [LineNews] {
        drafts[index].takeNews().map { news in
            guard case .line(let line) = news, line.warning != nil, exchange(&hasWarned, with: true) else {
                return news
            }
            return .line(ScannedLine(text: line.text, device: line.device, time: line.time, warning: nil))
        }
    }
}
