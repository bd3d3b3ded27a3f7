import Glibc
import KeybusCore
import KeybusInput
import KeybusRecording
import KeybusSystem

/// What to play, and how to read it.
package struct PlaybackOptions {
    package let inputs: [RecordingInput]
    package var selection: [String] = []
    package var dedicated: [String] = []
    /// False where a layout was asked for, which then applies to keybus records too.
    package var keepsStoredMeaning: Bool = true
    /// Set where a recording's own layout holds though a variant or options were asked for. It applies those.
    package var adjust: ((inout Layout) -> Void)?
    var keepsStoredLayout: Bool { keepsStoredMeaning || adjust != nil }
    package var warn: (String) -> Void = { _ in }

    package init(_ inputs: [RecordingInput]) { self.inputs = inputs }
}

/// A place in a list of recordings. It feeds their items to the decoders, as far as a player lets it.
final class Playback {
    let devices: RecordedDevices
    private let router: Router
    private var files: RecordingFiles
    private var place: Place = Place()
    private var inputWatch: EventLoop.Watch?

    private struct Place {
        var index: Int = 0
        var isAtFrameStart: Bool = true
        var isAtFileStart: Bool = false
        /// Added to the times of a file that starts before the one ahead of it ended.
        var shift: Microseconds = 0
        var eventTime: Microseconds = 0
        /// Where that event lies on a clock that never runs back, even where the file's times do.
        var clock: Microseconds = 0

        /// Moves on to an event's time, if the player allows it. Gives whether it did.
        mutating func reach(
            _ fileTime: Microseconds, isLoss: Bool, _ devices: RecordedDevices, _ router: Router,
            if mayReach: (Microseconds, _ isLoss: Bool) -> Bool
        ) -> Bool {
            if isAtFileStart {
                isAtFileStart = false
                // A file whose times go back is a new recording, so the held keys are released. If the times run on,
                // the files may be pieces of one recording.
                if fileTime + shift < eventTime { devices.releaseAllKeys() }
                shift = max(0, eventTime - fileTime)
            }
            let time = min(fileTime + shift, .latest)
            guard isAtFrameStart || time != eventTime else { return true }
            let next = min(clock + max(0, time - eventTime), 2 * .latest)
            // A batch is played in one turn of the loop, and a grab may begin or end within it.
            if router.hasNewDemand { router.publishDemand(to: devices.follow) }
            guard mayReach(next, isLoss) else { return false }
            eventTime = time
            clock = next
            router.advance(recordingTime: time)
            return true
        }
    }

    /// Reads up to the first event, so that the devices are there and a file that is no recording fails at once.
    init(_ options: PlaybackOptions, keymap: Keymap, router: Router) throws(KeybusError) {
        self.router = router
        devices = try RecordedDevices(options, keymap: keymap, router: router)
        files = try RecordingFiles(options.inputs, warn: options.warn)
        try cue()
    }

    var clock: Microseconds { place.clock }
    var isCutOff: Bool { files.batch.isCutOff }

    /// Plays what has been read, and says whether it got through all of that.
    /// - Parameter mayReach: Is asked ahead of each frame, with that frame's time on `clock`, and whether it is a loss.
    func play(mayReach: (Microseconds, _ isLoss: Bool) -> Bool) -> Bool {
        var place = place
        defer { self.place = place }
        return Self.play(files.batch.items, of: files.batch, from: &place, to: devices, router, mayReach: mayReach)
    }

    /// This is static and takes all that it needs as parameters, since a property would be checked and retained for
    /// each frame.
    private static func play(
        _ items: [RecordingBatch.Item], of batch: RecordingBatch, from place: inout Place, to devices: RecordedDevices,
        _ router: Router, mayReach: (Microseconds, _ isLoss: Bool) -> Bool
    ) -> Bool {
        while place.index < items.count {
            switch items[place.index] {
            case .input(let event):
                guard place.reach(event.time, isLoss: event.isOverflow, devices, router, if: mayReach) else {
                    return false
                }
                (place.index, place.isAtFrameStart) = devices.acceptFrame(
                    in: items, from: place.index, at: place.eventTime)
                continue
            case .stored(let index):
                var event = batch.stored[index]
                guard place.reach(event.time, isLoss: event.kind == .lost, devices, router, if: mayReach) else {
                    return false
                }
                event.time = place.eventTime
                devices.accept(stored: event)
            case let item: applyUntimed(item, described: batch.devices, to: devices)
            }
            place.index += 1
        }
        return true
    }

    /// Reads on. False at the end of the last file.
    /// - Parameter resume: Runs when there is something to play, which with a pipe may be much later.
    func refill(on loop: EventLoop, then resume: @escaping () -> Void) throws(KeybusError) -> Bool {
        inputWatch = nil
        switch try files.advance() {
        case .ended: return false
        case .read(let startsFile):
            place.index = 0
            if startsFile {
                devices.endFrames()
                devices.select(0)
                place.isAtFileStart = true
                place.isAtFrameStart = true
            }
            // A turn of the loop between batches lets signals and clients in.
            loop.soon(resume)
        case .waiting(let descriptor):
            inputWatch = try attempting("wait for the recording") { () throws(SystemFailure) in
                try loop.watch(descriptor, for: .readable) { [unowned self] _ in
                    loop.soon(resume)
                    // A player that has stopped reads nothing, and the unread input would keep the loop spinning.
                    inputWatch = nil
                }
            }
        }
        return true
    }

    private static func applyUntimed(
        _ item: RecordingBatch.Item, described descriptions: [RecordedDevice], to devices: RecordedDevices
    ) {
        switch item {
        case .select(let index): devices.select(index)
        case .describe(let index): devices.describe(descriptions[index])
        case .omission: devices.markOmission()
        case .input, .stored: break
        }
    }

    private func cue() throws(KeybusError) {
        // The descriptions wait until the first event has shown the time at which their devices are attached.
        var opening: [(item: RecordingBatch.Item, devices: [RecordedDevice])] = []
        var first: (time: Microseconds, stored: Event?)?
        search: while first == nil {
            guard place.index < files.batch.items.count else {
                switch try files.advance() {
                case .ended: break search
                case .waiting(let descriptor): _ = isReady(descriptor, for: POLLIN, within: .latest)
                case .read: place.index = 0
                }
                continue
            }
            switch files.batch.items[place.index] {
            case .input(let event): first = (event.time, nil)
            case .stored(let index): first = (files.batch.stored[index].time, files.batch.stored[index])
            case let item:
                opening.append((item, files.batch.devices))
                place.index += 1
            }
        }
        let start = first?.time ?? 0
        place.eventTime = start
        place.clock = start
        router.advance(recordingTime: start)
        for (item, descriptions) in opening { Self.applyUntimed(item, described: descriptions, to: devices) }
        if let stored = first?.stored {
            if stored.device != 0 { devices.introduce(storedDevice: stored.device) }
        } else if first != nil {
            devices.introduceUndescribed()
        }
    }
}
