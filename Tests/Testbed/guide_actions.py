"""What the reader of each guide does by hand, and the result that the guide promises.

A browser is too slow for the guest, so a client that makes the module's requests stands in for it. `make test` has the
pages themselves in Chromium. mpc and amixer are stand-ins that write to a log. The guest has no network, so the container's
image is made of this machine's Python.
"""
import pathlib
import sqlite3
import subprocess
import time
import urllib.request
from collections.abc import Callable

from machine import CODES, EV_KEY, EV_REL, EV_SW, PATIENCE, Device, ask, shell, until

USER = "alice"
SITE = "http://127.0.0.1:8000"
SCANNER = "Symbol Bar Code Scanner"
LOG = pathlib.Path("/tmp/commands.log")
# A person takes a moment before the next scan, and a device that has just been opened needs that silence.
MOMENT = 0.5


def as_user(*words, user=USER):
    variables = [f"HOME=/home/{user}", f"USER={user}", f"XDG_RUNTIME_DIR=/run/user/{shell(f'id -u {user}')}", "ORIGIN=" + SITE]
    return ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "env", *variables, *words]


def await_text(text, read):
    until(lambda: f"{text!r} in {read()!r}", lambda: text in read())


def await_listener(command):
    def commands():
        return [pathlib.Path(f"/proc/{each['pid']}/cmdline").read_text() for each in ask("GetStatus")["listeners"]]
    until(f"'{command}' to listen", lambda: any(command in each for each in commands()))
    time.sleep(MOMENT)


def stand_in_for(name):
    shell(f"""install -m 666 /dev/null {LOG}
        printf '#!/bin/sh\\necho "$*" >>{LOG}\\n' | install /dev/stdin /usr/local/bin/{name}""")


def open_page(title, *watch, user=USER):
    """Gives a function that reads what the page has been told."""
    until("the page", lambda: subprocess.run(["curl", "-so", "/dev/null", SITE], check=False).returncode == 0)
    assert title in urllib.request.urlopen(SITE).read().decode()
    log = pathlib.Path("/tmp/page.log")
    with log.open("w") as output:
        subprocess.Popen(as_user("python3", "Tests/Clients/reader.py", "bridge", *watch, user=user), stdout=output, stderr=output)
    await_text("ready", log.read_text)
    return log.read_text


class Guide:
    def meanwhile(self, command, printed):
        """Runs while that command does."""

    def afterwards(self, command):
        """Runs once that command has ended."""


class WebTill(Guide):
    def __init__(self):
        self.scanner = Device(SCANNER, ids=(0x05E0, 0x1200))

    def meanwhile(self, command, printed):
        if "keybus dedicate" in command:
            await_text("Scan", printed)
        if "keybus lines" in command:
            await_listener("lines")
        if "keybus dedicate" in command or "keybus lines" in command:
            self.scanner.scan("4006381333931")

    def afterwards(self, command):
        if "till-page" in command and "enable" in command:
            self.page = open_page("<title>Till", "lines")
            self.scanner.scan("5012345678900")

    def check(self):
        await_text("line 5012345678900", self.page)
        shell("keybus status --strict")
        assert subprocess.run(as_user("keybus", "alert", "?", "--grab", "--timeout", "1"), check=False).returncode == 5


