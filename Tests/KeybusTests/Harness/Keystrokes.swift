import KeybusCore
import Testing

/// Keystrokes as the tests write them, both what goes in and what comes out.
///
///     +a  down     -a  up     a  down and up     *a  repeat     ~a  synthetic up
///     !   overflow     @1.5  move the clock to 1.5 s     2:+a  on device 2     led:caps:1  an LED
///     sw_lid=1  a switch     rel_dial=-2  a dial     #1e  a scan code with no key
struct Keystrokes {
    /// One frame for each movement of a key, 10 ms apart.
    var frames: [(device: Int, events: [InputEvent])] = []

    init(_ script: String, from start: Microseconds = .second) throws {
        var time = start
        for word in script.split(whereSeparator: \.isWhitespace) {
            var (word, device) = (word, 1)
            if word.dropFirst().first == ":", let number = word.first?.wholeNumberValue {
                (word, device) = (word.dropFirst(2), number)
            }
            func add(_ events: InputEvent..., isMadeUp: Bool = false) {
                frames.append((device, events + [.frameEnd(at: time, isMadeUp: isMadeUp)]))
                time += 10 * .millisecond
            }
            func move(_ name: Substring, _ kind: EventKind) throws -> InputEvent {
                let aliases = ["ctrl": "leftctrl", "shift": "leftshift", "alt": "leftalt", "meta": "leftmeta"]
                return InputEvent(
                    time: time, key: try KeyCode(parsing: aliases[String(name)] ?? String(name)), kind: kind)
            }
            switch word.first {
            case "@": time = try #require(Microseconds(text: word.dropFirst()))
            case "!": add(.overflow(at: time))
            case "+": add(try move(word.dropFirst(), .down))
            case "-": add(try move(word.dropFirst(), .up))
            case "*": add(try move(word.dropFirst(), .repeat))
            case "~": add(try move(word.dropFirst(), .up), isMadeUp: true)
            case "#": add(InputEvent(time: time, scan: try #require(UInt32(word.dropFirst(), radix: 16))))
            case _ where word.contains("="):
                let sides = word.split(separator: "=")
                let key = try KeyCode(parsing: String(sides[0]))
                add(
                    InputEvent(
                        time: time, type: key.eventType, code: key.eventCode, value: try #require(Int32(sides[1]))))
            case _ where word.hasPrefix("led:"):
                add(.led(word.hasPrefix("led:caps") ? .capsLock : .numLock, isOn: word.last == "1", at: time))
            default:
                add(try move(word, .down))
                add(try move(word, .up))
            }
        }
    }

    var events: [InputEvent] { frames.flatMap(\.events) }

    var evemu: String { "# EVEMU 1.3\nN: Test keyboard\nI: 0003 1209 0001 0001\n" + eventLines }

    var eventLines: String {
        events.map {
            "E: \($0.time.timestampText) \($0.type.hex(4)) \($0.code.hex(4)) \(String($0.value).padded(to: $0.value < 0 ? 0 : 4, before: "0"))\n"
        }.joined()
    }
}

extension [Event] {
    /// Every event, in the notation of `Keystrokes`.
    var transcript: String {
        map { event in
            let name =
                ["leftctrl": "ctrl", "leftshift": "shift", "leftalt": "alt", "leftmeta": "meta"][event.key.shortName]
                ?? event.key.shortName
            return switch event.kind {
            case .down: "+" + name
            case .up: (event.isSynthetic ? "~" : "-") + name
            case .repeat: "*" + name
            case .switch, .turn: "\(name)=\(event.value)" + (event.isInitial ? "?" : "")
            case .scan: "#" + event.scan.hex(1)
            default: event.kind.name.description
            }
        }.joined(separator: " ")
    }

    /// The transcript of the key events and the losses.
    var keys: String { filter { !$0.kind.isNotice || $0.kind == .lost }.transcript }
    var downs: [Event] { filter { $0.kind == .down } }
    var text: String { downs.map(\.text.description).joined() }

    /// Fails unless every up and repeat has its down, every down its up, and every key an attached device.
    func expectBalanced(_ comment: Comment? = nil, sourceLocation: SourceLocation = #_sourceLocation) {
        var (held, devices) = (Set<DeviceKey>(), Set<UInt32>())
        let broken = firstIndex { event in
            switch event.kind {
            case .attached: !devices.insert(event.device).inserted
            case .detached: devices.remove(event.device) == nil || held.contains { $0.device == event.device }
            case .down:
                !held.insert(DeviceKey(of: event)).inserted || event.isSynthetic || !devices.contains(event.device)
            case .up: held.remove(DeviceKey(of: event)) == nil
            case .repeat: !held.contains(DeviceKey(of: event))
            default: false
            }
        }
        #expect(broken.map { Array(self[...$0].suffix(8)).transcript } == nil, comment, sourceLocation: sourceLocation)
        #expect(held.isEmpty, comment, sourceLocation: sourceLocation)
    }
}

/// SplitMix64, so that a seed names a run.
struct SeededGenerator: RandomNumberGenerator {
    var state: UInt64

    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        mixed = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
        return mixed ^ mixed >> 31
    }

    mutating func below(_ bound: Int) -> Int { Int.random(in: 0..<bound, using: &self) }
    mutating func pick<Element>(_ choices: [Element]) -> Element { choices[below(choices.count)] }
}
