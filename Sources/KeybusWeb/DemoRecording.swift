import KeybusCore

/// Half an hour at a till, in libinput's format: a pedal, a scan and some typing, every 9 seconds.
enum DemoRecording {
    static let scanner: String = "Demo scanner"

    static var text: String {
        let barcodes = ["4006381333931", "9780201379624", "5012345678900"].map { $0.map(String.init) + ["enter"] }
        return "# libinput record\nversion: 1\nndevices: 3\ndevices:\n"
            + device(1, "Demo keyboard", from: 3500, pace: 250, rounds: [["h", "e", "l", "l", "o", "tab", "enter"]])
            + device(2, scanner, from: 2000, pace: 8, rounds: barcodes)
            + device(3, "Demo pedal", from: 0, pace: 800, rounds: [["f13"]])
    }

    /// Times are in milliseconds. `pace` is how long a key is down, and then how long none is.
    private static func device(_ number: Int, _ name: String, from start: Int, pace: Int, rounds: [[String]]) -> String
    {
        let rounds = rounds.map { $0.compactMap { KeyCode(name: $0)?.rawValue } }
        var text = """
            - node: /dev/input/event\(number)
              evdev:
                name: "\(name)"
                id: [3, 4617, \(number), 1]
                codes:
                  1: \(Set(rounds.joined()).sorted())
              events:

            """
        for round in 0..<200 {
            for (step, code) in rounds[round % rounds.count].flatMap({ [$0, $0] }).enumerated() {
                let time = round * 9000 + start + step * pace
                let stamp = "\(time / 1000), \(time % 1000 * 1000)"
                text += "  - evdev:\n    - [\(stamp), 1, \(code), \(1 - step % 2)]\n    - [\(stamp), 0, 0, 0]\n"
            }
        }
        return text
    }
}
