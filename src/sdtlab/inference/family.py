"""A model of count tables, apart from any design. It is all that either method of fitting knows of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sdtlab.errors import InputError
from sdtlab.inference.likelihood import Cells, Likelihood
from sdtlab.inference.parameters import Parameter
from sdtlab.numerics.compiler import Entry, Floats, Integers

Quantities = dict[str, Floats]  # each by case and draw


class Readout(Protocol):
    """What a family's parameters mean. A saved fit keeps its ``settings``, and so can still predict."""

    def quantities(self, eta: Floats, items: Floats | None = None) -> Quantities:
        """All that is reported, from eta by parameter, case and draw.

        ``items`` says how far each independent standard normal of a new item moves eta. It is by parameter,
        case, normal and draw.
        """

    def responses(
        self, quantities: Mapping[str, Floats], row: Mapping[str, Any]
    ) -> tuple[pd.DataFrame, Floats]:
        """The possible responses, and their probabilities by draw, from the draws for one row."""

    def settings(self) -> dict[str, Any]:
        """Plain JSON values from which it can be made again."""


def check_unchanged(owner: str, then: Sequence[float], now: Sequence[float]) -> None:
    """Refuse to question a fit whose model has other probabilities than when it was fitted."""
    if len(then) != len(now) or not np.allclose(then, now):
        raise InputError(f"{owner} has been defined differently since this fit was made. Fit it again.")


class Shifting(NamedTuple):
    """A quicker kernel for designs in which only the evidence changes from trial to trial.

    ``weights`` say, for the rows of eta that do nothing else, how far each moves the evidence in each table.
    The kernel's ``records`` hold one number for each table.
    """

    kernel: Entry
    records: Floats
    weights: Mapping[int, Sequence[float]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Family:
    """Named parameters, and a kernel that turns each unit's into the probabilities of its cells.

    A unit has one or more kinds of *table*, such as noise and signal trials, and each is a multinomial with
    so many ``outcomes``. ``nuisance`` counts any constants that were estimated from the data.

    The kernel's constants are a matrix of ``weights``, a structured array of ``records``, and
    ``prior_records`` if it applies a prior of its own. Its scratch space has ``unit_rows`` with a column for
    each unit, and ``cell_rows`` with one for each cell, or else of a fixed ``cell_width``.
    """

    parameters: Sequence[Parameter]
    outcomes: Integers
    kernel: Entry
    nuisance: int = 0
    weights: Floats = field(default_factory=lambda: np.empty((0, 0)))
    records: np.ndarray = field(default_factory=lambda: np.empty(0))
    prior_records: np.ndarray = field(default_factory=lambda: np.empty(0))
    unit_rows: int = 0
    cell_rows: int = 0
    cell_width: int | None = None
    shifting: Shifting | None = None

    def likelihood(self, unit: ArrayLike, cell: ArrayLike, count: ArrayLike) -> Likelihood:
        """The likelihood of rows of data. ``cell`` numbers the outcomes of all the tables in turn."""
        table_of_cell = np.repeat(np.arange(len(self.outcomes)), self.outcomes)
        places = np.asarray(unit, np.int64) * len(table_of_cell) + np.asarray(cell, np.int64)
        used, cell_of_row = np.unique(places, return_inverse=True)
        units, cells = np.divmod(used, len(table_of_cell))
        tables = table_of_cell[cells]
        tabulated = Cells(
            unit=units.astype(np.uint32),
            table=tables.astype(np.uint32),
            outcome=(cells - self._first_cells[tables]).astype(np.uint32),
            trials=np.bincount(cell_of_row, np.asarray(count, dtype=float)).astype(float),
            log_p=np.empty(len(used)),
            weights=np.ascontiguousarray(self.weights, dtype=float),
            records=self.records.view(np.uint8),
            prior_records=self.prior_records.view(np.uint8),
            unit_work=np.zeros((self.unit_rows, units[-1] + 1)),
            cell_work=np.zeros((self.cell_rows, self.cell_width or len(used))),
        )
        return Likelihood(self.kernel, tabulated, cell_of_row)

    def cell_of(self, likelihood: Likelihood) -> Integers:
        """The number of each of a likelihood's cells, among the outcomes of all the tables."""
        return self._first_cells[likelihood.cells.table] + likelihood.cells.outcome

    def completed(self, likelihood: Likelihood) -> Likelihood:
        """The same with every outcome of each table that it uses, though some hold no trials."""
        cells = likelihood.cells
        used = np.unique(cells.unit.astype(np.int64) * len(self.outcomes) + cells.table)
        unit, table = np.divmod(used, len(self.outcomes))
        run, outcome = np.nonzero(np.arange(self.outcomes.max()) < self.outcomes[table, None])
        return self.likelihood(
            np.concatenate([cells.unit, unit[run]]),
            np.concatenate([self.cell_of(likelihood), self._first_cells[table[run]] + outcome]),
            np.concatenate([cells.trials, np.zeros(len(run))]),
        )

    @property
    def _first_cells(self) -> Integers:
        return np.cumsum(self.outcomes) - self.outcomes
