"""Types known codes and chords while faults come at random, and holds every reader to keybus's promises.

`make chaos` runs it in a guest under systemd. A seed fixes the faults and the keys of each episode, but not their timing.
"""
import argparse
import collections
import concurrent.futures
import contextlib
import io
import itertools
import random
import signal
import subprocess
import sys
import threading
import time

from chaos_models import CONSOLE_OWN_LEDS, KEYBOARD, Cashier, Desktop, Person
from chaos_oracle import RESTARTS, STALLS, Episode, Scan, chord_breaches, line_breaches, scanner_breaches, texts
from chaos_readers import start_eavesdropper, start_readers, start_witness
from chaos_scanners import LED_PATIENCE, MODELS, RESCAN
from machine import ask, install, leave_after_suspend, prepare_to_suspend, shell, signal_unit, until

# Longer than any silence that the manual says a line needs behind a fault.
SILENCE = 2.2
# More keys than any code has.
ALL = 99


def attempt(command):
    """Another fault may make this command fail, as a kill does a reload."""
    subprocess.run(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)


class Faults:
    """Each runs in a thread of its own, and has undone itself when it returns."""

    def __init__(self, readers):
        self.readers = readers

    def overflow(self, rng):
        self.stall_service(rng, seconds=rng.uniform(0.3, 1.5))

    def stall_service(self, rng, seconds=0.05):
        signal_unit("keybus.service", signal.SIGSTOP)
        time.sleep(seconds)
        signal_unit("keybus.service", signal.SIGCONT)

    def kill_service(self, rng):
        signal_unit("keybus.service", signal.SIGKILL)
        ask("GetStatus")

    def restart_service(self, rng):
        attempt("systemctl restart keybus")

    def reload_service(self, rng):
        attempt("systemctl reload keybus")

    def kill_bridge(self, rng):
        signal_unit("keybus-web@cashier.service", signal.SIGKILL)
        attempt("systemctl start keybus-web@cashier")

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
SCANNER_FAULTS = ["replug", "inhibit", "overflow_in_scan", "kill_in_scan", "restart_in_scan", "keep_waiting", "suspend"]
FAULTS = [name for name in vars(Faults) if not name.startswith("_")] + SCANNER_FAULTS


