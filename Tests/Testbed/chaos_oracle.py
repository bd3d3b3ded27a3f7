"""What one episode of the chaos run typed, and the promises that each reader's items are held to."""
import dataclasses

# The kernel's queue takes 15 keystrokes, each a down and an up in reports of their own.
QUEUE_SLOTS = 60
# A scan is dropped at a silence of 200 ms. The typist reads its clock a little later than the kernel does.
HARMLESS_SILENCE = 0.15
DEBOUNCE = 0.015
KILLS = ["kill_service", "kill_in_scan"]
RESTARTS = [*KILLS, "restart_service", "restart_in_scan"]
STALLS = ["overflow", "overflow_in_scan", "stall_service", "keep_waiting"]


@dataclasses.dataclass(eq=False)
class Scan:
    scanner: str
    code: str
    slots: int = 0
    # The scanner broke it off, so it must not be delivered.
    is_broken: bool = False
    # It may be lost, if the readers are told: it may not have fitted the queue, or lies in or behind a hole.
    is_at_risk: bool = False
    # It may have been typed while no program had the device open, where none can know of it.
    is_unknowable: bool = False


@dataclasses.dataclass
class Episode:
    faults: list
    scanners: list
    # In the order of typing, whole or not. The last of each scanner is the probe, which is typed once all faults are over.
    scans: list = dataclasses.field(default_factory=list)
    # The scans that a scanner gave up, since nobody lit its LED.
    unanswered: list = dataclasses.field(default_factory=list)
    passwords: list = dataclasses.field(default_factory=list)
    presses: int = 0
    # For each of the presses that bounced, how long its contact was open.
    bounces: list = dataclasses.field(default_factory=list)

    def has(self, *faults):
        return any(fault in self.faults for fault in faults)

    def unread(self, scanner, witnessed):
        """The scans that may still lie in this scanner's queue. The service reads all queues in the order of typing."""
        read = max((index + 1 for index, scan in enumerate(self.scans) if scan.code in witnessed), default=0)
        return [scan for scan in self.scans[read:] if scan.scanner == scanner]

    def add(self, scan, typed, unread):
        """Takes a scan that has been typed, and the scans that were unread when it began."""
        overflows = sum(each.slots for each in unread) + typed.slots > QUEUE_SLOTS
        if typed.has_given_up:
            # A press of Caps Lock that doesn't fit the queue is lost as any other key is, and nobody can answer it.
            scan.is_at_risk = overflows
            self.unanswered.append(scan)
            return
        self.scans.append(scan)
        scan.slots = typed.slots
        scan.is_at_risk = scan.is_broken or typed.longest_silence > HARMLESS_SILENCE or any(each.is_at_risk for each in unread)
        # A lone press of Caps Lock looks like a scan that broke off, which leaves the case of the next code open.
        scan.is_at_risk |= typed.follows_lone_toggle
        if overflows:
            for each in [*unread, scan]:
                each.is_at_risk = True

    def is_owed(self, scan):
        """The keys that an alert grabs are nobody else's."""
        return not (scan.is_at_risk or scan.is_unknowable or self.has("grab"))


def texts(items, kind):
    return [text for own, text in items if own == kind]


def scanner_breaches(episode, witness):
    """What a reader with a cursor must get if no fault touches it, and what the scanners must."""
    witnessed, drops = texts(witness.items, "line"), texts(witness.items, "drop")
    missing = [scan for scan in episode.scans if scan.code not in witnessed]
    if owed := [scan.code for scan in missing if episode.is_owed(scan)]:
        yield f"{owed} fitted the kernel's queue, and yet got lost"
    # After these faults, the service can't tell how many scans it has missed. A restart under a grab leaves the queues unread,
    # since they may hold a prompt's secret.
    is_blind = episode.has("replug", "suspend") or (episode.has("grab") and episode.has(*RESTARTS))
    if len(drops) > len(missing) + len(episode.unanswered) and not is_blind:
        yield f"{len(missing)} scans got lost, but the witness has the drops {drops}"
    ignored = [scan.code for scan in episode.unanswered if not scan.is_at_risk]
    if ignored and not episode.has("replug", "inhibit", "grab", *STALLS):
        yield f"nobody answered Caps Lock with the LED, so the scanner gave up {ignored}"


def line_breaches(episode, reader, witness):
    lines, codes = texts(reader.items, "line"), [scan.code for scan in episode.scans if not scan.is_broken]
    for text in lines:
        if any(password in text for password in episode.passwords):
            yield f"got the password {text!r}"
        elif text not in codes:
            yield f"delivered {text!r}, which was never sent"
    # These readers keep no cursor from one process or connection to the next.
    forgets = ["killed"] if reader.name == "run" or reader.name.startswith("plain") else []
    forgets += ["break"] if reader.name == "plain varlink" else []
    has_forgotten = any(kind in forgets for kind, _ in reader.items)
    for scanner in episode.scanners:
        yield from order_breaches([scan for scan in episode.scans if scan.scanner == scanner], reader, forgets)
    missing = [code for code in texts(witness.items, "line") if code in codes and code not in lines]
    if missing and not has_forgotten:
        yield f"missed {missing}, which the witness got"
    # A loss on the shared keyboard may have cut a scan, for all that the service knows.
    has_no_cause = not (has_forgotten or texts(witness.items, "drop") or episode.has("suspend", *RESTARTS, *STALLS))
    if has_no_cause and (drops := texts(reader.items, "drop")):
        yield f"heard of the person's typing, or of a loss that never was: {drops}"


def order_breaches(scans, reader, forgets):
    """One scanner's lines come in their order, with a drop in the place of those that are missing."""
    codes, excuses = [scan.code for scan in scans], ["drop", *forgets]
    # The output of the commands of `run` is not in order with its warnings.
    is_excused = reader.name == "run" and any(kind in excuses for kind, _ in reader.items)
    position, is_told, may_repeat = 0, False, False
    for kind, text in reader.items:
        is_told = is_told or kind in excuses
        # `lines` writes the line before its cursor.
        may_repeat = may_repeat or (kind == "killed" and reader.name == "lines")
        if kind != "line" or text not in codes:
            continue
        index = codes.index(text)
        if index < position and not (may_repeat and index == position - 1):
            yield f"delivered {text} twice, or out of order"
        missing = [scan.code for scan in scans[position:index] if not scan.is_unknowable]
        if missing and not is_told and not is_excused:
            yield f"lost {missing} in silence"
        position, is_told, may_repeat = index + 1, False, False


def chord_breaches(episode, name, items):
    is_down = False
    for kind, text in items:
        # A service that is killed can't send the :up, so a client with no library releases the key itself.
        is_cut_off = kind == "break" and episode.has(*KILLS) and name != "bridge chords"
        if kind == "killed" or is_cut_off:
            is_down = False
        elif kind == "chord" and text != "f14":
            if is_down == (text == "f13"):
                yield f"got {text} out of turn"
            is_down = text == "f13"
    if is_down:
        yield "never got the :up of a chord"
    fired = items.count(("chord", "f13"))
    is_told = any(kind in ["killed", "break"] or (kind, text) == ("notice", "lost") for kind, text in items)
    # A reader that has missed the first half of a bounce can't know the second for one.
    doubled = [opened for opened in episode.bounces if opened >= DEBOUNCE or is_told or episode.has("grab")]
    if fired > episode.presses + len(doubled):
        yield f"got {fired} presses of {episode.presses}"
    if fired < episode.presses and not is_told and not episode.has("grab"):
        yield f"got {fired} presses of {episode.presses}, and was told of no loss"
