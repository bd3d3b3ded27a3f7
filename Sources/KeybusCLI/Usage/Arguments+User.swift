import KeybusCore
import KeybusSystem

extension Arguments {
    /// The id of the user that the option names, by name or by number.
    func user(_ option: Option) throws(KeybusError) -> UInt32? {
        guard let name = value(option) else { return nil }
        guard let id = userID(named: name) ?? UInt32(name) else {
            throw usageError("There is no user '\(name)'. Correct \(option.flag).")
        }
        return id
    }
}
