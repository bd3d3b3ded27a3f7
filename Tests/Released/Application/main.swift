// An application that uses all that 0.1.0 made public, and prints what it gets. It must compile and print the same for
// ever, so it is never edited. Its arguments are the socket of a service with one idle keyboard, and Tests/Samples.
import Foundation
import KeybusFoundation
import Observation

func show(_ title: String, _ values: Any?...) {
    print(title + ":", values.map { $0.map { "\($0)".replacing("\r", with: "␍") } ?? "nil" }.joined(separator: " | "))
}

func isValue<Value: Hashable & Sendable>(_ value: Value) -> Bool { Set([value, value]).count == 1 }

func showFailure(_ title: String, _ body: () async throws -> Void) async {
    do {
        try await body()
        show(title, "no failure")
    } catch let error as KeybusError {
        let described: any CustomStringConvertible & Sendable = error
        show(title, error.code, described.description.isEmpty, [error].contains(error))
    } catch {
        show(title, type(of: error))
    }
}

func keysAndChords() throws(KeybusError) {
    let keys: [KeyCode] = [.escape, .backspace, .tab, .enter, .space, .keypadEnter, .up, .left, .right, .down, .power]
    for key in keys + [KeyCode(rawValue: 0x2fe)] {
        let (code, usage): (UInt16, UInt16) = (key.rawValue, key.usage)
        show("key", key.description, code, usage, isValue(key))
    }
    for name in ["esc", "KEY_F13", "0x1d2", "1", "nokey"] { show("name", name, KeyCode(name: name)?.rawValue) }

    let flags: [Modifiers] = [
        .capsLock, .shift, .control, .alt, .meta, .keypad, .fn, .altGr, .numLock, .leftControl, .leftShift, .rightShift,
        .leftMeta, .rightMeta, .leftAlt, .rightAlt, .rightControl,
    ]
    show("flags", flags.map { $0.rawValue as UInt32 }, isValue(Modifiers(rawValue: 1).union([.shift, .alt])))

    let chords = [
        try Chord("Ctrl+Alt+T"), try Chord("power:2s"), Chord(.enter),
        Chord(.tab, modifiers: [.shift, .capsLock], hold: .milliseconds(500)),
    ]
    for chord in chords {
        let (key, modifiers, hold): (KeyCode, Modifiers, Duration?) = (chord.key, chord.modifiers, chord.hold)
        show("chord", chord.description, key, modifiers.rawValue, hold, try Chord(chord.description) == chord)
    }

    let codes: [KeybusError.Code] = [
        .invalidArgument, .serviceUnavailable, .notPermitted, .limitExceeded, .badRecording, .recordingEnded,
        .unknownLayout, .system,
    ]
    let kinds: [KeyEvent.Kind] = [.down, .up, .repeat, .attached, .detached, .ready, .lost, .paused, .resumed]
    let reasons: [Alert.Answer.Reason] = [.enter, .escape, .timeout, .dismissed]
    show("names", codes.map(\.description), kinds.map(\.description), reasons.map(\.description))
    show("values", isValue(chords), isValue(codes), isValue(kinds), isValue(reasons))
}

func show(_ device: Device) {
    let (id, ids): (UInt32, [UInt16]) = (device.id, [device.bus, device.vendor, device.product])
    let places: [String?] = [device.path, device.location, device.serialNumber]
    show("device", id, device.name, ids, places, device.isDedicated, isValue(device), device as Any is any Identifiable)
}

func show(_ events: KeyboardSequence<KeyEvent>) async throws(KeybusError) {
    var iterator: KeyboardSequence<KeyEvent>.AsyncIterator = events.makeAsyncIterator()
    while let event = try await iterator.next() {
        let (time, device, key): (Duration, Device.ID?, KeyCode?) = (event.time, event.deviceID, event.key)
        let (text, scan, count): (String?, UInt32?, Int?) = (event.text, event.scanCode, event.lostCount)
        let record: [UInt8]? = event.record
        show(
            "event", event.kind, time, device, key, event.flags.rawValue, text, scan, event.isSynthetic, count,
            record.map { Data($0).base64EncodedString() })
        if let device = event.device { show(device) }
    }
}

func sequences(samples: String) async throws {
    try await show(Keyboard(.replay(samples + "/recorded-0.1.0.evemu"), layout: "de(nodeadkeys)").events())
    try await show(Keyboard(.replay(samples + "/two-devices.yml")).events(devices: ["Mod*"]))
    try await show(
        Keyboard(.script("a tab ctrl+c c")).events(keys: [.tab], chords: [Chord("ctrl+c")], kinds: [.down]))

    let wanted = try ["ctrl+t", "power", "power:2s"].map { try Chord($0) }
    for try await chord in try Keyboard(.script("power t ctrl+t power:3s")).chords(wanted, devices: ["*"]) {
        show("fired", chord)
    }
    for try await line in try Keyboard(.script("shift+h i enter 1 kpenter")).lines() {
        let (text, device, time): (String, Device.ID, Duration) = (line.text, line.deviceID, line.time)
        show("line", text, device, time, isValue(line))
    }
    for try await line in try Keyboard(.script("1 2")).lines(gap: .seconds(1), devices: ["*"]) {
        show("line", line.text)
    }
    let unfinished = try Keyboard(.script("1 2")).lines { (reason: String) in show("dropped", reason.isEmpty) }
    for try await line in unfinished { show("line", line.text) }
    for try await line in try Keyboard(.script("3")).lines(onDrop: { show("dropped", $0.isEmpty) }) {
        show("line", line.text)
    }
}

