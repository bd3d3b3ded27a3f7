import KeybusAPI
import KeybusBindings
import KeybusCore

/// The stream of one reading of the bindings.
final class BindingStream: Reader {
    let backlog: Int = 0
    let bindings: Bindings
    /// True once nothing more can come of it.
    var isOver: Bool
    private unowned let runner: Runner
    private var stream: OpenStream?

    init(_ bindings: Bindings, runner: Runner) {
        self.bindings = bindings
        self.runner = runner
        isOver = bindings.sections.isEmpty
    }

    var isWaiting: Bool { runner.hasRoom }

    /// Whether it has yet to fetch the scans that came while the service was away.
    var owesScans: Bool { stream?.outlets.contains { $0.isInterrupted && $0.cursor != nil } == true }

    func open(on backend: any Backend, as turn: WatchBindings.Turn) throws(KeybusError) {
        let watches = try bindings.watches()
        stream = try backend.open(explaining { () throws(Refusal) in try WatchBindings(watches, as: turn) }, for: self)
    }

    /// Delivers all that the service has sent.
    func drain() { stream?.drain() }

    func receive(_ reply: Reply) {
        if reply.isHandover { isOver = true }
        runner.receive(reply, from: self)
    }

    func flush() {}
    func end(_ error: KeybusError?) { runner.handleEnd(of: self, with: error) }
}
