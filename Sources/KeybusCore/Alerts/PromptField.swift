/// A prompt's text, and whether it is known to be what was typed. A text that is in doubt is never an answer.
struct PromptField {
    /// The last try was in doubt, and nothing has been entered since.
    private(set) var asksAgain: Bool = false
    /// Stays true, for a watcher that may not learn when the typing goes on.
    private(set) var hasAskedAgain: Bool = false
    /// The devices that have typed into it.
    private(set) var typists: Set<UInt32> = []
    /// The devices whose keys count by now.
    var liveDevices: Set<UInt32> = []

    private let request: AlertRequest
    private let spelt: TypedText
    /// The same keys taken for digits, while all are of the digit row of a scanner that may be set to another layout.
    private let digits: TypedText
    private var isOfDigitRow: Bool = true
    private var lacksPart: Bool = false
    /// The layout has spelt a character that the field doesn't take.
    private var hasMisfit: Bool = false
    private var influences: LineInfluences = LineInfluences()
    private var rhythm: FieldRhythm = FieldRhythm()
    /// Presses that look like the bounce of a lone key. They count if more keys follow at once, as in the code 0042.
    private var bounces: (text: KeyText, count: Int, time: Microseconds)?
    private var isLastKeyAlone: Bool = true

    init(_ request: AlertRequest) {
        self.request = request
        spelt = TypedText(capacity: 4 * request.maxLength)
        digits = TypedText(capacity: request.maxLength + 1)
    }

    var text: TypedText { readsDigits ? digits : spelt }

    var isWhole: Bool {
        let isMisspelt = rhythm.hasScan && influences.doubt(isScan: true, readsDigits: readsDigits) != nil
        return !lacksPart && !rhythm.hasBrokenScan && !isMisspelt && (readsDigits || !hasMisfit)
    }

    private var readsDigits: Bool { rhythm.hasScan && isOfDigitRow && digits.count <= request.maxLength }

    /// Something was typed, or may have been, that the field doesn't have.
    mutating func doubt() { lacksPart = true }

    /// Takes a down or a repeat, and says whether it was for the field.
    mutating func take(_ press: AlertPress) -> Bool {
        let event = press.event
        // Scanners for Windows send a character of the third level with Ctrl and Alt.
        let isThirdLevel = event.thirdLevel != 0 && event.thirdLevel != Event.deadThirdLevel
        let isPlain = isThirdLevel || event.flags.releasing(event.key).isDisjoint(with: .shortcut)
        if event.key == .backspace, isPlain {
            // After a dead key, Backspace cancels the dead key and erases no character.
            if event.sequence == nil, !press.isBounce { erase(1) }
            return true
        }
        guard event.kind == .down else { return false }
        let scalar = isThirdLevel ? event.thirdLevel : event.key.keypadCharacter(typing: event.text)?.value
        let typed = scalar.map { KeyText(scalar: $0) } ?? event.text
        if event.thirdLevel == Event.deadThirdLevel { doubt() }
        let isBlank = isPlain && typed.isEmpty && !event.isDead && event.sequence == nil
        guard (event.isCharacter && !isBlank) || (isPlain && typed.isPrintable) else {
            resolveBounces(at: event.time)
            rhythm.addOtherKey(event)
            return false
        }
        influences.follow(event, meaning: .text(typed))
        let digit = press.device.mayHaveOtherLayout ? event.digitOfDigitRow : nil
        if let digit { digits.append(UInt8(ascii: "0") + digit) } else { isOfDigitRow = false }
        if press.isBounce, isLastKeyAlone, !press.isScanned {
            bounces = (typed, (bounces?.count ?? 0) + 1, event.time)
            return true
        }
        resolveBounces(at: event.time)
        isLastKeyAlone = !rhythm.isBusy(at: event.time)
        rhythm.addCharacter(press)
        typists.insert(event.device)
        // A digit that is typed with Alt is a part of a character's code.
        if !isPlain { doubt() } else if !typed.isEmpty { append(typed) }
        return true
    }

    /// Erases, and then appends what was tapped on a screen. A refused edit leaves the text as it was.
    mutating func edit(erasing count: Int, appending tapped: TypedText?) throws(Refusal) {
        if let tapped {
            let kept = max(0, text.count - count)
            // One tap too many is like one key too many: what stands in the field is not what was entered.
            if tapped.count == 1, kept == request.maxLength { doubt() }
            try request.check(tapped, named: "append", behind: kept)
        }
        erase(count)
        guard let tapped, tapped.count > 0 else { return }
        spelt.append(tapped)
        isOfDigitRow = false
        rhythm.addTap()
        asksAgain = false
    }

    /// Empties the field for another try.
    mutating func askAgain() {
        empty()
        typists = []
        lacksPart = false
        hasMisfit = false
        bounces = nil
        asksAgain = true
        hasAskedAgain = true
    }

    /// Another alert is on top now, and gets the rest of the typing.
    mutating func leaveTop() {
        if text.count > 0 { doubt() }
        spelt.clear()
        digits.clear()
        liveDevices = []
    }

    private mutating func append(_ typed: KeyText) {
        asksAgain = false
        let fits = request.takes(typed.firstScalar) && spelt.hasRoom(for: typed, within: request.maxLength)
        if fits { spelt.append(typed) } else { hasMisfit = true }
    }

    private mutating func empty() {
        spelt.clear()
        digits.clear()
        isOfDigitRow = true
        influences = LineInfluences()
        rhythm = FieldRhythm()
    }

    private mutating func erase(_ count: Int) {
        bounces = nil
        for _ in 0..<min(count, text.count) {
            spelt.removeLast()
            digits.removeLast()
        }
        if spelt.count == 0, !rhythm.hasScan { empty() }
    }

    private mutating func resolveBounces(at time: Microseconds) {
        defer { bounces = nil }
        guard let bounces, time - bounces.time <= KeyTrail.machineGap, !bounces.text.isEmpty else { return }
        for _ in 0..<bounces.count { append(bounces.text) }
    }
}
