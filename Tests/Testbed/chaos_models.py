"""A scanner and a keyboard that type what they are told, and a desktop that notes what reaches it."""
import contextlib
import glob
import multiprocessing
import os
import pathlib
import select
import threading
import time

from machine import CODES, EV_KEY, EVENT, Device

SCANNER_IDS = (0x05E0, 0x1200)
KEYBOARD = "model keyboard"
SYN_DROPPED = (0, 3)


def spell(code, uses_caps_lock):
    """The words with which a scanner types that code and its Enter."""
    capital = "capslock {} capslock" if uses_caps_lock else "+shift {} -shift"
    return " ".join(capital.format(sign.lower()) if sign.isupper() else sign for sign in code).split() + ["enter"]


class Typist:
    """It is a process of its own at a real-time priority, since no load on a box slows a real scanner down."""

    def __init__(self):
        self.pipe, far_end = multiprocessing.Pipe()
        multiprocessing.Process(target=self.serve, args=[far_end], daemon=True).start()
        self.pipe.recv()

    def do(self, *steps):
        self.pipe.send(steps)
        self.pipe.recv()

    def serve(self, pipe):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
        self.keyboard = Device(KEYBOARD)
        self.plug_in()
        while True:
            pipe.send(None)
            for action, *arguments in pipe.recv():
                getattr(self, action)(*arguments)

    def plug_in(self):
        self.scanner = Device("model scanner", ids=SCANNER_IDS)

    def unplug(self):
        self.scanner.unplug()

    def inhibit(self, value):
        pathlib.Path(self.scanner.folder, "inhibited").write_text(value)

    def scan(self, words):
        self.scanner.type(" ".join(words))

    def press(self, script):
        self.keyboard.type(script, pace=0.02)

    def rest(self, seconds):
        time.sleep(seconds)


class Desktop(threading.Thread):
    """Reads the keyboard and each of its twins, as libinput would."""

    def __init__(self):
        super().__init__(daemon=True)
        self.held = {}
        self.letters = 0
        self.blocked_chords = 0
        self.start()

    def open_new_nodes(self, known):
        for folder in set(glob.glob("/sys/class/input/input*/event*")) - known:
            with contextlib.suppress(OSError):
                if pathlib.Path(folder, "../name").read_text().strip() == KEYBOARD:
                    self.held[os.open("/dev/input/" + os.path.basename(folder), os.O_RDONLY)] = set()
                known.add(folder)

    def read(self, node):
        try:
            events = EVENT.iter_unpack(os.read(node, 256 * EVENT.size))
        except OSError:
            del self.held[node]
            return os.close(node)
        for kind, code, value in events:
            if (kind, code) == SYN_DROPPED:
                self.held[node].clear()
            elif kind == EV_KEY:
                (self.held[node].add if value else self.held[node].discard)(code)
                self.letters += (code, value) == (CODES["a"], 0)
                self.blocked_chords += {CODES["ctrl"], CODES["t"]} <= self.keys_down()

    def keys_down(self):
        return set().union(*self.held.values())

    def run(self):
        known = set()
        while True:
            ready = select.select(list(self.held), [], [], 0.5)[0]
            for node in ready:
                self.read(node)
            if not ready:
                self.open_new_nodes(known)