class Kiosk(Guide):
    """This one runs the real compositor and the real browser. The guest has no graphics card, so sway draws into memory."""

    def __init__(self):
        # The kernel switches to no console that has never been open.
        shell(""": >/dev/tty2
            systemctl start systemd-logind systemd-user-sessions
            mkdir -p /etc/systemd/system/kiosk-compositor.service.d
            printf '[Service]\\nEnvironment=WLR_BACKENDS=headless,libinput WLR_RENDERER=pixman\\n' \\
                >/etc/systemd/system/kiosk-compositor.service.d/guest.conf""")

    def meanwhile(self, command, printed):
        if "keybus wait" in command:
            await_listener("ctrl+alt+f2")
            shell("qemu sendkey ctrl-alt-f2")

    def afterwards(self, command):
        if "keybus wait" in command:
            assert shell("cat /sys/class/tty/tty0/active") == "tty1"
        if "enable" in command and "kiosk-compositor" in command:
            until(lambda: "the page: " + shell("journalctl -n 30 -u 'kiosk*'"), self.shows_page, patience=5 * PATIENCE)
            shell("qemu sendkey ctrl-alt-f2; sleep 0.3; qemu sendkey ctrl-alt-k")
            until("the prompt", lambda: ask("GetStatus")["alerts"] == 1)
            assert shell("cat /sys/class/tty/tty0/active") == "tty7" and self.shows_page()
            time.sleep(2 * MOMENT)
            shell("for key in 4 7 1 1 ret; do qemu sendkey $key; sleep 0.3; done")
            until("the lift", lambda: ask("GetStatus").get("unblocked"))

    def shows_page(self):
        time.sleep(4 * MOMENT)
        return "Visitors" in shell("swaymsg -s /run/user/$(id -u kiosk)/sway-ipc.*.sock -t get_tree 2>&1 || true")

    def check(self):
        shell("qemu sendkey ctrl-alt-f2")
        until("the switch", lambda: shell("cat /sys/class/tty/tty0/active") == "tty2")


class Jukebox(Guide):
    def __init__(self):
        stand_in_for("mpc")
        shell("systemctl start systemd-logind")
        self.reader = Device("Sycreader RFID Reader", ids=(0xFFFF, 0x35))
        self.buttons = Device("Arcade Encoder", keys=[CODES["btn_trigger"], CODES["btn_thumb"]])
        self.dial = Device("rotary@11", keys=[], axes=[0])
        self.lid = Device("lid", keys=[], switches=[0])

    def meanwhile(self, command, printed):
        if "keybus dedicate" in command:
            await_text("Scan", printed)
        if "keybus lines" in command:
            await_listener("lines")
        if "keybus dedicate" in command or "keybus lines" in command:
            self.reader.scan("0012345678")
        if "keybus wait" in command:
            await_listener("wait")
            self.buttons.tap(CODES["btn_trigger"])

    def check(self):
        await_listener("jukebox.bindings")
        self.reader.scan("0087654321")
        await_text("load -- 0087654321\n-q play\n", LOG.read_text)
        self.buttons.tap(CODES["btn_trigger"])
        self.dial.frame((EV_REL, 0, 1))
        await_text("-q toggle\n-q volume +2\n", LOG.read_text)
        self.lid.frame((EV_SW, 0, 1))
        await_text("-q pause\n", LOG.read_text)
        assert "ignore" in shell("busctl get-property org.freedesktop.login1 /org/freedesktop/login1 "
                                 "org.freedesktop.login1.Manager HandleLidSwitch")


class PushToTalk(Guide):
    def __init__(self):
        stand_in_for("amixer")
        self.keyboard = Device("keyboard")
        self.mouse = Device("mouse", keys=[0x110, CODES["btn_side"]], axes=[0, 1])

    def meanwhile(self, command, printed):
        if "keybus wait" in command:
            await_listener("wait")
            self.mouse.tap(CODES["btn_side"])
        if "push_to_talk.py" in command:
            await_text("to talk.", printed)
            self.keyboard.type("+shift rightalt")
            self.mouse.tap(CODES["btn_side"])
            self.keyboard.type("-shift")
            await_text("Microphone off", printed)
            shell(f"pkill -INT -u {USER} -f push_to_talk.py")

    def afterwards(self, command):
        # The reader reboots here, which starts the user's systemd with the new group.
        if "usermod" in command:
            shell(f"systemctl start user@$(id -u {USER})")

    def check(self):
        await_listener("keybus/bindings")
        self.mouse.frame((EV_KEY, CODES["btn_side"], 1))
        await_text("Capture cap\n", LOG.read_text)
        shell(f"pkill -KILL -xu {USER} keybus")
        await_text("Capture cap\n-q set Capture nocap\n", LOG.read_text)


