import KeybusCore

/// One step of the test keyboard. Each kind is a method of `io.keybus.Test`, which only a test service has.
package struct TestStep: Sendable {
    package enum Kind: String, CaseIterable, Sendable {
        case press, type, scan, wait, unplug, plug, overflow, restart, alert, top, listener
    }

    package enum Device: String, CaseIterable, Sendable {
        case keyboard, scanner
    }

    package static var interface: String { "io.keybus.Test" }

    package let kind: Kind
    package var chords: [String] = []
    package var text: String = ""
    /// The chord that ends a scan, or `none`. Nil means Enter.
    package var end: String?
    package var span: Microseconds?
    package var device: Device = .keyboard
    package var count: Int = 1

    package init(_ kind: Kind) { self.kind = kind }

    /// Nil if the call is of no method of this interface.
    package init?(_ call: VarlinkCall) throws(Refusal) {
        guard let kind = Kind.allCases.first(where: { $0.method == call.method }) else { return nil }
        self = try kind.parameters.read(call.parameters, into: TestStep(kind))
    }

    package var call: VarlinkCall {
        VarlinkCall(method: kind.method, parameters: kind.parameters.write(self, leavingOut: TestStep(kind)))
    }

    /// The interface in Varlink's own language.
    package static var description: String {
        let summary =
            "Drives the keyboard and the scanner of a test service, whose clock moves only by these steps.\n"
            + "A step replies once all that it caused has been handed to the clients. Each but Wait ends with half a\n"
            + "second of silence. A step that fails changes nothing. The errors are those of io.keybus.Service."
        let methods = Kind.allCases.map { kind in
            Declaration.method(
                kind.methodName, summary: kind.summary + ".", inputs: kind.parameters.map(\.field),
                replies: kind.replies)
        }
        return ([Declaration.comment(summary) + "interface \(interface)"] + methods).joined(separator: "\n\n") + "\n"
    }
}

extension TestStep.Kind {
    package var summary: String {
        switch self {
        case .press:
            "Presses each chord on the keyboard. shift:down, shift:up, power:2s, sw_lid:on and rel_dial:plus work too"
        case .type: "Types the text on the keyboard, at a person's pace"
        case .scan: "Scans the text and an Enter on the scanner"
        case .wait: "Moves the clock"
        case .unplug: "Unplugs the keyboard or the scanner"
        case .plug: "Plugs that device in again"
        case .overflow: "Loses events of that device, as the kernel does when its queue is full"
        case .restart: "Ends every client's connection, as a restart of the service does"
        case .alert: "Waits up to 10 s until an alert is on top that no earlier step has given, and gives it"
        case .top: "Gives the top alert as it is now, or nothing"
        case .listener: "Waits up to 10 s until that many streams of keys, chords or lines are open"
        }
    }

    /// The parameter that is at fault when a step makes no sense.
    package var mainParameter: String { parameters.first?.field.name ?? "method" }

    fileprivate var methodName: String { rawValue.prefix(1).uppercased() + rawValue.dropFirst() }
    fileprivate var method: String { TestStep.interface + "." + methodName }

    fileprivate var replies: [Field] {
        guard self == .alert || self == .top else { return [] }
        return [Field("alert", self == .top ? "?object" : "object", "An Alert of io.keybus.Service")]
    }

    fileprivate var parameters: [Parameter<TestStep>] {
        let text = Parameter<TestStep>("text", "string", \.text)
        return switch self {
        case .press: [Parameter("chords", "[]string", \.chords)]
        case .type: [text]
        case .scan: [text, Parameter("end", "?string", \.end, "The key that ends it in place of Enter, or none")]
        case .wait: [Self.seconds]
        case .unplug, .plug, .overflow: [Self.device]
        case .listener: [Parameter("count", "?int", \.count, "The default is 1")]
        case .restart, .alert, .top: []
        }
    }

    private static var seconds: Parameter<TestStep> {
        let optional = Parameter<TestStep>.seconds("seconds", \.span, "")
        return Parameter(Field("seconds", "float"), read: optional.read, write: optional.write)
    }

    private static var device: Parameter<TestStep> {
        Parameter(
            Field("device", Declaration.enumeration(TestStep.Device.allCases.map(\.rawValue))),
            read: { json, step throws(Refusal) in
                guard let device = TestStep.Device(rawValue: try json.required("device")) else {
                    throw .invalidParameter("device", advice: "Give keyboard or scanner.")
                }
                step.device = device
            }, write: { $0.device.rawValue.json })
    }
}
