import dataclasses
import inspect
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import keybus
import pytest
from keybus._blocking import ask
from keybus._objects import read_event, varlink_name
from keybus._sessions import Query
from keybus.testing import TestKeyboard

EXAMPLES = Path(__file__).parents[2] / "examples"


def declared(description, name):
    """The fields of a type, or the parameters of a method."""
    body = re.search(rf"^(?:type|method) {name} ?\((.*?)^\)", re.sub("#.*", "", description), re.M | re.S)[1]
    return set(re.findall(r"(\w+):", body))


def test_the_package_has_every_field_and_option_of_the_service(keyboard):
    query = Query("", {"interface": "io.keybus.Service"}, lambda reply: reply["description"], None)
    query.calls()[0]["method"] = "org.varlink.service.GetInterfaceDescription"
    description = ask(query)
    for kind in [each for each in vars(keybus).values() if dataclasses.is_dataclass(each) and each is not keybus.Status]:
        fields = {varlink_name(field.name) for field in dataclasses.fields(kind)} - {"cursor"}
        assert fields == declared(description, kind.__name__), kind
    replies = re.search(r"method GetStatus\(\) -> (.*?^\))", description, re.M | re.S)[1]
    assert {varlink_name(field.name) for field in dataclasses.fields(keybus.Status)} == declared(f"type S {replies}", "S")
    for method, call, more in [
        ("Subscribe", keybus.events, {}), ("WatchChords", keybus.chords, {}), ("DismissAlert", keybus.dismiss, {}),
        ("WatchLines", keybus.lines, keybus.LineOptions.__annotations__),
        ("PresentAlert", keybus.prompt, keybus.PromptOptions.__annotations__),
    ]:
        options = {varlink_name(name) for name in [*inspect.signature(call).parameters, *more]}
        assert declared(description, method) - options <= {"notices"}, method
    assert keybus.status().version == keybus.__version__


def test_a_later_services_fields_are_skipped():
    assert read_event({"kind": "down", "time": 5, "pressure": 3}) == keybus.Event("down", 5)


def test_devices_and_status(api, keyboard):
    keyboard.scan("123456")
    assert [(device.name, device.dedicated) for device in api.devices()] == [("Test keyboard", False), ("Test scanner", True)]
    assert [(figures.name, figures.lines) for figures in api.status().figures] == [("Test scanner", 1)]


@pytest.mark.keyboard(layout="de", prefix="§", map={"f8": "|"}, aim=False)
def test_the_marker_gives_the_settings(keyboard):
    with keybus.lines(timeout=10) as lines:
        keyboard.scan("§Zäh@é")
        assert next(lines).text == "Zäh@é"


def test_a_test_keyboard_says_why_it_cannot_start():
    with pytest.raises(keybus.KeybusError, match="nosuch"):
        TestKeyboard(layout="nosuch")
    with pytest.raises(keybus.Unavailable, match="PATH"):
        TestKeyboard(executable="/nowhere/keybus")


def test_a_test_keyboard_leaves_nothing_behind(monkeypatch, until):
    monkeypatch.setenv("KEYBUS_SOCKET", "/earlier")
    with TestKeyboard() as keyboard:
        assert os.environ["KEYBUS_SOCKET"] == keyboard.socket
    assert os.environ["KEYBUS_SOCKET"] == "/earlier" and not Path(keyboard.socket).parent.exists()
    program = "import os, keybus.testing; k = keybus.testing.TestKeyboard(); print(k.socket, flush=True); os._exit(0)"
    socket = Path(subprocess.check_output([sys.executable, "-c", program], text=True).strip())
    until(lambda: not socket.parent.exists())


def test_push_to_talk_learns_its_key_and_outlives_a_crash(service):
    with subprocess.Popen([sys.executable, EXAMPLES / "push-to-talk/push_to_talk.py"], stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout.readline().startswith("Press the key")
            service.send("press", "btn_side")
            assert app.stdout.readline() == "Hold btn_side to talk.\n"
            service.send("press", "shift:down", "btn_side:down")
            assert app.stdout.readline() == "Microphone on\n"
            service.kill()
            assert app.stdout.readline() == "Microphone off\n"
            service.start()
            service.send("listener")
            service.send("press", "btn_side:down")
            assert app.stdout.readline() == "Microphone on\n"
        finally:
            app.send_signal(signal.SIGTERM)
