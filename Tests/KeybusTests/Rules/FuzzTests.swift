import KeybusFuzzing
import KeybusSystem
import Testing

@Suite struct FuzzTests {
    /// The seeds include every input that the fuzzer has ever found to fail.
    @Test(arguments: FuzzTarget.all.map(\.name))
    func aParserKeepsItsPropertiesOnItsSeedsAndOnDamagedOnes(name: String) throws {
        let target = try #require(FuzzTarget.all.first { $0.name == name })
        let seeds = target.seeds(in: Project.sample(""))
        try #require(!seeds.isEmpty && !seeds.contains([]), "the target has no seed")
        for seed in seeds { #expect(target.check(seed) == nil) }
        var random = SeededGenerator(state: 7)
        for round in 0..<200 { #expect(target.check(damage(random.pick(seeds), by: &random)) == nil, "round \(round)") }
    }

    @Test func eachFolderOfInputsHasItsTarget() {
        let folders = Set(Files.names(in: Project.sample("fuzz")))
        #expect(folders.subtracting(FuzzTarget.all.map(\.name)) == ["README.md"])
    }

    private func damage(_ seed: [UInt8], by random: inout SeededGenerator) -> [UInt8] {
        var bytes = seed
        for _ in 0...random.below(3) where !bytes.isEmpty {
            let index = random.below(bytes.count)
            switch random.below(5) {
            case 0: bytes[index] = UInt8(random.below(256))
            case 1: bytes[index] = random.pick(Array("0129afgAF/:`- \n[".utf8))
            case 2: bytes.insert(contentsOf: "99999999999999999999".utf8, at: index)
            case 3: bytes.removeSubrange(index..<min(bytes.count, index + random.below(40)))
            default: bytes.removeLast(bytes.count - index)
            }
        }
        return bytes
    }
}
