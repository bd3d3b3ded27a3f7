import Glibc
import KeybusCore
import KeybusSystem

/// Keeps a command's screen up to date: with news of the alert, the time that is left, and the terminal's signals.
final class AlertDisplay {
    static let tty: Option = Option(name: "tty", value: "PATH", completion: .file, help: "Draw on this terminal")

    let screen: AlertScreen
    private(set) var alert: AlertState?
    private let session: Session
    /// The alert's clock, which for a recording is the recording's.
    private var timeline: Timeline
    private var deadline: Microseconds?
    /// It updates the time that is left. It also notices the two changes that send us no signal: a resize of the
    /// `--tty`, and another alert's drawing.
    private lazy var ticker: Timeline.Timer = session.loop.timeline.timer { [unowned self] in
        draw()
        if screen.isLive { scheduleTick() }
    }

    init(_ arguments: Arguments, in session: Session) throws(KeybusError) {
        screen = try AlertScreen(path: arguments.value(Self.tty))
        self.session = session
        timeline = session.loop.timeline
    }

    /// Fails unless the screen can be drawn on.
    func start(on timeline: Timeline) throws(KeybusError) {
        self.timeline = timeline
        try screen.prepare(for: session) { [unowned self] in draw() }
        session.catchSignals()
        session.signals?.handle([SIGWINCH, SIGCONT]) { [self] _ in
            screen.invalidate()
            draw()
        }
        session.signals?.handle([SIGTSTP]) { [self] _ in
            screen.restore(awaitsKeys: false)
            raise(SIGSTOP)
        }
    }

    func show(_ latest: AlertState) {
        if latest.id != alert?.id || (latest.retry && alert?.retry == false) { screen.printAgain() }
        alert = latest
        deadline = latest.timeLeft.map { timeline.now + $0 }
        draw(isFresh: true)
        if ticker.deadline == nil { scheduleTick() }
    }

    /// Takes the alert off the screen, and gives the terminal back.
    /// - Parameter awaitsKeys: Whether the key that answered may still be on its way to the terminal.
    func clear(awaitsKeys: Bool) {
        alert = nil
        ticker.deadline = nil
        screen.restore(awaitsKeys: awaitsKeys)
    }

    private func scheduleTick() { ticker.set(after: 250 * .millisecond) }

    private func draw(isFresh: Bool = false) {
        guard let alert, !session.isOver else { return }
        let secondsLeft = deadline.map { max(0, $0 - timeline.now + .second - 1) / .second }
        screen.show(alert, secondsLeft: secondsLeft, isFresh: isFresh)
    }
}
