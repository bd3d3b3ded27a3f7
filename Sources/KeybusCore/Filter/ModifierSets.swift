/// Some of the 32 ways in which Ctrl, Alt, Shift, Meta and a right Alt that is AltGr can be held.
///
/// The filter can't know which layout the desktop is in, and the console has a keymap of its own. So a held key may
/// mean one modifier or another, and the filter judges every case at once.
struct ModifierSets: OptionSet, Sendable {
    let rawValue: UInt32

    static var all: ModifierSets { ModifierSets(rawValue: .max) }
    /// The one case in which no modifier is held.
    static var plain: ModifierSets { ModifierSets(rawValue: 1) }

    init(rawValue: UInt32) { self.rawValue = rawValue }

    /// The one case in which exactly these are held. The flags of a chord are four neighbouring bits.
    init(exactly flags: Modifiers) { rawValue = 1 << (flags.rawValue >> 17 & 15 | (flags.contains(.altGr) ? 16 : 0)) }

    init(where isMember: (Modifiers) -> Bool) {
        rawValue = (0..<32).reduce(0) { isMember(Self.flags(ofCase: $1)) ? $0 | 1 << $1 : $0 }
    }

    /// The cases that there are once a key with those cases is held too.
    func combined(with other: ModifierSets) -> ModifierSets {
        var result: UInt32 = 0
        forEachCase { left in other.forEachCase { right in result |= 1 << (left | right) } }
        return ModifierSets(rawValue: result)
    }

    /// The modifiers that are held in one case or another.
    var flags: Modifiers {
        var flags: Modifiers = []
        forEachCase { flags.formUnion(Self.flags(ofCase: $0)) }
        return flags
    }

    private func forEachCase(_ body: (Int) -> Void) {
        var rest = rawValue
        while rest != 0 {
            body(rest.trailingZeroBitCount)
            rest &= rest - 1
        }
    }

    private static func flags(ofCase number: Int) -> Modifiers {
        Modifiers(rawValue: UInt32(number & 15) << 17).union(number & 16 == 0 ? [] : .altGr)
    }
}
