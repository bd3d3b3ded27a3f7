import KeybusCore
import KeybusInput
import Testing

/// The matcher against a model that follows the manual, and that sees the whole of a run at once.
@Suite struct GestureModelTests {
    private struct Move {
        let milliseconds: Int
        let key: String
        let isDown: Bool
        /// The keys that are down after it.
        let held: Set<String>

        var modifiers: Set<String> { Set(held.compactMap { GestureModelTests.roles[$0] }) }
    }

    /// One press of a chord.
    private struct Episode {
        let start: Int
        /// When its first key or modifier was released, and when the press ended.
        let wholeUntil: Int
        let end: Int
        /// The downs of other keys until the press ended.
        let others: [Move]
    }

    static let roles = ["ctrl": "ctrl", "rightctrl": "ctrl", "meta": "meta", "shift": "shift"]
    static let gestures = [
        "", ":down", ":up", ":tap", ":cancel", ":double", ":repeat", ":0.5s", ":1s", ":0.5s:up", ":1s:up",
        ":every=0.2s",
    ]

    private func episodes(of base: String, in moves: [Move], endsWithModifiers: Bool) -> [Episode] {
        let names = base.split(separator: "+").map(String.init)
        let needed = Set(names.filter { Self.roles[$0] == $0 })
        let key = names.last.flatMap { needed.contains($0) ? nil : $0 }
        var found: [Episode] = []
        for (index, move) in moves.enumerated() where move.isDown && move.milliseconds > found.last?.end ?? -1 {
            let isItsKey = key.map { move.key == $0 } ?? needed.contains(Self.roles[move.key] ?? "")
            let besidesKey = Set(move.held.subtracting([key ?? ""]).compactMap { Self.roles[$0] })
            guard isItsKey, names[0] == "any" ? besidesKey.isSuperset(of: needed) : besidesKey == needed else {
                continue
            }
            let later = moves[(index + 1)...]
            let keyUp = later.first { $0.key == key }?.milliseconds ?? .max
            let wholeUntil = min(keyUp, later.first { !$0.modifiers.isSuperset(of: needed) }?.milliseconds ?? .max)
            let end = key == nil || endsWithModifiers ? wholeUntil : keyUp
            found.append(
                Episode(
                    start: move.milliseconds, wholeUntil: wholeUntil, end: end,
                    others: later.filter { $0.isDown && $0.milliseconds < end }))
        }
        return found
    }

    private func expected(_ base: String, _ watched: [String], _ moves: [Move]) -> [String] {
        let all = episodes(of: base, in: moves, endsWithModifiers: watched.contains(":up"))
        var fired: [String] = []
        var isSecond = false
        for (number, press) in all.enumerated() {
            var hasStarted = false
            func fire(_ gesture: String, at time: Int, starts: Bool = false) {
                guard watched.contains(gesture) else { return }
                fired.append("\(time) \(base)\(gesture)")
                if starts { hasStarted = true }
            }
            // A modifier that is used in a shortcut is neither a long press nor the first of a double.
            func spoils(_ move: Move) -> Bool {
                Self.roles[move.key] == nil || (move.key == "shift" && base == "ctrl+meta")
            }
            let used = press.others.first(where: spoils)?.milliseconds
            let longUntil = base == "ctrl+meta" ? used ?? press.end : press.end
            let other = press.others.first { $0.milliseconds < press.wholeUntil }
            for gesture in [":down", ":repeat", ":every=0.2s"] { fire(gesture, at: press.start, starts: true) }
            for time in stride(from: press.start + 400, through: press.wholeUntil, by: 200) {
                fire(":every=0.2s", at: time)
            }
            if let other { fire(":cancel", at: other.milliseconds) }
            if other == nil, press.wholeUntil - press.start <= 300 { fire(":tap", at: press.wholeUntil) }
            let spans = [(":0.5s", 500), (":1s", 1000)]
            let holds = spans.filter { watched.contains($0.0) && press.start + $0.1 <= longUntil && !isSecond }
            for (gesture, span) in holds { fire(gesture, at: press.start + span, starts: true) }
            let holdUp = spans.last {
                watched.contains($0.0 + ":up") && press.start + $0.1 <= press.wholeUntil && longUntil == press.end
            }
            if let holdUp { fire(holdUp.0 + ":up", at: press.wholeUntil) }

            let mayDouble = watched.contains(":double") && (used == nil || !["ctrl+meta", "rightctrl"].contains(base))
            var lateAt: Int?
            if exchange(&isSecond, with: false) {
                fire(":double", at: press.start, starts: true)
            } else if !watched.contains(where: { $0 == ":double" || $0.hasPrefix(":0") || $0.hasPrefix(":1") }) {
                fire("", at: press.start, starts: true)
            } else if holds.isEmpty, holdUp == nil, !mayDouble {
                fire("", at: press.end, starts: true)
            } else if holds.isEmpty, holdUp == nil {
                let next = all.dropFirst(number + 1).first?.start ?? .max
                let isTypedBetween = moves.contains {
                    $0.isDown && spoils($0) && (press.end..<next).contains($0.milliseconds)
                }
                isSecond = next < press.end + 300 && !(isTypedBetween && ["ctrl+meta", "rightctrl"].contains(base))
                lateAt = isSecond || !watched.contains("") ? nil : press.end + 300
            }
            if hasStarted || !watched.contains("") { fire(":up", at: press.end) }
            if let lateAt { for gesture in ["", ":up"] { fire(gesture, at: lateAt) } }
        }
        return fired.sorted()
    }

