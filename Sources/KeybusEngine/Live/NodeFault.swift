import Glibc
import KeybusCore
import KeybusInput
import KeybusSystem

/// Why an event node is not read, or not read as it was set up to be.
struct NodeFault: Error {
    let reason: NodeReport.Reason
    let advice: String
    var hasControls: Bool = false
    /// True if descriptors or memory had run out, so that a later try may succeed.
    var isShortage: Bool = false

    /// Refuses a node that is not ours to read.
    static func screen(_ node: InputNode, identity: DeviceIdentity?, selection: [String]) throws(NodeFault) {
        if identity?.isSelected(by: selection) == false {
            throw NodeFault(
                reason: .notSelected, advice: "no --device pattern names it. Add --device \(node.path) to read it.")
        }
        if node.isOfOtherSeat, let seat = node.settings.seat {
            throw NodeFault(
                reason: .otherSeat,
                advice: "it belongs to \(seat). 'loginctl attach seat0 \(node.sysfsPath ?? node.path)' moves it here.")
        }
        if node.settings.isIgnored { throw .ignored }
    }

    static var ignored: NodeFault {
        NodeFault(
            reason: .ignored,
            advice:
                "it is ignored by KEYBUS_IGNORE, as security keys are. To read it, set ENV{KEYBUS_IGNORE}=\"0\" for it in "
                + "/etc/udev/rules.d, then run 'sudo udevadm trigger -s input'.")
    }

    static func noKeys(_ codes: KeySet) -> NodeFault {
        NodeFault(
            reason: .noKeys, advice: "it has no keys" + (codes.hasControls ? ": " + NodeReport.controlsAdvice : "."),
            hasControls: codes.hasControls)
    }

    static var absoluteAxes: NodeFault {
        NodeFault(
            reason: .absoluteAxes,
            advice:
                "its absolute axes, such as a stick or a rotary encoder, are not read. On a Raspberry Pi, add relative_axis=1 to "
                + "the encoder's overlay. Wire a stick's switches to buttons, or turn it into keys with a remapper such as evsieve."
        )
    }

    static var waitsForUdev: NodeFault {
        NodeFault(
            reason: .waitsForUdev,
            advice: "it waits for udevd, which has not run its rules. "
                + "Run 'sudo systemctl start systemd-udevd && sudo udevadm trigger -s input -c add'.")
    }

    static func noGroup(_ name: String) -> NodeFault {
        NodeFault(
            reason: .noGroup,
            advice: "its KEYBUS_GROUP '\(name)' doesn't exist. Run 'sudo groupadd \(name)', and plug it in again.")
    }

    static func notGrabbed(_ path: String, _ failure: SystemFailure) -> NodeFault {
        let error = failure.error("grab it", next: "Another program has it: find that with 'sudo fuser -v \(path)'.")
        return NodeFault(reason: .notGrabbed, advice: error.description)
    }

    static func notOpened(_ failure: SystemFailure) -> NodeFault {
        guard failure.code == EACCES || failure.code == EPERM else {
            return NodeFault(
                reason: .failed, advice: failure.error("open it", next: "Look for it in 'dmesg'.").description,
                isShortage: failure.isShortage)
        }
        return NodeFault(
            reason: .notPermitted,
            advice: "only members of group 'input' may open it. " + Client.thisProcess.advice(toJoin: "input")
        )
    }
}

/// The faults of all nodes. Each fault is written to the journal once.
struct NodeFaults {
    private var reports: [String: NodeReport] = [:]
    /// The nodes that have absolute axes. That is so whether or not the rest of the node is read.
    private var axisReports: [String: NodeReport] = [:]
    private var shortages: Set<String> = []
    private var warn: (String) -> Void = { _ in }

    var needsRetry: Bool { shortages.contains { reports[$0]?.reason == .failed && Files.mayExist($0) } }

    var all: [NodeReport] {
        let paths = Set(reports.keys).union(axisReports.keys).filter(Files.mayExist).sorted {
            ($0.count, $0) < ($1.count, $1)
        }
        return paths.flatMap { [reports[$0], axisReports[$0]].compactMap { $0 } }
    }

    mutating func report(to warn: @escaping (String) -> Void) {
        self.warn = warn
        for node in all where node.reason.isFault { warn(node.sentence) }
    }

    mutating func lookForAxes(of node: InputNode) {
        axisReports[node.path] =
            node.hasAbsoluteControls
            ? NodeReport(identity: node.identity, reason: .absoluteAxes, advice: NodeFault.absoluteAxes.advice) : nil
    }

    mutating func add(_ fault: NodeFault, of identity: DeviceIdentity) {
        let report = NodeReport(
            identity: identity, reason: fault.reason, advice: fault.advice, hasControls: fault.hasControls)
        let path = identity.path ?? ""
        if fault.isShortage { shortages.insert(path) } else { shortages.remove(path) }
        let earlier = reports.updateValue(report, forKey: path)
        if earlier != report, fault.reason.isFault { warn(report.sentence) }
    }

    mutating func clear(_ path: String, only reason: NodeReport.Reason? = nil) {
        if reason == nil || reports[path]?.reason == reason { reports[path] = nil }
    }
}

extension InputNode.Settings {
    /// A setting that is wrong is left out, and the device is read all the same.
    func setup(isDedicated: Bool) -> (setup: DeviceInfo.Setup, fault: NodeFault?) {
        var setup = DeviceInfo.Setup(isDedicated: isDedicated, group: group.flatMap(Group.init(named:)))
        setup.layout = isDedicated ? layout : nil
        do { setup.lines = try LineOptions(property: lines ?? "") } catch {
            let advice = "its KEYBUS_LINES is wrong, and is not used. \(error) 'keybus check' names the rule."
            return (setup, NodeFault(reason: .failed, advice: advice))
        }
        return (setup, setup.group == nil ? group.map(NodeFault.noGroup) : nil)
    }
}
