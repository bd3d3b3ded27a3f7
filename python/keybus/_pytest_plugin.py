"""The fixture `keyboard`. pytest finds this module through the package's entry point."""

from collections.abc import Iterator

import pytest

from .testing import TestKeyboard


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "keyboard(**settings): gives the settings of keybus's test keyboard")


@pytest.fixture
def keyboard(request: pytest.FixtureRequest) -> Iterator[TestKeyboard]:
    """A test keyboard for this test alone, whose service `$KEYBUS_SOCKET` names.

    `@pytest.mark.keyboard(member=True, accept=["gtin"])` gives its settings. A test's own settings override its module's.
    """
    marks = reversed(list(request.node.iter_markers("keyboard")))
    with TestKeyboard(**{name: value for mark in marks for name, value in mark.kwargs.items()}) as test_keyboard:
        yield test_keyboard
