import KeybusCore

/// What a reader has found and its consumer has not yet taken. Items own no memory, so a batch is cheap to walk.
package final class RecordingBatch {
    package enum Item {
        case input(InputEvent)
        /// The items that follow are of this device of the file. The first is 0.
        case select(Int)
        /// The selected device is now the one at this index of `devices`.
        case describe(Int)
        /// An event that keybus has decoded before, at this index of `stored`.
        case stored(Int)
        /// Someone left events out here.
        case omission
    }

    package private(set) var items: [Item] = []
    package private(set) var devices: [RecordedDevice] = []
    package private(set) var stored: [Event] = []
    package var warnings: [Damage] = []
    /// True once the file is known to end in the middle of a line or an event.
    package private(set) var isCutOff: Bool = false
    private var causes: Set<String> = []

    package init() {}

    package func add(_ event: InputEvent) {
        if event.isRelevant { items.append(.input(event)) }
    }

    /// Adds events until there is none, with less work for each than `add` does.
    func addEach(_ next: () -> InputEvent?) {
        var items = exchange(&self.items, with: [])
        while let event = next() { if event.isRelevant { items.append(.input(event)) } }
        self.items = items
    }

    package func add(_ device: RecordedDevice) {
        items.append(.describe(devices.count))
        devices.append(device)
    }

    func add(stored event: Event) {
        items.append(.stored(stored.count))
        stored.append(event)
    }

    func select(_ device: Int) { items.append(.select(device)) }
    func addOmission() { items.append(.omission) }

    func warnOnce(_ cause: String, line: Int) {
        guard !causes.contains(cause) else { return }
        causes.insert(cause)
        warnings.append(Damage(line: line, cause))
    }

    func markCutOff(line: Int, unit: String = "line") {
        isCutOff = true
        warnings.append(Damage(line: line, "the last \(unit) is cut off, and was skipped"))
    }

    package func removeItems() {
        items.removeAll(keepingCapacity: true)
        devices.removeAll()
        stored.removeAll(keepingCapacity: true)
    }
}
