// An application that makes the calls that the last release's manual shows, and prints what it gets. Only a break of
// CHANGELOG.md may edit it. Its arguments are a section, the socket of a service with one idle keyboard, and
// Tests/Samples.
import Foundation
import KeybusFoundation
import Observation

func show(_ title: String, _ values: Any?...) {
    print(title + ":", values.map { $0.map { "\($0)".replacing("\r", with: "␍") } ?? "nil" }.joined(separator: " | "))
}

func isValue<Value: Hashable & Sendable>(_ value: Value) -> Bool { Set([value, value]).count == 1 }

func showFailure(_ title: String, is code: KeybusError.Code, _ body: () async throws -> Void) async {
    do {
        try await body()
        show(title, "no failure")
    } catch let error as KeybusError {
        show(title, error.code == code, error.description.isEmpty)
    } catch {
        show(title, type(of: error))
    }
}

func keys() throws {
    let keys: [KeyCode] = [.escape, .a, .digit1, .f13, .volumeUp, .keypadEnter, .btnSide, .swLid, .relDial]
    show("keys", keys.map(\.rawValue), keys.map(\.usage), KeyCode(name: "esc") == .escape, KeyCode(name: "nokey"))
    let flags: [Modifiers] = [.capsLock, .shift, .control, .alt, .meta, .keypad, .fn, .altGr, .numLock, .rightControl]
    show("flags", flags.map(\.rawValue))
    let spelt: [(String, Chord)] = [
        ("Ctrl+Alt+T", Chord(.t, modifiers: [.control, .alt])), ("power:2s", Chord(.power, hold: .seconds(2))),
        ("f13", Chord(.f13, gesture: .down)), ("f13:down", Chord(.f13, gesture: .immediateDown)),
        ("rightctrl+f1:double", Chord(.f1, holding: [.rightControl], gesture: .double)),
    ]
    for (text, chord) in spelt { show("chord", text, try Chord(text) == chord, isValue(chord)) }
    show("gesture", try Chord("any+f13:up").gesture == .up)
    show(
        "values", isValue(Device(id: 3, name: "Pad")), isValue(KeyEvent(.down, key: .a)), isValue(Line(text: "1")),
        isValue(Alert.Answer(index: 1, reason: .enter)), isValue(Line.Drop(reason: .paused)))
}

func show(_ device: Device) {
    show("device", device.id, device.name, [device.bus, device.vendor, device.product], device.isDedicated)
}

/// The manual gives no times for a script, so those are shown only for a recording.
func show(_ events: KeyboardSequence<KeyEvent>, timed: Bool = false) async throws {
    let kinds: [KeyEvent.Kind] = [.down, .up, .repeat, .attached, .detached, .ready, .lost, .switch, .turn]
    for try await event in events {
        guard let kind = kinds.firstIndex(of: event.kind) else { continue }
        show(
            "event", kind, event.deviceID, event.key?.rawValue, event.flags.rawValue, event.text,
            event.value, event.isSynthetic)
        if timed { show("record", event.time, event.record.map { Data($0).base64EncodedString() }) }
        if timed, let device = event.device { show(device) }
    }
}

func events(samples: String) async throws {
    let recorded = try Keyboard(.replay(samples + "/recorded-0.1.0.evemu"), layout: "de(nodeadkeys)")
    try await show(recorded.events(), timed: true)
    show("warnings", recorded.warnings.count)
    try await show(Keyboard(.replay(samples + "/two-devices.yml")).events(devices: ["Mod*"]))
    try await show(Keyboard(.script("btn_side sw_lid:on rel_dial:plus")).events(controls: true))
    try await show(
        Keyboard(.script("a tab ctrl+c c")).events(
            keys: [.tab], chords: [Chord("ctrl+c")], kinds: [.down], devices: [], controls: false, scanCodes: false))
}

