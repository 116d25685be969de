"""Normal evidence whose mean moves from trial to trial, as it does with item effects.

The thresholds are laid out once for each unit, and each trial costs only its own area.
"""

from collections.abc import Sequence

import numpy as np

from sdtlab.inference.family import Shifting
from sdtlab.inference.likelihood import CELLS_AT_ONCE, Cells
from sdtlab.numerics.compiler import Floats, compiled
from sdtlab.numerics.elementary import exp
from sdtlab.numerics.rows import fill
from sdtlab.ratings.models.areas import AREA, D_AREA, HIGH, HIGH_PDF, LOW, LOW_PDF, areas_between, log_each
from sdtlab.ratings.models.kernel import CRITERION, LOG_SIGMA, SENSITIVITY, kernel_of


def shifting(means: Sequence[float]) -> Shifting:
    """For noise and signal whose means are these multiples of μ. A higher criterion is lower evidence."""
    return Shifting(kernel_of(score), np.array(means, float), {SENSITIVITY: means, CRITERION: (-1, -1)})


@compiled
def _inverse_sd(eta: Floats, side: int, unit: int) -> float:
    return exp(-eta[LOG_SIGMA, unit]) if side else 1.0


@compiled
def score(eta: Floats, cells: Cells, edges: Floats, d_edges: Floats, d_eta: Floats) -> float:
    means = cells.records.view(np.float64)
    work = cells.cell_work
    low, high, low_pdf, high_pdf, d_p = work[LOW], work[HIGH], work[LOW_PDF], work[HIGH_PDF], work[D_AREA]
    fill(d_eta[SENSITIVITY], 0.0, eta.shape[1])
    fill(d_eta[LOG_SIGMA], 0.0, eta.shape[1])
    total = 0.0
    last_run = 0
    for first in range(0, len(cells.unit), CELLS_AT_ONCE):
        stop = min(first + CELLS_AT_ONCE, len(cells.unit))
        shift, d_shift = cells.shifts[0, first:stop], cells.shifts[1, first:stop]
        first_run = last_run
        while cells.runs[last_run] < stop:
            head = cells.runs[last_run]
            unit, side, rating = cells.unit[head], cells.table[head], np.int64(cells.outcome[head])
            mean, scale = means[side] * eta[SENSITIVITY, unit], _inverse_sd(eta, side, unit)
            below, above = edges[rating, unit] - mean, edges[rating + 1, unit] - mean
            last_run += 1
            for m in range(np.uint64(head - first), np.uint64(cells.runs[last_run] - first)):
                low[m], high[m] = (below - shift[m]) * scale, (above - shift[m]) * scale
        areas_between(work, stop - first)
        total += log_each(work[AREA], cells.trials[first:stop], cells.log_p[first:stop], d_p)
        for run in range(first_run, last_run):
            head = cells.runs[run]
            unit, side, rating = cells.unit[head], cells.table[head], np.int64(cells.outcome[head])
            scale = _inverse_sd(eta, side, unit)
            d_below = d_above = d_log_sd = 0.0
            for m in range(np.uint64(head - first), np.uint64(cells.runs[run + 1] - first)):
                d_low, d_high = -d_p[m] * low_pdf[m], d_p[m] * high_pdf[m]
                d_below += d_low
                d_above += d_high
                d_log_sd -= d_low * low[m] + d_high * high[m]
                d_shift[m] = -(d_low + d_high) * scale
            d_edges[rating, unit] += d_below * scale
            d_edges[rating + 1, unit] += d_above * scale
            d_eta[SENSITIVITY, unit] -= (d_below + d_above) * scale * means[side]
            d_eta[LOG_SIGMA, unit] += d_log_sd * side
    return total
