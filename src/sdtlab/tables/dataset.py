"""What lineup data and rating data have in common: classed rows beside the file's own columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, suggest
from sdtlab.results import Source
from sdtlab.results.display import rows_used
from sdtlab.tables.labels import key, listing, word
from sdtlab.tables.numerals import all_numbers

By = str | Sequence[str] | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dataset:
    """Rows in sdtlab's own terms.

    ``rows`` always has ``count``, and has ``participant`` (categorical text) when that is known.
    ``columns`` holds the file's columns for the same rows as categorical text, blanks missing,
    with categories in natural order. Both have a default index.
    """

    rows: pd.DataFrame
    columns: pd.DataFrame
    source: Source
    by: tuple[str, ...] = ()
    factors: frozenset[str] = frozenset()  # the columns whose type says that they are not quantities

    def __repr__(self) -> str:
        responses = f"{type(self).__name__} of {self.rows['count'].sum():,} responses."
        return "\n".join([responses, rows_used(self.source), *self.source.notes])

    def column(self, name: str) -> pd.Series:
        """A column of the file, found without regard to case; or ``participant``, whatever its header."""
        if key(name) in ("participant", "item") and key(name) in self.rows:
            return self.rows[key(name)]
        for same in (key, word):
            for header in self.columns:
                if same(header) == same(name):
                    return self.columns[header]
        raise InputError(
            f"There is no column {name!r}.{suggest(name, self.columns)} "
            f"The columns are: {listing(self.columns, 40)}."
        )

    def is_numeric(self, name: str) -> bool:
        """Whether a column holds numbers, and was not categorical, boolean or text in a DataFrame."""
        column = self.column(name)
        labels = column.cat.remove_unused_categories().cat.categories.tolist()
        return column.name not in self.factors and bool(labels) and all_numbers(labels) is not None

    def check_groups(self, columns: Sequence[str]) -> list[str]:
        """Stop if a group that these columns form seems to be coded unlike the rest.

        Where an option has stated the coding, the doubt is returned as a warning instead.
        """
        for name in columns:
            self.column(name)
        return []

    def take(self, mask: np.ndarray | pd.Series) -> Self:
        """The rows where ``mask`` is true."""
        return self._at(np.flatnonzero(mask))

    def _at(self, places: np.ndarray) -> Self:
        rows, columns = (table.iloc[places].reset_index(drop=True) for table in (self.rows, self.columns))
        return replace(self, rows=rows, columns=columns)

    def groups(self, by: By = None) -> list[tuple[dict[str, str], Self]]:
        """Each group's labels and data. ``by`` defaults to what was given when the file was read."""
        names = self.by if by is None else [by] if isinstance(by, str) else by
        if not names:
            return [({}, self)]
        self.check_groups(names)
        keys = [self.column(name) for name in names]
        groups = []
        for labels, rows in self.rows.groupby(keys, observed=True, dropna=False):
            group = {k.name: "(blank)" if pd.isna(v) else str(v) for k, v in zip(keys, labels, strict=True)}
            groups.append((group, replace(self._at(rows.index.to_numpy()), by=())))
        return groups
