"""What the scripts that run inside the guest share: virtual devices, a shell, and waiting."""
import contextlib
import fcntl
import glob
import json
import os
import pathlib
import socket
import struct
import subprocess
import termios
import time

EV_KEY, EV_REL, EV_MSC, EV_SW = 1, 2, 4, 5
UI_SET_EVBIT, UI_DEV_SETUP, UI_DEV_CREATE, UI_GET_SYSNAME = 0x40045564, 0x405C5503, 0x5501, 0x8040552C
UI_SET_BIT = {EV_KEY: 0x40045565, EV_REL: 0x40045566, EV_MSC: 0x40045568, EV_SW: 0x4004556D}
EVENT = struct.Struct("16xHHi")
SOCKET = "/run/keybus/io.keybus.Service"
# Only a check that has failed waits this long.
PATIENCE = 120
ROWS = {16: "qwertyuiop", 30: "asdfghjkl", 44: "zxcvbnm"}
CODES = {
    **{digit: 2 + index for index, digit in enumerate("1234567890")},
    **{letter: start + index for start, row in ROWS.items() for index, letter in enumerate(row)},
    "esc": 1, "tab": 15, "enter": 28, "ctrl": 29, "shift": 42, "alt": 56, "space": 57, "capslock": 58, "f2": 60, "rightalt": 100,
    "minus": 12, "rightbrace": 27, "backslash": 43, "dot": 52, "kp0": 82, "kp2": 80, "kp3": 81,
    "f13": 183, "f14": 184, "btn_side": 0x113, "btn_trigger": 0x120, "btn_thumb": 0x121,
}


def shell(script):
    return subprocess.check_output(["bash", "-euo", "pipefail", "-c", script], text=True).strip()


def until(what, probe, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what() if callable(what) else what}")
        time.sleep(0.1)
    return value


def ask(method):
    """Gives the service's reply, and asks again if the service restarts meanwhile."""
    def attempt():
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.connect(SOCKET)
                connection.sendall(json.dumps({"method": "io.keybus.Service." + method}).encode() + b"\0")
                reply = b""
                while not reply.endswith(b"\0") and (data := connection.recv(65536)):
                    reply += data
                return reply and json.loads(reply[:-1])["parameters"]
            except OSError:
                return None
    return until("the service", attempt)


def signal_unit(unit, number):
    """Signals a unit's processes sooner than `systemctl kill` would."""
    for folder in ["", "*.slice/"]:
        for file in glob.glob(f"/sys/fs/cgroup/system.slice/{folder}{unit}/cgroup.procs"):
            with contextlib.suppress(OSError):
                for pid in pathlib.Path(file).read_text().split():
                    os.kill(int(pid), number)


def prepare_to_suspend():
    """The host's folders don't survive a suspend, so all that the running programs have mapped is read into memory."""
    # At the events of a wake-up udevd would look for new rules, and a task that hangs there prevents the next suspend.
    shell("udevadm control --stop-exec-queue")
    paths = set()
    for maps in glob.glob("/proc/[0-9]*/maps"):
        with contextlib.suppress(OSError):
            paths.update(row.split(maxsplit=5)[-1] for row in pathlib.Path(maps).read_text().splitlines())
    for path in paths:
        with contextlib.suppress(OSError):
            if path.startswith("/") and os.path.isfile(path):
                pathlib.Path(path).read_bytes()
    pathlib.Path("/sys/power/sync_on_suspend").write_text("0")


def suspend():
    """Really suspends the guest, until its clock wakes it. From then on, opening a file of the host's never returns."""
    def asleep():
        return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    before = asleep()
    # The alarm may ring while a slow guest is still on its way to sleep.
    for seconds in 2, 4, 8, 16:
        for value in "0", f"+{seconds}":
            pathlib.Path("/sys/class/rtc/rtc0/wakealarm").write_text(value)
        with contextlib.suppress(OSError):
            pathlib.Path("/sys/power/state").write_text("mem")
        if asleep() - before > 0.3:
            return
    raise AssertionError("the guest didn't sleep")


def leave_after_suspend(report, status):
    """Gives the report and the status to `guest` through the serial console, and ends the guest."""
    with open("/dev/ttyS0", "w") as console:
        console.write("".join(f"\nguest-output: {row}" for row in report.splitlines()) + f"\nguest-status: {status}\n")
        console.flush()
        termios.tcdrain(console)
    pathlib.Path("/proc/sysrq-trigger").write_text("b")


def shorten_package_database():
    """Each run of dpkg would read the file lists of all the host's packages and run their triggers, which is slow here."""
    shell("""
        [ ! -d /run/dpkg ] || exit 0
        mkdir -p /run/dpkg/info /run/dpkg/triggers /run/dpkg/updates; cd /var/lib/dpkg
        cp status /run/dpkg; cp info/format info/dbus.* /run/dpkg/info; grep dbus triggers/File >/run/dpkg/triggers/File
        mount -t tmpfs none /var/lib/dpkg; cp -a /run/dpkg/. /var/lib/dpkg
        dpkg-query -W -f '/var/lib/dpkg/info/${binary:Package}.list\\n' | xargs touch""")


def install(*packages):
    """Installs those of the packages in .build/guest that are not installed yet."""
    shorten_package_database()
    if files := [f".build/guest/{name}_1_*.deb" for name in packages if not os.path.exists("/usr/share/doc/" + name)]:
        shell(f"dpkg -i {' '.join(files)} 2>&1")


class Device:
    def __init__(self, name, keys=range(1, 249), axes=(), switches=(), ids=(0x1209, 1), others=()):
        self.name, self.file = name, os.open("/dev/uinput", os.O_RDWR)
        for kind, codes in (EV_KEY, keys), (EV_REL, axes), (EV_MSC, others), (EV_SW, switches):
            if codes:
                fcntl.ioctl(self.file, UI_SET_EVBIT, kind)
            for code in codes:
                fcntl.ioctl(self.file, UI_SET_BIT[kind], code)
        fcntl.ioctl(self.file, UI_DEV_SETUP, struct.pack("4H80sI", 3, *ids, 1, name.encode(), 0))
        fcntl.ioctl(self.file, UI_DEV_CREATE)
        self.folder = "/sys/class/input/" + fcntl.ioctl(self.file, UI_GET_SYSNAME, bytes(64)).rstrip(b"\0").decode()
        self.node = "/dev/input/" + os.path.basename(glob.glob(self.folder + "/event*")[0])

    def frame(self, *events):
        os.write(self.file, b"".join(EVENT.pack(*event) for event in (*events, (0, 0, 0))))

    def tap(self, code):
        for value in 1, 0:
            self.frame((EV_KEY, code, value))

    def type(self, script, pace=0.004):
        """+a is a down, -a an up, and a both."""
        for word in script.split():
            for value in {"+": [1], "-": [0]}.get(word[0], [1, 0]):
                self.frame((EV_KEY, CODES[word.lstrip("+-")], value))
            time.sleep(pace)

    def scan(self, code):
        self.type(" ".join(code) + " enter")

    def await_service(self):
        """Waits until the service reads this device, and gives the id that it has there."""
        def find():
            return next((device["id"] for device in ask("ListDevices")["devices"] if device.get("path") == self.node), None)
        return until(self.name, find)

    def unplug(self):
        os.close(self.file)
