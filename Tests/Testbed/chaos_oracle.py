"""What one episode of the chaos run typed, and the promises that each reader's items are held to."""
import dataclasses


@dataclasses.dataclass
class Episode:
    faults: list
    # In the order of typing, whole or not. The last is the probe, which is typed once all faults are over.
    codes: list = dataclasses.field(default_factory=list)
    # The scanner broke these off, so they must not be delivered.
    broken: set = dataclasses.field(default_factory=set)
    # These may have been typed before the service had opened the device, where no program can know of them.
    unopened: set = dataclasses.field(default_factory=set)
    presses: int = 0

    def has(self, *faults):
        return any(fault in self.faults for fault in faults)


def texts(items, kind):
    return [text for own, text in items if own == kind]


def line_breaches(episode, name, items, witnessed):
    restarts = episode.has("kill_service", "restart_service")
    was_killed = ("killed", "") in items
    # `run` keeps no cursor from one process to the next, and its commands' output is not in order with its warnings.
    is_excused = name == "run" and (was_killed or bool(texts(items, "drop")))
    position, is_told, may_repeat = 0, False, False
    for kind, text in items:
        is_told = is_told or kind == "drop"
        # `lines` writes the line before its cursor.
        may_repeat = may_repeat or (kind == "killed" and name == "lines")
        if kind != "line":
            continue
        if text not in episode.codes or text in episode.broken:
            yield f"delivered {text!r}, which was never sent"
            continue
        index = episode.codes.index(text)
        if index < position and not (may_repeat and index == position - 1):
            yield f"delivered {text} twice, or out of order"
        missing = [code for code in episode.codes[position:index] if code not in episode.unopened]
        if missing and not is_told and not is_excused:
            yield f"lost {missing} in silence"
        position, is_told, may_repeat = index + 1, False, False
    missing = [code for code in witnessed if ("line", code) not in items]
    if missing and not restarts and not (name == "run" and was_killed):
        yield f"missed {missing}, which a reader that stayed connected got"


def chord_breaches(episode, name, items):
    is_down = False
    for kind, text in items:
        # A service that is killed can't send the :up, so a client with no library releases the key itself.
        is_cut_off = kind == "break" and episode.has("kill_service") and name != "bridge chords"
        if kind == "killed" or is_cut_off:
            is_down = False
        elif kind == "chord" and text != "f14":
            if is_down == (text == "f13"):
                yield f"got {text} out of turn"
            is_down = text == "f13"
    if is_down:
        yield "never got the :up of a chord"
    fired = items.count(("chord", "f13"))
    if fired > episode.presses:
        yield f"got {fired} presses of {episode.presses}"
    is_told = any(kind in ["killed", "break"] or (kind, text) == ("notice", "lost") for kind, text in items)
    # The keys that an alert grabs are nobody else's, and a reload replaces the stream of `run`.
    if fired < episode.presses and not is_told and not episode.has("grab") and not (name == "run" and episode.has("reload_run")):
        yield f"got {fired} presses of {episode.presses}, and was told of no loss"
