"""Waits for a session's items by blocking the caller's thread."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Generic, ParamSpec, Self, TypeVar

from ._calls import wrap
from ._errors import KeybusError
from ._session import PATIENCE, Callback, Session
from ._sessions import log

Item = TypeVar("Item")
Options = ParamSpec("Options")


class Stream(Generic[Item]):
    """An iterator that listens from the moment it is made, and outlives restarts of the service.

    It ends with `close`, with its `with` block or with its last reference. With a `timeout`, waiting that long for one item
    raises `TimeoutError`, and the stream goes on.
    """

    def __init__(self, session: Session[Item]) -> None:
        self._session: Session[Item] = session
        self._is_in_block: bool = False
        deadline = time.monotonic() + PATIENCE
        try:
            while not session.has_opened():
                if not self._wait(deadline):
                    raise session.silence()
        except BaseException:
            session.release()
            raise

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        session = self._session
        deadline = None if session.timeout is None else time.monotonic() + session.timeout
        try:
            while True:
                if session.has_item():
                    item = session.items.popleft()
                    if not isinstance(item, Callback):
                        return item
                    item.function(item.argument)
                elif session.is_over:
                    raise StopIteration
                elif not self._wait(deadline):
                    raise session.timed_out()
        except KeyboardInterrupt:
            # The traceback keeps the stream alive, so its last reference may not go for a long time.
            if not self._is_in_block:
                self.close()
            raise

    def close(self) -> None:
        """Ends the stream, from any thread. A loop that reads it gets the ups that it is owed, and then ends."""
        self._session.close()

    def __enter__(self) -> Self:
        self._is_in_block = True
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self._session.release()

    def _wait(self, deadline: float | None) -> bool:
        """Reads once, or tries once to connect. False if the deadline came first."""
        session = self._session
        if session.connection is None:
            delay, is_in_time = session.delay_of_retry(deadline)
            if delay:
                time.sleep(delay)
            if is_in_time:
                session.connect()
            return is_in_time
        return session.read(None if deadline is None else max(0, deadline - time.monotonic()))


class Pause:
    """Withholds typing until `close`, the end of its `with` block, or its last reference.

    The application is busy with other things meanwhile, so a thread asks for the pause again after a restart.
    """

    def __init__(self, session: Session[bool]) -> None:
        self._session: Session[bool] = session
        # True while the pause is in force and nobody has closed it.
        self._is_open: bool = False
        threading.Thread(target=self._keep, args=[Stream(session)], name="keybus pause", daemon=True).start()
        self._is_open = True

    def close(self) -> None:
        """Ends the pause."""
        self._is_open = False
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if self._is_open and not sys.is_finalizing():
            log.warning("The pause has ended, since nothing refers to it. Write 'with keybus.pause():'.")
        self.close()

    @staticmethod
    def _keep(stream: Stream[bool]) -> None:
        try:
            for _ in stream:
                pass
        except KeybusError as error:
            log.warning("The pause has ended. %s", error)


def ask(session: Session[Item]) -> Item:
    """Gives the one item of a call. Whatever interrupts it ends the call, and so withdraws an alert."""
    with Stream(session) as stream:
        return next(stream)


def asking(call: Callable[Options, Session[Item]]) -> Callable[Options, Item]:
    return wrap(call, ask)


def streaming(call: Callable[Options, Session[Item]]) -> Callable[Options, Stream[Item]]:
    return wrap(call, Stream)
