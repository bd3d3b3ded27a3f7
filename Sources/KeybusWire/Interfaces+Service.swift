extension Interfaces {
    static let service: String = """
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

        type Kind (down, up, repeat, attached, detached, ready, lost, paused, resumed, background, foreground, switch, turn)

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
          count: ?int,
          # With switch, 0 or 1. With turn, the steps.
          value: ?int,
          # True on a switch event that gives the state and no change.
          initial: ?bool
        )

        # A chord, as it was written, that has fired.
        type Fired (chord: string, time: int, device: int, synthetic: ?bool)

        # warning comes once, with the first line that the host's Caps Lock has changed.
        type Line (text: string, time: int, device: int, info: Device, warning: ?string)

        # A line that was in doubt. Clients skip a reason that they don't know.
        type Dropped (reason: string, advice: string, time: int, device: int)

        type Field (text, secret)

        type Alert (
          id: int,
          title: string,
          message: ?string,
          buttons: []string,
          # The cancel button's index, or -1.
          cancel: int,
          focus: int,
          # False while a later alert covers this one.
          top: bool,
          # True while its keys reach nothing else.
          grabbed: ?bool,
          # The seconds until its timeout, and the keys that choose a button.
          remaining: ?float,
          keys: ?[string]int,
          # For a prompt: its field and, for those who may see that typing, how many characters it holds.
          field: ?Field,
          length: ?int,
          # What the field holds: for the owner alone, and never a secret.
          text: ?string
        )

        type Answer (
          # -1 where no button was chosen.
          index: int,
          button: ?string,
          reason: (enter, escape, timeout, dismissed, key),
          # A prompt's text.
          text: ?string
        )

        type Listener (
          pid: int,
          uid: int,
          command: string,
          typing: bool,
          pausing: bool,
          lost: int,
          # The devices whose typing it sees through their group, the keys that it is granted, and the unit that it runs in.
          devices: ?[]int,
          grants: ?[]string,
          unit: ?string,
          background: ?bool
        )

        # Streams events. keys (keys or chords) and kinds (down, up, repeat) narrow the key events.
        # devices (patterns) narrows all events of devices.
        # controls adds every button, switch and dial.
        method Subscribe(keys: ?[]string, kinds: ?[]Kind, devices: ?[]string, controls: ?bool) -> (event: Event)

        # Streams the chords that fire. The first reply is empty, and says that it listens.
        method WatchChords(chords: []string, devices: ?[]string, debounce: ?float) -> (fired: ?Fired)

        # Streams what devices type, a line at a time. The first reply is empty, and says that it listens.
        method WatchLines(
          devices: ?[]string,
          gap: ?float,
          end: ?[]string,
          map: ?[string]string,
          prefix: ?string
        ) -> (line: ?Line, dropped: ?Dropped)

        method ListDevices(controls: ?bool) -> (devices: []Device)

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
          devices: ?[]string,
          # Keys that choose a button, each with that button's index.
          keys: ?[string]int,
          grab: ?bool,
          # Makes it a prompt, of at most max characters.
          field: ?Field,
          max: ?int
        ) -> (alert: Alert, answer: ?Answer)

        # Ends an alert with a button, given by its index or its label, or with -1. For root and the user who presented it.
        method DismissAlert(id: int, index: ?int, button: ?string) -> ()

        # Streams the top alert, now and at each change, for a program that draws alerts.
        method WatchAlerts() -> (alert: ?Alert)

        # Streams one reply, once typing is withheld from everyone.
        method Pause() -> ()

        # warnings says what is wrong with the service's own set-up, and how to mend it.
        method GetStatus() -> (version: string, layout: string, paused: bool, alerts: int, listeners: []Listener, warnings: ?[]string)

        # The caller would have to be in this group. A grant may do instead.
        error NotPermitted (group: string)

        # No alert of the caller's has this id.
        error NoSuchAlert (id: int)

        error LimitExceeded (what: string, limit: int)

        """
}
