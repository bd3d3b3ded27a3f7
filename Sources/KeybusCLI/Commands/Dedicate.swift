import KeybusAPI
import KeybusCore
import KeybusSettings
import KeybusSystem

extension Command {
    static let dedicate: Command = Command(
        name: "dedicate", summary: "Keep a scanner's typing for its own readers",
        details:
            "It asks for a scan, or for a press of a device that is no full keyboard, and prints the udev rule for the device that "
            + "made it. --device names the device instead. A dedicated device types into no window, and has its own layout, locks and "
            + "group. The flags of 'keybus lines' become its settings for every reader. With --model and --device VENDOR:PRODUCT, "
            + "neither the device nor the service need be there.",
        options: DedicationFlags.options + Option.lineOptions + [.timeout, .socket, .direct, .replay, .device]
    ) { arguments throws(KeybusError) in try Dedication(arguments).run() }
}

private final class Dedication {
    private let arguments: Arguments
    private let session: Session
    private var flags: DedicationFlags
    private let scan: FirstScan = FirstScan()
    private var timeout: Ticket?
    private var poll: Timeline.Timer?

    init(_ arguments: Arguments) throws(KeybusError) {
        flags = try DedicationFlags(arguments)
        self.arguments = arguments.without(.layout)
        session = try Session()
    }

    func run() throws(KeybusError) -> ExitStatus {
        if let model = flags.namedModel { return try dedicate(model: model) }
        let source = try Source(arguments)
        if flags.installs { try Installation.check(source: source) }
        let backend = try session.open(source, arguments, controls: true)
        defer { scan.stop() }
        session.catchSignals()
        session.statusAtEnd = .noAnswer
        let patterns = arguments.values(.device)
        if patterns.isEmpty || flags.expectedText != nil {
            timeout = session.end(after: try arguments.span(.timeout), on: backend)
            try scan.start(
                on: backend, session: session, patterns: patterns, needsText: flags.expectedText != nil,
                isLive: !source.isReplay
            ) { [self] device in
                do throws(KeybusError) { try dedicate(device, on: backend, isLive: !source.isReplay) } catch {
                    session.fail(error)
                }
            }
        } else {
            try dedicate(named(by: patterns, on: backend), on: backend, isLive: !source.isReplay)
        }
        let status = try session.run(backend, cleanUp: scan.stop)
        if status == .noAnswer {
            warn("Nothing was scanned. 'keybus list --all' shows what is read, and --device names a device.")
        }
        return status
    }

    private func named(by patterns: [String], on backend: any Backend) throws(KeybusError) -> DeviceInfo {
        let found = try backend.devices(matching: patterns, controls: true)
        guard let first = found.first(where: \.isFullKeyboard) ?? found.first else {
            throw KeybusError(.system, "No device matches --device. Plug it in, or see 'keybus list --controls'.")
        }
        func isMeant(_ other: DeviceInfo) -> Bool {
            flags.takesModel
                ? other.identity.vendorAndProduct == first.identity.vendorAndProduct
                : DedicationRule.isOneDevice(other.identity, first.identity)
        }
        guard found.allSatisfy(isMeant) else {
            let names = found.map { "\($0.identity.path ?? "-") (\($0.identity.name))" }.joined(separator: ", ")
            throw usageError("--device matches several devices: \(names). Name one, or leave it out and scan.")
        }
        return first
    }

    private func dedicate(_ device: DeviceInfo, on backend: any Backend, isLive: Bool) throws(KeybusError) {
        timeout = nil
        if let text = flags.expectedText {
            guard !scan.hasLoss else { throw KeybusError(.system, "Some of the scan's keys were lost. Try again.") }
            flags.settings.layout = try LayoutSearch(keys: scan.keys, settings: flags.settings.lines).layout(
                spelling: text)
        }
        var devices = try backend.devices(matching: [], controls: true)
        if !devices.contains(where: { $0.identity == device.identity }) { devices.append(device) }
        let skipped = try backend.skippedNodes(matching: []).map(\.identity).filter { node in
            !devices.contains { $0.identity.path == node.path }
        }
        let rule = DedicationRule(
            for: device.identity, among: devices.map(\.identity) + skipped, takesModel: flags.takesModel)
        rule.caveat.map(warn)
        guard !isLive || scan.wasScan || isMeant(rule, among: devices) else { return session.finish(.cancelled) }
        guard try printAndInstall(rule) else { return session.finish(.done) }
        awaitDedication(of: device, by: rule, on: backend, until: monotonicNow() + 15 * .second)
    }

    /// Writes a rule from the ids alone. A service that happens to run is asked only which keyboards there are.
    private func dedicate(model: DeviceIdentity) throws(KeybusError) -> ExitStatus {
        let source = try Source(namedIn: arguments) ?? .socket(UnixSocket.defaultPath)
        if flags.installs { try Installation.check(source: source, needsUdev: false) }
        let backend = source.isReplay ? nil : try? source.open(arguments, on: session.loop, looksOnly: true)
        let devices = (try? backend?.devices(matching: [], controls: true)) ?? []
        let rule = DedicationRule(model: model, among: devices.map(\.identity))
        guard isMeant(rule, among: devices) else { return .cancelled }
        guard try printAndInstall(rule) else { return .done }
        guard let backend, let device = devices.first(where: { rule.nodes.contains($0.identity) }) else {
            warn("\(rule.path) is saved, and holds from the moment that such a device is plugged in. " + nextStep)
            return .done
        }
        awaitDedication(of: device, by: rule, on: backend, until: monotonicNow() + 15 * .second)
        return try session.run(backend)
    }

    /// Asks before the rule takes the last keyboard.
    private func isMeant(_ rule: DedicationRule, among devices: [DeviceInfo]) -> Bool {
        let keyboards = devices.filter { $0.isFullKeyboard && !$0.isDedicated }
        guard let first = keyboards.first, keyboards.allSatisfy({ rule.nodes.contains($0.identity) }) else {
            return true
        }
        warn("'\(first.identity.name)' is the only keyboard. Once it is dedicated, nobody can type at this machine.")
        return !flags.installs || Installation.isConfirmed()
    }

    /// Says whether it has installed the rule too.
    private func printAndInstall(_ rule: DedicationRule) throws(KeybusError) -> Bool {
        let text = rule.text(with: flags.settings)
        _ = try Output.print(text)
        if flags.installs { try Installation.apply(text, of: rule, group: flags.settings.group) }
        return flags.installs
    }

    private var nextStep: String { Installation.nextStep(group: flags.settings.group) }

    private func awaitDedication(
        of device: DeviceInfo, by rule: DedicationRule, on backend: any Backend, until deadline: Microseconds
    ) {
        let paths = rule.nodes.compactMap(\.path)
        poll = session.loop.timeline.timer { [self] in
            let nodes = (try? backend.devices(matching: paths, controls: true)) ?? []
            let fault = (try? backend.skippedNodes(matching: paths))?.first(where: \.reason.isFault)
            if !nodes.isEmpty, nodes.allSatisfy(\.isDedicated), fault == nil {
                warn("'\(device.identity.name)' is dedicated. " + nextStep)
                return session.finish(.done)
            }
            guard monotonicNow() >= deadline else { return poll?.set(after: 50 * .millisecond) ?? () }
            let cause = fault?.sentence ?? "Look for a later rule that sets KEYBUS_DEDICATED."
            session.fail(KeybusError(.system, "\(rule.path) is saved, but the device is not dedicated. \(cause)"))
        }
        poll?.set(after: 0)
    }
}
