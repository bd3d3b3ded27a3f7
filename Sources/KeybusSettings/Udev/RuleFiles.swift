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
            guard rule.defect == nil, let group = rule.group.flatMap({ groups[$0] }) else { return [] }
            return rule.identities?.map { ExpectedDevice($0, group: group) } ?? [ExpectedDevice(nil, group: group)]
        }
    }

    /// The layouts of the devices that the rules dedicate. Nil stands for a rule that gives none.
    package var scannerLayouts: Set<String?> { Set(rules.filter(\.isDedicating).map { $0.value(of: .layout) }) }

    package func findings(devices: [DeviceInfo], skipped: [NodeReport]) -> [Finding] {
        rules.findings(devices: devices, skipped: skipped.map(\.identity))
    }

    /// Files with our properties that udev passes over, since an editor or a slip has given them another ending.
    package var misnamed: [InstalledRule] {
        let folder = root + Self.folders[0]
        let names = Files.names(in: folder).filter { $0.fits(["*.rule", "*.txt", "*.conf"]) }
        return names.map { folder + "/" + $0 }.filter { !Self.rules(at: $0).isEmpty }.map {
            InstalledRule(file: $0, defect: "udev reads only files whose names end in .rules. Rename it.")
        }
    }

    private static func rules(at path: String) -> [InstalledRule] {
        guard let text = Files.text(at: path) else { return [] }
        guard text.utf8.contains(0) else {
            return InstalledRule.mentionsOurProperty(text) ? InstalledRule.rules(in: text, file: path) : []
        }
        guard InstalledRule.mentionsOurProperty(String(decoding: text.utf8.filter { $0 != 0 }, as: UTF8.self)) else {
            return []
        }
        return [InstalledRule(file: path, defect: "This is not UTF-8 text, but perhaps UTF-16. Save it as UTF-8.")]
    }

    private func read() {
        var paths: [String: String] = [:]
        for folder in Self.folders.reversed() {
            for name in Files.names(in: root + folder) where name.hasSuffix(".rules") {
                paths[name] = folder + "/" + name
            }
        }
        cached = paths.sorted { $0.key < $1.key }.flatMap { Self.rules(at: root + $0.value) }
        groups = [:]
        for name in Set(cached.compactMap(\.group)) { groups[name] = Group(named: name) }
    }
}