func chords() async throws {
    let wanted = try ["ctrl+t", "power", "power:2s", "f13:up"].map { try Chord($0) }
    let script = "power t ctrl+t power:3s f13"
    for try await chord in try Keyboard(.script(script)).chords(wanted) { show("chord", wanted.firstIndex(of: chord)) }
    let told = try Keyboard(.script(script)).chords(wanted, devices: ["*"], inFront: false) { notice in
        if notice.kind == .attached { show("attached", notice.deviceID) }
    }
    for try await chord in told { show("chord", wanted.firstIndex(of: chord)) }
    let timed = try Keyboard(.script(script))
        .firedChords(wanted, devices: ["*"], debounce: .zero, inFront: true, onNotice: nil)
    for try await fired in timed {
        show("fired", wanted.firstIndex(of: fired.chord), fired.deviceID, fired.time > .zero, fired.isSynthetic)
    }
}

func lines() async throws {
    for try await line in try Keyboard(.script("shift+h i enter 1 kpenter")).lines() {
        show("line", line.text, line.deviceID, line.time > .zero)
    }
    for try await line in try Keyboard(.script("1 2")).lines(gap: .seconds(1), devices: ["*"], onDrop: { _ in }) {
        show("line", line.text)
    }
    let unfinished = try Keyboard(.script("1 2"))
        .lines(Line.Options(), onDrop: { show("drop", $0.reason == .unfinished, $0.advice.isEmpty) })
    for try await line in unfinished { show("line", line.text) }
    var options = Line.Options(end: [Chord(.tab)], map: [.f8: "-"], prefix: "x", aim: true, accept: ["1*"])
    options.after = nil
    let scans = try Keyboard(.script("x 1 f8 2 tab 3 tab x 4 tab")).lines(
        options, devices: ["*"], onDrop: { show("drop", $0.reason.code, $0.deviceID) }, onNotice: { _ in },
        onCursor: { _ in })
    for try await line in scans { show("line", line.text, line.symbology, line.device?.id) }
}

final class Witness: AlertDelegate {
    func alertWillPresent(_ alert: Alert) { show("will present", alert.title) }
    func alertDidPresent(_ alert: Alert) { show("did present", alert.title) }
    func alert(_ alert: Alert, willDismissWith answer: Alert.Answer?) { show("will dismiss", answer?.index) }
    func alert(_ alert: Alert, didDismissWith answer: Alert.Answer?) { show("did dismiss", answer?.index) }
}

final class Bystander: AlertDelegate {}

func show(_ answer: Alert.Answer) {
    let reasons: [Alert.Answer.Reason] = [.enter, .escape, .key, .timeout, .dismissed]
    show("answer", answer.index, answer.button, reasons.firstIndex(of: answer.reason), answer.text)
}

func alerts() async throws {
    let witness = Witness()
    var alert = Alert(
        "Print?", message: "One copy", buttons: [.cancel("No") { show("action", "No") }, .init("Yes") { show("Yes") }],
        focus: 1, armingDelay: .zero, timeout: .seconds(30), devices: ["*"], delegate: witness)
    for script in ["enter", "esc", "tab enter"] { show(try await Keyboard(.script(script)).present(alert)) }
    await showFailure("unanswered", is: .recordingEnded) {
        try await Keyboard(.script("a")).present(Alert("Sure?", delegate: witness))
    }

    var bystander: Bystander? = Bystander()
    alert.delegate = bystander
    alert.timeout = .seconds(1)
    show(try await Keyboard(.script("f1:5s enter")).present(alert))
    bystander = nil
    show("weak delegate", alert.delegate == nil)

    let buttons: [Alert.Button] = [Alert.Button("Keep", keys: [.f1]), .destructive("Wipe")]
    let keyboard = try Keyboard(.script("enter f1"))
    for _ in 1...2 { show(try await keyboard.present(Alert("Twice?", buttons: buttons, grabs: true))) }
    withExtendedLifetime(witness) {}
}