class Chaos:
    def __init__(self):
        self.serials = itertools.count()
        self.counts = collections.Counter()
        self.caused = collections.Counter()
        self.cashier = Cashier()
        self.person = Person()
        self.desktop = Desktop()
        self.readers = start_readers()
        self.faults = Faults(self.readers)
        self.witness = start_witness()
        self.eavesdropper = start_eavesdropper()
        self.everyone = [self.witness, self.eavesdropper, *self.readers]
        self.is_held = False
        self.await_service()
        self.await_readers()

    def unread(self, episode, scanner):
        return episode.unread(scanner, texts(self.witness.read(), "line"))

    def new_scan(self, scanner, rng, first="7xZ"):
        """No tail of a code is a code, most have letters, and most fit the kernel's queue."""
        tail = "".join(rng.choices(MODELS[scanner].signs, k=rng.randint(1, 4)))
        return Scan(scanner, f"{rng.choice(first)}{next(self.serials):04d}{tail}")

    def scan(self, episode, scan, steps=None):
        unread = self.unread(episode, scan.scanner)
        episode.add(scan, self.cashier.do(*steps or [("scan", scan.scanner, scan.code)]), unread)
        return scan

    def scan_across(self, episode, scanner, rng, *faults, loses=0):
        """Types a scan with those steps in its middle, which cost it so many of its keys."""
        scan = self.new_scan(scanner, rng)
        scan.is_broken = loses > 0
        cut = rng.randint(1, len(scan.code) - (loses if loses < len(scan.code) else 0))
        steps = [("scan", scanner, scan.code, 0, cut), *faults, ("scan", scanner, scan.code, cut + loses)]
        return self.scan(episode, scan, steps)

    def persons_step(self, episode, rng):
        script = rng.choice(["+f13", "+f13", "f13", "bounce", "password", "+ctrl t -ctrl", "+t +ctrl -t -ctrl"])
        script = "-f13" if self.is_held else script
        self.is_held = script == "+f13"
        episode.presses += script in ["+f13", "f13", "bounce"]
        if script == "password":
            return self.new_password(episode, rng)
        return ("bounce",) if script == "bounce" else ("press", script)

    def new_password(self, episode, rng):
        password = "pw" + "".join(rng.choices("sdfg123", k=2))
        episode.passwords.append(password)
        return "type_password", password, [rng.uniform(0.11, 0.17) for _ in range(len(password) + 1)]

    def type_piece(self, episode, rng, scanner=None):
        """The person and the cashier work at once."""
        self.person.begin(self.persons_step(episode, rng))
        time.sleep(rng.choice([0, 0, 0.05, 0.2]))
        idle = [each for each in episode.scanners if not self.unread(episode, each)]
        # A restart costs no scan that fits the queue, so there the cashier mostly takes a scanner whose last scan has come.
        is_careful = episode.has(*RESTARTS) and not episode.has(*STALLS) and rng.random() < 0.9
        choices = [scanner] if scanner else idle if is_careful else episode.scanners
        scan = self.scan(episode, self.new_scan(rng.choice(choices), rng)) if choices else None
        if opened := self.person.wait():
            episode.bounces.append(opened)
        return scan

    def overflow_in_scan(self, episode, scanner, rng):
        """The loss begins in a scan that has capitals, and ends at some key of a later code."""
        # This scanner would wait for the stopped service between its scans.
        scanner = "toggling" if scanner == "waiting" else scanner
        first = self.new_scan(scanner, rng, first="Z")
        stop, go_on = ("signal_service", signal.SIGSTOP), ("signal_service", signal.SIGCONT)
        self.scan(episode, first, [("scan", scanner, first.code, 0, 1), ("rest", 0.02), stop, ("scan", scanner, first.code, 1)])
        for _ in range(2):
            self.scan(episode, self.new_scan(scanner, rng))
        self.scan_across(episode, scanner, rng, go_on)

    def kill_in_scan(self, episode, scanner, rng):
        self.scan_across(episode, scanner, rng, ("signal_service", signal.SIGKILL))

    def restart_in_scan(self, episode, scanner, rng):
        self.scan_across(episode, scanner, rng, ("signal_service", signal.SIGTERM))

    def keep_waiting(self, episode, _, rng):
        """The scanner gives up on its LED, and the service comes back while it tries its next code."""
        self.cashier.do(("set_patience", "waiting", 1), ("signal_service", signal.SIGSTOP))
        self.scan(episode, self.new_scan("waiting", rng, first="Z"))
        comeback = threading.Timer(RESCAN + 0.2, signal_unit, ["keybus.service", signal.SIGCONT])
        comeback.start()
        self.scan(episode, self.new_scan("waiting", rng, first="xZ"))
        comeback.join()
        self.cashier.do(("set_patience", "waiting", LED_PATIENCE))

    def suspend(self, episode, scanner, rng):
        self.scan_across(episode, scanner, rng, ("suspend",), loses=2)

    def inhibit(self, episode, scanner, rng):
        """The scan breaks off, and the cashier scans again, sooner or later."""
        silence = ("rest", rng.choice([0.5, 1.2, SILENCE]))
        self.scan_across(episode, scanner, rng, ("inhibit", scanner, "1"), silence, ("inhibit", scanner, "0"), loses=ALL)
        self.type_piece(episode, rng, scanner)

    def replug(self, episode, scanner, rng):
        # The kernel discards what is queued for a device that goes, so a service that is behind can't know of it.
        unknowable = [*self.unread(episode, scanner), self.scan_across(episode, scanner, rng, ("replug", scanner), loses=ALL)]
        unknowable += [self.type_piece(episode, rng, scanner) for _ in range(2)]
        for scan in unknowable:
            scan.is_unknowable = True
        self.await_service()
        self.cashier.do(("set_console_leds", CONSOLE_OWN_LEDS))

    def await_service(self):
        def is_reading():
            ids = {device["name"]: device["id"] for device in ask("ListDevices")["devices"]}
            return all(f"{name} scanner" in ids for name in MODELS) and ids.get(KEYBOARD) in ask("GetStatus").get("filtered", [])
        until(lambda: "the service to read every device:\n" + shell("keybus status || :"), is_reading, patience=30)

    def await_readers(self):
        def absent():
            dead = [reader.name for reader in self.everyone if reader.process.poll() is not None]
            assert not dead, f"these readers have died: {dead}"
            listeners = ask("GetStatus")["listeners"]
            pids = [listener["pid"] for listener in listeners]
            # The bridge listens for its pages.
            pages = [reader for reader in self.everyone if reader.name.startswith("bridge")]
            has_pages = sum("keybus-web" in listener["command"] for listener in listeners) == len(pages)
            return [each.name for each in self.everyone if not (has_pages if each in pages else each.process.pid in pids)]
        until(lambda: f"{absent()} to listen", lambda: not absent())

    def probe_scanner(self, episode, scanner, rng):
        """Gives a code that every reader must have. Only a scan that is at risk needs another try.

        Behind lost keys, such a scan may reach the witness and yet be dropped for a reader that has only just come.
        """
        for tries_left in reversed(range(4)):
            scan = self.new_scan(scanner, rng, first="Z")
            steps = [("scan", scanner, scan.code)]
            if scanner == "following":
                # This model doesn't wait for its LED by itself, so it has Caps Lock on only while the service is well.
                steps = [("set_caps_lock", scanner, True), *steps, ("set_caps_lock", scanner, False)]
            self.scan(episode, scan, steps)
            with contextlib.suppress(AssertionError):
                until("the scan", lambda: not self.unread(episode, scanner), patience=15 if episode.is_owed(scan) else SILENCE)
                if scan in episode.scans and not (scan.is_at_risk and tries_left):
                    return scan.code
            if episode.is_owed(scan):
                break
            # No cashier scans again at once, and a toggle right behind a damaged scan may be that scan's own.
            time.sleep(RESCAN)
        raise AssertionError(f"no more code comes from the {scanner} scanner")

    def probe(self, episode, rng):
        """Once the faults are over, every reader must get the next codes and the next chord."""
        self.person.do(("press", "-f13"))
        self.is_held = False
        # After a suspend, the service would wait for ever for the files that it reads for its status.
        if not episode.has("suspend"):
            self.await_service()
            self.await_readers()
        letters = self.desktop.letters
        self.person.begin(self.new_password(episode, rng), ("press", "f14 a"))
        try:
            wanted = [("line", self.probe_scanner(episode, scanner, rng)) for scanner in episode.scanners] + [("chord", "f14")]
        finally:
            self.person.wait()

        def lacking():
            return [each.name for each in self.everyone if any(
                item[0] in each.subjects and item not in each.read() for item in wanted)]
        until(lambda: f"the next codes and chord to reach {lacking()}", lambda: not lacking(), patience=30)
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
                getattr(self, fault)(episode, rng.choice(episode.scanners), rng)
            while not all(fault.done() for fault in running):
                self.type_piece(episode, rng)
            for fault in running:
                fault.result()
        for _ in range(2):
            self.type_piece(episode, rng)
        self.probe(episode, rng)

    def breaches(self, episode):
        yield from scanner_breaches(episode, self.witness)
        for reader in self.everyone:
            found = []
            if "line" in reader.subjects:
                found += line_breaches(episode, reader, self.witness)
            if "chord" in reader.subjects:
                found += chord_breaches(episode, reader.name, reader.items)
            yield from (f"{reader.name} {breach}" for breach in found)
        if self.desktop.blocked_chords:
            yield "the desktop had Ctrl and T down at once"

    def run(self, episode, rng):
        """Gives the promises that were broken."""
        breaches = []
        try:
            self.play(episode, rng)
        except AssertionError as error:
            breaches.append(str(error))
        for reader in self.everyone:
            reader.read()
        breaches += self.breaches(episode)
        if breaches:
            self.show(episode)
        self.count(episode)
        for reader in self.everyone:
            reader.items.clear()
        return breaches

    def show(self, episode):
        print(f"Episode {self.counts['episodes'] + 1} had:", *episode.faults)
        for scanner in episode.scanners:
            print(f"The {scanner} scanner typed:", *(
                scan.code + ("(broken)" if scan.is_broken else "" if episode.is_owed(scan) else "(at risk)")
                for scan in episode.scans if scan.scanner == scanner))
        print("The person typed:", *episode.passwords, f"and {episode.presses} presses, {len(episode.bounces)} of them bouncing")
        for reader in self.everyone:
            print(f"{reader.name}:", ", ".join(" ".join(item) for item in reader.items if item[0] != "cursor"))

    def count(self, episode):
        overheard = " ".join(texts(self.eavesdropper.items, "line"))
        owed = [scan for scan in episode.scans if episode.is_owed(scan)]
        self.counts.update({
            "episodes": 1, "faults": len(episode.faults), "codes": len(episode.scans), "codes owed": len(owed),
            "codes owed beside a restart": len(owed) * episode.has(*RESTARTS), "presses": episode.presses,
            "bounces": len(episode.bounces), "passwords": len(episode.passwords),
            "passwords overheard on purpose": sum(password in overheard for password in episode.passwords)})
        for reader in self.readers:
            self.counts.update(kind + "s given" for kind, _ in reader.items if kind in ["line", "drop", "chord"])

    def prepare_to_suspend(self):
        """`run` would start commands, whose files can't be opened after a suspend."""
        run = next(reader for reader in self.readers if reader.name == "run")
        run.kill()
        self.readers.remove(run)
        self.everyone.remove(run)
        prepare_to_suspend()


