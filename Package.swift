// swift-tools-version: 6.2
import Foundation
import PackageDescription

// Warnings are errors through the Makefile, and not here, so that it never reaches a package that depends on this one.

/// Each module, with the modules that it imports.
let imports: [String: [String]] = [
    "KeybusCore": ["CKeybusEvdev"],
    "KeybusRecording": ["KeybusCore", "CKeybusYaml"],
    "KeybusAPI": ["KeybusCore"],
    "KeybusBindings": ["KeybusAPI"],
    "KeybusSettings": ["KeybusSystem"],
    "KeybusSystem": ["KeybusCore", "CKeybusArguments", "CKeybusLinux"],
    "KeybusInput": ["KeybusSystem", "CKeybusEvdev", "CKeybusUdev", "CKeybusXkbCommon"],
    "KeybusEngine": ["KeybusAPI", "KeybusRecording", "KeybusInput", "CKeybusPrefetch"],
    "KeybusClient": ["KeybusAPI", "KeybusSystem"],
    "KeybusVarlink": ["KeybusEngine"],
    "KeybusService": ["KeybusVarlink", "KeybusSettings", "CKeybusSystemd"],
    "Keybus": ["KeybusClient", "KeybusEngine"],
    "KeybusFoundation": ["Keybus"],
    "KeybusTesting": ["Keybus", "KeybusSettings", "KeybusVarlink"],
    "KeybusFuzzing": ["KeybusBindings", "KeybusInput", "KeybusRecording", "KeybusSettings"],
]

/// These modules and all that they import in turn.
///
/// SwiftPM compiles a module again only when one of its listed dependencies changes. With a shorter list, a module
/// would keep the old size of a type that it holds through another module, and crash.
func closure(of modules: [String]) -> [Target.Dependency] {
    func reach(_ name: String) -> [String] { [name] + (imports[name] ?? []).flatMap(reach) }
    return Set(modules.flatMap(reach)).sorted().map { .target(name: $0) }
}

func module(_ name: String, path: String? = nil) -> Target {
    .target(name: name, dependencies: closure(of: imports[name] ?? []), path: path)
}

let rules: [Target] = [
    .systemLibrary(name: "CKeybusEvdev", pkgConfig: "libevdev", providers: [.apt(["libevdev-dev"])]),
    .systemLibrary(name: "CKeybusUdev", pkgConfig: "libudev", providers: [.apt(["libudev-dev"])]),
    .systemLibrary(name: "CKeybusXkbCommon", pkgConfig: "xkbcommon", providers: [.apt(["libxkbcommon-dev"])]),
    .systemLibrary(name: "CKeybusYaml", pkgConfig: "yaml-0.1", providers: [.apt(["libyaml-dev"])]),
    .systemLibrary(name: "CKeybusLinux"),
    .target(name: "CKeybusArguments"), .target(name: "CKeybusPrefetch"),
    module("KeybusCore"), module("KeybusRecording"), module("KeybusAPI"), module("KeybusSettings"),
    module("KeybusSystem"),
    module("KeybusInput"), module("KeybusEngine"), module("KeybusBindings"),
]

let frontEnds: [Target] = [
    // No pkgConfig: these need no flags, and applications that lack their -dev packages would get a warning.
    .systemLibrary(name: "CKeybusSystemd"),
    .systemLibrary(name: "CKeybusMicroHTTP"),
    module("KeybusClient"), module("KeybusVarlink"), module("KeybusService"), module("Keybus"),
    module("KeybusFoundation"), module("KeybusTesting"),
    .executableTarget(
        name: "KeybusCLI", dependencies: closure(of: ["KeybusBindings", "KeybusClient", "KeybusService"]),
        resources: [.embedInCode("Dedicate/leds.conf")]),
    .executableTarget(
        name: "KeybusWeb", dependencies: closure(of: ["KeybusClient", "CKeybusMicroHTTP"]),
        resources: [
            "index.html", "index.js", "keybus.d.ts", "keybus.js", "link.js", "cursors.js", "ledger.js", "dialog.js",
        ].map { .embedInCode("Site/" + $0) }),
]

let fuzzing: Target = module("KeybusFuzzing", path: "Tests/Fuzzing")

let testPrograms: [Target] = [
    .executableTarget(
        name: "KeybusReleasedApplication", dependencies: closure(of: ["KeybusFoundation"]),
        path: "Tests/Released/Application", packageAccess: false),
    .executableTarget(
        name: "KeybusSwiftReader", dependencies: closure(of: ["Keybus"]), path: "Tests/Clients/SwiftReader",
        packageAccess: false),
]

let package = Package(name: "keybus", targets: rules)

// `make test-rules` sets this, so that an edit to a rule compiles no front end.
if Context.environment["KEYBUS_RULES_ONLY"] != nil {
    package.targets += [
        fuzzing,
        .testTarget(
            name: "KeybusTests", dependencies: closure(of: ["KeybusEngine", "KeybusFuzzing"]),
            exclude: ["Kernel", "Process", "Released"]),
    ]
} else {
    package.products = [
        .executable(name: "keybus", targets: ["KeybusCLI"]),
        .executable(name: "keybus-web", targets: ["KeybusWeb"]),
        .library(name: "Keybus", targets: ["Keybus"]),
        .library(name: "KeybusFoundation", targets: ["KeybusFoundation"]),
        .library(name: "KeybusTesting", targets: ["KeybusTesting"]),
    ]
    package.targets += frontEnds
    // The copy of the library in the Debian package has no tests.
    if FileManager.default.fileExists(atPath: Context.packageDirectory + "/Tests") {
        let imported = closure(of: ["KeybusFoundation", "KeybusFuzzing", "KeybusTesting"])
        package.targets += testPrograms + [fuzzing, .testTarget(name: "KeybusTests", dependencies: imported)]
    }
}
