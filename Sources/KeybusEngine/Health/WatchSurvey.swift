import KeybusCore

/// Describes what the listeners have asked for, within bounds: no device is read while `status` is being made.
struct WatchSurvey {
    private static var mostKeys: Int { 32 }
    private static var mostPatterns: Int { 8 }

    private let devices: [DeviceSpellings]
    private var watchesLeft: Int = 128
    private var patternsLeft: Int = 64

    init(among devices: [DeviceInfo]) { self.devices = devices.map(\.spellings) }

    /// Nil once the survey is full.
    mutating func describe(_ stage: Stage) -> ListenerWatch? {
        guard watchesLeft > 0, stage.filter.wantsKeys else { return nil }
        watchesLeft -= 1
        let (filter, chords) = (stage.filter, stage.chordNames)
        var watch = ListenerWatch(kind: stage.makesLines ? "lines" : chords == nil ? "events" : "chords")
        let keys = chords ?? filter.keyTexts
        watch.keys = Array(keys.prefix(Self.mostKeys))
        let options = stage.outlet.shape.lineOptions.map(Self.flags) ?? []
        watch.options = Array(options.prefix(Self.mostKeys))
        watch.kinds = filter.kinds.map(\.name.description)
        watch.devices = Array(filter.devices.prefix(min(Self.mostPatterns, patternsLeft)))
        patternsLeft -= watch.devices.count
        watch.unmatched = watch.devices.filter { text in
            let pattern = DeviceSpellings.Patterns([text])
            return !devices.contains { $0.match(pattern) }
        }
        watch.omittedCount = keys.count - watch.keys.count + filter.devices.count - watch.devices.count
        watch.omittedCount += options.count - watch.options.count
        return watch
    }

    private static func flags(of options: LineOptions) -> [String] {
        LineOptions.settings.flatMap { setting in
            setting.words(in: options).map { setting.takesValue ? "\(setting.flag) \($0.shellWord)" : setting.flag }
        }
    }
}
