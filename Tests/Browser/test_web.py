"""keybus-web, as a page in Chromium meets it. The page is on another origin than the bridge."""
import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import tempfile
import unittest

from rig import KEYBUS_WEB, PATIENCE, ROOT, Bridge, Browser, Page, Service, Site, end, proc_status, until

MARKUP = "<img src=x onerror=window.ran=1>"
TITLE = "document.querySelector('dialog[role=alertdialog]:modal h2')?.textContent"
FOCUS = "document.querySelector('dialog [aria-current]')?.textContent"
FIELD = "document.querySelector('dialog output').textContent"
NO_DIALOG = "!document.querySelector('dialog')"
NOTE = "e => log.push(e.key ? (e.synthetic ? '~' : e.kind == 'up' ? '-' : '+') + e.key : e.kind)"


def setUpModule():
    global browser, site
    browser, site = Browser(), Site()
    unittest.addModuleCleanup(browser.close)


class Case(unittest.TestCase):
    device, flags = "Test scanner", []

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.service = Service(folder.name, self.device, *self.flags)
        self.addCleanup(lambda: end(self.service.process))
        self.bridge = self.start_bridge("--socket", self.service.socket, "--origin", site.origin)

    def start_bridge(self, *words):
        bridge = Bridge(*words)
        self.addCleanup(lambda: (bridge.process.terminate(), bridge.process.wait()))
        return bridge

    def visit(self, url):
        page = Page(browser, url)
        self.addCleanup(page.close)
        return page

    def connect(self):
        return self.visit(site.origin).connect(self.bridge)

    def expect_log(self, page, expected):
        page.wait(f"log.length >= {len(expected)}")
        self.assertEqual(page.run("return log.splice(0)"), expected)

    def alert_from_command(self, title):
        command = self.service.command("alert", title, "--button", "Go", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(end, command)
        until(lambda: self.service.status()["alerts"])
        return command

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.bridge.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse()

    def open_stream(self):
        stream = self.request("POST", "/page", Origin=site.origin)
        self.addCleanup(stream.close)
        return stream, json.loads(stream.readline()[6:])["page"]


class Streams(Case):
    def test_ten_watches_at_once(self):
        page = self.connect()
        page.run("""
            window.seen = Array.from({length: 10}, () => []);
            window.stops = await Promise.all(seen.map((list, n) =>
                n < 4 ? keybus.lines({}, line => list.push(line.text + ' ' + line.info.name))
                : n < 7 ? keybus.chords(['f13'], {}, fired => list.push(fired.chord))
                : keybus.events({keys: ['a'], kinds: ['up']}, event => event.key && list.push(event.kind))))""")
        self.service.type("f13 4 2 4 2 a enter")
        page.wait("seen.every(list => list.length)")
        self.assertEqual(page.run("return seen"), [["4242a Test scanner"]] * 4 + [["f13"]] * 3 + [["up"]] * 3)
        page.run("stops.slice(1).forEach(stop => stop())")
        until(lambda: len(self.service.status()["listeners"]) == 1)

    def test_devices_status_and_pause(self):
        page = self.connect()
        page.run(f"await keybus.events({{}}, {NOTE}); window.resume = await keybus.pause()")
        self.assertEqual(page.run("return [(await keybus.devices())[0].name, (await keybus.status()).paused]"), [self.device, True])
        page.run("resume()")
        self.expect_log(page, ["attached", "ready", "paused", "resumed"])

    def test_a_refusal_has_the_name_of_the_varlink_error(self):
        names = self.connect().run("""
            return Promise.all([
                keybus.events({kyes: []}, () => {}), keybus.chords(['nokey'], {}, () => {}), keybus.dismiss(99),
                keybus.alert('x'.repeat(300)), keybus.alert('x'.repeat(70000)),
            ].map(promise => promise.catch(error => error instanceof Error && error.name.split('.').pop())))""")
        self.assertEqual(names, ["InvalidParameter"] * 2 + ["NoSuchAlert"] + ["LimitExceeded"] * 2)

    def check_restart(self, part, drops):
        page = self.connect()
        page.run(f"""
            window.other = [];
            await keybus.events({{kinds: ['up']}}, {NOTE});
            await keybus.chords(['f13', 'f13:up'], {{}}, fired => other.push(fired.chord));
            await keybus.lines({{onDrop: drop => other.push(drop.code)}}, line => other.push(line.text));
            await keybus.showAlerts();
            keybus.alert('Sure?').catch(error => other.push(error.name))""")
        page.wait(TITLE)
        self.service.type("+f13 f1")
        self.expect_log(page, ["attached", "ready", "-KEY_F1"])
        page.wait("other.length")
        end(part.process)
        self.expect_log(page, ["~KEY_F13", "lost", "detached"])
        page.wait(f"other.length == {3 + len(drops)} && " + NO_DIALOG)
        self.assertCountEqual(page.run("return other.splice(0)"), ["f13", "f13:up", "io.keybus.Web.Unavailable", *drops])
        part.start()
        self.expect_log(page, ["attached", "ready"])
        until(lambda: len(self.service.status()["listeners"]) >= 3)
        self.service.type("enter 7 7 7 7 enter")
        page.wait("other.includes('7777')")

    def test_the_bridge_restarts(self):
        self.check_restart(self.bridge, [])

    def test_the_service_restarts(self):
        self.check_restart(self.service, ["missed"])

    def test_a_stalled_page_gets_lost_and_delays_nobody(self):
        stalled = self.connect()
        stalled.run("""
            window.tally = {down: 0, up: 0, lost: 0};
            await keybus.events({}, event => event.kind == 'lost' ? tally.lost += event.count : tally[event.kind]++)""")
        other = self.connect()
        other.run("await keybus.chords(['f13'], {}, fired => log.push(fired.chord))")
        stalled.call("Debugger.enable")
        stalled.call("Debugger.pause")
        presses = 0
        # More than a burst alone would lose, so every buffer on the way is full.
        while sum(listener["lost"] for listener in self.service.status()["listeners"]) < 100_000:
            self.service.type("a " * 5000)
            presses += 5000
            self.assertLess(presses, 500_000)
        self.service.type("f13")
        self.expect_log(other, ["f13"])
        stalled.call("Debugger.disable")
        stalled.wait(f"tally.lost > 0 && tally.down == tally.up && tally.down + tally.up + tally.lost == {2 * presses + 2}")

    def test_memory_stays_flat(self):
        page = self.connect()
        page.run("window.count = 0; await keybus.events({}, event => event.key && count++)")
        for round in range(1, 56):
            self.service.type("a " * 1000)
            page.wait(f"count == {round * 2000}")
            if round == 5:
                before = proc_status(self.bridge.process, "RssAnon")
        # A leak of the smallest block for each of the 100,000 events would be 3,000 kB.
        self.assertLess(proc_status(self.bridge.process, "RssAnon") - before, 1500)


class Cursors(Case):
    flags = ["--dedicated", "*"]

    def till(self, path, options="{}"):
        """A page with no code for reloads. It keeps what it gets in the tab's storage."""
        site.pages[path] = f"""<script type=module>
            const keybus = await (await import('{self.bridge.address}/keybus.js')).connect();
            const note = text => sessionStorage.got = (sessionStorage.got || '') + text + ' ';
            window.listen = () => keybus.lines({{...{options}, onDrop: drop => note('!' + drop.code)}}, line => note(line.text));
            window.stopListening = await listen();
            window.isListening = true</script>"""
        return site.origin + path

    def listening(self, page):
        page.wait("window.isListening")
        return page

    def leave(self, page, script):
        page.run("window.isListening = false; " + script)

    def scan(self, code):
        """Waits until the service has read it."""
        def count():
            return sum(figures["lines"] for figures in self.service.status()["figures"])
        before = count()
        self.service.type(" ".join(code) + " enter")
        until(lambda: count() > before)

    def expect(self, page, expected):
        page.wait(f"sessionStorage.got?.endsWith('{expected.split()[-1]} ')")
        self.assertEqual(page.run("return sessionStorage.got").strip(), expected)

    def test_a_page_that_reloads_again_and_again_misses_nothing(self):
        page = self.listening(self.visit(self.till("/reloads")))
        codes = [str(1000 + number) for number in range(30)]
        for number, code in enumerate(codes):
            if number % 2:
                page.wait("(location.reload(), true)")
            self.scan(code)
        self.expect(self.listening(page), " ".join(codes))

    def test_the_bridge_restarts_in_the_middle_of_a_scan(self):
        page = self.listening(self.visit(self.till("/bridge")))
        self.service.type("1 2")
        end(self.bridge.process)
        self.scan("3")
        self.scan("4")
        self.bridge.start()
        self.expect(page, "123 4")

    def test_only_resume_reaches_another_page(self):
        for options, expected in ("{}", "!missed 2"), ("{resume: true}", "1 2"):
            page = self.listening(self.visit(self.till("/first", options)))
            self.leave(page, "location = '/plain'")
            until(lambda: not self.service.status()["listeners"])
            self.scan("1")
            self.leave(page, f"location = '{self.till('/second', options)}'")
            self.listening(page)
            self.scan("2")
            self.expect(page, expected)
            page.close()

    def expect_lines(self, page, expected):
        """A reader that starts afresh is told that it has missed something, which is no line."""
        page.wait(f"sessionStorage.got?.endsWith('{expected.split()[-1]} ')")
        self.assertEqual(page.run("return sessionStorage.got").replace("!missed ", "").strip(), expected)

    def test_a_download_is_no_reload(self):
        browser.call("Browser.setDownloadBehavior", behavior="deny")
        for again in "await listen(); window.isListening = true", "location.reload()":
            page = self.listening(self.visit(self.till("/download")))
            page.run("addEventListener('beforeunload', () => window.hasStayed = true); "
                     "location = URL.createObjectURL(new Blob(['x'], {type: 'application/zip'}))")
            page.wait("window.hasStayed")
            page.run("stopListening()")
            until(lambda: not self.service.status()["listeners"])
            self.scan("1")
            self.leave(page, again)
            self.listening(page)
            self.scan("2")
            self.expect_lines(page, "2")
            page.close()

    def test_a_page_that_opens_itself_again_with_no_referrer_misses_nothing(self):
        url = self.till("/form")
        site.pages["/form"] = "<meta name=referrer content=no-referrer>" + site.pages["/form"]
        site.pages["/form?sent"] = site.pages["/form"].replace(
            "window.listen =", "await new Promise(resolve => window.goOn = resolve); window.listen =")
        page = self.listening(self.visit(url))
        self.leave(page, "addEventListener('beforeunload', () => stopListening()); location = '/form?sent'")
        page.wait("!!window.goOn")
        self.scan("1")
        page.run("goOn()")
        self.listening(page)
        self.scan("2")
        self.expect(page, "1 2")

    def test_a_page_that_comes_back_by_way_of_another_starts_now(self):
        page = self.listening(self.visit(self.till("/back")))
        self.leave(page, "location = '/plain'")
        page.wait("location.pathname == '/plain'")
        until(lambda: not self.service.status()["listeners"])
        self.scan("1")
        self.leave(page, "location = '/back'")
        self.listening(page)
        self.scan("2")
        self.expect_lines(page, "2")

    def test_a_duplicated_tab_starts_now(self):
        url = self.till("/twice", "{resume: true}")
        copy = self.listening(self.visit(url)).run("return JSON.stringify(sessionStorage)")
        self.scan("1")
        twin = self.visit(site.origin + "/plain")
        twin.run(f"Object.assign(sessionStorage, {copy}); location = '{url}'")
        self.listening(twin)
        self.scan("2")
        self.expect(twin, "2")


class Alerts(Case):
    def setUp(self):
        super().setUp()
        self.page = self.connect()
        self.page.run("await keybus.showAlerts()")

    def ask(self, title="Print?", **options):
        self.page.run(f"window.answer = keybus.alert({json.dumps(title)}, {json.dumps(options)})")
        self.assertEqual(self.page.wait(TITLE), title)

    def test_a_key_answers_and_the_browsers_own_keys_do_not(self):
        self.ask(buttons=["No", "Print"], cancel=0, timeout=600)
        self.assertRegex(self.page.run("return document.querySelector('[role=timer]').textContent"), r"^(10:00|9:\d\d)$")
        for key, code, text in [("Escape", 27, "")] * 3 + [("Enter", 13, "\r"), (" ", 32, " ")]:
            for kind in "keyDown", "keyUp":
                self.page.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=text)
        self.assertEqual(self.page.run(f"await keybus.status(); return [{TITLE}, {FOCUS}]"), ["Print?", "Print"])
        self.service.type("tab")
        self.page.wait(FOCUS + " == 'No'")
        self.service.type("enter")
        self.assertEqual(self.page.run("return answer"), {"index": 0, "button": "No", "reason": "enter"})
        self.page.wait(NO_DIALOG)

    def test_a_tap_answers(self):
        self.ask(buttons=["No", "Print"], grab=True)
        self.page.tap("dialog button")
        self.assertEqual(self.page.run("return answer"), {"index": 0, "button": "No", "reason": "dismissed"})

    def test_a_tap_waits_until_the_alert_is_armed(self):
        self.ask(arm=600)
        self.page.tap("dialog button")
        self.assertEqual(self.page.run("return (await keybus.status()).alerts"), 1)

    def test_the_dialog_outlasts_a_page_that_draws_itself_anew(self):
        self.ask()
        for change in "document.body.innerHTML = '<p>New'", "document.querySelector('dialog').close()":
            self.page.run(change)
            self.assertEqual([self.page.wait(TITLE), self.page.wait(FOCUS)], ["Print?", "OK"])
        self.service.type("enter")
        self.page.wait(NO_DIALOG)

    def test_page_down_scrolls_a_text_that_is_too_long(self):
        self.ask(message="line\n" * 200)
        self.page.call("Input.dispatchKeyEvent", type="keyDown", key="PageDown", windowsVirtualKeyCode=34)
        self.page.wait("document.querySelector('dialog header').scrollTop > 0")

    def test_a_wrong_option_is_explained(self):
        messages = self.page.run('''return Promise.all([
            keybus.alert('?', {grab: true, timeout: 700}), keybus.alert('?', {button: ['No']}), keybus.chords(['nokey'], {}, () => {}),
        ].map(call => call.catch(error => error.message)))''')
        for message, cause in zip(messages, ["600 s at most", "buttons", "Unknown key 'nokey'"]):
            self.assertIn(cause, message)

    def test_the_commands_alert_is_drawn(self):
        command = self.alert_from_command("Reboot?")
        self.assertEqual(self.page.wait(TITLE), "Reboot?")
        self.page.tap("dialog button")
        self.assertEqual(command.communicate(timeout=PATIENCE)[0], b"Go\n")

    def test_only_the_page_that_asked_sees_a_prompts_text(self):
        other = self.connect()
        other.run("await keybus.showAlerts(); await keybus.watchAlerts(alert => log.push(alert?.text))")
        for field, drawn in ("text", "ab"), ("secret", "••"):
            self.ask(field, field=field, max=2)
            self.service.type("a b")
            self.page.wait(f"document.querySelector('dialog output').textContent == '{drawn}'")
            other.wait("document.querySelector('dialog output')?.textContent == '••'")
            self.service.type("enter")
            self.assertEqual(self.page.run("return (await answer).text"), "ab")
            self.page.wait(NO_DIALOG)
        self.assertFalse(other.run("return log.some(Boolean)"))

    def test_a_page_that_goes_withdraws_its_alert(self):
        self.ask()
        self.page.call("Page.navigate", url=site.origin + "/elsewhere")
        until(lambda: self.service.status()["alerts"] == 0)
        self.page = self.connect()
        self.page.run("await keybus.showAlerts()")
        self.ask()
        self.page.close()
        until(lambda: self.service.status()["alerts"] == 0)

    def tap_keypad(self, *places):
        for place in places:
            self.page.tap(f".keybus-digit:nth-child({place})")

    def test_a_keypad_types_a_pin(self):
        self.ask("PIN", field="secret", digits=True, max=3)
        self.tap_keypad(4, 7, 11, 10, 2)
        self.page.tap(".keybus-button:last-child")
        self.assertEqual(self.page.run("return (await answer).text"), "402")

    def test_taps_and_keys_fill_one_field(self):
        self.ask("PIN", field="secret", digits=True)
        self.service.type("1")
        self.page.wait(FIELD + " == '•'")
        self.tap_keypad(2)
        self.page.wait(FIELD + " == '••'")
        self.service.type("3 enter")
        self.assertEqual(self.page.run("return (await answer).text"), "123")

    def test_one_tap_too_many_is_asked_for_again(self):
        self.ask("How many?", field="text", digits=True, max=2)
        self.tap_keypad(1, 2, 3)
        self.page.tap(".keybus-button:last-child")
        self.page.wait("document.querySelector('dialog').innerText.includes('Type it again')")
        self.tap_keypad(4)
        self.page.wait(FIELD + " == '4'")
        self.page.tap(".keybus-button:last-child")
        self.assertEqual(self.page.run("return (await answer).text"), "4")

    def test_typing_into_another_window_does_not_answer(self):
        self.ask()
        self.service.type("a b enter esc")
        self.assertEqual(self.page.run("return (await answer).reason"), "escape")

    def test_a_page_can_restyle_the_buttons(self):
        self.page.run("document.head.innerHTML += '<style>.keybus-alert .keybus-button { background: rgb(1, 2, 3) }</style>'")
        self.ask(buttons=["Keep", "Erase"], destructive=[1])
        self.assertEqual(self.page.wait(FOCUS), "Keep")
        self.assertEqual(self.page.run("""return [...document.querySelectorAll('dialog button')].map(
            button => getComputedStyle(button).backgroundColor + button.matches('.keybus-destructive'))"""), ["rgb(1, 2, 3)false", "rgb(1, 2, 3)true"])

    def test_seven_buttons_and_a_keypad_need_no_scrolling(self):
        for size in (800, 480), (1080, 1920), (360, 640):
            self.page.emulate(*size)
            for options in {"buttons": [f"Choice {n}" for n in range(7)], "timeout": 60}, {"field": "secret", "digits": True}:
                self.ask(**options)
                self.assertEqual(self.page.run("""return [...document.querySelectorAll('dialog, dialog div')].filter(
                    part => part.scrollHeight > part.clientHeight + 1).length"""), 0, (size, options))
                # On the recording's clock, an Esc right behind the last one would be a bounce.
                self.service.type("f1 esc")
                self.page.wait(NO_DIALOG)

    def test_long_text_fits_a_narrow_screen(self):
        self.page.emulate(320, 480)
        self.ask("W" * 200, message="領収書を印刷しますか" * 100, buttons=["x" * 60, "印刷" * 10])
        self.assertEqual(self.page.run("""
            return [...document.querySelectorAll('dialog, dialog :is(header, button)')].filter(part => {
                const box = part.getBoundingClientRect();
                return box.left < 0 || box.right > 320 || box.top < 0 || box.bottom > 480 || part.scrollWidth > part.clientWidth;
            }).map(part => part.tagName)"""), [])


