private import CKeybusLinux
import CKeybusSystemd
import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusVarlink

/// Serves an engine over Varlink and D-Bus, on one loop.
package final class Service {
    private let engine: Engine
    private let varlink: VarlinkServer
    private let bus: BusServer?
    private let watchdog: Watchdog?
    private let seat: SeatWatch?
    private let admission: Admission = Admission()

    package init(
        engine: Engine, socket: ListeningSocket, settings: ServiceSettings, handover: HandoverFiles, usesDBus: Bool,
        loop: EventLoop,
        warn: @escaping (String) -> Void
    ) throws(KeybusError) {
        self.engine = engine
        handover.keep(engine, warn: warn)
        seat = SeatWatch(router: engine.router, loop: loop)
        varlink = try VarlinkServer(socket: socket, engine: engine, admission: admission, loop: loop)
        bus = usesDBus ? BusServer(engine: engine, admission: admission, loop: loop, warn: warn) : nil
        watchdog = Watchdog(timeline: loop.timeline)
        engine.reload = { [admission, unowned engine] in
            admission.reload()
            return settings.reload(engine)
        }
        sd_notify(0, "READY=1")
    }

    /// Call this before any device is opened.
    package static func prepareProcess() {
        // A core dump would hold keystrokes.
        var limit = rlimit(rlim_cur: 0, rlim_max: 0)
        setrlimit(__rlimit_resource_t(RLIMIT_CORE.rawValue), &limit)
        // The limits on devices and connections need more than the usual 1024 descriptors.
        if getrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &limit) == 0, limit.rlim_cur < 2048 {
            limit.rlim_cur = min(limit.rlim_max, 2048)
            setrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &limit)
        }
        // By default malloc raises this threshold after the first large backlog, and then never gives such memory back.
        mallopt(M_MMAP_THRESHOLD, 128 * 1024)
    }

    /// Gives every client the ups that it is owed, and says that something may be missing.
    package func stop() {
        sd_notify(0, "STOPPING=1")
        // The clients that hold a pause now have not ended it, though their connections close.
        engine.pauses.onChange = { _ in }
        varlink.stop()
        bus?.stop()
    }
}
