/// The presses that are under way, each of which will answer the top alert unless something speaks against it.
struct Choices {
    struct Choice {
        let key: DeviceKey
        /// Nil for the button that has the focus at the release.
        let index: Int?
        let reason: AlertAnswer.Reason
        /// True for a character key, which may be the start of a barcode. It answers only if a silence follows.
        var needsSilence: Bool = false
        /// When that silence will have been long enough, on the events' clock and on the alerts'.
        fileprivate var due: (event: Microseconds, alerts: Microseconds)?
        fileprivate var hasBounced: Bool = false

        init(_ down: Event, index: Int?, reason: AlertAnswer.Reason) {
            key = DeviceKey(of: down)
            self.index = index
            self.reason = reason
        }
    }

    /// What a press means for a character key of the same device that is waiting for its silence.
    enum Sequel {
        case unrelated
        /// The waiting key still answers, and this press does nothing.
        case absorbed
        /// Both are typing, so neither answers.
        case typing
    }

    private var choices: [Choice] = []

    var isEmpty: Bool { choices.isEmpty }
    var deadline: Microseconds? { choices.compactMap { $0.due?.alerts }.min() }

    mutating func add(_ choice: Choice) { choices.append(choice) }

    /// Gives the choice that this release makes at once, if it makes one.
    mutating func release(_ up: Event, at now: Microseconds) -> Choice? {
        guard let place = choices.firstIndex(where: { $0.key == DeviceKey(of: up) }) else { return nil }
        if choices[place].needsSilence, !up.isSynthetic {
            choices[place].due = (up.time + KeyTrail.machineGap, now + KeyTrail.machineGap)
            return nil
        }
        let choice = choices.remove(at: place)
        return up.isSynthetic ? nil : choice
    }

    mutating func follow(_ press: AlertPress) -> Sequel {
        let event = press.event
        guard event.kind == .down, press.isTextKey,
            let place = choices.firstIndex(where: { $0.needsSilence && $0.key.device == event.device })
        else { return .unrelated }
        if press.isBounce, !press.isScanned, choices[place].key.key == event.key {
            choices[place].hasBounced = true
            choices[place].due = nil
            return .absorbed
        }
        // An Enter behind what looked like a bounce shows a short code, such as 44.
        guard event.isCharacter || choices[place].hasBounced else { return .absorbed }
        choices.remove(at: place)
        return .typing
    }

    /// The character key whose silence has passed by this time on the alerts' clock.
    func ripe(at now: Microseconds) -> Choice? { choices.first { ($0.due?.alerts ?? .max) <= now } }

    /// The character key whose silence had passed before this event, though its timer has not fired yet.
    func ripe(before event: Event) -> Choice? { choices.first { ($0.due?.event ?? .max) <= event.time } }

    /// A key that is held across a loss may have been released and pressed again, and a silence may have been none.
    mutating func forget(across loss: Event) { choices.removeAll { loss.isLoss(on: $0.key.device) } }
}
