import KeybusAPI
import KeybusCore
import KeybusInput
import KeybusSetup
import KeybusSystem

extension Command {
    static let dedicate: Command = Command(
        name: "dedicate", summary: "Keep a scanner's typing for its own readers",
        details:
            "It asks for a scan or a press, and prints the udev rule for the device that made it, or for --device. A dedicated "
            + "device types into no window, and has its own layout, locks and group.",
        options: [
            Dedication.group, .layout.saying("The XKB layout that the device types in"), Dedication.expect,
            Dedication.install, .timeout, .socket, .direct, .replay, .device,
        ]
    ) { arguments throws(KeybusError) in try Dedication(arguments).run() }
}

private final class Dedication {
    static let group: Option = Option(name: "group", value: "NAME", help: "The group that may see what it types")
    static let expect: Option = Option(
        name: "expect", value: "TEXT", help: "Choose a layout in which the scan spells this")
    static let install: Option = Option(
        name: "install", help: "Make the group, save the rule and apply it; this needs root")

    private let arguments: Arguments
    private let source: Source
    private let session: Session
    private let backend: any Backend
    private let scan: FirstScan = FirstScan()
    private var timeout: Ticket?
    private var poll: Timeline.Timer?

    init(_ arguments: Arguments) throws(KeybusError) {
        if let group = arguments.value(Self.group), !DedicationRule.isPlain(group, allowing: "_-.") || group.count > 32
        {
            throw usageError("--group takes a name of up to 32 letters, digits, _ and -, such as till, not '\(group)'.")
        }
        guard arguments.value(Self.expect) != "" else { throw usageError("--expect needs the text of the code.") }
        if let layout = arguments.value(.layout) {
            guard !arguments.has(Self.expect) else {
                throw usageError("--layout and --expect both choose the layout. Give only one.")
            }
            guard DedicationRule.isPlain(layout, allowing: "_-()") else {
                throw usageError("--layout takes one name, such as de or 'de(nodeadkeys)', not '\(layout)'.")
            }
            _ = try Keymap(Layout(layout))
        }
        (self.arguments, source, session) = (arguments, try Source(arguments), try Session())
        if arguments.has(Self.install) { try Installation.check(source: source) }
        backend = try session.open(source, arguments.without(.layout), controls: true)
    }

    func run() throws(KeybusError) -> ExitStatus {
        defer { scan.stop() }
        session.catchSignals()
        session.statusAtEnd = .noAnswer
        let patterns = arguments.values(.device)
        if patterns.isEmpty || arguments.has(Self.expect) {
            timeout = session.end(after: try arguments.span(.timeout), on: backend)
            try scan.start(
                on: backend, session: session, patterns: patterns, needsText: arguments.has(Self.expect),
                isLive: !source.isReplay
            ) { [self] device in
                do throws(KeybusError) { try dedicate(device) } catch { session.fail(error) }
            }
        } else {
            try dedicate(named(by: patterns))
        }
        let status = try session.run(backend, cleanUp: scan.stop)
        if status == .noAnswer { warn("Nothing was scanned or pressed. 'keybus list --all' shows what is read.") }
        return status
    }

    private func named(by patterns: [String]) throws(KeybusError) -> DeviceInfo {
        let found = try backend.devices(matching: patterns, controls: true)
        guard let first = found.first(where: \.codes.hasKeys) ?? found.first else {
            throw KeybusError(.system, "No device matches --device. Plug it in, or see 'keybus list --controls'.")
        }
        guard found.allSatisfy({ DedicationRule.isOneDevice($0.identity, first.identity) }) else {
            let names = found.map { "\($0.identity.path ?? "-") (\($0.identity.name))" }.joined(separator: ", ")
            throw usageError("--device matches several devices: \(names). Name one, or leave it out and scan.")
        }
        return first
    }

    private func dedicate(_ device: DeviceInfo) throws(KeybusError) {
        timeout = nil
        var layout = arguments.value(.layout)
        if let text = arguments.value(Self.expect) {
            guard !scan.hasLoss else { throw KeybusError(.system, "Some of the scan's keys were lost. Try again.") }
            layout = try LayoutSearch(keys: scan.keys).layout(spelling: text)
        }
        var devices = try backend.devices(matching: [], controls: true)
        if !devices.contains(where: { $0.identity == device.identity }) { devices.append(device) }
        let skipped = try backend.skippedNodes(matching: []).map(\.identity).filter { node in
            !devices.contains { $0.identity.path == node.path }
        }
        let rule = DedicationRule(for: device.identity, among: devices.map(\.identity) + skipped)
        let (group, installs) = (arguments.value(Self.group), arguments.has(Self.install))
        rule.caveat.map(warn)
        let keyboards = devices.filter { !$0.isDedicated && $0.codes[.a] && $0.codes[.enter] }
        if !source.isReplay, !keyboards.isEmpty, keyboards.allSatisfy({ rule.nodes.contains($0.identity) }) {
            warn(
                "'\(device.identity.name)' is the only keyboard. Once it is dedicated, nobody can type at this machine."
            )
            guard !installs || Installation.isConfirmed() else { return session.finish(.cancelled) }
        }
        let text = rule.text(group: group, layout: layout)
        _ = try Output.print(text)
        guard installs else { return session.finish(.done) }
        try Installation.apply(text, of: rule, group: group)
        awaitDedication(of: device, by: rule, until: monotonicNow() + 15 * .second)
    }

    private func awaitDedication(of device: DeviceInfo, by rule: DedicationRule, until deadline: Microseconds) {
        let paths = rule.nodes.compactMap(\.path)
        poll = session.loop.timeline.timer { [self] in
            let nodes = (try? backend.devices(matching: paths, controls: true)) ?? []
            let fault = (try? backend.skippedNodes(matching: paths))?.first(where: \.reason.isFault)
            if !nodes.isEmpty, nodes.allSatisfy(\.isDedicated), fault == nil {
                warn(
                    "'\(device.identity.name)' is dedicated. "
                        + Installation.nextStep(group: arguments.value(Self.group)))
                return session.finish(.done)
            }
            guard monotonicNow() >= deadline else { return poll?.set(after: 50 * .millisecond) ?? () }
            let cause = fault?.sentence ?? "Look for a later rule that sets KEYBUS_DEDICATED."
            session.fail(KeybusError(.system, "\(rule.path) is saved, but the device is not dedicated. \(cause)"))
        }
        poll?.set(after: 0)
    }
}
