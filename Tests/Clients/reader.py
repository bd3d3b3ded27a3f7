"""usage: reader.py varlink|dbus|bridge chords [--plain] CHORD... | lines [CURSOR | --plain]

One reader, as the manual tells a client of that front end to write it. SwiftReader is the same for the library.
It prints a line for each item: `ready`, `chord NAME`, `line TEXT`, `drop CODE`, `notice KIND` or `refused MESSAGE`, with the
cursor behind a tab where there is one. `break` says that its connection has ended, and it then connects again.
With --plain it gives no option at all.
"""
import contextlib
import http.client
import json
import os
import socket
import sys
import time

front_end, subject, *arguments = sys.argv[1:]
method = "WatchChords" if subject == "chords" else "WatchLines"
parameters = {"notices": True, **({"chords": arguments} if subject == "chords" else {"after": "".join(arguments)})}
if arguments[:1] == ["--plain"]:
    arguments = arguments[1:]
    parameters = {"chords": arguments} if subject == "chords" else {}


def say(text, cursor=None):
    if cursor is not None:
        parameters["after"] = cursor
    os.write(1, (text + (f"\t{cursor}" if cursor is not None else "") + "\n").encode())


def show(reply):
    if "fired" in reply:
        text = "chord " + reply["fired"]["chord"]
    elif "line" in reply:
        text = "line " + reply["line"]["text"]
    elif "dropped" in reply:
        text = "drop " + reply["dropped"]["code"]
    else:
        kind = reply.get("event", {}).get("kind", "ready")
        text = "ready" if kind == "ready" else "notice " + kind
    say(text, reply.get("cursor"))


def refuse(message):
    say("refused " + message)
    sys.exit(3)


def varlink():
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ.get("KEYBUS_SOCKET", "/run/keybus/io.keybus.Service"))
        connection.sendall(json.dumps({"method": "io.keybus.Service." + method, "parameters": parameters, "more": True}).encode())
        connection.sendall(b"\0")
        unread = b""
        while data := connection.recv(65536):
            *messages, unread = (unread + data).split(b"\0")
            for reply in map(json.loads, messages):
                refuse(reply["parameters"]["message"]) if "error" in reply else show(reply["parameters"])


def dbus():
    from jeepney import DBusAddress, HeaderFields, MatchRule, MessageType, message_bus, new_method_call, new_method_return
    from jeepney.io.blocking import open_dbus_connection

    name = "io.keybus.Service1"
    service = DBusAddress("/io/keybus/Service1", bus_name=name, interface=name)
    options = {key: ("b" if value is True else "s", value) for key, value in parameters.items() if key != "chords"}
    body = ("asa{sv}", (arguments, options)) if subject == "chords" else ("a{sv}", (options,))
    owners = MatchRule(type="signal", sender="org.freedesktop.DBus", member="NameOwnerChanged")
    owners.add_arg_condition(0, name)
    with open_dbus_connection("SYSTEM", auth_timeout=60) as bus:
        bus.send_and_get_reply(message_bus.AddMatch(owners))
        bus.send(new_method_call(service, method, *body))
        while True:
            message = bus.receive()
            member = message.header.fields.get(HeaderFields.member)
            if message.header.message_type == MessageType.error:
                return refuse(message.body[0]) if message.header.fields[HeaderFields.error_name].startswith(name) else None
            if message.header.message_type == MessageType.method_return and subject == "chords":
                say("ready")
            elif member == "NameOwnerChanged" and message.body[1]:
                return
            elif member == "Ping":
                bus.send(new_method_return(message))
            elif member == "Refused":
                refuse(message.body[2])
            elif field := {"Chord": "fired", "Line": "line", "LineDropped": "dropped", "Notice": "event"}.get(member):
                fields = {key: value for key, (_, value) in message.body[-1].items()}
                show({field: fields, "cursor": fields.get("cursor")})


def bridge():
    def post(path, body):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", path, json.dumps(body), {"Origin": os.environ.get("ORIGIN", f"http://127.0.0.1:{port}")})
        return connection.getresponse()

    port, owed = int(os.environ.get("KEYBUS_WEB_PORT", "7411")), []
    try:
        for message in (json.loads(line[6:]) for line in post("/page", {}) if line.endswith(b"}\n")):
            if "page" in message:
                post("/call", {"page": message["page"], "id": 1, "method": method, "parameters": parameters}).read()
            elif "error" in message:
                return None if message["error"] == "io.keybus.Web.Unavailable" else refuse(message["message"])
            else:
                owed = message["parameters"].get("owed", [])
                show(message["parameters"])
    finally:
        # A bridge that has died can't give these, so it has sent them ahead.
        for fired in owed:
            show({"fired": fired})


while True:
    with contextlib.suppress(OSError, http.client.HTTPException):
        {"varlink": varlink, "dbus": dbus, "bridge": bridge}[front_end]()
    say("break")
    time.sleep(0.2)
