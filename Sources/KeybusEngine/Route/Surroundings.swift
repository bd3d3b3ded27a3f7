import KeybusCore

/// The policy, the devices and the clock as they stand. The router writes this, and the stages only read it.
final class Surroundings {
    let timeline: Timeline
    var policy: Policy
    /// Indexed by slot.
    var states: [DeviceState?] = []
    /// The recording's time, while one is the source. Live events are on the timeline's own clock.
    var recordingTime: Microseconds?

    init(policy: Policy, timeline: Timeline) {
        self.policy = policy
        self.timeline = timeline
    }

    /// The time on the stream's clock.
    var now: Microseconds { recordingTime ?? timeline.now }
    var devices: [DeviceInfo] { slots.compactMap { states[$0]?.info } }

    /// The slots in use, by the age of their devices.
    var slots: [Int] {
        states.indices.filter { states[$0] != nil }.sorted { (states[$0]?.info.id ?? 0) < (states[$1]?.info.id ?? 0) }
    }

    /// Converts a time on the stream's clock to the timeline's. A recording's clock has another origin, so only its
    /// distance from now carries over.
    func timelineTime(of time: Microseconds) -> Microseconds { recordingTime.map { timeline.now + time - $0 } ?? time }
}