class Markup(Case):
    device = MARKUP

    def test_it_stays_text(self):
        page = self.visit(self.bridge.address + "/").connect(self.bridge)
        page.wait("document.querySelectorAll('#devices li').length")
        until(lambda: len(self.service.status()["listeners"]) >= 2)
        self.service.type("+shift comma -shift b +shift dot -shift a enter")
        self.assertEqual(page.wait("document.querySelector('#scans span')?.textContent"), "<b>a")
        page.run(f"const text = '{MARKUP}'; keybus.alert(text, {{message: text, buttons: [text]}})")
        page.wait(TITLE)
        texts = "[...document.querySelectorAll('#devices span, #scans small, dialog :is(h2, p, button)')].map(part => part.textContent)"
        self.assertEqual(page.run("return " + texts), [MARKUP] * 5)
        self.assertEqual(page.run("return document.querySelectorAll('img, b').length"), 0)


# Holds back the page's key events until a line has passed, as a busy bridge may.
KEYS_BEHIND_LINE = r"""
const plainFetch = fetch;
window.fetch = async (url, options) => {
  const response = await plainFetch(url, options);
  if (!url.endsWith("/page")) return response;
  let [rest, waiting] = ["", []];
  const reorder = new TransformStream({ transform(chunk, output) {
    const messages = (rest + chunk).split("\n\n");
    rest = messages.pop();
    for (const message of messages) {
      if (waiting && message.includes('"key":"KEY_')) waiting.push(message);
      else output.enqueue(message + "\n\n");
      if (waiting && message.includes('"line":')) {
        waiting.forEach(early => output.enqueue(early + "\n\n"));
        waiting = null;
      }
    }
  } });
  return new Response(response.body.pipeThrough(new TextDecoderStream()).pipeThrough(reorder).pipeThrough(new TextEncoderStream()));
};
"""


