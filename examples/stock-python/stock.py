#!/usr/bin/env python3
"""A stock terminal. A scan counts one more of an item, an unknown item can be added, and F1 undoes the last scan."""
import contextlib
import sys
from collections.abc import Callable, Iterable

import keybus


class Terminal:
    def __init__(self, say: Callable[[str], object]) -> None:
        self.say: Callable[[str], object] = say
        self.stock: dict[str, int] = {"4006381333931": 12, "5000112637922": 3}
        # Each scanned code, with its count before that scan. An item that was unknown has none.
        self.history: list[tuple[str, int | None]] = []

    def run(self, inputs: Iterable[keybus.Fired | keybus.Line | keybus.Dropped]) -> None:
        for item in inputs:
            match item:
                case keybus.Line(text=code):
                    self.count(code)
                case keybus.Fired():
                    self.undo()
                case keybus.Dropped():
                    self.say("Scan that again")

    def count(self, code: str) -> None:
        count = self.stock[code] + 1 if code in self.stock else self.ask_for_quantity(code)
        if count is None:
            self.say(f"{code} was not added")
            return
        self.history.append((code, self.stock.get(code)))
        self.store(code, count)

    def undo(self) -> None:
        if self.history:
            self.store(*self.history.pop())
        else:
            self.say("Nothing to undo")

    def store(self, code: str, count: int | None) -> None:
        if count is None:
            del self.stock[code]
            self.say(f"{code} was removed")
        else:
            self.stock[code] = count
            self.say(f"{code}: {count}")

    def ask_for_quantity(self, code: str) -> int | None:
        try:
            if keybus.alert("Add this item?", message=code, buttons=["No", "Add"], cancel=0, on_change=draw).button != "Add":
                return None
            text = keybus.prompt("How many?", digits=True, max=4, on_change=draw).text
        except keybus.KeybusError as error:
            print(error, file=sys.stderr)
            return None
        return int(text) if text else None


def draw(alert: keybus.Alert) -> None:
    buttons = [f"[{label}]" if index == alert.focus else label for index, label in enumerate(alert.buttons)]
    print(alert.title, "Type it again." if alert.retry else alert.text or "", *buttons, file=sys.stderr)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt), keybus.inputs(["f1"]) as inputs:
        Terminal(say=lambda text: print(text, flush=True)).run(inputs)
