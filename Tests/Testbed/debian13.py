"""The main job on Debian 13, with its own systemd, udev, kernel and dbus-broker. `make test-debian13` runs it in a guest.

usage: debian13.py [CHECK...]
"""
import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time

from machine import EV_KEY, EVENT, PATIENCE, Device, ask, shell, until

REGISTERED = "/run/varlink/registry/io.keybus.Service"
CALL = "busctl call io.keybus.Service1 /io/keybus/Service1 io.keybus.Service1"
CLIENT = "python3 Tests/Clients/dbus_client.py"


def expect(found, wanted):
    if found != wanted:
        raise AssertionError(f"got {found!r}, and not {wanted!r}")


def status():
    return json.loads(shell(f"varlinkctl call {REGISTERED} io.keybus.Service.GetStatus '{{}}'"))


class Client(contextlib.AbstractContextManager):
    """A command that runs as a user with no privileges."""

    def __init__(self, user, command):
        self.command, self.unread = command, b""
        words = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "sh", "-c", "exec " + command]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, bufsize=0)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def line(self):
        while b"\n" not in self.unread:
            more = select.select([self.process.stdout], [], [], PATIENCE)[0] and self.process.stdout.read(65536)
            if not more:
                raise AssertionError(f"no more output from: {self.command}")
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return line.decode().strip("\x1e")

    def item(self):
        """The next line of reader.py that doesn't name a device."""
        while (line := self.line()) == "notice attached":
            pass
        return line

    def event(self):
        item = json.loads(self.line())
        return item.get("event", item)

    def through(self, kind, key=None):
        events = [self.event()]
        while (events[-1]["kind"], events[-1].get("key")) != (kind, key):
            events.append(self.event())
        return events

    def keys_through_enter(self):
        return [event["key"] for event in self.through("up", "KEY_ENTER") if event["kind"] == "down"]


def answer(alert):
    """Types a line into another window, answers the alert with Enter, and gives what its owner prints."""
    until("the alert", lambda: alert.process.poll() is not None or status()["alerts"] == 1)
    expect(alert.process.poll(), None)
    shell("qemu sendkey q; qemu sendkey ret; sleep 0.5; qemu sendkey ret")
    line = alert.line()
    expect(alert.process.wait(PATIENCE), 0)
    return line


def name_owner():
    return shell("busctl call org.freedesktop.DBus / org.freedesktop.DBus GetNameOwner s io.keybus.Service1")


def install():
    expect(shell("cut -d. -f1 /etc/debian_version"), "13")
    shell("dpkg -i .build/guest/keybus*_1_*.deb; systemctl start dbus.service")
    expect(shell("systemctl show -P Id dbus.service"), "dbus-broker.service")
    shell("systemd-sysusers --inline 'u member' 'm member keybus' 'u typist' 'm typist keybus' 'm typist keybus-typing'")
    print(shell("uname -sr; dpkg-query -W systemd udev dbus-broker libxkbcommon0 'libmicrohttpd12*'"))
    with Client("member", "keybus monitor --json") as monitor:
        monitor.through("ready")
        shell("qemu device_add usb-kbd")
        while "USB" not in monitor.through("attached")[-1]["info"]["name"]:
            pass


def commands():
    with Client("member", "keybus monitor --json") as member, Client("typist", "keybus monitor --json") as typist:
        member.through("ready"), typist.through("ready")
        with Client("member", "keybus alert Sure?") as alert:
            expect(answer(alert), "OK")
        expect((member.keys_through_enter(), typist.keys_through_enter()), (["KEY_ENTER"], ["KEY_Q", "KEY_ENTER"]))


def varlinkctl():
    """Runs the commands of docs/varlink.md, as they stand there."""
    with open("docs/varlink.md", encoding="utf-8") as page:
        info, introspect, devices, ask, subscribe = [line.strip() for line in page if line.startswith("varlinkctl ")]
    for command, wanted in [(info, "io.keybus.Service"), (introspect, "method PresentAlert("), (devices, "QEMU USB Keyboard")]:
        with Client("member", command) as client:
            while wanted not in client.line():
                pass
    with Client("member", subscribe) as subscriber:
        subscriber.through("ready")
        with Client("member", ask) as alert:
            expect(json.loads(answer(alert))["answer"]["button"], "OK")
        expect(subscriber.keys_through_enter(), ["KEY_ENTER"])


