import Glibc
import KeybusSystem

// libFuzzer calls these two functions. $KEYBUS_FUZZ names the target.

private let chosen: FuzzTarget? = FuzzTarget.all.first { $0.name == environment("KEYBUS_FUZZ") }

/// Saves the target's seeds in the folder `$KEYBUS_CORPUS`. With no target it lists them all, each with its longest input.
@_cdecl("LLVMFuzzerInitialize") package func prepareFuzzing(_: OpaquePointer, _: OpaquePointer) -> Int32 {
    guard let chosen, let corpus = environment("KEYBUS_CORPUS") else {
        for target in FuzzTarget.all { print(target.name, target.longest) }
        exit(0)
    }
    for (index, seed) in chosen.seeds(in: "Tests/Samples").enumerated() {
        guard let file = fopen("\(corpus)/seed-\(index)", "w") else { fatalError("Cannot write to \(corpus).") }
        fwrite(seed, 1, seed.count, file)
        fclose(file)
    }
    return 0
}

@_cdecl("LLVMFuzzerTestOneInput") package func fuzzOneInput(_ start: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    if let broken = chosen?.check(Array(UnsafeBufferPointer(start: start, count: count))) { fatalError(broken) }
    return 0
}
