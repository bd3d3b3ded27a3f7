/// Gathers what each device types into lines. A line in any doubt is dropped: a wrong barcode is worse than none.
package struct LineAssembler: Recognizer {
    package enum Doubt: String, Sendable {
        case lostEvents = "events were lost"
        case paused = "it overlapped a pause"
        case unfinished = "it was never finished"
        case tooLong = "it is longer than 65536 characters"
        case badAltCode = "its Alt code spells no character"
    }

    package typealias Output = LineNews

    private struct Draft {
        let info: DeviceInfo
        var scalars: [Unicode.Scalar] = []
        var altCode: AltCode?
        var doubt: Doubt?
        var lastActive: Microseconds = 0
        /// Where the stream reopened after a loss, a key in this span may be the middle of a scan.
        var rejoining: Range<Microseconds>?

        var device: UInt32 { info.id }
        var isDedicated: Bool { info.isDedicated }
        func drop(_ doubt: Doubt) -> Output { .dropped(LineDrop(reason: doubt.rawValue, advice: "Scan it again.", time: lastActive, device: device)) }
        var isEmpty: Bool { scalars.isEmpty && altCode == nil }
    }

    /// Scanners leave less than this between two characters.
    private static var burstInterval: Microseconds { 30 * .millisecond }

    /// The same for a device that is known to have been in the middle of a line, however slow it is.
    private static var resumeInterval: Microseconds { .second }

    private let gap: Microseconds?
    private var drafts: [Draft] = []
    private var isPaused: Bool = false
    private var followsLoss: Bool = false
    /// The names of the devices whose lines the end of the last stream cut.
    private var interrupted: [String?] = []

    /// - Parameter gap: A silence that ends a line, for a scanner that sends no Enter.
    package init(gap: Microseconds?) { self.gap = gap }

    package var deadline: Microseconds? { drafts.compactMap(deadline).min() }

    package mutating func advance(to time: Microseconds) -> [Output] {
        var outputs: [Output] = []
        while let next = deadline, next <= time, let index = drafts.firstIndex(where: { deadline(of: $0) == next }) {
            outputs += commitAltCode(index) + finish(index)
        }
        return outputs
    }

    package mutating func receive(_ event: Event, device: DeviceInfo?) -> [Output] {
        // A loss comes before the clock moves, since the silence ahead of it may be what was lost.
        for index in drafts.indices where event.isLoss(on: drafts[index].device) {
            (drafts[index].doubt, drafts[index].lastActive) = (drafts[index].doubt ?? .lostEvents, event.time)
        }
        var outputs = advance(to: event.time)
        let index = drafts.firstIndex { $0.device == event.device }
        switch (event.kind, index) {
        case (.attached, nil):
            guard let device else { break }
            let span = interrupted.contains(device.identity.name) ? Self.resumeInterval : Self.burstInterval
            drafts.append(
                Draft(
                    info: device,
                    rejoining: followsLoss ? event.time + 1..<event.time + span : nil))
        case (.detached, let index?):
            guard case let draft = drafts.remove(at: index), !draft.isEmpty else { break }
            outputs.append(draft.drop(.unfinished))
            if followsLoss, interrupted.count < Limit.devices.value { interrupted.append(device?.identity.name) }
        case (.lost, _): followsLoss = event.device == 0
        case (.ready, _): (followsLoss, interrupted) = (false, [])
        case (.paused, _), (.resumed, _):
            isPaused = event.kind == .paused
            for index in drafts.indices where !drafts[index].isDedicated && !drafts[index].isEmpty {
                drafts[index].doubt = .paused
            }
        case (.down, let index?), (.repeat, let index?): outputs += press(event, index)
        case (.up, let index?):
            // The kernel releases keys by itself at a suspend, and what the device typed then is gone.
            if event.isSynthetic, !drafts[index].isEmpty { drafts[index].doubt = drafts[index].doubt ?? .lostEvents }
            if !event.flags.contains(.alt) { outputs += commitAltCode(index) }
        default: break
        }
        return outputs
    }

    private func deadline(of draft: Draft) -> Microseconds? {
        guard let gap, !draft.isEmpty || draft.doubt != nil else { return nil }
        return draft.lastActive + gap
    }

    private mutating func press(_ event: Event, _ index: Int) -> [Output] {
        if drafts[index].rejoining?.contains(event.time) == true { drafts[index].doubt = .lostEvents }
        (drafts[index].rejoining, drafts[index].lastActive) = (nil, event.time)
        if let digit = event.key.keypadDigit, event.flags.contains(.alt) {
            guard event.kind == .down else { return [] }
            if drafts[index].altCode == nil { drafts[index].altCode = AltCode(firstDigit: digit) }
            drafts[index].altCode?.append(digit)
            return []
        }
        guard event.key.physicalFlag.isEmpty else { return [] }
        // Scanners use the keypad without turning Num Lock on.
        let text: String =
            switch event.key {
            case .enter, .keypadEnter: "\r"
            case .tab: "\t"
            case .backspace: "\u{8}"
            case .escape, .delete: ""
            case .keypadDot where event.text.firstScalar != 0x2C: "."
            default: event.key.keypadDigit.map { String($0) } ?? event.text.description
            }
        var outputs = commitAltCode(index)
        for scalar in text.unicodeScalars { outputs += type(scalar, index) }
        return outputs
    }

    private mutating func commitAltCode(_ index: Int) -> [Output] {
        guard let code = drafts[index].altCode.take() else { return [] }
        guard let scalar = code.scalar else {
            drafts[index].doubt = .badAltCode
            return []
        }
        return type(scalar, index)
    }

    private mutating func type(_ scalar: Unicode.Scalar, _ index: Int) -> [Output] {
        if isPaused, !drafts[index].isDedicated { drafts[index].doubt = .paused }
        switch scalar {
        case "\r", "\n": return finish(index)
        case "\u{8}": _ = drafts[index].scalars.popLast()
        case _ where drafts[index].scalars.count >= Limit.line.value: drafts[index].doubt = .tooLong
        default: drafts[index].scalars.append(scalar)
        }
        return []
    }

    private mutating func finish(_ index: Int) -> [Output] {
        let draft = drafts[index]
        drafts[index] = Draft(info: draft.info, lastActive: draft.lastActive)
        if let doubt = draft.doubt { return [draft.drop(doubt)] }
        guard !draft.isEmpty else { return [] }
        return [.line(String(String.UnicodeScalarView(draft.scalars)), device: draft.info, time: draft.lastActive)]
    }
}
