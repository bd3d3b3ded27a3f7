/// The descriptions that the service gives of its interfaces.
package enum Interfaces {
    package static let all: [(name: String, description: String)] = [
        ("org.varlink.service", standard), ("io.keybus.Service", service), ("io.keybus.Tools", tools),
    ]

    private static let tools: String = """
        # What the keybus commands need beyond io.keybus.Service.
        interface io.keybus.Tools

        type Node (
          name: string,
          path: ?string,
          bus: int,
          vendor: int,
          product: int,
          phys: ?string,
          uniq: ?string,
          reason: (no_keys, not_selected, other_seat, ignored, not_permitted, not_grabbed, no_group, waits_for_udev, failed),
          # The cause, and the command that mends it.
          advice: string
        )

        # The devices that the patterns select, each a Device of io.keybus.Service.
        method FindDevices(devices: ?[]string, controls: ?bool) -> (devices: []object)

        # The event nodes that are not read, or not read as they were set up to be. devices (patterns) narrows them.
        method ListSkippedNodes(devices: ?[]string) -> (nodes: []Node)

        # Streams as Subscribe does, for a program that gathers lines. It leaves out devices whose typing the caller \
        may not see,
        # and fails with NotPermitted if that is all of them. It sends lost where a pause hid the start of a line.
        method SubscribeToTyping(devices: ?[]string) -> (event: object)

        # Streams as Subscribe does, for a program that masks typing. typing is true with a down that a plain member would not get.
        method SubscribeToMask(devices: ?[]string, controls: ?bool) -> (event: object, typing: ?bool)

        # Replies once every key that was pressed before the call has been sent to the subscribers.
        # That tells a silence of the keyboard from a stall of the service.
        method CatchUp() -> ()

        """

    private static let standard: String = """
        # What every Varlink service offers.
        interface org.varlink.service

        method GetInfo() -> (vendor: string, product: string, version: string, url: string, interfaces: []string)

        method GetInterfaceDescription(interface: string) -> (description: string)

        error InterfaceNotFound (interface: string)

        error MethodNotFound (method: string)

        error MethodNotImplemented (method: string)

        error InvalidParameter (parameter: string)

        error ExpectedMore ()

        """
}
