import KeybusCore

/// What `keybus run --check` asks.
package struct CheckBindings: Query {
    package struct Options {
        package var watches: [WatchBindings.Watch] = []
        package var user: Client?
    }

    package static var interface: Interface { .tools }
    package static var name: String { "CheckBindings" }
    package static var summary: String { "Gives the obstacles that WatchBindings would give, and starts nothing." }
    package static var defaults: Options { Options() }
    package static var replies: [Field] { [Field("obstacles", "[][]Obstacle", "One list for each watch")] }
    package static var answerField: String? { "obstacles" }
    package static var busForms: [BusForm] { [] }

    package static var parameters: [Parameter<Options>] {
        let user = Parameter<Options>(
            Field(
                "user", "?(uid: int, name: ?string, groups: []int, typing: bool)",
                "Whom to judge in place of the caller"),
            read: { json, options throws(Refusal) in
                let user: JSON = try json.required("user")
                options.user = try Client(
                    pid: 0, uid: user.required("uid"), groups: user.required("groups"), command: "",
                    seesAllTyping: user.required("typing"))
                options.user?.userName = try user.optional("name")
            },
            write: {
                $0.user.map {
                    JSON(["uid": $0.uid, "name": $0.userName, "groups": $0.groups, "typing": $0.seesAllTyping])
                }
            })
        return WatchBindings.parameters.map { $0.within(\.watches) } + [user]
    }

    package let options: Options

    package init(_ watches: [WatchBindings.Watch], for user: Client?) throws(Refusal) {
        try self.init(Options(watches: watches, user: user))
    }

    package init(_ options: Options) throws(Refusal) {
        _ = try WatchBindings(options.watches)
        self.options = options
    }

    package func answer(on host: any Host) -> [[Obstacle]] {
        options.watches.map { $0.obstacles(on: host, for: options.user) }
    }
}
