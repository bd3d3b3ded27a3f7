"""Runs in the booted image of examples/till-image. It only plugs the scanner in and reads, as the till's page would."""
import os
import pathlib
import subprocess

from chaos_readers import CLIENTS
from machine import Device, ask, shell, until

assert shell("systemctl is-active keybus.service") == "active", "the filter's package must start the service at boot"
until("the keyboard to be filtered", lambda: ask("GetStatus").get("filtered"))
assert [finding["code"] for finding in ask("GetStatus")["findings"]] == ["device_missing"]

log = pathlib.Path("/tmp/page.log")
with log.open("w") as output:
    words = ["setpriv", "--reuid", "cashier", "--regid", "cashier", "--init-groups", *CLIENTS["bridge"], "lines"]
    page = subprocess.Popen(words, stdout=output, stderr=output, env={**os.environ, "ORIGIN": "https://till.example"})
until(lambda: f"the page to listen: {log.read_text()}", lambda: "ready" in log.read_text())

scanner = Device("Symbol Bar Code Scanner", ids=(0x05E0, 0x1200))
scanner.await_service()
scanner.type("enter", pace=0.2)
scanner.scan("4006381333932")
scanner.scan("4006381333931")
until(lambda: f"the scan in: {log.read_text()}", lambda: "line 4006381333931" in log.read_text())
assert "drop not_accepted" in log.read_text() and "4006381333932" not in log.read_text()
print(shell("keybus status --strict"))
page.kill()
