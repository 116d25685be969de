"""What lineup data and rating data have in common: classed rows beside the file's own columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, suggest
from sdtlab.options.shared import By
from sdtlab.results import Source
from sdtlab.results.display import reading_as_text
from sdtlab.tables import dates
from sdtlab.tables.classification import BLANK
from sdtlab.tables.labels import key, listing, word
from sdtlab.tables.participants import independence

_MOST_CHECKED = 100  # more groups than this are people or items, not sites or studies with their own coding


class Conflict(NamedTuple):
    """A way in which the data contradict a fact of the design, such as the direction of the scale.

    It stops the analysis with ``error``, if there is one and nothing states the fact.
    """

    fact: str
    warning: str
    error: InputError | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dataset:
    """Rows in sdtlab's own terms. Printing it shows how every value will be counted.

    ``rows`` always has ``count``, and has ``participant`` (categorical text) when that is known.
    ``columns`` holds the file's columns for the same rows as categorical text, blanks missing, with
    categories in a DataFrame's own order or else in natural order. Both have a default index.

    ``classes`` is ``source.classes`` with the values that may identify people, and is never saved.
    ``unstated`` names the facts of the design that no option or layout gave.
    """

    rows: pd.DataFrame
    columns: pd.DataFrame
    source: Source
    by: tuple[str, ...] = ()
    factors: frozenset[str] = frozenset()  # the columns whose type says that they are not quantities
    categorical: frozenset[str] = frozenset()  # those of them whose type lists their levels
    classes: Sequence[Mapping[str, Any]] = ()
    unstated: frozenset[str] = frozenset()
    possible_participants: tuple[str, ...] = ()  # the columns that may say who answered, if none was named
    file_column: str | None = None  # names each row's file, if several were pooled
    places: np.ndarray | None = None  # in a part of the data, where each row stood among all that were read
    public_files: Mapping[str, str] = field(default_factory=dict)  # its labels, without their folders

    def __repr__(self) -> str:
        return reading_as_text(
            f"{type(self).__name__} of {self.rows['count'].sum():,} responses", self.preview()
        )

    def preview(self) -> Source:
        """The record of the reading with every value in it, for the screen."""
        return replace(self.record(), classes=self.classes)

    def record(self, by: By = None) -> Source:
        """The record of the reading for a result, with the warnings that its groups raise."""
        names = self._names(by)
        warnings = [*self.source.warnings, *self.check_groups(names)]
        as_read = independence(self.possible_participants)
        unused = [header for header in self.possible_participants if word(header) not in map(word, names)]
        assumed = [*(own for own in self.source.assumed if own not in as_read), *independence(unused)]
        return replace(self.source, warnings=tuple(dict.fromkeys(warnings)), assumed=tuple(assumed))

    def column(self, name: str) -> pd.Series:
        """A column of the file, in any case; ``participant`` or ``item``; or ``year(COL)``."""
        if key(name) in ("participant", "item") and key(name) in self.rows:
            return self.rows[key(name)]
        for same in (key, word):
            for header in self.columns:
                if same(header) == same(name):
                    return self.columns[header]
        if call := dates.YEAR_OF.fullmatch(name.strip()):
            days = self.column(call[1]).cat.remove_unused_categories()
            years = dates.years(
                days.cat.categories.tolist(), str(days.name), self.source.options.get("dates")
            )
            each = np.array([year or None for year in (*years, "")], dtype=object)[days.cat.codes]
            return pd.Series(each, name=f"year({days.name})", dtype="category")
        raise InputError(
            f"There is no column {name!r}.{suggest(name, self.columns)} "
            f"The columns are: {listing(self.columns, 40)}."
        )

    def file_order(self, factors: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """The levels of each factor as the rows first name them, unless they have an order of their own.

        Categories have one, and so do levels that are all numbered or lettered.
        """
        order = {}
        for name, levels in factors.items():
            is_numbered = all(len(level) == 1 or any(map(str.isdigit, level)) for level in levels)
            if name in self.columns and name not in (*self.categorical, self.file_column) and not is_numbered:
                known = set(levels)
                order[name] = [level for level in self.columns[name].unique() if level in known]
        return order

    def take(self, mask: np.ndarray | pd.Series) -> Self:
        """The rows where ``mask`` is true."""
        return self._at(np.flatnonzero(mask))

    def groups(self, by: By = None) -> list[tuple[dict[str, str], Self]]:
        """Each group's labels and data. ``by`` defaults to what was given when the file was read."""
        names = self._names(by)
        if not names:
            return [({}, self)]
        if self.unstated:
            self.check_groups(names)
        return [(labels, replace(self._at(places), by=())) for labels, places in self._grouped(names)]

    def check_groups(self, columns: Sequence[str]) -> list[str]:
        """Stop if a group that these columns form, singly or together, seems to be coded unlike the rest.

        Where an option has stated the coding, a warning is returned instead.
        """
        warnings = []
        for names in dict.fromkeys([*((name,) for name in columns), tuple(columns)] if columns else []):
            keys = [self.column(name) for name in names]
            if self.rows.groupby(keys, observed=True, dropna=False).ngroups <= _MOST_CHECKED:
                parts = {self._described(labels): self.rows.iloc[at] for labels, at in self._grouped(names)}
                warnings += self._resolved(self.conflicts(parts)) if len(parts) > 1 else []
        return list(dict.fromkeys(warnings))

    def checked(self, design_notes: Iterable[str]) -> Self:
        """The data as a reader returns them: checked as a whole, file by file, and group by group."""
        warnings = [*self.source.warnings, *self.check_groups([self.file_column] if self.file_column else [])]
        warnings += self._resolved(self.conflicts({self.source.name: self.rows}))
        if self.unstated:
            self.check_groups(self.by)
        notes = (*design_notes, *self.source.notes)
        return replace(self, source=replace(self.source, warnings=tuple(warnings), notes=notes))

    def conflicts(self, parts: Mapping[str, pd.DataFrame]) -> Iterable[Conflict]:
        """What each of these parts of ``rows`` contradicts. They are keyed by a phrase that names them."""
        return ()

    def _resolved(self, conflicts: Iterable[Conflict]) -> list[str]:
        """The first warning about each fact."""
        warnings: dict[str, str] = {}
        for fact, warning, error in conflicts:
            if error is not None and fact in self.unstated:
                raise error
            warnings.setdefault(fact, warning)
        return list(warnings.values())

    def _names(self, by: By) -> Sequence[str]:
        return self.by if by is None else [by] if isinstance(by, str) else by

    def _at(self, places: np.ndarray) -> Self:
        rows, columns = (table.iloc[places].reset_index(drop=True) for table in (self.rows, self.columns))
        return replace(
            self, rows=rows, columns=columns, places=places if self.places is None else self.places[places]
        )

    def _grouped(self, names: Sequence[str]) -> list[tuple[dict[str, str], np.ndarray]]:
        keys = [self.column(name) for name in names]
        return [
            (
                {str(k.name): BLANK if pd.isna(v) else str(v) for k, v in zip(keys, labels, strict=True)},
                rows.index.to_numpy(),
            )
            for labels, rows in self.rows[["count"]].groupby(keys, observed=True, dropna=False)
        ]

    def _described(self, labels: Mapping[str, str]) -> str:
        where = " and ".join(
            f"{column} is {self.public_files.get(label, label) if column == self.file_column else label!r}"
            for column, label in labels.items()
        )
        return f"the rows of {self.source.name} where {where}"
