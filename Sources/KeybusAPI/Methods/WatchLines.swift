import KeybusCore

package struct WatchLines: StreamCall {
    package struct Options {
        package var devices: [String] = []
        /// These are declared in `LineOptions`, since a scanner's udev rule and the commands' flags have them too.
        package var lines: LineOptions = LineOptions()
        package var wantsNotices: Bool = false
        package var after: Cursor?
    }

    package static var interface: Interface { .service }
    package static var name: String { "WatchLines" }
    package static var summary: String {
        "Streams what devices type, a line at a time. The first reply has no line, and says that it listens."
    }
    package static var defaults: Options { Options() }
    package static var replies: [Field] {
        [
            Field("line", "?Line"), Field("dropped", "?Dropped"), Field("event", "?Event"),
            Field("cursor", "?string", "With after, what to give as after in order to go on from here"),
        ]
    }
    package static var busForms: [BusForm] { [.watch(name, inputs: ["options": "a{sv}"])] }

    package static var parameters: [Parameter<Options>] {
        [devices] + LineOptions.settings.map { Parameter($0).within(\.lines) } + [
            .notices(\.wantsNotices), after,
        ]
    }

    private static var devices: Parameter<Options> {
        Parameter(
            "devices", "?[]string", \.devices,
            "Every line of the devices that these patterns select. Without any, a shared device gives only its scans")
    }

    private static var after: Parameter<Options> {
        Parameter(
            Field(
                "after", "?string", "Go on from this cursor, or from now if it is empty. Every reply then has a cursor"),
            read: { json, options throws(Refusal) in
                options.after = json["after"]?.decoded()
                guard options.after == nil else { return }
                throw .invalidParameter(
                    "after", advice: "Give the cursor of an earlier reply, or an empty string to start now.")
            }, write: { $0.after?.json })
    }

    package private(set) var options: Options
    package let request: LineRequest

    package init(_ request: LineRequest, devices: [String] = [], wantsNotices: Bool = false, after: Cursor? = nil) {
        self.request = request
        options = Options(devices: devices, lines: request.options, wantsNotices: wantsNotices, after: after)
    }

    package init(_ options: Options) throws(Refusal) {
        self.options = options
        do { request = try LineRequest(options.lines, dialect: .wire) } catch {
            throw error.refusal ?? .invalidParameter("parameters", advice: error.description)
        }
    }

    var filter: EventFilter { EventFilter(forTypingOf: options.devices) }

    package var shapes: [StreamShape] {
        var shape = StreamShape(.lines, hasNotices: options.wantsNotices)
        shape.lineOptions = options.lines
        shape.hasCursors = options.after != nil
        return [shape]
    }

    package func start(on host: any Host, feeding outlets: [Outlet]) throws(KeybusError) -> Ticket {
        try host.watchLines(request, through: filter, after: options.after, to: outlets[0])
    }

    /// A cursor is asked for in any case, so that a restart of the service loses nothing.
    package func goingOn(after cursors: [Cursor?]) -> WatchLines {
        var call = self
        call.options.after = cursors[0] ?? options.after ?? .now
        return call
    }
}

extension Parameter<LineOptions> {
    fileprivate init(_ setting: LineOptions.Setting) {
        let name = setting.name
        switch setting.slot {
        case .flag(let path): self.init(name, "?bool", path, setting.summary)
        case .seconds(let path): self = .seconds(name, path, setting.summary)
        case .text(let path): self.init(name, "?string", path, setting.summary)
        case .texts(let path): self.init(name, "?[]string", path, setting.summary)
        case .mappings(let path):
            self.init(
                Field(name, "?[string]string", setting.summary),
                read: { json, options throws(Refusal) in
                    options[keyPath: path] = try json.pairs(name).map { LineOptions.Mapping(key: $0, text: $1) }
                }, write: { $0[keyPath: path].map { .object($0.map { JSON.Member($0.key, $0.text.json) }) } })
        }
    }
}
