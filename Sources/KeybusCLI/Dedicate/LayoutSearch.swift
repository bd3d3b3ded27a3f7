import KeybusCore
import KeybusInput
import KeybusSystem

/// Finds the layout in which a scan's keys spell a known text.
struct LayoutSearch {
    /// A short text fits many layouts. These come ahead of the rest, since a scanner is most likely set to one of them.
    private static var common: [String] { ["de", "fr", "gb", "es", "it"] }

    let keys: [Event]
    /// The scanner's settings, so that the expected text is the one that its readers will get.
    let settings: LineOptions

    func layout(spelling text: String) throws(KeybusError) -> String {
        let system = (try? Keymap.system().forDedicatedDevices().layout).map { [$0.description] } ?? []
        let installed = Layout.installed
        // The user may have pasted the text from one of our messages, which show a control character as an escape.
        func spells(_ name: String) -> Bool {
            guard case .line(let line) = firstLine(in: name) else { return false }
            let texts = [line.text] + (line.text.last == "\t" ? [String(line.text.dropLast())] : [])
            return texts.contains { $0 == text || $0.visible == text }
        }
        if let name = (["us"] + system + Self.common + installed.map(\.name)).first(where: spells) { return name }
        var plain = ""
        switch firstLine(in: "us") {
        case .line(let line): plain = line.text
        case .dropped(let drop):
            throw KeybusError(
                .unknownLayout,
                "The scan can't be read, because \(drop.wording(in: .command).reason). Scan a code that has only letters, digits and punctuation."
            )
        case nil: break
        }
        // One character takes two keys at most: a dead key and a letter. If the lengths differ by more, no variant of
        // this layout can fit.
        if plain.count <= 2 * text.count + 1, text.count <= keys.count / 2 {
            warn("No plain layout fits. Trying the variants, which takes a while.")
            let variants = installed.flatMap { layout in layout.variants.map { "\(layout.name)(\($0))" } }
            if let name = variants.first(where: { !Signals.isStopping && spells($0) }) { return name }
        }
        throw KeybusError(
            .unknownLayout,
            "In no layout does the scan spell '\(text)'. In us it is '\(plain)'. Check the text, and the scanner's prefix and suffix."
        )
    }

    /// The first line, as a dedicated device would give it.
    private func firstLine(in layout: String) -> LineNews? {
        var options = settings
        options.gap = .latest
        options.accept = nil
        guard let translator = try? KeyTranslator(Keymap(Layout(layout))), let request = try? LineRequest(options),
            let first = keys.first
        else { return nil }
        var lines = LineAssembler(request)
        var news: [LineNews] = []
        let device = DeviceInfo(id: first.device, identity: DeviceIdentity(name: ""), setup: .init(isDedicated: true))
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
