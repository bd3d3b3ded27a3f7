"""A service that types on demand, a bridge, a site on another origin, and headless Chromium."""
import base64
import fcntl
import http.server
import json
import os
import select
import socket
import subprocess
import tempfile
import threading
import time

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
KEYBUS = os.environ.get("KEYBUS", ROOT + "/.build/release/keybus")
KEYBUS_WEB = os.environ.get("KEYBUS_WEB", ROOT + "/.build/release/keybus-web")
# Only a test that has failed waits this long.
PATIENCE = 40
CODES = {"esc": 1, "tab": 15, "enter": 28, "a": 30, "shift": 42, "b": 48, "comma": 51, "dot": 52, "f1": 59, "f13": 183}
CODES.update({digit: 2 + index for index, digit in enumerate("1234567890")})


def until(probe):
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def end(process):
    process.kill()
    process.wait()


def proc_status(process, name):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(name + ":"))


class Service:
    def __init__(self, folder, name="Test keyboard", *flags):
        self.socket, self.name, self.flags = folder + "/socket", name, flags
        self.start()

    def start(self):
        command = [KEYBUS, "serve", "--socket", self.socket, "--layout", "us", "--replay", "-", "--speed", "1000000", *self.flags]
        self.process, self.clock = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0), 0
        self.process.stdin.write(f"# EVEMU 1.3\nN: {self.name}\nI: 0003 1209 0001 0001\n".encode())
        # A release of nothing ends the header.
        self.type("-f1")
        until(lambda: self.command("status", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait() == 0)

    def command(self, name, *words, **options):
        return subprocess.Popen([KEYBUS, name, "--socket", self.socket, *words], stdin=subprocess.DEVNULL, **options)

    def type(self, script):
        """+a is a down, -a an up, and a both."""
        text = []
        for word in script.split():
            for value in {"+": [1], "-": [0]}.get(word[0], [1, 0]):
                self.clock += 1
                stamp = f"E: {self.clock // 100}.{self.clock % 100:02}0000"
                text.append(f"{stamp} 0001 {CODES[word.lstrip('+-')]:04x} {value:04}\n{stamp} 0000 0000 0000\n")
        self.process.stdin.write("".join(text).encode())

    def call(self, method, **parameters):
        """Yields the replies."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            connection.connect(self.socket)
            request = {"method": "io.keybus.Service." + method, "parameters": parameters, "more": True}
            connection.sendall(json.dumps(request).encode() + b"\0")
            rest = b""
            while data := connection.recv(65536):
                *replies, rest = (rest + data).split(b"\0")
                yield from (json.loads(reply)["parameters"] for reply in replies)

    def status(self):
        return next(self.call("GetStatus"))


class Bridge:
    def __init__(self, *words):
        self.words, self.port, self.log = words, 0, tempfile.TemporaryFile()
        self.start()

    def start(self):
        command = [KEYBUS_WEB, "--port", str(self.port), *self.words]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self.log, text=True)
        with self.process.stdout as output:
            line = output.readline()
        assert line, self.errors()
        self.address = line.split()[-1].rstrip("/")
        self.port = int(self.address.split(":")[-1])

    def errors(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode()


class Site(http.server.ThreadingHTTPServer):
    """Serves `pages`, and an empty page at every other path."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            empty = "<!doctype html><meta name=viewport content='width=device-width'><body>"
            self.wfile.write(self.server.pages.get(self.path, empty).encode())

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.origin, self.pages = f"http://127.0.0.1:{self.server_port}", {}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Browser:
    """Chromium, through the DevTools protocol on its descriptors 3 and 4."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (commands, self.commands), (self.replies, replies) = os.pipe(), os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
        flags = [
            "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--no-proxy-server",
            "--disable-background-networking", "--disable-component-update", "--user-data-dir=" + self.profile.name,
            "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}', "-", *flags, "about:blank"],
            pass_fds=ends, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for descriptor in [commands, replies, *ends]:
            os.close(descriptor)
        self.count, self.input = 0, b""

    def send(self, method, session=None, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters, **({"sessionId": session} if session else {})}
        os.write(self.commands, json.dumps(message).encode() + b"\0")

    def call(self, method, session=None, **parameters):
        self.send(method, session, **parameters)
        while True:
            while b"\0" not in self.input:
                assert select.select([self.replies], [], [], PATIENCE + 5)[0], f"no reply to {method} {parameters}"
                data = os.read(self.replies, 1 << 20)
                assert data, "Chromium ended. 'make test' installs it."
                self.input += data
            text, self.input = self.input.split(b"\0", 1)
            reply = json.loads(text)
            if reply.get("id") == self.count:
                assert "error" not in reply, reply
                return reply["result"]

    def close(self):
        self.send("Browser.close")
        self.process.wait()
        self.profile.cleanup()


class Page:
    def __init__(self, browser, url):
        self.browser = browser
        self.target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = browser.call("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]
        self.call("Page.navigate", url=url)
        self.wait("location.href != 'about:blank' && document.readyState == 'complete'")

    def call(self, method, **parameters):
        return self.browser.call(method, self.session, **parameters)

    def run(self, script):
        """Runs the body of an async function, and gives what that returns."""
        reply = self.call("Runtime.evaluate", expression=f"(async () => {{{script}}})()", awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply["result"]
        return reply["result"].get("value")

    def wait(self, expression):
        def probe():
            try:
                return self.run("return " + expression)
            except AssertionError as error:
                # The page is being replaced by the next.
                if "-32000" not in str(error):
                    raise
        return until(probe)

    def connect(self, bridge):
        self.run(f"window.keybus = await (await import('{bridge.address}/keybus.js')).connect(); window.log = []")
        return self

    def tap(self, selector):
        x, y = self.wait(f"[document.querySelector('{selector}')?.getBoundingClientRect()].map("
                         "box => box && [box.x + box.width / 2, box.y + box.height / 2])[0]")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def emulate(self, width, height, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def close(self):
        if self.target:
            self.browser.call("Target.closeTarget", targetId=self.target)
        self.target = None
