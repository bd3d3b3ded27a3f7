import KeybusCore
import KeybusInput

/// Writes the keys that have passed the filter to the twins, and repeats a chord that is held.
final class TwinWriter {
    private let timeline: Timeline
    private var twins: [(device: UInt32, twin: Twin)] = []
    private var packer: ChordPacker = ChordPacker()
    private lazy var repeatTimer: Timeline.Timer = timeline.timer { [unowned self] in
        packer.advance(to: timeline.now, emit: write)
        repeatTimer.deadline = packer.deadline
    }

    init(timeline: Timeline) {
        self.timeline = timeline
        // The timer is made now, since a key allocates nothing.
        repeatTimer.deadline = nil
    }

    func change(to list: BlockList) { packer.change(to: list, emit: write) }
    func add(_ twin: Twin, of device: UInt32, having codes: KeySet) {
        twins.append((device, twin))
        packer.add(device: device, having: codes, emit: write)
    }

    func remove(device: UInt32) {
        twins.removeAll { $0.device == device }
        packer.forget(device: device)
    }

    func send(_ event: Event) {
        guard packer.concerns(event.key) else { return write(event, endsFrame: true) }
        packer.receive(event) { write($0, endsFrame: $1) }
        repeatTimer.deadline = packer.deadline
    }

    private func write(_ event: Event, endsFrame: Bool) {
        twins.first { $0.device == event.device }?.twin.send(event, endsFrame: endsFrame)
    }
}
