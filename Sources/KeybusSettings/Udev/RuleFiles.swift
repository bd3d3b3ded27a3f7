private import Glibc
import KeybusCore
import KeybusSystem

/// The installed udev rules that set keybus's properties. They are read again whenever one of their files has changed.
package final class RuleFiles {
    /// A file in an earlier folder hides one of the same name in a later folder.
    private static var folders: [String] {
        ["/etc", "/run", "/usr/local/lib", "/usr/lib"].map { $0 + "/udev/rules.d" }
    }

    private let root: String
    private var stamps: [Files.Stamp?] = []
    private var cached: [InstalledRule] = []
    private var groups: [String: Group] = [:]

    /// - Parameter root: The folder that holds `etc`. Empty for the running system.
    package init(root: String = "") { self.root = root }

    package var rules: [InstalledRule] {
        // An administrator edits a file in place. A package replaces its files, which changes their folder.
        let own = root + Self.folders[0]
        let watched =
            Self.folders.map { root + $0 } + Files.names(in: own).map { own + "/" + $0 } + [root + "/etc/group"]
        let now = watched.map(Files.stamp)
        if now != stamps { read() }
        stamps = now
        return cached
    }

    package var announcedDevices: [ExpectedDevice] {
        rules.flatMap { rule -> [ExpectedDevice] in
            guard let group = rule.group.flatMap({ groups[$0] }) else { return [] }
            return rule.identities?.map { ExpectedDevice($0, group: group) } ?? [ExpectedDevice(nil, group: group)]
        }
    }

    package func findings(devices: [DeviceInfo], skipped: [NodeReport]) -> [Finding] {
        rules.findings(devices: devices, skipped: skipped.map(\.identity))
    }

    private func read() {
        var paths: [String: String] = [:]
        for folder in Self.folders.reversed() {
            for name in Files.names(in: root + folder) where name.hasSuffix(".rules") {
                paths[name] = folder + "/" + name
            }
        }
        cached = paths.sorted { $0.key < $1.key }.flatMap { _, path -> [InstalledRule] in
            guard let text = Files.text(at: root + path), text.withCString({ strstr($0, "ENV{KEYBUS_") != nil }) else {
                return []
            }
            return InstalledRule.rules(in: text, file: root + path)
        }
        groups = [:]
        for name in Set(cached.compactMap(\.group)) { groups[name] = Group(named: name) }
    }
}
