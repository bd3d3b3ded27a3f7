"""The measurements that need a real kernel. `bench/run` starts this inside the guest."""
import contextlib
import os
import random
import signal
import statistics
import struct
import subprocess
import sys
import time

from desktop import desktop
from load import load
from rig import CHORD, INPUTLIRCD, KEY_A, KEY_ENTER, KEY_LEFTSHIFT, SERVE, SUBSCRIBE, Keyboard, call, command_entrants, dial, keylat, memory, read_until, running, settle


def delay():
    medians = keylat(
        "Thousands of instructions from key to subscriber", 200,
        ("evtest", "stdbuf -oL evtest $DEV", "-"),
        ("triggerhappy", "stdbuf -oL thd --dump $DEV", "-"),
        ("inputlircd", INPUTLIRCD, ""),
        ("keybus", SERVE.replace(" --no-dbus", ""), SUBSCRIBE),
        ("chord", SERVE, CHORD),
        ("chord+up", SERVE, call("WatchChords", chords=["any+a", "any+a:up"])))
    print(f"keybus's median is {medians['keybus'] / medians['inputlircd']:.2f} x inputlircd's\n")
    medians = keylat("Thousands of instructions from key to a command's output", 100, *command_entrants())
    print(f"keybus's median is {medians['keybus-run'] / medians['triggerhappy']:.2f} x triggerhappy's\n")
    mouse()
    allocations()
    start_up()


def mouse():
    left, side = 0x110, 0x113
    device = Keyboard("mouse", codes=[left, side], axes=[0, 1, 8])
    settle()
    with running(SERVE, device.node) as (process, path), dial(path, call("Subscribe", keys=["btn_side"])) as subscriber:
        def wake_ups():
            while "ep_poll" not in (place := open(f"/proc/{process.pid}/wchan").read()) and "epoll" not in place:
                time.sleep(0.01)
            return int(next(line for line in open(f"/proc/{process.pid}/status") if line.startswith("voluntary")).split()[1])

        read_until(subscriber, b"ready")
        start = wake_ups()
        for index in range(1000):
            device.frame((2, 0, 1), (2, 1, -1), (2, 8, 1))
            device.frame((4, 4, 0x90001), (1, left, 1 - index % 2))
        moved = wake_ups()
        device.tap(side)
        read_until(subscriber, b"BTN_SIDE", 2)
        assert wake_ups() > moved, "the counter missed a real wake-up"
        print(f"Wake-ups for 1000 moves and 500 clicks of a mouse, with only btn_side asked for: {moved - start}\n")


def allocations():
    """Counts what keys cost the service once each reader has had its first."""
    with open("/tmp/filter", "w") as rules:
        rules.write("block shortcuts\n")
    chords = call("WatchChords", chords=["shift+a", "enter", "enter:up", "any+a:tap", "ctrl+meta", "f13:double"])
    for name, flags, hello, replies in [
        ("a subscriber", "", SUBSCRIBE, 6), ("chords", "", chords, 4), ("the filter", " --filter /tmp/filter", SUBSCRIBE, 6),
        ("a scanner's history", " --dedicated $DEV", SUBSCRIBE, 6),
    ]:
        keyboard = Keyboard("allocations")
        settle()
        counted = "env LD_PRELOAD=.build/bench/count-allocations.so " + SERVE + flags
        with running(counted, keyboard.node, ALLOCATION_COUNT="/tmp/count") as (_, path), dial(path, hello) as subscriber:
            def count():
                with open("/tmp/count", "rb") as file:
                    return struct.unpack("Q", file.read())[0]

            def type_keys(rounds):
                for _ in range(rounds):
                    keyboard.send((KEY_LEFTSHIFT, 1), (KEY_A, 1), (KEY_A, 0), (KEY_LEFTSHIFT, 0), (KEY_ENTER, 1), (KEY_ENTER, 0))
                    read_until(subscriber, b"\0", replies)
                    # The next press would otherwise be a bounce.
                    time.sleep(0.02 if hello == chords else 0)

            read_until(subscriber, b"\0" if hello == chords else b"ready")
            if "dedicated" in flags:
                # The history is kept for a minute after its last reader has gone.
                with dial(path, call("WatchLines", after="")) as reader:
                    read_until(reader, b"cursor")
            type_keys(20)
            start = count()
            type_keys(500)
            typed = count()
            read_until(dial(path, '{"method":"io.keybus.Service.GetStatus"}'), b"\0")
            assert count() > typed, "the counter missed a real allocation"
            print(f"Heap allocations for 3000 key events, with {name}: {typed - start} (the control, one GetStatus call: {count() - typed})")
    print()


