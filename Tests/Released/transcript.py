"""Captures what the last release's manual promises, and holds a later build to it.

usage: transcript.py capture KEYBUS PART
       transcript.py compare KEYBUS PART [REGEX]

PART is commands, varlink, dbus, swift, browser or stored, and its transcript is promised/PART.json. REGEX narrows the
cases by their titles. $APPLICATION is the executable of Application/, and $KEYBUS_WEB is the bridge.

A transcript holds exit statuses, data on standard output, JSON fields and the results of documented calls. It holds no
sentence and no table. A later build may add fields, kinds of event, methods and flags. Nothing else may differ, except
in the cases that a file in breaks/ lists. The first line of such a file quotes the step in CHANGELOG.md, and each
further line is a case's title. No break may list a stored file. A release captures anew, and empties breaks/.
"""
import contextlib
import functools
import itertools
import json
import multiprocessing
import os
import pathlib
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import xml.etree.ElementTree

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

PROJECT = pathlib.Path(__file__).resolve().parents[2]
RELEASED = PROJECT / "Tests/Released"
APPLICATION = os.path.abspath(os.environ.get("APPLICATION", PROJECT / ".build/tests/debug/KeybusReleasedApplication"))
KEYBUS_WEB = os.path.abspath(os.environ.get("KEYBUS_WEB", PROJECT / ".build/release/keybus-web"))
# Only for a case that has failed.
PATIENCE = 30
NOBODY = 65534
# A service keeps a recording's devices for two seconds after its end, so the cases run side by side.
SHARES = 16
FAILED = "the case failed"

CODES = dict(
    esc=1, one=2, two=3, three=4, equal=13, backspace=14, tab=15, q=16, e=18, t=20, y=21, i=23, enter=28, ctrl=29, a=30,
    h=35, j=36, shift=42, c=46, rightshift=54, alt=56, space=57, caps=58, f1=59, num=69, kp5=76, kp6=77, kpenter=96,
    rightctrl=97, altgr=100, left=105, right=106, volumeup=115, power=116, meta=125, f13=183, fn=464, nameless=0x2FE,
    f8=66, rightbrace=27, side=0x113)
# The type and the code of each control that has a value.
CONTROLS = dict(lid=(5, 0), dial=(2, 7))

# +key is a down, -key an up, =key a repeat, a bare key a whole press, @N a wait of N seconds and ! an overflow.
# lid:1 moves a switch, and dial:-2 turns a dial.
SCRIPTS = {
    "mixed": "+shift h -shift i +a =a =a -a +ctrl c +alt t -alt -ctrl f13 volumeup enter",
    "flags": "caps a caps num kp5 num +rightshift +rightctrl +meta a -meta -rightctrl -rightshift +fn f1 -fn nameless",
    "accents": "y equal e +altgr q -altgr +shift two -shift caps a enter",
    "lossy": "+shift +a ! h -shift +enter",
    "scans": "one two three enter +shift a -shift h backspace i kpenter y +ctrl j -ctrl one two",
    "altcode": "+alt kp6 kp5 -alt one enter",
    "gaps": "one two @3 three @3 a enter",
    "holds": "power @1 +power @3 -power @1 +ctrl t -ctrl +ctrl +shift t -shift -ctrl",
    "enter": "enter",
    "esc": "esc",
    "tab": "tab enter",
    "moves": "left left right +shift tab -shift kpenter",
    "late": "esc @5 enter",
    "ctrlenter": "+ctrl enter -ctrl",
    "idle": "-f1 @99999 f1",
    "controls": "f1 side lid:1 dial:2 dial:-1 lid:0",
    "gestures": "f13 @1 f13 f13 @1 +ctrl +meta -meta -ctrl +volumeup =volumeup -volumeup +rightctrl f1 -rightctrl @1 +f13",
    "suffixes": "a one tab two f8 three enter +ctrl rightbrace -ctrl one tab",
    "pin": "one two backspace three enter",
    "taps": "rightctrl @1 +ctrl +meta f1 -meta -ctrl @1 +shift f13 -shift @1 +volumeup @1 -volumeup",
    "codes": "rightbrace +shift e -shift one one two enter @1 one two enter @1 one two enter @1 a enter",
    "shortcuts": "+ctrl t a -ctrl f13 h",
    "granted": "altgr h f13",
}


def evemu(script):
    lines, now = ["# EVEMU 1.3", "N: Script keyboard", "I: 0003 1209 0002 0001"], 1_000_000

    def frame(*event):
        nonlocal now
        for fields in (event, (0, 0, 0)):
            lines.append("E: %d.%06d %04x %04x %04d" % (*divmod(now, 1_000_000), *fields))
        now += 40_000

    for word in script.split():
        if word[0] == "@":
            now += int(word[1:]) * 1_000_000
        elif word == "!":
            frame(0, 3, 0)
        elif ":" in word:
            frame(*CONTROLS[word.split(":")[0]], int(word.split(":")[1]))
        else:
            for value in {"+": [1], "-": [0], "=": [2]}.get(word[0], [1, 0]):
                frame(1, CODES[word.lstrip("+-=")], value)
    return "\n".join(lines) + "\n"


def until(probe):
    deadline = time.monotonic() + PATIENCE
    while not probe():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.005)


