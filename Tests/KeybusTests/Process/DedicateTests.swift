import KeybusSettings
import Testing

@Suite struct DedicateTests {
    let scratch = Scratch()

    private func dedicate(_ script: String, _ flags: [String]) throws -> Child {
        try keybus(["dedicate", "--replay", scratch.recording(of: script)] + flags)
    }

    @Test(arguments: [
        ("y 1 enter", "y1", "us"), ("y 1 enter", "z1", "de"), ("q +shift 1 -shift tab", "a1", "fr"),
        ("equal e y enter 5 enter", "éz", "de"), ("1 +ctrl rightbrace -ctrl y enter", "1\\x1dz", "de"),
    ]) func theLayoutIsOneThatSpellsTheText(script: String, text: String, layout: String) throws {
        let output = try dedicate(script, ["--expect", text, "--group", "till", "--device", "*"]).output
        #expect(output.hasSuffix("ENV{KEYBUS_GROUP}=\"till\", ENV{KEYBUS_LAYOUT}=\"\(layout)\"\n"))
    }

    @Test(
        arguments: [
            (["--group", "a\"b"], 2, "--group takes a name"), (["--layout", "us\""], 2, "--layout takes one name"),
            (["--layout", "xx"], 3, "'xx' is missing"), (["--layout", "us", "--expect", "1"], 2, "Give only one"),
            (["--install"], 2, "needs the device itself"), (["--device", "other"], 3, "No device matches"),
            (["--expect", "12345"], 3, "In us it is '1234'"), (["--end", "none"], 2, "--gap"),
            (["--allow-leds"], 2, "Give it without --replay"),
            (["--prefix", String(repeating: "%", count: 200)], 2, "too long for a udev rule"),
        ] as [([String], Int32, String)]) func aRefusalNamesItsCause(flags: [String], status: Int32, cause: String)
        throws
    {
        let child = try dedicate("1 2 3 4 enter", flags)
        #expect(try child.wait() == status && child.output == "" && child.errors.contains(cause), "\(child.errors)")
    }

    @Test func aScanThatIsDroppedGivesItsCause() throws {
        #expect(try dedicate("1 2 3 f8 y enter", ["--expect", "1z"]).errors.contains("a key with no text"))
    }

    @Test func aModelNeedsNeitherTheDeviceNorTheService() throws {
        let flags = ["--model", "--device", "05E0:1200", "--end", "tab", "--aim", "--optional"]
        let child = try keybus(["dedicate"] + flags, environment: ["KEYBUS_SOCKET": "/missing"])
        #expect(try child.wait() == 0 && child.errors == "" && !child.output.contains("ATTRS{name}"))
        #expect(child.output.hasSuffix(#"ENV{KEYBUS_LINES}="end=tab aim", ENV{KEYBUS_OPTIONAL}="1""# + "\n"))
    }

    @Test func withNoScanThereIsNoRule() throws {
        let child = try dedicate("btn_left +alt tab -alt @9 -f1", [])
        #expect(try child.wait() == 5 && child.output == "" && child.errors.contains("That was no scan"))
        #expect(child.errors.contains("USB serial port"))
    }

    @Test func usbSerialPortsAreNamed() throws {
        try shell(
            """
            cd \(scratch.path); mkdir -p class/tty/{ttyACM0,ttyUSB1,ttyS0} a/interface b/interface/port
            echo Gryphon >a/product; ln -s $PWD/a/interface class/tty/ttyACM0/device
            echo FT232R >b/product; ln -s $PWD/b/interface/port class/tty/ttyUSB1/device
            """)
        #expect(
            OtherModes(sysfs: scratch.path).serialAdvice.contains(
                "be /dev/ttyACM0 ('Gryphon') or /dev/ttyUSB1 ('FT232R')."))
    }

    @Test func theScanIsNotLeftForTheShell() throws {
        let service = try Served(playing: "-f1 @2.5 1 2 3 4 enter @9999 f1")
        let terminal = try Terminal(columns: 200)
        try terminal.type("$KEYBUS dedicate --socket \(service.socket); echo status $?", "Enter")
        try terminal.screen(with: "Scan a code")
        try terminal.type("4006381333931", "Enter")
        try terminal.screen(with: "status 0")
        try terminal.type("echo $((6 * 7))nd", "Enter")
        #expect(try !terminal.screen(with: "42nd").contains("4006381333931"))
    }
}
