import KeybusCore
import KeybusRecording

/// Attaches a recording's devices to the hub, and feeds each its own items.
final class RecordedDevices {
    private enum Source: Hashable {
        /// By its place in the file.
        case described(Int)
        /// By its id in a file of records.
        case stored(UInt32)
    }

    private let hub: Hub
    private let keepsStoredMeaning: Bool
    private let selection: [String]
    private let dedicated: [String]
    private var descriptions: [Source: RecordedDevice] = [:]
    private var decoders: [Source: Decoder] = [:]
    private var selected: Source = .described(0)
    @exclusivity(unchecked) private var current: Decoder?
    @exclusivity(unchecked) private var isCurrentUnwanted: Bool = false
    private var pendingScan: InputEvent?
    private var usedIDs: Set<UInt32> = []
    private var lastID: UInt32 = 0

    init(hub: Hub, options: Player.Options) {
        self.hub = hub
        (keepsStoredMeaning, selection, dedicated) = (options.keepsStoredMeaning, options.selection, options.dedicated)
    }

    func select(_ index: Int) { select(.described(index)) }

    /// The same description again, as in a pair of files that both have it, is the same device.
    func describe(_ description: RecordedDevice) {
        if descriptions.updateValue(description, forKey: selected)?.identity != description.identity {
            detach(selected)
        }
        select(selected)
        // A header opens a new recording, and the last one may have ended with Ctrl and C down.
        current?.releaseAllKeys(at: hub.now)
        if description.hasKeys != false { attachSelected() }
    }

    @inline(__always) func accept(_ input: InputEvent) {
        if let current { current.accept(input) } else if !isCurrentUnwanted { acceptFirst(input) }
    }

    func accept(stored event: Event) {
        guard event.device != 0 || event.kind.isKey else { return hub.publish(loss: event, from: nil) }
        introduce(storedDevice: event.device)
        guard let current else { return }
        guard event.kind == .lost else { return current.accept(stored: event, keepsMeaning: keepsStoredMeaning) }
        hub.publish(loss: Event(.lost, time: event.time, device: current.device.id, count: event.count), from: current)
    }

    func introduce(storedDevice id: UInt32) {
        if selected != .stored(id) { select(.stored(id)) }
        attachSelected()
    }

    /// Attaches the device of a file that has no description.
    func introduceUndescribed() {
        if descriptions[selected] == nil { attachSelected() }
    }

    func noteOmission() { current?.lose(at: hub.now, stillHeld: KeySet()) }

    /// Decodes what a file left without the end of its frame.
    func endFrames() {
        for (_, decoder) in inOrder { decoder.endFrame() }
    }

    func detachAll() {
        for (source, _) in inOrder { detach(source) }
        descriptions = [:]
        select(0)
    }

    private var inOrder: [(key: Source, value: Decoder)] { decoders.sorted { $0.value.device.id < $1.value.device.id } }

    /// A description that lists no key may have been cut short, so a key's event makes it a device after all.
    @inline(never) private func acceptFirst(_ input: InputEvent) {
        if input.isScan { pendingScan = input }
        guard descriptions[selected]?.hasKeys != false || (input.isKeyOrButton && input.key.isKey) else { return }
        attachSelected()
        if let scan = pendingScan.take(), scan.time == input.time { current?.accept(scan) }
        current?.accept(input)
    }

    private func select(_ source: Source) { (selected, current, isCurrentUnwanted) = (source, decoders[source], false) }

    private func attachSelected() {
        guard current == nil, !isCurrentUnwanted else { return }
        let description = descriptions[selected] ?? RecordedDevice()
        isCurrentUnwanted = !description.identity.isSelected(by: selection)
        guard !isCurrentUnwanted else { return }
        // Records don't say when a device went, and a long file may name more than the limit.
        if decoders.count == Limit.devices.value, let oldest = inOrder.first { detach(oldest.key) }
        let seat = description.identity.matches(dedicated) ? try? Seat(hub.keymap) : nil
        current = try? hub.attach(
            DeviceInfo(id: newID(), identity: description.identity, isDedicated: seat != nil), ownSeat: seat)
        decoders[selected] = current
        for lock in [Modifiers.capsLock, .numLock] where description.locks.contains(lock) {
            current?.follow(lock, isOn: true)
        }
    }

    /// Records keep their ids where those are free.
    private func newID() -> UInt32 {
        if case .stored(let id) = selected, id > lastID, usedIDs.insert(id).inserted { return id }
        repeat { lastID &+= 1 } while usedIDs.remove(lastID) != nil
        return lastID
    }

    private func detach(_ source: Source) {
        if let decoder = decoders.removeValue(forKey: source) { hub.detach(decoder) }
    }
}