@contextlib.contextmanager
def running(*words, **options):
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def service(recording, *flags, **variables):
    def listens():
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex("socket") == 0

    pathlib.Path("socket").unlink(missing_ok=True)
    with running("keybus", "serve", "--replay", recording, "--speed", "50", *flags, env=os.environ | variables):
        until(listens)
        # A case then checks the service's own rules for another user, and not the file's mode.
        os.chmod("socket", 0o666)
        yield


class NeedsRoot(Exception):
    pass


@contextlib.contextmanager
def another_user():
    if os.geteuid() != 0:
        raise NeedsRoot
    groups, group = os.getgroups(), os.getegid()
    os.setgroups([]), os.setegid(NOBODY), os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0), os.setegid(group), os.setgroups(groups)


# Commands

COMMANDS = [
    *(f"replay {file} {form}" for file in ["mixed", "flags", "lossy"] for form in ["--json", "--raw"]),
    *(f"monitor --replay mixed {flags} --json" for flags in [
        "--key KEY_ENTER --key F13", "--key 0x1e --kind repeat", "--key ctrl+alt+t", "--kind down --kind up --key a",
        "--count 3", "--device 1209:0002 --count 1", "--device 'No such*'"]),
    *(f"replay accents --json --kind down {flags}" for flags in [
        "--layout de", "--layout de --variant nodeadkeys", "--options ctrl:nocaps"]),
    "replay - --json <enter", "replay esc enter --json", "replay enter --json --speed 100", "replay enter >/dev/null",
    "replay two-devices.yml --json --device 'Let*'", "replay missing", "replay - <<<'no recording'",
    "replay enter --layout nowhere", "replay typing.evemu --json --scan-codes --count 3",
    *(f"replay controls {flags}" for flags in ["--json", "--controls --json", "--controls --raw", "--key sw_lid --json"]),
    *(f"alert Sure? --replay {flags}" for flags in ["enter", "esc", "enter --cancel No --button Yes"]),
    *(f"alert Sure? --json --replay {flags}" for flags in [
        "enter", "esc", "tab", "ctrlenter", "lossy", "esc --button A --button B", "enter --grab",
        "moves --button A --button B --button C --message Why", "enter --button A --button B --default A",
        "esc --button A --button B --cancel B", "late --arm 2", "late --arm 1 --timeout 2", "enter --device Other",
        "enter --button A --button B --destructive B", "controls --button A --button B --key btn_side=A"]),
    "prompt PIN --replay pin", "prompt PIN --replay pin --secret --digits --max 6 --json", "prompt PIN --replay esc",
    *(f"wait --replay holds {flags}" for flags in [
        "KEY_POWER", "power:2s", "power:5s", "Ctrl+Shift+T", "t", "--follow power power:2s", "--follow f1",
        "--follow power:2s:up power:10s:up", "ctrl+t --timeout 1", "power --device Other", "ctrl+t --in-front"]),
    *(f"wait --follow --json --replay {flags}" for flags in [
        "gestures f13 f13:up", "gestures f13 f13:double", "gestures f13:down f13:double", "gestures f13 --debounce 0.05",
        "gestures ctrl+meta ctrl+meta:up volumeup:repeat rightctrl+f1", "lossy any+a any+a:up", "holds '*'",
        "controls btn_side sw_lid:on sw_lid:off rel_dial:plus rel_dial:minus",
        "taps rightctrl:tap ctrl+meta:cancel any+f13 volumeup:every=0.25s"]),
    *(f"lines --replay {flags}" for flags in [
        "scans", "scans --json", "altcode", "gaps", "gaps --gap 1", "lossy", "accents --layout de", "codes --aim --json",
        "codes --accept '1?' --accept gtin", "codes --ignore-repeat 3"]),
    *(f"lines --replay suffixes {flags}" for flags in [
        "--end tab", "--map 'f8=\\x1d' --json", "--end none --gap 1 --map f8=- --null", "--end tab --prefix a",
        "--end tab --count 1", "--end tab --count 9", "--end tab --timeout 0.01", "--end none", "--map f8"]),
    *(f"list --json --replay {flags}" for flags in [
        "two-devices.yml --all", "two-devices.yml --device Modifiers", "controls-0.2.0.evemu --controls"]),
    "record --replay mixed --show-keycodes | keybus replay - --json",
    "record --replay controls --controls | keybus replay - --controls --json",
    "record --replay mixed | keybus replay - --json --kind down | grep -o 'KEY_[A-Z0-9]*' | sort -u",
    "record --replay enter -o written && stat -c %a written && head -1 written",
    "status --replay two-devices.yml --layout de --json", "status --replay enter --strict >/dev/null",
    "status --replay enter --device Other >/dev/null", "status >/dev/null",
    "--version >/dev/null", "--help >/dev/null", "wait --help >/dev/null",
    *(f"generate {what} | grep -c monitor >/dev/null" for what in ["man", "bash", "zsh", "fish"]),
    "frobnicate", "generate nothing", "replay", "replay enter --frobnicate", "replay enter --json --raw",
    "replay enter --key nokey", "replay enter --key power:2s", "replay enter --kind sideways", "replay enter --count x",
    "replay enter --speed -1", "monitor --replay enter --direct", "monitor --socket missing", "alert --replay enter",
    "alert Sure? --replay enter --default Missing", "alert Sure? --replay enter --timeout soon",
    "alert Sure? --socket missing", "wait --replay enter", "wait hyper+a --replay enter", "wait a:never --replay enter",
    "lines --replay scans --gap x", "pause --socket missing -- true", "serve --replay missing", "dismiss --socket missing",
    "prompt PIN --replay pin --max 2000", "alert Sure? --replay enter --grab --timeout 601", "reload --socket missing",
    "run chords.bindings --replay gestures", "run chords.bindings --replay controls", "run lines.bindings --replay scans",
    "run triggers.bindings --replay mixed", "run --check chords.bindings", "run --check bad.bindings", "run missing",
    "dedicate --replay typing.evemu --device '*' --model --optional --group till --layout de --end tab --aim"
    " | grep -o 'KEYBUS_[A-Z]*}=\"[^\"]*\"' | sort -u",
    "dedicate --replay typing.evemu --group 'a b'", "check --root missing",
]
BINDINGS = {
    "chords": "f13 echo on\nf13:up echo off $KEYBUS_VALUE\nctrl+meta echo $KEYBUS_CHORD\nrel_dial:minus echo $KEYBUS_VALUE",
    "lines": "device Other\nline echo no\ndevice Script*\nline echo $KEYBUS_TEXT $KEYBUS_DEVICE",
    "triggers": "KEY_C+KEY_LEFTCTRL 1 echo $KEYBUS_CHORD $KEYBUS_VALUE $TH_EVENT $TH_VALUE # copy",
    "bad": "f99 true",
}
# Each gets a service of its own, which plays the first word.
CLIENT_COMMANDS = [
    "mixed monitor --json --count 4", "tab alert Sure?", "idle alert Sure? --timeout 0.05", "holds wait ctrl+t",
    "idle wait a --timeout 0.05", "two-devices.yml list --json --all", "idle status --json",
    "idle status --metrics | grep -E '^keybus_(up|problems) '", "idle pause -- sh -c 'echo ran; exit 7'",
    "idle pause -- keybus status --json", "idle monitor --layout de", "gestures wait f13:up", "idle reload",
    "scans lines --device 'Script*' --count 2 --json", "pin prompt PIN", "idle dismiss", "idle dismiss 7",
    "scans lines --device 'Script*' --count 1 --cursor-file cursor && test -s cursor", "idle lines --count 1 --timeout 0.05",
]


