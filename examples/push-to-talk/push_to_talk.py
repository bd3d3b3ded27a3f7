#!/usr/bin/env python3
"""usage: push_to_talk.py [KEY]

A push-to-talk client, with nothing but Python's own library. Without KEY, it asks you to press the key that you want.
"""
import json
import os
import socket
import sys
import time
from collections.abc import Iterator
from typing import Any

SOCKET = os.environ.get("KEYBUS_SOCKET", "/run/keybus/io.keybus.Service")
NOTICES = {
    "background": "Another user is in front, so the key is off.",
    "foreground": "You are in front again.",
}


class Microphone:
    """Your application's own code goes here."""

    def __init__(self) -> None:
        self.is_open = False

    def set(self, is_open: bool) -> None:
        if is_open != self.is_open:
            self.is_open = is_open
            print("Microphone on" if is_open else "Microphone off", flush=True)


def watch(*chords: str) -> Iterator[dict[str, Any]]:
    """Gives the replies to WatchChords, until the service stops."""
    parameters = {"chords": chords, "inFront": True, "notices": True}
    call = {"method": "io.keybus.Service.WatchChords", "parameters": parameters, "more": True}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(SOCKET)
        connection.sendall(json.dumps(call).encode() + b"\0")
        unread = b""
        while data := connection.recv(65536):
            *messages, unread = (unread + data).split(b"\0")
            for reply in map(json.loads, messages):
                if "error" in reply:
                    # The service words the refusal. It names the grant that is lacking, and the command that gives it.
                    sys.exit(reply["parameters"].get("message", reply["error"]))
                yield reply["parameters"]


def learn_key() -> str | None:
    """Gives None if the service stops first."""
    for reply in watch("*"):
        if not reply:
            print("Press the key or the button that you want to talk with.", flush=True)
        elif "fired" in reply:
            return str(reply["fired"]["chord"])
    return None


def talk(key: str, microphone: Microphone) -> None:
    # With any+, the key works while Shift or Ctrl is held too, as it often is in a game.
    press, release = f"any+{key}", f"any+{key}:up"
    held: set[int] = set()
    for reply in watch(press, release):
        if not reply:
            print(f"Hold {key} to talk.", flush=True)
        elif fired := reply.get("fired"):
            # Two devices may have the key, and each press has its own release.
            held = held | {fired["device"]} if fired["chord"] == press else held - {fired["device"]}
            microphone.set(bool(held))
        elif notice := NOTICES.get(reply.get("event", {}).get("kind")):
            print(notice, flush=True)


def main() -> None:
    key = sys.argv[1] if len(sys.argv) > 1 else None
    microphone = Microphone()
    is_waiting = False
    while True:
        try:
            key = key or learn_key()
            if key:
                talk(key, microphone)
            is_waiting = False
        except PermissionError:
            sys.exit("You are not in group keybus. Run 'sudo usermod -aG keybus YOUR-NAME', and log in again.")
        except (FileNotFoundError, ConnectionError):
            if not is_waiting:
                print(f"Waiting for the service at {SOCKET}.", flush=True)
            is_waiting = True
        except KeyboardInterrupt:
            return
        finally:
            # A service that has crashed can't send the release.
            microphone.set(False)
        time.sleep(0.5)


if __name__ == "__main__":
    main()
