/// What the service tells the gate: which devices the desktop must not open, since their twins will stand for them.
package struct GatePlan: Equatable, Sendable {
    package static var open: GatePlan { GatePlan(hiding: nil) }

    /// Nil while the gate is open.
    package let hidden: FilterScope?

    private init(hiding scope: FilterScope?) { hidden = scope }

    /// The gate is closed while `shortcuts` is blocked.
    package init(_ rules: FilterRules, scope: FilterScope) { hidden = rules.blocksShortcuts ? scope : nil }

    /// Reads what `bytes` gives. Anything else leaves the gate open, since nobody would make the twins.
    package init(bytes: [UInt8]) {
        let fields = bytes.split(separator: 0).map { String(decoding: $0, as: UTF8.self) }
        func values(_ name: String) -> [String] {
            fields.filter { $0.utf8.starts(with: name.utf8) }.map {
                String(decoding: $0.utf8.dropFirst(name.utf8.count), as: UTF8.self)
            }
        }
        let powerKeys = KeySet(values("power=").compactMap { UInt16($0) }.map(KeyCode.init(rawValue:)))
        let scope = FilterScope(
            concerned: .keys, blockedPowerKeys: powerKeys, skipped: values("skip="), selection: values("device="))
        hidden = fields.first == "closed" ? scope : nil
    }

    /// Each field ends with a NUL, which no pattern can have.
    package var bytes: [UInt8] {
        guard let hidden else { return Array("open\0".utf8) }
        let patterns = hidden.skipped.map { "skip=" + $0 } + hidden.selection.map { "device=" + $0 }
        let fields = ["closed"] + patterns + hidden.blockedPowerKeys.map { "power=\($0.rawValue)" }
        return fields.flatMap { Array($0.utf8) + [0] }
    }
}
