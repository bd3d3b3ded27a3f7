import Foundation
import KeybusAPI
import KeybusCore
import KeybusSystem
import Testing

enum Project {
    static let root = URL(fileURLWithPath: #filePath).pathComponents.dropFirst().dropLast(4).map { "/" + $0 }.joined()
    /// `plain` or `systemd` inside the guest.
    static let guest = environment("KEYBUS_GUEST")
    /// Another architecture's executable runs under an emulator, many times slower.
    static let patience: Microseconds = (environment("KEYBUS_UNDER_TEST") == nil ? 40 : 240) * .second
    static let python = root + "/.build/venv/bin/python"

    /// In the guest it runs from memory, which is quicker and which every user may read.
    static let keybus: String = {
        let built = environment("KEYBUS_UNDER_TEST") ?? Project.built("keybus")
        guard guest != nil, (try? FileManager.default.copyItem(atPath: built, toPath: "/tmp/keybus")) != nil else {
            return built
        }
        return "/tmp/keybus"
    }()

    /// What `make build` left, unless a source is newer. Then it is the one that was built together with these tests.
    static func built(_ name: String) -> String {
        func changed(_ path: String) -> Date {
            (try? FileManager.default.attributesOfItem(atPath: root + path)[.modificationDate]) as? Date ?? .distantPast
        }
        let sources = FileManager.default.subpaths(atPath: root + "/Sources") ?? []
        let isFresh = sources.allSatisfy { changed("/Sources/" + $0) <= changed("/.build/built") }
        return (isFresh ? root + "/.build/release" : products) + "/" + name
    }

    /// The folder with all that was built together with these tests.
    static let products = URL(fileURLWithPath: "/proc/self/exe").resolvingSymlinksInPath().deletingLastPathComponent()
        .path

    static func sample(_ name: String) -> String { root + "/Tests/Samples/" + name }
}

struct Unmet: Error, CustomStringConvertible {
    let description: String
}

/// Polls until the value is there. The limit is only for a test that has failed.
@discardableResult func eventually<Value>(_ what: @autoclosure () -> String, _ probe: () throws -> Value?) throws
    -> Value
{
    let deadline = monotonicNow() + Project.patience
    while monotonicNow() < deadline {
        if let value = try probe() { return value }
        usleep(Project.guest == nil ? 5_000 : 25_000)
    }
    throw Unmet(description: "Timed out waiting for \(what())")
}

func waitUntil(_ what: @autoclosure () -> String, _ condition: () throws -> Bool) throws {
    try eventually(what()) { try condition() ? true : nil }
}

/// A folder that goes with its last reference.
final class Scratch {
    let path = "/tmp/keybus-test-" + UUID().uuidString.prefix(8)

    init() { mkdir(path, 0o755) }
    deinit { try? FileManager.default.removeItem(atPath: path) }

    subscript(name: String) -> String { path + "/" + name }

    func write(_ bytes: some Sequence<UInt8>, to name: String = UUID().uuidString) throws -> String {
        try Data(bytes).write(to: URL(fileURLWithPath: self[name]))
        return self[name]
    }

    func recording(of script: String) throws -> String { try write(Keystrokes(script).evemu.utf8) }
}

func contents(of path: String) -> [UInt8] { Array(FileManager.default.contents(atPath: path) ?? Data()) }
func text(of path: String) -> String { String(decoding: contents(of: path), as: UTF8.self) }

/// A process that is killed with its last reference.
final class Child {
    private(set) var pid: pid_t = 0
    private let scratch = Scratch()
    private var status: Int32?

    init(_ words: [String], environment: [String: String] = [:]) throws {
        var (actions, attributes, signals) = (posix_spawn_file_actions_t(), posix_spawnattr_t(), sigset_t())
        posix_spawn_file_actions_init(&actions)
        posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)
        posix_spawn_file_actions_addopen(&actions, 1, scratch["out"], O_WRONLY | O_CREAT | O_APPEND, 0o666)
        posix_spawn_file_actions_addopen(&actions, 2, scratch["err"], O_WRONLY | O_CREAT | O_APPEND, 0o666)
        // The test runner's threads block most signals, and a child would inherit that.
        posix_spawnattr_init(&attributes)
        posix_spawnattr_setsigmask(&attributes, &signals)
        sigfillset(&signals)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
        let defaults = ["LC_ALL": "C.UTF-8", "KEYBUS": Project.keybus]
        let variables = ProcessInfo.processInfo.environment.merging(defaults) { $1 }.merging(environment) { $1 }
        let lists = [words, variables.map { "\($0)=\($1)" }].map { $0.map { (word: String) in strdup(word) } + [nil] }
        defer {
            for pointer in lists.joined() { free(pointer) }
            posix_spawn_file_actions_destroy(&actions)
        }
        let code = posix_spawnp(&pid, words[0], &actions, &attributes, lists[0], lists[1])
        guard code == 0 else {
            throw Unmet(description: "Cannot run \(words[0]). 'make test' builds and installs all that the tests need.")
        }
    }

