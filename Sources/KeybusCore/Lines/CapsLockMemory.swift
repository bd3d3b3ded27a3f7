/// Keeps a dedicated device's Caps Lock right when keys are lost or a scan breaks off.
///
/// Some scanners make capitals by toggling Caps Lock. If one toggle is lost, every later code would have its case swapped.
/// So after such a fault the lock goes to the state in which this device has always rested behind a whole scan.
///
/// Its readers may end their lines in a way that the device's settings don't name. So it learns how this device ends a scan,
/// and takes a scan for broken only if it ends in a lesser way than that.
package struct CapsLockMemory {
    /// How a run of keys ends, from the least telling way to the most.
    private enum Ending: UInt64, Comparable {
        case silence
        /// A key that is no character, such as Tab or F12.
        case otherKey
        /// What the device's settings take for the end of a line.
        case end

        static func < (left: Ending, right: Ending) -> Bool { left.rawValue < right.rawValue }
    }

    private struct Facts: OptionSet {
        let rawValue: UInt32

        // What has been learnt of the device.
        static var restsOff: Facts { Facts(rawValue: 1 << 0) }
        static var restsOn: Facts { Facts(rawValue: 1 << 1) }
        /// It has rested in both states, and a fault has come since.
        static var isUnknown: Facts { Facts(rawValue: 1 << 2) }
        /// How it has rested behind the last scan. That is learnt only with the next line, since a suffix may come late.
        static var restedOff: Facts { Facts(rawValue: 1 << 3) }
        static var restedOn: Facts { Facts(rawValue: 1 << 4) }

        // The line that is under way, or the last one.
        static var isOver: Facts { Facts(rawValue: 1 << 5) }
        static var isResting: Facts { Facts(rawValue: 1 << 6) }
        static var hasCharacters: Facts { Facts(rawValue: 1 << 7) }
        static var hasScan: Facts { Facts(rawValue: 1 << 8) }
        /// The last line was a scan with no suffix.
        static var followsBareScan: Facts { Facts(rawValue: 1 << 9) }
        /// A toggle of it may be missing.
        static var isDamaged: Facts { Facts(rawValue: 1 << 10) }
        /// It may have begun with the lock in the wrong state.
        static var isInDoubt: Facts { Facts(rawValue: 1 << 11) }
        static var hasRestedSinceEnd: Facts { Facts(rawValue: 1 << 12) }
        static var hasToggledSinceEnd: Facts { Facts(rawValue: 1 << 13) }
        static var wasOnAtLineStart: Facts { Facts(rawValue: 1 << 14) }
        static var wasOnAtLastRest: Facts { Facts(rawValue: 1 << 15) }
        static var wasLastPressToggle: Facts { Facts(rawValue: 1 << 16) }
        /// It has fallen silent behind a toggle, and its LED has been wrong at every press since.
        static var hasWaitedInVain: Facts { Facts(rawValue: 1 << 17) }

        subscript(fact: Facts) -> Bool {
            get { contains(fact) }
            set { if newValue { formUnion(fact) } else { subtract(fact) } }
        }
    }

    /// Nil where nobody answers the device's Caps Lock with its LED.
    package var led: CapsLockLED?
    private let request: LineRequest
    private var facts: Facts = [.isOver, .isResting]
    private var usualEnding: Ending
    /// How the line would end if the device fell silent now.
    private var ending: Ending = .end
    /// How the keys ahead of the last rest ended.
    private var earlierEnding: Ending = .end
    private var lastPress: Microseconds = 0
    private var endTime: Microseconds = 0
    /// A line that begins up to this time may lack its start.
    private var mayLackStartUntil: Microseconds = .min
    private var pace: ScanPace
    private var scanPace: Microseconds = 0

    package init(of device: DeviceInfo, under request: LineRequest) {
        self.request = request
        usualEnding = request.hasUsualEnds ? .silence : .end
        pace = ScanPace(of: device)
    }

    /// True from a fault that can't be repaired.
    package var isUnknown: Bool { facts[.isUnknown] }

    /// Whether its line has begun with Caps Lock, and has nothing else yet.
    package var mayAwaitLED: Bool { facts.isDisjoint(with: [.isOver, .isResting, .hasCharacters]) }

    /// When the silence since the last press will count as a rest.
    package var deadline: Microseconds? {
        guard !facts[.isResting] else { return nil }
        if facts[.isOver] { return lastPress + max(ScanPace.slowestGap, 2 * scanPace) + 1 }
        // A scanner that has pressed Caps Lock may wait for the LED before it types.
        return lastPress
            + max(request.longestStall(atPace: scanPace), facts[.hasCharacters] ? 0 : ScanPace.shortestRescan) + 1
    }

    /// The deadline has passed. This gives the state that the lock must have now.
    package mutating func rest(isOn: Bool) -> Bool {
        facts.formUnion([.isResting, .hasRestedSinceEnd])
        if !facts[.isOver] {
            if request.gap != nil { ending = .end }
            judge(ending)
            facts[.isOver] = ending == .end || (facts[.hasScan] && ending >= usualEnding)
            if !facts[.isOver] { earlierEnding = ending }
        }
        let state = facts[.isDamaged] ? repair(isOn) : isOn
        if facts[.isOver], facts[.hasScan], !facts[.isDamaged] {
            (facts[.restedOn], facts[.restedOff]) = (state, !state)
        }
        // Nothing shows that this device is a scanner, and a person must be free to use the lock.
        if !facts[.hasScan], usualEnding == .silence, restingStates.isEmpty { facts[.isDamaged] = false }
        if facts[.isOver], ending > .silence { facts[.wasOnAtLineStart] = state }
        // A toggle that comes now may count as this line's, but a reader takes it and its doubt for the next line's.
        if facts[.isOver] { facts[.isInDoubt] = false }
        facts[.wasOnAtLastRest] = state
        pace.endLine()
        return state
    }

    /// Call this ahead of each press but those of modifiers, once any rest ahead of it has been taken.
    /// - Parameter isUnlocking: Whether the last press of a lock key turns its lock off. That shows only at its release.
    /// - Returns: The state that the lock must have for this press, and whether the line's letters may have the wrong case.
    package mutating func follow(_ press: Event, isOn: Bool, isUnlocking: Bool) -> (isOn: Bool, isInDoubt: Bool) {
        let isToggle = press.key == .capsLock
        let isSuffix =
            isToggle
            ? isSuffixToggle(at: press.time, turnsOff: isUnlocking) : !facts[.isResting] && press.mayContinueEnd
        if facts[.isOver], !isSuffix { beginLine(at: press.time) }
        followLED(at: press, wasOn: isToggle ? isUnlocking : isOn)
        facts[.isResting] = false
        facts[.wasLastPressToggle] = isToggle
        lastPress = press.time
        if isToggle { facts[.hasToggledSinceEnd] = true }
        guard !isToggle, !facts[.isOver] else { return (isOn, facts[.isUnknown] || facts[.isInDoubt]) }
        ending =
            press.marks.contains(.endsLine)
            ? .end : press.key.isCharacterKey && !press.isShortcut ? .silence : .otherKey
        facts[.hasCharacters] = true
        pace.follow(press.key, at: press.time)
        if let found = pace.pace {
            facts[.hasScan] = true
            scanPace = found
        }
        if ending > .silence { endTime = press.time }
        // A reader may be given the part behind the silence, which was spelt before the fault could be known.
        let beganWrongly = isJoined(ending) && facts[.wasOnAtLastRest] != restingState(whereLineEnds: ending)
        let state = ending == .end ? endLine(isOn: isOn) : isOn
        return (state, beganWrongly || facts[.isUnknown] || facts[.isInDoubt])
    }

    /// Keys were lost. This gives the state that the lock must have now.
    /// - Parameter lastKey: The last key that was lost, if that is known.
    package mutating func lose(endingWith lastKey: KeyCode?, at time: Microseconds, isOn: Bool) -> Bool {
        if facts[.isOver] { beginLine(at: time) }
        facts.formUnion([.isDamaged, .hasCharacters])
        facts[.isResting] = false
        lastPress = time
        endTime = time
        ending = lastKey.flatMap(request.ends(withUnknownModifiers:)) == true ? .end : .silence
        return ending == .end ? endLine(isOn: isOn) : repair(isOn)
    }

    /// The device was out of reach until now, as in a suspend. Whether it typed meanwhile shows only if it goes on.
    package mutating func mayHaveMissedKeys(until time: Microseconds) {
        mayLackStartUntil = time + ScanPace.slowestGap
        // Its first keys don't yet show a scan, and a toggle may still come behind its end.
        if !facts[.isResting] || (!facts[.isOver] && facts[.hasScan]) { facts[.isDamaged] = true }
    }

    /// The lock was repaired only once the next line had begun. A scanner that follows its LED has seen the old state.
    package mutating func doubtLine() { facts[.isInDoubt] = true }

    /// A scanner that has waited for its LED goes on by that, and one that heeds no LED goes by the lock. Their keys look
    /// alike, so the case is in doubt while the two differ.
    private mutating func followLED(at press: Event, wasOn: Bool) {
        let mayHaveWaited = facts[.hasWaitedInVain] || facts.isSuperset(of: [.isResting, .wasLastPressToggle])
        facts[.hasWaitedInVain] = mayHaveWaited && led?.misleads(at: press, wasOn: wasOn) == true
        if facts[.hasWaitedInVain] { facts[.isInDoubt] = true }
        // Such a scanner's closing toggle is wrong too, so the line needs a repair of its own.
        if !facts[.isOver], led?.mayHideRepair(at: press, wasOn: wasOn) == true {
            facts.formUnion([.isInDoubt, .isDamaged])
        }
    }

    private var restingStates: Facts { facts.intersection([.restsOff, .restsOn]) }

    /// Behind a whole scan, a toggle that leads away from where the device has always rested begins the next scan. The first
    /// that leads back there is the last scan's own. For any other, its time decides.
    private func isSuffixToggle(at time: Microseconds, turnsOff: Bool) -> Bool {
        let isSoon = time - endTime <= ScanPace.shortestRescan
        guard restingStates == .restsOff || restingStates == .restsOn, !facts[.isDamaged] else { return isSoon }
        return facts[.restsOff] == turnsOff && (isSoon || !facts[.hasToggledSinceEnd])
    }

    /// Nil if the device has rested in both states.
    private func restingState(whereLineEnds ending: Ending) -> Bool? {
        guard !restingStates.isEmpty, ending <= usualEnding || !isJoined(ending) else {
            return facts[isJoined(ending) ? .wasOnAtLineStart : .wasOnAtLastRest]
        }
        return restingStates == [.restsOff, .restsOn] ? nil : facts[.restsOn]
    }

    /// Whether a line that ends so has a scan, and a silence that the keys ahead of it didn't end.
    private func isJoined(_ ending: Ending) -> Bool {
        earlierEnding < ending && (facts[.hasScan] || facts[.followsBareScan])
    }

    private mutating func repair(_ isOn: Bool) -> Bool {
        guard let state = restingState(whereLineEnds: ending) else {
            facts[.isUnknown] = true
            return isOn
        }
        facts[.wasOnAtLastRest] = state
        if state != isOn { led?.expectRepair() }
        return state
    }

    /// The keys have stopped in this way.
    private mutating func judge(_ ending: Ending) {
        let isJoined = isJoined(ending)
        if isJoined || (facts[.hasScan] && ending < usualEnding) { facts[.isDamaged] = true }
        guard isJoined || facts[.hasScan], ending > usualEnding else { return }
        // What seemed to be whole scans so far had broken off.
        usualEnding = ending
        facts.subtract([.restsOff, .restsOn])
    }

    private mutating func endLine(isOn: Bool) -> Bool {
        judge(.end)
        facts[.isOver] = true
        facts.subtract([.hasRestedSinceEnd, .hasToggledSinceEnd])
        return facts[.isDamaged] ? repair(isOn) : isOn
    }

    private mutating func beginLine(at time: Microseconds) {
        if facts[.restedOn] { facts[.restsOn] = true }
        if facts[.restedOff] { facts[.restsOff] = true }
        // With no rest between two scans, a toggle may belong to either.
        let isInDoubt = facts[.isDamaged] && facts[.hasToggledSinceEnd] && !facts[.hasRestedSinceEnd]
        facts[.isInDoubt] = isInDoubt
        facts[.isDamaged] = isInDoubt || time <= mayLackStartUntil
        facts[.followsBareScan] = facts[.hasScan] && ending == .silence
        facts.subtract([.restedOn, .restedOff, .isOver, .hasScan, .hasCharacters])
        earlierEnding = ending
        ending = .silence
        pace.endLine()
    }
}

extension CapsLockMemory {
    /// All that a restart of the service must carry over.
    package var words: InlineArray<4, UInt64> {
        let endings = usualEnding.rawValue | ending.rawValue << 2 | earlierEnding.rawValue << 4
        return [
            UInt64(facts.rawValue) | endings << 32, UInt64(bitPattern: lastPress), UInt64(bitPattern: endTime),
            UInt64(bitPattern: scanPace),
        ]
    }

    /// Takes any words, since they may have been damaged.
    package mutating func restore(from words: InlineArray<4, UInt64>) {
        func ending(at shift: UInt64) -> Ending { Ending(rawValue: words[0] >> (32 + shift) & 3) ?? .end }
        func time(_ word: UInt64, atMost limit: Microseconds = .latest) -> Microseconds {
            min(Microseconds(clamping: word), limit)
        }
        facts = Facts(rawValue: UInt32(truncatingIfNeeded: words[0]))
        (usualEnding, self.ending, earlierEnding) = (ending(at: 0), ending(at: 2), ending(at: 4))
        (lastPress, endTime, scanPace) = (time(words[1]), time(words[2]), time(words[3], atMost: ScanPace.slowestGap))
    }
}