def command(line, is_live=False):
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", "keybus " + line], stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
    if result.stdout.startswith(b"KBUS"):
        output = [result.stdout[start:start + 64].hex(" ", 4) for start in range(0, len(result.stdout), 64)]
    else:
        # The empty last item stands for the final newline.
        lines = result.stdout.decode().split("\n")
        output = [steady(json.loads(line), is_live) if line.startswith("{") else line for line in lines]
    explains = [bool(result.stderr)] if result.returncode in (2, 3) else []
    return [f"status {result.returncode}", *(f"says why: {flag}" for flag in explains), *output]


def command_cases():
    def served(recording, line):
        with service(recording):
            return command(line, is_live=True)

    for line in COMMANDS:
        yield "keybus " + line.strip(), lambda: command(line)
    for line in CLIENT_COMMANDS:
        yield "serving {}: keybus {}".format(*line.split(" ", 1)), lambda: served(*line.split(" ", 1))


# Stored files

RECORDINGS = [
    "typing.evemu", "typing.evtest", "typing.yml", "typing.raw16", "typing.raw24", "two-devices.yml", "records-v1.bin",
    "controls-v1.bin", "recorded-0.1.0.evemu", "controls-0.2.0.evemu", "masked-0.3.0.evemu", "recorded-0.4.0.evemu",
    "masked-0.4.0.evemu"]
STORED_COMMANDS = [
    *(f"replay {file} --controls --json" for file in RECORDINGS),
    "replay records-v1.bin --json --layout de", "replay shortcuts --filter filter-0.3.0 --json",
    *(f"run {file} --replay {script}" for file in ["desk-0.2.0.bindings", "desk-0.3.0.bindings"]
      for script in ["gestures", "holds", "taps", "controls", "codes"]),
]
# The folder under /etc that each kind of sample belongs in, and the name that it needs there.
PLACES = {
    "*.rules": "udev/rules.d/90-{}", "*.bindings": "keybus/{}", "grants-*": "keybus/grants.d/{}.conf", "filter-*": "keybus/filter"}


def stored_cases():
    def checked(sample, place):
        root = pathlib.Path("image-" + sample.name)
        (root / "etc" / place).parent.mkdir(parents=True)
        shutil.copy(sample, root / "etc" / place)
        (root / "etc/passwd").write_text(f"nobody:x:{NOBODY}:{NOBODY}::/:/bin/false\n")
        (root / "etc/group").write_text(f"nogroup:x:{NOBODY}:\nkeybus:x:900:nobody\ncards:x:901:\ntill:x:902:\n")
        return command(f"check --root {root}")

    def granted(file):
        shutil.copy(file, "grants")
        with service("granted", "--grants", "grants"), another_user():
            log = Varlink().send("Subscribe", {"kinds": ["down"]}, more=True).through("detached")
            return log + [Varlink().send("PresentAlert", {"title": "", "grab": True, "timeout": 0.01}).reply()["parameters"]["answer"]]

    def resumed(file):
        shutil.copy(file, "old-cursor")
        with service("codes"):
            return command("lines --device 'Script*' --cursor-file old-cursor --accept a --count 1")

    for line in STORED_COMMANDS:
        yield "keybus " + line, lambda: command(line)
    for pattern, place in PLACES.items():
        for sample in sorted(pathlib.Path(PROJECT, "Tests/Samples").glob(pattern)):
            yield f"checking {sample.name}", lambda: checked(sample, place.format(sample.name))
    for file in ["grants-0.2.0", "grants-0.3.0"]:
        yield f"serving {file}", lambda: granted(file)
    yield "going on from cursor-0.3.0", lambda: resumed("cursor-0.3.0")


