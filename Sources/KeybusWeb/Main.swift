import Glibc
import KeybusCore
import KeybusSystem

@main enum Main {
    static func main() {
        reserveStandardDescriptors()
        signal(SIGPIPE, SIG_IGN)
        do {
            let arguments = try Arguments(commandWords()[...], for: Options.syntax)
            if arguments.has(.help) { return Log.print(Options.help) }
            if arguments.has(.version) { return Log.print("keybus-web \(keybusVersion)") }
            try serve(Options(arguments))
        } catch {
            Log.warn(error.description)
            exit(error.code == .invalidArgument ? 2 : 3)
        }
    }

    private static func serve(_ options: Options) throws(KeybusError) {
        let (loop, listener) = try (EventLoop(), Loopback(port: options.port))
        let demo = options.isDemo ? try Demo(loop: loop) : nil
        defer { demo?.end() }
        let socket = demo?.socket ?? options.socket ?? UnixSocket.defaultPath
        let bridge = Bridge(
            port: listener.port, origins: options.origins, socket: socket, isDemo: demo != nil, loop: loop)
        let door = try attempting("start the web server") { () throws(SystemFailure) in
            try Door(listener, users: options.users, server: HTTPServer(loop: loop, handler: bridge.handle), loop: loop)
        }
        Log.print("Listening on \(bridge.address)/")
        withExtendedLifetime(door, loop.run)
    }
}
