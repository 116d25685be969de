"""The terminal: the result on standard output; notices, warnings and progress on standard error."""

import io
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TextIO

from sdtlab import progress
from sdtlab.files import cannot_write

QUIET_SECONDS = 0.5  # quick work shows no bar
LOG_SECONDS = 5.0  # between lines, when standard error is a file


def tell(message: str) -> None:
    """Print a notice, without any control code that a label may have brought in."""
    try:
        print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", message), file=sys.stderr, flush=True)
    except OSError:  # a log that cannot be written must not cost the result
        abandon(sys.stderr)


def show(text: str) -> None:
    """Write to standard output. A reader that has stopped listening, such as ``head``, is no error."""
    try:
        if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
            # Unbuffered, as under PYTHONUNBUFFERED, Python silently drops the rest of a short write.
            encoding = sys.stdout.encoding
            with open(sys.stdout.fileno(), "w", encoding=encoding, errors="replace", closefd=False) as stream:
                stream.write(text)
        else:
            print(text, end="", flush=True)
    except OSError as error:
        abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise cannot_write("standard output", error) from error


def abandon(stream: TextIO) -> None:
    """Drop what a stream could not write, or Python would try it again on exit, and complain."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _Bar:
    """One bar with the time remaining, for whichever work last reported."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._opened = stack, time.monotonic()
        self._display: Any = None
        self._label, self._done = "", 0

    def __call__(self, label: str, done: int, total: int) -> None:
        if self._display is None:
            if time.monotonic() - self._opened < QUIET_SECONDS:
                return
            self._display = self._stack.enter_context(_display())
            self._task = self._display.add_task(label)
        if label != self._label or done < self._done:
            self._display.reset(self._task, total=total, completed=done, description=label)
        self._label, self._done = label, done
        self._display.update(self._task, completed=done, total=total)


def _display() -> Any:
    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    columns = label, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn(), "left"
    return bars.Progress(*columns, console=Console(stderr=True), transient=True)


class _Log:
    """An occasional line, for a log file."""

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._label, self._since, self._first, self._done = "", 0.0, 0, 0

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if label != self._label or done < self._done:
            self._label, self._since, self._first = label, now, done
        self._done = done
        if now - self._last >= LOG_SECONDS and self._first < done < total:
            left = (now - self._since) * (total - done) / (done - self._first)
            tell(f"{label}: {done / total:.0%} done, about {left:,.0f} s left")
            self._last = now


@contextmanager
def watched() -> Iterator[None]:
    """Show the progress of the work inside this block."""
    with ExitStack() as stack, progress.watch(_Bar(stack) if sys.stderr.isatty() else _Log()):
        yield
