import Glibc
import KeybusAPI
import KeybusBindings
import KeybusCore
import KeybusInput
import KeybusSettings
import KeybusSystem

/// The part of `keybus run --check` that looks beyond the files: at what the service would refuse.
struct BindingsCheck {
    let bindings: Bindings
    /// Nil for whoever runs this.
    let user: Client?

    /// Warns of each obstacle, and says whether one of them is a refusal.
    func findsRefusal(_ arguments: Arguments) throws(KeybusError) -> Bool {
        guard !bindings.sections.isEmpty else { return false }
        let watches = try bindings.watches()
        let call = try explaining { () throws(Refusal) in try CheckBindings(watches, for: user) }
        guard VarlinkCall(call, wantsMore: false).json.text.utf8.count < Limit.request.value - 256 else {
            throw usageError("These bindings are too many for one request to the service. Split them between two runs.")
        }
        let source = try Source(namedIn: arguments) ?? .socket(UnixSocket.defaultPath)
        let answer = try? source.open(arguments, on: EventLoop(), looksOnly: true).ask(call)
        let obstacles = if let answer { answer } else { try obstaclesByFiles(watches) }
        if let name = user?.userName, obstacles.joined().contains(where: { $0.code == .refused }) {
            warn("The service would tell the user \(name) this:")
        }
        for (index, list) in zip(bindings.sections.indices, obstacles) {
            for obstacle in list { warn(bindings.sentence(for: obstacle, in: index)) }
        }
        return obstacles.joined().contains { $0.code == .refused }
    }

    /// Where there is no service to ask, its files say what it would do.
    private func obstaclesByFiles(_ watches: [WatchBindings.Watch]) throws(KeybusError) -> [[Obstacle]] {
        guard let user else { return [] }
        var policy = Policy(classes: try Keymap.system().classes)
        var files = GrantFiles(path: nil)
        policy.grants = files.read().grants
        policy.announcedDevices = RuleFiles().announcedDevices
        var search = ObstacleSearch(denial: { policy.denial(of: $0, for: user, among: []) })
        return try search.findAll(in: explaining { () throws(Refusal) in try WatchList(checking: watches) })
    }
}
