import KeybusAPI
import KeybusCore
import KeybusSystem

extension Command {
    private static let strict: Option = Option(
        name: "strict", help: "Exit with 3 for no_reader and client_refused too")
    private static let metrics: Option = Option(
        name: "metrics", help: "Print the figures and the findings in Prometheus's text format")

    static let status: Command = Command(
        name: "status", summary: "Show the service, who listens, and what is wrong",
        details:
            "For whatever is wrong it gives the command that mends it, and exits with 3. A scan that reached no reader, and a client "
            + "that was refused, do that only with --strict. With --metrics it fails only if it can't write. With --device it also "
            + "checks that this device is read.",
        options: [strict, .json.saying("Print one JSON object"), metrics, .socket, .direct, .replay, .device]
            + Option.layoutOptions
    ) { arguments throws(KeybusError) in
        guard !arguments.has(.json) || !arguments.has(metrics) else {
            throw usageError("--json and --metrics are two formats. Give only one.")
        }
        let source = try Source(namedIn: arguments) ?? .socket(UnixSocket.defaultPath)
        var report = StatusReport()
        do throws(KeybusError) {
            try report.examine(
                source.open(arguments, on: EventLoop(), looksOnly: true), patterns: arguments.values(.device))
        } catch {
            guard error.code != .invalidArgument else { throw error }
            report.findings.append(Finding(.serviceUnavailable, error.description))
        }
        _ = try Output.print(
            arguments.has(.json)
                ? report.json.text + "\n" : arguments.has(metrics) ? report.metrics : report.text(for: source))
        for problem in report.findings.problems { warn(problem) }
        // The metrics say what is wrong by themselves, and a failure would keep them from being published.
        guard !arguments.has(metrics) else { return .done }
        return report.findings.contains { $0.kind.class != .hint || arguments.has(strict) } ? .failure : .done
    }
}
