"""usage: desktops.py DESKTOP:PART...

Tries the filter behind Xorg or sway, and judges by what a window receives.
"""
import os
import pathlib
import random
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from desktop_rig import (
    USER,
    BuiltIn,
    Desktop,
    Keyboard,
    Sway,
    Xorg,
    await_gate,
    chords,
    is_gate_closed,
    nodes,
    properties,
    set_rules,
    text,
    unfiltered,
)
from machine import Device, ask, install, shell, until

RULES = ["block shortcuts", "allow ctrl+a leftctrl+f5"]
SYSRQ = "/proc/sys/kernel/sysrq"
OLD_SYSRQ = "438"
failures: list[str] = []


def expect(what: str, found: object, wanted: object) -> None:
    print("ok  " if found == wanted else "FAIL", what + ("" if found == wanted else f": {found!r}, and not {wanted!r}"))
    if found != wanted:
        failures.append(what)


def filter_on() -> None:
    shell("systemctl start keybus.socket")
    set_rules(*RULES)
    await_gate(closed=True)


@contextmanager
def plugged(desktop: Desktop, name: str, vendor: int = 0x1209) -> Iterator[Keyboard]:
    with Keyboard(name, vendor) as keyboard:
        desktop.await_typing(keyboard)
        yield keyboard


@contextmanager
def service_stalled() -> Iterator[None]:
    service = int(shell("systemctl show -P MainPID keybus"))
    os.kill(service, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(service, signal.SIGCONT)


@contextmanager
def drop_in(*lines: str) -> Iterator[None]:
    file = pathlib.Path("/etc/systemd/system/keybus.service.d/test.conf")
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(["[Service]", *lines, ""]))
    shell("systemctl daemon-reload; systemctl restart keybus || true")
    try:
        yield
    finally:
        file.unlink()
        shell("systemctl daemon-reload; systemctl restart keybus")


def syncs() -> int:
    return shell("dmesg").count("sysrq: Emergency Sync") + shell("dmesg").count("sysrq: HELP")


def attempt_escapes(desktop: Desktop) -> dict[str, bool]:
    """Says of each way out whether it worked."""
    escaped = {}
    with plugged(desktop, "first") as first, plugged(desktop, "second") as second:
        for script, chord in [
            ("+ctrl t -ctrl", "ctrl+t"), ("+ctrl +f5 -ctrl -f5", "f5"),
            *[(f"+rightalt {key} -rightalt", "rightalt+" + key) for key in ["left", "home", "tab"]],
            *[(f"+shift {key} -shift", "shift+" + key) for key in ["enter", "esc"]],
        ]:
            escaped[script] = chord in chords(desktop.gets(first, script))
        # The queue of the keyboard that comes first here is read first.
        with desktop.stalled():
            first.type("b")
            second.type("t")
            first.type("+ctrl")
            second.type("a")
        until("the late keys", lambda: "+a" in desktop.new_keys())
        first.type("-ctrl")
        escaped["a desktop that reads late"] = "ctrl+t" in chords(desktop.gets(second, ""))
        with desktop.stalled():
            first.type("b")
            second.type("enter")
            first.type("+shift")
        until("the late Enter", lambda: "+enter" in desktop.new_keys())
        first.type("-shift")
        escaped["one keyboard's Shift with another's Enter"] = "shift+enter" in chords(desktop.gets(second, ""))

        before = syncs()
        with service_stalled():
            quick = Keyboard("quick")
            shell("udevadm settle")
            until("the desktop", lambda: desktop.device_count("quick") or is_gate_closed())
            for _ in range(5):
                quick.type("ctrl&t +alt +sysrq space -sysrq -alt", pace=0.05)
        with quick:
            escaped["a keyboard that comes while the service is busy"] = "ctrl+t" in chords(desktop.gets(first, ""))
            escaped["SysRq"] = syncs() > before
            desktop.await_typing(quick)
    with plugged(desktop, "security key", vendor=0x1050) as key:
        escaped["vendor 1050"] = "ctrl+t" in chords(desktop.gets(key, "+ctrl t -ctrl"))
        expect("vendor 1050 reaches no client", [each for each in ask("ListDevices")["devices"] if each["name"] == key.name], [])
    return escaped


