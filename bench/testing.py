"""What a test costs its author, and what the Python package adds to a key's way."""
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
import keybus
from keybus.testing import TestKeyboard

KEYBUS: str = os.environ.get("KEYBUS", ".build/release/keybus")
STARTS: int = 50
STEPS: int = 500
PRESSES: int = 1000


def timed(action: Callable[[], object]) -> float:
    start = time.monotonic()
    action()
    return time.monotonic() - start


def report(name: str, seconds: list[float]) -> float:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    print(f"  {name:32} median {cuts[49] * 1000:7.3f} ms   99% {cuts[98] * 1000:7.3f} ms")
    return cuts[49]


def start_and_ask() -> float:
    start = time.monotonic()
    with TestKeyboard(executable=KEYBUS) as keyboard:
        keyboard.top()
        return time.monotonic() - start


def measure_steps() -> None:
    print("The test keyboard, from Python")
    report("start, up to the first answer", [start_and_ask() for _ in range(STARTS)])
    with TestKeyboard(executable=KEYBUS) as keyboard, keybus.inputs(["f1"], timeout=10) as inputs:
        for name, step in [("press", lambda: keyboard.press("f1")), ("scan", lambda: keyboard.scan("4006381333931"))]:
            report(name, [(timed(step), next(inputs))[0] for _ in range(STEPS)])


def bare_keys() -> Iterator[str]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["KEYBUS_SOCKET"])
        connection.sendall(b'{"method":"io.keybus.Service.Subscribe","more":true}\0')
        unread = b""
        while data := connection.recv(65536):
            *messages, unread = (unread + data).split(b"\0")
            for message in messages:
                yield json.loads(message)["parameters"]["event"]["kind"]


def listen(client: str) -> None:
    """Runs in a process of its own, and prints when each key came."""
    kinds = bare_keys() if client == "bare" else (event.kind for event in keybus.events())
    for kind in kinds:
        if kind in ("ready", "down", "up"):
            print(time.monotonic(), flush=True)


def measure_delay() -> None:
    """Each client has a service of its own, which plays a pipe. They take turns, so that noise meets both alike."""
    print(f"Delay from the service's input to a Python loop, over {PRESSES} events")
    entrants = []
    for client in "bare", "package":
        path = f"/tmp/bench-{client}-{os.getpid()}"
        command = [KEYBUS, "serve", "--socket", path, "--replay", "-", "--speed", "1000000"]
        service = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
        assert service.stdin
        service.stdin.write(b"# EVEMU 1.3\nN: Keyboard\nI: 0003 1209 0001 0001\nE: 0.0 0001 003b 0\nE: 0.0 0000 0000 0\n")
        while subprocess.run([KEYBUS, "list", "--socket", path], capture_output=True).returncode:
            assert service.poll() is None
        reader = subprocess.Popen(
            [sys.executable, "-B", __file__, client], stdout=subprocess.PIPE, env=os.environ | {"KEYBUS_SOCKET": path})
        assert reader.stdout and reader.stdout.readline()
        entrants.append((service, service.stdin, reader, reader.stdout, list[float]()))
    for number in range(1, PRESSES + 1):
        for _, keys, _, times, delays in entrants:
            frame = f"E: {number}.0 0001 001e {number % 2}\nE: {number}.0 0000 0000 0\n".encode()
            time.sleep(0.003)
            start = time.monotonic()
            keys.write(frame)
            delays.append(float(times.readline()) - start)
    for service, _, reader, _, _ in entrants:
        for process in reader, service:
            process.terminate()
            process.wait()
    bare, package = report("a bare socket and json", entrants[0][-1]), report("keybus.events()", entrants[1][-1])
    print(f"  The package takes {package / bare:.2f} times as long.\n")


if len(sys.argv) > 1:
    listen(sys.argv[1])
else:
    measure_steps()
    measure_delay()
