import KeybusCore

/// The keys whose gestures a `device` or `debounce` line has put into different sections. Each section is matched by
/// itself, so those gestures don't know of each other.
struct SplitKeys {
    private typealias Binding = (scope: Bindings.Scope, chord: Chord, actions: [Bindings.Action])

    private let bindingsOfKey: [Chord: [Binding]]

    init(in sections: [Bindings.Section]) {
        let bindings = sections.flatMap { section -> [Binding] in
            guard case .chords(let chords) = section.content else { return [] }
            return chords.map { (section.scope, $0.chord, $0.actions) }
        }
        bindingsOfKey = Dictionary(grouping: bindings, by: \.chord.base)
    }

    /// One for each long press or double that is meant to exclude a gesture in another section.
    var warnings: [String] {
        bindingsOfKey.values.joined().compactMap { binding -> String? in
            guard binding.chord.hold != nil || binding.chord.gesture == .double, let own = binding.actions.first,
                let other = siblings(of: binding.chord, outside: binding.scope).first?.actions.first
            else { return nil }
            return "\(own.place): '\(own.name)' and '\(other.name)' can both fire for one press, since a line 'device' "
                + "or 'debounce' parts them. Put them under the same one."
        }.sorted()
    }

    /// An `:up` by itself fires only at a real release. If another section starts something with the same key, this gives
    /// the `:up` a `:down` with no command, so that it also fires at an unplug or a loss.
    func completing(_ section: Bindings.Section) -> Bindings.Section {
        guard case .chords(let chords) = section.content else { return section }
        let started = Set(chords.filter(\.chord.startsSomething).map(\.chord.base))
        let lonely = chords.map(\.chord).filter { up in
            up.isPlainUp && !started.contains(up.base)
                && siblings(of: up, outside: section.scope).contains(where: \.chord.startsSomething)
        }
        return Bindings.Section(scope: section.scope, content: .chords(chords + lonely.map { ($0.atOnce, []) }))
    }

    /// The other gestures of the same key that may get the same presses in another section.
    private func siblings(of chord: Chord, outside scope: Bindings.Scope) -> [Binding] {
        bindingsOfKey[chord.base, default: []].filter { other in
            let overlaps = other.scope.devices == scope.devices || other.scope.devices.isEmpty || scope.devices.isEmpty
            return other.scope != scope && overlaps && other.chord != chord
        }
    }
}
