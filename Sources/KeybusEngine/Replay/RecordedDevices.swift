import KeybusCore
import KeybusInput
import KeybusRecording

/// Attaches a recording's devices to the router, and feeds each its own items.
final class RecordedDevices {
    private enum Source: Hashable {
        /// A device that the file describes, by its place in the file.
        case described(Int)
        /// A device in a file of records, by its id.
        case stored(UInt32)
    }

    private let router: Router
    private let modifiers: SharedModifiers
    private let options: PlaybackOptions
    /// For a recording that names no layout.
    private let usualKeymap: Keymap
    private var recordedLayout: LayoutNames?
    private var descriptions: [Source: RecordedDevice] = [:]
    private var decoders: [Source: Decoder] = [:]
    private var selected: Source = .described(0)
    private var current: Decoder?
    private var isCurrentUnwanted: Bool = false
    private var pendingScan: InputEvent?
    private var usedIDs: Set<UInt32> = []
    private var lastID: UInt32 = 0
    /// True once someone has asked for controls. Devices that have only controls are attached from then on, so that the
    /// other devices' ids don't depend on them.
    private var showsControls: Bool = false
    /// The first device that has used a control.
    private var userOfControls: DeviceIdentity?

    init(_ options: PlaybackOptions, keymap: Keymap, router: Router) throws(KeybusError) {
        self.options = options
        modifiers = try SharedModifiers(keymap)
        usualKeymap = keymap
        self.router = router
    }

    func select(_ index: Int) { select(.described(index)) }

    /// Takes a device's description. The same description again, as in a pair of files that both have it, means the
    /// same device.
    func describe(_ description: RecordedDevice) {
        let earlier = descriptions.updateValue(description, forKey: selected)
        if earlier?.identity != description.identity { detach(selected) }
        select(selected)
        // A header opens a new recording, and the last one may have ended with Ctrl and C down.
        current?.releaseAllKeys()
        if description.layout != recordedLayout, options.keepsStoredLayout { change(to: description.layout) }
        if isShown(description) { attachSelected() }
    }

    private func change(to names: LayoutNames?) {
        recordedLayout = names
        do throws(KeybusError) {
            let keymap = try names.map { names throws(KeybusError) in try Keymap(Layout(names, adjust: options.adjust))
            }
            try modifiers.change(to: keymap ?? usualKeymap)
        } catch {
            try? modifiers.change(to: usualKeymap)
            options.warn(
                "The recording's own layout is unknown here (\(names?.text.prefix(80) ?? "")), so its text may be wrong. "
                    + "Install that layout, or give the nearest with --layout.")
        }
        router.recordedKeymap = modifiers.translator.keymap
        router.changePolicy { $0.classes = modifiers.translator.keymap.classes }
        // A dedicated device has a keymap of its own, which it gets when it is attached.
        for (source, decoder) in inOrder where decoder.device.isDedicated { detach(source) }
        select(selected)
    }

    /// Takes the events that have the first one's time, up to the end of their frame, and gives them a new time.
    func acceptFrame(in items: [RecordingBatch.Item], from start: Int, at time: Microseconds) -> (
        end: Int, endsFrame: Bool
    ) {
        // The device is looked up once for the frame, or for each event until one of them has attached it.
        guard let decoder = current else {
            return eachEvent(in: items, from: start, at: time) { input in
                if let current { current.accept(input) } else if !isCurrentUnwanted { acceptFirst(input) }
            }
        }
        return eachEvent(in: items, from: start, at: time) { decoder.accept($0) }
    }

    private func eachEvent(
        in items: [RecordingBatch.Item], from start: Int, at time: Microseconds, accept: (InputEvent) -> Void
    ) -> (end: Int, endsFrame: Bool) {
        var (index, fileTime) = (start, Microseconds?.none)
        while index < items.count, case .input(var input) = items[index], input.time == fileTime ?? input.time {
            fileTime = input.time
            input.time = time
            index += 1
            if input.type == 2 || input.type == 5 || (input.code >= 0x100 && input.isKeyOrButton) {
                rememberControl(KeyCode(type: input.type, code: input.code))
            }
            accept(input)
            if input.endsFrame { return (index, true) }
        }
        return (index, false)
    }

    func accept(stored event: Event) {
        guard event.device != 0 || event.kind != .lost else { return router.lose(event, slot: nil) }
        introduce(storedDevice: event.device)
        if event.key.isControl { rememberControl(event.key) }
        current?.accept(stored: event, keepsMeaning: options.keepsStoredMeaning)
    }

    func introduce(storedDevice id: UInt32) {
        if selected != .stored(id) { select(.stored(id)) }
        attachSelected()
    }

