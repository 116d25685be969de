"""How long work tells whoever is watching how far it has come. The library itself never prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watch(listener: Listener | None) -> Iterator[None]:
    """Call ``listener(label, done, total)`` as work advances inside this block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def part(name: str) -> Iterator[None]:
    """Put a name before the label of all the work inside this block, as for one of several models."""
    outer = _listener.get()
    with watch(outer and (lambda label, done, total: outer(f"{name}: {label}", done, total))):
        yield


def advance(label: str, done: int, total: int) -> None:
    """Report that ``done`` of ``total`` steps of the labelled work are finished."""
    if listener := _listener.get():
        listener(label, done, total)
