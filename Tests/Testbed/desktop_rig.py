"""Real desktops in the guest, and keyboards whose reports the kernel's HID driver decodes."""
import fcntl
import glob
import os
import pathlib
import re
import signal
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from machine import EV_KEY, EV_SW, UI_DEV_CREATE, UI_DEV_SETUP, UI_SET_BIT, UI_SET_EVBIT, ask, shell, until

USER = "kiosk"
MODIFIERS = ["ctrl", "shift", "alt", "meta", "rightctrl", "rightshift", "rightalt", "rightmeta"]
# For each key, its HID usage and its evdev code.
KEYS = {
    "a": (4, 30), "b": (5, 48), "q": (20, 16), "t": (23, 20), "x": (27, 45), "k": (14, 37), "y": (28, 21), "z": (29, 44),
    "1": (30, 2), "4": (33, 5), "7": (36, 8), "9": (38, 10), "enter": (40, 28), "esc": (41, 1), "tab": (43, 15),
    "space": (44, 57), "capslock": (57, 58), "numlock": (83, 69),
    "f5": (62, 63), "sysrq": (70, 99), "home": (74, 102), "left": (80, 105),
}
NAMES = {code: name for name, (_, code) in KEYS.items()}
NAMES.update(zip([29, 42, 56, 125, 97, 54, 100, 126], MODIFIERS, strict=True))
# Eight modifiers, five LEDs and six keys, with no reserved byte.
DESCRIPTOR = bytes.fromhex(
    "05010906a101 050719e029e715002501750195088102 0508190129059505910295039101 0507190029651500256575089506 8100c0")
EV_ABS, BTN_TOUCH, UI_ABS_SETUP = 3, 0x14A, 0x401C5504
UHID_OUTPUT, UHID_CREATE, UHID_INPUT = 6, 11, 12


def text(path: str) -> str:
    try:
        return pathlib.Path(path).read_text(errors="replace").strip()
    except OSError:
        return ""


def nodes(name: str, *, twins: bool) -> list[str]:
    found = [folder for folder in glob.glob("/sys/class/input/event*") if text(folder + "/device/name") == name]
    return [os.path.basename(each) for each in found if text(each + "/device/phys").startswith("keybus-twin/") == twins]


def properties(node: str) -> dict[str, str]:
    minor = text(f"/sys/class/input/{node}/dev")
    return dict(re.findall(r"^E:(.*?)=(.*)$", text("/run/udev/data/c" + minor), flags=re.M))


class Keyboard:
    def __init__(self, name: str, vendor: int = 0x1209) -> None:
        self.name, self.held = name, list[str]()
        self.file = os.open("/dev/uhid", os.O_RDWR | os.O_NONBLOCK)
        header = struct.pack(
            "<I128s64s64sHHIIII", UHID_CREATE, name.encode(), b"port-" + name.encode(), b"",
            len(DESCRIPTOR), 3, vendor, 1, 1, 0)
        os.write(self.file, header + DESCRIPTOR)
        while not nodes(name, twins=False):
            time.sleep(0.002)
        self.node = nodes(name, twins=False)[0]

    def type(self, script: str, pace: float = 0.03) -> None:
        """+a is a down, -a an up, and a both. Keys that are joined by & move in one report."""
        for word in script.split():
            keys = word.lstrip("+-").split("&")
            for is_down in {"+": [True], "-": [False]}.get(word[0], [True, False]):
                self.held = [key for key in self.held if key not in keys] + (keys if is_down else [])
                modifiers = sum(1 << MODIFIERS.index(key) for key in self.held if key in MODIFIERS)
                report = bytes([modifiers, *[KEYS[key][0] for key in self.held if key in KEYS]]).ljust(7, b"\0")
                os.write(self.file, struct.pack("<IH", UHID_INPUT, len(report)) + report)
                time.sleep(pace)

    def last_leds(self) -> int | None:
        """The last report of LEDs that it has been sent since the call before."""
        leds = None
        try:
            while event := os.read(self.file, 4400):
                if event[0] == UHID_OUTPUT:
                    leds = event[4]
        except BlockingIOError:
            pass
        return leds

    def unplug(self) -> None:
        os.close(self.file)

    def __enter__(self) -> "Keyboard":
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()