# Varlink


class Varlink:
    def __init__(self):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect("socket")
        self.unread = b""

    def send(self, method, parameters=None, **flags):
        name = {0: "io.keybus.Service.", 1: "io.keybus."}.get(method.count("."), "") + method
        call = {"method": name, **({} if parameters is None else {"parameters": parameters}), **flags}
        self.socket.sendall(json.dumps(call).encode() + b"\0")
        return self

    def reply(self):
        while b"\0" not in self.unread:
            self.unread += self.socket.recv(65536) or b'"closed"\0'
        message, self.unread = self.unread.split(b"\0", 1)
        return steady(json.loads(message))

    def through(self, kind=None):
        """The replies up to an event of that kind, or up to the last."""
        replies = [self.reply()]
        while "continues" in replies[-1] and (kind is None or kind_of(replies[-1]) != kind):
            replies.append(self.reply())
        return replies


def declarations(description):
    """An interface as a set of its members' fields and values. An input may become optional."""
    found = {}
    text = re.sub(r"#.*", "", description)
    for sort, name, body in re.findall(r"^(type|method|error) (\w+)(.*?)(?=^\w|\Z)", text, re.S | re.M):
        found[f"{sort} {name}"] = True
        for side, fields in enumerate(body.split("->")):
            for field, kind in re.findall(r"(\w+)(?:: *([^\s,()]*))?", fields):
                found[f"{sort} {name} {side} {field}"] = kind.lstrip("?") if (sort, side) == ("method", 0) else kind
    return found


def describing():
    info = Varlink().send("org.varlink.service.GetInfo").reply()["parameters"]
    info["interfaces"] = dict.fromkeys(info["interfaces"], True)
    service, tools = (
        declarations(Varlink().send("org.varlink.service.GetInterfaceDescription", {"interface": name})
                     .reply()["parameters"]["description"])
        for name in ["io.keybus.Service", "io.keybus.Tools"])
    # Of the tools, the manual gives only the names and the parameters.
    return [info, service, {name: True for name in tools if re.fullmatch(r"method (?!SubscribeToTyping)\w+( 0 \w+)?", name)}]


def stacking():
    watcher, lower, upper = Varlink().send("WatchAlerts", more=True), Varlink(), Varlink()
    log = [watcher.reply()]
    log += [lower.send("PresentAlert", {"title": "Lower"}, more=True).reply(), watcher.reply()]
    log += [upper.send("PresentAlert", {"title": "Upper", "buttons": ["A", "B"]}, more=True).reply()]
    log += [lower.reply(), watcher.reply(), Varlink().send("GetStatus").reply()]
    log += [Varlink().send("DismissAlert", {"id": 2, "index": 2}).reply()]
    log += [Varlink().send("DismissAlert", {"id": 2, "index": 0}).reply(), upper.reply(), lower.reply(), watcher.reply()]
    return log + [Varlink().send("DismissAlert", {"id": 1, "index": -1}).reply(), lower.reply(), watcher.reply()]


def prompting():
    owner = Varlink().send("PresentAlert", {"title": "Name", "field": "text", "keys": {"f1": 0}}, more=True)
    log = [owner.reply(), owner.reply(), Varlink().send("WatchAlerts", more=True).reply()]
    log += [Varlink().send("DismissAlert", {"id": 1, "button": "Missing"}).reply()]
    return log + [Varlink().send("DismissAlert", {"id": 1, "button": "OK", "text": "Ada"}).reply(), owner.through()[-1]["parameters"]["answer"]]


def withdrawing():
    owner = Varlink().send("PresentAlert", {"title": "Gone"}, more=True)
    log = [owner.reply()]
    watcher = Varlink().send("WatchAlerts", more=True)
    log += [watcher.reply()]
    owner.socket.close()
    return log + [watcher.reply()]


def pausing():
    subscriber = Varlink().send("Subscribe", more=True)
    log = subscriber.through("ready")
    pause = Varlink().send("Pause", more=True)
    log += [pause.reply(), *subscriber.through("paused"), Varlink().send("GetStatus").reply()]
    pause.socket.close()
    return log + subscriber.through("resumed")


def typing_while_paused():
    pause = Varlink().send("Pause", more=True)
    return [pause.reply(), *Varlink().send("Subscribe", more=True).through("detached")]


def queueing():
    caller = Varlink().send("GetStatus", oneway=True).send("Tools.CatchUp").send("Missing").send("ListDevices")
    return [caller.reply() for _ in range(3)]


def garbling():
    caller = Varlink()
    caller.socket.sendall(b"[1\0")
    return [caller.reply()]