def set_up():
    install("keybus", "keybus-web", "keybus-filter")
    shell("""
        keybus dedicate --install --model --device 05e0:1200 --group till --layout us 2>&1
        id cashier 2>/dev/null || useradd -M -G keybus,till cashier
        id manager 2>/dev/null || useradd -M -G keybus,keybus-typing manager
        echo block shortcuts >/etc/keybus/filter
        busybox ip link set lo up; systemctl reload-or-restart keybus; systemctl start keybus-web@cashier.socket""")


def waking_episodes(options, rng):
    """Each fault comes once, and then they come at random until the time is up."""
    faults = [fault for fault in options.only if fault != "suspend"]
    deck, start = rng.sample(faults, len(faults)), time.monotonic()
    while deck or (faults and time.monotonic() - start < options.seconds):
        yield Episode(deck[:3] or rng.sample(faults, min(rng.randint(1, 3), len(faults))), list(MODELS))
        deck = deck[3:]


def run_episodes(chaos, episodes, rng):
    """Stops at the first that breaks a promise."""
    for episode in episodes:
        chaos.caused.update(episode.faults)
        if breaches := chaos.run(episode, random.Random(rng.random())):
            return breaches
    return []


def print_counts(chaos):
    for counter in chaos.caused, chaos.counts:
        print(", ".join(f"{count} {name}" for name, count in counter.items()))


