import KeybusCore

extension Command {
    private static let follow: Option = Option(name: "follow", help: "Go on, and print each chord")

    static let wait: Command = Command(
        name: "wait", summary: "Wait for a chord or a long press",
        details:
            "It prints the first chord that is pressed, as it was written. ctrl+t fires at the key's down, with exactly those modifiers. "
            + "power:2s fires once the key has been held that long; where power is given too, that fires on a release that comes sooner.",
        operands: Operands(synopsis: "CHORD...", completion: .key), options: [follow, .timeout] + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        let request = try ChordRequest(arguments.operands, devices: arguments.values(.device))
        let (timeout, session) = (try arguments.span(.timeout), try Session())
        let backend = try session.open(Source(arguments), arguments)
        session.statusAtEnd = .noAnswer
        if arguments.has(follow) { session.onStop = { _ in session.finish(.done) } }
        let timer = session.end(after: timeout, on: backend)
        let ticket = try backend.watchChords(request, for: session) { fired in
            guard let fired, !session.isOver else { return }
            session.statusAtEnd = .done
            session.print(line: fired.chord)
            if !arguments.has(follow) { session.finish(.done) }
        }
        return try session.run(
            backend, keeping: ticket, timer, arguments.has(follow) ? session.watchForClosedPipe() : nil)
    }
}