def dbus_calls():
    shell("systemctl stop keybus.service")
    with Client("member", CALL + " ListDevices") as devices:
        expect(devices.line().split()[0], "aa{sv}")
    owner = name_owner()
    with Client("member", CLIENT + " subscribe") as member, Client("typist", CLIENT + " subscribe") as typist:
        member.through("ready"), typist.through("ready")
        with Client("member", CALL + " PresentAlert ssasid Sure? '' 2 No Yes 0 0") as alert:
            expect(answer(alert), 'is 1 "enter"')
        expect((member.keys_through_enter(), typist.keys_through_enter()), (["KEY_ENTER"], ["KEY_Q", "KEY_ENTER"]))
    expect(name_owner(), owner)


def dbus_descriptors():
    """The broker sends a descriptor with each caller's credentials."""
    def count():
        return len(os.listdir(f"/proc/{shell('systemctl show -P MainPID keybus.service')}/fd"))

    shell(CALL + " ListDevices")
    before = count()
    shell(f"for _ in $(seq 10); do {CALL} ListDevices; done")
    until("the descriptors to be closed", lambda: count() <= before)


@contextlib.contextmanager
def virtual_keyboard(code):
    """Gives a function that presses its one key so many times."""
    device = Device("flood", keys=[code])
    press = b"".join(EVENT.pack(*event) for value in (1, 0) for event in [(EV_KEY, code, value), (0, 0, 0)])
    yield lambda times: os.write(device.file, press * times)
    device.unplug()


def dbus_stalled_subscriber():
    bursts, presses = 300, 10
    until("the earlier listeners to leave", lambda: not status()["listeners"])
    with Client("member", CLIENT + " subscribe") as prompt, Client("member", CLIENT + " stall") as stalled:
        prompt.through("ready")
        until("both listeners", lambda: len(status()["listeners"]) == 2)
        owner, delays = name_owner(), []
        with virtual_keyboard(59) as press:
            prompt.through("attached")
            for _ in range(bursts):
                start = time.monotonic()
                press(presses)
                expect([prompt.event()["kind"] for _ in range(2 * presses)], ["down", "up"] * presses)
                delays.append(time.monotonic() - start)
            stalled.process.send_signal(signal.SIGUSR1)
            events = stalled.through("lost")
        expect(events[-1]["received"] + events[-1]["count"], 2 * bursts * presses)
        expect(name_owner(), owner)
    early, late = (sorted(part)[25] for part in (delays[:50], delays[-50:]))
    print(f"a burst takes {early:.2f} s at first and {late:.2f} s at last, and the stalled one lost {events[-1]['count']} events")
    expect(late < 3 * early, True)


def bridge():
    """Debian 13 has another version of libmicrohttpd."""
    shell("busybox ip link set lo up; systemctl start keybus-web@member.socket")
    with Client("member", "python3 Tests/Clients/reader.py bridge chords f5") as page:
        expect(page.line(), "ready")
        shell("qemu sendkey f5")
        expect(page.item(), "chord f5")
        shell("systemctl restart keybus-web@member.service")
        while page.line() != "ready":
            pass
        shell("qemu sendkey f5")
        expect(page.item(), "chord f5")


def key_filter():
    shell(": >/dev/tty2; echo block shortcuts >/etc/keybus/filter; systemctl reload-or-restart keybus")
    keyboards = {device["id"] for device in ask("ListDevices")["devices"] if "keyboard" in device["name"].lower()}
    expect(len(keyboards), 2)
    until("both keyboards to be filtered", lambda: keyboards <= set(ask("GetStatus").get("filtered", [])))
    with Client("member", "python3 Tests/Clients/reader.py varlink chords ctrl+alt+f2") as reader:
        expect(reader.line(), "ready")
        shell("qemu sendkey ctrl-alt-f2")
        expect((reader.item(), shell("cat /sys/class/tty/tty0/active")), ("chord ctrl+alt+f2", "tty1"))
    shell("rm /etc/keybus/filter; systemctl reload keybus; qemu sendkey ctrl-alt-f2")
    until("the switch", lambda: shell("cat /sys/class/tty/tty0/active") == "tty2")


def purge():
    shell("dpkg --purge keybus keybus-web keybus-filter")
    expect(shell("find /run /etc /usr/lib/systemd /usr/lib/udev -ipath '*keybus*' -o -path '/run/varlink*'"), "")


def main(*names):
    install()
    failures = 0
    for check in [commands, varlinkctl, dbus_calls, dbus_descriptors, dbus_stalled_subscriber, bridge, key_filter, purge]:
        try:
            if check.__name__ in names or not names:
                check()
                print("passed:", check.__name__)
        except (AssertionError, subprocess.SubprocessError) as error:
            print(f"FAILED: {check.__name__}: {error}")
            failures += 1
    if failures:
        sys.exit(shell("journalctl -n 20 -u keybus.service -u dbus-broker.service"))


main(*sys.argv[1:])
