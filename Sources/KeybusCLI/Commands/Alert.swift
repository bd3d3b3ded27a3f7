import KeybusAPI
import KeybusCore
import KeybusSystem

extension Command {
    static let alert: Command = Command(
        name: "alert", summary: "Ask a question that Enter or Esc answers",
        details:
            "It draws the alert on standard error and prints the chosen label. The status is 0 for a button, 1 for cancel or No, and 5 for "
            + "no answer. Without --grab, the key that answers also reaches whatever has the focus. Holding Esc for 3 s ends every grab.",
        operands: Operands(synopsis: "TITLE", count: 1...1), options: Question.options + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        try Question(arguments, field: nil).run(arguments)
    }

    static let prompt: Command = Command(
        name: "prompt", summary: "Ask for a text, a PIN or a passphrase",
        details:
            "It is an alert with a text field, and prints the text. It always grabs, so what is typed reaches nothing else. It needs "
            + "the right to all typing, or the grant 'prompt' and the seat, or the grant 'prompt-unattended'. For a scanner, its group "
            + "and the grant 'grab' will do. The statuses are those of alert.",
        operands: Operands(synopsis: "TITLE", count: 1...1),
        options: [Question.secret, Question.digits, Question.limit] + Question.options + Option.sourceOptions
    ) { arguments throws(KeybusError) in
        try Question(arguments, field: arguments.has(Question.secret) ? .secret : .text).run(arguments)
    }
}

private final class Question {
    static let secret: Option = Option(name: "secret", help: "Draw the text as dots")
    static let digits: Option = Option(name: "digits", help: "Take only digits; a page draws a keypad for them")
    static let destructive: Option = Option(
        name: "destructive", value: "LABEL", repeats: true,
        help: "Draw this button as a warning; it has the focus only by --default")
    static let answerer: Option = Option(
        name: "answerer", value: "USER", help: "Let this user end it too, as with a tap on a kiosk's page")
    static let limit: Option = Option(
        name: "max", value: "N", help: "Take at most this many characters; the limit is 1024")
    static let grab: Option = Option(
        name: "grab", help: "Keep the keys from everything else; the timeout is then 60 s, and 600 s at most")
    static let key: Option = Option(
        name: "key", value: "KEY=LABEL", completion: .key, repeats: true,
        help: "A key or button that chooses this label")
    static let message: Option = Option(name: "message", value: "TEXT", help: "Text under the title")
    static let button: Option = Option(
        name: "button", value: "LABEL", repeats: true, help: "A button; without any, Cancel and OK")
    static let cancel: Option = Option(
        name: "cancel", value: "LABEL",
        help: "The button that Esc chooses; it goes first unless it is a --button; else Cancel or No")
    static let focus: Option = Option(
        name: "default", value: "LABEL", help: "The button with the focus; else the last that is not destructive")
    static let arm: Option = Option(name: "arm", value: "S", help: "Ignore presses that begin in the first S seconds")
    static let options: [Option] = [
        message, button, cancel, focus, destructive, answerer, key, grab, arm, .timeout, AlertDisplay.tty,
        .json.saying("Print the answer as JSON"),
    ]

    private static let unanswerable: String =
        "No device that is plugged in may answer this. A dedicated device answers only if --device names it, and a tap on a page only "
        + "with --answerer. 'keybus list' shows the devices."

    private let call: PresentAlert
    private let display: AlertDisplay
    private let session: Session
    /// The indexes of the buttons that give the status 1.
    private let declining: [Int]
    private var answer: AlertAnswer?

