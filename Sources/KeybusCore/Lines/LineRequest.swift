/// How a client wants what devices type gathered into lines.
package struct LineRequest: Sendable {
    package let devices: [String]
    /// A silence that ends a line, for a scanner that sends no Enter.
    package let gap: Microseconds?
    /// What ends a line. Nil for Enter, Ctrl+J and Ctrl+M.
    package let ends: [Chord]?
    /// What keys stand for.
    package let map: [(chord: Chord, text: String)]
    package let prefix: String
    /// The first key begins a line, whatever came just before it. That is so in a script.
    package var beginsAtOnce: Bool = false

    /// - Parameter end: Chords, or `none`.
    package init(
        devices: [String] = [], gap: Microseconds? = nil, end: [String] = [], map: [(key: String, text: String)] = [],
        prefix: String = "", advises: Bool = true
    ) throws(KeybusError) {
        try explaining { () throws(Refusal) in
            try Limit.keys.check(end.count + map.count)
            for text in map.map(\.text) + [prefix] { try Limit.mapped.check(text.unicodeScalars.count) }
        }
        func key(_ text: String, for parameter: String) throws(KeybusError) -> Chord {
            do { return try Chord(filter: text, advises: advises) } catch { throw error.blaming(parameter) }
        }
        let named = end.filter { $0.lowercased() != "none" }
        guard gap != 0, gap != nil || end.isEmpty || !named.isEmpty else {
            throw KeybusError(.invalidArgument, "Nothing would end a line. Give a gap above 0, such as 0.1.").blaming(
                "gap")
        }
        ends = end.isEmpty ? nil : try named.map { text throws(KeybusError) in try key(text, for: "end") }
        self.map = try map.map { pair throws(KeybusError) in (try key(pair.key, for: "map"), pair.text) }
        (self.devices, self.gap, self.prefix) = (devices, gap, prefix)
    }

    package var filter: EventFilter { EventFilter(forLinesOf: devices) }
}