def dismissing_anothers():
    owner = Varlink().send("PresentAlert", {"title": "Mine"}, more=True)
    log = [owner.reply()]
    with another_user():
        return log + [Varlink().send("DismissAlert", {"id": 1, "index": 0}).reply()]


FILTERS = [
    {"keys": ["ctrl+c", "F13"]}, {"keys": [], "kinds": [], "devices": []},
    {"keys": ["a"], "kinds": ["down", "repeat"], "devices": ["Script*"]}]
BAD_FILTERS = [{"keys": ["nokey"]}, {"keys": ["power:2s"]}, {"key": ["a"]}, {"kinds": ["sideways"]}, {"keys": "a"}]
STREAMS = [
    *(("mixed", "Subscribe", wanted) for wanted in FILTERS + BAD_FILTERS + [[], {"keys": ["a"] * 1025}]),
    ("lossy", "Subscribe", {}), ("two-devices.yml", "Subscribe", {"devices": ["Mod*"], "scanCodes": True}),
    ("moves", "PresentAlert", {"title": "Pick", "message": "One", "buttons": ["A", "B", "Ç"], "cancel": 1, "focus": 0}),
    ("controls", "Subscribe", {"controls": True}),
]
NAMED = {"devices": ["Script*"]}
# These streams say nothing at a recording's end, so each has the number of replies to read.
COUNTED_STREAMS = [
    (4, "controls", "WatchChords", {"chords": ["btn_side", "btn_side:up", "sw_lid:on"]}),
    (3, "mixed", "WatchChords", {"chords": ["Ctrl+C", "f13"], "devices": ["Script*"], "debounce": 0, "inFront": True}),
    (5, "lossy", "WatchChords", {"chords": ["shift+a", "enter"], "notices": True}), (2, "holds", "WatchChords", {"chords": ["*"]}),
    (4, "scans", "WatchLines", NAMED), (2, "lossy", "WatchLines", NAMED), (2, "suffixes", "WatchLines", {"devices": ["1209:*"]}),
    (3, "suffixes", "WatchLines", {"end": ["tab"], "map": {"f8": "-"}, "prefix": "a", **NAMED}),
    (3, "codes", "WatchLines", {"aim": True, "accept": ["1*"], "ignoreRepeat": 3, **NAMED}),
    (2, "scans", "WatchLines", {"after": "", **NAMED}), (3, "scans", "WatchLines", {"notices": True, **NAMED}),
    *((1, "idle", "WatchChords", bad) for bad in [{}, {"chords": []}, {"chords": ["a:never"]}, {"chords": ["a"], "debounce": -1}]),
    *((1, "idle", "WatchLines", bad) for bad in [{"gap": 0}, {"end": ["none"]}, {"end": ["nokey"]}, {"map": {"a": 1}}, {"ends": []}]),
]
CALLS = [
    *((script, "PresentAlert", {"title": "Sure?"}) for script in ["enter", "esc", "tab"]),
    ("esc", "PresentAlert", {"title": "Sure?", "buttons": ["A"], "message": None}),
    ("enter", "PresentAlert", {"title": "Sure?", "arm": 9, "timeout": 0.1}),
    ("enter", "PresentAlert", {"title": "Sure?", "devices": ["Other"], "timeout": 0.1}),
    *(("idle", "PresentAlert", bad) for bad in [
        {}, {"title": 1}, {"title": "", "buttons": [1]}, {"title": "", "cancel": 2}, {"title": "", "focus": -1},
        {"title": "", "timeout": -1}, {"title": "", "colour": 1}, {"title": "x" * 257}, {"title": "", "buttons": ["x"] * 17},
        {"title": "", "message": "x" * 4097}]),
    *(("two-devices.yml", method, None) for method in [
        "ListDevices", "GetStatus", "Tools.FindDevices", "Tools.ListSkippedNodes", "Tools.CatchUp", "Subscribe", "WatchAlerts",
        "Pause", "Tools.Reload", "Missing", "org.example.Missing", "org.varlink.service.GetInterfaceDescription"]),
    ("two-devices.yml", "Tools.FindDevices", {"devices": ["Mod*"]}),
    ("two-devices.yml", "Tools.ListSkippedNodes", {"devices": ["Mod*"]}),
    ("idle", "Tools.FindDevices", {"devices": ["x"] * 257}), ("idle", "ListDevices", {"colour": 1}),
    ("idle", "DismissAlert", {"id": 7, "index": 0}), ("idle", "DismissAlert", {"index": 0}),
    ("idle", "org.varlink.service.GetInterfaceDescription", {"interface": "org.example"}),
    ("pin", "PresentAlert", {"title": "PIN", "field": "secret", "max": 6, "digits": True}),
    ("enter", "PresentAlert", {"title": "Sure?", "buttons": ["A", "B"], "destructive": [1], "answerer": NOBODY}),
    ("controls", "PresentAlert", {"title": "Sure?", "grab": True, "keys": {"btn_side": 0}}),
    *(("idle", "PresentAlert", {"title": "", **bad}) for bad in [
        {"field": "colour"}, {"max": 3}, {"grab": True, "timeout": 601}, {"keys": {"nokey": 0}}, {"keys": {"f1": 5}}]),
    ("controls", "ListDevices", {"controls": True}), ("idle", "DismissAlert", {"id": 1, "index": 0, "button": "OK"}),
    ("idle", "WatchChords", {"chords": ["a"]}), ("idle", "WatchLines", None),
]
PLAIN_MEMBER_STREAMS = [
    ("mixed", "Subscribe", {}), ("mixed", "Subscribe", {"keys": ["a"]}), ("mixed", "Subscribe", {"keys": ["ctrl+c"]}),
    ("mixed", "Tools.Unblock", {}), ("mixed", "WatchLines", NAMED), ("mixed", "WatchChords", {"chords": ["a"]}),
    ("mixed", "PresentAlert", {"title": "", "grab": True}), ("mixed", "PresentAlert", {"title": "", "field": "text"})]