    private func moves(seed: UInt64, favouring base: String) -> [Move] {
        var random = SeededGenerator(state: seed)
        let own = base.split(separator: "+").map(String.init).filter { $0 != "any" }
        var (moves, held, time) = ([Move](), Set<String>(), 2000)
        while moves.count < 120 || !held.isEmpty {
            let foreign = held.subtracting(own).sorted()
            let key =
                moves.count >= 120
                ? held.sorted()[0]
                : random.pick(
                    own + own + own.suffix(1) + own.suffix(1) + foreign + foreign + [
                        random.pick(["f13", "a", "ctrl", "rightctrl", "meta", "shift"])
                    ])
            time += random.pick([41, 41, 127, 257, 359, 709])
            held.formSymmetricDifference([key])
            moves.append(Move(milliseconds: time, key: key, isDown: held.contains(key), held: held))
        }
        return moves
    }

    @Test(arguments: ["f13", "any+f13", "ctrl+f13", "ctrl+meta", "rightctrl"])
    func everyGestureAndEveryPairFiresAsTheManualSays(base: String) throws {
        let keymap = try Keymap(.us)
        let pairs = Self.gestures.indices.flatMap { first in
            Self.gestures[first...].map { Array(Set([Self.gestures[first], $0])).sorted() }
        }
        var seen: Set<String> = []
        for seed in UInt64(0)..<8 {
            let moves = moves(seed: seed, favouring: base)
            let rig = try Rig(keymap: keymap)
            let watchers = try (pairs + [Self.gestures]).map {
                ($0, try rig.chords($0.map { base + $0 }.joined(separator: " "), #""debounce":0"#))
            }
            try rig.type(
                moves.map { "@\($0.milliseconds)ms \($0.isDown ? "+" : "-")\($0.key)" }.joined(separator: " ")
                    + " @999 -f1")
            for (watched, watcher) in watchers {
                let (got, want) = (
                    watcher.fired.map { "\($0.time / 1000) \($0.chord)" }.sorted(), expected(base, watched, moves)
                )
                let difference = got.difference(from: want)
                #expect(difference.isEmpty, "seed \(seed), \(watched): \(Array(difference.prefix(3)))")
                seen.formUnion(watcher.fired.map(\.chord))
            }
        }
        #expect(Set(Self.gestures.map { base + $0 }).subtracting(seen) == [])
    }

    @Test func theNameThatTheWildcardGivesFiresForTheSamePresses() throws {
        let keymap = try Keymap(Layout("de"))
        for seed in UInt64(0)..<60 {
            var random = SeededGenerator(state: seed)
            let keys = ["ctrl", "rightctrl", "meta", "shift", "rightalt", "a", "f13", "btn_side"].shuffled(
                using: &random
            ).prefix(1 + random.below(3))
            let script = (keys.map { "+" + $0 } + keys.shuffled(using: &random).map { "-" + $0 }).joined(separator: " ")
            let rig = try Rig(keymap: keymap)
            let learner = try rig.chords("*")
            try rig.type(script + " @2 -f1")
            let name = try #require(learner.fired.count == 1 ? learner.fired[0].chord : nil, "\(script)")
            let user = try rig.chords(name)
            try rig.type(script)
            #expect(!user.fired.isEmpty, "\(script) gave \(name)")
        }
    }
}
