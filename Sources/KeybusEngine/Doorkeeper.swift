import KeybusAPI
import KeybusCore

/// Asks for the PIN at a chord, and lifts the filter for whoever knows it.
///
/// Each prompt is presented before the next key is decoded, so no digit finds the desktop between two of them.
final class Doorkeeper {
    private static var liftTime: Microseconds { 600 * .second }
    private static var buttons: [String] { ["Cancel", "OK"] }

    private let engine: Engine
    private let backend: LocalBackend
    private let options: UnblockByPIN.Options
    private var watch: OpenStream?
    private var prompt: OpenStream?
    private var lift: Ticket?
    /// Changes the filter between two keys, since the key that ends a prompt is still on its way through the filter.
    private lazy var liftTimer: Timeline.Timer = backend.timeline.timer { [unowned self] in toggleLift() }

    init(_ call: UnblockByPIN, engine: Engine, backend: LocalBackend) throws(KeybusError) {
        self.engine = engine
        self.backend = backend
        options = call.options
        let listener = Listener(onEnd: { _ in }) { [weak self] item in
            if case .fired(let fired) = item, !fired.isSynthetic { self?.followChord() }
        }
        watch = try backend.open(WatchChords(call.request), for: listener)
    }

    private var now: Microseconds { backend.timeline.now }

    private func followChord() {
        if lift != nil { liftTimer.set(after: 0) } else if prompt == nil { ask() }
    }

    private func toggleLift() {
        lift = lift == nil ? engine.unblock() : nil
        if lift != nil { liftTimer.set(after: Self.liftTime) }
        log(lift == nil ? "The filter is on again." : "The right PIN has lifted the filter.")
    }

    /// The wait is a prompt too, which keeps the keyboard. Its timeout is what is left of the wait, and screens show that.
    private func ask() {
        let wait = engine.pinLock.waitLeft(at: now)
        var alert = AlertRequest.Options(title: wait > 0 ? "That PIN is wrong" : "Enter the PIN")
        alert.message =
            wait > 0 ? "Wait \((wait + .second - 1) / .second) s, until the time runs out. Then try again." : nil
        alert.timeout = wait > 0 ? wait : nil
        alert.buttons = Self.buttons
        alert.cancel = 0
        alert.field = .secret
        alert.maxLength = PINLock.longestPIN
        alert.takesDigits = options.pin.allScalars { (0x30...0x39).contains($0) }
        alert.answerer = options.answerer
        let listener = Listener(onEnd: { [weak self] _ in self?.prompt = nil }) { [weak self] item in
            if case .answer(let answer, _) = item { self?.follow(answer, wasWaiting: wait > 0) }
        }
        do {
            let call = try explaining { () throws(Refusal) in try PresentAlert(alert) }
            prompt = try backend.open(call, for: listener)
        } catch {
            log("Cannot ask for the PIN. \(error)")
        }
    }

    private func follow(_ answer: AlertAnswer, wasWaiting: Bool) {
        prompt = nil
        guard let typed = answer.typedText else { return wasWaiting && answer.reason == .timeout ? ask() : () }
        guard !typed.bytes.isEmpty, !wasWaiting else { return ask() }
        let verdict = engine.pinLock.check(typed, against: options.pin, at: now)
        guard verdict != .right else { return liftTimer.set(after: 0) }
        if verdict == .wrong { log("A wrong PIN was given.") }
        ask()
    }

    private func log(_ message: String) { engine.router.scans.tally.journal.write?(message) }
}
