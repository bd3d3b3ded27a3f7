private import Glibc
import KeybusCore
import KeybusSystem

/// The file with the PIN that lifts the filter.
package enum PINFile {
    package static func read(at path: String) throws(KeybusError) -> TypedText {
        let making = "echo 4711 | sudo install -m 600 /dev/stdin \(path.shellWord)"
        func fault(_ cause: String, _ next: String) -> KeybusError {
            KeybusError(.invalidArgument, "\(path): \(cause). \(next).")
        }
        var status = stat()
        try attempting("read \(path)", code: .invalidArgument, next: "Save a PIN of your own, as in '\(making)'.") {
            () throws(SystemFailure) in _ = try checked { stat(path, &status) }
        }
        guard status.st_mode & S_IFMT == S_IFREG else { throw fault("it is no file", "Give the file with the PIN") }
        guard status.st_mode & 0o066 == 0, status.st_uid == 0 || status.st_uid == geteuid() else {
            let word = path.shellWord
            throw fault("others can read or change it", "Run 'sudo chown root \(word) && sudo chmod 600 \(word)'")
        }
        var lines: [String] = []
        let faults = try Files.settings(at: path).read { lines.append($0.text) }
        if let first = faults.first { throw first }
        guard let line = lines.first else { throw fault("it has no PIN", "Save one of your own, as in '\(making)'") }
        guard lines.count == 1 else { throw fault("it has several lines", "Keep only the PIN") }
        let pin = TypedText(line)
        guard PINLock.accepts(pin) else {
            throw fault("that PIN can't be typed", "Choose up to \(PINLock.longestPIN) printable characters")
        }
        return pin
    }
}
