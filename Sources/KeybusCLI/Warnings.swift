import KeybusCore
import KeybusSystem

/// What a command says on standard error. No warning waits for its reader while the loop runs.
enum Warnings {
    private static var mostWaitingBytes: Int { 1 << 20 }
    private nonisolated(unsafe) static var leftOut: Int = 0

    static func add(_ message: String) {
        let output = Output.standardError
        if output.buffer.count > mostWaitingBytes, output.loop == nil { output.drain() }
        guard output.buffer.count <= mostWaitingBytes else { return leftOut += 1 }
        tellOfLeftOut()
        output.write("keybus: \(message.visible)\n")
    }

    /// Call this before the process ends.
    static func finish() {
        tellOfLeftOut()
        Output.standardError.drain()
    }

    private static func tellOfLeftOut() {
        guard leftOut > 0 else { return }
        Output.standardError.write("keybus: \(leftOut) warnings are missing here, since nobody read standard error.\n")
        leftOut = 0
    }
}

/// Says something on standard error. The text may quote a device or a file, so it is made safe to show.
func warn(_ message: String) { Warnings.add(message) }
