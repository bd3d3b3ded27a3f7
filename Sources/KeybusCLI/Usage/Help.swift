import KeybusCore

/// The text of `--help`.
enum Help {
    static let tagline: String = "the hardware keyboard as a local service"

    static let notes: [(title: String, text: String)] = [
        (
            "Sources",
            "A command that reads keys takes one of --socket, --direct and --replay. With none it uses the service, at $KEYBUS_SOCKET or "
                + "/run/keybus/io.keybus.Service. If that socket doesn't exist, it reads the devices directly and says so."
        ),
        (
            "Keys",
            "KEY is an evdev name in any case, with or without KEY_ (esc, F13, KEY_1), a code in hex (0x1d2), or a control (btn_side, "
                + "sw_lid, rel_dial). CHORD is ctrl+alt+t: that physical key with exactly those of ctrl, alt, shift and meta. any+t is that key under any modifiers."
        ),
        (
            "Access",
            "Members of group keybus get command keys, controls, devices and alerts. Letters, digits and other typing need a grant, the "
                + "device's group, or group keybus-typing."
        ),
    ]

    static var overview: String {
        "keybus: \(tagline)\n\nUsage: keybus COMMAND [OPTION]...\n\n"
            + columns(Command.all.map { ($0.name, $0.summary) }) + "\n"
            + notes.map { paragraph($0.text) }.joined() + "Exit status:\n"
            + columns(ExitStatus.allCases.map { ("\($0.rawValue)", $0.meaning) })
            + "\n'keybus COMMAND --help' describes a command, and 'keybus --version' shows the version.\n"
    }

    static func page(for command: Command) -> String {
        "Usage: \(command.synopsis)\n\n" + paragraph(command.summary + ". " + command.details)
            + (command.terms.isEmpty ? "" : columns(command.terms) + "\n")
            + columns((command.options + [.help]).map { ($0.synopsis, $0.help + ($0.repeats ? " (repeatable)" : "")) })
    }

    private static func paragraph(_ text: String) -> String { text.wrapped(to: 79).map { $0 + "\n" }.joined() + "\n" }

    private static func columns(_ rows: [(term: String, text: String)]) -> String {
        let width = (rows.map(\.term.count).max() ?? 0) + 4
        return rows.flatMap { row in
            row.text.wrapped(to: 79 - width).enumerated().map {
                ($0 == 0 ? "  " + row.term : "").filled(to: width) + $1 + "\n"
            }
        }.joined()
    }
}
