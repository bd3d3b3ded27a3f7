"""What the reader of each guide does by hand, and the result that the guide promises.

A browser is too slow for the guest, so a client that makes the module's requests stands in for it. `make test` has the
pages themselves in Chromium. mpc and amixer are stand-ins that write to a log.
"""
import pathlib
import subprocess
import time
import urllib.request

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
        if "keybus monitor" in command:
            await_listener("monitor")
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
            if "rightalt" not in command:
                await_text("Press the key", printed)
                self.mouse.tap(CODES["btn_side"])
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
        if command == "sudo keybus status" and not self.scanner:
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
        if "keybus monitor" in command:
            await_listener("monitor")
            shell("qemu sendkey scroll_lock")

    def check(self):
        assert "KEYBOARD_KEY_70047=prog1" in shell("udevadm info /dev/input/event*")


GUIDES = {
    "web-till": WebTill, "kiosk": Kiosk, "jukebox": Jukebox, "push-to-talk": PushToTalk, "many-boxes": ManyBoxes,
    "unknown-key": UnknownKey,
}