def varlink_cases():
    def call(recording, method, parameters, user=contextlib.nullcontext, **flags):
        with service(recording), user():
            return Varlink().send(method, parameters, **flags).through("detached")

    def story(recording, tell):
        with service(recording):
            return tell()

    def first_replies(count, recording, method, parameters):
        with service(recording):
            caller = Varlink().send(method, parameters, more=True)
            return [caller.reply() for _ in range(count)]

    def title(recording, method, parameters):
        return f"{recording}: {method} {json.dumps(parameters)[:100]}"

    for case in CALLS:
        yield title(*case), lambda: call(*case)
    for case in STREAMS:
        yield title(*case) + " with more", lambda: call(*case, more=True)
    for case in PLAIN_MEMBER_STREAMS:
        yield title(*case) + " as a plain member", lambda: call(*case, user=another_user, more=True)
    for count, *case in COUNTED_STREAMS:
        yield title(*case) + " with more", lambda: first_replies(count, *case)
    for tell in [describing, prompting, stacking, withdrawing, pausing, queueing, garbling, dismissing_anothers]:
        yield tell.__name__, lambda: story("idle", tell)
    yield "typing while paused", lambda: story("mixed", typing_while_paused)


# D-Bus

KEYBUS = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")
BUS_CONFIGURATION = """<busconfig><listen>unix:path=%s/bus</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


class DBus:
    def __init__(self):
        self.connection = open_dbus_connection(f"unix:path={os.getcwd()}/bus")

    def receive(self):
        """The next reply, or signal of keybus's. A variant is its type and its value."""
        while True:
            message = self.connection.receive(timeout=PATIENCE)
            kind, fields = message.header.message_type, message.header.fields
            if kind == MessageType.error:
                return {"error": fields[HeaderFields.error_name]}
            if fields.get(HeaderFields.member) == "LineDropped":
                message.body = ("any str", *message.body[1:])
            content = {"signature": fields.get(HeaderFields.signature, ""), "body": steady(message.body)}
            if kind == MessageType.method_return:
                return {"reply": content}
            if kind == MessageType.signal and fields[HeaderFields.interface] == KEYBUS.interface:
                is_addressed = fields.get(HeaderFields.destination) == self.connection.unique_name
                return {"signal": fields[HeaderFields.member], "path": fields[HeaderFields.path], "addressed": is_addressed, **content}

    def call(self, method, signature=None, *body, to=KEYBUS):
        """All that arrives up to the reply."""
        self.connection.send(new_method_call(to, method, signature, body))
        log = [self.receive()]
        while "signal" in log[-1]:
            log.append(self.receive())
        return log

    def subscribe(self, wanted, last="detached"):
        log = self.call("Subscribe", "a{sv}", {name: ("s" if value == "a" else "as", value) for name, value in wanted.items()})
        while "error" not in log[-1] and kind_of(log[-1]) != last:
            log.append(self.receive())
        return log


def introspecting(caller):
    document = caller.call("Introspect", to=KEYBUS.with_interface("org.freedesktop.DBus.Introspectable"))[0]["reply"]["body"][0]
    return [{
        f"{interface.get('name')} {member.tag} {member.get('name')}":
            [" ".join(filter(None, map(argument.get, ["direction", "type", "name"]))) for argument in member]
        for interface in xml.etree.ElementTree.fromstring(document) for member in interface
        if interface.get("name") == KEYBUS.interface}]


def resubscribing(caller):
    return caller.subscribe({}, "ready") + caller.subscribe({"keys": ["f1"]}, "ready")


def unsubscribing(caller):
    log = caller.subscribe({}, "ready") + [Varlink().send("GetStatus").reply()] + caller.call("Unsubscribe")
    pause = Varlink().send("Pause", more=True)
    return log + [pause.reply()] + caller.call("ListDevices")


def watching(caller, count, *call):
    log = caller.call(*call)
    return log + [caller.receive() for _ in range(count)]


def pausing_and_dismissing(caller):
    log = caller.call("Pause") + caller.call("GetStatus") + caller.call("Resume") + caller.call("GetStatus")
    log += watching(caller, 1, "WatchAlerts")
    owner = Varlink().send("PresentAlert", {"title": "Sure?"}, more=True)
    log += [owner.reply(), caller.receive()]
    return log + watching(caller, 1, "DismissAlert", "xi", 1, 1) + [owner.reply()]


def calling_as_an_outsider(_):
    with another_user():
        return DBus().call("ListDevices")


