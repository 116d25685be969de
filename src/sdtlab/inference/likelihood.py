"""A family's likelihood, as compiled code sees it.

A *unit* is a set of trials that share every parameter, such as one person in one condition. The engine
supplies ``eta``, the parameters on their linear scales, one row a parameter and one column a unit. The
family's kernel returns the log-likelihood, and writes its derivative by ``eta`` into ``d_eta``.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from sdtlab.numerics.compiler import CUBE, INDICES, MATRIX, VECTOR, Entry, Floats, Integers, entry
from sdtlab.numerics.rows import set_scaled

# Unsigned, so that compiled look-ups need no test for a negative index.
Codes = NDArray[np.uint32]
CELLS_AT_ONCE = 512  # so many stay in the processor's nearest cache


class Cells(NamedTuple):
    """Cells of count tables, sorted by unit, with the constants and scratch space that ``Family`` describes.

    The sampler is compiled once for all families, so it carries their records as bytes. A kernel views
    them with its own record type.

    Only the kernel of a ``Shifting`` has ``shifts``: what is added to each cell's evidence, and in a second
    row the derivatives by it. Its ``runs`` say where each stretch of cells with one unit, table and outcome
    begins, and where the last ends. No stretch passes a multiple of ``CELLS_AT_ONCE``.
    """

    unit: Codes
    table: Codes  # which of the unit's multinomials
    outcome: Codes  # which cell of that multinomial
    trials: Floats
    log_p: Floats  # written by the kernel
    weights: Floats
    records: NDArray[np.uint8]
    prior_records: NDArray[np.uint8]
    unit_work: Floats
    cell_work: Floats
    runs: Integers = np.empty(0, np.int64)
    shifts: Floats = np.empty((2, 0))


_CODES = types.uint32[::1]
_BYTES = types.uint8[::1]
CELLS = types.NamedTuple(
    (*[_CODES] * 3, VECTOR, VECTOR, MATRIX, _BYTES, _BYTES, MATRIX, MATRIX, INDICES, MATRIX), Cells
)
KERNEL = types.float64(MATRIX, CELLS, MATRIX)  # kernel(eta, cells, d_eta)
KERNEL_POINTER = types.FunctionType(KERNEL)


@entry(types.void(KERNEL_POINTER, CUBE, CELLS, MATRIX, MATRIX))
def _evaluate_each(kernel: Any, eta: Floats, cells: Cells, d_eta: Floats, log_p: Floats) -> None:
    for draw in range(len(eta)):
        kernel(eta[draw], cells, d_eta)
        set_scaled(log_p[draw], 1.0, cells.log_p, len(cells.log_p))


@dataclass(frozen=True)
class Likelihood:
    """A kernel and its data. ``cell_of_row`` finds each row of the data among the cells."""

    kernel: Entry
    cells: Cells
    cell_of_row: Integers

    def private_cells(self) -> Cells:
        """The cells with scratch space of their own, for use in one thread."""
        scratch = ("log_p", "unit_work", "cell_work", "shifts")
        return self.cells._replace(**{name: getattr(self.cells, name).copy() for name in scratch})

    def probabilities(self, eta: Floats) -> Floats:
        """Each cell's probability by draw, from eta by parameter, unit and draw."""
        cells = self.private_cells()
        log_p = np.empty((eta.shape[2], len(cells.unit)))
        by_draw = np.ascontiguousarray(eta.transpose(2, 0, 1))
        _evaluate_each(self.kernel, by_draw, cells, np.empty(eta.shape[:2]), log_p)
        return np.exp(log_p)
