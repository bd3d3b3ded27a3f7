"""The calls and their options. `keybus` and `keybus.aio` each wrap these in their own way of waiting."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, ParamSpec, TypedDict, TypeVar, Unpack

from ._objects import Alert, Answer, Device, Dropped, Event, Fired, Line, Status, read
from ._session import Path, Session
from ._sessions import Events, Hold, Inputs, Query, Question, TopAlert, warn_of_drop

Item = TypeVar("Item")
Result = TypeVar("Result")
Options = ParamSpec("Options")


def wrap(call: Callable[Options, Session[Item]], run: Callable[[Session[Item]], Result]) -> Callable[Options, Result]:
    """Makes a public function, which has the call's options and help, and runs its session."""

    @functools.wraps(call)
    def function(*arguments: Options.args, **options: Options.kwargs) -> Result:
        return run(call(*arguments, **options))

    # `help` would otherwise say that the function gives a session.
    vars(function)["__signature__"] = inspect.signature(call).replace(return_annotation=inspect.Signature.empty)
    return function


class ScannerSettings(TypedDict, total=False):
    """How typing becomes lines. What is left out is taken from the scanner's own settings."""

    gap: float | None
    stall: float | None
    end: Iterable[str] | None
    map: Mapping[str, str] | None
    prefix: str | None
    aim: bool | None
    accept: Iterable[str] | None
    ignore_repeat: float | None
    dead_key_space: bool | None


class LineOptions(ScannerSettings, total=False):
    """The options of a reader of lines."""

    devices: Iterable[str] | None


class AlertOptions(TypedDict, total=False):
    """The options of an alert."""

    message: str | None
    buttons: Iterable[str] | None
    cancel: int | None
    focus: int | None
    arm: float | None
    timeout: float | None
    devices: Iterable[str] | None
    keys: Mapping[str, int] | None
    grab: bool | None
    destructive: Iterable[int] | None
    answerer: int | None


class PromptOptions(AlertOptions, total=False):
    """The options of a prompt."""

    max: int | None
    digits: bool | None


def events(
    *,
    keys: Iterable[str] | None = None,
    kinds: Iterable[str] | None = None,
    devices: Iterable[str] | None = None,
    controls: bool | None = None,
    scan_codes: bool | None = None,
    timeout: float | None = None,
    socket: Path | None = None,
) -> Session[Event]:
    """Streams events: `attached` for each device, then `ready`, and then what happens. Every down gets its up."""
    options = {"keys": keys, "kinds": kinds, "devices": devices, "controls": controls, "scan_codes": scan_codes}
    return Events(options, socket, timeout)


def chords(
    chords: Iterable[str],
    *,
    devices: Iterable[str] | None = None,
    debounce: float | None = None,
    in_front: bool | None = None,
    on_notice: Callable[[Event], object] | None = None,
    timeout: float | None = None,
    socket: Path | None = None,
) -> Session[Fired]:
    """Streams the chords that fire, such as `ctrl+t`, `any+f13:up` or `power:2s`.

    `on_notice` gets the events that are no keys. Without it, a loss is logged as a warning.
    """
    options = {"chords": chords, "devices": devices, "debounce": debounce, "in_front": in_front}
    return Inputs(options, None, on_notice=on_notice, path=socket, timeout=timeout)


def lines(
    *,
    after: str | None = None,
    on_drop: Callable[[Dropped], object] | None = None,
    on_notice: Callable[[Event], object] | None = None,
    timeout: float | None = None,
    socket: Path | None = None,
    **options: Unpack[LineOptions],
) -> Session[Line]:
    """Streams whole scans, from now or from behind the line whose cursor is `after`.

    `on_drop` hears of each line that was in doubt. Without it, that is logged as a warning. `on_notice` gets the events
    that are no keys, such as `detached`.
    """
    reader = {**options, "after": after}
    return Inputs(None, reader, on_drop=on_drop or warn_of_drop, on_notice=on_notice, path=socket, timeout=timeout)


def inputs(
    chords: Iterable[str] = (),
    lines: LineOptions | bool = True,
    *,
    devices: Iterable[str] | None = None,
    debounce: float | None = None,
    in_front: bool | None = None,
    after: str | None = None,
    on_notice: Callable[[Event], object] | None = None,
    timeout: float | None = None,
    socket: Path | None = None,
) -> Session[Fired | Line | Dropped]:
    """Streams chords, lines and drops in the order in which they happened.

    `lines` takes the options of `lines()` as a dictionary, or False for no lines. `devices`, `debounce` and `in_front` are for
    the chords.
    """
    names = [chords] if isinstance(chords, str) else list(chords)
    hotkeys = {"chords": names, "devices": devices, "debounce": debounce, "in_front": in_front}
    reader = None if lines is False else {"after": after, **(lines if isinstance(lines, Mapping) else {})}
    return Inputs(hotkeys if names or reader is None else None, reader, on_notice=on_notice, path=socket, timeout=timeout)


def alerts(*, timeout: float | None = None, socket: Path | None = None) -> Session[Alert | None]:
    """Streams the top alert, or None, now and at each change. It is for a program that draws alerts."""
    return TopAlert(socket, timeout)


def alert(
    title: str, *, on_change: Callable[[Alert], object] | None = None, socket: Path | None = None, **options: Unpack[AlertOptions]
) -> Session[Answer]:
    """Asks a question that Tab, Enter and Esc answer. Nothing is drawn: `on_change` gets the alert whenever it changes.

    If the service restarts meanwhile, this raises `Unavailable`.
    """
    return Question({**options, "title": title}, on_change, socket)


def prompt(
    title: str,
    *,
    field: Literal["text", "secret"] = "text",
    on_change: Callable[[Alert], object] | None = None,
    socket: Path | None = None,
    **options: Unpack[PromptOptions],
) -> Session[Answer]:
    """An alert with a field. The answer has the `text`, unless the prompt was cancelled or timed out."""
    return Question({**options, "title": title, "field": field}, on_change, socket)


def dismiss(
    id: int, *, index: int | None = None, button: str | None = None, text: str | None = None, socket: Path | None = None
) -> Session[None]:
    """Ends an alert with a button, by its `index` or its label. A `text` answers a prompt."""
    return Query("Service.DismissAlert", {"id": id, "index": index, "button": button, "text": text}, lambda _: None, socket)


def edit(id: int, *, append: str | None = None, erase: int | None = None, socket: Path | None = None) -> Session[None]:
    """Changes a prompt's field, as a keypad on a touch screen does. It erases first."""
    return Query("Service.EditAlert", {"id": id, "append": append, "erase": erase}, lambda _: None, socket)


def devices(*, controls: bool | None = None, socket: Path | None = None) -> Session[list[Device]]:
    """Gives the devices, oldest first. `controls` adds those that have buttons, switches or dials and no key."""
    return Query(
        "Service.ListDevices", {"controls": controls}, lambda reply: [read(Device, each) for each in reply["devices"]], socket
    )


def status(*, socket: Path | None = None) -> Session[Status]:
    """Gives the service's listeners, findings and figures."""
    return Query("Service.GetStatus", {}, lambda reply: read(Status, reply), socket)


def pause(*, socket: Path | None = None) -> Session[bool]:
    """Withholds typing from everyone, until the `with` block ends. The pause outlives a restart of the service."""
    return Hold(socket)
