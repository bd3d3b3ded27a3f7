import KeybusSystem

/// The files of `keybus.service`.
package struct ServiceUnit {
    /// The package's scripts save and remove this file too.
    package static var ledDropIn: String { "/etc/systemd/system/keybus.service.d/leds.conf" }

    private let paths: [String]

    /// - Parameter root: The folder that holds `etc`. Empty for the running system.
    package init(root: String = "") {
        paths = ["/etc", "/usr/local/lib", "/usr/lib"].map { root + $0 + "/systemd/system/keybus.service" }
    }

    package var isInstalled: Bool { paths.contains(where: Files.mayExist) }

    /// Whether the package `keybus-filter`, or the administrator, has given the service `/dev/uinput`.
    package var mayMakeTwins: Bool {
        let dropIns = paths.flatMap { (try? Files.paths(in: $0 + ".d", endingIn: [".conf"])) ?? [] }
        let lines = (paths + dropIns).flatMap { (Files.text(at: $0) ?? "").split(whereSeparator: \.isNewline) }
        return lines.contains { $0.hasPrefix("DeviceAllow=/dev/uinput") }
    }
}
