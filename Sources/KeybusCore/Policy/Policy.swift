/// Who may see what, now. Subscribers, alerts, filters, `status` and the masking of recordings all ask this.
package struct Policy: Sendable {
    /// The classes of the keymap that the shared devices have.
    package var classes: KeyClasses
    package var grants: Grants = Grants()

    // Each of these is `.max` while it lasts, and afterwards the time at which it ended.
    private var pausedUntil: Microseconds?
    private var backgroundUntil: [UInt32: Microseconds] = [:]
    private var grabbedUntil: [UInt32: Microseconds] = [:]
    private var activeUser: UInt32?
    /// The devices that installed udev rules give a group, whether or not they are plugged in.
    package var announcedDevices: [ExpectedDevice] = []
    /// Every device so far that had a group, since one that is unplugged may come back.
    private var pastDevices: [ExpectedDevice] = []

    package init(classes: KeyClasses) { self.classes = classes }

    // MARK: Changes

    package mutating func setPaused(_ isOn: Bool, at time: Microseconds) {
        if isOn != isPaused { pausedUntil = isOn ? .max : time }
    }

    /// - Parameter users: Those who have a session on the seat.
    package mutating func setSeat(users: Set<UInt32>, active: UInt32?, at time: Microseconds) {
        activeUser = active.flatMap { users.contains($0) ? $0 : nil }
        backgroundUntil = backgroundUntil.mapValues { min($0, time) }
        for uid in users where uid != active && uid != 0 { backgroundUntil[uid] = .max }
    }

    /// An alert has taken the device's keys for itself, or has given them back.
    package mutating func setGrabbed(_ isOn: Bool, device: UInt32, at time: Microseconds) {
        if isOn != (grabbedUntil[device] == .max) { grabbedUntil[device] = isOn ? .max : time }
    }

    package mutating func remember(_ device: DeviceInfo) {
        guard let past = device.group.map({ ExpectedDevice(device.identity, group: $0) }) else { return }
        pastDevices = pastDevices.filter { $0 != past }.suffix(Limit.devices.value) + [past]
    }

    package mutating func forget(_ device: DeviceInfo) { grabbedUntil[device.id] = nil }

    /// Forgets the pauses and grabs that have ended. A recording whose clock steps back would otherwise fall into them
    /// again.
    package mutating func forgetPast() {
        if !isPaused { pausedUntil = nil }
        backgroundUntil = backgroundUntil.filter { $1 == .max }
        grabbedUntil = grabbedUntil.filter { $1 == .max }
    }

    // MARK: Questions

    package var isPaused: Bool { pausedUntil == .max }

    package func isInBackground(_ client: Client) -> Bool { backgroundUntil[client.uid] == .max }
    package func mayGrab(_ client: Client) -> Bool {
        client.seesAllTyping || grants.rights(of: client).privileges.contains(.grab)
    }

    /// Whether a grant lets the client prompt now. None does while its user's session is in the background.
    func mayPromptByGrant(_ client: Client) -> Bool {
        let privileges = grants.rights(of: client).privileges
        return (privileges.contains(.prompt) && activeUser == client.uid)
            || (privileges.contains(.promptUnattended) && !isInBackground(client))
    }

    /// Whether the client may keep this alert's grab.
    func mayGrab(_ client: Client, for alert: AlertRequest) -> Bool {
        mayGrab(client) || (alert.field != nil && mayPromptByGrant(client))
    }

    package func clearance(of client: Client, on device: DeviceInfo) -> Clearance {
        clearance(of: client, on: device, isForAlert: false, heedsPause: true)
    }

    /// What the alert on top gets of the device, which includes what its grab takes from everyone else.
    func clearance(of client: Client, on device: DeviceInfo, for alert: AlertRequest) -> Clearance {
        var clearance = clearance(of: client, on: device, isForAlert: true, heedsPause: true)
        if alert.field != nil, !device.isDedicated, mayPromptByGrant(client) { clearance.seesTyping = true }
        return clearance
    }

    private func clearance(of client: Client, on device: DeviceInfo, isForAlert: Bool, heedsPause: Bool) -> Clearance {
        var clearance = Clearance()
        clearance.seesTyping = client.seesAllTyping || device.group.map { client.groups.contains($0.id) } == true
        clearance.granted = grants.rights(of: client).keys
        if !isForAlert { clearance.hide(by: .grab, until: grabbedUntil[device.id]) }
        guard !device.isDedicated else { return clearance }
        if heedsPause { clearance.hide(by: .pause, until: pausedUntil) }
        clearance.hide(by: .background, until: backgroundUntil[client.uid])
        return clearance
    }

    /// What a subscriber with this filter gets of the device.
    package func clearance(of client: Client, on device: DeviceInfo, through filter: EventFilter) -> Clearance {
        var clearance = clearance(of: client, on: device, isForAlert: false, heedsPause: !filter.ignoresPause)
        if filter.isOnlyInFront, !device.isDedicated { clearance.hideEverything(until: backgroundUntil[client.uid]) }
        return clearance
    }

    func hasSession(_ client: Client) -> Bool { activeUser == client.uid || isInBackground(client) }

    var expectedDevices: [ExpectedDevice] { announcedDevices + pastDevices }

    /// Whether the client may see some typing key on some device.
    package func seesSomeTyping(_ client: Client) -> Bool {
        client.seesAllTyping || expectedDevices.contains { client.groups.contains($0.group.id) }
            || !grants.rights(of: client).keys.isEmpty
    }
}
