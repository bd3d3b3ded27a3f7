"""usage: hot_functions.py [--profile]

Single-steps the service through one press for each kind of reader, and `keybus run` through one command, and prints the
functions that ran. `make order` saves them, and the linker then puts them side by side. A key comes after a rest, when each page
of code that it runs is a cache miss. With --profile it prints each function's instructions instead. It needs x86-64.
"""
import bisect
import collections
import contextlib
import ctypes
import itertools
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
import time

from pipe_keyboards import pipe_keyboards
from rig import KEY_A, KEYBUS, SERVE, SUBSCRIBE, call, dial, read_until, running

PTRACE_PEEKTEXT, PTRACE_SINGLESTEP, PTRACE_GETREGS, PTRACE_ATTACH, PTRACE_DETACH = 1, 9, 12, 16, 17
# Places in the kernel's user_regs_struct.
R10, RAX, RIP = 7, 10, 16
SYSCALL_INSTRUCTION, EPOLL_WAIT = 0x050F, 232
READERS = {
    "a subscriber": SUBSCRIBE,
    "a chord": call("WatchChords", chords=["a"]),
    "a chord and its release": call("WatchChords", chords=["any+a", "any+a:up"]),
}

libc = ctypes.CDLL(None, use_errno=True)
libc.ptrace.restype = ctypes.c_long
libc.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]


def trace(pid, cause):
    """Gives the address of each instruction that the process runs after `cause`, until it goes to sleep again."""
    while "State:\tS" not in pathlib.Path(f"/proc/{pid}/status").read_text():
        time.sleep(0.01)
    if libc.ptrace(PTRACE_ATTACH, pid, None, None) != 0:
        sys.exit("Cannot trace the service. Run this as root.")
    os.waitpid(pid, 0)
    cause()
    registers, addresses, waits = (ctypes.c_ulong * 27)(), [], 0
    while True:
        libc.ptrace(PTRACE_SINGLESTEP, pid, None, None)
        os.waitpid(pid, 0)
        libc.ptrace(PTRACE_GETREGS, pid, None, registers)
        is_call = libc.ptrace(PTRACE_PEEKTEXT, pid, registers[RIP], None) & 0xFFFF == SYSCALL_INSTRUCTION
        # Attaching has interrupted the wait, so the first one is made again.
        if is_call and registers[RAX] == EPOLL_WAIT and registers[R10] & 0xFFFFFFFF != 0 and (waits := waits + 1) == 2:
            break
        if waits:
            addresses.append(registers[RIP])
    libc.ptrace(PTRACE_DETACH, pid, None, None)
    return addresses


@contextlib.contextmanager
def serving():
    """Gives a service, its socket, and a function that moves its keyboard's one key."""
    with pipe_keyboards(1) as (keyboard, variables), running(SERVE, "/dev/input/event0", **variables) as (service, path):
        yield service, path, lambda value: os.write(keyboard, struct.pack("16xHHi24x", 1, KEY_A, value))


def offsets(process, move, values):
    """Gives the addresses of each move, as offsets in the executable. The first presses do work that later ones don't."""
    for value in [1, 0] * 5:
        move(value)
        time.sleep(0.05)
    with open(f"/proc/{process.pid}/maps") as maps:
        base = int(maps.readline().split("-")[0], 16)
    return [[address - base for address in trace(process.pid, lambda value=value: move(value))] for value in values]


def press(hello):
    """The service's way through a down and an up."""
    with serving() as (service, path, move), dial(path, hello) as reader:
        read_until(reader, b"\0")
        return offsets(service, move, [1, 0])


def command():
    """The way of a down through the service, and through `keybus run` to its command."""
    with serving() as (service, path, move), tempfile.NamedTemporaryFile("w") as bindings:
        print("a :\nline :", file=bindings, flush=True)
        dial(path).close()
        with running(f"{KEYBUS} run --socket {path} {bindings.name} 2>/dev/null", "") as (runner, _):
            while b'"chords"' not in subprocess.check_output([KEYBUS, "status", "--json", "--socket", path]):
                assert runner.poll() is None, "keybus run has ended"
                time.sleep(0.05)
            return offsets(service, move, [1, 0])[0] + offsets(runner, move, [1])[0]


def functions():
    """Each function of the executable, with its offset, in the order of the offsets."""
    table = subprocess.check_output(["nm", "--defined-only", "--numeric-sort", KEYBUS], text=True)
    rows = [row.split(maxsplit=2) for row in table.splitlines()]
    return [(int(start, 16), name) for start, kind, name in rows if kind in "tTwW"]


def main():
    symbols = functions()
    starts = [start for start, _ in symbols]

    def function(offset):
        return symbols[bisect.bisect(starts, offset) - 1][1] if starts[0] <= offset < starts[-1] + 4096 else None

    traces = {name: press(hello) for name, hello in READERS.items()}
    if "--profile" not in sys.argv:
        downs, ups = ([[*map(function, way)] for way in kind] for kind in zip(*traces.values(), strict=True))
        # Sources/CKeybusPrefetch fetches all that lies between each pair of its functions.
        order = [
            "keybus_prefetch_key_path", *downs[0], "keybus_end_of_key_path",
            "keybus_prefetch_chord_path", *downs[1], "keybus_end_of_chord_path", *itertools.chain(*downs, *ups),
            *map(function, command())]
        print(*filter(None, dict.fromkeys(order)), sep="\n")
        return
    for name, (down, _) in traces.items():
        print(f"\nA down, for {name}: {len(down)} instructions on {len({offset >> 12 for offset in down})} pages of code")
        for symbol, count in collections.Counter(map(function, down)).most_common():
            print(f"{count:6} {symbol or '(shared libraries)'}")


if __name__ == "__main__":
    main()
