"""Prints the functions that the service calls as it starts and serves each kind of client.

The kernel maps code in blocks of 64 KiB, so a few calls that are spread over the executable make nearly all of it resident.
`make order` saves this list behind that of hot_functions.py, and the linker then puts the functions together. It needs x86-64.
"""
import ctypes
import os
import pathlib
import signal
import struct
import subprocess
import tempfile
import threading
import time

from hot_functions import PTRACE_GETREGS, RIP, functions, libc
from pipe_keyboards import pipe_keyboards
from rig import KEY_A, KEY_ENTER, KEYBUS, dial

PTRACE_TRACEME, PTRACE_CONT, PTRACE_SETREGS = 0, 7, 13
BREAKPOINT = b"\xcc"
BUS_CALL = "busctl call io.keybus.Service1 /io/keybus/Service1 io.keybus.Service1"
SETTINGS = {"grants": "root rightalt grab\n", "filter": "block shortcuts\nallow ctrl+a\n", "bindings": "f1 :\nline :\n"}
CLIENTS = [
    "{keybus} monitor --controls", "{keybus} wait --follow a a:up any+f13 f1:1s f1:double", "{keybus} run {folder}/bindings",
    "{keybus} lines --accept gtin --accept 'a*' --cursor-file {folder}/cursor", "{keybus} alert Sure? --timeout 5",
    "{keybus} status", "{keybus} list --all", "{keybus} reload", BUS_CALL + " GetStatus",
    "/usr/bin/python3 Tests/Clients/reader.py dbus lines", "/usr/bin/python3 Tests/Clients/reader.py dbus chords a",
]


def use(service, folder, keyboard):
    dial(folder + "/socket").close()
    commands = ["exec " + command.format(keybus=KEYBUS, folder=folder) for command in CLIENTS]
    clients = [subprocess.Popen(each, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for each in commands]
    for _ in range(4):
        time.sleep(1)
        for code in *[KEY_A] * 5, KEY_ENTER:
            os.write(keyboard, b"".join(struct.pack("16xHHi24x", 1, code, value) for value in (1, 0)))
    for client in clients:
        client.terminate()
        client.wait()
    time.sleep(0.5)
    os.kill(service.pid, signal.SIGKILL)


def first_calls(pid, names):
    """Puts a breakpoint on each function, and takes it away at the function's first call."""
    os.waitpid(pid, 0)
    base = int(pathlib.Path(f"/proc/{pid}/maps").read_text().split("-")[0], 16)
    memory = os.open(f"/proc/{pid}/mem", os.O_RDWR)
    replaced = {base + start: os.pread(memory, 1, base + start) for start in names}
    for address in replaced:
        os.pwrite(memory, BREAKPOINT, address)
    registers = (ctypes.c_ulong * 27)()
    libc.ptrace(PTRACE_CONT, pid, None, None)
    while os.WIFSTOPPED(status := os.waitpid(pid, 0)[1]):
        number = os.WSTOPSIG(status)
        if number == signal.SIGTRAP:
            libc.ptrace(PTRACE_GETREGS, pid, None, registers)
            registers[RIP] -= 1
            os.pwrite(memory, replaced[registers[RIP]], registers[RIP])
            libc.ptrace(PTRACE_SETREGS, pid, None, registers)
            yield names[registers[RIP] - base]
        libc.ptrace(PTRACE_CONT, pid, None, None if number == signal.SIGTRAP else number)


def main(folder, keyboard, pipes):
    for name, text in SETTINGS.items():
        pathlib.Path(folder, name).write_text(text)
    bus = subprocess.Popen(["dbus-daemon", "--session", "--print-address"], stdout=subprocess.PIPE, text=True)
    os.environ.update(DBUS_SYSTEM_BUS_ADDRESS=bus.stdout.readline().strip(), KEYBUS_SOCKET=folder + "/socket")
    service = subprocess.Popen(
        [KEYBUS, "serve", "--dedicated", "*", "--grants", folder + "/grants", "--filter", folder + "/filter"],
        env={**os.environ, **pipes}, preexec_fn=lambda: libc.ptrace(PTRACE_TRACEME, 0, None, None))
    threading.Thread(target=use, args=[service, folder, keyboard], daemon=True).start()
    used = list(first_calls(service.pid, dict(functions())))
    bus.terminate()
    print(*sorted(used), sep="\n")


with tempfile.TemporaryDirectory() as scratch, pipe_keyboards(1) as keyboards:
    main(scratch, *keyboards)
