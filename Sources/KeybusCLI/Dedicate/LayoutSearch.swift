import KeybusCore
import KeybusInput
import KeybusSystem

/// Finds the layout in which a scan's keys spell a known text.
struct LayoutSearch {
    struct Result {
        let layout: String
        let needsDeadKeySpace: Bool
        /// Other layouts that fit too, each with the ASCII characters that it has on other keys.
        var rivals: [(layout: String, characters: [Character])] = []

        var caveat: String? {
            guard !rivals.isEmpty else { return nil }
            let characters = Set(rivals.flatMap { $0.characters.prefix(6) }).sorted().map(String.init)
            return
                "Other layouts fit this scan too, such as \(rivals.map(\.layout).joined(separator: ", ")). They disagree with "
                + "\(layout) on the characters \(characters.joined(separator: " ")) . "
                + "To be sure, scan a code that has them, and give its text to --expect."
        }
    }

    /// A short text fits many layouts. These come ahead of the rest, since a scanner is most likely set to one of them.
    private static var common: [String] { ["us", "de", "fr", "gb", "es", "it"] }
    /// Scanners' manuals offer these too.
    private static var lessCommon: [String] {
        ["cz", "pl", "hu", "ch", "be", "pt", "se", "dk", "no", "tr", "br", "jp"]
    }

    let scan: ScanReader
    let text: String
    /// The scanner's settings, so that the expected text is the one that its readers will get.
    let settings: LineOptions
    /// Whether the user has given `--dead-key-space`. Otherwise the scan decides that.
    let isDeadKeySpaceGiven: Bool

    /// - Parameter system: The layout to take if it fits.
    func run(preferring system: String) throws(KeybusError) -> Result {
        let installed = Layout.installed
        let likely = [system] + Self.common.filter { $0 != system }
        let rest = Self.lessCommon + installed.map(\.name).filter { !Self.lessCommon.contains($0) }
        if let found = search(likely, andThen: rest.filter { !likely.contains($0) }) { return found }
        var plain = ""
        switch scan.spelling(in: try Keymap(.us), isOwnLayout: true, settings: settings) {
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
        if plain.count <= 2 * text.count + 1, text.count <= scan.keys.count / 2 {
            warn("No plain layout fits. Trying the variants, which takes a while.")
            let variants = installed.flatMap { layout in layout.variants.map { "\(layout.name)(\($0))" } }
            if let found = search([], andThen: variants) { return found }
        }
        throw KeybusError(
            .unknownLayout,
            "In no layout does the scan spell '\(text)'. In us it is '\(plain)'. Check the text, and the scanner's prefix and suffix."
        )
    }

    /// Takes the first layout that fits. Each one takes long to compile, so the rest are tried only until one is a rival.
    private func search(_ likely: [String], andThen rest: [String]) -> Result? {
        var found: (result: Result, keymap: Keymap)?
        for (index, name) in (likely + rest).enumerated() {
            if Signals.isStopping { return nil }
            if index >= likely.count, found?.result.rivals.isEmpty == false { break }
            guard let keymap = try? Keymap(Layout(name)), let needsSpace = deadKeySpace(thatFitsIn: keymap) else {
                continue
            }
            guard let chosen = found?.keymap else {
                found = (Result(layout: name, needsDeadKeySpace: needsSpace), keymap)
                continue
            }
            let disputed = characters(of: keymap, misreadIn: chosen)
            if !disputed.isEmpty { found?.result.rivals.append((name, disputed)) }
        }
        return found?.result
    }

    /// The ASCII characters that would come out wrong if the scanner were set to the rival, and read in the chosen layout.
    private func characters(of rival: Keymap, misreadIn chosen: Keymap) -> [Character] {
        guard let speller = try? Speller(rival) else { return [] }
        return (0x21...0x7E).map { Character(Unicode.Scalar(UInt8($0))) }.filter { character in
            guard !text.contains(character), let strokes = speller.strokes(for: character) else { return false }
            let news = ScanReader(strokes: strokes).spelling(in: chosen, isOwnLayout: true, settings: LineOptions())
            guard case .line(let line) = news else { return true }
            return line.text != String(character)
        }
    }

    /// The value of that setting with which the scan spells the text. Nil if there is none.
    private func deadKeySpace(thatFitsIn keymap: Keymap) -> Bool? {
        let current = settings.deadKeySpace == true
        return (isDeadKeySpaceGiven ? [true] : [current, !current]).first { value in
            var tried = settings
            tried.deadKeySpace = value
            guard case .line(let line) = scan.spelling(in: keymap, isOwnLayout: true, settings: tried) else {
                return false
            }
            // The user may have pasted the text from one of our messages, which show a control character as an escape.
            let texts = [line.text] + (line.text.last == "\t" ? [String(line.text.dropLast())] : [])
            return texts.contains { $0 == text || $0.visible == text }
        }
    }
}
