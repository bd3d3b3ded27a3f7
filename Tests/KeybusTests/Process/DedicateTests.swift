import KeybusSettings
import Testing

@Suite struct DedicateTests {
    let scratch = Scratch()

    private func dedicate(_ script: String, _ flags: [String]) throws -> Child {
        try keybus(["dedicate", "--replay", scratch.recording(of: script)] + flags)
    }

    /// On a service with that layout, which stands for the system's. A recording is read in the real system's.
    private func dedicate(_ script: String, on layout: String, _ flags: String...) throws -> Child {
        let service = try Served.fed(["--layout", layout])
        let child = try Child([Project.keybus, "dedicate", "--socket", service.socket] + flags)
        try service.awaitListeners(flags.contains("--expect") ? 2 : 1)
        try service.type(script)
        try #require(try withExtendedLifetime(service) { try child.wait() } == 0, "\(child.errors)")
        return child
    }

    @Test(arguments: [
        ("y 1 enter", "y1", "us", "us"), ("y 1 enter", "y1", "gb", "gb"), ("y 1 enter", "y1", "de", "us"),
        ("y 1 enter", "z1", "us", "de"), ("y 1 enter", "z1", "ru,ch", "ch"),
        ("q +shift 1 -shift tab", "a1", "us", "fr"),
        ("equal e y enter 5 enter", "éz", "us", "de"), ("1 +ctrl rightbrace -ctrl y enter", "1\\x1dz", "us", "de"),
        ("1 2 3 4 enter", "1234", "cz", "us"),
    ]) func theLayoutIsOneThatSpellsTheText(script: String, text: String, system: String, layout: String) throws {
        let output = try dedicate(script, on: system, "--expect", text, "--group", "till", "--device", "*").output
        #expect(output.hasSuffix("ENV{KEYBUS_GROUP}=\"till\", ENV{KEYBUS_LAYOUT}=\"\(layout)\"\n"))
    }

    @Test func layoutsThatFitAndDisagreeAreTold() throws {
        let errors = try dedicate("q y slash 1 enter", on: "us", "--expect", "qy/1").errors
        #expect(errors.contains(##"such as gb. They disagree with us on the characters " # @ \ | ~"##), "\(errors)")
        let sure = try dedicate("q y +shift 2 apostrophe -shift enter", on: "us", "--expect", #"qy"@"#)
        #expect(sure.output.contains(#"LAYOUT}="gb""#) && !sure.errors.contains(#/disagree.* ["@] /#), "\(sure.errors)")
    }

    @Test(arguments: [("~ab", true), ("~ ab", false)]) func aSpaceBehindADeadKeyIsFound(text: String, isFound: Bool)
        throws
    {
        let output = try dedicate("+rightalt 2 -rightalt space q b enter", on: "us", "--expect", text).output
        #expect(output.hasSuffix(#"LAYOUT}="fr""# + (isFound ? #", ENV{KEYBUS_LINES}="dead-key-space""# : "") + "\n"))
    }

    @Test(arguments: [
        ("y 1 2 3 enter", "de", "--optional", "spells 'z123' in the layout de"),
        ("y 1 2 3 enter", "de", "--layout=us", "spells 'y123' in the layout us"),
        ("4 0 0 6 enter", "cz", "--optional", "spells '4006'"), ("4 0 0 6 enter", "us", "--layout=cz", "spells 'čééž'"),
        ("4 0 0 6 enter", "us", "--accept=gtin", "such a scan is dropped"), ("4 0 0 6 tab", "us", "--aim", "--end"),
        ("a enter 1 2 3 4 f12", "us", "--end=f12", "spells 'a\\x0a1234'"),
    ]) func whatTheScanSpellsIsTold(script: String, system: String, flag: String, told: String) throws {
        let errors = try dedicate(script, on: system, flag).errors
        #expect(errors.contains(told), "\(errors)")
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
        let service = try Served.fed()
        let terminal = try Terminal(columns: 200)
        try terminal.type("$KEYBUS dedicate --socket \(service.socket); echo status $?", "Enter")
        try terminal.screen(with: "Scan a code")
        try terminal.type("4006381333931", "Enter")
        try service.awaitListeners(1)
        try service.type("1 2 3 4 enter")
        try terminal.screen(with: "status 0")
        try terminal.type("echo $((6 * 7))nd", "Enter")
        #expect(try !terminal.screen(with: "42nd").contains("4006381333931"))
    }
}