BUS_CALLS = [
    ("two-devices.yml", "ListDevices"), ("idle", "Unsubscribe"), ("idle", "Missing"), ("idle", "ListDevices", "s", "x"),
    *((script, "PresentAlert", "ssasid", "Sure?", "", ["No", "Yes"], 0, 0) for script in ["enter", "esc", "tab"]),
    ("esc", "PresentAlert", "ssasid", "Sure?", "Why", ["A"], -1, 0), ("enter", "PresentAlert", "ssasid", "", "", [], -1, 0),
    ("idle", "PresentAlert", "ssasid", "Sure?", "", ["A"], -1, 0.05), ("idle", "PresentAlert", "ssasid", "", "", ["A"], 5, 0),
    ("idle", "PresentAlert", "ssasid", "", "", ["A"] * 17, -1, 0), ("idle", "PresentAlert", "s", "Sure?"),
    ("pin", "Present", "sa{sv}", "PIN", {"field": ("s", "text"), "max": ("x", 4)}), ("idle", "GetStatus"),
    ("controls", "Present", "sa{sv}", "Sure?", {"keys": ("a{sv}", {"btn_side": ("i", 0)}), "timeout": ("d", 9)}),
    ("two-devices.yml", "FindDevices", "a{sv}", {"devices": ("as", ["Mod*"])}), ("idle", "DismissAlert", "xi", 7, 0),
    ("idle", "Dismiss", "xa{sv}", 7, {"button": ("s", "OK")}),
    ("idle", "WatchChords", "asa{sv}", ["a:never"], {}), ("idle", "WatchLines", "a{sv}", {"gap": ("d", 0)}),
]
BUS_WATCHES = [
    ("controls", 3, "WatchChords", "asa{sv}", ["btn_side", "btn_side:up", "sw_lid:on"], {"debounce": ("d", 0)}),
    ("scans", 3, "WatchLines", "a{sv}", {"devices": ("as", ["Script*"]), "after": ("s", ""), "notices": ("b", True)}),
    ("suffixes", 2, "WatchLines", "a{sv}", {"devices": ("as", ["Script*"]), "end": ("as", ["tab"])}),
    ("controls", 9, "Subscribe", "a{sv}", {"controls": ("b", True)}),
]


