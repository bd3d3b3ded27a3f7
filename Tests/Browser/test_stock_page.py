"""The stock terminal's page, on the test keyboard. pytest runs these, with the package in python/ installed."""
import pathlib
import threading

import pytest
from rig import ROOT, Bridge, Browser, Page, Site, end

EXAMPLE = pathlib.Path(ROOT, "examples/stock-page")
PENS, COLA, NEW = "4006381333931", "5000112637922", "96385074"

# The bridge gets only the rights that it has on the box.
pytestmark = pytest.mark.keyboard(member=True, grants=EXAMPLE / "grants")


@pytest.fixture(scope="session")
def browser():
    browser = Browser()
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def site():
    with Site() as site:
        yield site
        threading.Thread(target=site.shutdown).start()


@pytest.fixture
def bridge(keyboard, site):
    bridge = Bridge("--origin", site.origin)
    with bridge.log:
        yield bridge
        end(bridge.process)


@pytest.fixture
def page(keyboard, browser, site, bridge):
    site.pages["/stock"] = (EXAMPLE / "index.html").read_text().replace("http://127.0.0.1:7411", bridge.address)
    page = Page(browser, site.origin + "/stock")
    page.wait("note.textContent.startsWith('Scan')")
    yield page
    page.close()


def shows(page, *lines):
    page.wait(f"window.journal?.children.length >= {len(lines)}")
    assert page.run("return [...journal.children].map(row => (row.remove(), row.textContent))") == list(lines)


def test_f1_undoes_the_scan_before_it_even_while_a_question_is_open(keyboard, page):
    keyboard.scan(NEW)
    assert keyboard.alert().message == NEW
    keyboard.scan(PENS)
    keyboard.press("f1")
    keyboard.scan(COLA)
    keyboard.press("enter")
    assert keyboard.alert().title == "How many?"
    keyboard.type("24\n")
    keyboard.press("f1", "f1", "f1")
    shows(page, f"{NEW}: 24", f"{PENS}: 13", f"{PENS}: 12", f"{COLA}: 4", f"{COLA}: 3", f"{NEW} was removed", "Nothing to undo")


def test_esc_adds_nothing(keyboard, page):
    keyboard.scan(NEW)
    keyboard.alert()
    keyboard.press("esc", "f1")
    shows(page, f"{NEW} was not added", "Nothing to undo")


def test_an_unplug_in_mid_scan_counts_nothing(keyboard, page):
    keyboard.scan(PENS[:6], end="none")
    keyboard.unplug("scanner")
    keyboard.plug("scanner")
    keyboard.scan(PENS)
    shows(page, "Scan that again", f"{PENS}: 13")


def test_an_overflow_counts_nothing(keyboard, page):
    keyboard.overflow("scanner")
    keyboard.scan(PENS)
    shows(page, "Scan that again", f"{PENS}: 13")


def test_a_restart_ends_the_question_and_loses_no_scan(keyboard, page):
    keyboard.scan(NEW)
    keyboard.alert()
    keyboard.restart()
    keyboard.scan(PENS)
    shows(page, f"{NEW} was not added", f"{PENS}: 13")
    keyboard.press("f1")
    shows(page, f"{PENS}: 12")


def test_a_reload_keeps_the_scans_that_were_waiting(keyboard, page):
    keyboard.scan(NEW)
    keyboard.alert()
    keyboard.scan(PENS)
    page.call("Page.reload")
    shows(page, f"{PENS}: 13")


def test_a_dead_bridge_gives_the_up_and_doubles_no_scan(keyboard, page, bridge):
    page.connect(bridge).run("await keybus.inputs(['f13', 'f13:up'], {}, got => log.push(got.fired?.chord || got.line.text))")
    keyboard.scan(PENS)
    keyboard.press("f13:down")
    page.wait("log.length == 2")
    end(bridge.process)
    keyboard.scan(COLA)
    bridge.start()
    page.wait("log.length >= 4")
    assert page.run("return log") == [PENS, "f13", "f13:up", COLA]


def test_a_handler_in_place_of_the_options_is_an_error(page, bridge):
    names = page.connect(bridge).run("""
        const handler = () => {};
        return Promise.all([keybus.events(handler), keybus.lines(handler), keybus.chords(['f1'], handler),
            keybus.inputs(['f1'], handler)].map(promise => promise.catch(error => error.name)))""")
    assert names == ["TypeError"] * 4


def test_a_chord_that_the_page_may_not_see_is_an_error(page, bridge):
    refusal = page.connect(bridge).run("""
        return new Promise(resolve => keybus.inputs(['a'], {devices: ['Test keyboard'], onError: resolve}, () => {}))
            .then(error => error.name)""")
    assert refusal == "io.keybus.Service.NotPermitted"
