import KeybusCore

/// What `keybus run --check` asks.
package struct CheckBindings: Query {
    package struct Options {
        package var watches: WatchList = WatchList([])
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
        return [WatchList.parameter.within(\.watches), user]
    }

    package let options: Options

    package init(_ watches: [WatchBindings.Watch], for user: Client?) throws(Refusal) {
        self.init(Options(watches: try WatchList(checking: watches), user: user))
    }

    package init(_ options: Options) { self.options = options }

    package func answer(on host: any Host) throws(KeybusError) -> [[Obstacle]] {
        var search = ObstacleSearch(on: host, for: options.user)
        return try search.findAll(in: options.watches)
    }

    /// The service answers over several turns of its loop.
    package func serve(on backend: any Backend, for caller: any Caller) throws(KeybusError) -> OpenStream? {
        guard let host = backend as? any Host else { throw Refusal.invalidParameter("watches").error }
        var (search, isWanted) = (ObstacleSearch(on: host, for: options.user), true)
        host.spread {
            do throws(KeybusError) {
                guard isWanted else { return false }
                let hasMore = try search.step(through: options.watches)
                if !hasMore { caller.reply(JSON(["obstacles": search.lists(count: options.watches.count)])) }
                return hasMore
            } catch {
                caller.end(error)
                return false
            }
        }
        return OpenStream(awaiting: Ticket { isWanted = false })
    }
}
