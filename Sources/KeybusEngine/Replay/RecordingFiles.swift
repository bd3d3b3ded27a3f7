import Glibc
import KeybusCore
import KeybusRecording
import KeybusSystem

package enum RecordingInput: Equatable, Sendable {
    /// `-` is standard input.
    case file(String)
    case text(String)

    var name: String {
        switch self {
        case .file(let path): path == "-" ? "standard input" : path
        case .text: "the script"
        }
    }
}

/// Reads recordings one after another, a batch at a time, and never blocks on a pipe.
final class RecordingFiles {
    enum Progress {
        /// `batch` has been refilled, perhaps with nothing.
        case read(startsFile: Bool)
        case waiting(descriptor: Int32)
        case ended
    }

    private final class Opened {
        let input: RecordingInput
        let descriptor: Descriptor

        init(_ input: RecordingInput) throws(SystemFailure) {
            self.input = input
            switch input {
            case .file("-"): descriptor = try Descriptor { fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) }
            case .file(let path): descriptor = try Descriptor(opening: path, O_RDONLY | O_NONBLOCK)
            // A text is parsed whole and needs no file. This descriptor only gives the end of input.
            case .text: descriptor = try Descriptor(opening: "/dev/null", O_RDONLY)
            }
        }
    }

    private(set) var batch: RecordingBatch = RecordingBatch()
    private var remaining: [Opened] = []
    private var reader: RecordingReader?
    /// Thrown once the events ahead of it have been taken.
    private var failure: KeybusError?
    private let warn: (String) -> Void

    /// Opens every file now, so that a missing one is an error before any event.
    init(_ inputs: [RecordingInput], warn: @escaping (String) -> Void) throws(KeybusError) {
        self.warn = warn
        for input in inputs {
            do { remaining.append(try Opened(input)) } catch { throw Self.unreadable(input, error) }
        }
    }

    func advance() throws(KeybusError) -> Progress {
        if let failure { throw failure }
        guard let file = remaining.first else { return .ended }
        guard isReady(file.descriptor.number, for: POLLIN, within: 0) else {
            return .waiting(descriptor: file.descriptor.number)
        }
        let startsFile = reader == nil
        let reader = reader ?? RecordingReader()
        self.reader = reader
        batch = reader.batch
        batch.removeItems()
        var count = 0
        do {
            count = try file.descriptor.read(into: reader.input, atMost: 1 << 16)
        } catch {
            guard error.code == EAGAIN else { throw Self.unreadable(file.input, error) }
            return .read(startsFile: startsFile)
        }
        if case .text(let text) = file.input { reader.input.append(text) }
        do {
            if count > 0 { try reader.parse() } else { try reader.finish() }
        } catch {
            failure = KeybusError(.badRecording, error.sentence(file: file.input.name) + ".")
        }
        for warning in batch.warnings { warn(warning.sentence(file: file.input.name) + ".") }
        batch.warnings = []
        if count == 0 {
            self.reader = nil
            remaining.removeFirst()
        }
        return .read(startsFile: startsFile)
    }

    private static func unreadable(_ input: RecordingInput, _ failure: SystemFailure) -> KeybusError {
        failure.error(
            "read \(input.name)", code: .badRecording, next: "Give the path of a recording that you may read.")
    }
}
