import asyncio
import os
import subprocess
import time

import keybus
import keybus.aio
import pytest


class Awaited:
    """Runs `keybus.aio` under the blocking form's names, so that one test covers both."""

    def __init__(self, loop):
        self.run = loop.run_until_complete

    def __getattr__(self, name):
        def call(*arguments, **options):
            result = getattr(keybus.aio, name)(*arguments, **options)
            return AwaitedStream(self.run(result.__aenter__()), self.run) if hasattr(result, "__anext__") else self.run(result)

        return call


class AwaitedStream:
    def __init__(self, stream, run):
        self.stream, self.run, self.close = stream, run, stream.close

    def __iter__(self):
        return self

    def __next__(self):
        try:
            return self.run(anext(self.stream))
        except StopAsyncIteration:
            raise StopIteration from None


@pytest.fixture(params=["blocking", "asyncio"])
def api(request):
    if request.param == "blocking":
        yield keybus
    else:
        loop = asyncio.new_event_loop()
        yield Awaited(loop)
        loop.close()


class Service:
    """A test service at a fixed path, which can really die."""

    def __init__(self, path):
        self.path = path
        self.start()

    def start(self):
        self.process = subprocess.Popen(["keybus", "serve", "--test", "--socket", self.path], stdout=subprocess.PIPE)
        assert self.process.stdout.readline() == os.fsencode(self.path) + b"\n"

    def send(self, *words):
        subprocess.run(["keybus", "send", *words], check=True)

    def kill(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def service(tmp_path_factory, monkeypatch):
    service = Service(str(tmp_path_factory.mktemp("s") / "socket"))
    monkeypatch.setenv("KEYBUS_SOCKET", service.path)
    yield service
    service.kill()


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 10
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.002)

    return wait
