import KeybusCore
import KeybusWire

extension Command {
    private static let follow: Option = Option(name: "follow", help: "Go on, and print each chord")

    static let wait: Command = Command(
        name: "wait", summary: "Wait for a chord or a gesture",
        details:
            "It prints the first chord that fires, as it was written. ctrl+t fires at the key's down, with exactly those modifiers, and "
            + "ctrl+meta when just those are held. A key takes the suffix :up, :double, :repeat or a time such as :2s, a switch :on or :off, "
            + "and a dial :plus or :minus. Beside power:2s or power:double, power fires only once the press is known to be neither.",
        operands: Operands(synopsis: "CHORD...", completion: .key),
        options: [follow, .debounce, .timeout, .json.saying("Print chord, time and device as JSON")]
            + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let request = try ChordRequest(
            arguments.operands, devices: arguments.values(.device), debounce: arguments.span(.debounce))
        let (timeout, session) = (try arguments.span(.timeout), try Session())
        let backend = try session.open(Source(arguments), arguments, controls: !request.filter.controls.isEmpty)
        session.statusAtEnd = .noAnswer
        if arguments.has(follow) { session.onStop = { _ in session.finish(.done) } }
        var ledger = ChordLedger(request)
        func print(_ fired: Fired) { session.print(line: arguments.has(.json) ? fired.json.text : fired.chord) }
        let timer = session.end(after: timeout, on: backend)
        let ticket = try backend.watchChords(request, for: session) { fired in
            guard let fired, !session.isOver else { return }
            session.statusAtEnd = .done
            print(fired)
            if arguments.has(follow) { ledger.note(fired) } else { session.finish(.done) }
        }
        return try session.run(
            backend, keeping: ticket, timer, arguments.has(follow) ? session.watchForClosedPipe() : nil
        ) {
            // Whatever a chord has started must be stopped.
            for fired in ledger.close() { print(fired) }
        }
    }
}
