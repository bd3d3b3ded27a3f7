import Testing

/// keybus as another Swift package's dependency.
@Suite struct DependentTests {
    let scratch = Scratch()

    /// SwiftPM wants each target's name once in all of an application's packages, and compiles the manifest on a Mac too.
    @Test func theManifestSuitsEveryApplication() throws {
        let names = try shell(
            """
            swift package --package-path \(Project.root) --scratch-path \(scratch.path) dump-package |
              /usr/bin/python3 -c 'import json, sys; print(*(target["name"] for target in json.load(sys.stdin)["targets"]))'
            """
        ).split(separator: " ")
        #expect(names.contains("Keybus") && names.allSatisfy { $0.hasPrefix("Keybus") || $0.hasPrefix("CKeybus") })
        #expect(
            try shell("sed -n 's/^import //p' \(Project.root)/Package.swift | xargs") == "Foundation PackageDescription"
        )
    }

    @Test func theStockTerminalPassesItsTestsWithoutLibsystemd() throws {
        try shell(
            """
            swift test --package-path \(Project.root)/examples/stock-swift --scratch-path \(scratch.path)
            [[ $(ldd \(scratch.path)/debug/*.xctest) != *libsystemd* ]]
            """)
    }

    /// The package is only unpacked here, so the library's path gets that folder ahead of it.
    @Test func thePackagedExampleAndTheArticlesCodeBuildAndRun() throws {
        try shell(
            """
            cd \(scratch.path); DEB_FOLDER=$PWD \(Project.root)/scripts/deb .build/release/keybus keybus; dpkg-deb -x *.deb root
            cp -r root/usr/share/doc/keybus/examples/receipt app
            sed -i 's|path: "/usr/share/|path: "\(scratch.path)/root/usr/share/|' app/Package.swift
            swift build --package-path app; cp app/.build/debug/receipt .
            sed -n '/^import Keybus/,${/^```$/,/^```swift$/!p}' \(Project.root)/Sources/Keybus/Keybus.docc/GettingStarted.md >app/Sources/main.swift
            grep -q Scanned app/Sources/main.swift; swift build --package-path app
            """)
        let service = try Served.test()
        let receipt = try Child([scratch["receipt"]], environment: ["KEYBUS_SOCKET": service.socket])
        try service.send("listener")
        try service.send("type", "h ")
        try service.send("alert")
        try service.send("wait", "2")
        try service.send("press", "enter")
        #expect(try receipt.wait() == 0)
        let output = receipt.output.trimmed
        #expect(output.hasPrefix("KEY_H h\n") && output.hasSuffix("Printing the receipt.\nAnswered with button 1."))
        #expect(try !shell("ldd \(scratch["receipt"])").contains("libsystemd"))
    }
}
