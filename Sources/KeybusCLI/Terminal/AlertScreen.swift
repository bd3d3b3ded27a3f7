private import CKeybusLinux
import Glibc
import KeybusCore
import KeybusSystem

/// Shows an alert on a terminal and puts the terminal back afterwards. Anywhere else, it only prints the box.
final class AlertScreen {
    /// How long the first picture may wait for room in the output.
    private static var patience: Microseconds { .second }

    private let output: Output
    private let ownDescriptor: Descriptor?
    /// The output's terminal first, if it is one, and then the input's, if that is another.
    private var claims: [TerminalClaim] = []
    private var hadSeveralAlerts: Bool = false
    private var isEntered: Bool = false
    private var shown: String?
    private var hasPrintedGrab: Bool = false
    /// True while news of the alert waits for room in the output.
    private var isBehind: Bool = false
    private var onFailure: (KeybusError) -> Void = { _ in }
    /// Runs out if the first picture stays unwritten.
    private var firstPictureTimer: Timeline.Timer?

    init(path: String?) throws(KeybusError) {
        guard let path else {
            output = .standardError
            ownDescriptor = nil
            return
        }
        let descriptor = try attempting(
            "open \(path)", next: "Give --tty a terminal that you may write to, such as /dev/tty1."
        ) {
            () throws(SystemFailure) in try Descriptor(opening: path, O_WRONLY | O_APPEND)
        }
        output = Output(descriptor.number, name: path)
        ownDescriptor = consume descriptor
    }

    /// Whether the output is a terminal on which the alert can be redrawn.
    var isLive: Bool { output.isTerminal && (ownDescriptor != nil || environment("TERM") != "dumb") }

    private var hasSeveralAlerts: Bool { isLive && claims.first?.hasSeveralAlerts == true }

