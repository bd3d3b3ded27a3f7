/// A reader's options for lines, checked and ready to use.
package struct LineRequest: Sendable {
    package let options: LineOptions
    /// What ends a line. Nil for Enter, Ctrl+J and Ctrl+M.
    let ends: [Chord]?
    let map: [(chord: Chord, bytes: [UInt8])]
    let forms: [AcceptedForm]
    /// True where no setting changes what ends a line.
    let hasUsualEnds: Bool

    /// - Parameter dialect: Whose words an error uses. On the wire, it doesn't look for the name that was meant.
    package init(_ options: LineOptions = LineOptions(), dialect: Dialect = .command) throws(KeybusError) {
        let end = options.end ?? []
        let map = options.map ?? []
        let forms = options.accept ?? []
        try explaining { () throws(Refusal) in
            try Limit.keys.check(end.count + map.count)
            for text in map.map(\.text) + [options.prefix ?? ""] { try Limit.mapped.check(text.unicodeScalars.count) }
            try Limit.forms.check(forms.count)
            for form in forms { try Limit.form.check(form.unicodeScalars.count) }
        }
        func key(_ text: String, for parameter: String) throws(KeybusError) -> Chord {
            do { return try Chord(filter: text, advises: dialect != .wire) } catch { throw error.blaming(parameter) }
        }
        let named = end.filter { $0.lowercased() != "none" }
        guard options.gap != 0, options.gap != nil || end.isEmpty || !named.isEmpty else {
            let advice = "Nothing would end a line. Give \(dialect.option("gap")) seconds above 0, such as 0.1."
            throw KeybusError(.invalidArgument, advice).blaming("gap")
        }
        guard forms.allSatisfy({ !$0.isEmpty && !$0.utf8.contains(0) }) else {
            let advice = "No line would fit. Give \(dialect.option("accept")) gtin, or a glob such as '[0-9][0-9]*'."
            throw KeybusError(.invalidArgument, advice).blaming("accept")
        }
        ends = end.isEmpty ? nil : try named.map { text throws(KeybusError) in try key(text, for: "end") }
        self.map = try map.map { pair throws(KeybusError) in (try key(pair.key, for: "map"), Array(pair.text.utf8)) }
        self.forms = forms.map(AcceptedForm.init)
        hasUsualEnds = end.isEmpty && options.gap == nil
        self.options = options
    }

    /// No option is given.
    package static var plain: LineRequest { LineRequest(plain: ()) }

    private init(plain: Void) {
        options = LineOptions()
        ends = nil
        map = []
        forms = []
        hasUsualEnds = true
    }

    var gap: Microseconds? { options.gap }

    /// The request as it holds for a device that has settings of its own.
    package func applying(_ defaults: LineOptions) -> LineRequest {
        defaults == LineOptions() ? self : (try? LineRequest(options.filling(from: defaults), dialect: .wire)) ?? self
    }
}
