"""The life of one call: its connections, its replies and its breaks. The blocking and the asyncio forms only do the waiting."""

import contextlib
import json
import math
import os
import socket
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ._errors import NOT_PERMITTED, KeybusError, LimitExceeded, NotPermitted, service_error, unavailable
from ._objects import Fields

Item = TypeVar("Item")
Path = str | os.PathLike[str]

DEFAULT_SOCKET: str = "/run/keybus/io.keybus.Service"
# How long the service may take to give its first reply. A small box starts it slowly.
PATIENCE: float = 20
_READ_SIZE: int = 1 << 14
_SHORTEST_DELAY: float = 0.02
_LONGEST_DELAY: float = 0.5
_LONGEST_REPLY: int = 1 << 22
_decode: Callable[[str], tuple[Any, int]] = json.JSONDecoder().raw_decode


@dataclass(slots=True)
class Callback:
    """One of the application's functions, to be run in its place among the items."""

    function: Callable[[Any], object]
    argument: object


class Session(Generic[Item]):
    """A subclass says what to send, and turns replies into items.

    A reply is read only once the items before it have been taken. So the cursor and the owed ups are always those of what
    the application has had.
    """

    # Whether the call is made again after a break.
    reconnects: bool = True

    def __init__(self, path: Path | None, timeout: float | None = None) -> None:
        self.path: str = os.fspath(path or os.environ.get("KEYBUS_SOCKET") or DEFAULT_SOCKET)
        self.timeout: float | None = None if timeout == math.inf else timeout
        self.items: deque[Item | Callback] = deque()
        self.connection: socket.socket | None = None
        # True once the service has first accepted the call.
        self.is_open: bool = False
        self.is_over: bool = False
        # True while a reader waits on the socket, which must then stay open.
        self.is_waiting: bool = False
        self._is_accepted_now: bool = False
        self._is_closed: bool = False
        self._error: KeybusError | None = None
        self._retry_delay: float = 0
        self._retry_time: float = 0
        # None stands for the end of the connection.
        self._replies: deque[bytes | None] = deque()
        self._partial: bytes = b""

    def calls(self) -> list[Fields]:
        """The Varlink calls to send on a new connection."""
        raise NotImplementedError

    def receive(self, reply: Fields) -> None:
        """Adds the items of one reply. It calls `accept` for the reply that says that the call has begun."""
        raise NotImplementedError

    def give_owed(self) -> None:
        """Adds the items that a stream owes when it ends."""

    def tell_of_break(self) -> None:
        """Adds the items that say that the service has gone."""

    def accept(self) -> None:
        self.is_open = self._is_accepted_now = True
        self._retry_delay = 0

    def connect(self) -> None:
        """Connects and sends the call, without waiting. Only the first try can fail: a later one is repeated."""
        request = b"".join(json.dumps(call, allow_nan=False).encode() + b"\0" for call in self.calls())
        try:
            connection = self.connection = _connect(self.path)
        except KeybusError:
            if not self._retry_time:
                raise
            return self._retry()
        # The socket's buffer holds more than the longest legal call. A service that turns us away may have closed the
        # connection already, and its reason is still there to be read.
        with contextlib.suppress(OSError):
            connection.send(request, socket.MSG_NOSIGNAL)
        # Another thread may have closed the stream meanwhile.
        if self._is_closed:
            self.close()

    def delay_of_retry(self, deadline: float | None) -> tuple[float, bool]:
        """How long to sleep while there is no connection, and whether the next try then comes before the deadline."""
        now = time.monotonic()
        if deadline is not None and max(now, deadline) < self._retry_time:
            return max(0, deadline - now), False
        return max(0, self._retry_time - now), True

    def read(self, timeout: float | None) -> bool:
        """Reads once from the connection, and says whether anything came in time."""
        self.is_waiting = True
        connection = None if self._is_closed else self.connection
        try:
            if connection and connection.gettimeout() != timeout:
                connection.settimeout(timeout)
            data = connection.recv(_READ_SIZE) if connection else b""
        except ConnectionError:
            data = b""
        except OSError as error:
            # A signal's handler may raise a TimeoutError of its own, which must reach the application.
            if isinstance(error, BlockingIOError) or error.args == ("timed out",):
                return False
            raise
        finally:
            self.is_waiting = False
        if not data:
            self._replies.append(None)
            return True
        *replies, self._partial = (self._partial + data).split(b"\0")
        self._replies.extend(replies)
        if len(self._partial) > _LONGEST_REPLY:
            self._replies.append(self._partial)
        return True

    def has_item(self) -> bool:
        """Reads replies until one gives an item. An error is raised once the items before it have been taken."""
        if self._is_closed and not self.is_over:
            self.end()
        while not self.items and self._replies:
            self._read_reply()
        if self.items:
            return True
        self._raise_error()
        return False

    def has_opened(self) -> bool:
        """Reads replies until the service has accepted the call, and raises its refusal."""
        while not self.is_open and self._replies:
            self._read_reply()
        self._raise_error()
        return self.is_open or self._is_closed

    def silence(self) -> KeybusError:
        return unavailable(f"The service at {self.path} doesn't answer. 'systemctl status keybus' may say why.")

    def timed_out(self) -> TimeoutError:
        return TimeoutError(f"Nothing came from keybus within {self.timeout} s.")

    def end(self, error: KeybusError | None = None) -> None:
        self._disconnect()
        self.is_over = True
        self._error = error
        self.give_owed()

    def close(self) -> None:
        """Hangs up. Any thread may call this, so it leaves the rest to the reader, whom it wakes."""
        self._is_closed = True
        if connection := self.connection:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            if not self.is_waiting:
                connection.close()

    def release(self) -> None:
        """Frees the socket. Unlike `close`, this doesn't hang up for the process that we may have been forked from."""
        self._is_closed = True
        self._disconnect()

    def _raise_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    def _read_reply(self) -> None:
        data = self._replies.popleft()
        if data is None:
            return self._handle_break()
        try:
            reply = _decode(data.decode())[0]
            if "error" in reply:
                raise service_error(reply["error"], reply.get("parameters", {}))
            self.receive(reply.get("parameters", {}))
        except KeybusError as error:
            # A service that has just restarted may be full for a moment, as everyone comes back at once.
            if isinstance(error, LimitExceeded) and self.is_open and not self._is_accepted_now:
                self._retry()
            else:
                self.end(error)
        except (ValueError, TypeError, LookupError, AttributeError):
            self.end(KeybusError(f"The reply from {self.path} makes no sense. Check that this is keybus's socket."))

    def _handle_break(self) -> None:
        if not self.reconnects:
            return self.end(unavailable(f"The service at {self.path} went away. 'journalctl -u keybus' may say why."))
        if self._is_accepted_now:
            self.give_owed()
            self.tell_of_break()
        self._retry()

    def _retry(self) -> None:
        self._disconnect()
        self._retry_delay = min(max(self._retry_delay * 2, _SHORTEST_DELAY), _LONGEST_DELAY)
        self._retry_time = time.monotonic() + self._retry_delay

    def _disconnect(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()
        self._is_accepted_now = False
        self._replies.clear()
        self._partial = b""


def _connect(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, PermissionError):
            message = "You are not in group keybus. Run 'sudo usermod -aG keybus YOUR-NAME', and reboot."
            raise NotPermitted(message, NOT_PERMITTED, {"group": "keybus"}) from None
        raise unavailable(
            f"Cannot reach a keybus service at {path}: {error.strerror or error}. "
            "Start it with 'sudo systemctl enable --now keybus.socket', or set KEYBUS_SOCKET."
        ) from None
    return connection
