import Glibc
import KeybusSystem

/// One parser, with the inputs to start from and the properties that hold for any bytes.
package struct FuzzTarget: Sendable {
    /// A new parser needs one line here. `make fuzz` and the tests then run it.
    package static let all: [FuzzTarget] = [
        FuzzTarget("evemu", longest: 384, samples: "*.evemu", check: checkRecording),
        FuzzTarget("evtest", longest: 512, samples: "*.evtest", check: checkRecording),
        FuzzTarget("libinput", longest: 256, samples: "*.yml", check: checkRecording),
        FuzzTarget("utf16", longest: 512, check: checkRecording),
        FuzzTarget("raw", longest: 512, samples: "*.raw[0-9]*", check: checkRecording),
        FuzzTarget("records", longest: 512, samples: "*-v[0-9].bin", check: checkRecording),
        FuzzTarget("script", longest: 20, example: "alt+h:2s sw_lid:on", check: checkScript),
        FuzzTarget("json", longest: 256, samples: "*.json", check: checkJSON),
        FuzzTarget("request", longest: 256, samples: "request.json", check: checkRequest),
        FuzzTarget("reply", longest: 384, check: checkReply),
        FuzzTarget("chord", longest: 32, example: "any+rightctrl+f13:every=0.1s", check: checkChord),
        FuzzTarget("cursor", longest: 256, samples: "cursor-*", check: checkCursor),
        FuzzTarget("line-settings", longest: 96, example: "gap=0.1 end=tab map=f8=~1d aim", check: checkLineSettings),
        FuzzTarget("state", longest: 32, example: "\u{0}\u{2}\u{1}\u{0}", check: checkSavedState),
        FuzzTarget("grants", longest: 64, example: "alice rightalt\n@kiosk grab prompt #", check: checkGrants),
        FuzzTarget("bindings", longest: 64, check: checkBindings),
        FuzzTarget("filter", longest: 64, example: "block shortcuts\nallow ctrl+a\nskip 'k*'", check: checkFilter),
        FuzzTarget("udev", longest: 160, check: checkUdevRules),
        FuzzTarget("hid", longest: 32, example: "\u{5}\u{7}\t\u{6}", check: checkHIDDescriptor),
        FuzzTarget("layout", longest: 96, example: "XKBLAYOUT=\"de\"\nOption \"XkbVariant\" \"x\"", check: checkLayout),
    ]

    package let name: String
    /// The most bytes that the fuzzer gives it. Short inputs reach the same code, and are quicker.
    let longest: Int
    private let samples: String?
    private let example: String?
    /// Gives the property that these bytes break, if they break one.
    package let check: @Sendable ([UInt8]) -> String?

    /// - Parameter samples: A glob for the files in `Tests/Samples` to start from.
    private init(
        _ name: String, longest: Int, samples: String? = nil, example: String? = nil,
        check: @escaping @Sendable ([UInt8]) -> String?
    ) {
        self.name = name
        self.longest = longest
        self.samples = samples
        self.example = example
        self.check = check
    }

    /// Its example, its samples in that folder, and all that lies in `fuzz/NAME` there.
    package func seeds(in folder: String) -> [[UInt8]] {
        let shared = Files.names(in: folder).filter { file in samples.map { fnmatch($0, file, 0) == 0 } ?? false }
        let own = Files.names(in: "\(folder)/fuzz/\(name)").map { "fuzz/\(name)/\($0)" }
        return (example.map { [Array($0.utf8)] } ?? []) + (shared + own).sorted().map { bytes(at: folder + "/" + $0) }
    }

    private func bytes(at path: String) -> [UInt8] {
        guard let file = fopen(path, "r") else { return [] }
        defer { fclose(file) }
        return Array(AnyIterator { UInt8(exactly: fgetc(file)) })
    }
}
