/// A bound on what clients, devices and files can make the process hold.
package struct Limit: Equatable, Sendable {
    package let what: String
    package let value: Int
    /// What to tell someone who has hit the limit, where "use fewer" would be no help.
    package let advice: String?

    package init(_ what: String, _ value: Int, advice: String? = nil) {
        self.what = what
        self.value = value
        self.advice = advice
    }

    package static var devices: Limit { Limit("devices", 256) }
    package static var connections: Limit { Limit("connections", 512) }
    package static var connectionsOfUser: Limit { Limit("connections of one user", 64) }
    package static var request: Limit { Limit("request bytes", 65_536) }
    package static var backlog: Limit { Limit("backlog events", 4096) }
    package static var alerts: Limit { Limit("alerts", 64) }
    package static var buttons: Limit { Limit("buttons", 16) }
    package static var title: Limit { Limit("title characters", 256) }
    package static var label: Limit { Limit("label characters", 256) }
    package static var message: Limit { Limit("message characters", 4096) }
    package static var keys: Limit { Limit("keys in a filter", 1024) }
    package static var patterns: Limit { Limit("device patterns", 256) }
    package static var pattern: Limit { Limit("characters in a device pattern", 256) }
    package static var globs: Limit { Limit("characters in all device patterns with wildcards", 4096) }
    package static var seconds: Limit { Limit("seconds", 366 * 86_400) }
    package static var line: Limit { Limit("bytes in a line", 65_536) }
    package static var settings: Limit { Limit("bytes in a file of settings", 1 << 20) }
    package static var mapped: Limit { Limit("characters in a prefix or for a mapped key", 256) }
    package static var forms: Limit { Limit("accepted forms", 16) }
    package static var form: Limit { Limit("characters in an accepted form", 256) }
    package static var prompt: Limit { Limit("characters in a prompt", 1024) }
    package static var grabSeconds: Limit { Limit("seconds of a grab", 600) }
    package static var grabsAfterEscape: Limit {
        Limit(
            "grabs in the minute after Esc was held", 0,
            advice: "Someone has held Esc to get the keyboard back, so grabs are refused for a minute. Try again then.")
    }
    package static var watches: Limit { Limit("watches in one stream", 768) }
    package static var nesting: Limit { Limit("levels of nesting", 32) }

    package func check(_ count: Int) throws(Refusal) {
        guard count <= value else { throw .limitExceeded(self) }
    }

    /// These limits bound the time that matching takes, since no device is read meanwhile.
    package static func check(patterns list: [String]) throws(Refusal) {
        try patterns.check(list.count)
        for text in list { try pattern.check(text.unicodeScalars.count) }
        try globs.check(list.filter(DeviceIdentity.isGlob).reduce(0) { $0 + $1.unicodeScalars.count })
    }
}