def report(chaos, breaches, start):
    """Prints the result, and gives the exit status."""
    if not breaches and not chaos.counts["passwords overheard on purpose"]:
        breaches = ["no password reached the reader that names the keyboard, so a leak could not have shown"]
    print_counts(chaos)
    print("\n".join("BROKEN: " + breach for breach in breaches) or f"No promise was broken in {time.monotonic() - start:.0f} s.")
    return int(bool(breaches))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 30))
    parser.add_argument("--seconds", type=float, default=0, help="go on for this long, after each fault has come once")
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=FAULTS)
    options = parser.parse_args()
    print("Seed", options.seed)
    set_up()
    chaos, rng, start = Chaos(), random.Random(options.seed), time.monotonic()
    breaches = run_episodes(chaos, waking_episodes(options, rng), rng)
    memory = shell("grep -E '^(Rss|Anonymous):' /proc/$(systemctl show -P MainPID keybus)/smaps_rollup").split()
    print(f"The service holds {memory[1]} kB, of which {memory[4]} kB are private.")
    if breaches or "suspend" not in options.only:
        sys.exit(report(chaos, breaches, start))
    # No program can start after a suspend, so these episodes come last, and have no other fault.
    print("Ahead of the suspends, from which an emulator may not wake:")
    print_counts(chaos)
    chaos.prepare_to_suspend()
    scanners = rng.sample(list(MODELS), len(MODELS) if options.seconds else 1)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = report(chaos, run_episodes(chaos, (Episode(["suspend"], [each]) for each in scanners), rng), start)
    leave_after_suspend(output.getvalue(), status)


if __name__ == "__main__":
    main()
