import KeybusCore
import KeybusSystem

extension Output {
    /// For a command whose whole result is one text.
    static func print(_ text: String) throws(KeybusError) -> ExitStatus {
        let output = Output()
        output.buffer.append(text)
        output.drain()
        if let error = output.error { throw error }
        return .done
    }
}
