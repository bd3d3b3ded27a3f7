import KeybusCore
import KeybusInput

/// The layouts that dedicated devices have of their own.
///
/// No device is read while one is compiled, which can overflow a scanner's queue. So those that the installed rules name
/// are compiled ahead of their devices' coming, at a moment when no scanner is typing.
final class ScannerKeymaps {
    private static var quietTime: Microseconds { 250 * .millisecond }

    private let router: Router
    private let shared: SharedModifiers
    private var compiled: [String: Keymap] = [:]
    private var expected: Set<String?> = []
    private lazy var timer: Timeline.Timer = router.timeline.timer { [unowned self] in compileOneIfQuiet() }

    init(router: Router, shared: SharedModifiers) {
        self.router = router
        self.shared = shared
    }

    /// - Parameter name: Nil for a device that has no layout of its own.
    func keymap(named name: String?) throws(KeybusError) -> Keymap {
        guard let name else { return try shared.translator.keymap.forDedicatedDevices() }
        let keymap = try Keymap.compiled(Layout(name, origin: "KEYBUS_LAYOUT"), reusing: compiled[name])
        compiled[name] = keymap
        return keymap
    }

    func expect(_ names: Set<String?>) {
        expected = names
        if !expected.isEmpty { timer.set(after: Self.quietTime) }
    }

    private func compileOneIfQuiet() {
        let lastPress = router.devices.filter(\.isDedicated).compactMap { router.latestPress(on: $0.id) }.max()
        if let name = expected.first, (lastPress ?? .min) < router.now - Self.quietTime {
            expected.remove(name)
            // A layout that is missing is told of when its device comes.
            _ = try? keymap(named: name)
        }
        expect(expected)
    }
}
