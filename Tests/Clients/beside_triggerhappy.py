"""usage: beside_triggerhappy.py KEYBUS SEED...

Gives Debian's thd and `keybus run` the same random folder of triggers and the same random presses, and compares what they run.
"""
import collections
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "Testbed"))
from machine import EV_KEY, EV_REL, EV_SW, Device, until  # noqa: E402

MODIFIERS = {"KEY_LEFTCTRL": 29, "KEY_RIGHTCTRL": 97, "KEY_LEFTSHIFT": 42, "KEY_LEFTALT": 56}
KEYS = {"KEY_C": 46, "KEY_F1": 59, "KEY_VOLUMEUP": 115, "BTN_TRIGGER_HAPPY1": 0x2C0, **MODIFIERS}
LAST_KEY = 88
OTHERS = {"SW_LID": (EV_SW, 0, [0, 1]), "REL_DIAL": (EV_REL, 7, [-1, 1, 2])}


def make_lines(rng):
    lines = []
    for number in range(40):
        name = rng.choice([*KEYS, *KEYS, *OTHERS])
        held = rng.sample([key for key in KEYS if key != name], rng.choice([0, 0, 1, 1, 2]))
        value = rng.choice(OTHERS[name][2] if name in OTHERS else [0, 1, 1, 2])
        command = f'echo {number} $TH_DEVICE $TH_EVENT $TH_VALUE "$TH_KEYSTATE" >>$LOG'
        fields = ["+".join([name, *held]), str(value), command]
        lines.append(rng.choice([" ", "\t", " \t "]).join(fields) + rng.choice(["", " # why"]))
    # keybus is not told of a key that no line names, so each has a line that never fires.
    return lines + ["+".join(KEYS) + " 2 true", "# A comment.", ""]


def press(rng, device):
    held, is_closed = set(), 0
    for _ in range(70):
        name = rng.choice([*KEYS, *OTHERS, *sorted(held) * 4])
        if name == "SW_LID":
            is_closed = 1 - is_closed
            device.frame((EV_SW, 0, is_closed))
        elif name == "REL_DIAL":
            device.frame((EV_REL, 7, rng.choice(OTHERS[name][2])))
        else:
            value = rng.choice([0, 0, 2]) if name in held else 1
            held = held - {name} if value == 0 else held | {name}
            device.frame((EV_KEY, KEYS[name], value))
        # The device's queue holds ten keystrokes, and thd forks for each line.
        time.sleep(0.03)
    for name in sorted(held):
        device.frame((EV_KEY, KEYS[name], 0))


def compare(keybus, seed):
    rng = random.Random(seed)
    device = Device("triggers", keys=[*KEYS.values(), LAST_KEY], switches=[0], axes=[7])
    with tempfile.TemporaryDirectory() as name:
        folder, lines = pathlib.Path(name), make_lines(rng)
        (folder / "a.conf").write_text("\n".join([*lines[:20], "KEY_F12 1 echo mark >>$LOG\n"]))
        (folder / "b.conf").write_text("\n".join(lines[20:]))
        (folder / "c.conf.off").write_text("KEY_F12 1 echo never >>$LOG\n")
        commands = {"thd": ["thd", "--triggers", name, device.node], "keybus": [keybus, "run", "--direct", name]}
        logs = {program: folder / program for program in commands}
        processes = [
            subprocess.Popen(command, env=dict(os.environ, LOG=str(logs[program])), stderr=subprocess.DEVNULL)
            for program, command in commands.items()
        ]

        def is_idle():
            return not any(pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text() for process in processes)

        def mark():
            for log in logs.values():
                log.touch()
            start = {log: log.stat().st_size for log in logs.values()}
            until("both programs", lambda: device.tap(LAST_KEY) or all("mark" in log.read_text()[start[log]:] for log in start))
            until("the commands", is_idle)

        try:
            mark()
            press(rng, device)
            mark()
        finally:
            for process in processes:
                process.terminate()
                process.wait()
        theirs, ours = (
            collections.Counter(line for line in log.read_text().splitlines() if line != "mark") for log in logs.values())
    device.unplug()
    if theirs != ours or not ours:
        sys.exit(f"seed {seed}: only thd ran {theirs - ours}, and only keybus ran {ours - theirs}")
    return ours.total()


print(sum(compare(sys.argv[1], int(seed)) for seed in sys.argv[2:]), "commands ran alike")
