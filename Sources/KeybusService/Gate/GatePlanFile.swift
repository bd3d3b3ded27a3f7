import KeybusCore
import KeybusSystem

/// The service's side of the gate.
package enum GatePlanFile {
    /// Leaves the plan where the gate finds it. A service that the package `keybus-filter` hasn't set up has no gate.
    package static func publish(_ plan: GatePlan) throws(KeybusError) {
        let folders = (environment("RUNTIME_DIRECTORY") ?? "").split(separator: ":").map(String.init)
        guard folders.contains(Gate.planFolder), Files.bytes(at: Gate.planPath) != plan.bytes else { return }
        try Files.replace(Gate.planPath, with: plan.bytes)
    }
}
