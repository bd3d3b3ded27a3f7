import asyncio
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import keybus
import keybus.aio
import pytest


@pytest.fixture
def start(keyboard):
    with ThreadPoolExecutor() as pool:
        yield pool.submit
        keyboard.close()


def test_an_alert_is_drawn_and_answered(api, keyboard, start):
    states = []
    answer = start(api.alert, "Print?", buttons=("No", "Print"), cancel=0, on_change=states.append)
    assert keyboard.alert().buttons == ["No", "Print"]
    keyboard.press("tab", "enter")
    assert answer.result(10) == keybus.Answer(index=0, button="No", reason="enter")
    assert [state.focus for state in states] == [1, 0]
    with pytest.raises(TypeError, match="button"):
        bool(answer.result())


def test_a_secret_is_in_the_answer_alone(api, keyboard, start):
    states = []
    answer = start(api.prompt, "PIN", field="secret", on_change=states.append)
    keyboard.alert()
    keyboard.type("s3Cret\n")
    assert answer.result(10).text == "s3Cret"
    assert states[-1].length == 6 and "s3C" not in repr([states, answer.result()])


def test_a_timeout_is_an_answer(api, keyboard, start):
    answer = start(api.alert, "Still there?", timeout=30)
    keyboard.alert()
    keyboard.wait(30)
    assert (answer.result(10).reason, answer.result().button) == ("timeout", None)


def test_a_restart_is_an_error_and_nothing_is_asked_again(api, keyboard, start):
    answer = start(api.alert, "Sure?")
    keyboard.alert()
    keyboard.restart()
    assert isinstance(answer.exception(10), keybus.Unavailable)
    assert keyboard.top() is None


def test_another_program_draws_and_dismisses(api, keyboard, start):
    tops = api.alerts(timeout=10)
    assert next(tops) is None
    answer = start(keybus.prompt, "Name")
    shown = next(tops)
    api.edit(shown.id, append="Zoëx")
    api.edit(shown.id, erase=1)
    api.dismiss(shown.id, button="OK")
    assert (shown.title, answer.result(10).text) == ("Name", "Zoë")
    with pytest.raises(keybus.NoSuchAlert):
        api.dismiss(shown.id)


def test_a_failing_callback_withdraws_the_alert(api, keyboard):
    with pytest.raises(ZeroDivisionError):
        api.alert("Sure?", on_change=lambda _: 1 / 0)
    assert keyboard.top() is None


def test_a_cancelled_task_withdraws_its_alert(keyboard):
    async def main():
        task = asyncio.create_task(keybus.aio.alert("Sure?"))
        await asyncio.to_thread(keyboard.alert)
        task.cancel()
        await asyncio.wait([task])
        assert keyboard.top() is None

    asyncio.run(main())


@pytest.mark.parametrize("call, step", [("keybus.alert('Sure?')", "alert"), ("list(keybus.lines())", "listener")])
def test_ctrl_c_ends_a_call_in_a_program_that_goes_on(keyboard, until, call, step):
    program = f"""
import keybus, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    {call}
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        getattr(keyboard, step)()
        until(lambda: ") S " in Path(f"/proc/{child.pid}/stat").read_text())
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == b"interrupted\n"
        assert keyboard.top() is None and keybus.status().listeners == []
