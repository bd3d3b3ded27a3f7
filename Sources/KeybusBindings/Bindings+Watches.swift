import KeybusAPI
import KeybusCore

extension Bindings {
    /// One watch for each section.
    package func watches() throws(KeybusError) -> [WatchBindings.Watch] {
        try sections.map { section throws(KeybusError) in
            func call(_ chords: [Chord]) throws(KeybusError) -> WatchChords {
                var options = ChordRequest.Options(
                    chords.map(\.description), devices: section.scope.devices, debounce: section.scope.debounce)
                options.wantsNotices = true
                return WatchChords(try ChordRequest(options))
            }
            return switch section.content {
            case .chords(let chords): .chords(try call(chords.map(\.chord)))
            case .triggers(let triggers): .keys(try call(Self.needs(of: triggers)))
            case .scans(let request, _):
                .lines(WatchLines(request, devices: section.scope.devices, after: .now))
            }
        }
    }

    /// The obstacle as a warning that names the lines which it stands in the way of.
    package func sentence(for obstacle: Obstacle, in index: Int) -> String {
        let actions: [Action] =
            switch sections[index].content {
            case .chords(let chords):
                // A `:down` that was added for another gesture has no line of its own.
                chords.dropFirst(max(0, obstacle.chord ?? 0)).prefix(1).flatMap { found in
                    found.actions + chords.filter { $0.chord.base == found.chord.base }.flatMap(\.actions)
                }
            case .scans(_, let actions): actions
            case .triggers(let triggers):
                Self.needs(of: triggers).dropFirst(max(0, obstacle.chord ?? 0)).prefix(1).flatMap { need in
                    triggers.filter { $0.need == need }.map(\.action)
                }
            }
        let subject = obstacle.code == .refused ? "'\(actions.first?.name ?? "")' can't fire. " : ""
        return "\(actions.first?.place ?? ""): \(subject)\(obstacle.message)"
    }

    private static func needs(of triggers: [Trigger]) -> [Chord] {
        let needs = triggers.map(\.need)
        let firstPlaces = Dictionary(zip(needs, needs.indices)) { first, _ in first }
        return firstPlaces.values.sorted().map { needs[$0] }
    }
}
