/// The way out from a program that grabs the keyboard again and again: hold Esc.
struct EscapeHatch {
    private static var holdTime: Microseconds { 3 * .second }
    private static var refusalTime: Microseconds { 60 * .second }

    private var held: DeviceKey?
    /// When the hold will have lasted long enough. It counts from the first grab that it meets, however brief.
    private(set) var deadline: Microseconds?
    private var refusesUntil: Microseconds = .min

    func refusesGrabs(at now: Microseconds) -> Bool { now < refusesUntil }

    mutating func note(_ escape: Event) {
        if escape.kind == .down { (held, deadline) = (DeviceKey(of: escape), nil) }
        if escape.kind == .up, held == DeviceKey(of: escape) { (held, deadline) = (nil, nil) }
    }

    mutating func noteGrab(at now: Microseconds) {
        if held != nil { deadline = deadline ?? now + Self.holdTime }
    }

    /// True once, when every grab must end.
    mutating func opens(at now: Microseconds) -> Bool {
        guard let due = deadline, due <= now else { return false }
        (held, deadline, refusesUntil) = (nil, nil, now + Self.refusalTime)
        return true
    }
}
