"""A column as its distinct labels, the number that each stands for, and each row's place among them."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables.labels import NOT_AVAILABLE, SPREADSHEET_ERROR, cell_text, key, tidy, without_case
from sdtlab.tables.numerals import TWO_READINGS, all_numbers, number, with_decimal_points, written

# A column with more labels than this holds identifiers or free text, and is left in the file's order.
MOST_SORTED = 50_000
_DROPPED_MARKS = NOT_AVAILABLE - {"#n/a"}  # that one stays, since in a column of counts it is not 0
_WORD = re.compile(r"[^\W\deE]")
_EXPONENT = re.compile(r"[-+]?\d(\.\d*)?[eE]\+\d+")
_WHOLE = re.compile(r"([-+]?\d+)\.0*")


class WrittenColumn(NamedTuple):
    """A column as its source gave it. Row i holds ``texts[codes[i]]``, and the last text is the blank one.

    ``numbers`` holds the values that the source stored as numbers, which are never parsed, and is NaN for
    the others. It is None when all are text. ``distinct`` is true when no two texts can be equal.
    """

    codes: np.ndarray
    texts: np.ndarray
    numbers: np.ndarray | None = None
    distinct: bool = False

    @classmethod
    def of(cls, values: Any) -> "WrittenColumn":
        """From an array or a Series of any type."""
        codes, distinct = pd.factorize(values)
        if pd.api.types.infer_dtype(distinct) == "string":
            texts = distinct.tolist()
            joined = "".join(texts)
            if joined.isascii() and joined.isprintable() and " " not in joined:
                return cls(codes, np.append(np.asarray(distinct, dtype=object), ""), distinct=True)
            return cls(codes, _objects([*map(tidy, texts), ""]))
        if distinct.dtype.kind in "iuf":
            stored = np.asarray(distinct)
            numbers = (stored.astype(str) if stored.dtype == np.float32 else stored).astype(float)
            texts = list(map(str, stored.tolist()) if stored.dtype.kind in "iu" else map(written, numbers))
        else:
            texts = [cell_text(value) for value in distinct]
            numbers = np.array(
                [float(value) if type(value) in (int, float) else np.nan for value in distinct]
            )
        numbers[np.isinf(numbers)] = np.nan
        return cls(codes, _objects([*texts, ""]), np.append(numbers, np.nan))

    @property
    def filled(self) -> np.ndarray:
        """Whether each row holds anything."""
        return (self.texts != "")[self.codes]


@dataclass(frozen=True, eq=False)
class Column:
    """Row i holds ``labels[codes[i]]``, or is blank where its code is -1. Some labels may be in no row.

    ``numbers`` is NaN for a label that is not a number. The labels of a ``factor`` are not quantities
    even if they are numerals, and those of an ``ordered`` one are in an order that the source states.
    ``stored`` holds the codes behind SPSS's or Stata's value labels. ``merges`` gives the cells of each
    merged range of a sheet a number of their own, and is 0 elsewhere.
    """

    codes: np.ndarray
    labels: np.ndarray
    numbers: np.ndarray
    kind: Literal["plain", "text", "factor", "ordered"] = "plain"
    stored: np.ndarray | None = None
    merges: np.ndarray | None = None

    @classmethod
    def of(cls, values: Any) -> "Column":
        """From a list or an array of any type."""
        return cls.from_cells(WrittenColumn.of(_objects(values) if isinstance(values, list) else values))

    @classmethod
    def from_cells(cls, cells: WrittenColumn, decimal: str | None = None) -> "Column":
        """With equal labels merged, and in natural order. Among numbers, marks such as NA are blank."""
        rows = np.bincount(cells.codes + 1, minlength=len(cells.texts))[1:]
        kept = np.flatnonzero((rows > 0) & (cells.texts[:-1] != ""))
        texts = cells.texts[kept]
        if cells.numbers is None:
            labels, numbers = _parsed(texts, decimal)
        else:
            labels = texts.copy()
            numbers = cells.numbers[kept]
            as_text = np.isnan(numbers)
            labels[as_text], numbers[as_text] = _parsed(texts[as_text], decimal)
        words = np.isnan(numbers)
        if all(label.casefold() in _DROPPED_MARKS for label in itertools.compress(labels, words)):
            order = np.flatnonzero(~words)
            if len(order) <= MOST_SORTED:
                order = order[np.argsort(numbers[order], kind="stable")]
        elif len(kept) <= MOST_SORTED:
            labels = _one_spelling(labels, rows[kept])
            order = np.array(sorted(range(len(kept)), key=lambda i: _natural(labels[i], numbers[i])))
        else:
            order = np.arange(len(kept))
        is_unchanged = cells.distinct and labels is texts
        merged, distinct = (
            (np.arange(len(order)), labels[order]) if is_unchanged else pd.factorize(labels[order])
        )
        recode = np.full(len(cells.texts), -1, dtype=np.int32)
        recode[kept[order]] = merged
        values = np.empty(len(distinct))
        values[merged] = numbers[order]
        return cls(recode[cells.codes], distinct, values)

    def __len__(self) -> int:
        return len(self.codes)

    def map_labels(self, meaning: Callable[[str], Any], blank: Any) -> np.ndarray:
        """``meaning`` of each row's label, worked out once for each distinct label."""
        return np.array([*map(meaning, self.labels.tolist()), blank])[self.codes]

    def matches(self, pattern: re.Pattern[str]) -> np.ndarray:
        """The rows whose whole label matches."""
        return self.map_labels(lambda label: bool(pattern.fullmatch(label)), False)

    def where(self, chosen: np.ndarray) -> np.ndarray:
        """The rows that hold the labels of a mask."""
        return np.append(chosen, False)[self.codes]

    def tally(self, rows: np.ndarray) -> np.ndarray:
        """How many of the rows of a mask hold each label."""
        return np.bincount(self.codes[rows] + 1, minlength=len(self.labels) + 1)[1:]

    @property
    def saved_labels(self) -> np.ndarray:
        """The labels as the file holds them, which under value labels are the codes."""
        return self.labels if self.stored is None else self.stored

    @property
    def values(self) -> np.ndarray:
        """Each row's number, or NaN."""
        return np.append(self.numbers, np.nan)[self.codes]

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows that are empty, or hold a mark such as NA."""
        return (self.codes < 0) | self._words_that(lambda label: label.casefold() in NOT_AVAILABLE)

    @cached_property
    def errors(self) -> np.ndarray:
        """The rows that hold a spreadsheet's error, such as #REF!."""
        if "#" not in (joined := "".join(self.labels.tolist())) and "Err:" not in joined:
            return np.zeros(len(self), dtype=bool)
        return self._words_that(lambda label: bool(SPREADSHEET_ERROR.fullmatch(label)))

    def _words_that(self, holds: Callable[[str], bool]) -> np.ndarray:
        chosen = np.isnan(self.numbers)
        chosen[chosen] = [holds(label) for label in self.labels[chosen]]
        return self.where(chosen)

    def text(self, row: int) -> str:
        """One row's label, which is empty if the row is blank."""
        return self.labels[self.codes[row]] if self.codes[row] >= 0 else ""

    def take(self, rows: np.ndarray) -> Self:
        """Only these rows, given as a mask or as positions."""
        return replace(
            self, codes=self.codes[rows], merges=None if self.merges is None else self.merges[rows]
        )

    def blanked(self, rows: np.ndarray) -> Self:
        """With the rows of a mask made blank."""
        return replace(self, codes=np.where(rows, -1, self.codes))

    def in_order(self, order: list[str]) -> "Column":
        """With the labels in this order. Any that no row holds is added, as a level that nobody used."""
        places = {key(label): place for place, label in enumerate(self.labels)}
        wanted = {key(label): label for label in order if label}
        wanted |= {name: self.labels[place] for name, place in places.items()}
        if len(places) < len(self.labels):  # two labels differ only in how they write one number
            return self
        before = np.array([places.get(name, -1) for name in wanted], dtype=int)
        recode = np.full(len(self.labels) + 1, -1, dtype=np.int32)
        recode[before[before >= 0]] = np.flatnonzero(before >= 0)
        labels = _objects(list(wanted.values()))
        numbers = np.append(self.numbers, np.nan)[before]
        numbers[before < 0] = np.array([number(label) for label in labels[before < 0]], dtype=float)
        return replace(self, codes=recode[self.codes], labels=labels, numbers=numbers)

    def labelled(self, value_labels: Mapping[Any, str]) -> "Column":
        """Under a statistics package's value labels. Codes that share a label stay apart."""
        names = {cell_text(code): cell_text(label) for code, label in value_labels.items()}
        codes = Column.of([*self.labels, *names])
        stored = codes.labels
        shown = [names.get(code) or code for code in stored]
        uses = Counter(map(key, shown))
        labels = [
            label if uses[key(label)] == 1 else f"{label} ({code})"
            for label, code in zip(shown, stored, strict=True)
        ]
        recode = np.append(codes.codes[: len(self.labels)], -1)
        return Column(recode[self.codes], _objects(labels), codes.numbers, stored=stored)

    def categorical(self, rows: np.ndarray) -> pd.Categorical:
        """The rows of a mask, without the labels that they lack. Among numbers, NA is blank."""
        present = self.tally(rows) > 0
        words = present & np.isnan(self.numbers)
        if all(label.casefold() in NOT_AVAILABLE for label in itertools.compress(self.labels, words)):
            present &= ~words
        recode = np.append(np.where(present, np.cumsum(present, dtype=np.int32) - 1, -1), np.int32(-1))
        categories = pd.Index(
            self.labels if present.all() else self.labels[present], dtype=object, copy=False
        )
        return pd.Categorical.from_codes(recode[self.codes[rows]], categories, validate=False)


