"""usage: hot_functions.py [--profile]

Single-steps the service through one press for each kind of reader, and prints the functions that ran. `make order` saves
them, and the linker then puts them side by side. A key comes after a rest, when each page of code that it runs is a cache miss.
With --profile it prints each function's instructions instead. It needs x86-64.
"""
import bisect
import collections
import ctypes
import itertools
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
import time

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


def press(hello):
    """Gives the addresses of a down and of an up, as offsets in the executable."""
    with tempfile.TemporaryDirectory() as pipes:
        os.mkfifo(pipes + "/event0")
        keyboard = os.open(pipes + "/event0", os.O_RDWR)
        variables = {"KEYLAT_PIPES": pipes, "LD_PRELOAD": os.path.abspath(".build/bench/pipe-keyboard.so")}
        with running(SERVE, "/dev/input/event0", **variables) as (service, path), dial(path, hello) as reader:
            def move(value):
                os.write(keyboard, struct.pack("16xHHi24x", 1, KEY_A, value))

            read_until(reader, b"\0")
            for value in 1, 0, 1, 0:
                move(value)
                time.sleep(0.05)
            with open(f"/proc/{service.pid}/maps") as maps:
                base = int(maps.readline().split("-")[0], 16)
            return [[address - base for address in trace(service.pid, lambda value=value: move(value))] for value in (1, 0)]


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
        downs, ups = ([[*map(function, offsets)] for offsets in kind] for kind in zip(*traces.values(), strict=True))
        # Sources/CKeybusPrefetch fetches all that lies between each pair of its functions.
        order = [
            "keybus_prefetch_key_path", *downs[0], "keybus_end_of_key_path",
            "keybus_prefetch_chord_path", *downs[1], "keybus_end_of_chord_path", *itertools.chain(*downs, *ups)]
        print(*filter(None, dict.fromkeys(order)), sep="\n")
        return
    for name, (down, _) in traces.items():
        print(f"\nA down, for {name}: {len(down)} instructions on {len({offset >> 12 for offset in down})} pages of code")
        for symbol, count in collections.Counter(map(function, down)).most_common():
            print(f"{count:6} {symbol or '(shared libraries)'}")


if __name__ == "__main__":
    main()