final class Witness: AlertDelegate {
    func alertWillPresent(_ alert: Alert) { show("will present", alert.title) }
    func alertDidPresent(_ alert: Alert) { show("did present", alert.title) }
    func alert(_ alert: Alert, willDismissWith answer: Alert.Answer?) { show("will dismiss", answer?.index) }
    func alert(_ alert: Alert, didDismissWith answer: Alert.Answer?) { show("did dismiss", answer?.index) }
}

final class Bystander: AlertDelegate {}

func show(_ answer: Alert.Answer) {
    let (index, button, reason): (Int, String?, Alert.Answer.Reason) = (answer.index, answer.button, answer.reason)
    show("answer", index, button, reason, isValue(answer))
}

func alerts() async throws {
    let (witness, bystander) = (Witness(), Bystander())
    var alert = Alert(
        "Print?", message: "One copy",
        buttons: [.cancel("No") { show("action", "No") }, .init("Yes") { show("action") }],
        focus: 1, armingDelay: .zero, timeout: .seconds(30), devices: ["*"], delegate: witness)
    show("alert", alert.title, alert.message, alert.focus, alert.armingDelay, alert.timeout, alert.devices)
    show("buttons", alert.buttons.map(\.label), alert.buttons.map(\.isCancel), alert.delegate === witness)
    for script in ["enter", "esc", "tab enter"] { show(try await Keyboard(.script(script)).present(alert)) }
    await showFailure("unanswered") { try await Keyboard(.script("a")).present(Alert("Sure?", delegate: witness)) }

    (alert.title, alert.message, alert.buttons) = ("Again?", nil, [Alert.Button("A"), Alert.Button("B", action: nil)])
    (alert.focus, alert.armingDelay, alert.timeout, alert.devices) = (nil, nil, .seconds(1), [])
    alert.delegate = bystander
    for script in ["esc", "a:5s enter"] { show(try await Keyboard(.script(script)).present(alert)) }
    var passerBy: Bystander? = Bystander()
    alert.delegate = passerBy
    passerBy = nil
    show("weak delegate", alert.delegate == nil)

    let keyboard = try Keyboard(.script("enter esc"))
    for _ in 1...2 { show(try await keyboard.present(Alert("Twice?"))) }
    withExtendedLifetime((witness, bystander)) {}
}

func failures(socket: String) async {
    await showFailure("chord") { _ = try Chord("hyper+t") }
    await showFailure("script") { _ = try Keyboard(.script("nokey")) }
    await showFailure("recording") { _ = try Keyboard(.replay(socket + ".missing")) }
    await showFailure("layout") { _ = try Keyboard(.script("a"), layout: "nowhere") }
    await showFailure("socket") { _ = try Keyboard(.socket(socket + ".missing")) }
    await showFailure("service's layout") { _ = try Keyboard(.socket(socket), layout: "de") }
    await showFailure("focus") { try await Keyboard(.script("enter")).present(Alert("Sure?", focus: 9)) }
    await showFailure("limit") {
        try await Keyboard(.script("enter")).present(Alert(String(repeating: "x", count: 257)))
    }
}

func wait(for state: KeyboardState, until condition: (KeyboardState) -> Bool) async {
    let (changes, changed) = AsyncStream.makeStream(of: Void.self)
    changed.yield()
    for await _ in changes where withObservationTracking({ condition(state) }, onChange: { changed.yield() }) { return }
}

func observing(socket: String) async throws {
    setenv("KEYBUS_SOCKET", socket, 1)
    let sources: [Keyboard.Source] = [.service, .direct]
    let (keyboard, state): (Keyboard, KeyboardState) = (try Keyboard(), try Keyboard(sources[0]).observe())
    await wait(for: state) { !$0.devices.isEmpty }
    for device in state.devices { show(device) }

    let asking = Task { try await keyboard.present(Alert("Sure?", message: "Really")) }
    await wait(for: state) { $0.topAlert != nil }
    if let top: Alert.Snapshot = state.topAlert {
        let (id, cancel, focus): (Int64, Int?, Int) = (top.id, top.cancelIndex, top.focus)
        show(
            "top", id, top.title, top.message, top.buttons, cancel, focus, isValue(top), top as Any is any Identifiable)
    }
    asking.cancel()
    await showFailure("cancelled") { _ = try await asking.value }
    await wait(for: state) { $0.topAlert == nil }
    show("state", state.error?.code)
}

func notifications() async throws {
    let (center, keyboard) = (NotificationCenter(), try Keyboard(.script("shift+a esc")))
    let (posts, posted) = AsyncStream.makeStream(of: [Int?].self)
    let observer = center.addObserver(forName: .keybusKeyboardEvent, object: keyboard, queue: nil) { post in
        posted.yield(["keycode", "eventFlags"].map { post.userInfo?[$0] as? Int })
    }
    let posting: NotificationPosting = keyboard.postNotifications(to: center)
    for await post in posts.prefix(3) { show(Notification.Name.keybusKeyboardEvent.rawValue, post) }
    withExtendedLifetime(posting as any Sendable) { center.removeObserver(observer) }
}

try keysAndChords()
try await sequences(samples: CommandLine.arguments[2])
try await alerts()
await failures(socket: CommandLine.arguments[1])
try await observing(socket: CommandLine.arguments[1])
try await notifications()
