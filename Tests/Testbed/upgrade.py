"""usage: upgrade.py OLD.deb NEW.deb. Runs in the guest.

The last release's commands must carry on through the upgrade, and the files that every release stored must still work.
"""
import atexit
import os
import pathlib
import subprocess
import sys
import time

from machine import Device

sys.path.insert(0, "bench")
from rig import KEY_A, KEY_ENTER, Keyboard  # noqa: E402

KEY_1, KEY_Y, KEY_F5 = 2, 21, 63


def shell(script):
    return subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.PIPE, text=True).stdout


def until(what, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out waiting for " + what
        time.sleep(0.1)


def start(user, *words):
    output = pathlib.Path(f"/tmp/{user}-{time.monotonic_ns()}.out")
    command = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "keybus", *words]
    process = subprocess.Popen(command, stdout=output.open("w"))
    atexit.register(process.kill)
    return process, output


def scan_until(count):
    def scanned():
        for code in KEY_Y, KEY_1, KEY_ENTER:
            scanner.tap(code)
        time.sleep(0.5)
        return scans.read_text().count("\n") >= count

    until("a scan", scanned)


def press_until(count):
    keyboard.tap(KEY_A)
    until("F5", lambda: keyboard.tap(KEY_F5) or events.read_text().count("KEY_F5") >= count)


shell(f"dpkg -i {sys.argv[1]}; groupadd till; useradd -G keybus member; useradd -G keybus,till cashier")
pathlib.Path("/etc/udev/rules.d/90-till.rules").write_text(
    'ATTRS{name}=="till scanner", ENV{KEYBUS_DEDICATED}="1", ENV{KEYBUS_GROUP}="till", ENV{KEYBUS_LAYOUT}="de"\n')
shell("""
    groupadd cards; useradd -G keybus,cards clerk; usermod -aG keybus nobody
    keybus dedicate --install --model --device 1209:0002 --group cards --end tab 2>&1
    cd Tests/Samples; mkdir -p /etc/keybus/grants.d; cp *.bindings /etc/keybus
    for file in *.rules; do cp $file /etc/udev/rules.d/90-$file; done
    for file in grants-*; do cp $file /etc/keybus/grants.d/$file.conf; done
    install -o clerk cursor-* -D -t /tmp/cursors; chown clerk /tmp/cursors
    udevadm control --reload""")
stored = {
    "0.2.0": Device("Clé keyboard"), "0.3.0": Device("card reader", ids=(0x05E0, 0x1200)), "last": Device("spare", ids=(0x1209, 2))}
scanner, keyboard = Keyboard("till scanner"), Keyboard("keyboard")
until("the scanner", lambda: shell("keybus list --json").count('"dedicated":true') == 4)
(wait, chords), (run, ran) = start("member", "wait", "--follow", "f5"), start("member", "run", "/etc/keybus/desk-0.2.0.bindings")
(monitor, events), (lines, scans) = start("member", "monitor", "--json"), start("cashier", "lines")
scan_until(1)
press_until(1)
commands = [monitor, lines, wait, run]


def are_listening():
    status = shell("keybus status --json || :")
    return all(f'"pid":{command.pid},' in status for command in commands)


until("every listener", are_listening)
old = shell("keybus --version").split()[1]
service = shell("systemctl show -P MainPID keybus")

shell(f"dpkg -i {sys.argv[2]}")
new = shell("keybus --version").split()[1]
until("the new service, with every listener", are_listening)
assert shell("systemctl show -P MainPID keybus") != service
scan_until(scans.read_text().count("\n") + 1)
fired = chords.read_text().count("f5")
press_until(events.read_text().count("KEY_F5") + 2)
until("the chord", lambda: chords.read_text().count("f5") > fired)
pedal = Device("pedal", ids=(0x1209, 3))
until("a binding's command", lambda: pedal.type("f13") or "mute" in ran.read_text())
assert all(os.readlink(f"/proc/{command.pid}/exe").endswith("(deleted)") for command in commands)
assert set(scans.read_text().split()) == {"z1"}, scans.read_text()
assert '"lost"' in events.read_text() and "KEY_A" not in events.read_text() and "KEY_Y" not in events.read_text()


def expect(what, user, words, device, script, text):
    command, output = start(user, *words)
    until(what, lambda: device.type(script) or time.sleep(0.5) or output.read_text().endswith("\n"))
    assert output.read_text().splitlines()[0] == text, (what, output.read_text())
    command.terminate()


shell("keybus check")
expect("the rule of 0.2.0", "cashier", ["lines"], stored["0.2.0"], "y 2 enter", "z2")
expect("the last release's own rule", "clerk", ["lines"], stored["last"], "y 3 tab", "y3")
for cursor in pathlib.Path("/tmp/cursors").iterdir():
    expect(f"the rule of 0.3.0, and {cursor.name}", "clerk", ["lines", "--cursor-file", cursor], stored["0.3.0"],
           "+shift 5 4 -shift space +shift 2 a -shift y tab", "Az")
newest = Device("prefixing reader", ids=(0x05E0, 0x1300))
expect("the rule of 0.4.0", "clerk", ["lines"], newest, "+ctrl rightbrace -ctrl +rightalt minus -rightalt n +shift a -shift y tab", "Az")
shell("groupadd -o -g 65534 nobody")
expect("the grants of 0.2.0", "nobody", ["wait", "any+rightalt"], pedal, "rightalt", "any+rightalt")
expect("the grants of 0.3.0", "nobody", ["wait", "h"], pedal, "h", "h")
expect("the bindings of 0.3.0", "member", ["run", "/etc/keybus/desk-0.3.0.bindings"], pedal, "f13", "talk")
shell("""
    cd Tests/Samples
    for file in *-[0-9].*.evemu *-v[0-9].bin; do keybus replay $file --json | grep -q '"down"'; done
    for file in filter-*; do keybus replay --filter $file typing.evemu --json | grep -q '"down"'; done""")
assert shell("dpkg --verify keybus; systemctl is-enabled keybus.socket") == "enabled\n"
shell("systemctl restart keybus.socket; keybus status")
print(f"The commands of {old} carry on under {new}, and the stored files of every release work.")