class BuiltIn:
    """A part on the I2C bus that declares Meta: a touch screen, or a tablet-mode switch."""

    def __init__(self, name: str, *, has_switch: bool) -> None:
        self.file = os.open("/dev/uinput", os.O_RDWR)
        for kind, code in [(EV_KEY, 125), *([(EV_SW, 1)] if has_switch else [(EV_KEY, BTN_TOUCH), (EV_ABS, 0), (EV_ABS, 1)])]:
            fcntl.ioctl(self.file, UI_SET_EVBIT, kind)
            if kind == EV_ABS:
                fcntl.ioctl(self.file, UI_ABS_SETUP, struct.pack("H6i", code, 0, 0, 1000, 0, 0, 0))
            else:
                fcntl.ioctl(self.file, UI_SET_BIT[kind], code)
        fcntl.ioctl(self.file, UI_DEV_SETUP, struct.pack("4H80sI", 0x18, 0x1209, 1, 1, name.encode(), 0))
        fcntl.ioctl(self.file, UI_DEV_CREATE)

    def unplug(self) -> None:
        os.close(self.file)


class Desktop:
    """A desktop with one window, which writes down the keys that it gets."""

    name: str
    server: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self.log = f"/tmp/{self.name}-window.log"
        self.processes: list[subprocess.Popen[bytes]] = []
        self.seen = 0

    def launch(self, command: str, log: str) -> subprocess.Popen[bytes]:
        with open(log, "w") as output:
            self.processes.append(subprocess.Popen(["sh", "-c", "exec " + command], stdout=output, stderr=output))
        return self.processes[-1]

    def all_keys(self) -> list[str]:
        raise NotImplementedError

    def device_count(self, name: str) -> int:
        raise NotImplementedError

    def send_change_events(self, name: str) -> None:
        """Has udev send one for each input device, and returns once the desktop has taken that of the named one."""
        shell("udevadm trigger --settle --subsystem-match=input --action=change")

    def new_keys(self) -> list[str]:
        return self.all_keys()[self.seen:]

    def await_typing(self, keyboard: Keyboard) -> None:
        """Waits until that keyboard reaches the window, and forgets what has come so far."""
        self.seen = len(self.all_keys())

        def arrives() -> bool:
            keyboard.type("z")
            time.sleep(0.2)
            return "-z" in self.new_keys()
        until(f"'{keyboard.name}' to reach {self.name}", arrives, patience=60)
        self.gets(keyboard, "")

    def gets(self, keyboard: Keyboard, script: str, pace: float = 0.03) -> str:
        """Types, and gives all that the window has got since the last call. An X marks the end."""
        keyboard.type(script, pace)
        keyboard.type("x")
        until(lambda: f"the end of '{script}' in {self.new_keys()}", lambda: "-x" in self.new_keys(), patience=30)
        keys = self.new_keys()
        self.seen += len(keys)
        return " ".join(key for key in keys if key[1:] != "x")

    @contextmanager
    def stalled(self) -> Iterator[None]:
        self.server.send_signal(signal.SIGSTOP)
        until("the stall", lambda: ") T " in text(f"/proc/{self.server.pid}/stat"))
        try:
            yield
        finally:
            self.server.send_signal(signal.SIGCONT)

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.kill()
            process.wait()


def spell(is_down: bool, xkb_code: str) -> str:
    return ("+" if is_down else "-") + NAMES.get(int(xkb_code) - 8, f"code{int(xkb_code) - 8}")


