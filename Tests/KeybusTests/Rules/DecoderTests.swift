import KeybusAPI
import KeybusCore
import KeybusInput
import Testing

@Suite struct DecoderTests {
    @Test(arguments: [
        ("-enter *b +a +a +ctrl -a", "+a ~a +a +ctrl -a"),
        ("+a *a *a -a *a -a", "+a *a *a -a"),
        ("+enter ~enter -enter", "+enter ~enter"),
        ("+a 2:+a -a 2:-a", "+a +a -a -a"),
        ("+ctrl ! c -ctrl", "+ctrl lost ~ctrl +c -c"),
        ("0x2ff 0x1d2", "+0x2ff -0x2ff +fn_f1 -fn_f1"),
    ])
    func streamIsBalanced(script: String, expected: String) throws {
        #expect(try Rig.events(of: script).keys == expected)
    }

    @Test(arguments: [
        ("us", "+shift h -shift i 1 enter", "Hi1\r"),
        ("de", "y +rightalt q -rightalt equal e", "z@é"),
        ("de", "equal +shift e -shift grave space", "É^"),
        ("de", "equal x", "x"),
        ("us", "capslock a capslock a", "Aa"),
        ("us", "kp1 numlock kp1", "1"),
        ("us", "a 2:+shift a 2:-shift a", "aAa"),
        ("us", "+shift 2:+shift -shift a 2:-shift a", "Aa"),
        ("us", "+ctrl rightbrace space -ctrl", "\u{1D}"),
        ("us", "led:caps:1 a led:caps:0 a", "Aa"),
        ("us", "+capslock led:caps:1 -capslock a +capslock led:caps:0 -capslock a", "Aa"),
        ("ru", "q", "й"),
    ])
    func textFollowsTheLayout(layout: String, script: String, expected: String) throws {
        #expect(try Rig.events(of: script, layout: layout).text == expected)
    }

    /// The kernel ends a frame with the value 1 where it splits a long one, and where it releases keys itself.
    @Test(arguments: [(4, ["1234"]), (2, ["!lost_events"])])
    func aScannersSplitFrameIsNoReleaseByTheKernel(keyCount: Int, expected: [String]) throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let (reader, scanner) = (try rig.lines(), try #require(rig.decoders[3]))
        for kind in [EventKind.down, .up] {
            for code in 2..<2 + UInt16(keyCount) {
                scanner.accept(InputEvent(time: rig.router.now, key: KeyCode(rawValue: code), kind: kind))
            }
            scanner.accept(InputEvent(time: rig.router.now, type: 0, code: 0, value: 1))
        }
        try rig.type("3:enter")
        #expect(reader.scans == expected)
    }

    @Test(arguments: [("a", 1), ("", 0)])
    func aBreakIsALossUnlessTheStreamHasJustEndedWithOne(keys: String, losses: Int) throws {
        let rig = try Rig()
        let subscriber = try rig.subscribe()
        subscriber.stream?.outlets.first?.send(.notice(Event(.lost, time: rig.router.now), nil))
        try rig.type(keys)
        subscriber.replies = []
        subscriber.stream?.close(.interrupted)
        #expect(subscriber.events.count { $0.kind == .lost } == losses)
    }

