"""The steps of CHANGELOG.md, each as a generator. upgrade_box.py runs them in this order.

Up to its `yield`, a step shows what the last release does. Behind it, the step shows the break, does what the changelog
says, and shows that this helps. Where a few milliseconds decide, it plays a recording, since the guest's timing is uneven.
"""
import contextlib
import fcntl
import glob
import itertools
import json
import os
import pathlib
import select
import signal
import socket
import subprocess
import tempfile
import time

from desktop_rig import await_gate, nodes, properties, set_rules, text
from guide_actions import LOG, MOMENT, USER, as_user, await_text
from machine import CODES, EV_KEY, EV_MSC, EVENT, PATIENCE, SOCKET, Device, ask, shell, signal_unit, until

BOXES = {"till": ["web-till", "jukebox", "push-to-talk"], "kiosk": ["kiosk", "many-boxes", "unknown-key"]}
# These steps change an application's Swift source, and the guest is too slow for a compiler. LibraryTests.swift has both.
UNTRIED = ["Swift's scripts and recordings play once", "hands over a `Line.Drop`"]
STEPS = []
DROPPED = "a drop"
# No scanner is as slow as this.
PERSON = 0.3
MSC_SCAN, VT_ACTIVATE = 4, 0x5606


def step(box, quote=None):
    return lambda function: STEPS.append((box, quote, function))


def same(found, expected):
    assert found == expected, f"found {found!r} in place of {expected!r}"


def status(command):
    return subprocess.run(["bash", "-c", command], capture_output=True, check=False).returncode


def written(content, name=None):
    path = pathlib.Path(name or tempfile.mkstemp()[1])
    path.write_text(content)
    path.chmod(0o644)
    return path


class Client:
    """A command that listens to the service, for as long as a `with` lasts."""

    def __init__(self, arguments, user="root"):
        self.output, self.errors = written(""), written("")
        self.process = subprocess.Popen(
            as_user("bash", "-c", "exec keybus " + arguments, user=user),
            stdout=self.output.open("w"), stderr=self.errors.open("w"))
        self.is_alert = arguments.startswith(("alert", "prompt"))

    def listens(self):
        assert self.process.poll() is None, self.errors.read_text()
        now = ask("GetStatus")
        return now["alerts"] if self.is_alert else any(each["pid"] == self.process.pid for each in now["listeners"])

    def __enter__(self):
        until("the command to listen", self.listens)
        time.sleep(MOMENT)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def first(self):
        """The first line that it prints, unless it tells of a drop before that."""
        def find():
            whole = self.output.read_text().split("\n")[:-1]
            return DROPPED if "dropped" in self.errors.read_text() else whole and whole[0]
        return until(lambda: "a line, after: " + self.errors.read_text(), find, patience=30)

    def result(self):
        return self.process.wait(30), self.output.read_text().strip()


def first(arguments, *typing, user="root"):
    """Starts a command, and types each (device, script, pace). A number is a silence."""
    with Client(arguments, user) as client:
        for item in typing:
            time.sleep(item) if isinstance(item, int | float) else item[0].type(*item[1:])
        return client.first()


def bound(bindings, *typing):
    return first(f"run {written(bindings)}", *typing)


@contextlib.contextmanager
def stream(method, **parameters):
    """Gives a function that reads the next reply."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(SOCKET)
        connection.sendall(json.dumps({"method": "io.keybus." + method, "parameters": parameters, "more": True}).encode() + b"\0")

        def reply():
            message = json.loads(b"".join(iter(lambda: connection.recv(1) or b"\0", b"\0")))
            return message.get("error") or message.get("parameters", {})
        yield reply


def top_alert():
    with stream("Service.WatchAlerts") as reply:
        return reply().get("alert", {})


def devices():
    return ask("ListDevices")["devices"]


def plugged(name, product, **options):
    device = Device(name, ids=(0x1209, product), **options)
    device.await_service()
    return device


def dedicate(device, flags="", pattern=None):
    shell(f"keybus dedicate --install --device '{pattern or device.name}' {flags} 2>&1")
    until("the dedication", lambda: (device.name, True) in [(each["name"], each["dedicated"]) for each in devices()])
    return device


def setting(device, name):
    return properties(os.path.basename(device.node)).get("KEYBUS_" + name)


def recording(*scripts):
    """Each script is a device's. +f13@1.5 is a down at that second, and with no sign it is a quick press."""
    lines = ["# libinput record", "version: 1", f"ndevices: {len(scripts)}", "devices:"]
    for number, script in enumerate(scripts):
        lines += [f"- node: /dev/input/event{number}", "  evdev:", f"    name: device {number}", f"    id: [3, 1, {number}, 1]"]
        lines.append("  events:")
        for word in script.split():
            key, at = word.lstrip("+-").split("@")
            for index, value in enumerate({"+": [1], "-": [0]}.get(word[0], [1, 0])):
                stamp = "{}, {}".format(*divmod(round(float(at) * 1e6) + 2000 * index, 10**6))
                lines += ["  - evdev:", f"    - [{stamp}, 1, {CODES[key]}, {value}]", f"    - [{stamp}, 0, 0, 0]"]
    return written("\n".join(lines) + "\n")


