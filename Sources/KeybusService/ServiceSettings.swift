import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusSettings

/// The files that the service reads, at the start and at each reload.
package final class ServiceSettings {
    private var grants: GrantFiles
    private var filter: FilterFile
    private let rules: RuleFiles = RuleFiles()
    /// False for a recording, which has nothing to do with this machine's devices.
    private let readsDevices: Bool
    private let keymap: (_ current: Keymap) throws(KeybusError) -> Keymap
    private let warn: (String) -> Void
    /// What was wrong with the grants and the layout at the last reading.
    private var faults: [KeybusError] = []

    /// A path that is nil stands for the usual file, which may be missing.
    package init(
        grants: String?, filter: String?, readsDevices: Bool,
        keymap: @escaping (_ current: Keymap) throws(KeybusError) -> Keymap,
        warn: @escaping (String) -> Void
    ) {
        self.grants = GrantFiles(path: grants)
        self.filter = FilterFile(path: filter)
        self.readsDevices = readsDevices
        self.keymap = keymap
        self.warn = warn
    }

    package var filterRules: FilterRules { filter.rulesToApply }

    package func apply(to engine: Engine) {
        engine.findAnnouncedDevices = { [rules] in rules.announcedDevices }
        engine.findInFiles = { [self] devices, skipped in
            faults.map { Finding(.badSetup, $0.description) }
                + (readsDevices ? rules.findings(devices: devices, skipped: skipped) : []) + filter.findings
        }
        engine.keepJournal(in: warn)
        engine.source.reportGatePlan { [warn] plan in
            do throws(KeybusError) { try GatePlanFile.publish(plan) } catch { warn(error.description) }
        }
        _ = applyFiles(to: engine)
    }

    /// Applies the good files to the clients that are connected, and gives the faults of the grants and the filter.
    func reload(_ engine: Engine) -> [KeybusError] {
        filter.read()
        let fileFaults = applyFiles(to: engine)
        do { try engine.change(to: keymap(engine.keymap)) } catch {
            faults.append(error)
            warn(error.description)
        }
        engine.forgetUnknownCapsLocks()
        return fileFaults
    }

    private func applyFiles(to engine: Engine) -> [KeybusError] {
        let (found, faults) = grants.read()
        engine.router.changePolicy { $0.grants = found }
        self.faults = faults
        engine.filter = filterRules
        if readsDevices { engine.source.expect(scannerLayouts: rules.scannerLayouts) }
        let filterFindings = filter.findings + engine.source.health.findings.filter { $0.kind == .filter }
        for message in faults.map(\.description) + filterFindings.map(\.description) { warn(message) }
        return faults + filter.faults
    }
}
