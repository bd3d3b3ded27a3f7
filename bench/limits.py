"""What the largest legal requests cost the service: its longest turn, and its memory. Named pipes stand in for the devices."""
import contextlib
import dataclasses
import itertools
import json
import os
import pathlib
import select
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import Any

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from pipe_keyboards import pipe_keyboards
from rig import KEY_A, KEY_ENTER, KEYBUS, dial, running

RUNS = int(os.environ.get("RUNS", "3"))
LONGEST_TURN_MS = 5
MOST_KB = 1024
BUS = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")
MODIFIERS = ["", "ctrl+", "alt+", "meta+", "shift+", "ctrl+alt+", "any+", "ctrl+meta+"]
GESTURES = ["", ":up", ":double", ":2s", ":tap"]
CHORDS = [modifiers + key + gesture for gesture, modifiers, key in itertools.product(GESTURES, MODIFIERS, ascii_lowercase)][:1024]
TWO_DEVICES = ["*event[01]"]
# The limits allow 256 patterns with 4,096 characters. None of these matches, so that each is tried on each device.
GLOBS = [f"*e*e*{number:03}*t*?*d*" for number in range(256)]


class Service:
    """A service with devices that the benchmark types on."""

    def __init__(self, process: subprocess.Popen[bytes], path: str, folder: pathlib.Path, bus: str, keyboard: int) -> None:
        self.process, self.path, self.folder, self.bus, self.keyboard = process, path, folder, bus, keyboard

    def call(self, method: str, more: bool = False, **parameters: Any) -> socket.socket:
        interface = "Tools" if method in ["WatchBindings", "CheckBindings", "FindDevices", "ListSkippedNodes"] else "Service"
        message = {"method": f"io.keybus.{interface}.{method}", "parameters": parameters, "more": more}
        text = json.dumps(message, separators=(",", ":"))
        assert len(text) < 65536, f"{method} is past the limit"
        connection: socket.socket = dial(self.path, text)
        return connection

    def type(self, *codes: int) -> None:
        for code, value in itertools.product(codes, [1, 0]):
            stamp = divmod(time.monotonic_ns() // 1000, 1_000_000)
            os.write(self.keyboard, struct.pack("qqHHiqqHHi", *stamp, 1, code, value, *stamp, 0, 0, 0))
            time.sleep(0.001)

    def settle(self, *connections: socket.socket) -> bytes:
        """Reads all that comes until the service has nothing left to do."""
        seen, before = b"", ""
        while before != (before := pathlib.Path(f"/proc/{self.process.pid}/schedstat").read_text()) or not self.is_asleep():
            while ready := select.select(connections, [], [], 0.05)[0]:
                chunk = ready[0].recv(1 << 20)
                assert chunk and b'"error"' not in chunk, f"the request failed: {chunk[:300]!r}"
                seen += chunk
        return seen

    def is_asleep(self) -> bool:
        return "State:\tS" in pathlib.Path(f"/proc/{self.process.pid}/status").read_text()

    def take_longest_turn(self) -> float:
        with open(self.folder / "turn", "r+b", buffering=0) as file:
            nanoseconds: int = struct.unpack("Q", file.read())[0]
            file.seek(0)
            file.write(bytes(8))
        return nanoseconds / 1e6

    def private_kb(self) -> int:
        rollup = pathlib.Path(f"/proc/{self.process.pid}/smaps_rollup").read_text()
        return int(rollup.partition("Anonymous:")[2].split()[0])


@contextlib.contextmanager
def serving(devices: int, bus: str) -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as name, pipe_keyboards(devices, "time-turns") as (keyboard, variables):
        folder = pathlib.Path(name)
        (folder / "turn").write_bytes(bytes(8))
        # The shell that starts the service must not time its own turns.
        command = f"env LD_PRELOAD={variables.pop('LD_PRELOAD')} {KEYBUS} serve --socket $SOCK --dedicated /dev/input/event0"
        variables |= {"LONGEST_TURN": f"{name}/turn", "DBUS_SYSTEM_BUS_ADDRESS": bus}
        with running(command + " 2>/dev/null", "", **variables) as (process, path):
            service = Service(process, path, folder, bus, keyboard)
            with service.call("ListDevices") as connection:
                select.select([connection], [], [])
                assert service.settle(connection).count(b'"path"') == devices, "the service lacks a device"
            yield service


@dataclasses.dataclass
class Request:
    title: str
    send: Callable[[Service], socket.socket]
    prepare: Callable[[Service], object] = lambda service: None
    bounds_memory: bool = False


def varlink(title: str, method: str, more: bool = True, /, **parameters: Any) -> Request:
    return Request(title, lambda service: service.call(method, more, **parameters))


def dbus(title: str, method: str, signature: str, *body: object) -> Request:
    def send(service: Service) -> socket.socket:
        connection = open_dbus_connection(service.bus)
        while not connection.send_and_get_reply(message_bus.NameHasOwner(BUS.bus_name)).body[0]:
            time.sleep(0.01)
        reply = connection.send_and_get_reply(new_method_call(BUS, method, signature or None, body))
        assert reply.header.message_type.name == "method_return", reply.body
        bus_socket: socket.socket = connection.sock
        return bus_socket
    return Request(title, send)


def replay(title: str, watches: int) -> Request:
    """A reader comes back to a history that is full."""
    cursors: list[str] = []

    def prepare(service: Service) -> None:
        with service.call("WatchLines", True, after="") as connection:
            cursors.append(json.loads(service.settle(connection).split(b"\0")[0])["parameters"]["cursor"])
        for _ in range(1500):
            stamp = divmod(time.monotonic_ns() // 1000, 1_000_000)
            keys = itertools.product([*range(2, 12), 2, 3, 4, KEY_ENTER], [1, 0])
            os.write(service.keyboard, b"".join(struct.pack("qqHHiqqHHi", *stamp, 1, *key, *stamp, 0, 0, 0) for key in keys))
            time.sleep(0.0005)

    def send(service: Service) -> socket.socket:
        if watches == 1:
            return service.call("WatchLines", True, after=cursors[-1])
        return service.call("WatchBindings", True, watches=[{"lines": {"after": cursors[-1], "devices": TWO_DEVICES}}] * watches)
    return Request(title, send, prepare)


def status() -> Request:
    held: list[socket.socket] = []

    def prepare(service: Service) -> None:
        held[:] = [service.call("WatchChords", True, chords=CHORDS, devices=GLOBS) for _ in range(60)]
        service.settle(*held)
    return Request("GetStatus, beside 60 of the largest WatchChords", lambda service: service.call("GetStatus"), prepare)


def requests() -> list[Request]:
    wildcards = [{"chords": {"chords": ["*"] * 10, "debounce": (10 + number) / 1000}} for number in range(768)]
    scoped = [{"chords": {"chords": [CHORDS[number]], "devices": [GLOBS[number % 256]]}} for number in range(768)]
    lines = [{"lines": {"ignoreRepeat": 1 + number, "after": "", "devices": TWO_DEVICES}} for number in range(768)]
    full = [{"chords": {"chords": CHORDS}}] * 4
    member = {"uid": 1000, "groups": [], "typing": False}
    first = varlink("WatchBindings, 768 of ten * and a debounce", "WatchBindings", watches=wildcards)
    return [
        dataclasses.replace(first, bounds_memory=True),
        varlink("WatchBindings, 768 chords on 256 patterns", "WatchBindings", watches=scoped),
        varlink("WatchBindings, 768 of lines", "WatchBindings", watches=lines),
        varlink("WatchBindings, 4 of 1,024 chords", "WatchBindings", watches=full),
        varlink("CheckBindings, 4,096 chords for a member", "CheckBindings", False, watches=full, user=member),
        varlink("CheckBindings, 768 chords on 256 patterns", "CheckBindings", False, watches=scoped, user=member),
        varlink("WatchChords, 1,024 chords and 256 patterns", "WatchChords", chords=CHORDS, devices=GLOBS),
        varlink("Subscribe, 1,024 keys and 256 patterns", "Subscribe", keys=CHORDS[:208] * 4 + CHORDS[:192], devices=GLOBS),
        varlink("Subscribe, to all", "Subscribe", controls=True),
        varlink("WatchLines, 256 patterns", "WatchLines", devices=GLOBS, accept=["#" * 256] * 16),
        varlink("PresentAlert, at all its limits", "PresentAlert", title="é" * 256, message="é" * 4096,
                buttons=[f"{number:x}" * 256 for number in range(16)], devices=GLOBS),
        varlink("FindDevices, 256 patterns", "FindDevices", False, devices=GLOBS, controls=True),
        varlink("ListDevices", "ListDevices", False),
        status(),
        replay("WatchLines, from a cursor 1,500 scans back", 1),
        replay("WatchBindings, 256 from that cursor", 256),
        dbus("D-Bus WatchChords, 1,024 chords and 256 patterns", "WatchChords", "asa{sv}", CHORDS, {"devices": ("as", GLOBS)}),
        dbus("D-Bus Subscribe", "Subscribe", "a{sv}", {}),
        dbus("D-Bus ListDevices", "ListDevices", ""),
    ]


def measure(request: Request, devices: int, bus: str) -> tuple[float, float, float, int, int]:
    """Gives the longest turn while it opens, while a scan comes and while it closes, and the memory after the first two."""
    with serving(devices, bus) as service:
        request.prepare(service)
        service.settle()
        service.take_longest_turn()
        before = service.private_kb()
        with request.send(service) as connection:
            service.settle(connection)
            opening, opened = service.take_longest_turn(), service.private_kb()
            service.type(KEY_A, 2, 3, KEY_ENTER)
            service.settle(connection)
            typing, size = service.take_longest_turn(), max(opened, service.private_kb())
        service.settle()
        return opening, typing, service.take_longest_turn(), opened - before, size - before


def main() -> None:
    with subprocess.Popen(["dbus-daemon", "--session", "--print-address"], stdout=subprocess.PIPE, text=True) as daemon:
        try:
            assert daemon.stdout
            bus, misses = daemon.stdout.readline().strip(), 0
            print(f"The longest turn in ms of processor time, and the memory added. Each is the least of {RUNS} runs.")
            print(f"{'request':50} devices   open   keys  close  kB open  kB keys")
            for request, devices in itertools.product(requests(), [2, 256]):
                if not any(word in request.title for word in sys.argv[1:] or [""]):
                    continue
                *turns, opened, size = map(min, zip(*(measure(request, devices, bus) for _ in range(RUNS)), strict=True))
                is_miss = max(turns) > LONGEST_TURN_MS or (request.bounds_memory and size > MOST_KB)
                misses += is_miss
                figures = " ".join(f"{turn:6.2f}" for turn in turns)
                print(f"{request.title:50} {devices:7} {figures} {opened:8} {size:8}" + "  too much" * is_miss, flush=True)
            print(f"{misses} of them are past {LONGEST_TURN_MS} ms, or the first past {MOST_KB} kB.\n")
        finally:
            daemon.terminate()


if __name__ == "__main__":
    main()