@contextlib.contextmanager
def system_layout(name):
    file = pathlib.Path("/etc/default/keyboard")
    before = text(str(file))
    try:
        file.write_text(f"XKBLAYOUT={name}\n")
        shell("systemctl reload keybus")
        yield
    finally:
        file.write_text(before + "\n")
        shell("systemctl reload keybus")


def apply_udev_rules():
    shell("udevadm control --reload; udevadm trigger --settle -s input")


# What the old guides promise


@step("till")
def the_guides_still_hold(guides):
    yield
    till = guides["web-till"]
    until("the page", lambda: any("keybus-web" in each.get("command", "") for each in ask("GetStatus")["listeners"]))
    time.sleep(MOMENT)
    till.scanner.scan("96385074")
    await_text("line 96385074", till.page)
    for guide in guides.values():
        LOG.write_text("")
        guide.check()


# Scans


@step("till", "A reader that names no device gets only the scans")
def typed_lines(guides):
    typing = (guides["push-to-talk"].keyboard, "a b enter", PERSON), (guides["jukebox"].reader, "1 2 3 4 enter")
    same(first("lines", *typing), "ab")
    yield
    same(first("lines", *typing), "1234")
    for pattern in "keyboard", "'*'":
        same(first("lines --device " + pattern, *typing), "ab")
    for pattern, line in ("*", "1234"), ("keyboard", "ab"):
        same(bound(f"device {pattern}\nline echo $KEYBUS_TEXT", *typing), line)


@step("till", "A scan with a silence")
def stalls(guides):
    reader = guides["jukebox"].reader
    typing = (reader, "1 2 3 4 5"), 0.6, (reader, "6 7 8 9 enter")
    same(first("lines", *typing), "123456789")
    yield
    same(first("lines", *typing), DROPPED)
    same(first("lines --stall 3", *typing), "123456789")


@step("till", "has left Caps Lock on")
def borrowed_caps_lock(guides):
    scanner = plugged("shared scanner", 0x10)
    toggle, scan = (guides["push-to-talk"].keyboard, "capslock", PERSON), (scanner, "a b c d e enter")
    same(first("lines", toggle, scan, toggle), "ABCDE")
    yield
    same(first("lines", toggle, scan, toggle), DROPPED)
    same(first("lines", scan), "abcde")
    dedicate(scanner)
    same(first("lines", toggle, scan, toggle), "abcde")


@step("till", "gives digits for its digit row")
def digit_row(guides):
    scanner = dedicate(plugged("american scanner", 0x11))
    digits, letters = (scanner, "1 2 3 4 enter"), (scanner, "q w a z 1 enter")
    with system_layout("fr"):
        same(first("lines", digits), "&é\"'")
    yield
    with system_layout("fr"):
        same(first("lines", digits), "1234")
        same(first("lines", letters), DROPPED)
        with Client("dedicate --install --expect qwaz1") as command:
            scanner.type(letters[1])
            same(command.process.wait(PATIENCE), 0)
        same(first("lines", letters), "qwaz1")


@step("till", "`?` in `--accept` is one character")
def question_marks(guides):
    scan = guides["jukebox"].reader, "a b c +alt kp0 kp2 kp3 kp3 -alt enter"
    same(first("lines --accept 'abc??'", scan), "abcé")
    yield
    same(first("lines --accept 'abc??'", scan), DROPPED)
    same(first("lines --accept 'abc?'", scan), "abcé")


