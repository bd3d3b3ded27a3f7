"""The calls of `keybus`, for asyncio. Callbacks may be coroutine functions.

    async for line in keybus.aio.lines():
        answer = await keybus.aio.alert(f"Add {line.text}?")
"""

import asyncio
import inspect
import socket
import time
from collections.abc import Callable, Coroutine
from typing import Any, Generic, ParamSpec, Self, TypeVar

from . import _calls
from ._errors import KeybusError
from ._session import PATIENCE, Callback, Session
from ._sessions import log

__all__ = [
    "Pause", "Stream", "alert", "alerts", "chords", "devices", "dismiss", "edit", "events", "inputs", "lines", "pause",
    "prompt", "status",
]

Item = TypeVar("Item")
Options = ParamSpec("Options")


class Stream(Generic[Item]):
    """An asynchronous iterator that outlives restarts of the service. `async with` waits until it listens.

    It ends with `close`, with its `async with` block or with its last reference. Outside such a block, it also ends when
    the task that waits for it is cancelled. With a `timeout`, waiting that long for one item raises `TimeoutError`, and the
    stream goes on.
    """

    def __init__(self, session: Session[Item]) -> None:
        self._session: Session[Item] = session
        self._is_in_block: bool = False

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        session = self._session
        self._refuse_second_reader()
        if not session.is_open and not session.is_over:
            await self._open()
        deadline = None if session.timeout is None else time.monotonic() + session.timeout
        try:
            while True:
                if session.has_item():
                    item = session.items.popleft()
                    if not isinstance(item, Callback):
                        return item
                    result = item.function(item.argument)
                    if inspect.isawaitable(result):
                        await result
                elif session.is_over:
                    raise StopAsyncIteration
                elif not await self._wait(deadline):
                    raise session.timed_out()
        except asyncio.CancelledError:
            # The traceback keeps the stream alive, so its last reference may not go for a long time.
            if not self._is_in_block:
                self.close()
            raise

    def close(self) -> None:
        """Ends the stream. A loop that reads it gets the ups that it is owed, and then ends."""
        self._session.close()

    async def __aenter__(self) -> Self:
        await self._open()
        self._is_in_block = True
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._session.release()

    async def _open(self) -> None:
        deadline = time.monotonic() + PATIENCE
        try:
            while not self._session.has_opened():
                if not await self._wait(deadline):
                    raise self._session.silence()
        except BaseException:
            self.close()
            raise

    async def _wait(self, deadline: float | None) -> bool:
        """Reads once, or tries once to connect. False if the deadline came first."""
        session = self._session
        if session.connection is None:
            delay, is_in_time = session.delay_of_retry(deadline)
            if delay:
                await asyncio.sleep(delay)
            if is_in_time:
                session.connect()
            return is_in_time
        await self._await_data(session.connection, deadline)
        return session.read(0) or deadline is None or time.monotonic() < deadline

    def _refuse_second_reader(self) -> None:
        if self._session.is_waiting:
            raise RuntimeError("Another task is already waiting for this stream. Give each task a stream of its own.")

    async def _await_data(self, connection: socket.socket, deadline: float | None) -> None:
        """Reads nothing itself, since `loop.sock_recv` loses what it has read if its task is cancelled in that turn."""
        self._refuse_second_reader()
        loop, wake = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(connection, wake.set)
        timer = None if deadline is None else loop.call_later(deadline - time.monotonic(), wake.set)
        self._session.is_waiting = True
        try:
            await wake.wait()
        finally:
            self._session.is_waiting = False
            loop.remove_reader(connection)
            if timer:
                timer.cancel()


class Pause:
    """Withholds typing within its `async with` block."""

    def __init__(self, session: Session[bool]) -> None:
        self._stream: Stream[bool] = Stream(session)
        self._keeper: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await anext(self._stream)
        self._keeper = asyncio.create_task(self._keep())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stream.close()
        if self._keeper:
            self._keeper.cancel()

    async def _keep(self) -> None:
        """Reading the stream is what asks for the pause again after a restart."""
        try:
            async for _ in self._stream:
                pass
        except KeybusError as error:
            log.warning("The pause has ended. %s", error)


async def _ask(session: Session[Item]) -> Item:
    async with Stream(session) as stream:
        return await anext(stream)


def _asking(call: Callable[Options, Session[Item]]) -> Callable[Options, Coroutine[Any, Any, Item]]:
    return _calls.wrap(call, _ask)


def _streaming(call: Callable[Options, Session[Item]]) -> Callable[Options, Stream[Item]]:
    return _calls.wrap(call, Stream)


events = _streaming(_calls.events)
chords = _streaming(_calls.chords)
lines = _streaming(_calls.lines)
inputs = _streaming(_calls.inputs)
alerts = _streaming(_calls.alerts)
alert = _asking(_calls.alert)
prompt = _asking(_calls.prompt)
dismiss = _asking(_calls.dismiss)
edit = _asking(_calls.edit)
devices = _asking(_calls.devices)
status = _asking(_calls.status)
pause = _calls.wrap(_calls.pause, Pause)
