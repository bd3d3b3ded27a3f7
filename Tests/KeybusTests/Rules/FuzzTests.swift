import Foundation
import KeybusCore
import KeybusFuzzing
import KeybusSystem
import Testing

@Suite struct FuzzTests {
    @Test func damagedInputNeverTrapsAndIsReadTheSameInAnyPieces() throws {
        let samples = Files.names(in: Project.sample("")).map { contents(of: Project.sample($0)) }.filter {
            !$0.isEmpty
        }
        try #require(samples.count >= 6)
        var random = SeededGenerator(state: 7)
        for round in 0..<1500 {
            var bytes = random.pick(samples)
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
            #expect(brokenProperty(for: bytes) == nil, "round \(round)")
        }
    }

    @Test func whatTheFuzzerFoundStaysMended() throws {
        let names = Files.names(in: Project.sample("fuzz")).filter { $0 != "README.md" }
        try #require(!names.isEmpty, "the folder has no input")
        for name in names {
            let bytes = contents(of: Project.sample("fuzz/" + name))
            #expect(!bytes.isEmpty && brokenProperty(for: bytes) == nil, "\(name)")
        }
    }
}