def stacked(columns: list[Column], name: str) -> Column:
    """Several columns end to end, as the column ``name``. Value labels and a stated order are kept."""
    starts = np.cumsum([0, *(len(column.labels) for column in columns)])
    codes = np.concatenate(
        [np.where(c.codes < 0, -1, c.codes + at) for c, at in zip(columns, starts, strict=False)]
    )
    texts = np.concatenate([column.saved_labels for column in columns])
    numbers = np.concatenate([*(column.numbers for column in columns), [np.nan]])
    whole = Column.from_cells(WrittenColumn(codes, np.append(texts, ""), numbers))
    if names := _shared_value_labels(columns, name):
        return whole.labelled(names)
    if all(column.kind != "plain" and np.array_equal(column.labels, columns[0].labels) for column in columns):
        return replace(whole.in_order(columns[0].labels.tolist()), kind=columns[0].kind)
    return whole


def _shared_value_labels(columns: list[Column], name: str) -> dict[str, str]:
    """The label of each code, on which the columns must agree."""
    label_of: dict[str, str] = {}
    code_of: dict[str, str] = {}
    for column in columns:
        for code, label in zip(column.saved_labels, column.labels, strict=True):
            if code == label:
                continue
            if (
                key(label_of.setdefault(code, label)) != key(label)
                or code_of.setdefault(key(label), code) != code
            ):
                raise InputError(
                    f"The files or columns that make {name!r} code their value labels differently, starting "
                    f"with {label!r}. Recode them alike, or read them one by one."
                )
    return label_of


