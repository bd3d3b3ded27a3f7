import KeybusCore
import KeybusEngine
import KeybusService
import KeybusSystem

extension Command {
    private static let noDBus: Option = Option(name: "no-dbus", help: "Stay off the system bus")
    private static let grants: Option = Option(
        name: "grants", value: "FILE", completion: .file,
        help: "Read the grants from this file and from FILE.d/*.conf; the default is /etc/keybus/grants")
    private static let filterFile: Option = Option(
        name: "filter", value: "FILE", completion: .file,
        help: "Read the filter's rules from this file; the default is /etc/keybus/filter")

    static let serve: Command = Command(
        name: "serve", summary: "Run the service",
        details:
            "It reads the keyboards and serves Varlink on its socket, and D-Bus where there is a system bus. With --replay it plays "
            + "a recording from the first subscriber or alert on, and stays up, so that clients can be tested with no hardware. "
            + "SIGHUP reads the grants, the filter and the system's layout again. With --test it has a keyboard and a scanner "
            + "that a test drives, and a socket of its own. It runs the command with $KEYBUS_SOCKET set and exits with its "
            + "status, or prints the path. The flags of lines are then the scanner's settings.",
        operands: Companion.operands,
        options: [
            .socket.saying("Listen on this socket"), .direct.saying("Read the devices, which is the default"), .replay,
            .speed.saying("Play the recording at this pace; the default is 1"), .device, .dedicated, grants, filterFile,
            noDBus,
        ] + Option.layoutOptions + [ServeTest.flag] + ServeTest.options
    ) { arguments throws(KeybusError) in
        // A recording or a test must not answer the real system's alerts, so it joins only a bus that is named.
        let isReal = !arguments.has(.replay) && !arguments.has(ServeTest.flag)
        let usesDBus = !arguments.has(noDBus) && (isReal || environment("DBUS_SYSTEM_BUS_ADDRESS") != nil)
        if arguments.has(ServeTest.flag) {
            if let other = [.direct, .replay, .speed, .device, .dedicated, filterFile].first(where: arguments.has) {
                throw usageError(
                    "\(other.flag) has no effect on a test service, which has its own devices. Leave it out.")
            }
            return try ServeTest.run(arguments, grants: arguments.value(grants), usesDBus: usesDBus)
        }
        try ServeTest.refuseOptions(in: arguments)
        Service.prepareProcess()
        let source = try Source(namedIn: arguments, among: [.direct, .replay]) ?? .direct
        let session = try Session()
        // The socket is bound before any device is opened, so that a second service never takes a grab from the first.
        // A recording is opened before the socket, since opening it may block on a pipe.
        let replay = source.isReplay ? try source.engine(arguments, on: session.loop, onDamage: session.fail) : nil
        session.onStop = { _ in session.finish(.done) }
        session.catchSignals()
        let passed = PassedDescriptors()
        let socket = try passed.listen(at: arguments.value(.socket))
        let settings = ServiceSettings(
            grants: arguments.value(grants), filter: arguments.value(filterFile), readsDevices: !source.isReplay,
            keymap: { current throws(KeybusError) in try source.keymap(arguments, reusing: current) }, warn: warn)
        let engine =
            if let replay { replay } else {
                try source.engine(
                    arguments, on: session.loop, store: passed.hasStore ? passed : nil, filter: settings.filterRules)
            }
        engine.source.reportFaults(to: warn)
        settings.apply(to: engine)
        let service = try Service(
            engine: engine, socket: socket, settings: settings,
            handover: HandoverFiles(socket: arguments.value(.socket)),
            usesDBus: usesDBus, loop: session.loop, warn: warn)
        session.signals?.handleReload { [weak engine] in _ = engine?.reload() }
        return try session.run(nil, keeping: service, cleanUp: service.stop)
    }
}