def start_up():
    keyboard = Keyboard("start-up")
    settle()

    def first_event(command, hello):
        start = time.perf_counter()
        with running(command, keyboard.node) as (_, path), dial(path, hello) as connection:
            connection.settimeout(0.005)
            while True:
                keyboard.tap(KEY_A)
                with contextlib.suppress(TimeoutError):
                    read_until(connection, b"KEY_A")
                    return time.perf_counter() - start

    rounds = [(first_event(INPUTLIRCD, ""), first_event(SERVE, SUBSCRIBE)) for _ in range(9)]
    peer, ours = (statistics.median(times) for times in zip(*rounds))
    print(f"From start to the first event: inputlircd {peer * 1000:.0f} ms, keybus {ours * 1000:.0f} ms, {ours / peer:.1f} x\n")


def scale():
    keylat("Delay to the last of N subscribers", 50, *[(f"keybus*{count}", SERVE, SUBSCRIBE) for count in (1, 10, 100)])
    idle = [Keyboard(f"idle {'few' if index < 9 else 'many'}") for index in range(99)]
    settle()
    keylat(
        f"Delay with up to {len(idle) + 1} devices", 100, ("1-device", SERVE, SUBSCRIBE),
        ("10-devices", SERVE + " --device 'idle few'", SUBSCRIBE), ("100-devices", SERVE + " --device 'idle *'", SUBSCRIBE))


def soak():
    """A million key events, while subscribers, lines, chords, alerts, grabs, pauses, reloads and a device come and go. Some clients never read."""
    random.seed(1)
    keyboard = Keyboard("soak")
    settle()
    calls = [SUBSCRIBE] * 4 + [
        '{"method":"io.keybus.Service.PresentAlert","parameters":{"title":"Soak"},"more":true}',
        '{"method":"io.keybus.Service.WatchAlerts","more":true}', '{"method":"io.keybus.Service.Pause","more":true}',
        '{"method":"io.keybus.Service.GetStatus"}', "not JSON", call("WatchLines", gap=0.1), call("WatchLines", end=["tab"]),
        call("WatchChords", chords=["f1", "f1:double", "f1:up", "up:1s", "ctrl+meta"]), call("Subscribe", controls=True),
        call("PresentAlert", title="Soak", grab=True, devices=["visitor"]), call("PresentAlert", title="Soak", field="secret", devices=["visitor"])]
    with running(SERVE + " --device visitor", keyboard.node) as (process, path), dial(path, call("Subscribe", devices=["soak"])) as witness:
        def run(events):
            clients, visitor = [], None
            for burst in range(events // 20):
                keyboard.tap(random.choice([KEY_ENTER, 15, 59, 103]), 10)
                seen = read_until(witness, b'"key"', 20)
                assert b'"lost"' not in seen and seen.count(b'"key"') == 20
                if burst % 50 == 0:
                    clients.append(dial(path, random.choice(calls)))
                    if len(clients) > 8:
                        clients.pop(random.randrange(len(clients))).close()
                if visitor and burst % 10 == 0:
                    visitor.tap(random.choice([KEY_A, KEY_A, KEY_ENTER]))
                if burst % 250 == 0:
                    process.send_signal(signal.SIGHUP)
                if burst % 500 == 0:
                    visitor = os.close(visitor.file) if visitor else Keyboard("visitor")
            for client in clients:
                client.close()
            if visitor:
                os.close(visitor.file)
            while read_until(dial(path, '{"method":"io.keybus.Service.GetStatus"}'), b"\0").count(b'"pid"') > 1:
                time.sleep(0.05)

        read_until(witness, b"ready")
        print("At the start:          ", memory(process))
        for total in range(250_000, 1_000_001, 250_000):
            run(250_000)
            print(f"After {total:9,} events:", memory(process))


{"delay": delay, "scale": scale, "desktop": desktop, "load": load, "soak": soak}[sys.argv[1]]()
