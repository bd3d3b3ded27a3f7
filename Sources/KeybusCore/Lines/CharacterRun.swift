/// The gaps between the characters of a line, or of a part of one. They show who has typed it.
struct CharacterRun {
    private var count: Int = 0
    private var shortest: Microseconds = .max
    private var longest: Microseconds = 0
    private var lastGap: Microseconds = 0
    /// The most that two gaps in a row have both lasted.
    private var slowestPair: Microseconds = 0
    private var total: Microseconds = 0
    /// The gaps that are no stall, which only `stall` can allow.
    private var fluent: (count: Int64, total: Microseconds) = (0, 0)

    /// - Parameter gap: The time since the character ahead of this one. It doesn't count for the first.
    mutating func addCharacter(after gap: Microseconds) {
        count += 1
        guard count > 1 else { return }
        let gap = min(max(gap, 0), Self.longestCounted)
        shortest = min(shortest, gap)
        longest = max(longest, gap)
        slowestPair = max(slowestPair, min(gap, lastGap))
        lastGap = gap
        total += gap
        if gap <= LineRequest.usualStall { fluent = (fluent.count + 1, fluent.total + gap) }
    }

    /// For a run that has a scan in it: whether that scan reaches from end to end.
    ///
    /// A quick scanner may hesitate between two characters. Two slow gaps in a row are a person's.
    var isOneScan: Bool {
        if count >= 5, ScanPace.isEven(from: shortest, to: longest) { return true }
        let usual = fluent.total / max(fluent.count, 1)
        return usual < ScanPace.quickGap && slowestPair <= max(ScanPace.quickGap, 2 * usual)
    }

    /// For a run that has no scan in it: whether its end is too slow to be the start of a scan that broke off.
    var endsAtPersonsPace: Bool {
        guard count >= 2 else { return false }
        let isSlowOnTheWhole = total > Microseconds(count - 1) * ScanPace.slowestGap
        return lastGap > ScanPace.slowestGap || (isSlowOnTheWhole && lastGap > ScanPace.quickGap)
    }

    private static var longestCounted: Microseconds { 60 * .second }
}
