import KeybusCore
import KeybusSystem

/// Holds descriptors beyond the life of this process: the devices with their grabs and their queues, and the saved state.
package protocol DescriptorStore: AnyObject {
    /// The names of those that the store has kept from the service's last run, and that nobody has taken yet.
    var inheritedNames: [String] { get }
    func take(_ name: String) -> Descriptor?
    func keep(_ descriptor: Int32, as name: String)
    func forget(_ name: String)
}

extension DescriptorStore {
    /// The state that the last run has left. If that can't be used, a blank one takes its place in the store.
    func takeSavedState() -> SavedState {
        let name = "state"
        let inherited = take(name)
        if let descriptor = consume inherited {
            let mapped = SharedMemory(descriptor).map(size: SavedState.size)
            if let mapped, let state = try? SavedState(restoring: mapped.words, keptBy: mapped.ticket) { return state }
            forget(name)
        }
        guard let memory = try? SharedMemory(size: SavedState.size, name: "keybus-state"),
            let mapped = memory.map(size: SavedState.size)
        else { return SavedState() }
        let state = SavedState(blank: mapped.words, keptBy: mapped.ticket)
        keep(memory.descriptor.number, as: name)
        return state
    }
}
