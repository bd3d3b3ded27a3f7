import Foundation
import KeybusCore
import KeybusInput
import KeybusSystem
import Testing

/// A keyboard on the guest's kernel, through uinput.
final class TestKeyboard {
    let path: String
    private var device: VirtualKeyboard?

    init(
        _ name: String = "test keyboard", keys: [KeyCode] = KeyCode.all, vendor: UInt16 = 0x1209,
        extraCodes: [(type: UInt16, code: UInt16)] = []
    ) throws {
        var identity = DeviceIdentity(name: name)
        identity.bus = 3
        identity.vendor = vendor
        identity.product = 1
        let device = try VirtualKeyboard(identity, keys: keys, extraCodes: extraCodes)
        self.device = device
        path = try #require(device.path)
    }

    var sysfs: String { "/sys/class/input/" + path.dropFirst("/dev/input/".count) + "/device" }

    func type(_ script: String) throws { try send(Keystrokes(script).events) }
    func send(_ events: [InputEvent]) throws { try device?.send(events) }
    func unplug() { device = nil }

    /// Whether some program has it grabbed. Asking grabs it for a moment.
    var isGrabbed: Bool { (try? underGrab {}) == nil }

    /// Runs the body while another program has the device grabbed.
    func underGrab(_ body: () throws -> Void) throws {
        let other = try EvdevDevice(path: path)
        try other.grab()
        // A device is closed in the background, so its grab would outlast this call.
        defer { other.ungrab() }
        try body()
    }

    /// Types 8,000 key events, and waits after each few until the witness has had them.
    func flood(witness: Caller) throws {
        let burst = try Keystrokes(String(repeating: "f1 ", count: 10)).events
        for _ in 0..<400 {
            try send(burst)
            for _ in 0..<20 { try witness.skipReply(containing: "KEY_F1") }
        }
    }
}

/// Another reader of a device, as a desktop is.
final class Desktop {
    private let device: EvdevDevice
    private var events: [Event] = []

    convenience init(_ keyboard: TestKeyboard) throws { try self.init(path: keyboard.path) }
    init(path: String) throws { device = try EvdevDevice(path: path) }

    /// All that it has got so far.
    var keys: String {
        var read = [InputEvent](repeating: .frameEnd(at: 0), count: 512)
        let count = read.withUnsafeMutableBufferPointer { device.read(into: $0) } ?? 0
        events += read[..<count].filter(\.isKeyOrButton).map { Event($0.keyKind, time: $0.time, key: $0.key) }
        return events.keys
    }

    /// Waits until its keys end like this, and gives them all.
    func keys(through ending: String) throws -> String {
        try waitUntil("'\(ending)' in '\(keys)'") { keys.hasSuffix(ending) }
        return keys
    }
}

/// A keyboard through `/dev/uhid`, whose reports the kernel's own HID driver decodes.
final class HIDKeyboard {
    private let file: Descriptor

    /// One report of one byte: any usage of the keyboard page.
    static let keyboardDescriptor: [UInt8] = [
        5, 1, 9, 6, 0xA1, 1, 5, 7, 0x19, 0, 0x29, 0xFF, 0x15, 0, 0x26, 0xFF, 0, 0x75, 8, 0x95, 1, 0x81, 0, 0xC0,
    ]

    init(name: [UInt8], descriptor: [UInt8] = keyboardDescriptor) throws {
        file = try Descriptor(opening: "/dev/uhid", O_RDWR)
        let names = name + [UInt8](repeating: 0, count: 256 - name.count)
        try send(
            [11, 0, 0, 0] + names + [UInt8(descriptor.count), 0, 3, 0, 9, 0x12, 0, 0, 2, 0, 0, 0]
                + [UInt8](repeating: 0, count: 8) + descriptor)
    }

    /// Gives a usage another key, as hwdb does.
    static func remap(_ path: String, usage: UInt8, to key: KeyCode) throws {
        let file = try Descriptor(opening: path, O_RDONLY)
        var pair = (0x70000 + UInt32(usage), UInt32(key.rawValue))
        let (number, setKeyCode) = (file.number, UInt(0x4008_4504))
        try #require(
            withUnsafeMutablePointer(to: &pair) { ioctl(number, setKeyCode, UnsafeMutableRawPointer($0)) } == 0)
    }

    func tap(usage: UInt8) throws {
        for report in [usage, 0] { try send([12, 0, 0, 0, 1, 0, report]) }
    }

    private func send(_ bytes: [UInt8]) throws { try #require(write(file.number, bytes, bytes.count) == bytes.count) }
}

/// Real accounts in the guest. Their groups are all supplementary ones.
enum User: String, CaseIterable {
    case outsider, member, typist, cashier, hog

    private static let areMade: Bool = {
        let groups = ["", "keybus", "keybus,keybus-typing", "keybus,till", "keybus"]
        let script =
            "for group in keybus keybus-typing till; do groupadd -f $group; done; "
            + zip(allCases, groups).map { "useradd -M -G '\($1)' \($0); " }.joined()
        return (try? shell(script)) != nil
    }()

    static func make() throws { try #require(areMade) }

    func start(_ words: String...) throws -> Child { try start(words) }

    func start(_ words: [String]) throws -> Child {
        try Self.make()
        return try Child(["setpriv", "--reuid", rawValue, "--regid", rawValue, "--init-groups"] + words)
    }

    /// Runs to the end, and gives the status with the errors.
    func failure(of words: String...) throws -> String {
        let child = try start(words)
        return "\(try child.wait()) \(child.errors)"
    }
}
