"""usage: restart.py RELEASED.deb

Runs in the guest. Measures how long the service is away at a restart and after a kill, beside the last release.
"""
import contextlib
import json
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

sys.path.insert(0, "Tests/Testbed")
from machine import SOCKET, Device, shell, shorten_package_database, signal_unit  # noqa: E402

ROUNDS: int = 7
SCANNER: str = "model scanner"


def restart() -> None:
    subprocess.run(["systemctl", "restart", "--no-block", "keybus"], check=True)


def kill() -> None:
    signal_unit("keybus.service", signal.SIGKILL)


# Each way to end the service, with the most that its absence may take of the last release's.
ENDINGS: dict[str, tuple[Callable[[], None], float]] = {"systemctl restart": (restart, 0.75), "kill -9": (kill, 0.5)}


def subscribe() -> socket.socket:
    """Gives a connection on which the service has said that it reads the scanner."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(SOCKET)
    connection.sendall(json.dumps({"method": "io.keybus.Service.Subscribe", "more": True}).encode() + b"\0")
    seen = b""
    while SCANNER.encode() not in seen or b'"ready"' not in seen:
        chunk = connection.recv(65536)
        assert chunk, "the service has ended by itself"
        seen += chunk
    return connection


def absence(end: Callable[[], None]) -> float:
    """The seconds from the end of a subscriber's connection until a new subscriber has the scanner."""
    with subscribe() as connection:
        # The service's start is over only when the rest of the system is idle again.
        time.sleep(1.5)
        end()
        with contextlib.suppress(ConnectionResetError):
            while connection.recv(65536):
                pass
    start = time.monotonic()
    with subscribe():
        return time.monotonic() - start


def measure(package: str) -> dict[str, float]:
    shell(f"""
        dpkg -i {package} 2>&1
        keybus dedicate --install --model --device 05e0:1200 --layout us 2>&1
        systemctl restart keybus; udevadm settle""")
    return {name: statistics.median(absence(end) for _ in range(ROUNDS)) for name, (end, _) in ENDINGS.items()}


def main() -> None:
    shorten_package_database()
    devices = [Device(SCANNER, ids=(0x05E0, 0x1200)), Device("model keyboard")]
    released, built = measure(sys.argv[1]), measure(".build/guest/keybus_1_*.deb")
    print(f"{'Milliseconds away, after':<26}{'released':>10}{'this build':>12}{'ratio':>8}{'at most':>9}")
    for name, (_, most) in ENDINGS.items():
        ratio = built[name] / released[name]
        print(f"{name:<26}{1000 * released[name]:>10.0f}{1000 * built[name]:>12.0f}{ratio:>8.2f}{most:>9.2f}")
    print()
    for device in devices:
        device.unplug()


if __name__ == "__main__":
    main()
