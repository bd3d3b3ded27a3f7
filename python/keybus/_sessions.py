"""What each kind of call sends, and how its replies become items."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ._errors import NOT_PERMITTED, service_error
from ._ledger import Ledger
from ._objects import Alert, Answer, Dropped, Event, Fields, Fired, Line, read, read_event, varlink_name
from ._session import Callback, Path, Session

Item = TypeVar("Item")

log: logging.Logger = logging.getLogger("keybus")

_LISTS: frozenset[str] = frozenset({"accept", "buttons", "chords", "destructive", "devices", "end", "keys", "kinds"})


def parameters(options: Mapping[str, object]) -> Fields:
    """Spells options as Varlink does, and leaves out those that are None. One text may stand for a list of one."""

    def spell(name: str, value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        if name not in _LISTS or not isinstance(value, Iterable):
            return value
        return [value] if isinstance(value, str) else list(value)

    return {varlink_name(name): spell(name, value) for name, value in options.items() if value is not None}


def _stream_call(method: str, fields: Fields) -> Fields:
    return {"method": f"io.keybus.{method}", "parameters": fields, "more": True}


def _warn_of_loss(event: Event) -> None:
    if event.kind == "lost":
        log.warning("keybus lost events, so a key may be missing.")


def warn_of_drop(drop: Dropped) -> None:
    log.warning("keybus dropped a line (%s), because %s. %s", drop.code, drop.reason, drop.advice)


class Query(Session[Item]):
    """A call with one reply."""

    reconnects: bool = False

    def __init__(self, method: str, options: Mapping[str, object], result: Callable[[Fields], Item], path: Path | None) -> None:
        super().__init__(path)
        given = {name: value for name, value in options.items() if value is not None}
        self._call: Fields = {"method": f"io.keybus.{method}", "parameters": given}
        self._result: Callable[[Fields], Item] = result

    def calls(self) -> list[Fields]:
        return [self._call]

    def receive(self, reply: Fields) -> None:
        self.items.append(self._result(reply))
        self.accept()
        self.end()


class Question(Session[Answer]):
    """An alert of our own. It is gone with the service that had it, and nobody may answer what they have not seen."""

    reconnects: bool = False

    def __init__(self, options: Mapping[str, object], on_change: Callable[[Alert], object] | None, path: Path | None) -> None:
        super().__init__(path)
        self._fields: Fields = parameters(options)
        self._on_change: Callable[[Alert], object] | None = on_change

    def calls(self) -> list[Fields]:
        return [_stream_call("Service.PresentAlert", self._fields)]

    def receive(self, reply: Fields) -> None:
        self.accept()
        if "answer" in reply:
            self.items.append(read(Answer, reply["answer"]))
            self.end()
        elif self._on_change:
            self.items.append(Callback(self._on_change, read(Alert, reply["alert"])))


class TopAlert(Session[Alert | None]):
    def calls(self) -> list[Fields]:
        return [_stream_call("Service.WatchAlerts", {})]

    def receive(self, reply: Fields) -> None:
        self.accept()
        self.items.append(read(Alert, reply["alert"]) if "alert" in reply else None)

    def tell_of_break(self) -> None:
        self.items.append(None)


class Hold(Session[bool]):
    """A pause. Each item says whether the service has it now."""

    def calls(self) -> list[Fields]:
        return [_stream_call("Service.Pause", {})]

    def receive(self, reply: Fields) -> None:
        self.accept()
        self.items.append(True)

    def tell_of_break(self) -> None:
        self.items.append(False)


class Events(Session[Event]):
    def __init__(self, options: Mapping[str, object], path: Path | None, timeout: float | None) -> None:
        super().__init__(path, timeout)
        self._fields: Fields = parameters(options)
        self._ledger: Ledger = Ledger()
        kinds = self._fields.get("kinds") or ["down", "up"]
        self._hidden_kinds: set[str] = {"down", "up"}.difference(kinds)
        # To give the ups that a dead service owes, the ledger has to hear of the downs.
        if self._hidden_kinds == {"down"}:
            self._fields["kinds"] = [*kinds, "down"]

    def calls(self) -> list[Fields]:
        return [_stream_call("Service.Subscribe", self._fields)]

    def receive(self, reply: Fields) -> None:
        self._give(read_event(reply["event"]))

    def give_owed(self) -> None:
        for up in self._ledger.owed_keys():
            self._give(up)

    def tell_of_break(self) -> None:
        for notice in self._ledger.notices_of_break():
            self._give(notice)
        self._ledger.forget_loss()

    def _give(self, event: Event) -> None:
        self._ledger.record_event(event)
        if event.kind == "ready":
            self.accept()
        elif event.kind == "lost":
            _warn_of_loss(event)
        if event.kind not in self._hidden_kinds:
            self.items.append(event)


class Inputs(Session[Item]):
    """Chords, lines or both, in one order."""

    def __init__(
        self,
        chords: Mapping[str, object] | None,
        lines: Mapping[str, object] | None,
        *,
        on_drop: Callable[[Dropped], object] | None = None,
        on_notice: Callable[[Event], object] | None,
        path: Path | None,
        timeout: float | None,
    ) -> None:
        """Without `on_drop`, drops are items."""
        super().__init__(path, timeout)
        self._watches: dict[str, Fields] = {
            name: parameters(options) for name, options in [("chords", chords), ("lines", lines)] if options is not None
        }
        # Each watch would tell of the same devices, so only the first is asked to.
        if on_notice:
            next(iter(self._watches.values()))["notices"] = True
        if lines is not None:
            self._watches["lines"].setdefault("after", "")
        self._on_drop: Callable[[Dropped], object] | None = on_drop
        self._on_notice: Callable[[Event], object] | None = on_notice
        self._ledger: Ledger = Ledger()

    def calls(self) -> list[Fields]:
        chords, lines = self._watches.get("chords"), self._watches.get("lines")
        if chords is None:
            return [_stream_call("Service.WatchLines", self._watches["lines"])]
        pairing = {"method": "io.keybus.Tools.PairChords", "parameters": {"chords": chords["chords"]}}
        if lines is None:
            return [pairing, _stream_call("Service.WatchChords", chords)]
        return [pairing, _stream_call("Tools.WatchBindings", {"watches": [{"chords": chords}, {"lines": lines}]})]

    def receive(self, reply: Fields) -> None:
        if "cursor" in reply:
            self._watches["lines"]["after"] = reply["cursor"]
        if "fired" in reply:
            self._give_chord(read(Fired, reply["fired"]))
        elif "line" in reply:
            self._give_line(read(Line, reply["line"] | {"cursor": reply["cursor"]}))
        elif "dropped" in reply:
            self._give_drop(read(Dropped, reply["dropped"] | {"cursor": reply["cursor"]}))
        elif "event" in reply:
            self._give_notice(read_event(reply["event"]))
        elif "ups" in reply:
            self._ledger.ups_of_chords = reply["ups"]
        elif "obstacle" in reply:
            if reply["obstacle"]["code"] == "refused":
                raise service_error(NOT_PERMITTED, reply["obstacle"])
        elif reply.get("watch", 0) == len(self._watches) - 1:
            self.accept()

    def give_owed(self) -> None:
        for up in self._ledger.owed_chords():
            self._give_chord(up)

    def tell_of_break(self) -> None:
        for notice in self._ledger.notices_of_break():
            self._give_notice(notice)
        self._ledger.forget_loss()

    def _give(self, item: Any) -> None:
        self.items.append(item)

    def _give_chord(self, fired: Fired) -> None:
        self._ledger.record_chord(fired)
        self._give(fired)

    def _give_line(self, line: Line) -> None:
        if line.warning:
            log.warning("%s", line.warning)
        self._give(line)

    def _give_drop(self, drop: Dropped) -> None:
        if self._on_drop:
            return self._give(Callback(self._on_drop, drop))
        warn_of_drop(drop)
        self._give(drop)

    def _give_notice(self, notice: Event) -> None:
        self._ledger.record_event(notice)
        if self._on_notice:
            self._give(Callback(self._on_notice, notice))
        elif "chords" in self._watches:
            # A reader of lines hears of what it has really lost by a drop.
            _warn_of_loss(notice)
