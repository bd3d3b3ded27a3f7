"""The service's errors, as exceptions."""

from collections.abc import Mapping
from typing import Any


class KeybusError(Exception):
    """A failure. `code` is the Varlink error's name, for programs. `message` gives a person the cause and the next step."""

    def __init__(self, message: str, code: str = "io.keybus.Service.Failed", parameters: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.message: str = message
        self.code: str = code
        self.parameters: dict[str, Any] = dict(parameters or {})


class NotPermitted(KeybusError):
    """The process lacks a group or a grant."""


class InvalidParameter(KeybusError, ValueError):
    """An option is unknown, of the wrong type or out of range."""


class LimitExceeded(KeybusError):
    """A request is past one of the service's limits."""


class NoSuchAlert(KeybusError):
    """No alert that the caller may end has this id."""


class Unavailable(KeybusError):
    """The service can't be reached, or it went away before it had answered."""


NOT_PERMITTED: str = "io.keybus.Service.NotPermitted"
_CLASSES: dict[str, type[KeybusError]] = {
    NOT_PERMITTED: NotPermitted,
    "org.varlink.service.InvalidParameter": InvalidParameter,
    "io.keybus.Service.LimitExceeded": LimitExceeded,
    "io.keybus.Service.NoSuchAlert": NoSuchAlert,
}


def service_error(code: str, parameters: Mapping[str, Any]) -> KeybusError:
    message = parameters.get("message", f"The service answered {code}.")
    if code == "org.varlink.service.MethodNotFound":
        message = f"The service has no method {parameters.get('method')}, so it is older than this package. Upgrade it."
    return _CLASSES.get(code, KeybusError)(message, code, parameters)


def unavailable(message: str) -> Unavailable:
    return Unavailable(message, "io.keybus.Client.Unavailable")