    /// Attaches the device of a file that has no description.
    func introduceUndescribed() {
        if descriptions[selected] == nil { attachSelected() }
    }

    func markOmission() { current?.lose(at: router.now, stillHeld: KeySet()) }

    /// Decodes what a file left without the end of its frame.
    func endFrames() {
        for (_, decoder) in inOrder { decoder.endFrame() }
    }

    func releaseAllKeys() {
        endFrames()
        for (_, decoder) in inOrder { decoder.releaseAllKeys() }
    }

    var all: [Decoder] { inOrder.map(\.value) }

    var skippedNodes: [NodeReport] {
        userOfControls.map {
            [NodeReport(identity: $0, reason: .noKeys, advice: NodeReport.controlsAdvice, hasControls: true)]
        } ?? []
    }

    func follow(_ demand: Demand) {
        if demand.wantsControls { showControls() }
        for (_, decoder) in inOrder {
            decoder.follow(demand, at: router.now)
        }
    }

    func showControls() {
        guard !showsControls else { return }
        showsControls = true
        let earlier = selected
        for index in 0..<Limit.devices.value where descriptions[.described(index)].map(isShown) == true {
            select(index)
            attachSelected()
        }
        select(earlier)
    }

    private func isShown(_ description: RecordedDevice) -> Bool {
        description.hasKeys != false || (showsControls && description.codes?.readable.hasControls == true)
    }

    private func rememberControl(_ key: KeyCode?) {
        guard userOfControls == nil, let key, key.isControl,
            !KeySet.axes[key] || descriptions[selected]?.codes?.readable[key] == true
        else { return }
        userOfControls = (descriptions[selected] ?? RecordedDevice()).identity
    }

    /// The codes that are read of a device. A description may have been cut short, so it counts as a pointer only if it
    /// lists both axes.
    private func codes(of description: RecordedDevice, hasUsedKey: Bool) -> KeySet {
        guard let listed = description.codes else { return KeySet.everything.readable }
        let controls = KeySet.axes.subtracting(listed).isEmpty ? KeySet.controls.readable : .controls
        return listed.hasKeys
            ? listed.intersection(.keys).union(controls) : hasUsedKey ? controls.union(.keys) : listed.readable
    }

    func detachAll() {
        for (source, _) in inOrder { detach(source) }
        descriptions = [:]
        select(0)
    }

    private var inOrder: [(key: Source, value: Decoder)] { decoders.sorted { $0.value.device.id < $1.value.device.id } }

    /// A description that lists no key may have been cut short, so a key's event makes it a device after all.
    private func acceptFirst(_ input: InputEvent) {
        if input.isScan { pendingScan = input }
        guard descriptions[selected]?.hasKeys != false || (input.isKeyOrButton && input.key.isKey) else { return }
        attachSelected(hasUsedKey: true)
        let scan = pendingScan.take()
        if let scan, scan.time == input.time { current?.accept(scan) }
        current?.accept(input)
    }

    private func select(_ source: Source) {
        selected = source
        current = decoders[source]
        isCurrentUnwanted = false
    }

    private func attachSelected(hasUsedKey: Bool = false) {
        guard current == nil, !isCurrentUnwanted else { return }
        let description = descriptions[selected] ?? RecordedDevice()
        isCurrentUnwanted = !description.identity.isSelected(by: options.selection)
        guard !isCurrentUnwanted else { return }
        // Records don't say when a device went, and a long file may name more than the limit.
        if decoders.count == Limit.devices.value, let oldest = inOrder.first { detach(oldest.key) }
        let own =
            description.identity.matches(options.dedicated)
            ? try? SharedModifiers(modifiers.translator.keymap.forDedicatedDevices()) : nil
        var setup = DeviceInfo.Setup(isDedicated: own != nil)
        if case .text = options.inputs.first { setup.isScripted = true }
        let device = DeviceInfo(
            id: newID(), identity: description.identity, setup: setup,
            codes: codes(of: description, hasUsedKey: hasUsedKey))
        current = try? Decoder(device, modifiers: own ?? modifiers, router: router)
        decoders[selected] = current
        for lock in [Modifiers.capsLock, .numLock] where description.locks.contains(lock) {
            current?.follow(lock, isOn: true)
        }
    }

    /// Records keep their ids where those are free.
    private func newID() -> UInt32 {
        if case .stored(let id) = selected, id > lastID, !usedIDs.contains(id) {
            usedIDs.insert(id)
            return id
        }
        lastID &+= 1
        while usedIDs.contains(lastID) {
            usedIDs.remove(lastID)
            lastID &+= 1
        }
        return lastID
    }

    private func detach(_ source: Source) {
        decoders.removeValue(forKey: source)?.detach()
    }
}
