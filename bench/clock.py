"""The delay by the clock, on this machine's own processor. Named pipes stand in for the keyboards."""
import os
import statistics
import tempfile

from rig import CHORD, INPUTLIRCD, SERVE, SUBSCRIBE, command_entrants, keylat

RUNS = 3


def measure(title, presses, *entrants):
    """Each press comes after a rest of 30 ms, when the caches are cold."""
    with tempfile.TemporaryDirectory() as pipes:
        preload = os.path.abspath(".build/bench/pipe-keyboard.so")
        wrapper = ["env", "KEYLAT_REST=30", f"KEYLAT_PIPES={pipes}", f"LD_PRELOAD={preload}", "taskset", "-c", "0"]
        return keylat(title, presses, *entrants, wrapper=wrapper)


def report(runs, name, peer):
    ratios = sorted(run[name] / run[peer] for run in runs)
    print(f"{name}: {statistics.median(ratios):.2f} x {peer}, from {ratios[0]:.2f} to {ratios[-1]:.2f} in {len(runs)} runs")


entrants = [("inputlircd", INPUTLIRCD, ""), ("keybus", SERVE, SUBSCRIBE), ("chord", SERVE, CHORD)]
subscribers = [measure("Microseconds from key to subscriber", 200, *entrants) for _ in range(RUNS)]
commands = [measure("Microseconds from key to a command's output", 100, *command_entrants()) for _ in range(RUNS)]
report(subscribers, "keybus", "inputlircd")
report(subscribers, "chord", "inputlircd")
report(commands, "keybus-run", "triggerhappy")
print()