    private static var usesUnicode: Bool {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].lazy.compactMap(environment).first ?? ""
        return locale.lowercased().split { $0 == "." || $0 == "@" }.contains { $0 == "utf-8" || $0 == "utf8" }
    }

    /// Fails unless the output has room. From then on, a picture that can't be drawn ends the session.
    /// - Parameter redraw: Runs when an output that was full has room again.
    func prepare(for session: Session, redraw: @escaping () -> Void) throws(KeybusError) {
        let wait = max(0, min(Self.patience, Output.deadline - monotonicNow()))
        // A write of no bytes finds a closed descriptor. It also stops a background job that may not use its terminal.
        guard isReady(output.descriptor, for: POLLOUT, within: wait), write(output.descriptor, "", 0) == 0 else {
            throw giveUp()
        }
        onFailure = session.fail
        output.loop = session.loop
        output.onProgress = { [weak self] in
            self?.checkOutput()
            redraw()
        }
        firstPictureTimer = session.loop.timeline.timer { [unowned self] in onFailure(giveUp()) }
    }

    /// Call this at an answer by a key, which counts only if the alert could be seen as it was.
    func checkDrawn() { if isBehind { onFailure(giveUp()) } }

    func show(_ alert: AlertState, secondsLeft: Int64?, isFresh: Bool) {
        let hadPicture = shown != nil
        if !output.isBlocked || !isLive { draw(alert, secondsLeft: secondsLeft, isFresh: isFresh) }
        if output.isBlocked, isFresh, isLive || !hadPicture { isBehind = true }
        checkOutput()
    }

    private func checkOutput() {
        if output.failure != nil { return onFailure(giveUp()) }
        if output.isBlocked {
            if firstPictureTimer?.deadline == nil { firstPictureTimer?.set(after: Self.patience) }
        } else {
            isBehind = false
            if shown != nil { firstPictureTimer = nil }
        }
    }

    private func giveUp() -> KeybusError {
        // The error itself may be bound for the same output.
        Output.deadline = min(Output.deadline, monotonicNow())
        return KeybusError(
            .system,
            "The alert can't be drawn, since its terminal or pipe is closed, stopped or full. Ctrl+Q starts a stopped "
                + "terminal, and --tty names another.")
    }

    private func draw(_ alert: AlertState, secondsLeft: Int64?, isFresh: Bool) {
        if claims.isEmpty { claimTerminals() }
        // On a terminal with several alerts only the top one draws, and it draws over whatever the others left.
        let hasSeveralAlerts = hasSeveralAlerts
        if hasSeveralAlerts || hadSeveralAlerts { invalidate() }
        hadSeveralAlerts = hasSeveralAlerts
        guard alert.isTop || !hasSeveralAlerts else { return }
        var picture = AlertPicture(
            columns: environment("COLUMNS").flatMap { UInt16($0) }.map(Int.init) ?? 80, usesUnicode: Self.usesUnicode)
        var size = winsize()
        if ioctl(output.descriptor, ioctl_get_window_size, &size) == 0, size.ws_col > 0 {
            picture.columns = Int(size.ws_col)
        }
        guard isLive else {
            // Off a terminal the box is printed once. If its grab comes late it is printed again, to show that keys
            // count from now on.
            if isFresh, alert.isTop, alert.isGrabbed == false { return }
            if shown == nil || (alert.isGrabbed == true && !hasPrintedGrab) {
                hasPrintedGrab = alert.isGrabbed == true
                output.write(picture.draw(alert, secondsLeft: secondsLeft).lines.map { $0 + "\n" }.joined())
            }
            return shown = ""
        }
        picture.rows = size.ws_row > 0 ? Int(size.ws_row) : 24
        picture.usesStyles = environment("NO_COLOR") == nil
        let left = max(0, picture.columns - picture.draw(alert, secondsLeft: secondsLeft).width) / 2
        picture.margin = left
        let lines = picture.draw(alert, secondsLeft: secondsLeft).lines
        // Each line is erased just ahead of its new text, which doesn't flicker as clearing the screen would.
        let rows =
            [String](repeating: "", count: max(0, picture.rows - lines.count) / 2)
            + lines.map { "".filled(to: left) + $0 }
        let text =
            "\u{1B}[H" + rows.map { "\u{1B}[2K" + $0 }.joined(separator: "\r\n")
            + (rows.count < picture.rows ? "\r\n\u{1B}[J" : "")
        guard text != shown else { return }
        // These codes switch to the alternate screen and hide the cursor.
        output.write((isEntered ? "" : "\u{1B}[?1049h\u{1B}[?25l\u{1B}[0m") + text)
        isEntered = true
        shown = text
    }

    /// Off a terminal, makes the next `show` print the box once more: for another alert, or for another try.
    func printAgain() {
        guard !isLive else { return }
        shown = nil
        hasPrintedGrab = false
    }

    /// Makes the next `show` draw everything, after a resize has moved what was there.
    func invalidate() { if isLive { shown = nil } }

    /// - Parameter awaitsKeys: Waits a moment for the key that answered, which the kernel may still be delivering to
    ///   the terminal.
    func restore(awaitsKeys: Bool) {
        for claim in claims { claim.leave() }
        // The Linux console has no alternate screen, so the box is cleared too.
        if isEntered || hadSeveralAlerts, !hasSeveralAlerts {
            output.write("\u{1B}[0m\u{1B}[H\u{1B}[2J\u{1B}[?25h\u{1B}[?1049l")
        }
        if isLive { output.drain(until: monotonicNow()) }
        if awaitsKeys, !claims.isEmpty { usleep(50_000) }
        for claim in claims { claim.restoreInput() }
        claims = []
        isEntered = false
        hadSeveralAlerts = false
        invalidate()
    }

    private func claimTerminals() {
        for descriptor in [output.descriptor, STDIN_FILENO] {
            guard var claim = TerminalClaim(descriptor), claim.device != claims.first?.device else { continue }
            claim.silenceInput()
            claims.append(claim)
        }
    }
}
