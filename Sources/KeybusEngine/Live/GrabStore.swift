import KeybusSystem

/// Keeps grabs beyond the life of this process, by holding the descriptors that have them.
package protocol GrabStore: AnyObject {
    /// The nodes whose descriptors the store has kept from the service's last run, and that nobody has taken yet.
    var inheritedNames: [String] { get }
    func take(_ name: String) -> Descriptor?
    func keep(_ descriptor: Int32, as name: String)
    func forget(_ name: String)
}