    deinit {
        guard pid > 0, isRunning else { return }
        kill(pid, SIGKILL)
        waitpid(pid, nil, 0)
    }

    var bytes: [UInt8] { contents(of: scratch["out"]) }
    var output: String { text(of: scratch["out"]) }
    var errors: String { text(of: scratch["err"]) }

    /// The whole lines of its output, as events.
    var events: [Event] {
        bytes.split(separator: 0x0A, omittingEmptySubsequences: false).dropLast().compactMap { line in
            line.withUnsafeBytes { JSON(parsing: $0) }.flatMap { try? Event.decode($0)?.event }
        }
    }

    var isRunning: Bool {
        var raw: Int32 = 0
        if status == nil, waitpid(pid, &raw, WNOHANG) == pid {
            status = raw & 0x7F == 0 ? raw >> 8 & 0xFF : -(raw & 0x7F)
        }
        return status == nil
    }

    /// The exit status, or the negated signal.
    @discardableResult func wait() throws -> Int32 {
        try eventually("an exit. Errors: \(errors)") { isRunning ? nil : status }
    }

    @discardableResult func stop(with number: Int32 = SIGINT) throws -> Int32 {
        if isRunning { kill(pid, number) }
        return try wait()
    }

    func waitFor(_ text: String) throws {
        try waitUntil("'\(text)' in '\(output.suffix(600))'. Errors: \(errors)") { output.contains(text) }
    }

    /// Waits until the transcript of its events ends like this.
    @discardableResult func events(through ending: String) throws -> [Event] {
        try eventually("'\(ending)' in '\(events.transcript)'. Errors: \(errors)") {
            let events = events
            return events.transcript.hasSuffix(ending) ? events : nil
        }
    }

    /// Runs the body while the process is stopped.
    func whileStopped<Value>(_ body: () throws -> Value) throws -> Value {
        kill(pid, SIGSTOP)
        defer { kill(pid, SIGCONT) }
        try waitUntil("the stop") { field("State").hasPrefix("T") }
        return try body()
    }

    func field(_ name: String) -> String {
        Files.text(at: "/proc/\(pid)/status")?.split(separator: "\n").first { $0.hasPrefix(name + ":") }?.dropFirst(
            name.count + 1
        ).trimmed ?? ""
    }

    func number(_ name: String) throws -> Int { try #require(Int(field(name).prefix(while: \.isNumber))) }
    var descriptorCount: Int { Files.names(in: "/proc/\(pid)/fd").count }

    /// How often it wakes while the body runs. A process that spins never gets to the sleep that this waits for.
    func wakeUps(during body: () throws -> Void) throws -> Int {
        func count() throws -> Int {
            try waitUntil("the process to sleep") { Files.text(at: "/proc/\(pid)/wchan")?.contains("ep") == true }
            return try number("voluntary_ctxt_switches")
        }
        let before = try count()
        try body()
        return try count() - before
    }
}

func start(_ words: String...) throws -> Child { try Child([Project.keybus] + words) }
func keybus(_ words: String...) throws -> Child { try keybus(words) }

func keybus(_ words: [String], environment: [String: String] = [:]) throws -> Child {
    let child = try Child([Project.keybus] + words, environment: environment)
    try child.wait()
    return child
}

/// Runs a script, in which `$KEYBUS` is the executable, and requires that it succeeds.
@discardableResult func shell(_ script: String, sourceLocation: SourceLocation = #_sourceLocation) throws -> String {
    let child = try Child(["bash", "-euo", "pipefail", "-c", script])
    // A build takes longer than the usual limit.
    let deadline = monotonicNow() + 600 * .second
    while child.isRunning, monotonicNow() < deadline { usleep(10_000) }
    try #require(
        try child.wait() == 0, "\(script): \(child.output.suffix(2000)) \(child.errors.suffix(2000))",
        sourceLocation: sourceLocation)
    return child.output.trimmed
}
