import Foundation
import KeybusCore

/// The five ways to reach keybus, each as a process that reads chords or lines.
enum FrontEnd: String, CaseIterable {
    case command, varlink, dbus, swift, bridge

    /// What a reader has been told, in the words of `Tests/Clients/reader.py`.
    struct Reader: CustomStringConvertible {
        let frontEnd: FrontEnd
        let subject: String
        let process: Child

        var items: [String] {
            let lines = process.output.split(separator: "\n").map { String($0.prefix { $0 != "\t" }) }
            guard frontEnd == .command else { return lines }
            // A command has sentences in place of notices.
            let warnings = [
                ("in front", "notice background"), ("lost", "notice lost"), ("dropped", "drop"), ("lack", "refused"),
            ]
            return lines.map { line in
                guard line.hasPrefix("keybus: ") else { return "\(subject.dropLast()) \(line)" }
                return warnings.first { line.contains($0.0) }?.1 ?? line
            }
        }

        var description: String { "\(frontEnd): \(process.output.suffix(400)) \(process.errors)" }

        func wait(for item: String, count: Int = 1) throws {
            try waitUntil("'\(item)' from \(self)") { items.count { $0 == item } >= count }
        }
    }

    /// - Parameters:
    ///   - words: `chords` and some chords, or `lines`.
    ///   - wrapper: A command that runs the reader, such as `env`.
    func start(_ words: String..., wrapper: [String]) throws -> Reader {
        let command =
            switch self {
            case .command:
                ["sh", "-c", #"exec "$@" 2>&1"#, "-", Project.keybus]
                    + (words[0] == "chords" ? ["wait", "--follow"] + words.dropFirst() : words)
            case .swift: [Project.products + "/KeybusSwiftReader"] + words
            case .varlink, .dbus, .bridge:
                ["/usr/bin/python3", "-B", Project.root + "/Tests/Clients/reader.py", rawValue] + words
            }
        return Reader(frontEnd: self, subject: words[0], process: try Child(wrapper + command))
    }
}
