"""What a stream has opened and not yet closed, so that it can be closed when the service can't do that."""

import time

from ._objects import Event, Fired

_ENDINGS: dict[str, str] = {"attached": "detached", "paused": "resumed", "background": "foreground"}
# A connection that ends this soon after a loss of all devices was closed by a service that said so itself. In microseconds.
_STOPPING_TIME: int = 5_000_000


class Ledger:
    def __init__(self) -> None:
        # The service says which `:up` each chord is owed. An `:up` has itself here.
        self.ups_of_chords: dict[str, str] = {}
        self._held: dict[tuple[int | None, int | None], Event] = {}
        self._open_chords: dict[tuple[str, int], None] = {}
        self._states: dict[tuple[str, int | None], Event] = {}
        # The latest time on the service's clock, and when we heard of it on ours.
        self._latest: tuple[int, float] = (0, time.monotonic())
        # The time of a loss of all devices on this connection that no key has followed.
        self._last_loss: int | None = None

    def record_event(self, event: Event) -> None:
        self._latest = (event.time, time.monotonic())
        if event.kind == "lost":
            self._last_loss = None if event.device or event.count else event.time
        elif event.kind == "down":
            self._last_loss = None
            self._held[event.device, event.code] = event
        elif event.kind == "up":
            self._held.pop((event.device, event.code), None)
        elif event.kind in _ENDINGS:
            self._states[_ENDINGS[event.kind], event.device] = event
        else:
            self._states.pop((event.kind, event.device), None)

    def record_chord(self, fired: Fired) -> None:
        self._latest = (fired.time, time.monotonic())
        self._last_loss = None
        up = self.ups_of_chords.get(fired.chord)
        if up is None or fired.wildcard:
            return
        if up == fired.chord:
            self._open_chords.pop((up, fired.device), None)
        else:
            self._open_chords[up, fired.device] = None

    def owed_keys(self) -> list[Event]:
        now = self._now()
        return [Event("up", now, down.device, down.key, down.code, down.usage, synthetic=True) for down in self._held.values()]

    def owed_chords(self) -> list[Fired]:
        return [Fired(up, self._now(), device, synthetic=True) for up, device in self._open_chords]

    def notices_of_break(self) -> list[Event]:
        """A loss, and the end of each state. The next connection tells of those that still hold."""
        now = self._now()
        endings = [Event(end, now, device, info=start.info) for (end, device), start in self._states.items()]
        is_told = self._last_loss is not None and now - self._last_loss < _STOPPING_TIME
        return endings if is_told else [Event("lost", now), *endings]

    def forget_loss(self) -> None:
        """A break of the next connection is news again."""
        self._last_loss = None

    def _now(self) -> int:
        service_time, own_time = self._latest
        return service_time + round((time.monotonic() - own_time) * 1e6)
