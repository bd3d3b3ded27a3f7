import KeybusCore
import KeybusInput

/// Reads the keys of one scan again, as the service will once their device is dedicated.
struct ScanReader {
    let keys: [Event]

    /// What the keys spell, whatever ends the scan, and whatever forms the settings accept.
    func spelling(in keymap: Keymap, isOwnLayout: Bool, settings: LineOptions) -> LineNews? {
        var lenient = settings
        lenient.gap = .latest
        lenient.accept = nil
        return firstLine(in: keymap, isOwnLayout: isOwnLayout, settings: lenient)
    }

    /// - Parameter isOwnLayout: False where the device has no layout of its own, and is read in the system's.
    func firstLine(in keymap: Keymap, isOwnLayout: Bool, settings: LineOptions) -> LineNews? {
        guard let translator = try? KeyTranslator(keymap), let request = try? LineRequest(settings),
            let first = keys.first
        else { return nil }
        var setup = DeviceInfo.Setup(isDedicated: true)
        setup.layout = isOwnLayout ? keymap.layout.description : nil
        let device = DeviceInfo(id: first.device, identity: DeviceIdentity(name: ""), setup: setup)
        var lines = LineAssembler(request)
        var news: [LineNews] = []
        lines.receive(Event(.attached, time: first.time, device: first.device), device: device) { news.append($0) }
        for key in keys {
            var event = Event(key.kind, time: key.time, device: key.device, key: key.key)
            event.keyClass = .typing
            if key.kind == .down { translator.spell(&event) }
            if key.kind == .down { translator.press(key.key) } else { translator.release(key.key) }
            event.flags.formUnion(translator.flags)
            lines.receive(event, device: nil) { news.append($0) }
        }
        lines.advance(to: .max) { line, _ in news.append(line) }
        return news.first
    }
}

extension ScanReader {
    /// A scan of these strokes, each a key behind its modifiers, and of an Enter.
    init(strokes: [Speller.Stroke]) {
        let moves: [(key: KeyCode, kind: EventKind)] = (strokes + [[.enter]]).flatMap { stroke in
            stroke.map { ($0, EventKind.down) } + stroke.reversed().map { ($0, EventKind.up) }
        }
        keys = moves.enumerated().map { index, move in
            Event(move.kind, time: .second + Microseconds(index) * .millisecond, device: 1, key: move.key)
        }
    }
}