def dbus_cases():
    def story(recording, tell):
        bus = ["dbus-daemon", "--nofork", "--config-file=bus.conf", "--print-address"]
        with running(*bus, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as daemon:
            with service(recording, DBUS_SYSTEM_BUS_ADDRESS=daemon.stdout.readline().decode().strip()):
                caller = DBus()
                until(lambda: caller.call("NameHasOwner", "s", KEYBUS.bus_name, to=message_bus)[0]["reply"]["body"][0])
                return tell(caller)

    pathlib.Path("bus.conf").write_text(BUS_CONFIGURATION % os.getcwd())
    for recording, *call in BUS_CALLS:
        yield f"{recording}: {call}", lambda: story(recording, lambda caller: caller.call(*call))
    for recording, wanted in [("lossy", {})] + [("mixed", each) for each in FILTERS[::2] + BAD_FILTERS]:
        yield f"{recording}: Subscribe {wanted}", lambda: story(recording, lambda caller: caller.subscribe(wanted))
    for recording, *watch in BUS_WATCHES:
        yield f"{recording}: {watch}", lambda: story(recording, lambda caller: watching(caller, *watch))
    for tell in [introspecting, pausing_and_dismissing, resubscribing, unsubscribing, calling_as_an_outsider]:
        yield tell.__name__, lambda: story("idle", tell)


# Swift


def swift_cases():
    def run(name):
        with service("idle"):
            words = [APPLICATION, name, os.environ["KEYBUS_SOCKET"], PROJECT / "Tests/Samples"]
            result = subprocess.run(words, stdout=subprocess.PIPE, encoding="utf-8", timeout=PATIENCE)
            return [*result.stdout.splitlines(), f"status {result.returncode}"]

    for name in "keys events chords lines alerts prompts failures service observing notifications".split():
        yield f"the application's {name}", lambda: run(name)


# The browser


def browser_cases():
    def run():
        os.environ.update(KEYBUS="keybus", KEYBUS_WEB=KEYBUS_WEB)
        sys.path.insert(0, str(PROJECT / "Tests/Browser"))
        import released_page
        return steady(released_page.tour())

    yield "the page", run


# The comparison


def steady(value, is_live=True):
    """Leaves only the type of what differs from run to run, or from release to release."""
    if isinstance(value, (list, tuple)):
        return [steady(item, is_live) for item in value]
    if not isinstance(value, dict):
        return value
    unsteady = {"version", "vendor", "url"} if "interfaces" in value else {"version", "pid", "uid", "remaining", "cursor"}
    unsteady |= {"time"} if is_live else set()
    unsteady |= {"command", "advice", "warning", "warnings", "problems", "what"}
    # An alert's message is its owner's, and an answer's reason is a code. All others are sentences.
    unsteady |= set() if "title" in value else {"message"}
    unsteady |= {"reason"} if "advice" in value else set()

    def blank(item):
        return [item[0], blank(item[1])] if isinstance(item, tuple) else f"any {type(item).__name__}"

    return {name: blank(item) if name in unsteady else steady(item, is_live) for name, item in value.items()}


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


def kind_of(item):
    # A status is no event, whatever kinds its listeners have.
    if any("listeners" in each for each in objects(item)):
        return None
    kind = next((each["kind"] for each in objects(item) if "kind" in each), None)
    return kind[1] if isinstance(kind, list) else kind


class Promise:
    KINDS = {None, "down", "up", "repeat", "attached", "detached", "ready", "lost", "paused", "resumed"}

    def __init__(self, captured):
        # A field that the release gave elsewhere is not new, as `synthetic` on a real up. The first field tells the types apart.
        self.fields = {}
        for each in filter(None, objects(list(captured.values()))):
            self.fields.setdefault(next(iter(each)), set()).update(each)

    def keeps(self, old, new):
        if type(old) is not type(new):
            return False
        if isinstance(old, list):
            return len(old) == len(new) and all(map(self.keeps, old, new))
        if isinstance(old, dict):
            known = self.fields.get(next(iter(old), None), set())
            return new.keys() & known == old.keys() and all(self.keeps(old[name], new[name]) for name in old)
        return old == new

    def breach(self, old, new):
        kinds = self.KINDS | set(map(kind_of, old))
        new = [item for item in new if kind_of(item) in kinds]
        for index in range(max(len(old), len(new))):
            if not self.keeps(old[index:index + 1], new[index:index + 1]):
                return f"item {index}\n  was {json.dumps(old[index:index + 1])}\n  is  {json.dumps(new[index:index + 1])}"


def prepare(keybus):
    os.chmod(".", 0o755)
    os.mkdir("bin")
    os.symlink(keybus, "bin/keybus")
    for name, script in SCRIPTS.items():
        pathlib.Path(name).write_text(evemu(script))
    for name, text in BINDINGS.items():
        pathlib.Path(name + ".bindings").write_text(text)
    for sample in pathlib.Path(PROJECT, "Tests/Samples").iterdir():
        os.symlink(sample, sample.name)
    path = f"{os.getcwd()}/bin:{os.environ['PATH']}"
    os.environ.clear()
    os.environ.update(PATH=path, HOME=os.getcwd(), LC_ALL="C.UTF-8", KEYBUS_SOCKET=os.getcwd() + "/socket")


def run_share(part, keybus, titles, share):
    """Each case's number, title and items. The items are None for a case that this user can't run."""
    results = []
    with tempfile.TemporaryDirectory(prefix="keybus-released-") as folder:
        os.chdir(folder)
        prepare(keybus)
        cases = {"commands": command_cases, "varlink": varlink_cases, "dbus": dbus_cases, "swift": swift_cases,
                 "browser": browser_cases, "stored": stored_cases}[part]()
        wanted = (case for case in cases if titles is None or case[0] in titles)
        for number, (title, run) in itertools.islice(enumerate(wanted), share, None, SHARES):
            try:
                results.append((number, title, run()))
            except NeedsRoot:
                results.append((number, title, None))
            except (OSError, LookupError, ValueError, subprocess.TimeoutExpired) as error:
                results.append((number, title, [FAILED, repr(error)]))
    return results


def run_all(part, keybus, titles=None):
    shares = min(SHARES, len(titles)) if titles else SHARES
    with multiprocessing.Pool(shares, maxtasksperchild=1) as pool:
        results = pool.map(functools.partial(run_share, part, keybus, titles), range(shares), chunksize=1)
    return {title: items for _, title, items in sorted(itertools.chain(*results))}


def capture(keybus, part):
    entries, again = [], run_all(part, keybus)
    for title, items in run_all(part, keybus).items():
        if items is None or FAILED in items or items != again[title]:
            sys.exit(f"{title}: needs root, fails, or differs between two runs: {items}")
        lines = ",\n".join("  " + json.dumps(item, ensure_ascii=False) for item in items)
        entries.append(f"{json.dumps(title)}: [\n{lines}]")
    (RELEASED / f"promised/{part}.json").write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")


def promised(part):
    return json.loads((RELEASED / f"promised/{part}.json").read_text(encoding="utf-8"))


def broken_titles():
    changelog = " ".join((PROJECT / "CHANGELOG.md").read_text(encoding="utf-8").split())
    breakable = {title for part in ["commands", "varlink", "dbus", "swift", "browser"] for title in promised(part)}
    broken = set()
    for file in sorted(RELEASED.glob("breaks/*")):
        quote, *titles = [line.strip() for line in file.read_text(encoding="utf-8").splitlines() if line.strip()] or [""]
        if not titles or quote not in changelog:
            sys.exit(f"{file}: its first line must quote the break's step in CHANGELOG.md, and the titles of cases must follow")
        if unknown := set(titles) - breakable:
            sys.exit(f"{file}: no case that a break may change has the title {min(unknown)}")
        broken.update(titles)
    return broken


def compare(keybus, part, pattern=""):
    captured, broken = promised(part), broken_titles()
    titles = [title for title in captured if title not in broken and re.search(pattern, title)]
    if not titles:
        sys.exit("No case is left to compare.")
    promise, found, breaches = Promise(captured), run_all(part, keybus, titles), []
    for title in titles:
        new = found.get(title, [FAILED, "the case is gone"])
        if new is None:
            print(f"{title}: skipped, since it needs root")
        elif breach := new[1] if FAILED in new else promise.breach(captured[title], new):
            breaches.append(f"{title}\n  {breach}")
    if breaches:
        sys.exit("\n".join(breaches) + f"\n{len(breaches)} of {len(titles)} cases differ from the release")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    {"capture": capture, "compare": compare}[sys.argv[1]](os.path.abspath(sys.argv[2]), *sys.argv[3:])
