/// The way out from a program that grabs the keyboard again and again: hold Esc.
struct EscapeHatch {
    private static var holdTime: Microseconds { 3 * .second }
    private static var refusalTime: Microseconds { 60 * .second }

    private var held: DeviceKey?
    /// When Esc will have been held long enough. The count starts at the first grab during the hold, however brief that
    /// grab is.
    private(set) var deadline: Microseconds?
    private var refusesUntil: Microseconds = .min

    func refusesGrabs(at now: Microseconds) -> Bool { now < refusesUntil }

    mutating func follow(_ escape: Event) {
        if escape.kind == .down {
            held = DeviceKey(of: escape)
            deadline = nil
        }
        if escape.kind == .up, held == DeviceKey(of: escape) {
            held = nil
            deadline = nil
        }
    }

    mutating func startCounting(at now: Microseconds) {
        if held != nil { deadline = deadline ?? now + Self.holdTime }
    }

    /// Gives true once for each hold, at the moment when every grab must end.
    mutating func opens(at now: Microseconds) -> Bool {
        guard let due = deadline, due <= now else { return false }
        held = nil
        deadline = nil
        refusesUntil = now + Self.refusalTime
        return true
    }
}
