"""usage: dbus_tour.py KEYBUS. Serves the test keyboard on a bus of its own, and prints what each method gives."""
import os
import re
import subprocess
import sys
import tempfile
import threading

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

keybus = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")
signals = []


def call(member, signature=None, *arguments):
    bus.send(new_method_call(keybus, member, signature, arguments))
    while (message := bus.receive(timeout=30)).header.message_type == MessageType.signal:
        signals.append(message)
    return message.header.fields.get(HeaderFields.error_name) or message.body


def signal(member, accepts=lambda *body: True):
    while True:
        for message in signals:
            if message.header.fields[HeaderFields.member] == member and accepts(*message.body):
                del signals[: signals.index(message) + 1]
                return message.body
        signals.append(bus.receive(timeout=30))


def send(*step):
    return subprocess.Popen([sys.argv[1], "send", "--socket", folder + "/socket", *step], stdout=subprocess.DEVNULL)


daemon = subprocess.Popen(["dbus-daemon", "--session", "--print-address"], stdout=subprocess.PIPE, text=True)
address = daemon.stdout.readline().strip()
with tempfile.TemporaryDirectory() as folder:
    command = [sys.argv[1], "serve", "--socket", folder + "/socket", "--test"]
    service = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=dict(os.environ, DBUS_SYSTEM_BUS_ADDRESS=address))
    try:
        bus = open_dbus_connection(address)
        while service.poll() is None and not bus.send_and_get_reply(message_bus.NameHasOwner(keybus.bus_name)).body[0]:
            pass
        description = bus.send_and_get_reply(new_method_call(keybus.with_interface("org.freedesktop.DBus.Introspectable"), "Introspect"))
        print(*sorted(re.findall('<method name="(.*?)"', description.body[0].split(f'"{keybus.interface}"')[1])))
        call("WatchChords", "asa{sv}", ["f13:up", "f14", "f14:up"], {"debounce": ("d", 0.0)})
        call("WatchLines", "a{sv}", {"map": ("a{ss}", {"f8": "x"})})
        call("WatchAlerts")
        send("press", "f13", "f14:down").wait()
        send("scan", "4242").wait()
        chord, fields = signal("Chord")
        print("Chord", chord, fields["time"][0])
        text, fields = signal("Line")
        print("Line", text, fields["info"][1]["name"][1])
        call("WatchChords", "asa{sv}", ["f1"], {})
        print("Chord", signal("Chord", lambda chord, _: chord == "f14:up")[0], "at the second call")
        options = {"field": ("s", "secret"), "max": ("x", 4), "grab": ("b", True), "keys": ("a{sx}", {"f1": 0})}
        typist = threading.Thread(target=lambda: send("alert").wait() or send("type", "77\n").wait())
        typist.start()
        (answer,) = call("Present", "sa{sv}", "PIN", options)
        typist.join()
        print("TopAlert", signal("TopAlert", bool)[0]["title"][1])
        print("Present", answer["reason"][1], answer["text"][1])
        print("TopAlert", signal("TopAlert", lambda alert: not alert)[0] or "none")
        print("DismissAlert", call("DismissAlert", "xi", 1, 0))
        print("WatchChords", call("WatchChords", "asa{sv}", ["f13:sideways"], {}))
        print("GetStatus", len(call("GetStatus")[0]["listeners"][1]), len(call("FindDevices", "a{sv}", {"controls": ("b", True)})[0]))
        call("Subscribe", "a{sv}", {})
        for member, kind in [("Pause", "paused"), ("Resume", "resumed")]:
            call(member)
            print("Event", signal("Event", lambda name, *rest: name == kind)[0])
    finally:
        for process in service, daemon:
            process.terminate()
            process.wait()
