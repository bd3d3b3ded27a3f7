private import CKeybusLinux
import Glibc
import KeybusCore

/// Starts programs, and collects them when they have ended.
package enum ChildProcess {
    /// - Parameter variables: Are added to the environment, in place of those of the same name.
    package static func start(_ words: [String], variables: [String: String] = [:], inheritsInput: Bool = true)
        throws(KeybusError) -> Int32
    {
        let program = words.first ?? ""
        let (arguments, added) = (
            words.map { (word: String) in strdup(word) }, variables.map { strdup("\($0.key)=\($0.value)") }
        )
        var (child, attributes, ignored) = (pid_t(0), posix_spawnattr_t(), sigset_t())
        var actions = posix_spawn_file_actions_t()
        posix_spawnattr_init(&attributes)
        posix_spawn_file_actions_init(&actions)
        defer {
            posix_spawnattr_destroy(&attributes)
            posix_spawn_file_actions_destroy(&actions)
            for pointer in arguments + added { free(pointer) }
        }
        // The signals that we ignore would stay ignored in the command.
        sigemptyset(&ignored)
        for signal in [SIGPIPE, SIGXFSZ] { sigaddset(&ignored, signal) }
        posix_spawnattr_setsigdefault(&attributes, &ignored)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGDEF))
        if !inheritsInput { posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) }
        let environment = inherited(besides: added) + added + [nil]
        let code = posix_spawnp(&child, program, &actions, &attributes, arguments + [nil], environment)
        guard code == 0 else {
            throw SystemFailure(code: code).error(
                "run \(program)", next: code == E2BIG ? "Give it less text." : "Check its name, and your PATH.")
        }
        return child
    }

    /// A child that has ended, with its status as a shell gives it.
    /// - Parameter child: -1 for any.
    package static func collect(_ child: Int32 = -1, waits: Bool = false) -> (child: Int32, status: Int32)? {
        var status: Int32 = 0
        guard let ended = try? checked({ waitpid(child, &status, waits ? 0 : WNOHANG) }), ended > 0 else { return nil }
        return (ended, status & 0x7F == 0 ? status >> 8 & 0xFF : 128 + status & 0x7F)
    }

    /// Runs a program to its end, which must be a success.
    package static func run(_ words: [String]) throws(KeybusError) {
        guard collect(try start(words, inheritsInput: false), waits: true)?.status == 0 else {
            throw KeybusError(.system, "'\(words.joined(separator: " "))' failed. Mend what it says, and try again.")
        }
    }

    /// Our own environment, without the names that those entries have.
    private static func inherited(besides added: [UnsafeMutablePointer<CChar>?]) -> [UnsafeMutablePointer<CChar>?] {
        let prefixes = added.compactMap(\.self).map { (text: $0, length: Int(strcspn($0, "=")) + 1) }
        var (entries, next) = ([UnsafeMutablePointer<CChar>?](), process_environment())
        while let entry = next?.pointee {
            if !prefixes.contains(where: { strncmp(entry, $0.text, $0.length) == 0 }) { entries.append(entry) }
            next = next?.successor()
        }
        return entries
    }
}
