"""What busy and stalled clients cost the others."""
import contextlib
import multiprocessing
import os
import select
import statistics
import subprocess
import sys
import time

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from rig import KEY_A, KEY_ENTER, SERVE, Keyboard, call, dial, memory, read_until, running, settle

KEYBUS = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")


def join(address):
    # The broker may still be busy with what the last client left behind.
    return open_dbus_connection(address, auth_timeout=60)


def varlink_caller(ready, path, burst):
    status = call("GetStatus", more=False).encode() + b"\0"
    connections = [dial(path, "") for _ in range(60)]
    ready.set()
    while True:
        for connection in connections:
            connection.sendall(status * burst)
        for connection in connections:
            read_until(connection, b"\0", burst)


def dbus_caller(ready, address, burst):
    connections = [join(address) for _ in range(60)]
    ready.set()
    while True:
        for connection in connections:
            connection.sock.sendall(b"".join(new_method_call(KEYBUS, "ListDevices").serialise(serial=2 + n) for n in range(burst)))
        for connection in connections:
            for _ in range(burst):
                connection.receive()


def dbus_subscribers(ready, address):
    connections = [join(address) for _ in range(60)]
    for connection in connections:
        connection.send_and_get_reply(new_method_call(KEYBUS, "Subscribe", "a{sv}", ({},)))
    ready.set()
    while True:
        for reader in select.select([connection.sock for connection in connections[10:]], [], [])[0]:
            reader.recv(1 << 20)


@contextlib.contextmanager
def beside(client, *arguments):
    """Runs the client at the default priority. A figure counts only if the client lasted."""
    ready = multiprocessing.Event()
    process = multiprocessing.Process(target=lambda: (os.nice(10), client(ready, *arguments)), daemon=True)
    process.start()
    assert ready.wait(120), "the client didn't connect"
    yield
    assert process.is_alive(), "the client ended early"
    process.kill()
    process.join()


def delays(keyboard, subscriber, presses):
    times = []
    for _ in range(presses):
        start = time.perf_counter()
        keyboard.send((KEY_A, 1))
        read_until(subscriber, b'"down"')
        times.append(time.perf_counter() - start)
        keyboard.send((KEY_A, 0))
        read_until(subscriber, b'"up"')
        time.sleep(0.005)
    return statistics.median(times) * 1000


def scans(keyboard, path, count=20):
    with dial(path, call("WatchLines", devices=["load"], stall=5)) as lines:
        read_until(lines, b"\0")
        seen = b""
        for _ in range(count):
            for code in [KEY_A] * 13 + [KEY_ENTER]:
                keyboard.tap(code)
                time.sleep(0.002)
            seen += read_until(lines, b"\0")
        return f"{seen.count(b'a' * 13)} of {count}"


def load():
    keyboard = Keyboard("load")
    settle()
    bus = subprocess.Popen(["dbus-daemon", "--session", "--print-address"], stdout=subprocess.PIPE, text=True)
    address = bus.stdout.readline().strip()
    # The service has the unit's priority, and so has this process, which stands for the keyboard.
    os.nice(-10)
    with running(SERVE.replace(" --no-dbus", ""), keyboard.node, DBUS_SYSTEM_BUS_ADDRESS=address) as (service, path):
        caller = join(address)
        while not caller.send_and_get_reply(message_bus.NameHasOwner(KEYBUS.bus_name)).body[0]:
            time.sleep(0.05)

        print("Beside 60 connections that each send   key delay   whole scans")
        for name, target, place in ("Varlink", varlink_caller, path), ("D-Bus", dbus_caller, address):
            medians = []
            for burst in 1, 100:
                with beside(target, place, burst):
                    with dial(path) as subscriber:
                        read_until(subscriber, b"ready")
                        medians.append(delays(keyboard, subscriber, 200))
                        # The presses that were timed have left a line unfinished.
                        keyboard.tap(KEY_ENTER)
                        read_until(subscriber, b'"up"')
                    print(f"{burst:3} {name} calls at a time".ljust(38), f"{medians[-1]:6.2f} ms   {scans(keyboard, path)}")
            print(f"Over {name}, a busy client gives {medians[1] / medians[0]:.2f} x the delay of one that waits")

        with beside(dbus_subscribers, address), dial(path) as subscriber:
            read_until(subscriber, b"ready")
            for _ in range(400):
                keyboard.tap(KEY_A, 10)
                read_until(subscriber, b"\0", 20)
            start = time.perf_counter()
            caller.send_and_get_reply(new_method_call(KEYBUS, "ListDevices"), timeout=25)
            took = (time.perf_counter() - start) * 1000
            print(f"\nAfter 8000 events to 60 D-Bus subscribers, 10 of them stalled: a call takes {took:.0f} ms,",
                  f"a key {delays(keyboard, subscriber, 100):.2f} ms; {memory(service)}\n")
    bus.terminate()


if __name__ == "__main__":
    varlink_caller(multiprocessing.Event(), sys.argv[1], 100)
