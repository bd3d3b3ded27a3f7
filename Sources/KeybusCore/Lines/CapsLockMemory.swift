/// Keeps a dedicated device's Caps Lock right when keys are lost.
///
/// Some scanners make capitals by toggling Caps Lock on and off. If one toggle is lost, every later code would have its
/// case swapped. So after a loss the lock goes back to how it stood at the end of the last whole line.
package struct CapsLockMemory {
    private static var shortestRest: Microseconds { 100 * .millisecond }

    private var wasOnAtLastEnd: Bool = false
    /// True from a loss until the end of the line that it has damaged. The rest of that line may toggle the lock too.
    private var isLineDamaged: Bool = false
    /// True once a line has begun. A toggle right behind an Enter is the last line's, and begins none.
    private var isInLine: Bool = false
    /// True if the line that is under way has a long silence in it.
    private var hasSilence: Bool = false
    /// Whether the last line was a scan. A scanner never falls silent within a line, where a person may.
    private var wasScan: Bool = false
    private var lastPress: Microseconds = 0
    private var lastInterval: Microseconds = 0
    private var pace: ScanPace

    package init(of device: DeviceInfo) { pace = ScanPace(of: device) }

    /// Gives the state that the lock must have now.
    /// - Parameter lastKey: The last key that was lost, if that is known.
    package mutating func noteLoss(endingWith lastKey: KeyCode?, at time: Microseconds) -> Bool {
        isLineDamaged = lastKey?.isEnter != true
        lastPress = time
        lastInterval = 0
        pace.endLine()
        return wasOnAtLastEnd
    }

    /// Call this ahead of each press. It gives the state that the lock must have for that press.
    package mutating func note(_ key: KeyCode, at time: Microseconds, isOn: Bool) -> Bool {
        let silence = time - lastPress
        let isLongSilence = silence > ScanPace.longestSilence
        // Each reader chooses what ends its lines, so the lock goes back wherever one may end.
        let mayBeEnd = key.isEnter || key == .tab || silence > max(Self.shortestRest, 4 * lastInterval)
        let hasBrokenOff = isLongSilence && (pace.hasScan || (isInLine && wasScan))
        // Such a line is dropped, so the toggles of its first part must not count.
        let endsGluedScan = key.isEnter && hasSilence && pace.hasScan
        let goesBack = isLineDamaged ? mayBeEnd || isLongSilence : hasBrokenOff || endsGluedScan
        let state = goesBack ? wasOnAtLastEnd : isOn
        lastPress = time
        lastInterval = min(silence, ScanPace.longestSilence)
        hasSilence = !key.isEnter && (hasSilence || (isLongSilence && isInLine))
        isInLine = !key.isEnter && (isInLine || key.isCharacterKey || silence > Self.shortestRest)
        if key.isEnter { wasOnAtLastEnd = state }
        if key.isEnter || isLongSilence {
            wasScan = pace.hasScan || (wasScan && !key.isEnter)
            isLineDamaged = false
            pace.endLine()
        }
        pace.note(key, at: time)
        return state
    }
}
