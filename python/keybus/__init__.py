"""Keys, barcode scans and alerts from the keybus service.

    for line in keybus.lines():
        if keybus.alert(f"Add {line.text}?", buttons=["No", "Add"], cancel=0).button == "Add":
            ...

`keybus.aio` has the same calls for asyncio, and `keybus.testing` has a keyboard that a test drives.
"""

from . import _calls
from ._blocking import Pause, Stream, asking, streaming
from ._calls import AlertOptions, LineOptions, PromptOptions
from ._errors import InvalidParameter, KeybusError, LimitExceeded, NoSuchAlert, NotPermitted, Unavailable
from ._objects import Alert, Answer, Device, Dropped, Event, Figures, Finding, Fired, Line, Listener, Status, Unfiltered, Watch

__version__ = "0.4.0"

events = streaming(_calls.events)
chords = streaming(_calls.chords)
lines = streaming(_calls.lines)
inputs = streaming(_calls.inputs)
alerts = streaming(_calls.alerts)
alert = asking(_calls.alert)
prompt = asking(_calls.prompt)
dismiss = asking(_calls.dismiss)
edit = asking(_calls.edit)
devices = asking(_calls.devices)
status = asking(_calls.status)
pause = _calls.wrap(_calls.pause, Pause)

__all__ = [
    "Alert", "AlertOptions", "Answer", "Device", "Dropped", "Event", "Figures", "Finding", "Fired", "InvalidParameter",
    "KeybusError", "LimitExceeded", "Line", "LineOptions", "Listener", "NoSuchAlert", "NotPermitted", "Pause", "PromptOptions",
    "Status", "Stream", "Unavailable", "Unfiltered", "Watch", "alert", "alerts", "chords", "devices", "dismiss", "edit", "events",
    "inputs", "lines", "pause", "prompt", "status",
]
