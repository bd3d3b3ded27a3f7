import KeybusAPI
import KeybusCore

extension Command {
    private static let follow: Option = Option(name: "follow", help: "Go on, and print each chord")
    private static let inFront: Option = Option(name: "in-front", help: "The default; the opposite of --no-in-front")
    private static let noInFront: Option = Option(
        name: "no-in-front", help: "Fire for the command keys of shared devices even while another user has the seat")

    static let wait: Command = Command(
        name: "wait", summary: "Wait for a chord or a gesture",
        details:
            "It prints the first chord that fires, as it was written. ctrl+t fires at the key's down with exactly those modifiers, any+t "
            + "with any, and ctrl+meta when just those are held. A key takes the suffix :down, :up, :tap, :cancel, :double, :repeat, "
            + ":every=0.1s, :2s or :2s:up. A switch takes :on or :off, also with :initial, and a dial :plus or :minus. If you give both "
            + "power and power:2s, a short press fires power at its release. '*' prints whichever chord is pressed.",
        operands: Operands(synopsis: "CHORD...", completion: .key),
        options: [
            follow, inFront, noInFront, .debounce, .timeout, .json.saying("Print chord, time and device as JSON"),
        ]
            + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        var options = ChordRequest.Options(
            arguments.operands, devices: arguments.values(.device), debounce: try arguments.span(.debounce))
        options.wantsNotices = true
        guard !arguments.has(inFront) || !arguments.has(noInFront) else {
            throw usageError("--in-front and --no-in-front are opposites. Give only one.")
        }
        options.isOnlyInFront = !arguments.has(noInFront)
        let request = try ChordRequest(options)
        let session = try Session()
        let backend = try session.open(Source(arguments), arguments, controls: !request.filter.controls.isEmpty)
        session.statusAtEnd = .noAnswer
        if arguments.has(follow) { session.takeStopAsUsualEnd() }
        let timer = session.end(after: try arguments.span(.timeout), on: backend)
        var isSatisfied = false
        let reader = Relay(to: session) { reply in
            switch reply.item {
            case .fired(let fired) where !isSatisfied:
                session.statusAtEnd = .done
                session.print(line: arguments.has(.json) ? fired.json.text : fired.chord)
                isSatisfied = !arguments.has(follow)
                if isSatisfied { session.finish(.done) }
            case .notice(let event, _) where event.kind == .lost && !session.isOver:
                warn("Events were lost, so a press or a switch may be missing.")
            case .notice(let event, _) where event.kind == .background && options.isOnlyInFront:
                warn(ChordRequest.standbyWarning)
            case .notice(let event, _) where event.kind == .background:
                if !request.filter.typingKeys(under: .byCode).isEmpty { warn(Session.backgroundWarning) }
            default: break
            }
        }
        let stream = try backend.open(WatchChords(request), for: reader)
        let pipeWatch = arguments.has(follow) ? try session.watchForClosedPipe() : nil
        // Whatever a chord has started must be stopped.
        return try session.run(backend, keeping: timer, pipeWatch) { stream.close() }
    }
}
