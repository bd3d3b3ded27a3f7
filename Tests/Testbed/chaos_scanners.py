"""Model scanners behind /dev/uhid, so that the kernel's own HID driver decodes their reports and sends them their LEDs."""
import contextlib
import dataclasses
import glob
import os
import pathlib
import select
import struct
import time

from machine import until

IDS = (0x05E0, 0x1200)
UHID_OUTPUT, UHID_CREATE2, UHID_INPUT2, UHID_EVENT_SIZE, UHID_DATA_SIZE = 6, 11, 12, 4380, 4096
# A report has the modifiers, a spare byte and six keys. The host sends five LEDs back.
BOOT_KEYBOARD = bytes.fromhex(
    "05010906a101 050719e029e715002501750195088102 950175088101 05081901290595057501 9102 950175039101"
    "05071900296515002565950675088100 c0")
SHIFT, ALT = 0x02, 0x04
ENTER, CAPS_LOCK, KEYPAD_1 = 0x28, 0x39, 0x59
CAPS_LOCK_LED = 0x02
USAGES = {sign: 4 + index for index, sign in enumerate("abcdefghijklmnopqrstuvwxyz1234567890")} | {"\n": ENTER}
# A restart in a busy emulator takes some seconds.
LED_PATIENCE = 8
RESCAN = 0.6


@dataclasses.dataclass
class Typed:
    """What a scan has done so far."""

    # How much of the kernel's queue it takes, if scan codes are masked: a slot for each key that moves and for each report.
    slots: int = 0
    # A real scanner never hesitates, but the emulator does.
    longest_silence: float = 0
    last_report: float | None = None
    # The scanner has waited for its LED in vain, and has typed nothing.
    has_given_up: bool = False
    # It had given up on the scan before this one.
    follows_lone_toggle: bool = False


class Scanner:
    """Makes capitals with Shift, and sends one key a report."""

    pace = 0.002
    patience = LED_PATIENCE
    signs = "0123456789abQR"

    def __init__(self, name):
        self.name = name
        self.typed = Typed()
        self.plug_in()

    def plug_in(self):
        self.file = os.open("/dev/uhid", os.O_RDWR)
        self.is_lit = False
        self.held = set()
        description = struct.pack("<I128s128xHH4I", UHID_CREATE2, self.name.encode(), len(BOOT_KEYBOARD), 3, *IDS, 0, 0)
        os.write(self.file, description + BOOT_KEYBOARD)
        self.folder = until(self.name, self.find_folder)

    def find_folder(self):
        for node in glob.glob("/sys/class/input/input*/event*"):
            with contextlib.suppress(OSError):
                if pathlib.Path(node, "../name").read_text().strip() == self.name:
                    return os.path.dirname(node)
        return None

    def unplug(self):
        os.close(self.file)

    def read_led(self, patience=0):
        while select.select([self.file], [], [], patience)[0]:
            event, patience = os.read(self.file, UHID_EVENT_SIZE), 0
            if struct.unpack_from("<I", event) == (UHID_OUTPUT,):
                (size,) = struct.unpack_from("<H", event, 4 + UHID_DATA_SIZE)
                self.is_lit = bool(event[4 + size - 1] & CAPS_LOCK_LED)
        return self.is_lit

    def report(self, modifiers=0, *usages):
        os.write(self.file, struct.pack("<IHBx6s", UHID_INPUT2, 8, modifiers, bytes(usages)))
        held, now = {*usages, *(-bit for bit in (SHIFT, ALT) if modifiers & bit)}, time.monotonic()
        # The answer to Caps Lock comes through the same queue.
        self.typed.slots += len(held ^ self.held) + 1 + 2 * (CAPS_LOCK in usages)
        if self.typed.last_report is not None:
            self.typed.longest_silence = max(self.typed.longest_silence, now - self.typed.last_report)
        self.held, self.typed.last_report = held, now
        time.sleep(self.pace)

    def tap(self, *usages, modifiers=0):
        self.report(modifiers, *usages)
        self.report()

    def set_caps_lock(self, wanted):
        """Presses Caps Lock if the LED says that it must, and says whether the host has answered."""
        deadline = time.monotonic() + self.patience
        if self.read_led() != wanted:
            self.typed.last_report = None
            self.tap(CAPS_LOCK)
            while self.is_lit != wanted and time.monotonic() < deadline:
                self.read_led(patience=0.1)
            self.typed.last_report = None
        return self.is_lit == wanted

    def scan(self, code, start=0, stop=None):
        """Types that slice of the code and its Enter."""
        if start == 0:
            self.typed = Typed(follows_lone_toggle=self.typed.has_given_up)
            self.prepare(code)
        text = "" if self.typed.has_given_up else (code + "\n")[start:stop]
        self.type(text)
        if text.endswith("\n"):
            self.finish()
        return self.typed

    def prepare(self, code):
        """Comes ahead of the first character."""

    def finish(self):
        """Comes behind the Enter."""

    def type(self, text):
        for sign in text:
            self.tap(USAGES[sign.lower()], modifiers=SHIFT * self.needs_shift(sign))

    def needs_shift(self, sign):
        return sign.isupper()


class TogglingScanner(Scanner):
    """Presses Caps Lock around each capital, and heeds no LED."""

    def type(self, text):
        for sign in text:
            toggles = [CAPS_LOCK] * sign.isupper()
            for usage in *toggles, USAGES[sign.lower()], *toggles:
                self.tap(usage)


class FollowingScanner(Scanner):
    """Reverses Shift while its Caps Lock LED is on."""

    def needs_shift(self, sign):
        return sign.isalpha() and sign.isupper() != self.read_led()


class WaitingScanner(Scanner):
    """Presses Caps Lock ahead of a code that has capitals and behind it, and waits for the LED each time."""

    signs = "0123456789"

    def plug_in(self):
        super().plug_in()
        self.scan_count = 0

    def prepare(self, code):
        # Until the service has seen where it rests, only a pause tells one scan's last press from the next one's first.
        self.scan_count += 1
        time.sleep(RESCAN * (self.scan_count <= 3))
        self.typed.has_given_up = not self.set_caps_lock(code.isupper())

    def finish(self):
        self.set_caps_lock(False)

    def needs_shift(self, sign):
        return False


class AltCodeScanner(Scanner):
    """Spells each character with Alt and three digits of the keypad."""

    pace = 0.003

    def type(self, text):
        for sign in text.rstrip("\n"):
            self.report(ALT)
            for digit in f"{ord(sign):03d}":
                self.report(ALT, KEYPAD_1 + (int(digit) - 1) % 10)
                self.report(ALT)
            self.report()
        if text.endswith("\n"):
            self.tap(ENTER)


class PackingScanner(Scanner):
    """Puts up to four different keys into one report."""

    def type(self, text):
        group = ""
        for sign in text:
            if group and (len(group) == 4 or sign.lower() in group.lower() or sign.isupper() != group.isupper()):
                self.send(group)
                group = ""
            group += sign
        if group:
            self.send(group)

    def send(self, group):
        self.tap(*(USAGES[sign] for sign in group.lower()), modifiers=SHIFT * group.isupper())


MODELS = {
    "toggling": TogglingScanner, "following": FollowingScanner, "waiting": WaitingScanner, "alt": AltCodeScanner,
    "packing": PackingScanner,
}
