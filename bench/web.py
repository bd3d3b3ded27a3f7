"""The delay of a key to a page in Chromium, beside a Varlink subscriber's, and what the bridge costs while idle."""
import os
import statistics
import sys
import tempfile
import time

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../Tests/Browser"))
from rig import Bridge, Browser, Page, Service, Site, end, proc_status

PRESSES, IDLE_SECONDS = 500, 20


def press(service, number):
    """Gives the time just before the service is handed the key."""
    time.sleep(0.01)
    start = time.time()
    service.type("-a" if number % 2 else "+a")
    return start


def report(name, delays):
    cuts = statistics.quantiles(delays, n=100)
    print(f"  {name:22} median {cuts[49] * 1000:6.2f} ms   99% {cuts[98] * 1000:6.2f} ms")


with tempfile.TemporaryDirectory() as folder:
    service, site, browser = Service(folder), Site(), Browser()
    bridge = Bridge("--socket", service.socket, "--origin", site.origin)
    try:
        print(f"Delay from the service's input to a handler, over {PRESSES} events")
        events, delays = service.call("Subscribe"), []
        while next(events)["event"]["kind"] != "ready":
            pass
        for number in range(PRESSES):
            start = press(service, number)
            next(events)
            delays.append(time.time() - start)
        events.close()
        report("Varlink, in Python", delays)

        page = Page(browser, site.origin).connect(bridge)
        page.run("await keybus.events({}, event => event.key && log.push(performance.timeOrigin + performance.now()))")
        # By now Chromium has finished starting, and the bridge has closed the connections that are not in use.
        time.sleep(12)
        before = proc_status(bridge.process, "voluntary_ctxt_switches")
        time.sleep(IDLE_SECONDS)
        wake_ups = proc_status(bridge.process, "voluntary_ctxt_switches") - before
        starts = [press(service, number) for number in range(PRESSES)]
        page.wait(f"log.length == {PRESSES}")
        report("a page in Chromium", [heard / 1000 - start for heard, start in zip(page.run("return log"), starts)])
        print("  A page's clock moves in steps of 0.1 ms.")
        print(f"  With a page listening, the bridge woke {wake_ups} times in {IDLE_SECONDS} idle seconds.")
        print(f"  It holds {proc_status(bridge.process, 'VmRSS')} kB, of which {proc_status(bridge.process, 'RssAnon')} kB are its own.\n")
    finally:
        browser.close()
        end(bridge.process)
        end(service.process)
