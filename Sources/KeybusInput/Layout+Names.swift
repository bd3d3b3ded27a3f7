import KeybusCore

extension Layout {
    /// Fails for names that could lead libxkbcommon to a file of the sender's choice.
    package init(_ names: LayoutNames, adjust: ((inout Layout) -> Void)? = nil) throws(KeybusError) {
        guard names.isPlain else { throw KeybusError(.unknownLayout, "'\(names.text)' names no layout.") }
        self.init(names.name, origin: "the recording")
        variant = names.variant
        options = names.options
        model = names.model
        adjust?(&self)
    }

    package var names: LayoutNames { LayoutNames(name: name, variant: variant, options: options, model: model) }
}
