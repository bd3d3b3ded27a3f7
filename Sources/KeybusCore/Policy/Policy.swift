/// Who may see what, now. Subscribers, alerts, filters, `status` and the masking of recordings all ask this.
package struct Policy: Sendable {
    /// The classes of the keymap that the shared devices have.
    package var classes: KeyClasses
    package var grants: Grants = Grants()

    // Each of these is `.max` while it lasts, and afterwards the time at which it ended.
    private var pausedUntil: Microseconds?
    private var backgroundUntil: [UInt32: Microseconds] = [:]
    private var grabbedUntil: [UInt32: Microseconds] = [:]
    /// The groups of every device so far, since one that is unplugged may come back.
    private var deviceGroups: Set<UInt32> = []

    package init(classes: KeyClasses) { self.classes = classes }

    // MARK: Changes

    package mutating func setPaused(_ isOn: Bool, at time: Microseconds) {
        if isOn != isPaused { pausedUntil = isOn ? .max : time }
    }

    /// - Parameter users: Those who have a session on the seat.
    package mutating func setSeat(users: Set<UInt32>, active: UInt32?, at time: Microseconds) {
        backgroundUntil = backgroundUntil.mapValues { min($0, time) }
        for uid in users where uid != active && uid != 0 { backgroundUntil[uid] = .max }
    }

    /// An alert has taken the device's keys for itself, or has given them back.
    package mutating func setGrabbed(_ isOn: Bool, device: UInt32, at time: Microseconds) {
        if isOn != (grabbedUntil[device] == .max) { grabbedUntil[device] = isOn ? .max : time }
    }

    package mutating func note(_ device: DeviceInfo) {
        if let group = device.group { deviceGroups.insert(group.id) }
    }

    package mutating func forget(_ device: DeviceInfo) { grabbedUntil[device.id] = nil }

    /// For a recording whose clock has stepped back, so that what is over stays over.
    package mutating func forgetPast() {
        if !isPaused { pausedUntil = nil }
        (backgroundUntil, grabbedUntil) = (backgroundUntil.filter { $1 == .max }, grabbedUntil.filter { $1 == .max })
    }

    // MARK: Questions

    package var isPaused: Bool { pausedUntil == .max }

    package func isInBackground(_ client: Client) -> Bool { backgroundUntil[client.uid] == .max }
    package func mayGrab(_ client: Client) -> Bool { client.seesAllTyping || grants.rights(of: client).mayGrab }

    /// - Parameter isForAlert: True for the alert on top, which gets what a grab takes from everyone else.
    package func clearance(of client: Client, on device: DeviceInfo, isForAlert: Bool = false) -> Clearance {
        var clearance = Clearance()
        clearance.seesTyping = client.seesAllTyping || device.group.map { client.groups.contains($0.id) } == true
        clearance.granted = grants.rights(of: client).keys
        if !isForAlert { clearance.hide(by: .grab, until: grabbedUntil[device.id]) }
        guard !device.isDedicated else { return clearance }
        clearance.hide(by: .pause, until: pausedUntil)
        clearance.hide(by: .background, until: backgroundUntil[client.uid])
        return clearance
    }

    /// Whether the client may see some typing key on some device.
    package func seesSomeTyping(_ client: Client) -> Bool {
        client.seesAllTyping || !deviceGroups.isDisjoint(with: client.groups) || !grants.rights(of: client).keys.isEmpty
    }

    /// Refuses a filter that asks for what the client could see on none of the devices that it selects.
    package func check(_ filter: EventFilter, for client: Client, among devices: [DeviceInfo]) throws(Refusal) {
        let missing = filter.typingKeys(under: classes).subtracting(grants.rights(of: client).keys)
        guard filter.isForLines || !missing.isEmpty, !client.seesAllTyping else { return }
        let selected = devices.filter { $0.identity.isSelected(by: filter.devices) }
        if selected.contains(where: { clearance(of: client, on: $0).seesTyping }) { return }
        // A device that is waited for may turn out to have one of the client's groups.
        if filter.devices.isEmpty ? !deviceGroups.isDisjoint(with: client.groups) : selected.isEmpty { return }
        throw Self.refusal(on: selected, grants: missing.map(\.shortName))
    }

    /// An alert's answer gives its keys away, grab or no grab, and a prompt's its typing.
    package func check(_ alert: AlertRequest, for client: Client, among devices: [DeviceInfo]) throws(Refusal) {
        guard !client.seesAllTyping else { return }
        let heard = devices.filter(alert.listens)
        if alert.field != nil {
            let hidden = heard.filter {
                alert.isAnswerable(on: $0, classes: classes) && !clearance(of: client, on: $0).seesTyping
            }
            guard hidden.isEmpty, !heard.isEmpty || !alert.devices.isEmpty else {
                throw Self.refusal(on: hidden, grants: [])
            }
        }
        let missing = alert.filter.typingKeys(under: classes).subtracting(grants.rights(of: client).keys)
        if !missing.isEmpty, !heard.contains(where: { clearance(of: client, on: $0).seesTyping }),
            !heard.isEmpty || alert.devices.isEmpty
        {
            throw Self.refusal(on: heard, grants: missing.map(\.shortName))
        }
        guard !alert.grabs || mayGrab(client) else { throw Self.grabRefusal }
    }

    package static var grabRefusal: Refusal { .notPermitted(group: Group.typing, grants: ["grab"]) }

    /// Names the devices' own group where that would do.
    package static func refusal(on devices: [DeviceInfo], grants: [String]) -> Refusal {
        let groups = Set(devices.map { $0.group?.name ?? Group.typing })
        return .notPermitted(group: groups.count == 1 ? groups.first ?? Group.typing : Group.typing, grants: grants)
    }
}
