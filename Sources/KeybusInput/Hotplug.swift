private import CLinux
private import CUdev
import Glibc
import KeybusCore
import KeybusSystem

/// Reports event nodes as they come, change and go: through libudev, or through inotify where no udevd runs.
///
/// A node may be reported more than once.
package final class Hotplug {
    package enum Change {
        case present(InputNode)
        case removed(path: String)
    }

    package var onChange: (Change) -> Void = { _ in }

    private let udev: OpaquePointer? = udev_new()
    private var monitor: OpaquePointer?
    private var inotify: Descriptor?
    private var parentWatch: Int32?
    private var folderWatch: Int32?
    private var watches: [EventLoop.Watch] = []

    package static var isUdevRunning: Bool { Files.mayExist("/run/udev/control") }

    /// Starts to listen. Call `scan` afterwards, so that nothing falls between the two.
    package init(loop: EventLoop) throws(SystemFailure) {
        // This one is opened even with no udevd, which may start after us.
        monitor = udev_monitor_new_from_netlink(udev, "udev")
        if let monitor, udev_monitor_filter_add_match_subsystem_devtype(monitor, "input", nil) >= 0,
            udev_monitor_enable_receiving(monitor) >= 0
        {
            watches.append(
                try loop.watch(udev_monitor_get_fd(monitor), for: .readable) { [unowned self] _ in readUdev() })
        } else if Self.isUdevRunning {
            throw SystemFailure(code: errno)
        }
        guard !Self.isUdevRunning else { return }
        let descriptor = try Descriptor { inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK)) }
        let number = descriptor.number
        inotify = consume descriptor
        watches.append(try loop.watch(number, for: .readable) { [unowned self] _ in readInotify(number) })
        watchFolder(number)
    }

    deinit {
        watches = []
        udev_monitor_unref(monitor)
        udev_unref(udev)
    }

    /// Reports every node that is there.
    package func scan() {
        for name in Files.names(in: InputNode.folder) where name.hasPrefix("event") {
            guard Self.isUdevRunning else {
                onChange(.present(InputNode(name: name)))
                continue
            }
            guard let device = udev_device_new_from_subsystem_sysname(udev, "input", name) else { continue }
            defer { udev_device_unref(device) }
            // Before its rules have run, KEYBUS_IGNORE would be missed. udev reports the node when they have.
            if udev_device_get_is_initialized(device) > 0, let node = InputNode(udev: device) {
                onChange(.present(node))
            }
        }
    }

    private func readUdev() {
        guard let device = udev_monitor_receive_device(monitor) else { return errno == ENOBUFS ? scan() : () }
        defer { udev_device_unref(device) }
        guard let node = InputNode(udev: device) else { return }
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
        if folderWatch != nil, let parent = parentWatch.take() { inotify_rm_watch(inotify, parent) }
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
            } else if name.hasPrefix("event"), event.wd == folderWatch, !Self.isUdevRunning {
                let isRemoved = event.mask & UInt32(IN_DELETE) != 0
                onChange(isRemoved ? .removed(path: InputNode.folder + "/" + name) : .present(InputNode(name: name)))
            }
        }
    }
}
