import CKeybusSystemd
import Glibc
import KeybusCore
import KeybusEngine
import KeybusSystem
import KeybusVarlink

/// What systemd has passed: the socket, and what the last run has left in its store.
package final class PassedDescriptors: DescriptorStore {
    private var numbers: [String: Int32] = [:]
    private var socket: Int32?
    /// False outside systemd, where nothing outlives the process.
    package let hasStore: Bool = environment("NOTIFY_SOCKET") != nil

    package init() {
        var names: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?
        let count = sd_listen_fds_with_names(1, &names)
        defer { free(names) }
        for index in 0..<max(count, 0) {
            let (number, name) = (SD_LISTEN_FDS_START + index, names?[Int(index)])
            defer { free(name) }
            if let name = name.map({ String(cString: $0) }), Self.isOfStore(name) {
                numbers[name] = number
            } else {
                socket = socket ?? number
            }
        }
    }

    /// The socket has the name of its unit.
    private static func isOfStore(_ name: String) -> Bool {
        name == "state" || ["event", "shared-", "twin-"].contains(where: name.hasPrefix)
    }

    /// - Parameter path: Nil takes the socket that systemd has passed, or else the usual path.
    package func listen(at path: String?) throws(KeybusError) -> ListeningSocket {
        guard path == nil, let number = socket else { return try ListeningSocket(path: path ?? UnixSocket.defaultPath) }
        socket = nil
        return ListeningSocket(adopting: Descriptor(adopting: number))
    }

    package var inheritedNames: [String] { Array(numbers.keys) }

    package func take(_ name: String) -> Descriptor? {
        guard let number = numbers[name] else { return nil }
        numbers[name] = nil
        return Descriptor(adopting: number)
    }

    package func keep(_ descriptor: Int32, as name: String) {
        sd_pid_notify_with_fds(0, 0, "FDSTORE=1\nFDNAME=\(name)", [descriptor], 1)
    }

    package func forget(_ name: String) { sd_notify(0, "FDSTOREREMOVE=1\nFDNAME=\(name)") }
}
