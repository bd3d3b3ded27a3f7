"""usage: upgrade.py OLD.deb NEW.deb. Runs in the guest: the old release's monitor and lines must carry on through the upgrade."""
import pathlib
import subprocess
import sys
import time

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
    output = pathlib.Path(f"/tmp/{user}.out")
    command = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "keybus", *words]
    return subprocess.Popen(command, stdout=output.open("w")), output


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
shell("udevadm control --reload")
scanner, keyboard = Keyboard("till scanner"), Keyboard("keyboard")
until("the scanner", lambda: "(dedicated)" in shell("keybus list"))
(monitor, events), (lines, scans) = start("member", "monitor", "--json"), start("cashier", "lines")
scan_until(1)
press_until(1)
old = shell("keybus --version").split()[1]

shell(f"dpkg -i {sys.argv[2]}")
new = shell("keybus --version").split()[1]
until("the new service, with both listeners", lambda: (status := shell("keybus status --json")).count('"pid"') == 2 and new in status)
scan_until(scans.read_text().count("\n") + 1)
press_until(events.read_text().count("KEY_F5") + 2)
assert old != new and monitor.poll() is None and lines.poll() is None
assert set(scans.read_text().split()) == {"z1"}, scans.read_text()
assert '"lost"' in events.read_text() and "KEY_A" not in events.read_text() and "KEY_Y" not in events.read_text()
assert "(dedicated)" in shell("keybus list")
# The files have moved from /lib to /usr/lib, which is the same folder. dpkg must not have removed them as the old ones.
assert shell("dpkg --verify keybus; systemctl is-enabled keybus.socket") == "enabled\n"
shell("systemctl restart keybus.socket; keybus status")
print(f"The monitor and lines of {old} carry on under {new}, and the rule and the groups hold.")
monitor.terminate()
lines.terminate()
