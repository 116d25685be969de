"""How labels are compared and shown. Case, spacing and the difference between 1 and 1.0 do not matter."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.tables.numerals import TWO_READINGS, number, written

# These are blank among numbers and in a column with a role. Elsewhere they are labels, as None always is.
NOT_AVAILABLE = frozenset({"na", "n/a", "#n/a", "n.a.", "nan", "<na>", "null", ".", "-", "–", "—"})
NOT_AVAILABLE |= {"#null!"}  # SPSS writes this for a missing value
SPREADSHEET_ERROR = re.compile(r"(?i)#(ref!|div/0!|value!|num!|name\?|spill!|calc!|uncalculated!)|err:\d+")
NO_ANSWER_WORDS = frozenset(
    {"dontknow", "donotknow", "dk", "noresponse", "noanswer", "timeout", "refused", "skipped", "missing"}
)
TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?( \(.*\))?|sum")
YES = frozenset({"yes", "y", "true", "t", "1"})
NO = frozenset({"no", "n", "false", "f", "0"})
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad"))
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = _INVISIBLE | _FULL_WIDTH


def tidy(text: str) -> str:
    """Text without padding or invisible characters, its accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(text.split())


def cell_text(value: Any) -> str:
    """A cell of any type as text."""
    if isinstance(value, str):
        return tidy(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        # Going through str keeps a 32-bit 0.1 at 0.1.
        return "" if np.isnan(value) else written(float(str(value)))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return tidy(str(value))


def key(text: str) -> str:
    """What two labels share when they are equal. A code with leading zeros, such as 007, is text."""
    folded = without_case(tidy(text))
    if not folded[-1:].isdigit() or re.match(r"0\d", folded):
        return folded
    value = number(folded if TWO_READINGS.fullmatch(folded) else folded.replace(",", "."))
    return folded if value is None or abs(value) >= 1e15 else written(value)


def without_case(label: str) -> str:
    """Without case, or the full stop that ends a typed word."""
    return (label[:-1] if label.endswith(".") and label[-2:-1].isalpha() else label).casefold()


def word(text: str) -> str:
    """A header or a known word without its punctuation, so that Lineup Size is lineup_size."""
    return re.sub(r"[\s_.'’-]", "", tidy(text).casefold()) if re.search(r"[^\W\d]", text) else key(text)


def listing(labels: Iterable[object], most: int = 8) -> str:
    """The first few labels, quoted, for a message."""
    shown = [repr(shorten(str(label))) for label, _ in zip(labels, range(most + 1), strict=False)]
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown) or "none"


def shorten(text: str, most: int = 60) -> str:
    """Text cut to a length that suits a message."""
    return text if len(text) <= most else text[: most - 3] + "..."


def in_formula(header: str) -> str:
    """A column's name as a formula must write it."""
    return header if header.isidentifier() else f"`{header}`"
