"""What the filter costs the desktop. It runs in a guest that counts instructions."""
import glob
import os
import select
import struct
import sys
import time

from rig import SERVE, Keyboard, dial, keylat, running

FILTERING = SERVE + " --filter /tmp/filter"
EVENT = struct.Struct("16xHHi")


def desktop():
    # The service has the unit's priority, and so has this process, which stands for the keyboard and the desktop.
    os.nice(-10)
    with open("/tmp/filter", "w") as rules:
        rules.write("block shortcuts\nallow ctrl+a\n")
    forward = ("forward", ".build/bench/keylat --forward $DEV", "=")
    interception = ("interception", 'sh -c "interception -g $DEV | uinput -d $DEV"', "=")
    alone = keylat("Thousands of instructions from key to desktop", 200, forward, interception, ("keybus", FILTERING, "="))
    for name in "interception", "keybus":
        print(f"{name}: {alone[name] / alone['forward']:.2f} x the forwarder")
    beside_greed(alone["keybus"])
    pointer()
    open_moment()


def beside_greed(alone):
    """The client has 60 connections, and sends 100 calls at a time on each."""
    client = f"nice -n 10 {sys.executable} -B bench/load.py $SOCK"
    medians = keylat("\nThe same, beside a greedy client", 100, ("keybus", f"sh -c '{client} & exec {FILTERING}'", "="))
    print(f"keybus: {medians['keybus'] / alone:.2f} x without that client")


def twin_of(known):
    while not (new := set(glob.glob("/dev/input/event*")) - known):
        time.sleep(0.001)
    return new.pop()


def is_filtered(path):
    with dial(path, '{"method":"io.keybus.Service.GetStatus"}') as connection:
        return b'"filtered":[]' not in connection.recv(65536)


def pointer(seconds=60):
    device = Keyboard("trackball keyboard", codes=[*range(1, 128), 0x110], axes=[0, 1])
    known = set(glob.glob("/dev/input/event*"))
    with running(FILTERING, device.node) as (_, path):
        twin = os.open(twin_of(known), os.O_RDONLY | os.O_NONBLOCK)
        while not is_filtered(path):
            time.sleep(0.01)
        received, start = 0, time.monotonic()
        for frame in range(seconds * 1000 + 100):
            if frame < seconds * 1000:
                device.frame((2, 0, 1), (2, 1, -1))
            time.sleep(max(0, start + (frame + 1) / 1000 - time.monotonic()))
            if select.select([twin], [], [], 0)[0]:
                received += sum(event == (2, 0, 1) for event in EVENT.iter_unpack(os.read(twin, EVENT.size * 256)))
        elapsed = time.monotonic() - start
        print(f"\nA pointer's frames: {seconds * 1000} sent in {elapsed:.1f} s, {seconds * 1000 - received} lost")
        os.close(twin)


def open_moment():
    """A key that another reader of the device still gets has come before the grab."""
    spans = []
    with running(FILTERING + " --device newcomer", "none") as (_, path):
        is_filtered(path)
        for _ in range(9):
            start = time.monotonic()
            device = Keyboard("newcomer")
            reader = os.open(device.node, os.O_RDONLY | os.O_NONBLOCK)
            while device.tap(30) or select.select([reader], [], [], 0)[0]:
                os.read(reader, 4096)
                time.sleep(0.0005)
            spans.append(time.monotonic() - start)
            os.close(reader)
            os.close(device.file)
            time.sleep(0.5)
    spans.sort()
    median, most = spans[4] * 1000, spans[-1] * 1000
    print(f"A new keyboard is grabbed within {median:.0f} million instructions ({most:.0f} at most), with no udevd\n")
