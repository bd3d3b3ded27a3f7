"""Run these with pytest. The fixture `keyboard` comes with the package keybus."""
import queue
import threading
from collections.abc import Iterator
from pathlib import Path

import keybus
import pytest
from keybus.testing import TestKeyboard
from stock import Terminal

PENS: str = "4006381333931"
COLA: str = "5000112637922"
NEW: str = "96385074"

# The terminal gets only the rights that it has on the box.
pytestmark = pytest.mark.keyboard(member=True, grants=Path(__file__).with_name("grants"))


class Screen(queue.Queue[str]):
    def shows(self, *expected: str) -> None:
        assert tuple(self.get(timeout=10) for _ in expected) == expected


@pytest.fixture
def screen(keyboard: TestKeyboard) -> Iterator[Screen]:
    screen = Screen()
    with keybus.inputs(["f1"]) as inputs:
        threading.Thread(target=Terminal(screen.put).run, args=[inputs], daemon=True).start()
        yield screen


def test_f1_undoes_the_scan_before_it_even_while_a_question_is_open(keyboard: TestKeyboard, screen: Screen) -> None:
    keyboard.scan(NEW)
    assert keyboard.alert().message == NEW
    keyboard.scan(PENS)
    keyboard.press("f1")
    keyboard.scan(COLA)
    keyboard.press("enter")
    assert keyboard.alert().title == "How many?"
    keyboard.type("24\n")
    keyboard.press("f1", "f1", "f1")
    screen.shows(f"{NEW}: 24", f"{PENS}: 13", f"{PENS}: 12", f"{COLA}: 4", f"{COLA}: 3", f"{NEW} was removed", "Nothing to undo")


def test_esc_adds_nothing(keyboard: TestKeyboard, screen: Screen) -> None:
    keyboard.scan(NEW)
    keyboard.alert()
    keyboard.press("esc", "f1")
    screen.shows(f"{NEW} was not added", "Nothing to undo")


def test_an_unplug_in_mid_scan_counts_nothing(keyboard: TestKeyboard, screen: Screen) -> None:
    keyboard.scan(PENS[:6], end="none")
    keyboard.unplug("scanner")
    keyboard.plug("scanner")
    keyboard.scan(PENS)
    screen.shows("Scan that again", f"{PENS}: 13")


def test_an_overflow_counts_nothing(keyboard: TestKeyboard, screen: Screen) -> None:
    keyboard.overflow("scanner")
    keyboard.scan(PENS)
    screen.shows("Scan that again", f"{PENS}: 13")


def test_a_restart_ends_the_question_and_loses_no_scan(keyboard: TestKeyboard, screen: Screen) -> None:
    keyboard.scan(NEW)
    keyboard.alert()
    keyboard.restart()
    keyboard.scan(PENS)
    screen.shows(f"{NEW} was not added", f"{PENS}: 13")
    keyboard.press("f1")
    screen.shows(f"{PENS}: 12")