class TestPage(Case):
    def test_it_spells_out_controls_and_hides_a_card(self):
        page = self.visit(self.bridge.address + "/")
        self.assertIn("layout us", page.wait("document.querySelector('#devices small')?.textContent"))
        until(lambda: len(self.service.status()["listeners"]) >= 2)
        self.service.type("a tab b a b enter " + "4 " * 16 + "enter")
        page.wait("scans.children.length == 2")
        self.assertIn("a\\x09b", page.run("return scans.textContent"))
        self.assertNotIn("4444", page.run("return document.body.innerText.replace(/\\s/g, '')"))
        page.tap("#scans li")
        self.assertIn("4" * 16, page.run("return scans.textContent"))

    def test_it_hides_a_card_whose_keys_come_behind_its_line(self):
        page = self.visit(self.bridge.address + "/keybus.js")
        page.call("Page.enable")
        page.call("Page.addScriptToEvaluateOnNewDocument", source=KEYS_BEHIND_LINE)
        page.call("Page.navigate", url=self.bridge.address + "/")
        page.wait("document.querySelector('#devices small')?.textContent")
        until(lambda: len(self.service.status()["listeners"]) >= 2)
        self.service.type("4 " * 16 + "enter a")
        page.wait("scans.children.length == 1 && keys.textContent.endsWith('A')")
        self.assertNotIn("4", page.run("return keys.textContent"))


