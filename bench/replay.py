"""Times `keybus replay` against libevemu's bare parse of the same file, and compares peak memory."""
import os
import statistics
import subprocess
import tempfile
import time

KEYBUS = ".build/release/keybus"
ROUNDS = 15


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_kilobytes(path, times):
    """The peak is read while keybus waits for more input. A child's rusage would include Python's own."""
    keybus = subprocess.Popen([KEYBUS, "replay", "--json", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    subprocess.run(["cat"] + [path] * times, stdout=keybus.stdin, check=True)
    with open(f"/proc/{keybus.pid}/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    keybus.stdin.close()
    assert keybus.wait() == 0
    return peak


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "long.evemu")
    with open(path, "w") as file:
        subprocess.run(["/usr/bin/python3", "bench/long-recording", "500000"], stdout=file, check=True)
    records = subprocess.run([KEYBUS, "replay", "--raw", path], stdout=subprocess.PIPE, check=True).stdout
    assert len(records) == 64 * 1_000_000, "keybus didn't decode every key"
    entrants = {
        "libevemu's parse": [".build/bench/evemu-parse", path],
        "replay --raw": [KEYBUS, "replay", "--raw", path],
        "replay --json": [KEYBUS, "replay", "--json", path],
    }
    rounds = [{name: seconds(*command) for name, command in entrants.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in entrants}
    print(f"Replay of 3 million events, median of {ROUNDS} rounds")
    for name, median in medians.items():
        print(f"  {name:18} {median:6.3f} s  {next(iter(medians.values())) / median:5.1f} x as fast as libevemu")
    short, long = peak_kilobytes(path, 1), peak_kilobytes(path, 10)
    print(f"  peak memory {short} kB, and {long} kB for ten times the length: {long / short:.2f} x\n")
