import KeybusCore

extension StatusReport {
    private typealias Sample = (labels: [(name: String, value: String)], value: String)

    /// In Prometheus's text format. Every series is there from the start, so that the first drop shows as a rise.
    var metrics: String {
        let up = Self.family("up", "gauge", "Whether the service answers.", [([], status == nil ? "0" : "1")])
        guard let status else { return up }
        let codes = (Finding.Kind.classes.keys + findings.map(\.kind)).filter(\.isListed)
        let counts: [Sample] = Set(codes.map(\.text)).sorted().map { code in
            ([("code", code)], String(findings.count { $0.code == code }))
        }
        func each(_ value: (Status.Figures) -> String?) -> [Sample] {
            status.figures.compactMap { figures in value(figures).map { (Self.labels(of: figures), $0) } }
        }
        let drops: [Sample] = status.figures.flatMap { figures in
            Set(LineDoubt.allCases.map(\.rawValue) + figures.dropCounts.keys).sorted().map { code in
                (Self.labels(of: figures) + [("code", code)], String(figures.dropCounts[code] ?? 0))
            }
        }
        return [
            up,
            Self.family(
                "problems", "gauge", "Faults of the service or of a device.", [([], String(findings.problems.count))]),
            Self.family("findings", "gauge", "What keeps the box from doing its job, by code.", counts),
            Self.family(
                "device_present", "gauge", "Whether a dedicated device is plugged in.",
                each { $0.deviceID == nil ? "0" : "1" }),
            Self.family("lines_total", "counter", "Whole lines of a dedicated device.", each { String($0.lineCount) }),
            Self.family(
                "lines_unread_total", "counter", "Lines that a reader has lost because it had stopped reading.",
                [([], String(status.unreadLineCount ?? 0))]),
            Self.family("drops_total", "counter", "Dropped lines of a dedicated device, by code.", drops),
            Self.family(
                "overflows_total", "counter", "Overflows of a dedicated device's queue.",
                each { String($0.overflowCount) }),
            Self.family(
                "last_line_timestamp_seconds", "gauge", "When a dedicated device last typed a whole line.",
                each { $0.lastLineTime.map { String($0.components.seconds) } }),
        ].joined()
    }

    private static func labels(of figures: Status.Figures) -> [(name: String, value: String)] {
        let identity = figures.identity
        let labels: [(String, String?)] = [
            ("device", identity.name), ("model", identity.vendorAndProduct), ("serial", identity.uniq),
            ("port", identity.uniq == nil ? identity.phys : nil),
            ("number", figures.number > 1 ? String(figures.number) : nil),
        ]
        return labels.compactMap { name, value in value.map { (name, $0) } }
    }

    private static func family(_ name: String, _ type: String, _ help: String, _ samples: [Sample]) -> String {
        let lines = samples.map { sample in
            let labels = sample.labels.map { "\($0.name)=\"\(escaped($0.value))\"" }.joined(separator: ",")
            return "keybus_\(name)\(labels.isEmpty ? "" : "{\(labels)}") \(sample.value)\n"
        }
        return lines.isEmpty ? "" : "# HELP keybus_\(name) \(help)\n# TYPE keybus_\(name) \(type)\n" + lines.joined()
    }

    /// A device chooses its own name, which must stay inside its label.
    private static func escaped(_ text: String) -> String {
        text.unicodeScalars.map {
            $0 == "\n"
                ? "\\n"
                : String($0).visible.unicodeScalars.map { $0 == "\\" || $0 == "\"" ? "\\\($0)" : String($0) }.joined()
        }.joined()
    }
}
