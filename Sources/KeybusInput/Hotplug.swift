private import CKeybusLinux
private import CKeybusUdev
import Glibc
import KeybusCore
import KeybusSystem

/// Reports event nodes as they come, change and go: through libudev, and through inotify, which works without udevd.
///
/// A node may be reported more than once.
package final class Hotplug {
    package enum Change {
        case present(InputNode)
        /// udev has had time to run its rules on this node, and has not.
        case waiting(InputNode)
        case removed(path: String)
    }

    package var onChange: (Change) -> Void = { _ in }

    private let udev: OpaquePointer? = udev_new()
    private var monitor: OpaquePointer?
    private var inotify: Descriptor?
    private var parentWatch: Int32?
    private var folderWatch: Int32?
    private var databaseWatch: Int32?
    private var watches: [EventLoop.Watch] = []

    /// The nodes that udev has not got to, and since when.
    private var waiting: [String: Microseconds] = [:]
    private var timer: Timeline.Timer?

    /// True also while udevd is stopped, when its rules must still be waited for.
    package static var hasUdev: Bool { Files.mayExist("/run/udev/control") || Files.mayExist(database) }
    private static var database: String { "/run/udev/data" }
    private static var patience: Microseconds { 2 * .second }

    /// Starts to listen. Call `scan` afterwards, so that nothing falls between the two.
    package init(loop: EventLoop) throws(SystemFailure) {
        // This one is opened even with no udevd, which may start after us.
        monitor = udev_monitor_new_from_netlink(udev, "udev")
        if let monitor, udev_monitor_filter_add_match_subsystem_devtype(monitor, "input", nil) >= 0,
            udev_monitor_enable_receiving(monitor) >= 0
        {
            watches.append(
                try loop.watch(udev_monitor_get_fd(monitor), for: .readable) { [unowned self] _ in readUdev() })
        } else if Self.hasUdev {
            throw SystemFailure(code: errno)
        }
        timer = loop.timeline.timer { [unowned self] in for name in waiting.keys { examine(name) } }
        let descriptor = try Descriptor { inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK)) }
        let number = descriptor.number
        inotify = consume descriptor
        watches.append(try loop.watch(number, for: .readable) { [unowned self] _ in readInotify(number) })
        watchFolder(number)
        // udev's events don't reach another network namespace, but a container may see udev's database.
        let watch = inotify_add_watch(number, Self.database, UInt32(IN_MOVED_TO | IN_CLOSE_WRITE))
        databaseWatch = watch < 0 ? nil : watch
    }

    deinit {
        watches = []
        udev_monitor_unref(monitor)
        udev_unref(udev)
    }

    /// Reports every node that is there.
    package func scan() {
        for name in Files.names(in: InputNode.folder) where name.hasPrefix("event") { examine(name) }
    }

    private func examine(_ name: String) {
        guard Self.hasUdev else { return onChange(.present(InputNode(name: name))) }
        guard let device = udev_device_new_from_subsystem_sysname(udev, "input", name) else {
            return stopWaiting(for: name)
        }
        defer { udev_device_unref(device) }
        // A node is reported only after udev's rules have run on it, or KEYBUS_IGNORE would be missed.
        if udev_device_get_is_initialized(device) > 0, let node = InputNode(udev: device) {
            stopWaiting(for: name)
            return onChange(.present(node))
        }
        let since = waiting[name] ?? monotonicNow()
        waiting[name] = since
        if monotonicNow() - since >= Self.patience { onChange(.waiting(InputNode(name: name))) }
        timer?.set(after: Self.patience / 2)
    }

    /// - Parameter entry: A file of udev's database. An input node's is `c13:` and its minor number.
    private func examine(entry: String) {
        guard entry.hasPrefix("c13:"), let device = udev_device_new_from_device_id(udev, entry) else { return }
        defer { udev_device_unref(device) }
        let name = udev_device_get_sysname(device).map { String(cString: $0) }
        if let name, name.hasPrefix("event") { examine(name) }
    }

    private func stopWaiting(for name: String) {
        waiting[name] = nil
        if waiting.isEmpty { timer?.deadline = nil }
    }

    private func readUdev() {
        guard let device = udev_monitor_receive_device(monitor) else { return errno == ENOBUFS ? scan() : () }
        defer { udev_device_unref(device) }
        guard let node = InputNode(udev: device) else { return }
        stopWaiting(for: node.name)
        let isRemoved = udev_device_get_action(device).map { String(cString: $0) } == "remove"
        onChange(isRemoved ? .removed(path: node.path) : .present(node))
    }

    /// devtmpfs makes the folder with the first device, and removes it with the last.
    private func watchFolder(_ inotify: Int32) {
        parentWatch = inotify_add_watch(inotify, "/dev", UInt32(IN_CREATE | IN_MOVED_TO))
        // A node is made before its permissions are set, so IN_ATTRIB is the time to try again.
        let watch = inotify_add_watch(
            inotify, InputNode.folder, UInt32(IN_CREATE | IN_ATTRIB | IN_DELETE | IN_MOVED_TO))
        folderWatch = watch < 0 ? nil : watch
        guard folderWatch != nil, let parent = parentWatch else { return }
        inotify_rm_watch(inotify, parent)
        parentWatch = nil
    }

    private func readInotify(_ inotify: Int32) {
        var bytes = [UInt8](repeating: 0, count: 4096)
        let count = read(inotify, &bytes, bytes.count)
        var offset = 0
        let headerSize = MemoryLayout<inotify_event>.size
        while offset + headerSize <= count {
            let event = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: inotify_event.self) }
            let name = String(
                decoding: bytes.dropFirst(offset + headerSize).prefix(Int(event.len)).prefix { $0 != 0 }, as: UTF8.self)
            offset += headerSize + Int(event.len)
            let isFolderGone = event.wd == folderWatch && event.mask & UInt32(IN_IGNORED) != 0
            if isFolderGone || event.mask & UInt32(IN_Q_OVERFLOW) != 0 || (event.wd == parentWatch && name == "input") {
                watchFolder(inotify)
                scan()
            } else if event.wd == databaseWatch {
                examine(entry: name)
            } else if name.hasPrefix("event"), event.wd == folderWatch, event.mask & UInt32(IN_DELETE) != 0 {
                stopWaiting(for: name)
                onChange(.removed(path: InputNode.folder + "/" + name))
            } else if name.hasPrefix("event"), event.wd == folderWatch {
                examine(name)
            }
        }
    }
}