def _objects(items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items))


def _parsed(texts: np.ndarray, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """The texts with their numbers written in one way, and those numbers.

    The same array comes back if no text changed. A column of very many words is not searched for numbers.
    """
    if (
        len(texts) > MOST_SORTED
        and sum(bool(_WORD.search(text)) for text in texts[:: len(texts) // 100]) > 50
    ):
        return texts, np.full(len(texts), np.nan)
    as_saved = texts.tolist()
    pointed = with_decimal_points(as_saved, decimal)
    numbers = all_numbers(pointed)
    if numbers is None:
        numbers = np.array(list(map(number, pointed)), dtype=float)
    labels = texts if pointed is as_saved else _objects(pointed)
    return _with_whole_numbers(labels, np.flatnonzero(numbers == np.round(numbers))), numbers


def _with_whole_numbers(labels: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """1.0 becomes 1. Beside plain integers 1.000 stays, since it may be a thousand."""
    if not len(whole) or "".join(labels[whole]).replace("-", "").isdigit():
        return labels
    among_integers = any("." not in text for text in labels[whole])
    labels = labels.copy()
    for place in whole:
        digits = _WHOLE.fullmatch(labels[place])
        if digits and not (among_integers and TWO_READINGS.fullmatch(labels[place])):
            labels[place] = digits[1]
        elif _EXPONENT.fullmatch(labels[place]):
            labels[place] = written(float(labels[place]))
    return labels


def _one_spelling(labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each label as it is most often spelt."""
    commonest = {without_case(text): text for _, text in sorted(zip(rows, labels, strict=True))}
    return _objects([commonest[without_case(text)] for text in labels])


def _natural(label: str, value: float) -> tuple[float, str, str]:
    """Sorts numbers first, and p2 before p10."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold())
    return np.inf if np.isnan(value) else value, padded, label
