"""What the measurements share: a keyboard, a running service, and a bare client."""
import contextlib
import fcntl
import glob
import json
import os
import shutil
import socket
import struct
import subprocess
import tempfile
import time

KEYBUS = os.environ.get("KEYBUS", ".build/release/keybus")
if "OUT" in os.environ:
    # The guest runs it from its own memory, so that no page fault waits for the host.
    KEYBUS = "/tmp/keybus" if os.path.exists("/tmp/keybus") else shutil.copy(KEYBUS, "/tmp/keybus")
SUBSCRIBE = '{"method":"io.keybus.Service.Subscribe","more":true}'
CHORD = '{"method":"io.keybus.Service.WatchChords","parameters":{"chords":["a"]},"more":true}'
SERVE = KEYBUS + " serve --no-dbus --socket $SOCK --device $DEV"
INPUTLIRCD = "inputlircd -f -m 0 -u root -d $SOCK $DEV >/dev/null 2>&1"
UI_SET_EVBIT, UI_SET_KEYBIT, UI_DEV_SETUP, UI_DEV_CREATE, UI_GET_SYSNAME = 0x40045564, 0x40045565, 0x405C5503, 0x5501, 0x8040552C
UI_SET_RELBIT, UI_SET_MSCBIT = 0x40045566, 0x40045568
KEY_A, KEY_LEFTSHIFT, KEY_ENTER = 30, 42, 28


class Keyboard:
    def __init__(self, name, codes=range(1, 128), axes=()):
        self.file = os.open("/dev/uinput", os.O_RDWR)
        fcntl.ioctl(self.file, UI_SET_EVBIT, 1)
        for request, numbers in [(UI_SET_EVBIT, [2, 4] if axes else []), (UI_SET_RELBIT, axes), (UI_SET_MSCBIT, [4] if axes else [])]:
            for number in numbers:
                fcntl.ioctl(self.file, request, number)
        for code in codes:
            fcntl.ioctl(self.file, UI_SET_KEYBIT, code)
        fcntl.ioctl(self.file, UI_DEV_SETUP, struct.pack("4H80sI", 3, 0x1209, 1, 1, name.encode(), 0))
        fcntl.ioctl(self.file, UI_DEV_CREATE)
        sysname = fcntl.ioctl(self.file, UI_GET_SYSNAME, bytes(64)).rstrip(b"\0").decode()
        self.node = "/dev/input/" + os.path.basename(glob.glob(f"/sys/class/input/{sysname}/event*")[0])

    def send(self, *strokes):
        os.write(self.file, b"".join(struct.pack("16xHHi24x", 1, code, value) for code, value in strokes))

    def frame(self, *events):
        os.write(self.file, b"".join(struct.pack("16xHHi", *event) for event in events + ((0, 0, 0),)))

    def tap(self, code, times=1):
        self.send(*[(code, 1), (code, 0)] * times)


def settle():
    if os.path.exists("/run/udev/control"):
        subprocess.run(["udevadm", "settle"], check=True)


@contextlib.contextmanager
def running(command, node, **variables):
    path = f"/tmp/bench-{time.monotonic_ns()}"
    process = subprocess.Popen("exec " + command, shell=True, env=dict(os.environ, DEV=node, SOCK=path, **variables))
    try:
        yield process, path
    finally:
        process.terminate()
        process.wait()


def call(method, more=True, **parameters):
    return json.dumps({"method": "io.keybus.Service." + method, "parameters": parameters, "more": more})


def dial(path, hello=SUBSCRIBE):
    while True:
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(path) == 0:
            connection.sendall(hello.encode() + b"\0" if hello else b"")
            return connection
        connection.close()
        time.sleep(0.005)


def read_until(connection, marker, count=1):
    seen = b""
    while seen.count(marker) < count:
        chunk = connection.recv(65536)
        assert chunk, "the connection closed"
        seen += chunk
    return seen


def memory(process):
    # The counters in `status` lag, by as much as 2 MB on the guest's kernel.
    with open(f"/proc/{process.pid}/smaps_rollup") as rollup:
        fields = dict(line.split(":") for line in list(rollup)[1:])
    return f"{fields['Rss'].strip()} resident, {fields['Anonymous'].strip()} private, {len(os.listdir(f'/proc/{process.pid}/fd'))} descriptors"


def keylat(title, presses, *entrants, wrapper=()):
    """Prints keylat's table, and gives each entrant's median."""
    command = [*wrapper, ".build/bench/keylat", str(presses)] + [word for entrant in entrants for word in entrant]
    table = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    print(title + "\n" + table)
    return {row.split()[0]: float(row.split()[1]) for row in table.splitlines()[1:]}


def command_entrants():
    """triggerhappy and `keybus run` with the same hotkeys. keybus's file also has a `line`, and its key passes the service first."""
    folder = tempfile.mkdtemp()
    with open(folder + "/triggers.conf", "w") as triggers, open(folder + "/bindings", "w") as bindings:
        for key in ["a", "f1", "f2", "f3", "f4", "f5", "f6", "f7"]:
            triggers.write(f"KEY_{key.upper()} 1 echo\n")
            bindings.write(f"{key} echo\n")
        bindings.write("line echo\n")
    run = f"sh -c '{SERVE} & until [ -S $SOCK ]; do sleep 0.1; done; exec {KEYBUS} run --socket $SOCK {folder}/bindings 2>/dev/null'"
    return [("triggerhappy", f"thd --triggers {folder}/triggers.conf $DEV 2>/dev/null", "-"), ("keybus-run", run, "-")]
