import Foundation
import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

@Suite struct PropertyTests {
    /// What was really done at the keyboards, kept without any of the code under test.
    private struct Press: Hashable {
        let device: UInt32
        let key: KeyCode
        let time: Microseconds
    }

    @Test func everyStreamIsBalancedTrueAndPrivate() throws {
        let keymap = try Keymap(.us)
        for seed in UInt64(0)..<60 { try run(seed: seed, keymap: keymap) }
    }

    private func run(seed: UInt64, keymap: Keymap) throws {
        var random = SeededGenerator(state: seed)
        let rig = try Rig(keymap: keymap)
        let (witness, laggard) = (try rig.subscribe(), try rig.subscribe())
        var watchers = try [Client.member, .cashier, .typist].map { ($0, try rig.subscribe(as: $0)) }
        let (commands, typing) = (["ctrl", "alt", "enter", "f5"], ["a", "b", "shift", "rightalt", "kp5", "capslock"])
        var (pause, held): (OpenStream?, [Int: Set<String>]) = (nil, [:])
        var audience: [Press: Set<String>] = [:]
        for _ in 0..<400 {
            let number = 1 + random.below(3)
            switch random.below(40) {
            case 0 where rig.decoders[number] == nil:
                try rig.plug(number, isDedicated: number == 3, group: number == 3 ? .till : nil)
            case 1 where rig.decoders[number] == nil:
                try rig.plug(number, isDedicated: number == 3, group: number == 3 ? .till : nil)
            case 0:
                rig.unplug(number)
                held[number] = []
            case 2: pause = pause == nil ? try rig.pause() : nil
            case 3, 4: random.pick(watchers.map(\.1) + [laggard]).backlog = random.pick([0, 0, 4096])
            case 5:
                try rig.type("\(number):!")
                held[number] = []
            case 6:
                let client = random.pick([Client.member, .cashier])
                watchers.append((client, try rig.subscribe(as: client, keys: random.pick([[], ["ctrl+a", "f5"]]))))
            default:
                let (name, move) = (random.pick(commands + typing), random.pick(["+", "+", "-", "-", "-", "*", "~"]))
                guard let device = rig.decoders[number]?.device else { continue }
                try rig.type("\(number):\(move)\(name)")
                if move == "+" {
                    let isShortcut = !held[number, default: []].isDisjoint(with: ["ctrl", "alt"]) && name != "kp5"
                    let isHidden = pause != nil && number != 3 && !commands.contains(name)
                    let who: Set =
                        commands.contains(name) || isShortcut
                        ? ["member", "cashier", "typist"] : number == 3 ? ["cashier", "typist"] : ["typist"]
                    audience[Press(device: device.id, key: try Keystrokes(name).events[0].key, time: rig.router.now)] =
                        isHidden ? [] : who
                    held[number, default: []].insert(name)
                } else if move != "*" {
                    held[number]?.remove(name)
                }
            }
        }
        pause = nil
        for number in 1...3 { rig.unplug(number) }
        for subscriber in watchers.map(\.1) + [laggard] { subscriber.backlog = 0 }
        try rig.plug(1)
        try rig.type("f5")

        for (client, subscriber) in watchers + [(.typist, laggard)] {
            subscriber.events.expectBalanced("seed \(seed)")
            let forbidden = subscriber.events.downs.dropLast().filter {
                audience[Press(device: $0.device, key: $0.key, time: $0.time)]?.contains(client.command) != true
            }
            #expect(forbidden.isEmpty, "seed \(seed): invented or withheld presses reached \(client.command)")
        }
        #expect(
            witness.events.downs.count - 1 == audience.values.count { !$0.isEmpty },
            "seed \(seed): a press went missing")
        #expect(witness.events.last?.flags.subtracting(.locks) == [], "seed \(seed): a modifier is stuck")
        func total(_ events: [Event]) -> Int {
            events.reduce(0) {
                $0 + ($1.kind.isKey || $1.kind == .attached || $1.kind == .detached ? 1 : Int($1.count))
            }
        }
        #expect(
            total(laggard.events) == total(witness.events), "seed \(seed): what was got and what was lost don't add up")
    }
}