def control(desktop: Desktop) -> None:
    set_rules()
    await_gate(closed=False)
    for way, escaped in attempt_escapes(desktop).items():
        expect(f"with no filter, this gets out: {way}", escaped, True)


def escapes(desktop: Desktop) -> None:
    filter_on()
    for way, escaped in attempt_escapes(desktop).items():
        expect(f"this doesn't get out: {way}", escaped, False)
    with plugged(desktop, "typist") as keyboard:
        expect("typing holds", desktop.gets(keyboard, "+shift a -shift b"), "+shift +a -a -shift +b -b")
        expect("AltGr gives its character", desktop.gets(keyboard, "+rightalt q -rightalt"), "+rightalt +q -q -rightalt")
        expect("a late Shift gives Enter", chords(desktop.gets(keyboard, "+shift enter -shift")), {"enter"})
        keyboard.type("+ctrl +a")
        until("a held chord to repeat", lambda: desktop.new_keys().count("+a") > 3, patience=20)
        expect("a held chord repeats", chords(desktop.gets(keyboard, "-a -ctrl")), {"ctrl+a"})


def twins(desktop: Desktop) -> None:
    pathlib.Path("/etc/udev/rules.d/91-test.rules").write_text(
        'ATTRS{phys}=="port-french", ENV{XKBLAYOUT}="fr", ENV{WL_OUTPUT}="DP-2", ENV{LIBINPUT_CALIBRATION_MATRIX}="0 1 0 1 0 0"\n'
        'ATTRS{phys}=="port-hidden", ENV{LIBINPUT_IGNORE_DEVICE}="1"\nATTRS{phys}=="port-ignored", ENV{KEYBUS_IGNORE}="1"\n'
        'ATTRS{phys}=="port-elsewhere", ENV{ID_SEAT}="seat1"\n')
    shell("udevadm control --reload")
    filter_on()
    with plugged(desktop, "french") as keyboard, Keyboard("hidden") as hidden:
        twin = nodes("french", twins=True)[0]
        wanted = {"XKBLAYOUT": "fr", "WL_OUTPUT": "DP-2", "LIBINPUT_CALIBRATION_MATRIX": "0 1 0 1 0 0", "ID_INPUT": "1"}
        wanted["LIBINPUT_DEVICE_GROUP"] = properties(keyboard.node)["LIBINPUT_DEVICE_GROUP"]
        expect("a twin has its device's properties", {name: properties(twin).get(name) for name in wanted}, wanted)
        expect("the desktop has one device of that name", desktop.device_count("french"), 1)
        if isinstance(desktop, Xorg):
            expect("Xorg gives the twin its device's layout", desktop.layout("french"), "fr")
        until("the hidden device's twin", lambda: [properties(node) for node in nodes("hidden", twins=True) if properties(node)])
        hidden.type("b")
        expect("a hidden device stays hidden", (desktop.gets(keyboard, ""), desktop.device_count("hidden")), ("", 0))

        desktop.send_change_events("french")
        desktop.await_typing(keyboard)
        expect("a change event leaves one device of that name", desktop.device_count("french"), 1)
        if isinstance(desktop, Xorg):
            shell("xinput set-prop --type=int --format=8 french Mine 7")
        identity = os.path.realpath("/sys/class/input/" + twin)
        for ending in ["systemctl restart keybus", "systemctl kill --kill-who=main -s KILL keybus"]:
            # Num Lock stays down on its twin, and no desktop repeats it.
            keyboard.type("+numlock")
            until("Num Lock", lambda: "+numlock" in desktop.new_keys())
            shell(ending)
            until("the release", lambda: "-numlock" in desktop.new_keys())
            keyboard.type("-numlock")
            desktop.await_typing(keyboard)
            found = [os.path.realpath("/sys/class/input/" + each) for each in nodes("french", twins=True)]
            expect(f"a twin outlives '{ending}'", found, [identity])
            expect("and so does the gate", (is_gate_closed(), text(SYSRQ)), (True, "0"))
        if isinstance(desktop, Xorg):
            expect("Xorg keeps its settings", "Mine" in shell("xinput list-props french"), True)
        for leds in [2, 0]:
            desktop.gets(keyboard, "capslock")
            until("the LED", lambda leds=leds: (found := keyboard.last_leds()) is not None and found & 2 == leds, patience=20)

        set_rules(*RULES, "skip french")
        desktop.await_typing(keyboard)
        expect("a skip that is reloaded gives the device back", desktop.gets(keyboard, "ctrl&t"), "+ctrl +t -ctrl -t")
        pathlib.Path("/etc/keybus/filter").write_text("blok\n")
        reload = subprocess.run(["systemctl", "reload", "keybus"], capture_output=True)
        expect("a bad file changes nothing", (reload.returncode, is_gate_closed()), (1, True))
        screen = BuiltIn("panel", has_switch=False)
        switch = BuiltIn("tablet mode", has_switch=True)
        with Keyboard("ignored"), Keyboard("elsewhere"):
            open_ones = {"french": "skip", "panel": "built_in", "tablet mode": "built_in"}
            open_ones |= {"ignored": "ignored", "elsewhere": "other_seat"}
            until(lambda: f"the open devices in {unfiltered()}", lambda: unfiltered() == open_ones, patience=30)
            hidden_ones = [name for name in open_ones if "BEHIND_KEYBUS_GATE" in properties(nodes(name, twins=False)[0])]
            doubled = [name for name in open_ones if nodes(name, twins=True)]
            expect("what status lists as open has no twin and is not hidden", hidden_ones + doubled, [])
        screen.unplug()
        switch.unplug()
        shell("systemctl restart keybus")
        until("the fallback's twin", lambda: nodes("french", twins=True) and "BEHIND_KEYBUS_GATE" in properties(keyboard.node))
        pathlib.Path("/etc/keybus/filter").write_text("block ctrl+t\n")
        shell("keybus reload")
        await_gate(closed=False)
        expect("'keybus reload' with no shortcuts opens the gate", text(SYSRQ), OLD_SYSRQ)