class Xorg(Desktop):
    name = "xorg"

    def __init__(self) -> None:
        super().__init__()
        pathlib.Path("/tmp/xorg.conf").write_text(
            'Section "Device"\nIdentifier "screen"\nDriver "dummy"\nEndSection\nSection "Module"\nDisable "glx"\nEndSection\n')
        os.environ["DISPLAY"] = ":0"
        self.server = self.launch(
            "/usr/lib/xorg/Xorg :0 -config /tmp/xorg.conf -logfile /tmp/xorg.log -noreset -ac", "/tmp/xorg.out")
        until(lambda: "Xorg: " + text("/tmp/xorg.out"), lambda: subprocess.run("xinput", capture_output=True).returncode == 0)
        self.launch("stdbuf -oL xev -geometry 4000x4000+0+0 -event keyboard", self.log)

    def all_keys(self) -> list[str]:
        events = re.findall(r"Key(Press|Release) event.*?keycode (\d+) ", text(self.log), re.S)
        return [spell(kind == "Press", code) for kind, code in events]

    def device_count(self, name: str) -> int:
        return shell("xinput list --name-only").splitlines().count(name)

    def send_change_events(self, name: str) -> None:
        """Xorg closes any device at a change and adds it again, and misses what it types in between."""
        def additions() -> int:
            return text("/tmp/xorg.log").count(f'extended input device "{name}"')
        before = additions()
        super().send_change_events(name)
        until(f"Xorg to add '{name}' again", lambda: additions() > before)

    def layout(self, name: str) -> str:
        layouts = re.findall(rf'extended input device "{name}".*?"xkb_layout" "(\w+)"', text("/tmp/xorg.log"), re.S)
        return str(layouts[-1])


class Sway(Desktop):
    name = "sway"

    def __init__(self) -> None:
        super().__init__()
        shell(f"install -d -m 700 -o {USER} /tmp/runtime")
        self.as_user = f"setpriv --reuid {USER} --regid {USER} --init-groups env HOME=/tmp/runtime XDG_RUNTIME_DIR=/tmp/runtime "
        self.launch(f"seatd -u {USER}", "/tmp/seatd.out")
        until("seatd", lambda: os.path.exists("/run/seatd.sock"))
        self.server = self.launch(
            self.as_user + "WLR_BACKENDS=headless,libinput WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 "
            "SWAYSOCK=/tmp/runtime/sway sway --config /usr/share/doc/keybus/examples/web-kiosk/sway.conf", "/tmp/sway.out")
        until(lambda: "sway: " + text("/tmp/sway.out"), lambda: os.path.exists("/tmp/runtime/sway"))
        self.launch(self.as_user + "WAYLAND_DISPLAY=wayland-1 stdbuf -oL wev -f wl_keyboard", self.log)

    def all_keys(self) -> list[str]:
        keys = [spell(state == "1", code) for code, state in re.findall(r"key: (\d+); state: (\d)", text(self.log))]
        # wev binds the keyboard again whenever the seat changes, and then gets each key once for every binding.
        return [key for index, key in enumerate(keys) if keys[index - 1:index] != [key]]

    def device_count(self, name: str) -> int:
        return shell("swaymsg -s /tmp/runtime/sway -t get_inputs").count(f'"name": "{name}"')


def set_rules(*lines: str) -> None:
    pathlib.Path("/etc/keybus/filter").write_text("".join(line + "\n" for line in lines))
    shell("systemctl reload-or-restart keybus")


def is_gate_closed() -> bool:
    return os.path.exists("/run/keybus-gate/closed")


def await_gate(*, closed: bool) -> None:
    """Waits until the gate stands so, and has done all its work."""
    def stands() -> bool:
        state = shell("systemctl show -P ActiveState keybus-gate")
        return is_gate_closed() == closed and state in ["active", "inactive", "failed"]
    until(f"the gate to be {'closed' if closed else 'open'}", stands, patience=60)


def unfiltered() -> dict[str, str]:
    return {device["name"]: device["reason"] for device in ask("GetStatus").get("unfiltered", [])}


def chords(keys: str) -> set[str]:
    """Each key that was down, with the modifiers that were down at the same time."""
    held, found = list[str](), set[str]()
    for word in keys.split():
        held = [key for key in held if key != word[1:]] + ([word[1:]] if word[0] == "+" else [])
        modifiers = [key for key in MODIFIERS if key in held]
        found |= {"+".join([*modifiers, key]) for key in held if key not in MODIFIERS}
    return found
