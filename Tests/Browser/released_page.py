"""A page that makes each call of the last release's manual. Tests/Released/transcript.py holds every build to what it gets."""

import contextlib
import tempfile

from rig import Bridge, Browser, Page, Service, Site, end

WATCHES = """
    window.logs = {events: [], chords: [], lines: [], alerts: [], pause: []};
    const onDrop = drop => logs.lines.push(drop);
    await keybus.events({keys: ['f13', 'a'], kinds: ['down', 'up']}, event => logs.events.push(event));
    await keybus.chords(['f13', 'f13:up'], {debounce: 0}, fired => logs.chords.push(fired));
    await keybus.lines({devices: ['Test*'], end: ['tab'], prefix: '1', onDrop}, line => logs.lines.push(line));
    await keybus.watchAlerts(alert => logs.alerts.push(alert));
    await keybus.showAlerts();
    return [await keybus.devices({controls: true}), await keybus.status()]"""
REFUSALS = """
    return Promise.all([
        keybus.events({kyes: []}, () => {}), keybus.chords(['nokey'], {}, () => {}), keybus.lines({gap: 0}, () => {}),
        keybus.dismiss(99), keybus.alert('x'.repeat(300)), keybus.alert('x', {field: 'colour'}),
    ].map(promise => promise.catch(error => ({error: error.name, parameters: error.parameters}))))"""
DIALOG = """
    const dialog = document.querySelector('dialog.keybus-alert[role=alertdialog]:modal');
    return [...dialog.querySelectorAll('h2, p, button')].map(part => part.textContent)"""


def tour():
    """Gives all that the page was told, in a steady order."""
    with contextlib.ExitStack() as stack:
        service = Service(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(lambda: end(service.process))
        site = Site()
        bridge = Bridge("--socket", service.socket, "--origin", site.origin)
        stack.callback(end, bridge.process)
        browser = Browser()
        stack.callback(browser.close)
        page = Page(browser, site.origin).connect(bridge)

        told = page.run(WATCHES) + page.run(REFUSALS)
        service.type("f13 1 a tab 2 tab")
        page.wait("logs.lines.length == 2 && logs.chords.length == 2 && logs.events.length == 6")
        told += page.run("return logs.lines")

        page.run("window.answer = keybus.alert('Sure?', {message: 'Why', buttons: ['No', 'Yes'], cancel: 0})")
        page.wait("!!document.querySelector('dialog')")
        told += page.run(DIALOG)
        page.run("await keybus.dismiss(logs.alerts[1].id, 'Yes')")
        told.append(page.run("return answer"))
        page.wait("logs.alerts.length == 3")

        page.run("window.resume = await keybus.pause(isInForce => logs.pause.push(isInForce))")
        service.type("+f13")
        page.wait("logs.chords.length == 3 && logs.events.length == 8")
        end(service.process)
        page.wait("logs.chords.length == 4 && logs.events.length == 12 && logs.pause.length == 2")
        page.wait("logs.alerts.length == 4")
        return told + page.run("return [logs.events, logs.chords, logs.alerts, logs.pause].flat()")