func prompts() async throws {
    for secret in [false, true] {
        var last: Alert.Snapshot?
        let answer = try await Keyboard(.script("1 2 3 enter"))
            .prompt(Alert("PIN"), secret: secret, digits: true, maxLength: 4, onChange: { last = $0 })
        show(answer)
        show("last", last?.title, last?.field == .secret, last?.maxLength)
    }
}

func failures(socket: String) async {
    await showFailure("chord", is: .invalidArgument) { _ = try Chord("hyper+t") }
    await showFailure("script", is: .invalidArgument) { _ = try Keyboard(.script("nokey")) }
    await showFailure("recording", is: .badRecording) { _ = try Keyboard(.replay(socket + ".missing")) }
    await showFailure("layout", is: .unknownLayout) { _ = try Keyboard(.script("a"), layout: "nowhere") }
    await showFailure("socket", is: .serviceUnavailable) { _ = try Keyboard(.socket(socket + ".missing")) }
    await showFailure("limit", is: .limitExceeded) {
        try await Keyboard(.script("enter")).present(Alert(String(repeating: "x", count: 257)))
    }
}

func service(socket: String) async throws {
    let keyboard = try Keyboard(.socket(socket))
    for device in try await keyboard.devices() { show(device) }
    let pauses: [Pause] = [try await keyboard.pause(), try await keyboard.pause(onChange: { _ in })]
    let status: Status = try await keyboard.status()
    show("status", status.layout, status.isPaused, status.alertCount, pauses.map(\.isInForce))
    for pause in pauses { pause.end() }
    show("ended", pauses.map(\.isInForce))
    await showFailure("by index", is: .invalidArgument) { try await keyboard.dismiss(7, index: 0) }
    await showFailure("by label", is: .invalidArgument) { try await keyboard.dismiss(7, button: "OK") }
}

func wait(for state: KeyboardState, until condition: (KeyboardState) -> Bool) async {
    let (changes, changed) = AsyncStream.makeStream(of: Void.self)
    changed.yield()
    for await _ in changes where withObservationTracking({ condition(state) }, onChange: { changed.yield() }) { return }
}

func observing() async throws {
    let sources: [Keyboard.Source] = [.service, .direct]
    let (keyboard, state): (Keyboard, KeyboardState) = (try Keyboard(), try Keyboard(sources[0]).observe())
    await wait(for: state) { !$0.devices.isEmpty }
    for device in state.devices { show(device) }

    let asking = Task { try await keyboard.present(Alert("Sure?", message: "Really")) }
    await wait(for: state) { $0.topAlert != nil }
    if let top = state.topAlert { show("top", top.id, top.title, top.message, top.buttons, top.cancelIndex, top.focus) }
    asking.cancel()
    await showFailure("cancelled", is: .system) { _ = try await asking.value }
    await wait(for: state) { $0.topAlert == nil }
}

func notifications() async throws {
    let (center, keyboard) = (NotificationCenter(), try Keyboard(.script("shift+a esc")))
    let (posts, posted) = AsyncStream.makeStream(of: [Int?].self)
    let observer = center.addObserver(forName: .keybusKeyboardEvent, object: keyboard, queue: nil) { post in
        posted.yield(["keycode", "eventFlags"].map { post.userInfo?[$0] as? Int })
    }
    let posting = keyboard.postNotifications(to: center)
    for await post in posts.prefix(3) { show("posted", post) }
    withExtendedLifetime(posting) { center.removeObserver(observer) }
}

switch CommandLine.arguments[1] {
case "keys": try keys()
case "events": try await events(samples: CommandLine.arguments[3])
case "chords": try await chords()
case "lines": try await lines()
case "alerts": try await alerts()
case "prompts": try await prompts()
case "failures": await failures(socket: CommandLine.arguments[2])
case "service": try await service(socket: CommandLine.arguments[2])
case "observing": try await observing()
case "notifications": try await notifications()
default: exit(2)
}
