import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusVarlink

/// Serves the test keyboard. It reads none of this machine's settings, and knows nothing of its seat or its systemd.
package final class TestService {
    private let varlink: VarlinkServer
    private let joinBus: () -> BusServer?
    private var bus: BusServer?

    package init(
        desk: TestDesk, socket: ListeningSocket, usesDBus: Bool, loop: EventLoop, warn: @escaping (String) -> Void
    ) throws(KeybusError) {
        let admission = Admission(disguisingAs: desk.member)
        varlink = try VarlinkServer(socket: socket, engine: desk.engine, test: desk, admission: admission, loop: loop)
        joinBus = { usesDBus ? BusServer(engine: desk.engine, admission: admission, loop: loop, warn: warn) : nil }
        bus = joinBus()
        desk.hangUp = { [unowned self] in hangUp() }
    }

    /// Gives every client the ups that it is owed.
    package func stop() {
        varlink.stop()
        bus?.stop()
    }

    private func hangUp() {
        varlink.hangUp()
        bus?.stop()
        // The bus name must be free before it is asked for again.
        bus = nil
        bus = joinBus()
    }
}
