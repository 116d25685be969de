"""The errors and warnings that sdtlab raises on purpose. Each message gives the cause and the remedy."""

import difflib
import importlib
from collections.abc import Iterable
from numbers import Integral
from types import ModuleType
from typing import TypeVar

from sdtlab.spelling import spelt

T = TypeVar("T")


class SdtlabError(Exception):
    """Base of every error that a user can put right.

    ``option`` is the library name of the option at fault, if there is one, so that a form can
    show the message beside its field. Write options in the message as flags: Python's users are
    shown keywords.
    """

    own_text: tuple[str, ...] = ()  # the user's labels and file names, which are never respelt

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option

    def __str__(self) -> str:
        return spelt(super().__str__(), self.own_text)


class InputError(SdtlabError, ValueError):
    """A file, table or option cannot be used as given."""


class UnstatedError(InputError):
    """A file leaves open something that only its owner knows, and ``option`` is the way to state it."""


class UninformativeError(InputError):
    """These counts say nothing of what the model is for, though others of the same design might."""


class FitError(SdtlabError):
    """A model could not be fitted well enough to report."""


class MissingExtraError(SdtlabError, ImportError):
    """A feature needs an optional package."""


class SdtlabWarning(UserWarning):
    """Base of every warning that an analysis raises. Each is also kept in ``Result.warnings``."""


class ReadingWarning(SdtlabWarning):
    """The data seem to contradict the way in which they were read."""


class AnalysisWarning(SdtlabWarning):
    """Something in the data, the design or the model's fit limits how far the answer can be trusted."""


class ConvergenceWarning(SdtlabWarning):
    """A sampler or an optimiser did not settle, so its numbers may be wrong."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional package, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'This needs the package {module}. In the sdtlab folder, run: pip install ".[{extra}]"'
        ) from error


def flag(option: str) -> str:
    """The command-line spelling of a library option."""
    return "--" + option.replace("_", "-")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence with the nearest known names, or nothing when none is near."""
    by_folded = {str(k).casefold(): str(k) for k in known}
    near = difflib.get_close_matches(str(name).casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(repr(by_folded[n]) for n in near)}?" if near else ""


def check_choice(option: str, value: object, choices: Iterable[str], further: str = "") -> None:
    """Refuse a value that is not one of the choices."""
    allowed = list(choices)
    if value not in allowed:
        message = f"{flag(option)} cannot be {value!r}. Use one of: {', '.join(allowed)}. {further}"
        raise InputError(message.strip(), option)


def check_range(option: str, value: float, low: float, high: float = float("inf")) -> None:
    """Refuse a number outside [low, high], and NaN."""
    if not low <= value <= high:
        wanted = f"at least {low:,}" if high == float("inf") else f"between {low:,} and {high:,}"
        raise InputError(f"{flag(option)} is {value}, but it must be {wanted}.", option)


def check_count(option: str, value: object, least: int, most: float = float("inf")) -> None:
    """Refuse anything but a whole number from ``least`` to ``most``."""
    if not isinstance(value, Integral):
        raise InputError(f"{flag(option)} is {value!r}, but it must be a whole number.", option)
    check_range(option, int(value), least, most)


def check_room(option: str, value: int, most: int, beside: str) -> None:
    """Refuse a size that is allowed by itself, but would fill the memory ``beside`` the rest of the job."""
    if value > most:
        raise InputError(
            f"{flag(option)} is {value:,}, but with {beside} the memory holds at most {most:,}. Lower it.",
            option,
        )


def once_each(pairs: Iterable[tuple[str, T]], option: str | None = None) -> dict[str, T]:
    """The value of each name. A second value is refused, since it would replace the first unnoticed."""
    values: dict[str, T] = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given as both {values[name]} and {value}. Give it once.", option)
    return values


def refuse_unused(reason: str, **options: object) -> None:
    """Refuse any of these options that was given (is not None), since it would have no effect."""
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{flag(option)} does not apply {reason}. Leave it out.", option)