@step("till", "`--prefix` reads")
def backslashes(guides):
    reader, scanner = guides["jukebox"].reader, dedicate(plugged("prefixing scanner", 0x12), r"--prefix '\n'")
    script = "backslash n 1 2 3 enter"
    same(first(r"lines --prefix '\n'", (reader, script)), "123")
    yield
    same(first(r"lines --prefix '\n'", (reader, script)), DROPPED)
    same(first(r"lines --prefix '\\n'", (reader, script)), "123")
    same(bound(r"line --prefix '\\n' echo $KEYBUS_TEXT", (reader, script)), "123")
    same(first("lines", (scanner, script)), "123")
    dedicate(scanner, "--optional")
    same(first("lines", (scanner, script)), "123")


@step("till", "have `scan` only while a client asks")
def scan_codes(guides):
    scanner = dedicate(plugged("coded scanner", 0x13, others=[MSC_SCAN]))

    def scan_code(flags):
        with Client(f"monitor --json --kind down --count 1 --device '{scanner.name}' {flags}") as monitor:
            for value in 1, 0:
                scanner.frame((EV_MSC, MSC_SCAN, 0x70028), (EV_KEY, CODES["enter"], value))
            return json.loads(monitor.result()[1].splitlines()[-1]).get("scan")
    same(scan_code(""), 0x70028)
    yield
    same(scan_code(""), None)
    same(scan_code("--scan-codes"), 0x70028)


@step("till", "`dedicate` keeps the settings")
def kept_settings(guides):
    scanner = plugged("tabbing scanner", 0x14)
    for flags in "--aim", "--end tab":
        dedicate(scanner, "--model " + flags, "1209:0014")
    same(setting(scanner, "LINES"), "end=tab")
    yield
    dedicate(scanner, "--aim")
    same(setting(scanner, "LINES"), "end=tab aim")
    dedicate(scanner, "--reset --aim")
    same(setting(scanner, "LINES"), "aim")
    spare = plugged("spare", 0x14)
    same(setting(spare, "DEDICATED"), "1")
    shell("sed -n 's/^#  *sudo /sudo /p' /etc/udev/rules.d/90-keybus-1209-0014-*.rules | sh -e; udevadm settle")
    dedicate(scanner)
    same((setting(scanner, "DEDICATED"), setting(spare, "DEDICATED")), ("1", None))


@step("till", "The service may write to input devices")
def led_right(guides):
    file = "/etc/systemd/system/keybus.service.d/leds.conf"

    def may_write():
        guides["web-till"].scanner.await_service()
        folder = f"/proc/{shell('systemctl show -P MainPID keybus')}/fd/"
        # A descriptor that an earlier process opened has lost the start of its path, since that process's mounts are gone.
        node = guides["web-till"].scanner.node.removeprefix("/dev")
        return any(os.lstat(link).st_mode & 0o200 for link in glob.glob(folder + "*") if os.path.realpath(link).endswith(node))
    assert not may_write()
    yield
    assert may_write()
    shell(f": >{file}; systemctl daemon-reload; systemctl restart keybus")
    assert not may_write()
    shell(f"rm {file}; systemctl daemon-reload; keybus dedicate --allow-leds 2>&1")
    assert may_write()
    shell(f"cp Tests/Samples/leds-0.4.0.conf {file}; systemctl daemon-reload; systemctl restart keybus")
    assert may_write()


@step("till", "takes the system's layout first")
def expected_layout(guides):
    scanner = plugged("british scanner", 0x15)

    def layout(flags):
        with system_layout("gb"), Client("dedicate --install " + flags) as command:
            scanner.scan("abcde")
            same(command.process.wait(PATIENCE), 0)
        return setting(scanner, "LAYOUT")
    same(layout("--expect abcde"), "us")
    yield
    same(setting(scanner, "LAYOUT"), "us")
    same(layout("--reset --expect abcde"), "gb")
    same(layout("--layout us"), "us")


# Alerts and prompts


def answer(arguments, *typing):
    with Client(arguments) as client:
        for device, script in typing:
            device.type(script, PERSON if device.name == "keyboard" else 0.004)
            time.sleep(MOMENT)
        return client.result()


@step("till", "exits with 1 for a button labelled Cancel or No")
def cancel_by_label(guides):
    keyboard, alert = guides["push-to-talk"].keyboard, "alert Sure? --button Yes --button No"
    same(answer(alert, (keyboard, "enter")), (0, "No"))
    yield
    for key in "enter", "esc":
        same(answer(alert, (keyboard, key)), (1, "No"))
    same(answer(alert + " --cancel Later", (keyboard, "enter")), (0, "No"))


