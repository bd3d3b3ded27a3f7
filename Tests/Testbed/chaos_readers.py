"""The readers of the chaos run. What each has printed is read back as items: a kind and a text."""
import pathlib
import re
import subprocess
import threading

from chaos_models import KEYBOARD

FOLDER = pathlib.Path("/run/chaos")
CHORDS = ["f13", "f13:up", "f14"]
BINDINGS = "".join(f"{chord} echo chord {chord}\n" for chord in CHORDS) + 'line echo "line $KEYBUS_TEXT"\n'
CLIENTS = {name: ["/usr/bin/python3", "Tests/Clients/reader.py", name] for name in ["varlink", "dbus", "bridge"]}
CLIENTS["swift"] = [".build/tests/debug/KeybusSwiftReader"]
PLAIN_CLIENTS = ["varlink", "swift"]
BARE_OUTPUT = {("keybus", "lines"): "line", ("keybus", "wait"): "chord"}


class Reader:
    """The cashier sees the scanners' typing alone, and the manager sees all."""

    def __init__(self, name, subjects, command, takes_cursor=False, user="cashier"):
        self.name = name
        self.user = user
        self.subjects = subjects
        self.command = command
        self.takes_cursor = takes_cursor
        self.cursor = ""
        self.items = []
        self.log = FOLDER / (name.replace(" ", "-") + ".log")
        self.offset = 0
        # Several faults may pick the same reader at once.
        self.lock = threading.RLock()
        self.start()

    def start(self):
        with self.log.open("a") as log:
            words = ["setpriv", "--reuid", self.user, "--regid", self.user, "--init-groups", *self.command]
            words += [self.cursor] * self.takes_cursor
            self.process = subprocess.Popen(words, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()
        with self.log.open("a") as log:
            log.write("killed\n")
        self.read()

    def read(self):
        with self.lock, self.log.open("rb") as log:
            log.seek(self.offset)
            *rows, rest = log.read().split(b"\n")
            self.offset = log.tell() - len(rest)
            for row in rows:
                text, _, cursor = row.decode().partition("\t")
                self.cursor = cursor or self.cursor
                self.items.append(self.item(text))
            return self.items

    def item(self, text):
        """The commands print bare texts, and they and the libraries warn in sentences."""
        if text.startswith("keybus: "):
            if re.search(r"\bdropped\b", text):
                return "drop", text
            return "notice", "lost" if " lost" in text or " missing" in text else text
        kind = BARE_OUTPUT.get(tuple(self.command[:2]))
        return (kind, text) if kind and text != "killed" else text.partition(" ")[::2]


def start_readers():
    FOLDER.mkdir()
    FOLDER.chmod(0o777)
    (FOLDER / "bindings").write_text(BINDINGS)
    return [
        Reader("lines", ["line"], ["keybus", "lines", "--cursor-file", str(FOLDER / "cursor")]),
        Reader("wait", ["chord"], ["keybus", "wait", "--follow", *CHORDS]),
        Reader("run", ["line", "chord"], ["keybus", "run", str(FOLDER / "bindings")], user="manager"),
        Reader("plain lines", ["line"], ["keybus", "lines"], user="manager"),
        Reader("plain python", ["line"], ["/usr/bin/python3", "-B", "Tests/Clients/python_reader.py"], user="manager"),
        *(Reader("plain " + name, ["line"], [*CLIENTS[name], "lines", "--plain"], user="manager") for name in PLAIN_CLIENTS),
        *(Reader(name + " lines", ["line"], [*client, "lines"], takes_cursor=True) for name, client in CLIENTS.items()),
        *(Reader(name + " chords", ["chord"], [*client, "chords", *CHORDS]) for name, client in CLIENTS.items()),
    ]


def start_eavesdropper():
    """A reader that names the shared keyboard. It shows that the passwords are there to be had."""
    return Reader("eavesdropper", [], ["keybus", "lines", "--device", KEYBOARD], user="manager")


def start_witness():
    """A reader that no fault touches."""
    return Reader("witness", ["line"], [*CLIENTS["varlink"], "lines"], takes_cursor=True)
