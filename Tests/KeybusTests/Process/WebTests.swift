import Testing

@Suite struct WebTests {
    private let bridge = Project.built("keybus-web")

    /// The cases are in Python, which shares its hold on Chromium with the benchmark.
    @Test func pagesWorkInChromium() throws {
        try shell("KEYBUS_WEB=\(bridge) /usr/bin/python3 -B \(Project.root)/Tests/Browser/test_web.py")
    }

    @Test func neitherExecutableLinksTheOthersLibraries() throws {
        func libraries(of path: String) throws -> String {
            try shell("readelf -d \(path) | grep -oE 'lib(udev|xkbcommon|yaml|microhttpd)' | sort | xargs")
        }
        #expect(try libraries(of: bridge) == "libmicrohttpd")
        #expect(try libraries(of: Project.built("keybus")) == "libudev libxkbcommon libyaml")
    }
}
