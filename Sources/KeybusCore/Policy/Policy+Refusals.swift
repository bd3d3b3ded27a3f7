// A refusal only spares a client from waiting for keys that will never come. `Clearance` is what withholds them.

extension Policy {
    /// Refuses a filter that asks for what the client could see on none of the devices that it selects.
    package func check(_ filter: EventFilter, for client: Client, among devices: [DeviceInfo]) throws(Refusal) {
        let missing = missingKeys(of: filter, for: client)
        guard filter.needsTyping || !missing.isEmpty, !client.seesAllTyping else { return }
        let selected = devices.filter { filter.selects($0) }
        if selected.contains(where: { clearance(of: client, on: $0).seesTyping }) { return }
        let unplugged = expectedDevices.filter { expected in
            expected.mayBeSelected(by: filter.devices) && !devices.contains { $0.group == expected.group }
        }
        if unplugged.contains(where: { client.groups.contains($0.group.id) }) { return }
        // The device that the client waits for is not here yet, and may turn out to belong to one of the client's
        // groups.
        if selected.isEmpty, !filter.devices.isEmpty { return }
        // One scanner is enough for a reader of lines.
        let scannerGroup = filter.needsTyping ? selected.compactMap(\.group).first ?? unplugged.first?.group : nil
        throw refusal(of: client, group: scannerGroup?.name ?? Self.group(forAllOf: selected), keys: missing)
    }

    /// The same as a value.
    package func denial(of filter: EventFilter, for client: Client, among devices: [DeviceInfo]) -> Denial? {
        do { try check(filter, for: client, among: devices) } catch {
            if case .notPermitted(let denial) = error { return denial }
        }
        return nil
    }

    /// An alert's answer gives away which of its keys was pressed, grab or no grab. A prompt gives away its typing.
    package func check(_ alert: AlertRequest, for client: Client, among devices: [DeviceInfo]) throws(Refusal) {
        guard !client.seesAllTyping else { return }
        let heard = devices.filter(alert.listens)
        let waitsForDevice = heard.isEmpty && !alert.devices.isEmpty
        let hidden = heard.filter { !clearance(of: client, on: $0, for: alert).seesTyping }
        let grant: Grants.Privilege? = alert.grabs && !mayGrab(client, for: alert) ? .grab : nil
        if alert.field != nil, !waitsForDevice {
            let typists = hidden.filter { alert.isAnswerable(on: $0, classes: classes) }
            // A touch screen with no keyboard has no typing to give away, and its answerer gives the text.
            if !typists.isEmpty || (heard.isEmpty && !mayPromptByGrant(client)) {
                throw refusalOfPrompt(to: client, on: typists)
            }
        }
        let missing = missingKeys(of: alert.filter, for: client)
        if !missing.isEmpty, hidden.count == heard.count, !waitsForDevice {
            throw refusal(of: client, group: Self.group(forAllOf: heard), keys: missing, grant: grant)
        }
        if let grant { throw refusal(of: client, grant: grant) }
    }

    func refusalOfPrompt(to client: Client, on typists: [DeviceInfo]) -> Refusal {
        let group = Self.group(forAllOf: typists)
        guard group == Group.typing, !typists.contains(where: \.isDedicated) else {
            return refusal(of: client, group: group)
        }
        if client.systemUnit != nil, !hasSession(client) { return refusal(of: client, grant: .promptUnattended) }
        guard !grants.rights(of: client).privileges.isDisjoint(with: [.prompt, .promptUnattended]) else {
            return refusal(of: client, grant: .prompt)
        }
        let message =
            "The grant 'prompt' holds only while its user has the active session on the seat, and \(client.userName ?? "you") "
            + "has not. Log in at the machine itself. 'loginctl seat-status seat0' shows the sessions. "
            + "A user with no session there needs the grant 'prompt-unattended'."
        return .notPermitted(Denial(group: Group.typing, keys: [], grant: nil, message: message))
    }

    func refusal(of client: Client, group: String = Group.typing, keys: [KeyCode] = [], grant: Grants.Privilege? = nil)
        -> Refusal
    {
        .notPermitted(Denial(of: client, group: group, keys: keys.map(\.shortName), grant: grant))
    }

    private func missingKeys(of filter: EventFilter, for client: Client) -> [KeyCode] {
        Array(filter.typingKeys(under: classes).subtracting(grants.rights(of: client).keys))
    }

    /// The devices' own group if they all have the same one, and otherwise the group that sees all typing.
    private static func group(forAllOf devices: [DeviceInfo]) -> String {
        let groups = Set(devices.map { $0.group?.name ?? Group.typing })
        return groups.count == 1 ? groups.first ?? Group.typing : Group.typing
    }
}
