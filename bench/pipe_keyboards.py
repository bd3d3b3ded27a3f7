"""Named pipes that stand in for keyboards, where a measurement needs the machine's own processor."""
import contextlib
import os
import pathlib
import tempfile
from collections.abc import Iterator


@contextlib.contextmanager
def pipe_keyboards(count: int, *other_tools: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Gives the first keyboard to write to, and the environment in which a service finds them as /dev/input/event0 and on."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        writers = []
        for number in range(count):
            pipe = pathlib.Path(folder, f"event{number}")
            os.mkfifo(pipe)
            writers.append(stack.enter_context(pipe.open("r+b", buffering=0)).fileno())
        tools = [os.path.abspath(f".build/bench/{tool}.so") for tool in ["pipe-keyboard", *other_tools]]
        yield writers[0], {"KEYLAT_PIPES": folder, "LD_PRELOAD": ":".join(tools)}
