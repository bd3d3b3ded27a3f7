"""A keyboard and a scanner that a test drives. They need the `keybus` executable, and no device, root or group."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, Self, TypeVar, Unpack

from ._blocking import ask
from ._calls import ScannerSettings
from ._errors import KeybusError, unavailable
from ._objects import Alert, Fields, read
from ._session import Path
from ._sessions import Query

__all__ = ["TestKeyboard"]

Result = TypeVar("Result")
TestDevice = Literal["keyboard", "scanner"]

# The service ends with this command, and the command with its input. So no service outlives a test that is killed.
_KEEPER: list[str] = ["sh", "-c", 'echo "$KEYBUS_SOCKET"; read -r _']


class TestKeyboard:
    """Runs `keybus serve --test` until `close`. Within its `with` block, `$KEYBUS_SOCKET` names that service.

    The service's clock moves only by the steps. Each returns once all that it caused has been handed to the clients, and each
    but `wait` ends with half a second of silence. A step that makes no sense raises `KeybusError`, and changes nothing.

    With `member`, the clients have only the rights of a member who is in the scanner's group, and those of the file `grants`.
    The other settings are the scanner's, such as `accept=["gtin"]`.
    """

    # Keeps pytest from taking the class for a test.
    __test__: bool = False

    def __init__(
        self,
        *,
        layout: str | None = None,
        member: bool = False,
        grants: Path | None = None,
        executable: Path = "keybus",
        **settings: Unpack[ScannerSettings],
    ) -> None:
        flags = _flags({"layout": layout, "member": member, "grants": grants and os.fspath(grants), **settings})
        self._earlier_socket: str | None = None
        with tempfile.TemporaryFile() as log:
            try:
                # In a session of its own, the service doesn't get the Ctrl+C that is meant for the test.
                self._service: subprocess.Popen[bytes] = subprocess.Popen(
                    [executable, "serve", "--test", *flags, "--", *_KEEPER],
                    stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True,
                )
            except OSError as error:
                raise unavailable(f"Cannot run {executable}: {error.strerror}. Install keybus, or put it on the PATH.") from None
            assert self._service.stdout
            self.socket: str = os.fsdecode(self._service.stdout.readline().removesuffix(b"\n"))
            if not self.socket:
                self.close()
                log.seek(0)
                raise KeybusError(log.read().decode(errors="replace").strip())

    def press(self, *chords: str) -> None:
        """Presses each on the keyboard. `shift:down`, `shift:up`, `power:2s`, `sw_lid:on` and `rel_dial:plus` work too."""
        self._step("Press", chords=list(chords))

    def type(self, text: str) -> None:
        """Types the text on the keyboard, at a person's pace."""
        self._step("Type", text=text)

    def scan(self, text: str, *, end: str | None = None) -> None:
        """Scans the text, and then Enter or the key `end`. With `end="none"` the scan stays unfinished."""
        self._step("Scan", text=text, end=end)

    def wait(self, seconds: float) -> None:
        """Moves the clock, which takes no real time."""
        self._step("Wait", seconds=seconds)

    def unplug(self, device: TestDevice) -> None:
        """Unplugs the `keyboard` or the `scanner`."""
        self._step("Unplug", device=device)

    def plug(self, device: TestDevice) -> None:
        """Plugs the device in again."""
        self._step("Plug", device=device)

    def overflow(self, device: TestDevice) -> None:
        """Loses events of the device, as the kernel does when its queue is full."""
        self._step("Overflow", device=device)

    def restart(self) -> None:
        """Ends every connection, as a restart of the service does. It doesn't wait for the clients to come back."""
        self._step("Restart")

    def alert(self) -> Alert:
        """Waits up to 10 s of real time until an alert is on top that no earlier step has given, and gives it."""
        return self._ask("Alert", {}, lambda reply: read(Alert, reply["alert"]))

    def top(self) -> Alert | None:
        """Gives the top alert as it is now."""
        return self._ask("Top", {}, lambda reply: read(Alert, reply["alert"]) if "alert" in reply else None)

    def listener(self, count: int = 1) -> None:
        """Waits up to 10 s of real time until that many streams of keys, chords, lines or inputs are open."""
        self._step("Listener", count=count)

    def close(self) -> None:
        """Stops the service."""
        # Leaving the block closes the pipes, and waits for the process.
        with self._service:
            self._service.terminate()

    def __enter__(self) -> Self:
        self._earlier_socket = os.environ.get("KEYBUS_SOCKET")
        os.environ["KEYBUS_SOCKET"] = self.socket
        return self

    def __exit__(self, *_: object) -> None:
        os.environ.pop("KEYBUS_SOCKET", None)
        if self._earlier_socket is not None:
            os.environ["KEYBUS_SOCKET"] = self._earlier_socket
        self.close()

    def _step(self, method: str, **options: object) -> None:
        self._ask(method, options, lambda _: None)

    def _ask(self, method: str, options: Mapping[str, object], result: Callable[[Fields], Result]) -> Result:
        return ask(Query(f"Test.{method}", options, result, self.socket))


def _flags(settings: Mapping[str, object]) -> list[str]:
    flags: list[str] = []
    for name, value in settings.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            flags += [f"{flag}={key}={text}" for key, text in value.items()]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            flags += [f"{flag}={each}" for each in value]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags
