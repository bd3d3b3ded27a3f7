"""A cashier and a person who do what they are told, and a desktop that notes what reaches it."""
import contextlib
import fcntl
import glob
import multiprocessing
import os
import pathlib
import select
import threading
import time

from chaos_scanners import MODELS
from machine import CODES, EV_KEY, EVENT, Device, signal_unit, suspend

KEYBOARD = "model keyboard"
SYN_DROPPED = (0, 3)
KDSETLED, CONSOLE_CAPS_LOCK, CONSOLE_OWN_LEDS = 0x4B32, 0x04, 0xFF


class Typist:
    """It is a process of its own at a real-time priority, since no load on a box slows a real scanner or a finger down."""

    def __init__(self):
        self.pipe, self.far_end = multiprocessing.Pipe()
        multiprocessing.Process(target=self.serve, daemon=True).start()
        self.far_end.close()
        self.pipe.recv()

    def begin(self, *steps):
        """A step is the name of a method, and its arguments."""
        self.pipe.send(steps)

    def wait(self):
        """Gives the last result that a step had."""
        result = self.pipe.recv()
        if isinstance(result, AssertionError):
            raise result
        return result

    def do(self, *steps):
        self.begin(*steps)
        return self.wait()

    def serve(self):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
        self.set_up()
        results = []
        while True:
            self.far_end.send(next((result for result in reversed(results) if result is not None), None))
            try:
                results = [getattr(self, action)(*arguments) for action, *arguments in self.far_end.recv()]
            except AssertionError as error:
                # A traceback would open files, which never returns after a suspend.
                results = [error]

    def rest(self, seconds):
        time.sleep(seconds)


class Cashier(Typist):
    """Works the scanners, and causes the faults that must come at a chosen key."""

    def set_up(self):
        self.scanners = {name: model(f"{name} scanner") for name, model in MODELS.items()}

    def scan(self, name, *part):
        for scanner in self.scanners.values():
            # The kernel holds only 32 reports for a device, and discards the later ones.
            scanner.read_led()
        return self.scanners[name].scan(*part)

    def set_caps_lock(self, name, wanted):
        self.scanners[name].set_caps_lock(wanted)

    def set_patience(self, name, seconds):
        self.scanners[name].patience = seconds

    def replug(self, name):
        """The console lights the new device's Caps Lock LED, as it does while another keyboard has Caps Lock on."""
        self.scanners[name].unplug()
        self.set_console_leds(CONSOLE_CAPS_LOCK)
        self.scanners[name].plug_in()

    def set_console_leds(self, leds):
        with open("/dev/tty0") as console:
            fcntl.ioctl(console, KDSETLED, leds)

    def inhibit(self, name, value):
        pathlib.Path(self.scanners[name].folder, "inhibited").write_text(value)

    def signal_service(self, number):
        signal_unit("keybus.service", number)

    def suspend(self):
        suspend()


class Person(Typist):
    """Works the shared keyboard, with over 100 ms between any two characters."""

    def set_up(self):
        self.keyboard = Device(KEYBOARD)

    def press(self, script):
        time.sleep(0.11)
        self.keyboard.type(script, pace=0.02)

    def type_password(self, password, pauses):
        for key, pause in zip([*password, "enter"], pauses, strict=True):
            time.sleep(pause)
            self.keyboard.type(key)

    def bounce(self):
        """Presses F13, whose contact opens once in between. Gives the longest that this may have lasted."""
        self.press("+f13")
        start = time.monotonic()
        self.keyboard.type("-f13 +f13", pace=0.002)
        opened = time.monotonic() - start
        self.keyboard.type("-f13")
        return opened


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
