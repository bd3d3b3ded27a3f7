import asyncio
import itertools
import json
import socket
import threading

import keybus
import keybus.aio
import pytest

LOST = {"event": {"kind": "lost", "time": 1}}
FIRED = {"fired": {"chord": "f13", "time": 2, "device": 1}}


def take(stream, count):
    return list(itertools.islice(stream, count))


def test_a_line_has_its_device_and_a_cursor_that_goes_on_behind_it(api, keyboard):
    lines = api.lines(timeout=10)
    for text in ["Ab-1", "two", "three"]:
        keyboard.scan(text)
    first = next(lines)
    lines.close()
    assert (first.text, first.info.name, first.info.dedicated) == ("Ab-1", "Test scanner", True)
    assert list(lines) == []
    assert [line.text for line in take(api.lines(after=first.cursor, timeout=10), 2)] == ["two", "three"]


def test_options_have_varlinks_names_in_snake_case(api, keyboard):
    lines = api.lines(devices="Test scanner", ignore_repeat=5, end=("tab",), map={"f8": "|"}, timeout=10)
    for text in ["same", "same", "other"]:
        keyboard.scan(text, end="tab")
    assert [line.text for line in take(lines, 2)] == ["same", "other"]


def test_a_restart_loses_no_scan_and_doubles_none(api, keyboard, caplog):
    lines = api.lines(timeout=10)
    for number in range(3):
        keyboard.scan(f"before{number}")
        keyboard.restart()
        keyboard.scan(f"after{number}")
        assert [line.text for line in take(lines, 2)] == [f"before{number}", f"after{number}"]
    assert caplog.messages == []


def test_a_service_that_has_lost_its_history_is_a_drop(api, service):
    drops = []
    lines = api.lines(on_drop=lambda drop: (drops.append(drop.code), lines.close()), timeout=10)
    service.kill()
    service.start()
    assert (list(lines), drops) == ([], ["missed"])


def test_drops_and_losses_are_warnings(api, keyboard, caplog):
    lines, chords = api.lines(accept=["gtin"], timeout=10), api.chords(["f1"], timeout=10)
    keyboard.scan("96385075")
    keyboard.scan("96385074")
    assert next(lines).text == "96385074"
    keyboard.overflow("keyboard")
    keyboard.press("f1")
    assert next(chords).chord == "f1"
    assert [(record.name, record.levelname) for record in caplog.records] == [("keybus", "WARNING")] * 2
    assert "dropped" in caplog.messages[0] and "lost" in caplog.messages[1]


def test_inputs_come_in_one_order(api, keyboard):
    inputs = api.inputs(["f1", "f2"], lines={"accept": ["gtin"]}, timeout=10)
    keyboard.press("f2")
    keyboard.scan("96385074")
    keyboard.press("f1")
    keyboard.scan("wrong")
    keyboard.restart()
    keyboard.scan("4006381333931")
    items = take(inputs, 5)
    assert [type(item) for item in items] == [keybus.Fired, keybus.Line, keybus.Fired, keybus.Dropped, keybus.Line]
    assert [items[0].chord, items[1].text, items[2].chord, items[4].text] == ["f2", "96385074", "f1", "4006381333931"]


def test_a_crash_gives_each_up_that_is_owed(api, service):
    notices = []
    # The service alone knows that these two spell one chord.
    chords = api.chords(["Control+F13", "ctrl+KEY_F13:up", "f14", "f14:up"], on_notice=notices.append, timeout=10)
    ups = api.events(keys=["f13"], kinds=["up"], devices=["Test keyboard"], timeout=10)
    service.send("press", "f14", "ctrl+f13:down")
    service.kill()
    service.start()
    fired = [(each.chord, each.synthetic) for each in take(chords, 4)]
    assert fired == [("f14", False), ("f14:up", False), ("Control+F13", False), ("ctrl+KEY_F13:up", True)]
    events = take(ups, 7)
    assert [event.kind for event in events] == ["attached", "ready", "up", "lost", "detached", "attached", "ready"]
    assert (events[2].key, events[2].synthetic) == ("KEY_F13", True)


@pytest.mark.parametrize(("replies", "losses"), [
    ([LOST], 1), ([LOST, FIRED], 2), ([{"event": {**LOST["event"], "count": 7}}], 2),
])
def test_only_a_stop_has_told_of_its_own_break(api, tmp_path_factory, replies, losses):
    path, notices = str(tmp_path_factory.mktemp("s") / "socket"), []

    def answer_and_die(server):
        with server, server.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"".join(json.dumps({"parameters": reply}).encode() + b"\0" for reply in [{}, *replies]))

    thread = threading.Thread(target=answer_and_die, args=[socket.create_server(path, family=socket.AF_UNIX)])
    thread.start()
    chords = api.chords(["f13"], on_notice=notices.append, socket=path, timeout=0)
    thread.join()
    with pytest.raises(TimeoutError):
        list(chords)
    assert [notice.kind for notice in notices] == ["lost"] * losses


