"""The objects in the service's replies. A `time` is in microseconds, and other times are in seconds."""

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn, TypeVar

Fields = dict[str, Any]
Object = TypeVar("Object")


@dataclass(slots=True, kw_only=True)
class _Identity:
    name: str
    path: str | None = None
    bus: int = 0
    vendor: int = 0
    product: int = 0
    phys: str | None = None
    uniq: str | None = None


@dataclass(slots=True, kw_only=True)
class Device(_Identity):
    """A keyboard, a scanner or anything else that has keys."""

    id: int
    dedicated: bool = False
    keyboard: bool = True
    group: str | None = None
    layout: str | None = None


@dataclass(slots=True)
class Event:
    """A key or a control, or a notice such as `attached` or `lost`. Skip a `kind` that you don't know."""

    kind: str
    time: int = 0
    device: int | None = None
    key: str | None = None
    code: int | None = None
    usage: int | None = None
    flags: int = 0
    modifiers: list[str] = field(default_factory=list)
    text: str | None = None
    scan: int | None = None
    synthetic: bool = False
    info: Device | None = None
    count: int | None = None
    value: int | None = None
    initial: bool = False


@dataclass(slots=True)
class Fired:
    """A chord that has fired, spelt as you wrote it. `synthetic` marks an `:up` whose real release could not be had."""

    chord: str
    time: int = 0
    device: int = 0
    synthetic: bool = False
    initial: bool = False
    wildcard: bool = False


@dataclass(slots=True)
class Line:
    """A whole scan. Store `cursor` with it, and give that as `after` when your program starts again."""

    text: str
    time: int = 0
    device: int = 0
    info: Device = field(default_factory=lambda: Device(id=0, name=""))
    warning: str | None = None
    symbology: str | None = None
    cursor: str = ""


@dataclass(slots=True)
class Dropped:
    """Stands for a line that was in doubt. Programs read `code`, and people `reason` and `advice`."""

    code: str
    reason: str = ""
    advice: str = ""
    time: int = 0
    device: int = 0
    key: str | None = None
    last: bool = False
    cursor: str = ""


@dataclass(slots=True, kw_only=True)
class Alert:
    """An open alert, as it is to be drawn. With `retry`, a prompt has cleared its field: say "Type it again"."""

    id: int
    title: str
    message: str | None = None
    buttons: list[str]
    cancel: int = -1
    focus: int = 0
    top: bool = True
    grabbed: bool = False
    remaining: float | None = None
    arm: float = 0
    devices: list[str] = dataclasses.field(default_factory=list)
    keys: dict[str, int] = dataclasses.field(default_factory=dict)
    field: Literal["text", "secret"] | None = None
    length: int | None = None
    text: str | None = None
    max: int | None = None
    digits: bool = False
    destructive: list[int] = dataclasses.field(default_factory=list)
    answerer: int | None = None
    answerable: bool = True
    retry: bool = False


@dataclass(slots=True, kw_only=True)
class Answer:
    """How an alert ended. Where no button was chosen, `index` is -1 and `button` is None."""

    index: int
    button: str | None = None
    reason: str
    # The text may be a password, and a repr ends up in logs.
    text: str | None = field(default=None, repr=False)
    by: int | None = None

    def __bool__(self) -> NoReturn:
        # Any object is true, so `if keybus.alert("Delete all?")` would also go ahead after Cancel.
        raise TypeError('An answer is neither true nor false. Compare its button, as in answer.button == "OK".')


@dataclass(slots=True, kw_only=True)
class Watch:
    """What a listener has asked for. `unmatched` has those of its device patterns that match nothing."""

    kind: str
    keys: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    omitted: int = 0


@dataclass(slots=True, kw_only=True)
class Listener:
    """A client of the service."""

    pid: int
    uid: int
    command: str
    typing: bool
    pausing: bool
    lost: int
    devices: list[int] = field(default_factory=list)
    grants: list[str] = field(default_factory=list)
    unit: str | None = None
    background: bool = False
    watches: list[Watch] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Finding:
    """Something that keeps the box from doing its job, and the command that mends it."""

    code: str
    message: str
    command: str | None = None


@dataclass(slots=True, kw_only=True)
class Figures(_Identity):
    """What one dedicated device has typed since the service started."""

    number: int
    device: int | None = None
    lines: int = 0
    drops: dict[str, int] = field(default_factory=dict)
    overflows: int = 0
    last_line: float | None = None


@dataclass(slots=True, kw_only=True)
class Unfiltered(_Identity):
    """A device that has a blocked key, and that the filter leaves open."""

    reason: str


@dataclass(slots=True, kw_only=True)
class Status:
    """The state of the service."""

    version: str
    layout: str
    paused: bool
    alerts: int
    listeners: list[Listener]
    warnings: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unread: int | None = None
    figures: list[Figures] = field(default_factory=list)
    filtered: list[int] = field(default_factory=list)
    unfiltered: list[Unfiltered] = field(default_factory=list)
    unblocked: bool = False
    held: list[int] = field(default_factory=list)


_NESTED: dict[str, type] = {
    "info": Device, "listeners": Listener, "watches": Watch, "findings": Finding, "figures": Figures, "unfiltered": Unfiltered,
}


def varlink_name(name: str) -> str:
    """Gives `ignoreRepeat` for `ignore_repeat`."""
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


@functools.cache
def _attributes(kind: type) -> dict[str, str]:
    """The name of each attribute, by its name in Varlink."""
    return {varlink_name(attribute.name): attribute.name for attribute in dataclasses.fields(kind)}


def read(kind: type[Object], fields: Fields) -> Object:
    """Makes an object from a reply. It skips the fields that a later version of the service has added."""
    attributes = _attributes(kind)  # type: ignore[arg-type]
    values = {attributes[name]: value for name, value in fields.items() if name in attributes}
    for name in _NESTED.keys() & values.keys():
        inner, value = _NESTED[name], values[name]
        values[name] = [read(inner, each) for each in value] if isinstance(value, list) else read(inner, value)
    return kind(**values)


def read_event(fields: Fields) -> Event:
    """The same as `read`, and quicker for a key, whose fields need no change."""
    if "info" not in fields:
        try:
            return Event(**fields)
        except TypeError:
            pass
    return read(Event, fields)
