import Glibc
import KeybusAPI
import KeybusClient
import KeybusCore
import KeybusEngine
import KeybusInput
import KeybusService
import KeybusSettings
import KeybusSystem

/// Where a command's keys come from.
enum Source: Equatable {
    case socket(String)
    case direct
    case replay([String])

    /// Nil if the command line names none.
    init?(namedIn arguments: Arguments, among options: [Option] = [.socket, .direct, .replay]) throws(KeybusError) {
        let given = options.filter(arguments.has)
        guard given.count <= 1 else {
            throw usageError("\(given[0].flag) and \(given[1].flag) are two sources. Give only one.")
        }
        switch given.first {
        case .socket: self = .socket(arguments.value(.socket) ?? "")
        case .direct: self = .direct
        case .replay: self = .replay(arguments.values(.replay))
        default: return nil
        }
    }

    /// The source that the command line names, or else the service if its socket exists, or else the devices.
    init(_ arguments: Arguments) throws(KeybusError) {
        if let named = try Source(namedIn: arguments) {
            self = named
        } else if Files.mayExist(UnixSocket.defaultPath) {
            self = .socket(UnixSocket.defaultPath)
        } else {
            warn(
                "No service is at \(UnixSocket.defaultPath), so this reads the devices directly: it has its own alerts, and no pause "
                    + "reaches it. 'sudo systemctl enable --now keybus.socket' starts the service.")
            self = .direct
        }
    }

    var isReplay: Bool { if case .replay = self { true } else { false } }

    /// - Parameters:
    ///   - looksOnly: Grabs nothing, and leaves it to the caller to explain what can't be opened.
    ///   - deadline: When the command's timeout ends. No call to the service waits much longer.
    func open(_ arguments: Arguments, on loop: EventLoop, looksOnly: Bool = false, deadline: Microseconds? = nil)
        throws(KeybusError) -> any Backend
    {
        guard case .socket(let path) = self else {
            let engine = try engine(arguments, on: loop, grabs: !looksOnly)
            if !looksOnly {
                try engine.requireAccess()
                engine.source.reportFaults(to: warn)
            }
            return engine.backend()
        }
        try refuse(
            [.speed] + Option.layoutOptions, in: arguments,
            because: "the service has its own. Add --direct or --replay")
        return RemoteBackend(socket: path, loop: loop, deadline: deadline)
    }

    /// - Parameter onDamage: Given by a service, whose recording plays in real time whoever listens.
    func engine(
        _ arguments: Arguments, on loop: EventLoop, grabs: Bool = true, store: (any DescriptorStore)? = nil,
        filter: FilterRules? = nil,
        onDamage: ((KeybusError) -> Void)? = nil
    ) throws(KeybusError) -> Engine {
        let keymap = try keymap(arguments)
        guard case .replay(let files) = self else {
            try refuse([.speed], in: arguments, because: "it is for recordings. Add --replay")
            var options = LiveSource.Options(selection: arguments.values(.device))
            options.dedicated = arguments.values(.dedicated)
            options.grabs = grabs
            options.store = store
            options.filter = filter
            let engine = Engine(source: try LiveSource(options, keymap: keymap, loop: loop), keymap: keymap, loop: loop)
            engine.findInFiles = RuleFiles().findings
            return engine
        }
        var options = PlaybackOptions(files.map(RecordingInput.file))
        options.dedicated = arguments.values(.dedicated)
        options.warn = warn
        options.keepsStoredMeaning = !Option.layoutOptions.contains(where: arguments.has)
        if !arguments.has(.layout) { options.adjust = arguments.adjustLayout }
        let speed = try arguments.positiveNumber(.speed)
        guard let onDamage else {
            let player = try OwnClockPlayer(
                options, keymap: keymap, speed: speed ?? (arguments.has(.uinput) ? 1 : nil), loop: loop)
            return Engine(source: player, keymap: keymap, loop: loop)
        }
        options.selection = arguments.values(.device)
        let player = try RealTimePlayer(options, keymap: keymap, speed: speed ?? 1, loop: loop, onDamage: onDamage)
        return Engine(source: player, keymap: keymap, loop: loop)
    }

    /// - Parameter current: Is given back if it is the layout that is asked for.
    func keymap(_ arguments: Arguments, reusing current: Keymap? = nil) throws(KeybusError) -> Keymap {
        let adjust = arguments.adjustLayout
        guard var layout = arguments.value(.layout).map({ Layout($0) }) ?? (isReplay ? .us : nil) else {
            let keymap = try Keymap.system(reusing: current, adjust)
            keymap.warning.map(warn)
            return keymap
        }
        guard !layout.name.isEmpty else { throw usageError("--layout needs a name, such as us or de.") }
        adjust(&layout)
        return try Keymap.compiled(layout, reusing: current)
    }

    private func refuse(_ options: [Option], in arguments: Arguments, because reason: String) throws(KeybusError) {
        guard let option = options.first(where: arguments.has) else { return }
        throw usageError("\(option.flag) \(arguments.value(option) ?? "") has no effect here: \(reason).")
    }
}

extension Arguments {
    /// Applies `--variant` and `--options`.
    fileprivate func adjustLayout(_ layout: inout Layout) {
        layout.variant = value(.variant) ?? layout.variant
        if let options = value(.options) {
            layout.options = options
            layout.origin = nil
        }
    }
}