def test_closing_gives_the_up_of_what_was_read_and_no_other(api, keyboard):
    chords = api.chords(["f13", "f13:up", "f14", "f14:up"], timeout=10)
    keyboard.press("f13:down", "f14:down")
    assert next(chords).chord == "f13"
    chords.close()
    assert [(fired.chord, fired.synthetic) for fired in chords] == [("f13:up", True)]


@pytest.mark.parametrize("timeout", [0, 0.01])
def test_a_timeout_leaves_the_stream_open(api, keyboard, timeout):
    lines = api.lines(timeout=timeout)
    with pytest.raises(TimeoutError):
        next(lines)
    keyboard.scan("late")
    assert next(lines).text == "late"


def test_an_endless_timeout_is_none(api, keyboard):
    lines = api.lines(timeout=float("inf"))
    keyboard.scan("late")
    assert next(lines).text == "late"


def test_a_timeout_holds_while_the_service_is_away(api, service):
    lines = api.lines(timeout=0.05)
    service.kill()
    with pytest.raises(TimeoutError):
        next(lines)


@pytest.mark.keyboard(member=True)
@pytest.mark.parametrize("call", ["chords", "inputs"])
def test_errors_have_the_services_code_and_sentence(api, keyboard, call):
    with pytest.raises(keybus.NotPermitted, match="grant") as refusal:
        next(getattr(api, call)(["f1", "a"], devices="Test keyboard", timeout=10))
    assert refusal.value.code == "io.keybus.Service.NotPermitted"
    with pytest.raises(keybus.InvalidParameter, match="entr"):
        getattr(api, call)(["entr"])


def test_a_wrong_call_is_refused(api, keyboard):
    with pytest.raises(keybus.InvalidParameter, match="ignoreRepeet"):
        api.lines(ignore_repeet=1)
    with pytest.raises(keybus.LimitExceeded):
        api.alert("x" * 1_000_000)


def test_a_missing_service_is_an_error(api):
    with pytest.raises(keybus.Unavailable, match="/nowhere.*systemctl"):
        api.lines(socket="/nowhere")


def test_another_programs_socket_is_an_error(api, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "socket")
    with socket.create_server(path, family=socket.AF_UNIX) as server:

        def answer():
            with server.accept()[0] as caller:
                caller.sendall(b"[1]\0")

        threading.Thread(target=answer).start()
        with pytest.raises(keybus.KeybusError, match="makes no sense"):
            api.status(socket=path)


def test_a_stream_ends_with_its_loop_its_block_or_another_threads_close(keyboard):
    for _ in keybus.events():
        break
    with keybus.lines() as lines:
        assert len(keybus.status().listeners) == 1
        reader = threading.Thread(target=list, args=[lines])
        reader.start()
    reader.join(10)
    keyboard.wait(0)
    assert not reader.is_alive() and keybus.status().listeners == []


def test_a_second_task_that_closes_and_reads_does_not_strand_the_first(keyboard):
    async def main():
        async with keybus.aio.lines() as lines:
            first = asyncio.ensure_future(anext(lines, None))
            await asyncio.sleep(0)
            lines.close()
            with pytest.raises(RuntimeError, match="Another task"):
                await anext(lines)
            assert await asyncio.wait_for(first, 10) is None

    asyncio.run(main())


def test_a_cancelled_task_ends_its_stream(keyboard):
    async def read():
        async for _ in keybus.aio.lines():
            pass

    async def main():
        task = asyncio.create_task(read())
        await asyncio.to_thread(keyboard.listener)
        task.cancel()
        await asyncio.wait([task])
        keyboard.wait(0)
        assert (await keybus.aio.status()).listeners == []

    asyncio.run(main())


def test_giving_up_on_one_item_loses_none(keyboard):
    async def main():
        drops = []

        async def remember(drop):
            drops.append(drop)

        async with keybus.aio.lines(prefix="+", on_drop=remember, timeout=10) as lines:
            waiter = asyncio.ensure_future(anext(lines))
            await asyncio.sleep(0)
            keyboard.scan("lacks it")
            keyboard.scan("+kept")
            waiter.cancel()
            await asyncio.wait([waiter])
            assert ((await anext(lines)).text, len(drops)) == ("kept", 1)

    asyncio.run(main())


def test_a_pause_comes_back_after_a_crash(service, until):
    with keybus.pause():
        assert keybus.status().paused
        service.kill()
        service.start()
        until(lambda: keybus.status().paused)
    until(lambda: not keybus.status().paused)


def test_a_pause_that_nobody_keeps_says_that_it_has_ended(keyboard, caplog):
    with keybus.pause():
        pass
    assert not caplog.messages
    keybus.pause()
    assert "with keybus.pause():" in caplog.text


def test_a_pause_of_asyncio_comes_back_after_a_crash(service, until):
    async def main():
        async with keybus.aio.pause():
            assert keybus.status().paused
            service.kill()
            service.start()
            await asyncio.to_thread(until, lambda: keybus.status().paused)
        until(lambda: not keybus.status().paused)

    asyncio.run(main())