@contextmanager
def way_back(desktop: Desktop, name: str) -> Iterator[Keyboard]:
    """Each way back in must give a running desktop a keyboard that it has never seen."""
    filter_on()
    with plugged(desktop, "owner") as keyboard:
        expect("it is locked", (desktop.gets(keyboard, "ctrl&t"), text(SYSRQ)), ("", "0"))
        yield keyboard
        await_gate(closed=False)
        until("the twin to go", lambda: not nodes("owner", twins=True))
        desktop.await_typing(keyboard)
        found = chords(desktop.gets(keyboard, "ctrl&t"))
        expect(f"{name} lets the owner in", ("ctrl+t" in found, text(SYSRQ)), (True, OLD_SYSRQ))


def owner(desktop: Desktop) -> None:
    for units in ["keybus.socket keybus.service", "keybus.service", "keybus.socket"]:
        with way_back(desktop, "a stop of " + units):
            shell("systemctl stop " + units)
    with way_back(desktop, "a missing uinput"):
        shell("mv /dev/uinput /dev/uinput.away; systemctl restart keybus")
    shell("mv /dev/uinput.away /dev/uinput; systemctl restart keybus")


def rescue(desktop: Desktop) -> None:
    """A service that can't start, one that takes only some devices, and a purge."""
    unit = pathlib.Path("/etc/systemd/system/keybus.service.d/broken.conf")
    unit.parent.mkdir(exist_ok=True)
    with way_back(desktop, "a stop of a service that can't start") as keyboard:
        unit.write_text("[Service]\nExecStart=\nExecStart=/bin/false\n")
        keyboard.type("+numlock")
        until("Num Lock", lambda: "+numlock" in desktop.new_keys())
        shell("systemctl daemon-reload; systemctl kill --kill-who=main -s KILL keybus")
        until("the release", lambda: "-numlock" in desktop.new_keys())
        keyboard.type("-numlock")
        until("some failed starts", lambda: int(shell("systemctl show -P NRestarts keybus")) > 2)
        expect("a service that can't start leaves the gate closed", is_gate_closed(), True)
        shell("systemctl stop keybus.socket keybus.service")
    with Keyboard("owner") as keyboard:
        shell("systemctl start keybus || true")
        await_gate(closed=True)
        shell("systemctl stop systemd-user-sessions; timeout 60 systemctl start systemd-user-sessions")
        expect("logins don't wait for a service that can't start", os.path.exists("/run/nologin"), False)
        until("the desktop to lose the keyboard", lambda: desktop.device_count("owner") == 0)
        shell("systemctl stop keybus.socket keybus.service; systemctl mask keybus.service 2>&1")
        desktop.await_typing(keyboard)
        shell("systemctl start keybus.socket || true; timeout 3 keybus status 2>&1 || true")
        expect("a masked service leaves the gate open", is_gate_closed(), False)
    unit.unlink()
    shell("systemctl unmask keybus.service 2>&1; systemctl reset-failed")

    filter_on()
    narrowed = drop_in("ExecStart=", "ExecStart=/usr/bin/keybus serve --device chosen")
    with plugged(desktop, "chosen") as chosen, plugged(desktop, "other") as other, narrowed:
        desktop.await_typing(other)
        desktop.await_typing(chosen)
        expect("the gate hides nothing outside --device", [desktop.gets(each, "f5") for each in [chosen, other]], ["", "+f5 -f5"])
    with way_back(desktop, "a purge"):
        shell("dpkg --purge keybus-filter")
    install("keybus-filter")


