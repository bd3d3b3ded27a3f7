import Glibc
import KeybusCore
import KeybusSystem

extension Option {
    fileprivate static let origin: Option = Option(
        name: "origin", value: "URL", repeats: true, help: "Let in the pages of this site")
    fileprivate static let port: Option = Option(
        name: "port", value: "N", help: "Listen on this port: 7411 by default, or 0 for any")
    fileprivate static let user: Option = Option(
        name: "user", value: "USER", repeats: true, help: "Also let in this user's browser")
    fileprivate static let socket: Option = Option(
        name: "socket", value: "PATH", help: "Use the service at this socket, or else at $KEYBUS_SOCKET")
    fileprivate static let demo: Option = Option(name: "demo", help: "Play a recording, in a service of its own")
}

/// The bridge's command line, checked.
struct Options {
    static var syntax: Syntax { Syntax(program: "keybus-web", options: [.origin, .port, .user, .socket, .demo]) }

    static var help: String {
        let rows = (syntax.options + [.help, .version]).map { option in
            let gap = String(repeating: " ", count: 15 - option.synopsis.count)
            return "  " + option.synopsis + gap + option.help + (option.repeats ? " (repeatable)" : "")
        }
        return """
            Usage: \(syntax.synopsis)

            Brings keys, scans and alerts to web pages on this machine. A page imports
            http://127.0.0.1:7411/keybus.js, and http://127.0.0.1:7411/ tests the devices.

            \(rows.joined(separator: "\n"))
            """
    }

    let origins: [String]
    let port: UInt16
    let users: Set<UInt32>
    let socket: String?
    let isDemo: Bool

    init(_ arguments: Arguments) throws(KeybusError) {
        origins = try arguments.parseAll(.origin, as: "a site with no path, as in https://till.example", Self.origin)
        port = try arguments.parse(.port, as: "a number from 0 to 65535") { UInt16($0) } ?? 7411
        let others = try arguments.parseAll(.user, as: "a user's name or number") { userID(named: $0) ?? UInt32($0) }
        users = Set(others + [geteuid()])
        socket = try arguments.parse(.socket, as: "a path") { $0.isEmpty ? nil : $0 }
        isDemo = arguments.has(.demo)
        guard !isDemo || socket == nil else {
            throw usageError("--demo starts a service of its own. Leave out --socket.")
        }
    }

    /// The origin as a browser writes it. A URL with a path is refused: it would seem to allow one page, where the
    /// whole site gets in.
    private static func origin(_ text: String) -> String? {
        let parts = text.lowercased().split(separator: "/")
        guard parts.count == 2, text.lowercased().hasPrefix(parts[0] + "//"), parts[0].hasSuffix(":"),
            parts[0] != "file:",
            parts[1].allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || "-_.:[]".contains($0)) })
        else { return nil }
        let usual = ["http:": ":80", "https:": ":443"][parts[0]].flatMap { parts[1].hasSuffix($0) ? $0.count : nil }
        return parts[0] + "//" + parts[1].dropLast(usual ?? 0)
    }
}
