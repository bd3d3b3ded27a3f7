import Testing

/// What the last release's manual promises, this build does. `Tests/Released/transcript.py` has the cases, and says
/// what may differ.
@Suite struct ReleasedTests {
    @Test(arguments: ["commands", "varlink", "dbus", "swift", "browser", "stored"])
    func itStillDoesWhatWasReleased(part: String) throws {
        try shell(comparison(of: Project.keybus, part: part))
    }

    @Test(arguments: [
        (#"s/"kind":"up"/&,"pressure":1/"#, true), (#"/"kind":"ready"/a {"kind":"novel"}"#, true),
        (#"s/"kind":"up"/&,"synthetic":true/"#, false), (#"s/"usage":/"hid":/"#, false),
        (#"/"kind":"repeat"/d"#, false), ("s/^OK$/Ok/", false), ("$q1", false),
    ])
    func onlyAdditionsPass(edit: String, passes: Bool) throws {
        let scratch = Scratch()
        let script = """
            #!/bin/bash
            set -o pipefail
            '\(Project.keybus)' "$@" | sed '\(edit)'
            """
        let edited = try scratch.write(script.utf8, to: "keybus")
        let compare =
            comparison(of: edited, part: "commands") + " '^keybus (replay mixed --json|alert Sure. --replay enter)$'"
        let report = try shell("chmod +x \(edited); \(compare) 2>&1 && echo passed || true")
        #expect(report.contains(passes ? "passed" : "cases differ"))
        withExtendedLifetime(scratch) {}
    }

    private func comparison(of executable: String, part: String) -> String {
        "APPLICATION='\(Project.products)/KeybusReleasedApplication' KEYBUS_WEB='\(Project.built("keybus-web"))' "
            + "/usr/bin/python3 -B '\(Project.root)/Tests/Released/transcript.py' compare '\(executable)' \(part)"
    }
}
