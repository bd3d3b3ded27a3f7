import KeybusCore

extension EventLoop {
    /// How long one turn goes on with spread work. The step that passes this time is the turn's last.
    private static var slice: Microseconds { .millisecond / 2 }

    /// Runs short steps until one gives false: the first of them now, and the rest over later turns, so that the devices
    /// are read between them. While the loop isn't running, all run now.
    package func spread(_ step: @escaping () -> Bool) {
        let end = isRunning ? monotonicNow() + Self.slice : .max
        while step() {
            if monotonicNow() >= end { return takeTurn { [self] in spread(step) } }
        }
    }
}
