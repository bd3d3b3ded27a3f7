import KeybusCore

/// Finds the keys that type a character in a layout, by trying them.
package final class Speller {
    /// A key, behind the modifiers that are held for it.
    package typealias Stroke = [KeyCode]

    private let translator: KeyTranslator
    /// The strokes that type by themselves, the plainest first.
    private var singles: [Stroke] = []
    private var deadKeys: [Stroke] = []
    private var known: [String: [Stroke]] = ["\n": [[.enter]], "\r\n": [[.enter]]]
    private var hasTriedDeadKeys: Bool = false

    package init(_ keymap: Keymap) throws(KeybusError) {
        translator = try KeyTranslator(keymap)
        // The main block, and the keys that ISO, Brazilian and Japanese keyboards add to it.
        let keys = (Array(1...57) + [86, 89, 124]).map(KeyCode.init(rawValue:)).filter {
            !keymap.modifierKeys[$0] && !$0.isOnKeypad
        }
        let altGr = ([.rightAlt] + keymap.modifierKeys).first { keymap.possibleRole(of: $0).contains(.altGr) }
        let levels: [[KeyCode]] = [[], [.leftShift]] + (altGr.map { [[$0], [$0, .leftShift]] } ?? [])
        for stroke in levels.flatMap({ modifiers in keys.map { modifiers + [$0] } }) { learn(stroke) }
        // Ctrl gives the control characters. The digit row has some of them too, but scanners send GS as Ctrl+].
        for key in keys.reversed() { learn([.leftControl, key], onlyControls: true) }
    }

    /// Nil if the layout lacks the character.
    package func strokes(for character: Character) -> [Stroke]? {
        if known[String(character)] == nil, !hasTriedDeadKeys { tryDeadKeys() }
        if let strokes = known[String(character)] { return strokes }
        // In Thai or Hindi, one character is a letter and its marks, which each have a key.
        let parts = character.unicodeScalars.compactMap { known[String($0)] }
        return parts.count == character.unicodeScalars.count ? parts.flatMap { $0 } : nil
    }

    private func learn(_ stroke: Stroke, onlyControls: Bool = false) {
        let down = type([stroke])
        guard !onlyControls || !(down.text.isPrintable || down.isDead) else { return }
        if down.isDead { deadKeys.append(stroke) }
        guard !down.text.isEmpty, known[down.text.description] == nil else { return }
        known[down.text.description] = [stroke]
        singles.append(stroke)
    }

    private func tryDeadKeys() {
        hasTriedDeadKeys = true
        for deadKey in deadKeys {
            for stroke in singles {
                let text = type([deadKey, stroke]).text.description
                if !text.isEmpty, known[text] == nil { known[text] = [deadKey, stroke] }
            }
        }
    }

    /// Gives the last down, and leaves the layout as it was.
    private func type(_ strokes: [Stroke]) -> Event {
        var down = Event(.down, time: 0)
        let locks = translator.locks
        for stroke in strokes {
            for key in stroke {
                down = Event(.down, time: 0, key: key)
                down.keyClass = .typing
                translator.spell(&down)
                translator.press(key)
            }
            for key in stroke.reversed() { translator.release(key) }
        }
        translator.cancelSequence()
        if translator.locks != locks { translator.locks = locks }
        return down
    }
}