    @Test func optionsSwitchGroupsAndCompose() throws {
        #expect(
            try Rig.events(of: "y y capslock y capslock y", layout: "us,de", options: "grp:caps_toggle").text == "yyzy")
        #expect(try Rig.events(of: "rightalt o c o", options: "compose:ralt").text == "©o")
    }

    @Test(
        arguments: [
            ("us", "+ctrl", 0x40001), ("us", "+rightctrl", 0x42000), ("us", "+shift", 0x20002),
            ("us", "+rightshift", 0x20004),
            ("us", "+meta", 0x100008), ("us", "+rightmeta", 0x100010), ("us", "+alt", 0x80020),
            ("us", "+rightalt", 0x80040),
            ("de", "+rightalt", 0x1000040), ("us", "+fn", 0x800000), ("us", "capslock", 0x10000),
            ("us", "numlock", 0x2000000),
            ("us", "+kpenter", 0x200000), ("us", "+shift +rightshift -shift", 0x20004), ("us", "capslock capslock", 0),
        ] as [(String, String, UInt32)])
    func flagsGiveTheStateAfterTheEvent(layout: String, script: String, flags: UInt32) throws {
        #expect(try Rig.events(of: script, layout: layout).last?.flags.rawValue == flags)
    }

    @Test func capsLockCanBeControl() throws {
        #expect(try Rig.events(of: "+capslock +c", options: "ctrl:nocaps").last?.flags == .control)
    }

    @Test func eachKeyOfAFrameHasItsOwnScanCode() throws {
        let rig = try Rig()
        let subscriber = try rig.subscribe()
        let frame: [InputEvent] = [
            .init(time: 1, scan: 4), .init(time: 1, key: .a, kind: .down), .init(time: 1, key: .a, kind: .up),
            .init(time: 1, scan: 9),
            .init(time: 1, type: 1, code: 0x14A, value: 1), .init(time: 1, key: .tab, kind: .down),
            .init(time: 1, scan: 0xFFA0_00B5),
            .init(time: 1, key: .tab, kind: .up), .frameEnd(at: 1, isMadeUp: true),
        ]
        for event in frame { rig.decoders[1]?.accept(event) }
        #expect(subscriber.events.keys == "+a -a +tab -tab")
        #expect(subscriber.events.suffix(4).map(\.scan) == [4, 0, 0, 0xFFA0_00B5])
    }

    @Test func aScanCodeWithNoKeyIsTyping() throws {
        let rig = try Rig()
        let readers =
            try [Client.typist, .member].map { try rig.open(Subscribe(#""scanCodes":true"#), as: $0) } + [
                rig.subscribe()
            ]
        try rig.play("#1e #0 f1 | pause | #2")
        #expect(readers.map(\.events.keys) == ["#1e #0 +f1 -f1", "+f1 -f1", "+f1 -f1"])
    }

    @Test func aLayoutThatWasSwitchedUnderAGrabGoesBack() throws {
        let rig = try Rig(layout: "us,de,fr", options: "grp:alt_shift_toggle")
        let subscriber = try rig.subscribe()
        try rig.play(
            "+alt shift -alt | grab | +alt shift -alt capslock | ungrab | y +rightalt q -rightalt +alt shift -alt q")
        #expect(subscriber.events.text == "z@a")
    }

    @Test func aDedicatedDeviceHasItsOwnModifiersAndNoLEDs() throws {
        let rig = try Rig()
        try rig.plug(3, isDedicated: true)
        let subscriber = try rig.subscribe()
        try rig.type("+shift capslock 3:led:caps:1 3:a -shift capslock 3:+shift b")
        #expect(subscriber.events.text == "ab")
    }

    @Test func theRecordAndTheJSONAreThoseOfTheContract() throws {
        var event = try #require(try Rig.events(of: "+shift @1.04 +a").last)
        let buffer = ByteBuffer(capacity: 16)
        event.writeJSON(device: nil, to: buffer)
        #expect(
            String(decoding: buffer.bytes, as: UTF8.self)
                == #"{"kind":"down","time":1040000,"device":1,"key":"KEY_A","code":30,"usage":4,"flags":131074,"modifiers":["shift"],"text":"A"}"#
        )
        (event.time, event.scan) = (0x5_0000_0007, 0x70004)
        var words = [UInt32](repeating: 99, count: 16)
        #expect(Record.encode(event, into: &words))
        #expect(
            words.map(UInt32.init(littleEndian:)) == [
                0x5355_424B, 1, 11, 1, 7, 5, 30, 0x70004, 65, 0, 0, 0, 0x20002, 0, 0, 4,
            ])
    }

    @Test func numbersOfEveryLengthAreWrittenRight() {
        var random = SeededGenerator(state: 1)
        let edges = (0..<18).flatMap { power in
            [-1, 0, 1].map { (0..<power).reduce(1) { total, _ in total * 10 } + Int64($0) }
        }
        for time in edges + (0..<5000).map({ _ in Int64(random.next() >> (4 + random.below(60))) }) {
            let buffer = ByteBuffer(capacity: 16)
            Event(.ready, time: time).writeJSON(device: nil, to: buffer)
            #expect(String(decoding: buffer.bytes, as: UTF8.self) == #"{"kind":"ready","time":\#(time)}"#)
        }
    }
}