    init(_ arguments: Arguments, field: AlertState.Field?) throws(KeybusError) {
        var buttons = arguments.values(Self.button)
        let cancel = arguments.value(Self.cancel) ?? (buttons.isEmpty ? "Cancel" : nil)
        if buttons.isEmpty { buttons = ["OK"] }
        if let cancel, !buttons.contains(cancel) { buttons.insert(cancel, at: 0) }
        func index(of label: String, for option: Option) throws(KeybusError) -> Int {
            guard let index = buttons.firstIndex(of: label) else {
                throw usageError(
                    "\(option.flag) '\(label)' is no button. Give one of: \(buttons.joined(separator: ", ")).")
            }
            return index
        }
        let focus = try arguments.value(Self.focus).map { label throws(KeybusError) in
            try index(of: label, for: Self.focus)
        }
        let destructive = try arguments.values(Self.destructive).map { label throws(KeybusError) in
            try index(of: label, for: Self.destructive)
        }
        guard focus != nil || Set(destructive).count < buttons.count else {
            throw usageError(
                "Every button is destructive, so none could have the focus. Add --cancel Cancel, or give --default.")
        }
        let (arm, timeout) = (try arguments.span(Self.arm), try arguments.span(.timeout))
        var keys: [KeyCode: Int] = [:]
        for (name, label) in try arguments.pairs(Self.key) {
            let key = try KeyCode(parsing: name)
            let index = try index(of: label, for: Self.key)
            guard key.eventType == 1 else {
                throw usageError("--key takes a key or a button, and \(name) can't be pressed.")
            }
            guard (keys[key] ?? index) == index else {
                throw usageError("--key \(name) is given for two buttons. Give it once.")
            }
            keys[key] = index
        }
        let (grabs, limit) = (arguments.has(Self.grab) || field != nil, try arguments.count(Self.limit))
        guard !grabs || (timeout ?? 0) <= Microseconds(Limit.grabSeconds.value) * .second else {
            throw usageError(
                "--timeout is at most \(Limit.grabSeconds.value) seconds with a grab, so that nobody is locked out.")
        }
        guard (limit ?? 0) <= Limit.prompt.value else { throw usageError("--max is at most \(Limit.prompt.value).") }
        var options = AlertRequest.Options(title: arguments.operands[0])
        options.message = arguments.value(Self.message)
        options.buttons = buttons
        declining = Self.decliningButtons(among: buttons, cancel: cancel)
        options.cancel = declining.first
        options.focus = focus
        options.destructive = destructive
        options.takesDigits = arguments.has(Self.digits)
        options.answerer = try arguments.user(Self.answerer)
        options.arm = arm
        options.timeout = timeout
        options.devices = arguments.values(.device)
        options.keys = keys
        options.grabs = grabs
        options.field = field
        options.maxLength = limit
        call = try explaining { () throws(Refusal) in try PresentAlert(options) }
        session = try Session()
        display = try AlertDisplay(arguments, in: session)
    }

    private var request: AlertRequest { call.request }

    func run(_ arguments: Arguments) throws(KeybusError) -> ExitStatus {
        let source = try Source(arguments)
        let backend = try session.open(source, arguments, controls: !request.filter.controls.isEmpty)
        try display.start(on: backend.timeline)
        let stream = try backend.open(call, for: Relay(to: session) { [self] in receive($0.item) })
        let status = try session.run(backend, keeping: stream) {
            display.clear(awaitsKeys: answer != nil && !source.isReplay && !request.grabs)
        }
        guard let answer else { return status }
        // A terminal gets control characters spelt out. A pipe gets the text unchanged, since it may be a passphrase.
        let plain =
            request.field == nil
            ? answer.button?.visible : answer.text.map { session.output.isTerminal ? $0.visible : $0 }
        _ = try Output.print((arguments.has(.json) ? answer.json.text : plain).map { $0 + "\n" } ?? "")
        return status
    }

    private func receive(_ item: Item) {
        switch item {
        case .alert(let alert?):
            if display.alert == nil, !alert.isAnswerable, request.answerer == nil { warn(Self.unanswerable) }
            display.show(alert)
        case .answer(var given, _):
            if given.reason != .timeout, given.reason != .dismissed { display.screen.checkDrawn() }
            let isCancel = given.index == -1 || declining.contains(given.index)
            if isCancel { given.typedText = nil }
            answer = given
            session.finish(given.reason == .timeout ? .noAnswer : isCancel ? .cancelled : .done)
        default: break
        }
    }

    /// The buttons that decline, with the one that Esc chooses first. Without `--cancel`, their labels tell.
    private static func decliningButtons(among buttons: [String], cancel: String?) -> [Int] {
        if let cancel { return buttons.indices.filter { buttons[$0] == cancel } }
        return ["cancel", "no"].flatMap { word in buttons.indices.filter { buttons[$0].trimmed.lowercased() == word } }
    }
}
