/// The descriptions that the service gives of its interfaces.
package enum Interfaces {
    package static let all: [(name: String, description: String)] = [
        ("org.varlink.service", standard), ("io.keybus.Service", service), ("io.keybus.Tools", tools),
    ]

    private static let service: String = """
        # Hardware keyboard events and keyboard-answered alerts.
        # A method that streams needs "more", and lasts until its connection closes.
        interface io.keybus.Service

        type Device (
          id: int,
          name: string,
          # The event node. Absent for a recording.
          path: ?string,
          bus: int,
          vendor: int,
          product: int,
          # Where it is plugged in: this tells identical devices apart.
          phys: ?string,
          # The serial number, where it has one.
          uniq: ?string,
          dedicated: bool
        )

        type Kind (down, up, repeat, attached, detached, ready, lost, paused, resumed)

        type Event (
          kind: Kind,
          # Microseconds on CLOCK_MONOTONIC, or on the recording's clock.
          time: int,
          device: ?int,
          # The evdev name, or the code in hex where it has none.
          key: ?string,
          code: ?int,
          # The USB HID keyboard usage: the record's keycode. 0 where the key has none.
          usage: ?int,
          flags: ?int,
          modifiers: ?[]string,
          text: ?string,
          scan: ?int,
          # True on an up that stands in for a release that could not be had.
          synthetic: ?bool,
          # With attached and detached.
          info: ?Device,
          # With lost, where it is known.
          count: ?int
        )

        # A chord, as it was written, that has fired.
        type Fired (chord: string, time: int, device: int, synthetic: ?bool)

        type Line (text: string, time: int, device: int, info: Device)

        # A line that was in doubt. Clients skip a reason that they don't know.
        type Dropped (reason: string, advice: string, time: int, device: int)

        type Alert (
          id: int,
          title: string,
          message: ?string,
          buttons: []string,
          # The cancel button's index, or -1.
          cancel: int,
          focus: int,
          # False while a later alert covers this one.
          top: bool
        )

        type Answer (
          # -1 where no button was chosen.
          index: int,
          button: ?string,
          reason: (enter, escape, timeout, dismissed)
        )

        type Listener (pid: int, uid: int, command: string, typing: bool, pausing: bool, lost: int)

        # Streams events. keys (keys or chords) and kinds (down, up, repeat) narrow the key events.
        # devices (patterns) narrows all events of devices.
        method Subscribe(keys: ?[]string, kinds: ?[]Kind, devices: ?[]string) -> (event: Event)

        # Streams the chords that fire. The first reply is empty, and says that it listens.
        method WatchChords(chords: []string, devices: ?[]string) -> (fired: ?Fired)

        # Streams what devices type, a line at a time. The first reply is empty, and says that it listens.
        method WatchLines(devices: ?[]string, gap: ?float) -> (line: ?Line, dropped: ?Dropped)

        method ListDevices() -> (devices: []Device)

        # Replies with the answer. With "more" it also replies when the alert is presented and whenever it changes.
        # Closing the connection withdraws the alert. Without buttons: Cancel and OK. Times are in seconds.
        method PresentAlert(
          title: string,
          message: ?string,
          buttons: ?[]string,
          cancel: ?int,
          focus: ?int,
          arm: ?float,
          timeout: ?float,
          devices: ?[]string
        ) -> (alert: Alert, answer: ?Answer)

        # Ends an alert with that button, or with -1. For root and the user who presented it.
        method DismissAlert(id: int, index: int) -> ()

        # Streams the top alert, now and at each change, for a program that draws alerts.
        method WatchAlerts() -> (alert: ?Alert)

        # Streams one reply, once typing is withheld from everyone.
        method Pause() -> ()

        method GetStatus() -> (version: string, layout: string, paused: bool, alerts: int, listeners: []Listener)

        # The caller would have to be in this group.
        error NotPermitted (group: string)

        # No alert of the caller's has this id.
        error NoSuchAlert (id: int)

        error LimitExceeded (what: string, limit: int)

        """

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
        method FindDevices(devices: ?[]string) -> (devices: []object)

        # The event nodes that are not read, or not read as they were set up to be. devices (patterns) narrows them.
        method ListSkippedNodes(devices: ?[]string) -> (nodes: []Node)

        # Streams as Subscribe does, for a program that gathers lines. It leaves out devices whose typing the caller \
        may not see,
        # and fails with NotPermitted if that is all of them. It sends lost where a pause hid the start of a line.
        method SubscribeToTyping(devices: ?[]string) -> (event: object)

        # Streams as Subscribe does, for a program that masks typing. typing is true with a down that a plain member would not get.
        method SubscribeToMask(devices: ?[]string) -> (event: object, typing: ?bool)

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
