"""What busy and stalled clients cost the others."""
import multiprocessing
import os
import select
import statistics
import subprocess
import time

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from rig import KEY_A, KEY_ENTER, SERVE, Keyboard, call, dial, memory, read_until, running, settle

KEYBUS = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")


def varlink_caller(path, burst):
    status = call("GetStatus", more=False).encode() + b"\0"
    connections = [dial(path, "") for _ in range(60)]
    while True:
        for connection in connections:
            connection.sendall(status * burst)
        for connection in connections:
            read_until(connection, b"\0", burst)


def dbus_caller(address, burst):
    connections = [open_dbus_connection(address) for _ in range(60)]
    while True:
        for connection in connections:
            connection.sock.sendall(b"".join(new_method_call(KEYBUS, "ListDevices").serialise(serial=2 + n) for n in range(burst)))
        for connection in connections:
            for _ in range(burst):
                connection.receive()


def dbus_subscribers(address, ready):
    connections = [open_dbus_connection(address) for _ in range(60)]
    for connection in connections:
        connection.send_and_get_reply(new_method_call(KEYBUS, "Subscribe", "a{sv}", ({},)))
    ready.set()
    while True:
        for reader in select.select([connection.sock for connection in connections[10:]], [], [])[0]:
            reader.recv(1 << 20)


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
    with dial(path, call("WatchLines")) as lines:
        read_until(lines, b"\0")
        keyboard.tap(KEY_ENTER)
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
        caller = open_dbus_connection(address)
        while not caller.send_and_get_reply(message_bus.NameHasOwner(KEYBUS.bus_name)).body[0]:
            time.sleep(0.05)

        def beside(target, *arguments):
            process = multiprocessing.Process(target=lambda: (os.nice(10), target(*arguments)))
            process.start()
            return process

        print("Beside 60 connections that each send   key delay   whole scans")
        for name, target, place in ("Varlink", varlink_caller, path), ("D-Bus", dbus_caller, address):
            medians = []
            for burst in 1, 100:
                client = beside(target, place, burst)
                while len(os.listdir(f"/proc/{client.pid}/fd")) < 60:
                    time.sleep(0.05)
                with dial(path) as subscriber:
                    read_until(subscriber, b"ready")
                    medians.append(delays(keyboard, subscriber, 200))
                print(f"{burst:3} {name} calls at a time".ljust(38), f"{medians[-1]:6.2f} ms   {scans(keyboard, path)}")
                client.kill()
                client.join()
            print(f"Over {name}, a busy client gives {medians[1] / medians[0]:.2f} x the delay of one that waits")

        ready = multiprocessing.Event()
        client = beside(dbus_subscribers, address, ready)
        ready.wait()
        with dial(path) as subscriber:
            read_until(subscriber, b"ready")
            for _ in range(400):
                keyboard.tap(KEY_A, 10)
                read_until(subscriber, b"\0", 20)
            start = time.perf_counter()
            caller.send_and_get_reply(new_method_call(KEYBUS, "ListDevices"), timeout=25)
            took = (time.perf_counter() - start) * 1000
            print(f"\nAfter 8000 events to 60 D-Bus subscribers, 10 of them stalled: a call takes {took:.0f} ms,",
                  f"a key {delays(keyboard, subscriber, 100):.2f} ms; {memory(service)}\n")
        client.kill()
    bus.terminate()