class Strangers(Case):
    def setUp(self):
        super().setUp()
        self.alert_from_command("Mine")
        # The strangers are even given a page's name, so that only the rule under test is in their way.
        _, name = self.open_stream()
        self.top = next(self.service.call("WatchAlerts"))["alert"]["id"]
        self.calls = [
            json.dumps({"page": name, "id": 1, "method": "DismissAlert", "parameters": {"id": self.top}}),
            json.dumps({"page": name, "id": 2, "method": "PresentAlert", "parameters": {"title": "Theirs"}}),
        ]

    def expect_refused(self, advice):
        self.assertIn(advice, self.bridge.errors())
        self.assertEqual(next(self.service.call("WatchAlerts"))["alert"]["id"], self.top)
        for call in self.calls:
            self.assertEqual(self.request("POST", "/call", call, Origin=site.origin).status, 202)
        until(lambda: next(self.service.call("WatchAlerts")).get("alert", {}).get("title") == "Theirs")
        self.assertEqual(self.service.status()["alerts"], 1)

    def attempt(self, address):
        return f"""
            for (const body of {json.dumps(self.calls)}) await fetch('{address}/call', {{method: 'POST', mode: 'no-cors', body}});
            return import('{address}/keybus.js').then(() => 'let in', () => 'refused')"""

    def test_another_origin(self):
        page = self.visit(Site().origin)
        self.assertEqual(page.run(self.attempt(self.bridge.address)), "refused")
        self.expect_refused("add --origin " + page.run("return origin"))

    def test_the_origin_null(self):
        script = f"<script>(async () => {{{self.attempt(self.bridge.address)}}})().then(r => parent.postMessage(r, '*'))</script>"
        self.assertEqual(self.visit(site.origin).run(f"""
            document.body.append(Object.assign(document.createElement('iframe'), {{sandbox: 'allow-scripts', srcdoc: {json.dumps(script)}}}));
            return new Promise(resolve => onmessage = event => resolve(event.data))"""), "refused")
        self.expect_refused("origin 'null'")

    def test_a_foreign_host(self):
        self.assertEqual(self.visit(site.origin).run(self.attempt(f"http://rebound.test:{self.bridge.port}")), "refused")
        self.expect_refused("host 'rebound.test")

    def test_no_origin(self):
        self.assertEqual([self.request("POST", "/call", call).status for call in self.calls], [403, 403])
        self.assertEqual([self.request("GET", path).status for path in ("/", "/keybus.js", "/page")], [200, 200, 403])
        self.expect_refused("no origin")

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_another_user(self):
        @contextlib.contextmanager
        def as_nobody():
            os.seteuid(65534)
            try:
                yield
            finally:
                os.seteuid(0)

        # The codec is loaded at first use, from a folder that may be root's alone.
        "".encode("idna")
        with as_nobody():
            statuses = [self.request("POST", "/call", call, Origin=site.origin).status for call in self.calls]
        self.assertEqual(statuses, [403, 403])
        self.expect_refused("add --user 65534")
        self.bridge = self.start_bridge("--user", "65534")
        with as_nobody():
            self.assertEqual(self.request("GET", "/").status, 200)


