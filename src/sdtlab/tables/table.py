"""A table on its way to being classed, with the record of all that was done to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, flag, suggest
from sdtlab.results import Source
from sdtlab.results.inputs import file_names
from sdtlab.tables import dates
from sdtlab.tables.classification import Classification, Entry
from sdtlab.tables.column import Column
from sdtlab.tables.labels import key, listing, shorten, word
from sdtlab.tables.numerals import TWO_READINGS, number

FILE = "file"
DECIMAL_REMEDY = 'Give the mark that comes before decimals: --decimal "," or --decimal "."'


@dataclass(kw_only=True)
class Table:
    """Columns under unique headers.

    ``lines`` and ``parts`` give the row number and the file (an index into ``files``) of each row.
    ``used`` marks the rows that are still in; checks pass over the others. ``counts`` says how many
    responses each row stands for, and ``counted`` whether the file says so. ``headings`` holds what the
    row above the header says of each column, and ``as_saved`` each column that --missing changed, as it was.

    ``notes`` say what was done. ``assumed`` holds what was taken for granted and could change the answer,
    and ``warnings`` what the data seem to contradict; both stand beside the answer.
    """

    name: str
    contents: dict[str, Column]
    lines: np.ndarray
    sha256: str = ""
    path: str = ""
    pooled_paths: tuple[str, ...] = ()
    delimiter: str | None = None
    date_order: str | None = None
    weighted: bool = False
    counted: bool = False
    headings: dict[str, str] = field(default_factory=dict)
    as_saved: dict[str, Column] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    possible_participants: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    classifications: list[Classification] = field(default_factory=list)
    files: list[str] = field(init=False)
    parts: np.ndarray = field(init=False)
    used: np.ndarray = field(init=False)
    counts: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.files = [self.name]
        self.parts = np.zeros(len(self), dtype=np.int32)
        self.used = np.ones(len(self), dtype=bool)
        self.counts = np.ones(len(self), dtype=np.int64)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, header: str) -> Column:
        return self.contents[header]

    def __setitem__(self, header: str, column: Column) -> None:
        self.contents[header] = column

    @property
    def headers(self) -> list[str]:
        """The headers, from left to right."""
        return list(self.contents)

    @property
    def public_files(self) -> list[str]:
        """``files`` as a result names them, without the folders that tell namesakes apart."""
        return file_names(self.pooled_paths) or self.files

    def find(self, *names: str) -> str | None:
        """The header of the first of these names that the table has.

        ``year(COL)`` and ``file`` are made when first asked for, and ``3`` finds an unnamed third column.
        """
        for same in (key, word):
            for name in names:
                if matching := [header for header in self.contents if same(header) == same(name)]:
                    return self._only(matching)
        return self._derived(names[0].strip()) if len(names) == 1 else None

    def _only(self, matching: list[str]) -> str:
        first = matching[0]
        if len(matching) > 1 or f"{first} (2)" in self.contents:
            raise InputError(
                f"{self.name} has two different columns named {first!r}. Rename or delete one of them."
            )
        return first

    def _derived(self, name: str) -> str | None:
        if f"column {name}" in self.contents:
            return f"column {name}"
        if key(name) == FILE:
            self[FILE] = Column.of(self.files).take(self.parts)
            return FILE
        if (call := dates.YEAR_OF.fullmatch(name)) and (header := self.find(call[1])):
            years = dates.years(self.labels(header), header, self.date_order)
            year_of = dict(zip(self.labels(header), years, strict=True))
            self[f"year({header})"] = Column.of(self[header].map_labels(year_of.get, None).astype(object))
            return f"year({header})"
        return None

    def header(self, name: str, option: str | None = None) -> str:
        """The header of a column that must be there."""
        header = self.find(name)
        if header is None:
            asked = f", which {flag(option)} names" if option else ""
            raise InputError(
                f"{self.name} has no column {name!r}{asked}.{suggest(name, self.contents)} "
                f"Its columns are: {listing(self.contents, 40)}.",
                option,
            )
        return header

    def role(self, given: str | None, option: str, *names: str) -> str | None:
        """The column that an option names, or else the one with one of the usual names."""
        return self.find(*names) if given is None else self.header(given, option)

    def labels(self, header: str, among: np.ndarray | bool = True) -> list[str]:
        """The distinct labels of a column in the rows that are still in, and ``among`` those of a mask."""
        return self[header].labels[self[header].tally(self.used & among) > 0].tolist()

    def numbers(
        self, header: str, option: str | None, parse: Callable[[str], float | None] = number
    ) -> np.ndarray:
        """A column's numbers, NaN where blank. ``parse`` reads its other labels, or the reading stops."""
        column = self[header]
        numbers = column.numbers.copy()
        words = np.isnan(numbers)
        numbers[words] = np.array([parse(label) for label in column.labels[words]], dtype=float)
        values = np.append(numbers, np.nan)[column.codes]
        unread = np.isnan(values) & ~column.blank
        if (unread & self.used).any():
            self.refuse_errors(header)
            either = column.matches(TWO_READINGS)
            self.refuse(
                unread & either, header, f"which can be read in two ways. {DECIMAL_REMEDY}", "decimal"
            )
            remedy = "which is not a number. Correct it, or if it means no answer, name it with --missing."
            self.refuse(unread, header, remedy, option)
        return values

    def known(self, header: str, meanings: Mapping[str, int], remedy: str, option: str) -> np.ndarray:
        """Each row's meaning, -1 where blank. ``meanings`` is keyed by ``word``; other labels stop."""
        classed = self[header].map_labels(lambda label: meanings.get(word(label), -1), -1)
        unknown = (classed < 0) & ~self[header].blank & self.used
        if unknown.any():
            self.refuse_errors(header)
            understood = [label for label in self.labels(header)[:1000] if word(label) in meanings]
            self.refuse(
                unknown, header, remedy + suggest(self[header].text(unknown.argmax()), understood), option
            )
        return classed

    def refuse(self, bad: np.ndarray, header: str, problem: str, option: str | None = None) -> None:
        """Stop at the first row that is in and ``bad``, saying where it is and what it holds."""
        rows = np.flatnonzero(bad & self.used)
        if len(rows):
            label = self[header].text(rows[0])
            holds = f"holds {shorten(label)!r}" if label else "is blank"
            n_rows = self._file_rows(bad & self.used)
            others = f" (the first of {n_rows:,} such rows)" if n_rows > 1 else ""
            place = f"row {self.lines[rows[0]]} of {self.files[self.parts[rows[0]]]}{others}"
            raise InputError(f"In {place}, column {header!r} {holds}, {problem}", option)

    def refuse_errors(self, header: str, rows: np.ndarray | bool = True) -> None:
        """Stop at a cell whose value a spreadsheet could not work out."""
        problem = (
            "a spreadsheet's error or a formula that was never calculated, so its value is not known. "
            "Mend the cell, and save the file again from the spreadsheet."
        )
        self.refuse(self[header].errors & rows, header, problem)

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        """Take rows out of use, and record why."""
        if not (rows & self.used).any():
            return
        before = self._file_rows(self.used)
        self.used = self.used & ~rows
        if gone := before - self._file_rows(self.used):
            self.left_out[reason] = self.left_out.get(reason, 0) + gone
        if not self.used.any():
            reasons = "; ".join(f"{why}: {n:,}" for why, n in self.left_out.items())
            raise InputError(
                f"No rows of {self.name} are left to analyse (left out: {reasons}). "
                "Check the file and the options that choose its rows and columns."
            )

    def _file_rows(self, rows: np.ndarray) -> int:
        """The cells of a wide row of counts lie side by side, and count once. Stacked answers each count."""
        if not self.counted:
            return int(np.count_nonzero(rows))
        lines = self.lines[rows]
        parts = self.parts[rows]
        return int(np.count_nonzero((np.diff(lines) != 0) | (np.diff(parts) != 0))) + min(len(lines), 1)

    def repeat_rows(self, times: int) -> None:
        """Make each row into this many, side by side."""
        rows = np.repeat(np.arange(len(self)), times)
        self.contents = {header: column.take(rows) for header, column in self.contents.items()}
        self.as_saved = {header: column.take(rows) for header, column in self.as_saved.items()}
        self.lines = self.lines[rows]
        self.parts = self.parts[rows]
        self.used = self.used[rows]
        self.counts = self.counts[rows]

    def record(
        self, header: str, classed: np.ndarray, meanings: Sequence[str], named: np.ndarray | None = None
    ) -> None:
        """Record how each value of a column was classed. ``classed`` indexes ``meanings``.

        Where the column may hold people's names, ``named`` marks the rows whose value an option names.
        """
        self.classifications.append(Classification(header, self[header], classed, tuple(meanings), named))

    def columns(self, rows: np.ndarray) -> pd.DataFrame:
        """The file's columns for the rows of a mask, without the labels that those rows lack."""
        return pd.DataFrame(
            {name: column.categorical(rows) for name, column in self.contents.items()}, copy=False
        )

    def source(self, options: Mapping[str, Any]) -> tuple[Source, tuple[Entry, ...]]:
        """The record of what was read, and its classes with the values that may identify people."""
        classes = [classification.entries(self.used, self.counts) for classification in self.classifications]
        rows_used = self._file_rows(self.used)
        blanked = [
            f"{lost:,} in {header!r}"
            for header, before in self.as_saved.items()
            if header in self.contents
            and (lost := np.count_nonzero((before.codes >= 0) & (self[header].codes < 0)))
        ]
        notes = list(self.notes)
        if "missing" in options:
            notes.append(f"Cells made blank by --missing: {', '.join(blanked) or 'none'}.")
        source = Source(
            name=self.name,
            sha256=self.sha256,
            path=self.path,
            files=self.pooled_paths,
            options=dict(options),
            rows_read=rows_used + sum(self.left_out.values()),
            rows_used=rows_used,
            left_out=dict(self.left_out),
            classes=tuple(entry for _, public in classes for entry in public),
            notes=tuple(dict.fromkeys(notes)),
            assumed=tuple(dict.fromkeys(self.assumed)),
            warnings=tuple(dict.fromkeys(self.warnings)),
        )
        return source, tuple(entry for full, _ in classes for entry in full)

    def overview(self) -> str:
        """The columns with sample values, a line each, for a message."""
        lines = [f"  {shorten(header)}: {listing(self.labels(header), 5)}" for header in self.headers[:40]]
        return "\n".join([*lines, "  ..."] if len(self.contents) > 40 else lines)
