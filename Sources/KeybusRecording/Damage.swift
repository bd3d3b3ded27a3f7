/// Something wrong with a file. In the binary formats, `line` counts events.
package struct Damage: Error, Equatable {
    package let line: Int?
    package let cause: String

    package init(line: Int?, _ cause: String) {
        self.line = line
        self.cause = cause
    }

    package func sentence(file: String) -> String { file + (line.map { ":\($0)" } ?? "") + ": " + cause }

    static var noRecording: Damage {
        Damage(
            line: nil,
            "this is no recording. keybus reads the output of evemu-record, libinput record and evtest, "
                + "raw input_event dumps, and its own records")
    }
}
