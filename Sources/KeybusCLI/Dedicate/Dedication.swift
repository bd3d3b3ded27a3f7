import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusInput
import KeybusSettings
import KeybusSystem

/// One run of `keybus dedicate`: it finds the device, prints its rule, and installs that.
final class Dedication {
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
                on: backend, session: session, patterns: patterns, lines: flags.lines,
                needsText: flags.expectedText != nil,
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
            scan.explainSilence()
        }
        return status
    }

    private func named(by patterns: [String], on backend: any Backend) throws(KeybusError) -> DeviceInfo {
        let found = try backend.devices(matching: patterns, controls: true)
        guard let first = found.first(where: \.isFullKeyboard) ?? found.first else {
            OtherModes().posAdvice.forEach(warn)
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
        var devices = try backend.devices(matching: [], controls: true)
        if !devices.contains(where: { $0.identity == device.identity }) { devices.append(device) }
        let skipped = try backend.skippedNodes(matching: []).map(\.identity).filter { node in
            !devices.contains { $0.identity.path == node.path }
        }
        let all = devices.map(\.identity) + skipped
        let plan = try plan(DedicationRule(for: device.identity, among: all, takesModel: flags.takesModel), among: all)
        let system = try systemKeymap(of: backend)
        if let text = flags.expectedText { try chooseLayout(spelling: text, in: plan, system: system) }
        let settings = try settings(in: plan)
        try tellSpelling(with: settings, system: system)
        guard !isLive || isMeant(plan.rule, among: devices) else { return session.finish(.cancelled) }
        try printAndInstall(plan, with: settings)
        guard flags.installs else { return session.finish(.done) }
        awaitDedication(of: device, by: plan.rule, group: settings.group, on: backend)
    }

    /// The keymap of a dedicated device that has no layout of its own. A service may have been given another than the system's.
    private func systemKeymap(of backend: any Backend) throws(KeybusError) -> Keymap {
        let ofService = backend is RemoteBackend ? try? Keymap(Layout(description: backend.status().layout)) : nil
        let keymap = if let ofService { ofService } else { try Keymap.system() }
        return try keymap.forDedicatedDevices()
    }

    private func chooseLayout(spelling text: String, in plan: DedicationPlan, system: Keymap) throws(KeybusError) {
        guard !scan.hasLoss else { throw KeybusError(.system, "Some of the scan's keys were lost. Try again.") }
        let search = LayoutSearch(
            scan: ScanReader(keys: scan.keys), text: text, settings: plan.settings(given: flags.settings).lines,
            isDeadKeySpaceGiven: flags.settings.lines.deadKeySpace == true)
        let found = try search.run(preferring: system.layout.description)
        flags.settings.layout = found.layout
        flags.settings.lines.deadKeySpace = found.needsDeadKeySpace
        if found.needsDeadKeySpace { warn("The scanner sends a Space behind a dead key, so it gets --dead-key-space.") }
        found.caveat.map(warn)
    }

    /// Shows a wrong layout at once, and settings that would drop this very scan.
    private func tellSpelling(with settings: DedicationRule.Settings, system: Keymap) throws(KeybusError) {
        guard scan.wasScan || flags.expectedText != nil, !scan.hasLoss else { return }
        let keymap = if let name = settings.layout { try Keymap(Layout(name)) } else { system }
        let (reader, isOwn) = (ScanReader(keys: scan.keys), settings.layout != nil)
        if case .line(let line) = reader.spelling(in: keymap, isOwnLayout: isOwn, settings: settings.lines) {
            let advice = flags.expectedText == nil ? " If the code says something else, give that to --expect." : ""
            warn("The scan spells '\(line.text)' in the layout \(keymap.layout).\(advice)")
        }
        if case .dropped(let drop) = reader.firstLine(in: keymap, isOwnLayout: isOwn, settings: settings.lines) {
            let wording = drop.wording(in: .command)
            warn("With these settings such a scan is dropped, because \(wording.reason). \(wording.advice)")
        }
    }

    /// Writes a rule from the ids alone. A service that happens to run is asked only which keyboards there are.
    private func dedicate(model: DeviceIdentity) throws(KeybusError) -> ExitStatus {
        let source = try Source(namedIn: arguments) ?? .socket(UnixSocket.defaultPath)
        if flags.installs { try Installation.check(source: source, needsUdev: false) }
        let backend = source.isReplay ? nil : try? source.open(arguments, on: session.loop, looksOnly: true)
        let devices = (try? backend?.devices(matching: [], controls: true)) ?? []
        let all = devices.map(\.identity)
        let plan = try plan(DedicationRule(model: model, among: all), among: all)
        let settings = try settings(in: plan)
        guard isMeant(plan.rule, among: devices) else { return .cancelled }
        try printAndInstall(plan, with: settings)
        let device = devices.first { plan.rule.nodes.contains($0.identity) }
        if device == nil { OtherModes().posAdvice.forEach(warn) }
        guard flags.installs else { return .done }
        guard let backend, let device else {
            warn(
                "\(plan.rule.path) is saved, and holds from the moment that such a device is plugged in. "
                    + Installation.nextStep(group: settings.group))
            return .done
        }
        awaitDedication(of: device, by: plan.rule, group: settings.group, on: backend)
        return try session.run(backend)
    }

    private func plan(_ wanted: DedicationRule, among all: [DeviceIdentity]) throws(KeybusError) -> DedicationPlan {
        try DedicationPlan(for: wanted, among: all, installed: RuleFiles().rules, resets: flags.resets)
    }

    /// The settings that the device will have. Tells the user what comes from elsewhere than the command line.
    private func settings(in plan: DedicationPlan) throws(KeybusError) -> DedicationRule.Settings {
        let settings = plan.settings(given: flags.settings)
        try DedicationFlags.check(settings)
        let kept = plan.keptFlags(given: flags.settings)
        if !kept.isEmpty { warn("Kept from its rule: \(kept.joined(separator: " ")). --reset starts afresh.") }
        for path in plan.replaced { warn("This rule replaces \(path).") }
        plan.conflicts(with: settings).forEach(warn)
        plan.rule.caveat.map(warn)
        return settings
    }

    /// Asks before the rule takes what may be a person's keyboard.
    private func isMeant(_ rule: DedicationRule, among devices: [DeviceInfo]) -> Bool {
        guard let risk = rule.risk(among: devices, hasScanned: scan.wasScan, isVirtual: InputNode.isVirtual) else {
            return true
        }
        warn(risk)
        return !flags.installs || Installation.isConfirmed()
    }

    private func printAndInstall(_ plan: DedicationPlan, with settings: DedicationRule.Settings) throws(KeybusError) {
        let text = plan.rule.text(with: settings)
        _ = try Output.print(text)
        if flags.installs { try Installation.apply(text, of: plan, group: settings.group) }
    }

    private func awaitDedication(
        of device: DeviceInfo, by rule: DedicationRule, group: String?, on backend: any Backend
    ) {
        let deadline = monotonicNow() + 15 * .second
        let paths = rule.nodes.compactMap(\.path)
        poll = session.loop.timeline.timer { [self] in
            let nodes = (try? backend.devices(matching: paths, controls: true)) ?? []
            let fault = (try? backend.skippedNodes(matching: paths))?.first(where: \.reason.isFault)
            if !nodes.isEmpty, nodes.allSatisfy(\.isDedicated), fault == nil {
                warn("'\(device.identity.name)' is dedicated. " + Installation.nextStep(group: group))
                return session.finish(.done)
            }
            guard monotonicNow() >= deadline else { return poll?.set(after: 50 * .millisecond) ?? () }
            let cause = fault?.sentence ?? "Look for a later rule that sets KEYBUS_DEDICATED."
            session.fail(KeybusError(.system, "\(rule.path) is saved, but the device is not dedicated. \(cause)"))
        }
        poll?.set(after: 0)
    }
}
