/// What a listener has asked for. A stream of several watches has several.
public struct ListenerWatch: Hashable, Sendable, CustomStringConvertible {
    /// `events`, `chords` or `lines`.
    public package(set) var kind: String
    /// The keys or chords that it names. A long list has only its start here.
    public package(set) var keys: [String] = []
    /// Those of `down`, `up` and `repeat` that it has narrowed its events to.
    public package(set) var kinds: [String] = []
    /// The settings of lines that it has given, as flags such as `--end tab`. A long list has only its start here.
    public package(set) var options: [String] = []
    /// Its device patterns. A long list has only its start here.
    public package(set) var devices: [String] = []
    /// Those of the patterns that match no device that is plugged in.
    public package(set) var unmatched: [String] = []
    /// How many keys, chords, settings and patterns the lists leave out.
    public package(set) var omittedCount: Int = 0

    package init(kind: String) { self.kind = kind }

    /// Such as `chords f1, f2 from 'Pedal*'`.
    public var description: String {
        let parts = [
            kind, kinds.isEmpty ? nil : "(" + kinds.joined(separator: ", ") + ")",
            keys.isEmpty ? nil : keys.joined(separator: ", "),
            options.isEmpty ? nil : options.joined(separator: " "),
            devices.isEmpty ? nil : "from " + devices.map { "'\($0)'" }.joined(separator: " or "),
            omittedCount == 0 ? nil : "and \(omittedCount) more",
        ]
        return parts.compactMap { $0 }.joined(separator: " ").visible
    }
}