@step("till", "Typing doesn't answer an alert")
def typing_and_alerts(guides):
    keyboard, reader = guides["push-to-talk"].keyboard, guides["jukebox"].reader
    typing, scan = (keyboard, "l s enter esc"), [(reader, "1 2 3 4 enter"), (keyboard, "esc")]
    same(answer("alert Sure?", typing), (0, "OK"))
    same(status(f"keybus alert Sure? --replay {recording('a@1 enter@1.5')}"), 0)
    yield
    for flags in "", "--device keyboard", "--device '*'":
        same(answer("alert Sure? " + flags, typing), (1, "Cancel"))
    same(answer("alert Sure? --device '*'", *scan), (1, "Cancel"))
    same(answer("alert Sure? --device '*RFID*'", *scan), (0, "OK"))
    same([status(f"keybus alert Sure? --replay {recording(f'a@1 enter@{at}')}") for at in (1.5, 3.01)], [5, 0])


@step("till", "A prompt asks again")
def retry(guides):
    keyboard = guides["push-to-talk"].keyboard
    same(answer("prompt Count --digits", (keyboard, "1 dot 5 enter")), (0, "15"))
    yield
    with Client("prompt Count --digits") as prompt:
        keyboard.type("1 dot 5 enter", PERSON)
        until("the retry", lambda: top_alert().get("retry"))
        keyboard.type("2 enter", PERSON)
        same(prompt.result(), (0, "2"))


@step("till", "`dismiss --text` with no button")
def dismissing(guides):
    def dismissed(flags):
        with Client("prompt Name") as prompt:
            shell("keybus dismiss " + flags)
            return prompt.result()
    same(dismissed("--text Ada"), (1, ""))
    yield
    same(dismissed("--text Ada"), (0, "Ada"))
    same(dismissed(""), (1, ""))


@step("till", "lasts 60 s from its last key")
def slow_prompts(guides):
    prompt = f"keybus prompt Name --replay {recording('a@1 b@50 enter@100')}"
    same(status(prompt), 5)
    yield
    same([status(prompt), status(prompt + " --timeout 60")], [0, 5])


# Chords and bindings


@step("till", "A hotkey fires only while its user is in front")
def in_front(guides):
    def switch(console, user):
        with open("/dev/tty0") as terminal:
            fcntl.ioctl(terminal, VT_ACTIVATE, console)
        active = "ACTIVE_UID=" + shell("id -u " + user)
        until(user + " to be in front", lambda: active in text("/run/systemd/seats/seat0").split())

    def fired(flags):
        with Client("wait f13 f14 " + flags, USER) as wait:
            for console, user, key in (4, "bob", "f13"), (3, USER, "f14"):
                switch(console, user)
                time.sleep(MOMENT)
                guides["push-to-talk"].keyboard.type(key, MOMENT)
            return wait.first()
    shell("useradd bob; systemctl start systemd-user-sessions")
    for console, user in (4, "bob"), (3, USER):
        shell(f"""systemd-run -q -p User={user} -p PAMName=login -p TTYPath=/dev/tty{console} -p StandardInput=tty \
            -E XDG_SEAT=seat0 -E XDG_VTNR={console} sleep infinity""")
        # logind starts a getty on a console that nobody has open yet, and that would hang up the session.
        until(user + " to be logged in", lambda tty=f"tty{console}": tty in shell("loginctl list-sessions").split())
        switch(console, user)
    same(fired(""), "f13")
    yield
    same([fired(""), fired("--no-in-front")], ["f14", "f13"])


@step("till", "Every stream of chords gets the notice `lost`")
def lost_chords(guides):
    keyboard = guides["push-to-talk"].keyboard

    def notices():
        with stream("Service.WatchChords", chords=["f14"]) as reply:
            reply()
            signal_unit("keybus.service", signal.SIGSTOP)
            keyboard.type("f2 " * 200, 0)
            signal_unit("keybus.service", signal.SIGCONT)
            ask("GetStatus")
            time.sleep(MOMENT)
            keyboard.type("f14")
            return {each["event"]["kind"] for each in itertools.takewhile(lambda each: "fired" not in each, iter(reply, None))}
    same(notices(), set())
    yield
    same(notices(), {"lost"})


def presses(arguments):
    return len(shell("keybus " + arguments).split())


