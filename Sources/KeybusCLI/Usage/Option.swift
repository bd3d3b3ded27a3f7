/// A flag of the command line. `--help`, the manual page and the completions all come from these.
struct Option: Equatable, Sendable {
    /// What a shell can offer for a value.
    enum Completion: Equatable {
        case nothing, file, key
        case words([String])
    }

    let name: String
    var letter: Character?
    /// The name of its value. Nil for a switch.
    var value: String?
    var completion: Completion = .nothing
    var repeats: Bool = false
    let help: String

    var flag: String { "--" + name }
    var synopsis: String { (letter.map { "-\($0), " } ?? "") + flag + (value.map { " " + $0 } ?? "") }

    /// A command may describe a flag in its own words.
    static func == (left: Option, right: Option) -> Bool { left.name == right.name }

    func saying(_ help: String) -> Option {
        Option(name: name, letter: letter, value: value, completion: completion, repeats: repeats, help: help)
    }

    static let help: Option = Option(name: "help", letter: "h", help: "Show this help")
    static let version: Option = Option(name: "version", help: "Show the version")
    static let socket: Option = Option(
        name: "socket", value: "PATH", completion: .file, help: "Use the service on this socket")
    static let direct: Option = Option(name: "direct", help: "Open the devices, with no service")
    static let replay: Option = Option(
        name: "replay", value: "FILE", completion: .file, repeats: true,
        help: "Read a recording; - is standard input, and several are joined")
    static let speed: Option = Option(
        name: "speed", value: "FACTOR", help: "Play the recording at a pace; 1 is real time")
    static let device: Option = Option(
        name: "device", value: "PATTERN", completion: .file, repeats: true,
        help: "Only devices whose node, link, name, serial or vendor:product matches this glob")
    static let layout: Option = Option(
        name: "layout", value: "NAME", help: "The XKB layout, such as de; else the system's, or us for a recording")
    static let variant: Option = Option(
        name: "variant", value: "NAME", help: "The layout's variant, such as nodeadkeys")
    static let options: Option = Option(name: "options", value: "LIST", help: "XKB options, such as ctrl:nocaps")
    static let json: Option = Option(name: "json", help: "Print JSON, one object a line")
    static let timeout: Option = Option(
        name: "timeout", value: "S", help: "Give up after this many seconds, with status 5")
    static let dedicated: Option = Option(
        name: "dedicated", value: "PATTERN", completion: .file, repeats: true,
        help: "Grab these devices, and give each its own modifiers")
    static let controls: Option = Option(name: "controls", help: "Also every button, switch and dial")
    static let debounce: Option = Option(
        name: "debounce", value: "S",
        help: "Ignore a release that its key's down follows this soon; 0.015 for a key with a long press or a double")
    static let uinput: Option = Option(name: "uinput", help: "Also type the keys into the kernel, in real time")

    static let layoutOptions: [Option] = [.layout, .variant, .options]
    static let sourceOptions: [Option] = [.socket, .direct, .replay, .speed, .device] + layoutOptions
}
