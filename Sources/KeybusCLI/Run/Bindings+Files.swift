import KeybusBindings
import KeybusCore
import KeybusSystem

extension Bindings {
    /// Reads files, and of each folder its `*.conf` and `*.bindings`.
    init(paths: [String]) throws(KeybusError) {
        var files: [(text: SettingsText, forgivesFaults: Bool)] = []
        for path in paths {
            guard Files.isFolder(path) else {
                files.append((try Files.settings(at: path), false))
                continue
            }
            for file in try Files.paths(in: path, endingIn: [".conf", ".bindings"]) {
                files.append((try Files.settings(at: file), file.hasSuffix(".conf")))
            }
        }
        self.init(files)
    }
}