def turned_off(desktop: Desktop) -> None:
    """The guest has booted with keybus.filter=0."""
    set_rules(*RULES)
    with plugged(desktop, "owner") as keyboard:
        expect("keybus.filter=0 lets the owner in", (desktop.gets(keyboard, "f5"), text(SYSRQ)), ("+f5 -f5", OLD_SYSRQ))
        shell("systemctl stop keybus.socket keybus.service")
        with drop_in("ExecStart=", "ExecStart=/bin/false"):
            until("the gate's start", lambda: shell("systemctl show -P ActiveState keybus-gate") == "active")
            expect("also if the service can't start", (desktop.gets(keyboard, "f5"), is_gate_closed()), ("+f5 -f5", False))


def pin(desktop: Desktop) -> None:
    filter_on()
    shell("echo 4711 | install -m 600 /dev/stdin /etc/keybus/kiosk-pin; systemctl restart keybus-unblock")
    until("the way in", lambda: ask("GetStatus")["listeners"])
    chord = "+ctrl&alt k -ctrl&alt "

    def await_prompt() -> None:
        until("the prompt", lambda: ask("GetStatus")["alerts"] == 1)

    with plugged(desktop, "admin") as keyboard:
        keyboard.type(chord + "9 1", pace=0.01)
        await_prompt()
        expect("no digit gets out right behind the chord", desktop.gets(keyboard, "esc"), "")
        # A prompt that opens within 2 s of a character asks again, and wouldn't count the wrong PIN.
        time.sleep(2.2)
        keyboard.type(chord)
        await_prompt()
        keyboard.type("9 1", pace=0.1)
        keyboard.type("enter 4 7 1 1 enter", pace=0.02)
        expect("nor right behind a wrong PIN", desktop.gets(keyboard, "esc"), "")
        expect("the wrong PIN has counted", shell("journalctl --sync; journalctl -u keybus").count("A wrong PIN") > 0, True)
        expect("a try during the wait isn't checked", bool(ask("GetStatus").get("unblocked")), False)
        with service_stalled():
            keyboard.type(chord + "4 7", pace=0)
        await_prompt()
        expect("nor does one if the service is late", desktop.gets(keyboard, "esc"), "")
        # The wait must be over.
        time.sleep(3)
        keyboard.type(chord)
        await_prompt()
        keyboard.type("4 7 1 1 enter", pace=0.1)
        until("the lift", lambda: ask("GetStatus").get("unblocked"), patience=20)
        expect("the PIN lifts the filter", desktop.gets(keyboard, "f5"), "+f5 -f5")
        keyboard.type(chord)
        until("the filter", lambda: not ask("GetStatus").get("unblocked"))
        desktop.gets(keyboard, "")
        expect("the chord puts it back", desktop.gets(keyboard, "f5"), "")
    shell("systemctl stop keybus-unblock")