class OrdinaryRequests(Case):
    def test_head_is_get_without_the_body(self):
        for path in "/", "/keybus.js", "/keybus.d.ts":
            head = self.request("HEAD", path)
            self.assertEqual((head.status, int(head.getheader("Content-Length"))), (200, len(self.request("GET", path).read())))

    def test_what_a_browser_asks_for_by_itself_is_not_logged(self):
        self.assertEqual([self.request("GET", path).status for path in ("/favicon.ico", "/apple-touch-icon.png")], [204, 404])
        self.assertEqual(self.bridge.errors(), "")

    def test_a_preflight_passes_only_for_a_page_that_is_let_in(self):
        call = f"""return fetch('{self.bridge.address}/call', {{method: 'POST', body: '{{"page": "gone"}}',
            headers: {{'Content-Type': 'application/json', traceparent: '1'}}}}).then(reply => reply.status, () => 'refused')"""
        self.assertEqual([self.visit(origin).run(call) for origin in (site.origin, Site().origin)], [410, "refused"])

    def test_large_cookies_get_a_reply(self):
        for kilobytes, status in (15, 200), (16, 200), (17, 200), (32, 200), (63, 200), (65, 431), (100, 431):
            cookies = "; ".join(f"c{index:03}={'x' * 1017}" for index in range(kilobytes))
            self.assertEqual(self.request("GET", "/keybus.js", Cookie=cookies).status, status, kilobytes)

    @unittest.skipUnless(os.path.exists("/proc/self/net/tcp6"), "this kernel has no IPv6")
    def test_the_user_of_an_ipv6_socket_is_known(self):
        with socket.socket(socket.AF_INET6) as client:
            client.connect(("::ffff:127.0.0.1", self.bridge.port))
            client.sendall(b"HEAD /keybus.js HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            self.assertIn(b" 200 ", client.makefile("rb").readline())


class Limits(Case):
    def test_a_sixth_page_is_refused_and_the_others_carry_on(self):
        pages = [self.connect() for _ in range(5)]
        self.assertEqual(self.visit(site.origin).run(f'''
            const {{connect}} = await import('http://127.0.0.1:{self.bridge.port}/keybus.js');
            return connect().catch(error => error.name)'''), "io.keybus.Service.LimitExceeded")
        self.assertEqual(pages[0].run("return (await keybus.status()).alerts"), 0)

    def test_a_large_request_is_refused_before_it_is_sent(self):
        self.assertEqual(self.request("POST", "/call", Origin=site.origin, Content_Length="65537").status, 413)
        self.assertEqual(self.request("POST", "/call", Origin=site.origin, Transfer_Encoding="chunked").status, 411)
        self.assertEqual(self.request("POST", "/call", " " * 65536, Origin=site.origin).status, 400)

    def test_the_65th_connection_is_refused(self):
        streams = [self.open_stream()[0] for _ in range(64)]
        self.assertEqual(self.request("GET", "/").status, 503)
        streams[0].close()
        until(lambda: self.request("GET", "/").status == 200)

    def test_the_page_cannot_be_framed(self):
        self.assertIn("frame-ancestors 'none'", self.request("GET", "/").getheader("Content-Security-Policy"))

    def test_a_bad_flag_is_named(self):
        for words in ["--origin", "*"], ["--origin", "null"], ["--origin", "http://a/till"], ["--port", "65536"], ["--user"], [""]:
            result = subprocess.run([KEYBUS_WEB, *words], capture_output=True, text=True, timeout=PATIENCE)
            self.assertEqual((result.returncode, words[0] in result.stderr), (2, True), words)

    def test_it_takes_the_socket_that_systemd_holds(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            script = f'LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" 3<&{listener.fileno()}'
            process = subprocess.Popen(["bash", "-c", script, KEYBUS_WEB], pass_fds=[listener.fileno()], stdout=subprocess.DEVNULL)
            self.addCleanup(end, process)
            self.bridge.port = listener.getsockname()[1]
            self.assertEqual(self.request("GET", "/keybus.d.ts").status, 200)


class Examples(Case):
    def test_the_till(self):
        with open(ROOT + "/examples/web-till/index.html") as file:
            site.pages["/till"] = file.read().replace("http://127.0.0.1:7411", self.bridge.address)
        page = self.visit(site.origin + "/till")
        page.wait("note.textContent.startsWith('Scan')")
        self.service.type(" ".join("4006381333931") + " enter " + " ".join("5012345678900") + " enter")
        page.wait("total.value == '4.69'")
        self.service.type("f13")
        self.assertEqual(page.wait(TITLE), "Take 4.69?")
        self.service.type(" ".join("5012345678900") + " enter")
        page.wait("total.value == '7.89'")
        self.assertEqual(self.service.status()["alerts"], 1)
        page.tap("dialog button:last-child")
        page.wait("total.value == '3.20'")

    def test_the_kiosk_takes_names_and_the_pin(self):
        with open(ROOT + "/examples/web-kiosk/index.html") as file:
            site.pages["/kiosk"] = file.read().replace("http://127.0.0.1:7411", self.bridge.address)
        page = self.visit(site.origin + "/kiosk")
        page.wait("note.hidden")
        page.call("Input.insertText", text="<b>Ada</b>")
        page.tap("form button")
        self.assertEqual(page.wait("document.querySelector('li')?.textContent"), "<b>Ada</b>")
        prompt = self.service.command("prompt", "PIN", "--secret", "--digits", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(end, prompt)
        for digit in "4711":
            page.tap(f".keybus-digit:nth-child({digit})")
        page.tap(".keybus-button:last-child")
        self.assertEqual(prompt.communicate(timeout=PATIENCE)[0], b"4711\n")

    def test_the_demo_plays_and_leaves_nothing(self):
        demo = self.start_bridge("--demo")
        page = self.visit(demo.address)
        page.wait("document.querySelectorAll('#devices li').length == 3 && /\\d{13}Demo scanner/.test(scans.textContent)")
        with open(f"/proc/{demo.process.pid}/task/{demo.process.pid}/children") as file:
            service = file.read().strip()
        with open(f"/proc/{service}/cmdline") as file:
            folder = os.path.dirname(file.read().split("\0")[3])
        demo.process.send_signal(signal.SIGINT)
        self.assertEqual(demo.process.wait(PATIENCE), 0)
        self.assertFalse(os.path.exists(folder) or os.path.exists("/proc/" + service))


if __name__ == "__main__":
    unittest.main(warnings="ignore")
