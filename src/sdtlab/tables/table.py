"""A table of labels on its way to being classed, with the record of all that was done to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, flag, suggest
from sdtlab.results import Source
from sdtlab.tables.labels import NOT_AVAILABLE, key, listing, shorten, word
from sdtlab.tables.numerals import TWO_READINGS, all_numbers, number

_MOST_CLASSES = 200


@dataclass(kw_only=True)
class Table:
    """Categorical text under unique headers, blanks missing.

    ``lines`` and ``parts`` give the row number and the file (an index into ``files``) of each row.
    ``used`` marks the rows that are still in; checks pass over the others. ``counts`` says how many
    responses each row stands for. ``codes`` holds the stored number of each SPSS value label, by header.
    """

    name: str
    frame: pd.DataFrame
    lines: np.ndarray
    sha256: str = ""
    path: str = ""
    pooled_paths: tuple[str, ...] = ()
    delimiter: str | None = None
    codes: dict[str, dict[str, str]] = field(default_factory=dict)
    factors: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    classes: list[dict[str, Any]] = field(default_factory=list)
    files: list[str] = field(init=False)
    parts: np.ndarray = field(init=False)
    used: np.ndarray = field(init=False)
    counts: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.files = [self.name]
        self.parts = np.zeros(len(self.frame), dtype=np.int32)
        self.used = np.ones(len(self.frame), dtype=bool)
        self.counts = np.ones(len(self.frame), dtype=np.int64)

    def find(self, *names: str) -> str | None:
        """The header of the first of these names that the table has."""
        for same in (key, word):
            for name in names:
                found = [header for header in self.frame if same(header) == same(name)]
                if found:
                    return self._only(found)
        return None

    def _only(self, found: list[str]) -> str:
        first = found[0]
        twins = [*found[1:], *(header for header in self.frame if header == f"{first} (2)")]
        if twins:
            raise InputError(
                f"{self.name} has two different columns named {first!r}. Rename or delete one of them."
            )
        return first

    def header(self, name: str, option: str | None = None) -> str:
        """The header of a column that must be there."""
        found = self.find(name)
        if found is None:
            asked = f", which {flag(option)} names" if option else ""
            raise InputError(
                f"{self.name} has no column {name!r}{asked}.{suggest(name, self.frame)} "
                f"Its columns are: {listing(self.frame, 40)}.",
                option,
            )
        return found

    def role(self, given: str | None, option: str, *names: str) -> str | None:
        """The column that an option names, or else the one with one of the usual names."""
        return self.find(*names) if given is None else self.header(given, option)

    def labels(self, header: str) -> list[str]:
        """The distinct labels of a column in the rows that are still in."""
        column = self.frame[header].array
        rows = np.bincount(column.codes[self.used] + 1, minlength=len(column.categories) + 1)[1:]
        return column.categories[rows > 0].tolist()

    def spread(self, header: str, meaning: Callable[[str], Any], blank: Any) -> np.ndarray:
        """``meaning`` of each row's label, worked out once for each distinct label."""
        column = self.frame[header].array
        return np.array([*map(meaning, column.categories.tolist()), blank])[column.codes]

    def blank(self, header: str) -> np.ndarray:
        """The rows that are empty in this column, or hold a mark such as NA."""
        return self.spread(header, lambda label: label.casefold() in NOT_AVAILABLE, True)

    def stored(self, header: str, label: str) -> str:
        """The code behind an SPSS value label; any other label is its own code."""
        return self.codes.get(header, {}).get(label, label)

    def numbers(
        self, header: str, option: str | None, parse: Callable[[str], float | None] = number
    ) -> np.ndarray:
        """A column's numbers, NaN where blank. Any other text stops the reading."""
        column = self.frame[header].array
        values = None if header in self.codes else all_numbers(column.categories.tolist())
        if values is not None:
            return np.append(values, np.nan)[column.codes]
        parsed = self.spread(header, lambda label: parse(self.stored(header, label)), None).astype(float)
        bad = np.isnan(parsed) & ~self.blank(header)
        either = self.spread(header, lambda label: bool(TWO_READINGS.fullmatch(label)), False)
        self.refuse(bad & either, header, "which can be read in two ways. " + DECIMAL_REMEDY, "decimal")
        remedy = "which is not a number. Correct it, or if it means no answer, name it with --missing."
        self.refuse(bad, header, remedy, option)
        return parsed

    def known(self, header: str, meanings: Mapping[str, int], remedy: str, option: str) -> np.ndarray:
        """Each row's meaning, -1 where blank. ``meanings`` is keyed by ``word``; other labels stop."""
        classed = self.spread(header, lambda label: meanings.get(word(label), -1), -1)
        unknown = (classed < 0) & ~self.blank(header) & self.used
        if unknown.any():
            near = suggest(
                self.frame[header].iloc[np.argmax(unknown)],
                [label for label in self.labels(header) if word(label) in meanings],
            )
            self.refuse(unknown, header, remedy + near, option)
        return classed

    def refuse(self, bad: np.ndarray, header: str, problem: str, option: str | None = None) -> None:
        """Stop at the first row that is in and ``bad``, saying where it is and what it holds."""
        rows = np.flatnonzero(bad & self.used)
        if len(rows):
            label = self.frame[header].iloc[rows[0]]
            holds = "is blank" if pd.isna(label) else f"holds {shorten(label)!r}"
            others = f" (the first of {len(rows):,} such rows)" if len(rows) > 1 else ""
            place = f"row {self.lines[rows[0]]} of {self.files[self.parts[rows[0]]]}{others}"
            raise InputError(f"In {place}, column {header!r} {holds}, {problem}", option)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        """Take rows out of use, and record why."""
        if (rows & self.used).any():
            before = self._rows_in()
            self.used = self.used & ~rows
            if gone := before - self._rows_in():
                self.left_out[reason] = self.left_out.get(reason, 0) + gone
        if not self.used.any():
            reasons = "; ".join(f"{why}: {n:,}" for why, n in self.left_out.items())
            raise InputError(
                f"No rows of {self.name} are left to analyse (left out: {reasons}). "
                "Check the file and the options that choose its rows and columns."
            )

    def _rows_in(self) -> int:
        """Rows of the file, not of the table: the cells of a wide row lie side by side and count once."""
        lines, parts = self.lines[self.used], self.parts[self.used]
        return int(np.count_nonzero((np.diff(lines) != 0) | (np.diff(parts) != 0))) + min(len(lines), 1)

    def take(self, rows: np.ndarray) -> None:
        """Keep only these rows, given as a mask or as positions."""
        self.frame = self.frame.iloc[rows].reset_index(drop=True)
        self.lines, self.parts, self.used = self.lines[rows], self.parts[rows], self.used[rows]
        self.counts = self.counts[rows]

    def record(self, header: str, classed: np.ndarray, meanings: Iterable[str]) -> None:
        """Record how each raw value of a column was classed. ``classed`` indexes ``meanings``."""
        column, names = self.frame[header].array, list(meanings)
        labels = ["(blank)", *column.categories.tolist()]
        pairs = classed[self.used].astype(np.int64) * len(labels) + column.codes[self.used] + 1
        tally = pd.Series(self.counts[self.used]).groupby(pairs).agg(["size", "sum"])
        for meaning, found in tally.groupby(tally.index // len(labels)):
            values = [labels[pair % len(labels)] for pair in found.index]
            if len(values) > _MOST_CLASSES:
                values, found = [f"({len(values):,} values)"], found.sum().to_frame().T
            self.classes += [
                {"column": header, "value": value, "meaning": names[meaning], "rows": rows, "responses": n}
                for value, (rows, n) in zip(values, found.to_numpy().tolist(), strict=True)
            ]

    def columns(self, rows: np.ndarray) -> pd.DataFrame:
        """The file's columns for the rows of a mask, without the labels that those rows lack."""
        frame = self.frame if rows.all() else self.frame[rows].reset_index(drop=True)
        return pd.DataFrame({header: _without_unused(frame[header].array) for header in frame})

    def source(self, options: Mapping[str, Any]) -> Source:
        """The record of what was read."""
        rows_used = self._rows_in()
        return Source(
            name=self.name,
            sha256=self.sha256,
            path=self.path,
            files=self.pooled_paths,
            options=dict(options),
            rows_read=rows_used + sum(self.left_out.values()),
            rows_used=rows_used,
            left_out=dict(self.left_out),
            classes=tuple(self.classes),
            notes=tuple(dict.fromkeys(self.notes)),
        )

    def overview(self) -> str:
        """The columns with sample values, a line each, for a message."""
        lines = [f"  {shorten(h)}: {listing(self.labels(h), 5)}" for h in self.frame.columns[:40]]
        return "\n".join([*lines, "  ..."] if self.frame.shape[1] > 40 else lines)


DECIMAL_REMEDY = 'Give the mark that comes before decimals: --decimal "," or --decimal "."'


def _without_unused(column: pd.Categorical) -> pd.Categorical:
    """As ``remove_unused_categories``, which sorts every row to find them."""
    present = np.bincount(column.codes + 1, minlength=len(column.categories) + 1)[1:] > 0
    if present.all():
        return column
    recode = np.append(np.cumsum(present) - 1, -1)
    return pd.Categorical.from_codes(recode[column.codes], column.categories[present], validate=False)
