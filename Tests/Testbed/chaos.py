"""Types known codes and chords while faults come at random, and holds every reader to keybus's promises.

`make chaos` runs it in a guest under systemd. A seed fixes the faults and the keys of each episode, but not their timing.
"""
import argparse
import collections
import concurrent.futures
import itertools
import random
import signal
import subprocess
import sys
import time

from chaos_models import KEYBOARD, Desktop, Typist, spell
from chaos_oracle import Episode, chord_breaches, line_breaches, texts
from chaos_readers import start_readers, start_witness
from machine import ask, install, shell, until

# Longer than any silence that the manual says a line needs behind a fault.
SILENCE = 2.2


def attempt(command):
    """Another fault may make this command fail, as a kill does a reload."""
    subprocess.run(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)


class Faults:
    """Each runs in a thread of its own, and has undone itself when it returns."""

    def __init__(self, readers):
        self.readers = readers

    def overflow(self, rng):
        attempt(f"pkill -STOP -xu keybus keybus; sleep {rng.uniform(0.3, 1.5)}; pkill -CONT -xu keybus keybus")

    def stall_service(self, rng):
        attempt("pkill -STOP -xu keybus keybus; pkill -CONT -xu keybus keybus")

    def kill_service(self, rng):
        attempt("pkill -KILL -xu keybus keybus; systemctl start keybus")

    def restart_service(self, rng):
        attempt("systemctl restart keybus")

    def reload_service(self, rng):
        attempt("systemctl reload keybus")

    def kill_bridge(self, rng):
        attempt("pkill -KILL -xu cashier keybus-web; systemctl start keybus-web@cashier")

    def restart_bridge(self, rng):
        attempt("systemctl restart keybus-web@cashier")

    def kill_readers(self, rng):
        for reader in rng.sample(self.readers, 3):
            with reader.lock:
                reader.kill()
                time.sleep(rng.uniform(0, 0.5))
                reader.start()

    def stall_readers(self, rng):
        chosen = rng.sample(self.readers, 5)
        for number in signal.SIGSTOP, signal.SIGCONT:
            time.sleep(rng.uniform(0.2, 1.5))
            for reader in chosen:
                reader.process.send_signal(number)

    def reload_run(self, rng):
        run = next(reader for reader in self.readers if reader.name == "run")
        for _ in range(5):
            time.sleep(rng.uniform(0.1, 0.5))
            with run.lock:
                # A process that has only just started would die of the signal.
                if ("killed", "") not in run.read():
                    run.process.send_signal(signal.SIGHUP)

    def pause(self, rng):
        attempt(f"keybus pause -- sleep {rng.uniform(0.2, 1.5)}")

    def grab(self, rng):
        attempt("keybus alert Sure? --grab --timeout 1.5" + rng.choice(["", " --device '*'"]))


# These come at a chosen key of a scan, so each is a method of Chaos, which does the typing.
SCANNER_FAULTS = ["replug", "inhibit", "overflow_in_scan"]
FAULTS = [name for name in vars(Faults) if not name.startswith("_")] + SCANNER_FAULTS


