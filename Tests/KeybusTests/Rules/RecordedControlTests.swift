import KeybusCore
import KeybusRecording
import Testing

@Suite struct RecordedControlTests {
    private static let evemu = """
        # EVEMU 1.3
        N: Console
        B: 01 00 00 00 00 00 00 00 00
        B: 01 00 00 00 00 00 00 00 00
        B: 01 00 00 00 00 00 00 00 00
        B: 01 00 00 00 00 00 00 00 00
        B: 01 01 00 00 00 00 00 00 00
        B: 01 00 04 00 00 00 00 00 00
        B: 02 03 01 00 00 00 00 00 00
        B: 05 03 00 00 00 00 00 00 00
        S: 00 0
        S: 01 1
        E: 1.000000 0001 0100 0007
        E: 1.000000 0002 0008 -001
        E: 1.000000 0005 0000 0001
        E: 1.000000 0000 0000 0000
        """
    private static let listing = """
        Event type 1 (EV_KEY)
          Event code 256 (BTN_0)
          Event code 330 (BTN_TOUCH)
        Event type 2 (EV_REL)
          Event code 0 (REL_X)
          Event code 1 (REL_Y)
          Event code 8 (REL_WHEEL)
        Event type 5 (EV_SW)
          Event code 0 (SW_LID) state 0
          Event code 1 (SW_TABLET_MODE) state 1

        """
    private static let evtest = """
        Event: time 1.000000, type 1 (EV_KEY), code 256 (BTN_0), value 7
        Event: time 1.000000, type 2 (EV_REL), code 8 (REL_WHEEL), value -1
        Event: time 1.000000, type 5 (EV_SW), code 0 (SW_LID), value 1
        Event: time 1.000000, -------------- SYN_REPORT ------------
        """
    private static let comments = listing.split(separator: "\n").map { "# \($0)\n" }.joined()

    private static func libinput(axes: String, _ frames: [String]) -> String {
        "devices:\n- node: /dev/input/event1\n  evdev:\n    codes: {1: [256, 330], 2: [\(axes)], 5: [0, 1]}\n  events:\n"
            + frames.map { "  - evdev:\n    - [1, 0, \($0)]\n    - [1, 0, 0, 0, 0]\n" }.joined()
    }

    private func read(_ text: String) throws -> (device: RecordedDevice?, events: [String]) {
        let reader = RecordingReader()
        reader.input.append(text)
        try reader.finish()
        var events: [String] = []
        for case .input(let event) in reader.batch.items where !event.endsFrame {
            events.append("\(event.type) \(event.code) \(event.value)")
        }
        return (reader.batch.devices.first, events)
    }

    @Test(arguments: [
        evemu, listing + evtest, comments + evemu.drop { $0 != "S" }.dropFirst(16),
        libinput(axes: "0, 1, 8", ["1, 256, 7", "2, 0, 3", "2, 8, -1", "1, 330, 1", "3, 0, 9", "5, 0, 1"]),
    ])
    func everyFormatListsAndCarriesControls(text: String) throws {
        let (device, events) = try read(text)
        let listed: [(UInt16, UInt16)] = [(1, 256), (2, 0), (2, 1), (2, 8), (5, 0), (5, 1)]
        #expect(device?.codes == KeySet(listed.compactMap(KeyCode.init(type:code:))))
        #expect(device?.hasKeys == false)
        #expect(events == ["1 256 7", "2 8 -1", "5 0 1"])
    }

    @Test func anAxisAloneIsADialAndAKeyNeedNotBeListed() throws {
        #expect(try read(Self.libinput(axes: "0", ["2, 0, 3", "1, 30, 1"])).events == ["2 0 3", "1 30 1"])
    }

    @Test func aNameAloneListsNoCodes() throws {
        let device = try #require(try read("N: Pedal\nE: 1.000000 0000 0000 0000\n").device)
        #expect(device.codes == nil && device.hasKeys == nil)
    }
}
