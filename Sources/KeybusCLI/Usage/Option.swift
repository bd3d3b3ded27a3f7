import KeybusCore

/// The flags that several commands have.
extension Option {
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
        name: "layout", value: "NAME",
        help: "The XKB layout, such as de; else the system's, or a recording's own, or us")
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
        help: "Ignore a release that its key's down follows this soon; 0.015 for every key but a knob's")
    static let uinput: Option = Option(name: "uinput", help: "Also type the keys into the kernel, in real time")

    static let layoutOptions: [Option] = [.layout, .variant, .options]
    static let sourceOptions: [Option] = [.socket, .direct, .replay, .speed, .device] + layoutOptions
}
