"""The likelihood of ratings: Σ trials·log p, where p is the area between two thresholds.

This part lays out the thresholds (Selker et al. 2019, Eqs. 3 to 5). An evidence model supplies
``score(eta, cells, edges, d_edges, d_eta)``, which returns the log-likelihood. It writes the derivatives by
its own rows of eta, and adds those by the edges, which are the thresholds between -∞ and +∞.
"""

from collections.abc import Callable

from sdtlab.inference.likelihood import KERNEL, Cells
from sdtlab.numerics.compiler import Floats, entry_for_each, inlined
from sdtlab.numerics.rows import fill
from sdtlab.ratings.models.thresholds import backpropagate, count_shapes, lay_out

# Rows of eta. The model's own parameters begin at OWN, and the shapes of the thresholds come last.
SENSITIVITY, LOG_SIGMA, LOG_A, CRITERION, OWN = range(5)
SCORE_UNIT_ROWS = 16  # the first rows of cells.unit_work, which a score may use, as it may all of cell_work
CELL_ROWS = 13
_FAR = 1e100


def unit_rows(ratings: int) -> int:
    """The rows of scratch space for a score, the edges, their derivatives and the gaps."""
    return SCORE_UNIT_ROWS + 3 * ratings


@inlined
def log_likelihood(score: Callable, eta: Floats, cells: Cells, d_eta: Floats) -> float:
    """The cells' weights are the ``gap_table``."""
    n = eta.shape[1]
    first_shape = len(eta) - count_shapes(cells.weights)
    ratings = cells.weights.shape[1] + 2
    work = cells.unit_work[SCORE_UNIT_ROWS : SCORE_UNIT_ROWS + 3 * ratings]
    edges, d_edges, gaps = work[: ratings + 1], work[ratings + 1 : 2 * ratings + 2], work[2 * ratings + 2 :]
    lay_out(cells.weights, eta[LOG_A], eta[CRITERION], eta[first_shape:], gaps, edges[1:])
    fill(edges[0], -_FAR, n)
    fill(edges[ratings], _FAR, n)
    for row in range(ratings + 1):
        fill(d_edges[row], 0.0, n)
    total = score(eta, cells, edges, d_edges, d_eta)
    backpropagate(cells.weights, gaps, d_edges[1:], d_eta[LOG_A], d_eta[CRITERION], d_eta[first_shape:])
    return total


@entry_for_each(KERNEL)
def kernel_of(score: Callable) -> Callable:
    """The kernel under one evidence model."""

    def kernel(eta: Floats, cells: Cells, d_eta: Floats) -> float:
        return log_likelihood(score, eta, cells, d_eta)

    return kernel
