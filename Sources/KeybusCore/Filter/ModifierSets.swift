/// Some of the sixteen ways in which Ctrl, Alt, Shift and Meta can be held.
///
/// The filter can't know which layout the desktop is in, and the console has a keymap of its own. So a held key may
/// mean one modifier or another, and the filter judges every case at once.
struct ModifierSets: OptionSet, Sendable {
    let rawValue: UInt16

    static var all: ModifierSets { ModifierSets(rawValue: .max) }
    /// The one case in which no modifier is held.
    static var plain: ModifierSets { ModifierSets(rawValue: 1) }

    init(rawValue: UInt16) { self.rawValue = rawValue }

    /// The one case in which exactly these are held. The four flags are neighbouring bits.
    init(exactly flags: Modifiers) { rawValue = 1 << ((flags.rawValue >> 17) & 15) }

    init(where isMember: (Modifiers) -> Bool) {
        self.init(
            (0..<UInt32(16)).map { Modifiers(rawValue: $0 << 17) }.filter(isMember).map(ModifierSets.init(exactly:)))
    }

    /// The cases that there are once a key with those cases is held too.
    func combined(with other: ModifierSets) -> ModifierSets {
        var result: UInt16 = 0
        for left in 0..<16 where rawValue >> left & 1 != 0 {
            for right in 0..<16 where other.rawValue >> right & 1 != 0 { result |= 1 << (left | right) }
        }
        return ModifierSets(rawValue: result)
    }

    /// The modifiers that are held in one case or another.
    var flags: Modifiers {
        Modifiers(rawValue: (0..<UInt32(16)).reduce(0) { rawValue >> $1 & 1 != 0 ? $0 | $1 << 17 : $0 })
    }
}
