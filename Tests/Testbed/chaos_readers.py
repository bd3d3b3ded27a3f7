"""The readers of the chaos run. What each has printed is read back as items: a kind and a text."""
import pathlib
import subprocess
import threading

FOLDER = pathlib.Path("/run/chaos")
CHORDS = ["f13", "f13:up", "f14"]
BINDINGS = "".join(f"{chord} echo chord {chord}\n" for chord in CHORDS) + 'line echo "line $KEYBUS_TEXT"\n'
AS_CASHIER = ["setpriv", "--reuid", "cashier", "--regid", "cashier", "--init-groups"]
CLIENTS = {name: ["/usr/bin/python3", "Tests/Clients/reader.py", name] for name in ["varlink", "dbus", "bridge"]}
CLIENTS["swift"] = [".build/tests/debug/KeybusSwiftReader"]


class Reader:
    def __init__(self, name, subjects, command, takes_cursor=False):
        self.name = name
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
            words = AS_CASHIER + self.command + [self.cursor] * self.takes_cursor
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
        """The commands print bare texts, and warn in sentences."""
        if text.startswith("keybus: "):
            return "drop" if " dropped, " in text else "notice", "lost" if " lost" in text or " missing" in text else text
        if text == "killed" or self.name not in ["lines", "wait"]:
            return text.partition(" ")[::2]
        return "line" if self.name == "lines" else "chord", text


def start_readers():
    FOLDER.mkdir()
    FOLDER.chmod(0o777)
    (FOLDER / "bindings").write_text(BINDINGS)
    return [
        Reader("lines", ["line"], ["keybus", "lines", "--cursor-file", str(FOLDER / "cursor")]),
        Reader("wait", ["chord"], ["keybus", "wait", "--follow", *CHORDS]),
        Reader("run", ["line", "chord"], ["keybus", "run", str(FOLDER / "bindings")]),
        *(Reader(name + " lines", ["line"], [*client, "lines"], takes_cursor=True) for name, client in CLIENTS.items()),
        *(Reader(name + " chords", ["chord"], [*client, "chords", *CHORDS]) for name, client in CLIENTS.items()),
    ]


def start_witness():
    """A reader that no fault touches."""
    return Reader("witness", ["line"], [*CLIENTS["varlink"], "lines"], takes_cursor=True)
