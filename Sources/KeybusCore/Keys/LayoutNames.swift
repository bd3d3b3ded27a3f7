/// An XKB layout as one line of text, such as `layout=us,de variant=,neo options=grp:caps_toggle`.
package struct LayoutNames: Equatable, Sendable {
    private static var fields: [(key: String, path: WritableKeyPath<LayoutNames, String>)] {
        [("layout", \.name), ("variant", \.variant), ("options", \.options), ("model", \.model)]
    }

    package var name: String = ""
    package var variant: String = ""
    package var options: String = ""
    package var model: String = ""

    package init(name: String, variant: String, options: String, model: String) {
        self.name = name
        self.variant = variant
        self.options = options
        self.model = model
    }

    /// Nil unless it names a layout. A word that a later version adds is passed over.
    package init?(text: String) {
        for word in text.split(whereSeparator: \.isWhitespace) {
            guard let field = Self.fields.first(where: { word.hasPrefix($0.key + "=") }) else { continue }
            self[keyPath: field.path] = String(word.dropFirst(field.key.count + 1))
        }
        guard !name.isEmpty else { return nil }
    }

    /// Whether it could be a layout's name. libxkbcommon makes paths of these, and a recording may come from anyone.
    package var isPlain: Bool { text.utf8.count <= 1024 && !text.contains("/") && !text.contains(".") }

    package var text: String {
        Self.fields.map { ($0.key, self[keyPath: $0.path].filter { !$0.isWhitespace }) }.filter { !$0.1.isEmpty }
            .map { "\($0)=\($1)" }.joined(separator: " ")
    }
}
