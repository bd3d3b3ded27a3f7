import KeybusCore
import KeybusInput

/// What the service does for a dedicated device as its host: it keeps the locks, answers them with the LEDs, and remembers
/// what the device has shown of itself.
package final class ScannerHost {
    /// Runs whenever a repair has changed Caps Lock. Nil for a device whose LED can't be set.
    package var showLocks: (() -> Void)?
    private(set) var hasPressedCapsLock: Bool = false
    private let device: DeviceInfo
    private let request: LineRequest
    private let translator: KeyTranslator
    private var capsLock: CapsLockMemory
    private var layout: LayoutEvidence
    /// The lock key whose last press turns its lock off. The layout does that only at the release.
    private var unlocking: KeyCode?
    private var lastCharacter: Microseconds?
    /// The lock was repaired only when the next key had come, so the device has typed that under the old LED.
    private var hasLateRepair: Bool = false
    /// The LED must be right before the next scan begins, so a device that uses Caps Lock has its rests timed.
    private var restTimer: Timeline.Timer?
    private let timeline: Timeline?
    /// When a scanner that has waited for its LED will go on. Its silence until then is the service's doing, and no break.
    private var answerWindow: ClosedRange<Microseconds>?

    /// - Parameter timeline: Nil for a recording, whose clock the timers don't follow.
    init(of device: DeviceInfo, under request: LineRequest, translator: KeyTranslator, timeline: Timeline?) {
        self.device = device
        self.request = request
        self.translator = translator
        self.timeline = timeline
        capsLock = CapsLockMemory(of: device, under: request)
        layout = LayoutEvidence(of: device)
        restTimer = timeline?.timer { [unowned self] in rest() }
    }

    package var locks: Modifiers { translator.flags.intersection(.locks) }
    var isCapsLockUnknown: Bool { capsLock.isUnknown }
    var led: CapsLockLED? {
        get { capsLock.led }
        set { capsLock.led = newValue }
    }

    /// Call this ahead of spelling a down.
    @inline(never) func prepareForPress(of key: KeyCode, at time: Microseconds) {
        defer { if let lock = key.lock { unlocking = locks.contains(lock) ? key : nil } }
        let isAnswered = key != .capsLock && answerWindow?.contains(time) == true
        guard let deadline = capsLock.deadline, deadline <= time, !isAnswered else { return }
        let wasOn = isCapsLockOn
        rest()
        hasLateRepair = showLocks != nil && wasOn != isCapsLockOn
    }

    /// Takes a down that has been spelt, and marks it with what is known.
    @inline(never) func follow(_ down: inout Event) {
        if let lastCharacter, (0...ScanPace.slowestGap).contains(down.time - lastCharacter),
            !down.marks.contains(.endsLine)
        {
            // A scanner sends Ctrl, Alt and F keys in place of characters, so they tell what it has scanned.
            down.keyClass = .typing
            down.marks.insert(.isInScan)
        }
        if down.key.isCharacterKey, !down.isShortcut || down.marks.contains(.isInScan) { lastCharacter = down.time }
        layout.follow(down, under: request)
        if layout.showsOtherLayout { down.marks.insert(.hasOtherLayout) }
        if down.key == .capsLock { hasPressedCapsLock = true }
        guard down.key.physicalFlag.isEmpty else { return }
        let (isOn, isInDoubt) = capsLock.follow(down, isOn: isCapsLockOn, isUnlocking: unlocking != nil)
        if hasLateRepair { capsLock.doubtLine() }
        if isInDoubt || hasLateRepair { down.marks.insert(.isCaseInDoubt) }
        hasLateRepair = false
        translator.set(.capsLock, isOn: isOn)
        expectAnswer()
        timeRest()
    }

    /// - Parameter lastKey: The last key that was lost, if that is known.
    @inline(never) func lose(endingWith lastKey: KeyCode?, at time: Microseconds) {
        answerWindow = nil
        set(capsLock: capsLock.lose(endingWith: lastKey, at: time, isOn: isCapsLockOn))
        timeRest()
    }

    func mayHaveMissedKeys(until time: Microseconds) { capsLock.mayHaveMissedKeys(until: time) }

    /// Gives a device whose Caps Lock is unknown a fresh start, as a replug does.
    func forgetUnknownCapsLock() {
        guard capsLock.isUnknown else { return }
        led = exchange(&capsLock, with: CapsLockMemory(of: device, under: request)).led
        set(capsLock: false)
    }

    /// The device is read in another layout from now on.
    func forgetLayout() { layout = LayoutEvidence(of: device) }

    func fill(_ checkpoint: inout SavedDevice.Checkpoint) {
        let isUnlocking = unlocking.map { checkpoint.held[$0] } == true
        checkpoint.locks = locks.subtracting(isUnlocking ? unlocking?.lock ?? [] : [])
        checkpoint.capsLockMemory = capsLock.words
        checkpoint.showsOtherLayout = layout.showsOtherLayout
    }

    func resume(from checkpoint: SavedDevice.Checkpoint) {
        for lock in [Modifiers.capsLock, .numLock] { translator.set(lock, isOn: checkpoint.locks.contains(lock)) }
        capsLock.restore(from: checkpoint.capsLockMemory)
        layout.showsOtherLayout = checkpoint.showsOtherLayout
        expectAnswer()
        timeRest()
    }

    private var isCapsLockOn: Bool { translator.flags.contains(.capsLock) }

    private func rest() {
        guard capsLock.deadline != nil else { return }
        set(capsLock: capsLock.rest(isOn: isCapsLockOn))
    }

    private func expectAnswer() {
        let now = capsLock.mayAwaitLED ? timeline?.now : nil
        answerWindow = now.map { $0...$0 + ScanPace.shortestRescan }
    }

    private func timeRest() {
        guard hasPressedCapsLock || isCapsLockOn else { return }
        restTimer?.deadline = capsLock.deadline.map { max($0, answerWindow?.upperBound ?? $0) }
    }

    private func set(capsLock isOn: Bool) {
        guard isOn != isCapsLockOn else { return }
        translator.set(.capsLock, isOn: isOn)
        showLocks?()
    }
}

extension KeyCode {
    var lock: Modifiers? { self == .capsLock ? .capsLock : self == .numLock ? .numLock : nil }
}
