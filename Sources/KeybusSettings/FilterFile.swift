import KeybusCore
import KeybusSystem

/// The filter's file. A bad one changes nothing at a reload, and at the start it blocks every shortcut.
package struct FilterFile {
    /// The rules that are in force.
    package private(set) var rules: FilterRules = .fallback
    /// What was wrong at the last reading.
    package private(set) var faults: [KeybusError] = []
    private let path: String
    private let mayBeMissing: Bool
    private var hasBeenGood: Bool = false

    /// - Parameters:
    ///   - path: Nil for the usual file, which may be missing.
    ///   - root: The folder that holds an image's `etc`. Empty for the running system.
    package init(path: String?, root: String = "") {
        self.path = path ?? root + FilterRules.defaultPath
        mayBeMissing = path == nil
        read()
    }

    package mutating func read() {
        do {
            let found =
                mayBeMissing && !Files.mayExist(path) ? FilterRules() : FilterRules(try Files.settings(at: path))
            faults = found.faults
            guard faults.isEmpty else { return }
            rules = found
            hasBeenGood = true
        } catch {
            faults = [error]
        }
    }

    /// The rules, unless the kernel's command line turns the filter off.
    package var rulesToApply: FilterRules { Self.isTurnedOff ? FilterRules() : rules }

    package var findings: [Finding] {
        guard !Self.isTurnedOff || !rules.blocksAnything else {
            return [
                Finding(
                    .filter, "keybus.filter=0 on the kernel's command line has turned the filter off. Boot without it.")
            ]
        }
        let consequence = hasBeenGood ? "The earlier rules stay in force" : "Every shortcut is blocked"
        return faults.map {
            Finding(
                .filter, "\($0) \(consequence) until the file is mended and read again.",
                command: "sudo systemctl reload keybus")
        }
    }

    /// The last word counts, as it does for the kernel's own settings.
    package static var isTurnedOff: Bool {
        let words = (Files.text(at: "/proc/cmdline") ?? "").split(separator: " ")
        return words.last { $0.hasPrefix("keybus.filter=") }.map { !$0.dropFirst("keybus.filter=".count).meansYes }
            ?? false
    }
}
