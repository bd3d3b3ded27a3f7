import Testing

/// What a release did, every later build does. `Tests/Released/transcript.py` has the cases, and says what may differ.
@Suite struct ReleasedTests {
    @Test(arguments: ["commands", "varlink", "dbus", "swift", "browser"])
    func itStillDoesWhatWasReleased(part: String) throws {
        let versions = part == "browser" ? ["0.2.0"] : ["0.1.0", "0.2.0"]
        try shell(comparison(of: Project.keybus, with: versions.map { "released-\($0)/\(part).json" }))
    }

    @Test(arguments: [
        (#"s/"kind":"up"/&,"pressure":1/"#, true), (#"/"kind":"ready"/a {"kind":"novel"}"#, true),
        (#"s/"kind":"up"/&,"synthetic":true/"#, false), (#"s/"usage":/"hid":/"#, false),
        (#"/"kind":"repeat"/d"#, false), ("s/^OK$/Ok/", false),
    ])
    func onlyAdditionsPass(edit: String, passes: Bool) throws {
        let scratch = Scratch()
        let script = """
            #!/bin/bash
            set -o pipefail
            [[ $1 != serve ]] || exec '\(Project.keybus)' "$@"
            '\(Project.keybus)' "$@" | sed '\(edit)'
            """
        let edited = try scratch.write(script.utf8, to: "keybus")
        let compare = comparison(of: edited, with: ["released-0.1.0/commands.json"])
        let report = try shell("chmod +x \(edited); \(compare) 2>&1 && echo passed || true")
        #expect(report.contains(passes ? "passed" : "cases differ"))
        withExtendedLifetime(scratch) {}
    }

    private func comparison(of executable: String, with samples: [String]) -> String {
        "APPLICATIONS='\(Project.products)' KEYBUS_WEB='\(Project.built("keybus-web"))' "
            + "/usr/bin/python3 -B '\(Project.root)/Tests/Released/transcript.py' "
            + "compare '\(executable)' " + samples.map { "'\(Project.sample($0))'" }.joined(separator: " ")
    }
}
