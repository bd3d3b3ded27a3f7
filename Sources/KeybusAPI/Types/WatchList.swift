import KeybusCore

extension WatchBindings {
    package enum Watch {
        case chords(WatchChords)
        /// Every key that the client may see, for a matcher of the client's own. The chords say which keys it needs.
        case keys(WatchChords)
        case lines(WatchLines)
    }
}

/// The watches of one call. Those from the wire are read one at a time, since reading them all would stall the keys.
package final class WatchList {
    package typealias Watch = WatchBindings.Watch

    /// Nil for a list from the wire.
    package let read: [Watch]?
    package let count: Int
    /// The watches from the wire that have not been taken. Each is freed as it is read.
    private var unread: [JSON] = []
    private var patterns: Set<String> = []

    static var parameter: Parameter<WatchList> {
        let summary =
            "Each has one field: chords or keys with the parameters of WatchChords, or lines with those of WatchLines"
        return Parameter(
            Field("watches", "[]object", summary),
            read: { json, list throws(Refusal) in list = try WatchList(unread: json.required("watches")) },
            write: { ($0.read?.map(\.json) ?? $0.unread).json })
    }

    init(_ watches: [Watch]) {
        read = watches
        count = watches.count
    }

    package convenience init(checking watches: [Watch]) throws(Refusal) {
        self.init(watches)
        try checkCount()
        try Limit.check(patterns: Array(Set(watches.flatMap(\.devices))))
    }

    private init(unread: [JSON]) throws(Refusal) {
        read = nil
        count = unread.count
        self.unread = unread
        try checkCount()
    }

    /// Gives the watch at that index. One from the wire can be taken only once.
    package func take(_ index: Int) throws(KeybusError) -> Watch {
        if let read { return read[index] }
        return try explaining { () throws(Refusal) in
            let watch = try Watch(exchange(&unread[index], with: .null))
            try Limit.patterns.check(watch.devices.count)
            if !patterns.isSuperset(of: watch.devices) {
                patterns.formUnion(watch.devices)
                try Limit.check(patterns: Array(patterns))
            }
            return watch
        }
    }

    private func checkCount() throws(Refusal) {
        guard count > 0 else { throw .invalidParameter("watches", advice: "Give at least one watch.") }
        try Limit.watches.check(count)
    }
}

extension WatchBindings.Watch {
    fileprivate init(_ json: JSON) throws(Refusal) {
        guard let member = json.members?.first, json.members?.count == 1 else { throw .invalidParameter("watches") }
        switch member.name {
        case "chords": self = .chords(try WatchChords(parameters: member.value))
        case "keys": self = .keys(try WatchChords(parameters: member.value))
        case "lines": self = .lines(try WatchLines(parameters: member.value))
        default: throw .invalidParameter("watches")
        }
    }

    fileprivate var json: JSON {
        switch self {
        case .chords(let call): JSON(["chords": call.arguments])
        case .keys(let call): JSON(["keys": call.arguments])
        case .lines(let call): JSON(["lines": call.arguments])
        }
    }

    package var devices: [String] {
        switch self {
        case .chords(let call), .keys(let call): call.options.devices
        case .lines(let call): call.options.devices
        }
    }

    package var filter: EventFilter {
        var filter =
            switch self {
            case .chords(let call), .keys(let call): call.request.filter
            case .lines(let call): call.filter
            }
        filter.toleratesRefusal = true
        return filter
    }

    package var shape: StreamShape {
        switch self {
        case .chords(let call): call.shapes[0]
        case .keys: StreamShape(.events)
        case .lines(let call): call.shapes[0]
        }
    }
}
