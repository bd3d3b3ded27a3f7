#!/usr/bin/env python3
"""usage: push_to_talk.py [KEY]

A push-to-talk client. Without KEY, it asks you to press the key that you want.
"""
import sys

import keybus

NOTICES: dict[str, str] = {
    "background": "Another user is in front, so the key is off.",
    "foreground": "You are in front again.",
}


class Microphone:
    """Your application's own code goes here."""

    def __init__(self) -> None:
        self.is_open: bool = False

    def set(self, is_open: bool) -> None:
        if is_open != self.is_open:
            self.is_open = is_open
            print("Microphone on" if is_open else "Microphone off", flush=True)


def learn_key() -> str:
    with keybus.chords(["*"]) as presses:
        print("Press the key or the button that you want to talk with.", flush=True)
        return next(presses).chord


def show(notice: keybus.Event) -> None:
    if notice.kind in NOTICES:
        print(NOTICES[notice.kind], flush=True)


def talk(key: str, microphone: Microphone) -> None:
    # With any+, the key works while Shift or Ctrl is held too, as it often is in a game.
    press, release = f"any+{key}", f"any+{key}:up"
    held: set[int] = set()
    with keybus.chords([press, release], on_notice=show) as chords:
        print(f"Hold {key} to talk.", flush=True)
        for fired in chords:
            # Two devices may have the key, and each press has its own release.
            held = held | {fired.device} if fired.chord == press else held - {fired.device}
            microphone.set(bool(held))


def main() -> None:
    microphone = Microphone()
    try:
        talk(sys.argv[1] if len(sys.argv) > 1 else learn_key(), microphone)
    except keybus.KeybusError as error:
        # A refusal names the grant that is lacking, and the command that gives it.
        sys.exit(error.message)
    except KeyboardInterrupt:
        pass
    finally:
        microphone.set(False)


if __name__ == "__main__":
    main()
