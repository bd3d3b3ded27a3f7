import Testing

/// keybus as another Swift package's dependency.
@Suite struct DependentTests {
    let scratch = Scratch()

    @Test func theExampleBuildsOutsideTheCheckoutAndRuns() throws {
        try shell(
            """
            cd \(scratch.path); mkdir keybus; cp -r \(Project.root)/{Package.swift,Sources,Tests} keybus; cp -r \(Project.root)/examples/receipt app
            git -C keybus init -qb main; git -C keybus add .; git -C keybus -c user.name=test -c user.email=test@example.org commit -qm test
            sed -i 's|name: "keybus", path: "../.."|url: "file://\(scratch.path)/keybus", branch: "main"|' app/Package.swift
            rm -rf app/.build; swift build --package-path app
            """)
        let service = try Served(playing: "h space " + (2..<60).map { "@\($0) enter " }.joined())
        let output = try shell("KEYBUS_SOCKET=\(service.socket) \(scratch["app/.build/debug/receipt"])")
        #expect(output.hasPrefix("KEY_H h\n") && output.hasSuffix("Printing the receipt.\nAnswered with button 1."))
        #expect(try !shell("ldd \(scratch["app/.build/debug/receipt"])").contains("libsystemd"))
    }
}
