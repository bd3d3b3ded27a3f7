"""Prints the service's signals as JSON lines, through jeepney.

subscribe  subscribes, and prints
eavesdrop  only adds a match rule; at SIGTERM it says how many signals it heard
stall      subscribes, and reads nothing until SIGUSR1; of the keys it prints only the count, in the lost event
await      subscribes to a device that is not there yet
twice      subscribes again at the first down
impostor   tells the service that every other client has left the bus
"""
import json
import signal
import sys

from jeepney import DBusAddress, HeaderFields, MatchRule, MessageType, message_bus, new_method_call, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

mode = sys.argv[1]
keybus = DBusAddress("/io/keybus/Service1", bus_name="io.keybus.Service1", interface="io.keybus.Service1")
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1, signal.SIGTERM} if mode != "subscribe" else {})
bus = open_dbus_connection("SYSTEM")


def plain(fields):
    return {name: plain(value) if kind == "a{sv}" else value for name, (kind, value) in fields.items()}


if mode == "eavesdrop":
    with bus.filter(MatchRule(interface="io.keybus.Service1"), bufsize=1000) as heard:
        bus.send_and_get_reply(message_bus.AddMatch(MatchRule(type="signal", interface="io.keybus.Service1")))
        print("listening", flush=True)
        signal.sigwait({signal.SIGTERM})
        bus.send_and_get_reply(message_bus.GetId())
        print("heard", len(heard))
    sys.exit()

if mode == "impostor":
    for name in bus.send_and_get_reply(message_bus.ListNames()).body[0]:
        news = new_signal(message_bus, "NameOwnerChanged", "sss", (name, name, ""))
        news.header.fields[HeaderFields.destination] = keybus.bus_name
        bus.send(news)
    bus.send_and_get_reply(new_method_call(keybus.with_interface("org.freedesktop.DBus.Peer"), "Ping"))
    sys.exit()

wanted = {"keys": ("as", sys.argv[2:])} if sys.argv[2:] else {}
if mode == "await":
    wanted["devices"] = ("as", ["awaited *"])
reply = bus.send_and_get_reply(new_method_call(keybus, "Subscribe", "a{sv}", (wanted,)))
if reply.header.message_type == MessageType.error:
    sys.exit(f"{reply.header.fields[HeaderFields.error_name]}: {reply.body[0]}")
if mode == "stall":
    signal.sigwait({signal.SIGUSR1})
received = 0
while True:
    message = bus.receive()
    member = message.header.fields.get(HeaderFields.member)
    if member == "Ping":
        bus.send(new_method_return(message))
    elif member == "Refused":
        print(*message.body[:2], flush=True)
    elif member == "Event":
        kind, keycode, flags, fields = message.body
        event = plain(fields)
        assert (kind, keycode, flags) == (event["kind"], event.get("usage", 0), event.get("flags", 0))
        if mode == "stall":
            if "key" in event:
                received += 1
                continue
            event["received"] = received
        print(json.dumps(event), flush=True)
        if (mode, kind) == ("twice", "down"):
            bus.send(new_method_call(keybus, "Subscribe", "a{sv}", (wanted,)))
