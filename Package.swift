// swift-tools-version: 6.2
import PackageDescription

// Warnings are errors through the Makefile, and not here, so that it never reaches a package that depends on this one.
let package = Package(
    name: "keybus",
    products: [
        .executable(name: "keybus", targets: ["KeybusCLI"]),
        .executable(name: "keybus-web", targets: ["KeybusWeb"]),
        .library(name: "Keybus", targets: ["Keybus"]),
        .library(name: "KeybusFoundation", targets: ["KeybusFoundation"]),
    ],
    targets: [
        .systemLibrary(name: "CEvdev", pkgConfig: "libevdev", providers: [.apt(["libevdev-dev"])]),
        .systemLibrary(name: "CUdev", pkgConfig: "libudev", providers: [.apt(["libudev-dev"])]),
        .systemLibrary(name: "CXkbCommon", pkgConfig: "xkbcommon", providers: [.apt(["libxkbcommon-dev"])]),
        .systemLibrary(name: "CYaml", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"])]),
        // No pkgConfig: these need no flags, and applications that lack their -dev packages would get a warning.
        .systemLibrary(name: "CSystemd"),
        .systemLibrary(name: "CMicroHTTP"),
        .systemLibrary(name: "CLinux"),

        .target(name: "KeybusCore", dependencies: ["CEvdev"]),
        .target(name: "KeybusRecording", dependencies: ["KeybusCore", "CYaml"]),
        .target(name: "KeybusWire", dependencies: ["KeybusCore"]),
        .target(name: "KeybusSystem", dependencies: ["KeybusCore", "CLinux"]),
        .target(name: "KeybusInput", dependencies: ["KeybusSystem", "CEvdev", "CUdev", "CXkbCommon"]),
        .target(name: "KeybusEngine", dependencies: ["KeybusCore", "KeybusRecording", "KeybusInput"]),
        .target(name: "KeybusClient", dependencies: ["KeybusSystem", "KeybusWire"]),
        .target(name: "KeybusService", dependencies: ["KeybusEngine", "KeybusWire", "CSystemd"]),
        .executableTarget(name: "KeybusCLI", dependencies: ["KeybusClient", "KeybusService"]),
        .executableTarget(
            name: "KeybusWeb", dependencies: ["KeybusClient", "CMicroHTTP"],
            resources: ["index.html", "index.js", "keybus.js", "keybus.d.ts"].map { .embedInCode("Site/" + $0) }),
        .target(name: "Keybus", dependencies: ["KeybusClient", "KeybusEngine"]),
        .target(name: "KeybusFoundation", dependencies: ["Keybus"]),

        .target(
            name: "KeybusFuzzing", dependencies: ["KeybusInput", "KeybusRecording", "KeybusWire"], path: "Tests/Fuzzing"
        ),
        .executableTarget(
            name: "ReleasedApplication", dependencies: ["KeybusFoundation"], path: "Tests/Released/Application",
            packageAccess: false),
        .testTarget(name: "KeybusTests", dependencies: ["KeybusFoundation", "KeybusFuzzing"]),
    ]
)
