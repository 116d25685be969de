"""How the value of an option is typed on the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sdtlab.errors import once_each


@dataclass(frozen=True)
class Kind:
    """What the parser gives, how help shows the value, and how it is then converted."""

    parsed: Any
    metavar: str | None = None
    convert: Callable[[Any], Any] = lambda value: value


def _number(text: str) -> float:
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


def number_or_text(text: str) -> float | str:
    try:
        return _number(text)
    except ValueError:
        return text


def _pairs(texts: list[str]) -> dict[str, float | str]:
    pairs = (text.split("=", 1) for text in texts)
    return once_each((name.strip(), number_or_text(value)) for name, value in pairs)


# These follow from an option's type.
TEXT = Kind(str, "TEXT")
INTEGER = Kind(int, "N")
NUMBER = Kind(float, "X")
SWITCH = Kind(bool)
TEXTS = Kind(list[str], "TEXT")  # the option is repeated
NUMBERS = Kind(str, "X,Y,...", lambda text: [_number(part) for part in text.split(",")])
PAIRS = Kind(list[str], "NAME=VALUE", _pairs)

# These are stated beside it.
FILE = Kind(str, "FILE")
COLUMN = Kind(str, "COL")
COLUMNS = Kind(list[str], "COL")
NUMBER_OR_COLUMN = Kind(str, "N|COL", number_or_text)