@step("till", "Chords are debounced for 15 ms")
def knobs(guides):
    knob = recording("f13@1 f13@1.01 f13@1.02")
    wait = f"wait --follow f13 --replay {knob}"
    same(presses(wait), 3)
    yield
    same([presses(wait), presses(wait + " --debounce 0")], [1, 3])
    for binding in "f13 echo step\n", "KEY_F13 1 echo step\n":
        same([presses(f"run {written(line + binding)} --replay {knob}") for line in ["", "debounce 0\n"]], [1, 3])


@step("till", "give one press by default")
def two_devices(guides):
    wait = f"wait --follow f13 f13:1s --replay {recording('f13@1', 'f13@1.005')}"
    same(presses(wait), 1)
    yield
    same([presses(wait), presses(wait + " --debounce 0.015")], [2, 1])


@step("till", "A key amid a dedicated device's scan")
def separators(guides):
    typing = (guides["jukebox"].reader, "1 2 f13 3 4 enter"), MOMENT, (guides["push-to-talk"].keyboard, "f14")
    same(first("wait f13 f14", *typing), "f13")
    yield
    same(first("wait f13 f14", *typing), "f14")
    same(first("wait f13 f14 --device '*RFID*'", *typing), "f13")
    same(bound("f14 echo f14\ndevice *RFID*\nf13 echo f13", *typing), "f13")


@step("till", "A masked recording has one `KEY_A`")
def recordings(guides):
    record = f"keybus record --layout de --replay {recording('x@1 y@1.2 z@1.4 enter@1.6')}"

    def spelt(recording_flags, playing_flags=""):
        return shell(f"{record} {recording_flags} 2>/dev/null | keybus lines --replay - {playing_flags} 2>/dev/null")
    same([spelt(""), spelt("--show-keycodes")], ["aaa", "xyz"])
    yield
    same([spelt(""), spelt("--show-keycodes"), spelt("--show-keycodes", "--layout us")], ["a", "xzy", "xyz"])


@step("till", "is refused past 2,048 pairs")
def many_watches(guides):
    lines = "".join(f"line --accept {number} echo $KEYBUS_TEXT\n" for number in range(1000, 1600))
    scan = guides["jukebox"].reader, "1 2 3 4 enter"

    def runs(bindings):
        with Client(f"run {written(bindings)}") as run:
            scan[0].type(scan[1])
            await_text("1234", run.output.read_text)
    runs(lines)
    yield
    refusal = shell(f"timeout {PATIENCE} keybus run {written(lines)} 2>&1 || true")
    assert "2048" in refusal, refusal
    runs("device *RFID*\n" + lines)


@step("till", "is stopped before its result")
def stopped_commands(guides):
    def stopped():
        with Client("lines --count 1") as lines:
            lines.process.terminate()
            return lines.result()[0]
    same(stopped(), 0)
    yield
    same(stopped(), -signal.SIGTERM)


@step("till", "enable `keybus-triggerhappy.service`")
def triggerhappy(guides):
    keyboard, log = guides["push-to-talk"].keyboard, written("")
    log.chmod(0o666)
    trigger = f"KEY_Q+KEY_LEFTCTRL 1 echo $(id -un) $(id -Gn) $TH_EVENT >>{log}\n"
    file = written(trigger, "/etc/triggerhappy/triggers.d/test.conf")

    def runs():
        log.write_text("")
        return until("the trigger", lambda: keyboard.type("+ctrl q -ctrl", PERSON) or log.read_text().split("\n")[0])
    with Client("run /etc/triggerhappy/triggers.d"):
        same(runs(), "root root KEY_Q")
    yield
    shell("systemctl start triggerhappy; systemctl enable --now keybus-triggerhappy 2>&1")
    same(status("systemctl is-active triggerhappy"), 3)
    same(runs(), "nobody nogroup KEY_Q")
    file.write_text(trigger.replace("$TH_EVENT", "again"))
    shell("systemctl reload keybus-triggerhappy")
    until("the new trigger", lambda: runs() == "nobody nogroup again")
    shell("systemctl restart keybus.socket")
    same(runs(), "nobody nogroup again")


# Programs


@step("till", "`io.keybus.Tools.SubscribeToTyping` is gone")
def typing_stream(guides):
    with stream("Tools.SubscribeToTyping") as reply:
        assert "event" in reply()
    yield
    with stream("Tools.SubscribeToTyping") as reply:
        same(reply(), "org.varlink.service.MethodNotFound")
    with stream("Service.WatchLines") as reply:
        reply()
        time.sleep(MOMENT)
        guides["jukebox"].reader.scan("4711")
        same(next(each for each in iter(reply, None) if "line" in each)["line"]["text"], "4711")


