import KeybusCore

/// Ties a recording's clock to real time, from the moment that it is first asked.
struct Pace {
    let speed: Double
    private var anchor: (real: Microseconds, clock: Microseconds)?

    init(speed: Double) { self.speed = speed }

    /// The real time at which the recording's clock, now at `clock`, reaches the target.
    mutating func due(_ target: Microseconds, from clock: Microseconds, now: Microseconds) -> Microseconds {
        let anchor = anchor ?? (now, clock)
        self.anchor = anchor
        return anchor.real + Microseconds(min(Double(target - anchor.clock) / speed, Double(Microseconds.latest)))
    }

    /// Where the recording's clock stands at this real time, on its way to the target.
    func clock(at now: Microseconds) -> Microseconds? {
        anchor.map { $0.clock + Microseconds(Double(now - $0.real) * speed) }
    }

    mutating func reset() { anchor = nil }
}