def hundred(desktop: Desktop) -> None:
    """Each keyboard sends Ctrl+T in its first report and goes on with it, at a random moment of a restart."""
    filter_on()
    chance = random.Random(1)
    with plugged(desktop, "witness") as witness:
        for batch in range(10):
            ending = "restart keybus" if batch % 2 else "kill --kill-who=main -s KILL keybus"
            restart = subprocess.Popen(["systemctl", *ending.split()])
            visitors: list[Keyboard] = []
            for number in range(10):
                time.sleep(chance.uniform(0, 0.3))
                visitors.append(Keyboard(f"visitor {batch}-{number}"))
                for visitor in visitors:
                    visitor.type("ctrl&t", pace=0.001)
            restart.wait()

            def types(visitors: list[Keyboard] = visitors) -> bool:
                for visitor in visitors:
                    visitor.type("ctrl&t", pace=0.001)
                visitors[-1].type("b")
                return "-b" in desktop.new_keys() and all(nodes(each.name, twins=True) for each in visitors)
            until("the visitors' twins", types)
            # A keyboard that is taken between its Ctrl and its T gives a plain T at most.
            expect(f"ten keyboards at '{ending}' get no Ctrl out", "ctrl" in desktop.gets(witness, ""), False)
            for visitor in visitors:
                visitor.unplug()
            shell("udevadm settle")
            desktop.await_typing(witness)


def scanner(desktop: Desktop) -> None:
    """Keyboards come and go, and their twins with them, while a dedicated scanner types."""
    pathlib.Path("/etc/udev/rules.d/92-test.rules").write_text('ATTRS{name}=="scanner", ENV{KEYBUS_DEDICATED}="1"\n')
    shell("udevadm control --reload")
    filter_on()
    device = Device("scanner")
    device.await_service()
    service = int(shell("systemctl show -P MainPID keybus"))
    waits = set[str]()
    for number in range(10):
        with plugged(desktop, f"guest {number}"):
            pass
        while nodes(f"guest {number}", twins=True):
            waits.add(text(f"/proc/{service}/wchan"))
    with plugged(desktop, "regular") as keyboard:
        for _ in range(5):
            pathlib.Path("/etc/keybus/filter").write_text("")
            with subprocess.Popen(["keybus", "reload"]) as reload:
                while reload.poll() is None or nodes("regular", twins=True):
                    waits.add(text(f"/proc/{service}/wchan"))
            await_gate(closed=False)
            desktop.await_typing(keyboard)
            expect("a reload gives the keyboard back", desktop.gets(keyboard, "f5"), "+f5 -f5")
            filter_on()
            desktop.await_typing(keyboard)
    print("The loop's thread has waited in:", ", ".join(sorted(waits)))
    expect("the loop's thread never waits for the end of a twin or of a grab",
           [wait for wait in waits if "rcu" in wait or "completion" in wait], [])
    device.unplug()


PARTS: dict[str, Callable[[Desktop], None]] = {
    "control": control, "escapes": escapes, "twins": twins, "owner": owner, "rescue": rescue, "off": turned_off, "pin": pin,
    "hundred": hundred, "scanner": scanner,
}


def main(*wishes: str) -> None:
    shell(f"echo {OLD_SYSRQ} >{SYSRQ}; echo XKBLAYOUT=de >/etc/default/keyboard; useradd -M {USER}")
    install("keybus", "keybus-filter")
    print(shell("systemd-analyze security --threshold=15 keybus.service | tail -1"))
    desktop: Desktop | None = None
    for wish in wishes:
        name, part = wish.split(":")
        if not desktop or desktop.name != name:
            if desktop:
                desktop.stop()
            desktop = Xorg() if name == "xorg" else Sway()
        print(f"== {name}: {part}, at {time.monotonic():.0f} s")
        try:
            PARTS[part](desktop)
        except (AssertionError, subprocess.CalledProcessError):
            traceback.print_exc()
            print(shell("journalctl --no-pager -n 25 -u 'keybus*' -u systemd-udevd"))
            failures.append(wish)
            shell("rm -f /etc/systemd/system/keybus.service.d/*; systemctl unmask keybus; systemctl restart keybus || true")
    if failures:
        sys.exit(f"{len(failures)} checks failed: {failures}")
    print("The kiosk holds, and lets its owner in.")


main(*sys.argv[1:])
