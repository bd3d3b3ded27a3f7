/// Who may see what, now. Subscribers, alerts, filters, `status` and the masking of recordings all ask this.
package struct Policy: Sendable {
    /// The classes of the keymap that the shared devices have.
    package var classes: KeyClasses
    /// `.max` during a pause, and afterwards the time at which it ended.
    private var pausedUntil: Microseconds = .min
    /// The groups of every device so far, since one that is unplugged may come back.
    private var deviceGroups: Set<UInt32> = []

    package init(classes: KeyClasses) { self.classes = classes }

    package var isPaused: Bool { pausedUntil == .max }

    package mutating func setPaused(_ isOn: Bool, at time: Microseconds) {
        if isOn != isPaused { pausedUntil = isOn ? .max : time }
    }

    package mutating func note(_ device: DeviceInfo) {
        if let group = device.group { deviceGroups.insert(group.id) }
    }

    /// For a recording whose clock has stepped back, so that what is over stays over.
    package mutating func forgetPast() {
        if !isPaused { pausedUntil = .min }
    }

    package func clearance(of client: Client, on device: DeviceInfo) -> Clearance {
        var clearance = Clearance()
        clearance.seesTyping = client.seesAllTyping || device.group.map { client.groups.contains($0.id) } == true
        if !device.isDedicated { clearance.typingHiddenUntil = pausedUntil }
        return clearance
    }

    /// Whether the client may see typing on any device at all.
    package func seesSomeTyping(_ client: Client) -> Bool {
        client.seesAllTyping || !deviceGroups.isDisjoint(with: client.groups)
    }

    /// Refuses a filter that asks for what the client could see on none of the devices that it selects.
    package func check(_ filter: EventFilter, for client: Client, among devices: [DeviceInfo]) throws(Refusal) {
        let asksForTyping =
            filter.isForLines || filter.presses.contains { classes.classify($0.key, inShortcut: $0.inShortcut) == .typing }
        guard asksForTyping, !client.seesAllTyping else { return }
        let selected = devices.filter { $0.identity.isSelected(by: filter.devices) }
        if selected.contains(where: { clearance(of: client, on: $0).seesTyping }) { return }
        // A device that is waited for may turn out to have one of the client's groups.
        if filter.devices.isEmpty ? seesSomeTyping(client) : selected.isEmpty { return }
        let groups = Set(selected.map { $0.group?.name ?? Group.typing })
        throw .notPermitted(group: groups.count == 1 ? groups.first ?? Group.typing : Group.typing)
    }
}