# The filter


def twin(device):
    return until("the twin", lambda: nodes(device.name, twins=True))[0]


def desktop_gets(device, script):
    """What the device's twin sends, up to an X that marks the end."""
    names, keys = {code: name for name, code in CODES.items()}, []
    with open("/dev/input/" + twin(device), "rb", buffering=0) as node:
        time.sleep(MOMENT)
        device.type(script + " x", 0.03)
        while keys[-1:] != ["-x"]:
            assert select.select([node], [], [], 30)[0], keys
            kind, code, value = EVENT.unpack(node.read(EVENT.size))
            keys += ["-+"[value] + names[code]] if kind == EV_KEY and value < 2 else []
    return " ".join(keys[:-2])


@contextlib.contextmanager
def filter_rules(*lines, keep=True):
    before = text("/etc/keybus/filter").splitlines()
    try:
        set_rules(*(before if keep else []), *lines)
        yield
    finally:
        set_rules(*before)


@step("kiosk", "replaces the example's `kiosk-admin`")
def way_back_in(guides):
    # The guide has left the filter lifted.
    shell("systemctl restart kiosk-admin")
    until("the filter", lambda: not ask("GetStatus").get("unblocked"))
    yield
    shell("""
        systemctl disable --now kiosk-admin 2>&1
        echo 'KEYBUS_UNBLOCK_OPTIONS="--answerer kiosk"' >/etc/default/keybus-unblock
        systemctl enable --now keybus-unblock 2>&1""")
    until("the unit", lambda: any(each.get("unit") == "keybus-unblock.service" for each in ask("GetStatus")["listeners"]))
    shell("qemu sendkey ctrl-alt-f2; sleep 0.3; qemu sendkey ctrl-alt-k")
    until("the prompt", top_alert)
    same(text("/sys/class/tty/tty0/active"), "tty1")
    shell("sleep 1; for key in 4 7 1 1 ret; do qemu sendkey $key; sleep 0.3; done")
    until("the lift", lambda: ask("GetStatus").get("unblocked"))
    guides["kiosk"].check()
    shell("qemu sendkey ctrl-alt-k")
    until("the filter", lambda: not ask("GetStatus").get("unblocked"))


@step("kiosk")
def the_stored_settings_of_the_pin(guides):
    yield
    shell("""
        cp Tests/Samples/unblock-0.4.0.defaults /etc/default/keybus-unblock
        install -m 600 Tests/Samples/pin-0.4.0 /etc/keybus/pin
        rm /etc/keybus/kiosk-pin; systemctl restart keybus-unblock""")
    alert = until("the prompt", lambda: shell("qemu sendkey ctrl-alt-u; sleep 1") or top_alert())
    same(alert["answerer"], int(shell("id -u nobody")))
    shell("keybus dismiss --text 4711")
    until("the lift", lambda: ask("GetStatus").get("unblocked"))
    shell("systemctl stop keybus-unblock")


@step("kiosk", "Magic SysRq is off")
def sysrq(guides):
    before = text("/proc/sys/kernel/sysrq")
    assert before != "0"
    yield
    await_gate(closed=True)
    same(text("/proc/sys/kernel/sysrq"), "0")
    with filter_rules("block ctrl+t alt+f4", keep=False):
        await_gate(closed=False)
        same(text("/proc/sys/kernel/sysrq"), before)
    await_gate(closed=True)


@step("kiosk", "A device of vendor 1050")
def security_keys(guides):
    key = Device("security key", ids=(0x1050, 0x407))
    twin(plugged("later keyboard", 0x20))
    same(nodes(key.name, twins=True), [])
    yield
    same(desktop_gets(key, "+ctrl t -ctrl a"), "+a -a")
    written('ATTRS{id/vendor}=="1050", ENV{KEYBUS_IGNORE}="1"\n', "/etc/udev/rules.d/90-security-key.rules")
    apply_udev_rules()
    until("the twin to go", lambda: not nodes(key.name, twins=True))
    until("the desktop to see it", lambda: properties(os.path.basename(key.node)).get("LIBINPUT_IGNORE_DEVICE") != "1")


