private import CKeybusUdev
import KeybusSystem

/// All of an event node's udev properties.
package enum NodeProperties {
    /// As udev's rules last left them. Nil while they haven't run, and for a node that has gone.
    package static func stored(of name: String) -> [String: String]? {
        let udev = udev_new()
        defer { udev_unref(udev) }
        guard let device = udev_device_new_from_subsystem_sysname(udev, "input", name) else { return nil }
        defer { udev_device_unref(device) }
        return udev_device_get_is_initialized(device) > 0 ? all(of: device) : nil
    }

    /// For a program that a rule runs: as the rules have set them so far.
    package static func ofThisEvent() -> [String: String]? {
        let udev = udev_new()
        defer { udev_unref(udev) }
        guard let device = udev_device_new_from_environment(udev) else { return nil }
        defer { udev_device_unref(device) }
        return all(of: device)
    }

    private static func all(of device: OpaquePointer) -> [String: String] {
        var (properties, entry) = ([String: String](), udev_device_get_properties_list_entry(device))
        while let current = entry {
            if let name = udev_list_entry_get_name(current), let value = udev_list_entry_get_value(current) {
                properties[String(cString: name)] = String(cString: value)
            }
            entry = udev_list_entry_get_next(current)
        }
        return properties
    }
}
