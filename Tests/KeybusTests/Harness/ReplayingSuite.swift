/// What the suites share that replay the samples, and changed copies of them.
protocol ReplayingSuite {
    var scratch: Scratch { get }
}

extension ReplayingSuite {
    /// The keys in each of the samples.
    static var typed: String { "+shift +h -h -shift +enter -enter" }
    static var textSamples: [String] { ["typing.evemu", "typing.evtest", "typing.yml"] }

    func replay(_ bytes: some Sequence<UInt8>) throws -> Child {
        try keybus("replay", "--json", scratch.write(bytes, to: "file"))
    }
    func lines(of sample: String) -> [String] {
        text(of: Project.sample(sample)).split(separator: "\n").map(String.init)
    }
    func isEvent(_ line: String) -> Bool {
        line.hasPrefix("E:") || line.hasPrefix("Event:") || line.hasPrefix("    - [")
    }
}
