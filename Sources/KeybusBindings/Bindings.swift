import KeybusCore

/// The commands for chords, scans and triggerhappy's events, from one file or several.
package struct Bindings {
    package struct Action: Equatable {
        /// `FILE:LINE`.
        package let place: String
        /// The line's first word.
        package let name: String
        package let command: String
        /// False for a triggerhappy line, which neither waits nor is waited for.
        package let takesTurns: Bool
    }

    /// What the lines `device` and `debounce` say of the lines below them.
    package struct Scope: Hashable {
        package var devices: [String] = []
        package var debounce: Microseconds?
    }

    /// The lines that one watch of the stream serves.
    package struct Section {
        package enum Content {
            /// Two ways to write a chord are one chord.
            case chords([(chord: Chord, actions: [Action])])
            case scans(LineRequest, [Action])
            case triggers([Trigger])
        }

        package let scope: Scope
        package let content: Content
    }

    package private(set) var sections: [Section] = []
    /// One error for each line that keeps the bindings from being used.
    package private(set) var faults: [KeybusError] = []
    /// One error for each wrong line that is passed over, so that the others run.
    package private(set) var skippedFaults: [KeybusError] = []
    /// Lines that are right, but can never fire here or may not do what was meant.
    package private(set) var warnings: [String] = []

    /// - Parameter forgivesFaults: Passes over bad lines as triggerhappy does, for the files in its folder.
    package init(_ files: [(text: SettingsText, forgivesFaults: Bool)]) {
        var gathered = Gathering()
        for (text, forgivesFaults) in files {
            var scope = Scope()
            var skipped: [KeybusError] = []
            let found = text.read { line throws(KeybusError) in
                let place = "\(text.file):\(line.number)"
                switch try BindingLine(line.text, place: place) {
                case .device(let pattern): scope.devices = pattern == "*" ? [] : [pattern]
                case .debounce(let span): scope.debounce = span
                case .chord(let chord, let action): try gathered.add(action, for: chord, in: scope)
                case .scan(let request, let action):
                    try gathered.add(action, for: request, in: scope)
                case .trigger(let trigger): try gathered.add(trigger, in: scope)
                case .neverFires(let cause): warnings.append(text.fault(line.number, cause).description)
                case .mistake(let cause): skipped.append(text.fault(line.number, cause))
                }
            }
            skippedFaults += skipped
            if forgivesFaults { skippedFaults += found } else { faults += found }
        }
        let splitKeys = SplitKeys(in: gathered.sections)
        sections = gathered.sections.map(splitKeys.completing).map(\.withWitnesses)
        warnings += splitKeys.warnings
    }
}

extension Bindings.Section {
    /// Adds chords with no command. A `:down` tells a press from its repeats, and `:initial` tells how a switch stands.
    fileprivate var withWitnesses: Bindings.Section {
        guard case .chords(let chords) = content else { return self }
        let witnesses = chords.map(\.chord).flatMap { $0.repeats ? [$0.atOnce] : $0.switchStates }
        let missing = Set(witnesses).subtracting(chords.map(\.chord))
        let added = missing.sorted { $0.description < $1.description }.prefix(max(0, Limit.keys.value - chords.count))
        return Bindings.Section(scope: scope, content: .chords(chords + added.map { ($0, []) }))
    }
}

/// Sorts the lines into sections, in the order of each section's first line.
private struct Gathering {
    private enum Key: Hashable {
        case chords(Bindings.Scope)
        case scans([String], LineOptions)
        case triggers(Bindings.Scope)
    }

    private var keys: [Key] = []
    private var chords: [Key: (order: [Chord], actions: [Chord: [Bindings.Action]])] = [:]
    private var scans: [Key: (request: LineRequest, actions: [Bindings.Action])] = [:]
    private var triggers: [Key: [Trigger]] = [:]
    private var patterns: Set<String> = []

    var sections: [Bindings.Section] {
        keys.compactMap { key in
            switch key {
            case .chords(let scope):
                chords[key].map { found in
                    Bindings.Section(scope: scope, content: .chords(found.order.map { ($0, found.actions[$0] ?? []) }))
                }
            case .scans(let devices, _):
                scans[key].map {
                    Bindings.Section(scope: .init(devices: devices), content: .scans($0.request, $0.actions))
                }
            case .triggers(let scope): triggers[key].map { Bindings.Section(scope: scope, content: .triggers($0)) }
            }
        }
    }

    mutating func add(_ action: Bindings.Action, for chord: Chord, in scope: Bindings.Scope) throws(KeybusError) {
        let key = Key.chords(scope)
        if chords[key] == nil { try open(key, for: scope) }
        if chords[key]?.actions[chord] == nil {
            try Self.checkRoom(beside: chords[key]?.order.count ?? 0)
            chords[key, default: ([], [:])].order.append(chord)
        }
        chords[key]?.actions[chord, default: []].append(action)
    }

    mutating func add(_ action: Bindings.Action, for request: LineRequest, in scope: Bindings.Scope) throws(KeybusError)
    {
        let key = Key.scans(scope.devices, request.options)
        if scans[key] == nil { try open(key, for: scope) }
        scans[key, default: (request, [])].actions.append(action)
    }

    mutating func add(_ trigger: Trigger, in scope: Bindings.Scope) throws(KeybusError) {
        let key = Key.triggers(scope)
        if triggers[key] == nil { try open(key, for: scope) }
        triggers[key, default: []].append(trigger)
    }

    private mutating func open(_ key: Key, for scope: Bindings.Scope) throws(KeybusError) {
        let all = patterns.union(scope.devices)
        try explaining { () throws(Refusal) in
            try Limit.check(patterns: Array(all))
            try Limit.watches.check(keys.count + 1)
        }
        patterns = all
        keys.append(key)
    }

    private static func checkRoom(beside count: Int) throws(KeybusError) {
        guard count >= Limit.keys.value else { return }
        throw KeybusError(
            .invalidArgument, "one device pattern takes at most \(Limit.keys.value) chords. Split the file in two")
    }
}
