import Glibc
import KeybusCore
import KeybusSystem

/// The command line.
struct Options {
    static let help: String = """
        Usage: keybus-web [--origin URL]... [OPTION]...

        Brings keys, scans and alerts to web pages on this machine. A page imports
        http://127.0.0.1:7411/keybus.js, and http://127.0.0.1:7411/ tests the devices.

          --origin URL   Let in the pages of this site (repeatable)
          --port N       Listen on this port: 7411 by default, or 0 for any
          --user USER    Also let in this user's browser (repeatable)
          --socket PATH  Use the service at this socket, or else at $KEYBUS_SOCKET
          --demo         Play a recording, in a service of its own
          -h, --help     Show this help
          -V, --version  Show the version
        """

    private static let flags: [String] = ["--origin", "--port", "--user", "--socket", "--demo", "--help", "--version"]

    private(set) var origins: [String] = []
    private(set) var port: UInt16 = 7411
    private(set) var users: Set<UInt32> = [geteuid()]
    private(set) var socket: String?
    private(set) var isDemo: Bool = false
    /// What to print in place of running.
    private(set) var answer: String?

    init(_ words: [String]) throws(KeybusError) {
        var words = words[...]
        while let word = words.popFirst() {
            let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
            func value<Value>(_ expected: String, _ convert: (String) -> Value?) throws(KeybusError) -> Value {
                let text = parts.count == 2 ? parts[1] : words.popFirst() ?? ""
                if !text.isEmpty, let value = convert(text) { return value }
                throw KeybusError(.invalidArgument, "\(parts[0]) takes \(expected), not '\(text)'.")
            }
            switch parts[0] {
            case "--origin": origins.append(try value("a site with no path, as in https://till.example", Self.origin))
            case "--port": port = try value("a number from 0 to 65535") { UInt16($0) }
            case "--user": users.insert(try value("a user's name or number") { userID(named: $0) ?? UInt32($0) })
            case "--socket": socket = try value("a path") { $0 }
            case "--demo" where parts.count == 1: isDemo = true
            case "--help", "-h": answer = Self.help
            case "--version", "-V": answer = "keybus-web \(keybusVersion)"
            default:
                let hint = nearest(to: parts[0], among: Self.flags).map { "Did you mean '\($0)'?" }
                throw KeybusError(.invalidArgument, "Unknown flag '\(word)'. \(hint ?? "--help lists the flags.")")
            }
        }
        guard !isDemo || socket == nil else {
            throw KeybusError(.invalidArgument, "--demo starts a service of its own. Leave out --socket.")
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
