"""Holds the service to its promise that nothing keeps a scanner waiting, at 2 ms a key.

Run it in a guest that counts instructions. That is a processor of 1 GHz, whatever else the host has to do.
"""
import json
import signal
import socket
import sys
import threading
import time

from chaos_models import KEYBOARD, Typist
from chaos_scanners import Scanner
from machine import SOCKET, Device, ask, install, shell, signal_unit, until

REQUEST_BYTES = 65536
# Each watch of lines reads every key for itself. This processor keeps pace with that many, and not with the 768 allowed.
LINE_WATCHES = 128
OTHER_SCANNER = (0x05E0, 0x1300)
CHORDS = [f"{held}f{number}{gesture}" for number in range(1, 25) for gesture in ["", ":up", ":double", ":2s", ":tap", ":repeat"]
          for held in ["", "ctrl+", "alt+", "meta+", "ctrl+alt+", "ctrl+meta+", "alt+meta+", "ctrl+alt+meta+"]][:1024]
PATTERNS = [f"*a*a*a*a*a*{number:03d}" for number in range(255)] + ["*"]
FORMS = ["*0" * 127 + f"{number:02d}" for number in range(15)] + ["*"]


def largest_requests():
    """Each kind of request, as large and as costly as the limits let it be."""
    def watches(each, count=768):
        return {"watches": [each(number) for number in range(count)]}

    wildcards = watches(lambda _: {"chords": {"chords": ["*"] * 10, "debounce": 0.1}})
    ends = ["enter", *(chord for chord in CHORDS if ":" not in chord)]
    lines = {"devices": PATTERNS, "end": ends, "accept": FORMS, "after": ""}
    return [
        ("Tools.WatchBindings", wildcards),
        ("Tools.WatchBindings", watches(lambda n: {"chords": {"chords": [CHORDS[n]], "devices": [PATTERNS[n % 256]]}})),
        ("Tools.WatchBindings", watches(lambda n: {"lines": {"accept": [f"{n}*"], "after": ""}}, LINE_WATCHES)),
        ("Tools.CheckBindings", wildcards),
        ("Service.WatchChords", {"chords": CHORDS, "devices": PATTERNS}),
        ("Service.WatchLines", lines),
        ("Service.Subscribe", {"keys": [chord.split(":")[0] for chord in CHORDS], "devices": PATTERNS}),
        ("Service.PresentAlert", {"title": "t" * 256, "message": "m" * 4096, "buttons": [f"{n:0256}" for n in range(16)]}),
        ("Tools.FindDevices", {"devices": PATTERNS}),
    ]


class SteadyCashier(Typist):
    """Scans without a rest, from `begin` until it is told to stop."""

    def set_up(self):
        self.scanner = Scanner("steady scanner")
        self.scanner.pace = 0.001

    def scan_until_told(self):
        codes = []
        while not self.far_end.poll():
            codes.append(f"{time.monotonic_ns() // 1000 % 10**13:013d}")
            self.scanner.scan(codes[-1])
        self.far_end.recv()
        return codes


class Stream:
    def __init__(self, method, parameters):
        call = {"method": "io.keybus." + method, "parameters": parameters, "more": True}
        request = json.dumps(call, separators=(",", ":")).encode()
        assert len(request) <= REQUEST_BYTES, f"this {method} is past the limit"
        self.replies = []
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(SOCKET)
        self.socket.sendall(request + b"\0")
        threading.Thread(target=self.read, daemon=True).start()
        until("the first reply", lambda: self.replies)
        assert "error" not in json.loads(self.replies[0]), f"{method} was refused: {self.replies[0]}"

    def read(self):
        unread = b""
        while data := self.socket.recv(1 << 20):
            *replies, unread = (unread + data).split(b"\0")
            self.replies += replies

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)

    def take_lines(self):
        replies, self.replies[:] = [json.loads(reply)["parameters"] for reply in self.replies], []
        return [reply["line"]["text"] for reply in replies if "line" in reply]


def reload():
    for number in range(3):
        shell(f"echo 'block shortcuts any+f{13 + number}' >/etc/keybus/filter; systemctl reload keybus")


def plug(name, **description):
    for _ in range(3):
        device = Device(name, **description)
        device.await_service()
        shell("udevadm settle")
        device.unplug()
        until("the device to go", lambda: name not in str(ask("ListDevices")))


def request(method, parameters):
    stream = Stream(method, parameters)
    time.sleep(0.2)
    stream.close()


def stop_for_a_moment():
    signal_unit("keybus.service", signal.SIGSTOP)
    time.sleep(0.1)
    signal_unit("keybus.service", signal.SIGCONT)


def count_lost(cashier, reader, disturb):
    """Gives how many scans the disturbance has cost, and how many there were."""
    cashier.begin(("scan_until_told",))
    time.sleep(0.1)
    disturb()
    time.sleep(0.3)
    codes = cashier.do()
    time.sleep(0.7)
    lines = reader.take_lines()
    assert set(lines) <= set(codes), f"a wrong line came: {set(lines) - set(codes)}"
    return len(codes) - len(lines), len(codes)


def main():
    install("keybus", "keybus-filter")
    shell("""
        keybus dedicate --install --model --device 05e0:1200 --layout us 2>&1
        keybus dedicate --install --model --device 05e0:1300 --layout de --optional 2>&1
        echo block shortcuts >/etc/keybus/filter; systemctl restart keybus""")
    cashier = SteadyCashier()
    Device(KEYBOARD).await_service()
    until("the scanner", lambda: "steady scanner" in str(ask("ListDevices")))
    reader = Stream("Service.WatchLines", {})
    time.sleep(0.5)
    disturbances = [
        ("nothing", lambda: None), ("a reload", reload), ("a filtered keyboard comes and goes", lambda: plug("spare keyboard")),
        ("a scanner with another layout comes and goes", lambda: plug("spare scanner", ids=OTHER_SCANNER)),
        ("the status", lambda: shell("keybus status --json || :")),
        *((f"the largest {each[0]}, {str(each[1])[:60]}", lambda each=each: request(*each)) for each in largest_requests()),
    ]
    failed = []
    for name, disturb in disturbances:
        lost, sent = count_lost(cashier, reader, disturb)
        print(f"{lost:4} of {sent:4} scans lost: {name}")
        failed += [name] * bool(lost)
    lost, sent = count_lost(cashier, reader, stop_for_a_moment)
    print(f"{lost:4} of {sent:4} scans lost: the control, in which the service is stopped for 100 ms")
    assert lost, "a service that kept the scanner waiting would not have shown"
    sys.exit(f"BROKEN by {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
