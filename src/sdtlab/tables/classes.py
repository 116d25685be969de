"""The record of how each value was classed. What is saved of it holds counts and classes, not people."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.tables.column import Column

BLANK = "(blank)"
_MOST_LISTED = 200
_LARGEST_CODE = 100  # a larger number may be a person's or a case's


class Classing(NamedTuple):
    """One column's rows, each with its class. ``named`` is None if every label is of a known vocabulary."""

    header: str
    column: Column
    classed: np.ndarray
    meanings: tuple[str, ...]
    named: np.ndarray | None

    def entries(self, used: np.ndarray, counts: np.ndarray, for_saving: bool) -> Iterator[dict[str, Any]]:
        """An entry for each value in each class, with its numbers of rows and of responses."""
        width = len(self.column.labels) + 1
        pairs = self.classed[used].astype(np.int64) * width + self.column.codes[used] + 1
        places, distinct = pd.factorize(pairs, sort=True, size_hint=width)
        rows = np.bincount(places)
        responses = np.bincount(places, counts[used]).astype(np.int64)
        meaning, code = np.divmod(distinct, width)
        listed = self._public(used)[code] if for_saving else np.ones(len(code), dtype=bool)
        for index in np.unique(meaning):
            own = meaning == index
            shown = own & listed & (np.count_nonzero(own & listed) <= _MOST_LISTED)
            values = [
                (self.column.labels[code[i] - 1] if code[i] else BLANK, [i])
                for i in np.flatnonzero(shown).tolist()
            ]
            if len(rest := np.flatnonzero(own & ~shown)):
                values.append((f"({len(rest):,} other value{'s' if len(rest) > 1 else ''})", rest.tolist()))
            for value, among in values:
                yield {
                    "column": self.header,
                    "value": value,
                    "meaning": self.meanings[index],
                    "rows": int(rows[among].sum()),
                    "responses": int(responses[among].sum()),
                }

    def _public(self, used: np.ndarray) -> np.ndarray:
        """Whether the blank, and then each label, may be saved.

        Those may that an option names or that are small codes. So may the one label that is left when the
        options name a label for each other class: a column of names would leave many.
        """
        if self.named is None:
            return np.ones(len(self.column.labels) + 1, dtype=bool)
        named = self.column.tally(self.named) > 0
        others = (self.column.tally(used) > 0) & ~named
        n_classes = np.count_nonzero(np.bincount(self.classed[used & self.named]))
        is_spelt_out = n_classes >= len(self.meanings) - 1
        is_last = is_spelt_out and np.count_nonzero(others) == 1 and self.column.tally(used)[others][0] > 1
        return np.append(True, named | (np.abs(self.column.numbers) <= _LARGEST_CODE) | is_last)