@step("kiosk", "Enter and Esc reach the desktop without Shift")
def shifted_enter(guides):
    keyboard, script = plugged("visitor's keyboard", 0x21), "+shift enter -shift"
    whole = "+shift +enter -enter -shift"
    same(desktop_gets(keyboard, script), whole)
    yield
    same(desktop_gets(keyboard, script).removeprefix("+shift -shift "), "+enter -enter")
    with filter_rules("allow shift+enter shift+kpenter shift+esc"):
        same(desktop_gets(keyboard, script), whole)
        same(desktop_gets(keyboard, "+shift esc -shift"), "+shift +esc -esc -shift")


@step("kiosk", "right Alt passes only around a key that has a third level")
def right_alt(guides):
    keyboard = plugged("german keyboard", 0x22)
    with system_layout("de"):
        same(desktop_gets(keyboard, "+rightalt tab -rightalt"), "+rightalt +tab -tab -rightalt")
    yield
    with system_layout("de"):
        assert "rightalt" not in desktop_gets(keyboard, "+rightalt tab -rightalt")
        same(desktop_gets(keyboard, "+rightalt q -rightalt"), "+rightalt +q -q -rightalt")
        with filter_rules("allow rightalt"):
            same(desktop_gets(keyboard, "+rightalt q q -rightalt"), "+rightalt +q -q +q -q -rightalt")


@step("kiosk", "A twin has its device's udev properties")
def hidden_devices(guides):
    rule = 'ATTRS{name}=="hidden keyboard", ATTRS{phys}!="keybus-twin/*", ENV{LIBINPUT_IGNORE_DEVICE}="1"\n'
    file = written(rule, "/etc/udev/rules.d/90-hidden.rules")
    apply_udev_rules()
    keyboard = plugged("hidden keyboard", 0x23)

    def is_twin_hidden():
        return until("udev", lambda: properties(twin(keyboard))).get("LIBINPUT_IGNORE_DEVICE") == "1"
    assert not is_twin_hidden()
    yield
    assert is_twin_hidden()
    file.unlink()
    apply_udev_rules()
    until("the twin to show", lambda: not is_twin_hidden(), patience=30)


# The service and its packages


@step("kiosk", "`keybus status` exits with 3 for every finding")
def failing_status(guides):
    shell("keybus dedicate --install --model --device 1209:0030 2>&1")
    same(status("keybus status"), 0)
    yield
    same([status("keybus status"), status("keybus status --metrics")], [3, 0])
    shell("keybus dedicate --install --model --device 1209:0030 --optional 2>&1; keybus status")
    assert "keybus_up 0" in shell("keybus status --metrics --socket /nowhere 2>&1")
    guides["unknown-key"].check()
    guides["many-boxes"].check()


@step("kiosk", "`keybus check` fails for more")
def stricter_check(guides):
    file, rule = pathlib.Path("/etc/udev/rules.d/90-pedal.rules"), 'ATTRS{name}=="pedal", ENV{KEYBUS_IGNORE}="1"'
    file.write_text(rule + " # The pedal.\n")
    same(status("keybus check"), 0)
    yield
    same(status("keybus check"), 2)
    await_text(str(file), lambda: shell("keybus check 2>&1 || true"))
    file.write_text(rule + "\n")
    shell("keybus check")


@step("kiosk", "The packages heed `policy-rc.d`")
def policy(guides):
    yield
    file, service = written("#!/bin/sh\nexit 101\n", "/usr/sbin/policy-rc.d"), shell("systemctl show -P MainPID keybus")
    file.chmod(0o755)
    try:
        shell("dpkg -i .build/upgrade/new/keybus_*.deb")
    finally:
        file.unlink()
    same(shell("systemctl show -P MainPID keybus"), service)
    assert os.readlink(f"/proc/{service}/exe").endswith("(deleted)")
    shell("systemctl restart keybus")
    same(os.readlink(f"/proc/{shell('systemctl show -P MainPID keybus')}/exe"), "/usr/bin/keybus")


@step("till", "A purge removes the rules")
def purge(guides):
    def saved():
        links = glob.glob("/etc/systemd/system/*.wants/keybus-run@*")
        return bool(glob.glob("/etc/udev/rules.d/90-keybus-*")), bool(links)
    yield
    shell("apt-get remove -y keybus 2>&1")
    same(saved(), (True, True))
    shell("apt-get purge -y keybus 2>&1")
    same(saved(), (False, False))
