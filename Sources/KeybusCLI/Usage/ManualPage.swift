import KeybusCore

/// `man keybus`, from the same table as `--help`.
enum ManualPage {
    static var text: String {
        var lines = [
            ".TH KEYBUS 1 \"\" \"keybus \(keybusVersion)\" \"User Commands\"", ".nh", ".ad l", ".SH NAME",
            "keybus \\- \(Help.tagline)",
        ]
        lines += [".SH SYNOPSIS", ".nf"] + Command.all.map { roff($0.synopsis) } + [".fi", ".SH DESCRIPTION"]
        for note in Help.notes { lines += [".SS \(note.title)", roff(note.text)] }
        lines.append(".SH COMMANDS")
        for command in Command.all {
            lines += [".SS \(roff(command.synopsis))", roff(command.summary + ". " + command.details)]
            lines += command.terms.flatMap { item($0.term, $0.text + ".") }
            lines += command.options.flatMap { item($0.synopsis, $0.help + ($0.repeats ? ". May be repeated." : ".")) }
        }
        lines += [".SH EXAMPLES"] + examples.flatMap { item($0.key, $0.value) }
        lines +=
            [".SH UDEV PROPERTIES"] + DeviceProperty.allCases.flatMap { item($0.name + "=" + $0.example, $0.meaning) }
        lines.append(".SH FILES")
        for file in files {
            lines += item(file.path, file.text)
            lines += [".IP", ".nf"] + file.sample.map(roff) + [".fi"]
        }
        lines += [".SH EXIT STATUS"] + ExitStatus.allCases.flatMap { item("\($0.rawValue)", $0.meaning) }
        lines +=
            [".SH ENVIRONMENT"] + item("KEYBUS_SOCKET", "The service's socket.") + item("NO_COLOR", "Turns colour off.")
        lines += [
            ".SH SEE ALSO",
            "The manual and the examples in /usr/share/doc/keybus, \\fBkeybus\\-web\\fR(1), \\fBudev\\fR(7), \\fBxkeyboard\\-config\\fR(7)",
        ]
        return lines.map { $0 + "\n" }.joined()
    }

    private static let examples: KeyValuePairs<String, String> = [
        "keybus monitor --controls": "Show the name of each key, button, switch and dial as it is used.",
        "keybus wait --follow btn_side btn_side:up": "Print each press and release of a mouse's side button.",
        "keybus alert 'Reboot?' --grab --cancel No --button Reboot --key y=Reboot":
            "Ask, and keep the answer from the desktop.",
        "keybus prompt PIN --secret --max 6": "Read a PIN that nothing else gets.",
        "sudo keybus dedicate --install --group till": "Set a scanner up, by scanning once.",
        "keybus lines --end tab --map 'f8=\\x1d'":
            "Read a scanner that ends with Tab, and sends F8 for GS1's separator.",
    ]

    private static let files: [(path: String, text: String, sample: [String])] = [
        (
            Grants.defaultPath,
            "Each line has a user or an @group, then the keys that it may see, and any of grab, prompt and prompt-unattended. "
                + "'systemctl reload keybus' applies it.",
            ["alice    rightalt grave", "@kiosk   grab"]
        ),
        (
            FilterRules.defaultPath,
            "Each line blocks chords for the desktop, allows some of them again, or skips a device. It needs the package "
                + "keybus-filter. 'systemctl reload keybus' applies it.",
            ["block shortcuts", "allow ctrl+a ctrl+c ctrl+v", "skip *Remote*"]
        ),
        (
            "/etc/keybus/NAME.bindings, ~/.config/keybus/bindings",
            "What keybus-run@NAME.service and the user unit keybus-run.service run. Each line has a chord, or the word line for each scan, "
                + "and then a command. 'device PATTERN' narrows the lines below it. Triggerhappy's lines work too. A command gets KEYBUS_CHORD, "
                + "KEYBUS_TEXT, KEYBUS_SYMBOLOGY, KEYBUS_DEVICE and KEYBUS_VALUE.",
            [
                "volumeup:repeat   amixer set Master 2%+", "device *RFID*",
                "line              play-card \"$KEYBUS_TEXT\" &",
            ]
        ),
    ]

    private static func item(_ term: String, _ text: String) -> [String] {
        [".TP", "\\fB\(roff(term))\\fR", roff(text)]
    }

    private static func roff(_ text: String) -> String {
        "\\&" + text.map { ["\\": "\\e", "-": "\\-", "'": "\\(aq", "~": "\\(ti"][$0] ?? String($0) }.joined()
    }
}