class ManyBoxes(Guide):
    def __init__(self):
        folder = "/var/lib/prometheus/node-exporter"
        shell(f"mkdir -p {folder}")
        flags = ["--collector.disable-defaults", "--collector.textfile", "--collector.textfile.directory", folder]
        subprocess.Popen(["prometheus-node-exporter", *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.scanner = None

    def afterwards(self, command):
        if "keybus status" in command and not self.scanner:
            self.scanner = Device(SCANNER, ids=(0x05E0, 0x1200))
            self.scanner.await_service()
            await_listener("lines")
            for code in "4006381333931", "4006381333932", "5012345678900":
                self.scanner.scan(code)
                time.sleep(MOMENT)
        if "keybus-metrics.timer" in command:
            until("the first figures", pathlib.Path("/var/lib/prometheus/node-exporter/keybus.prom").exists)

    def check(self):
        assert shell("cat /var/lib/scanner/scans.txt") == "4006381333931\n5012345678900"
        self.scanner.unplug()
        await_text('keybus_findings{code="device_missing"} 1', lambda: shell("curl -s localhost:9100/metrics"))


class UnknownKey(Guide):
    def __init__(self):
        shell("qemu device_add usb-kbd")
        until("the keyboard", lambda: "USB Keyboard" in pathlib.Path("/proc/bus/input/devices").read_text())

    def meanwhile(self, command, printed):
        if "keybus monitor" in command or "keybus wait" in command:
            await_listener("keybus")
            shell("qemu sendkey scroll_lock")

    def check(self):
        assert "KEYBOARD_KEY_70047=prog1" in shell("udevadm info /dev/input/event*")


class TestingYourApplication(Guide):
    def check(self) -> None:
        assert "keybus" not in shell(f"id -Gn {USER}")
        started = shell("systemctl show -P ExecMainStartTimestampMonotonic keybus.service")
        assert started == "0", "the tests used the box's service"


class ScannerStation(Guide):
    def __init__(self) -> None:
        self.scanner: Device = Device(SCANNER, ids=(0x05E0, 0x1200))

    def meanwhile(self, command: str, printed: Callable[[], str]) -> None:
        if "keybus dedicate" in command:
            await_text("Scan", printed)
            self.scanner.scan("4006381333931")

    def afterwards(self, command: str) -> None:
        if "enable --now station" in command:
            await_text("Scan an item", self.screen)
            self.scan("4006381333931")
            shell("qemu sendkey f1")
            await_text("How many?", self.screen)
            time.sleep(2 * MOMENT)
            shell("for key in 1 2 ret; do qemu sendkey $key; sleep 0.3; done")
            await_text("The quantity is 12.", self.screen)
            assert "^[" not in self.screen(), "the console has echoed F1"
        if "stop station" in command:
            self.scanner.scan("5012345678900")
        if "start station" in command:
            await_text("Stored '5012345678900'", self.screen)

    def screen(self) -> str:
        return " ".join(pathlib.Path("/dev/vcs1").read_text(errors="replace").split())

    def scan(self, code: str) -> None:
        self.scanner.scan(code)
        await_text(f"Stored '{code}'", self.screen)

    def check(self) -> None:
        for unit, code in ("station", "96385074"), ("keybus", "5000112637922"):
            shell(f"systemctl kill -s KILL {unit}")
            self.scan(code)
        codes = [code for code, in sqlite3.connect("/var/lib/station/scans.db").execute("SELECT code FROM scans")]
        assert codes == ["4006381333931", "5012345678900", "96385074", "5000112637922"], codes
        assert "not stored" not in self.screen(), self.screen()
        # As at a reboot, the service then has no history.
        shell("systemctl stop station keybus; systemctl start station")
        await_text("not stored", self.screen)


class Container(Guide):
    """This one runs the real podman."""

    IMAGE: str = "python:3-slim"

    def __init__(self) -> None:
        self.scanner: Device = Device(SCANNER, ids=(0x05E0, 0x1200))
        shell("""
            modules='print(*(getattr(m, k, "") or "" for m in sys.modules.values() for k in ["__file__", "__cached__"]))'
            files=$(PYTHONPATH=python python3 -BSc "import keybus, os, site, sys; $modules" | grep -o '/usr/lib/[^ ]*')
            libraries=$(ldd /usr/bin/python3 $(grep '[.]so$' <<<"$files") | grep -o '/[^ ]* (' | cut -d' ' -f1)
            printf '%s\\n' /usr/bin/python3 $files $libraries | sort -u |
                tar -chPf /tmp/python.tar --ignore-failed-read --transform 's|^/||' -T -""")
        shell(f"podman import -q /tmp/python.tar {self.IMAGE}")

    def meanwhile(self, command: str, printed: Callable[[], str]) -> None:
        if "keybus dedicate" in command:
            await_text("Scan", printed)
            self.scanner.scan("4006381333931")

    def afterwards(self, command: str) -> None:
        if "--name scans" in command:
            self.await_application("app")
            self.scan("4006381333931", lambda: shell("podman logs scans"))
        if "restart keybus.service" in command:
            self.scan("5000112637922", lambda: shell("podman logs scans"))
        if "restart keybus.socket" in command:
            self.await_application("app")
            self.scan("5012345678900", lambda: shell("podman logs scans"))
        # The reader reboots here, which starts the user's systemd with the new groups.
        if "usermod" in command:
            shell(f"systemctl start user@$(id -u {USER})")
            subprocess.run(as_user("podman", "import", "-q", "/tmp/python.tar", self.IMAGE), cwd="/", check=True)
        if "--name mine" in command:
            assert not self.await_application(USER)["typing"]
            self.scan("96385074", lambda: subprocess.check_output(as_user("podman", "logs", "mine"), cwd="/", text=True))

    def scan(self, code: str, log: Callable[[], str]) -> None:
        self.scanner.scan(code)
        await_text(code, log)

    def await_application(self, user: str) -> dict[str, object]:
        uid = int(user if user.isdigit() else shell(f"id -u {user}"))
        found = until(f"{user} to listen", lambda: [each for each in ask("GetStatus")["listeners"] if each["uid"] == uid])
        time.sleep(MOMENT)
        return found[0]

    def check(self) -> None:
        """Tries the other rows of the guide's table."""
        assert shell("podman inspect -f '{{.RestartCount}}' scans") == "0"
        rest = f"--network none -v /run/keybus:/run/keybus:ro -v /home/{USER}/app:/app:ro {self.IMAGE} python3 /app/scans.py"
        shell(f"podman run -d {rest}")
        assert self.await_application("root")["typing"]
        groups = shell("getent group keybus till | cut -d: -f3").split()
        added = " ".join(f"--group-add {group}" for group in groups)
        refusal = shell(f"podman run --uidmap 0:200000:65536 --gidmap 0:200000:65536 {added} {rest} 2>&1 || true")
        assert "not in group keybus" in refusal, refusal
        mapped = " ".join(f"--gidmap {group}:{group}:1" for group in groups)
        shell(f"podman run -d --uidmap 0:200000:65536 --gidmap 0:200000:100 {mapped} {added} {rest}")
        listener = self.await_application("200000")
        assert listener["devices"] and not listener["typing"], listener


GUIDES = {
    "web-till": WebTill, "kiosk": Kiosk, "jukebox": Jukebox, "push-to-talk": PushToTalk, "many-boxes": ManyBoxes,
    "unknown-key": UnknownKey, "testing-your-application": TestingYourApplication, "scanner-station": ScannerStation,
    "container": Container,
}
