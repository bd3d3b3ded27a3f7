// An application that uses what 0.2.0 made public, and prints what it gets. It must compile and print the same for
// ever, so it is never edited. Its first argument is the socket of a service with one idle keyboard.
import Keybus

func show(_ title: String, _ values: Any?...) {
    print(title + ":", values.map { $0.map { "\($0)" } ?? "nil" }.joined(separator: " | "))
}

func isValue<Value: Hashable & Sendable>(_ value: Value) -> Bool { Set([value, value]).count == 1 }

func chords() async throws {
    let gestures: [Chord.Gesture] = [.down, .up, .double, .repeat, .on, .off, .plus, .minus]
    show("gestures", gestures.map(\.description), isValue(gestures))
    let keys: [KeyCode] = [.a, .digit1, .f13, .volumeUp, .btnSide, .swLid, .relDial]
    show("keys", keys, keys.map(\.rawValue), Modifiers([.shift, .control]))
    let made = [
        Chord(.f13, gesture: .up), Chord(.f1, modifiers: .alt, holding: [.rightControl], gesture: .double),
        Chord(.f13, gesture: .down), try Chord("ctrl+meta"), try Chord("sw_lid:on"), try Chord("rel_dial:minus"),
    ]
    for chord in made {
        let (held, gesture): ([KeyCode], Chord.Gesture) = (chord.heldKeys, chord.gesture)
        show("chord", chord, chord.key, held, gesture, try Chord(chord.description) == chord)
    }
    let keyboard = try Keyboard(.script("f13 ctrl+meta sw_lid:on rel_dial:minus"))
    for try await fired in keyboard.firedChords(made, devices: ["Script*"], debounce: .zero) {
        let (device, time): (Device.ID, Duration) = (fired.deviceID, fired.time)
        show("fired", fired, fired.chord, device, time, fired.isSynthetic)
    }
    show("value", isValue(FiredChord(made[0], deviceID: 2, time: .seconds(1), isSynthetic: true)))
}

func events() async throws {
    let kinds: [KeyEvent.Kind] = [.background, .foreground, .switch, .turn]
    show("kinds", kinds)
    let keyboard = try Keyboard(.script("btn_side sw_lid:on rel_dial:minus"))
    for try await event in keyboard.events(controls: true) {
        let value: Int? = event.value
        show("event", event, value, event.isInitial, event.record?.count)
    }
    let device = Device(
        id: 3, name: "Pad", path: "/dev/input/event3", bus: 3, vendor: 1, product: 2, location: "usb",
        serialNumber: "7", isDedicated: true)
    let event = KeyEvent(
        .down, key: .a, flags: .shift, text: "A", time: .seconds(1), deviceID: 3, device: device, scanCode: 4,
        isSynthetic: false, lostCount: nil, value: nil, isInitial: false)
    show("made", device, event, isValue(event), keyboard.warnings)
}

func lines() async throws {
    let reasons: [Line.Drop.Reason] = [
        .lostEvents, .unfinished, .tooLong, .badAltCode, .hiddenAltDigit, .noPrefix, .unmappedKey, .borrowedModifier,
        .loneDeadKey, .paused, .background, .grabbed, .justOpened, .begunEarlier,
    ]
    show("reasons", reasons, Set(reasons).count)
    var options = Line.Options(gap: nil, end: [Chord(.tab)], map: [.f8: "-"], prefix: "x")
    options.gap = .seconds(1)
    show("options", options, options.end, options.map, options.prefix, isValue(options))
    let keyboard = try Keyboard(.script("x 1 f8 2 tab 3 tab x 4 f9 5 tab"))
    let scans = keyboard.lines(options, devices: ["*"]) { drop in
        show("drop", drop.reason, drop.reason == .noPrefix, drop.reason == .unmappedKey, drop.deviceID, drop.time)
    }
    for try await line in scans { show("line", line, line.text, line.deviceID, line.time, line.device) }
    for try await line in try Keyboard(.script("1 2 3 4 5 enter")).lines(Line.Options()) { show("line", line) }
    let drop = Line.Drop(reason: .paused, advice: "Again.", deviceID: 1, time: .zero)
    show("made", drop, drop.advice, isValue(drop), Line(text: "1", deviceID: 1, time: .zero, device: nil))
}

func alerts() async throws {
    let buttons: [Alert.Button] = [.cancel("No", keys: [.f1]), .init("Yes", keys: [.btnSide]) { show("action") }]
    var alert = Alert("Sure?", buttons: buttons, grabs: true)
    let chosen = try await Keyboard(.script("btn_side")).present(alert)
    show("key", chosen, chosen.reason == .key, alert.grabs, alert.buttons.map(\.keys))
    alert.buttons = []
    for secret in [false, true] {
        let keyboard = try Keyboard(.script("1 2 3 4 5 enter"))
        let answer = try await keyboard.prompt(alert, secret: secret, maxLength: 4) { state in
            let field: Alert.Snapshot.Field? = state.field
            show("prompt", state, field == .secret, state.isTop, state.isGrabbed, state.length, state.text, state.keys)
        }
        show("text", answer.text, answer == Alert.Answer(index: 1, button: "OK", reason: .enter, text: "1234"))
    }
    var snapshot = Alert.Snapshot(id: 1, title: "T", message: "M", buttons: ["A"], cancelIndex: 0, focus: 0)
    snapshot.field = .text
    snapshot.remaining = .seconds(1)
    show("snapshot", snapshot, isValue(snapshot))
}

func service(socket: String) async throws {
    let keyboard = try Keyboard(.socket(socket))
    show("devices", try await keyboard.devices(matching: ["Script*"], controls: true))
    let pause: Pause = try await keyboard.pause()
    let status: Status = try await keyboard.status()
    show("status", status.layout, status.isPaused, status.alertCount, status.warnings, isValue(status))
    for listener in status.listeners {
        let numbers: [Int] = [listener.pid, listener.uid, listener.lostCount]
        let names: [String?] = [listener.command, listener.unit]
        show("listener", listener.isPausing, listener.isInBackground, listener.deviceIDs, listener.grants)
        show("fields", numbers.count, names.count, listener.seesTyping)
    }
    pause.end()
    do { try await keyboard.dismiss(7, index: 0) } catch { show("dismiss", error.code) }
    do { try await keyboard.dismiss(7, button: "OK") } catch { show("dismiss", error.code) }
    let listener = Status.Listener(
        pid: 1, uid: 2, command: "c", unit: "u", seesTyping: true, deviceIDs: [1], grants: ["grab"], isPausing: true,
        isInBackground: true, lostCount: 3)
    let made = Status(version: "1", layout: "us", isPaused: true, alertCount: 1, listeners: [listener], warnings: ["w"])
    show("made", listener, made, made.version)
}

try await chords()
try await events()
try await lines()
try await alerts()
try await service(socket: CommandLine.arguments[1])