class Chaos:
    def __init__(self):
        self.serials = itertools.count()
        self.counts = collections.Counter()
        self.typist = Typist()
        self.desktop = Desktop()
        self.readers = start_readers()
        self.faults = Faults(self.readers)
        self.witness = start_witness()
        self.everyone = [self.witness, *self.readers]
        self.is_held = False
        self.await_service()
        self.await_readers()

    def new_code(self, episode, rng):
        """No tail of a code is a code, and most have letters of both cases."""
        code = rng.choice("7xZ") + f"{next(self.serials):05d}" + "".join(rng.choices("0123456789abQR", k=rng.randint(1, 8)))
        episode.codes.append(code)
        return code, spell(code, uses_caps_lock=rng.random() < 0.4)

    def type_piece(self, episode, rng):
        script = rng.choice(["+f13", "+f13", "f13", "+ctrl t -ctrl", "+t +ctrl -t -ctrl", "p w a"])
        script = "-f13" if self.is_held else script
        self.is_held = script == "+f13"
        episode.presses += script in ["+f13", "f13"]
        code, words = self.new_code(episode, rng)
        self.typist.do(("press", script), ("scan", words), ("rest", rng.choice([0, 0, 0.05, 0.2, 0.6])))
        return code

    def overflow_in_scan(self, episode, rng):
        """The loss begins while Caps Lock is on for a capital, and ends at some key of a later code."""
        code = f"Z{next(self.serials):05d}"
        episode.codes.append(code)
        toggle, *rest = spell(code, uses_caps_lock=True)
        self.typist.do(("scan", [toggle]), ("rest", 0.02))
        attempt("pkill -STOP -xu keybus keybus")
        _, whole = self.new_code(episode, rng)
        _, last = self.new_code(episode, rng)
        cut = rng.randrange(len(last))
        self.typist.do(("scan", rest + whole + last[:cut]))
        attempt("pkill -CONT -xu keybus keybus")
        self.typist.do(("scan", last[cut:]))

    def broken_code(self, episode, rng):
        """Gives a new code, and the step that types only its start."""
        code, words = self.new_code(episode, rng)
        episode.broken.add(code)
        return code, ("scan", words[: rng.randint(1, len(words) - 1)])

    def inhibit(self, episode, rng):
        _, head = self.broken_code(episode, rng)
        self.typist.do(head, ("inhibit", "1"), ("rest", SILENCE), ("inhibit", "0"))
        self.type_piece(episode, rng)

    def replug(self, episode, rng):
        code, head = self.broken_code(episode, rng)
        # The kernel discards what is queued for a device that goes, so a service that is behind can't know of it.
        is_behind = episode.has("overflow", "overflow_in_scan", "stall_service", "reload_service")
        episode.unopened.update(episode.codes if is_behind else [code])
        self.typist.do(head, ("unplug",), ("plug_in",))
        for _ in range(3):
            episode.unopened.add(self.type_piece(episode, rng))
        self.await_service()

    def await_service(self):
        def is_reading():
            devices = {device["name"]: device for device in ask("ListDevices")["devices"]}
            return "model scanner" in devices and devices.get(KEYBOARD, {}).get("id") in ask("GetStatus").get("filtered", [])
        until(lambda: "the service to read both devices:\n" + shell("keybus status || :"), is_reading, patience=30)

    def await_readers(self):
        def is_listening():
            dead = [reader.name for reader in self.everyone if reader.process.poll() is not None]
            assert not dead, f"these readers have died: {dead}"
            return len(ask("GetStatus")["listeners"]) == len(self.everyone)
        until("every reader to listen", is_listening)

    def probe(self, episode, rng):
        """Once the faults are over, every reader must get the next code and the next chord."""
        self.typist.do(("press", "-f13"))
        self.is_held = False
        self.await_service()
        self.await_readers()
        code, words = self.new_code(episode, rng)
        letters = self.desktop.letters
        # The keys come slowly enough that the busy guest's queue can't overflow.
        self.typist.do(("rest", SILENCE), *(step for word in words for step in [("scan", [word]), ("rest", 0.01)]))
        self.typist.do(("press", "f14 a"))
        wanted = {"line": code, "chord": "f14"}

        def lacking():
            return [each.name for each in self.everyone if any((kind, wanted[kind]) not in each.read() for kind in each.subjects)]
        until(lambda: f"the next code and chord to reach {lacking()}", lambda: not lacking(), patience=30)
        until("typing to reach the desktop", lambda: self.desktop.letters > letters, patience=30)
        until("the desktop's keys to be up", lambda: not self.desktop.keys_down(), patience=30)

    def cause(self, fault, rng):
        time.sleep(rng.uniform(0, 0.8))
        getattr(self.faults, fault)(rng)

    def play(self, episode, rng):
        with concurrent.futures.ThreadPoolExecutor(len(episode.faults) + 1) as pool:
            others = [fault for fault in episode.faults if fault not in SCANNER_FAULTS]
            running = [pool.submit(self.cause, fault, random.Random(rng.random())) for fault in others]
            self.type_piece(episode, rng)
            for fault in sorted(set(episode.faults) - set(others)):
                getattr(self, fault)(episode, rng)
            while not all(fault.done() for fault in running):
                self.type_piece(episode, rng)
            for fault in running:
                fault.result()
        for _ in range(2):
            self.type_piece(episode, rng)
        self.probe(episode, rng)

    def breaches(self, episode):
        witnessed = texts(self.witness.items, "line")
        for reader in self.everyone:
            found = []
            if "line" in reader.subjects:
                found += line_breaches(episode, reader.name, reader.items, witnessed)
            if "chord" in reader.subjects:
                found += chord_breaches(episode, reader.name, reader.items)
            yield from (f"{reader.name} {breach}" for breach in found)
        if self.desktop.blocked_chords:
            yield "the desktop had Ctrl and T down at once"

    def run(self, episode, rng):
        """Gives the promises that were broken."""
        try:
            self.play(episode, rng)
            breaches = list(self.breaches(episode))
        except AssertionError as error:
            breaches = [str(error)]
        if breaches:
            print("Typed:", *episode.codes, f"and {episode.presses} presses. Broken off:", *episode.broken)
            for reader in self.everyone:
                print(f"{reader.name}:", ", ".join(" ".join(item) for item in reader.read() if item[0] != "cursor"))
        self.counts.update(episodes=1, faults=len(episode.faults), codes=len(episode.codes), presses=episode.presses)
        for reader in self.readers:
            self.counts.update(kind + "s given" for kind, _ in reader.items if kind in ["line", "drop", "chord"])
        for reader in self.everyone:
            reader.items.clear()
        return breaches


def set_up():
    install("keybus", "keybus-web", "keybus-filter")
    shell("""
        keybus dedicate --install --model --device 05e0:1200 --group till --layout us 2>&1
        id cashier 2>/dev/null || useradd -M -G keybus,till cashier
        echo block shortcuts >/etc/keybus/filter
        busybox ip link set lo up; systemctl reload-or-restart keybus; systemctl start keybus-web@cashier.socket""")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    parser.add_argument("--seconds", type=float, default=0, help="go on for this long, after each fault has come once")
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=FAULTS)
    options = parser.parse_args()
    print("Seed", options.seed)
    set_up()
    chaos, rng = Chaos(), random.Random(options.seed)
    deck, caused = rng.sample(options.only, len(options.only)), collections.Counter()
    breaches = []
    start = time.monotonic()
    while not breaches and (deck or time.monotonic() - start < options.seconds):
        faults = deck[:3] or rng.sample(options.only, min(rng.randint(1, 3), len(options.only)))
        deck = deck[3:]
        caused.update(faults)
        if breaches := chaos.run(Episode(faults), random.Random(rng.random())):
            print(f"Episode {chaos.counts['episodes']} had:", *faults)
    for counter in caused, chaos.counts:
        print(", ".join(f"{count} {name}" for name, count in counter.items()))
    print("The service holds", shell("grep Rss /proc/$(systemctl show -P MainPID keybus)/smaps_rollup").split()[1], "kB.")
    if breaches:
        sys.exit("\n".join("BROKEN: " + breach for breach in breaches))
    print(f"No promise was broken in {time.monotonic() - start:.0f} s.")


if __name__ == "__main__":
    main()
