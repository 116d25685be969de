"""The parts of a ``score`` for normal evidence: each cell's area, in flat loops that vectorise."""

import numpy as np

from sdtlab.inference.likelihood import Cells
from sdtlab.numerics.compiler import Floats, compiled, whole
from sdtlab.numerics.elementary import exp, log
from sdtlab.numerics.normal import tail_and_pdf
from sdtlab.numerics.rows import fill, set_scaled
from sdtlab.ratings.models.kernel import LOG_SIGMA, OWN, SENSITIVITY

# Rows of unit_work that come in pairs, noise then signal.
MEAN, _INVERSE_SD, D_MEAN, _D_LOG_SD, FIRST_FREE = range(0, 10, 2)
# Rows of cell_work: five for the stimulus's own distribution, and from SECOND five for a second process.
LOW, HIGH, AREA, LOW_PDF, HIGH_PDF, SECOND = range(6)
_SHARE, D_SECOND, D_AREA = range(2 * SECOND, 2 * SECOND + 3)
_LEAST_P = 1e-250


@compiled
def find_areas(cells: Cells, edges: Floats, signal: int, out: Floats) -> None:
    """The area of each cell under its own distribution or, if ``signal`` is 0, under the noise."""
    mean, inverse_sd = cells.unit_work[MEAN:], cells.unit_work[_INVERSE_SD:]
    low, high, above = out[LOW], out[HIGH], edges[1:]
    for m in range(len(low)):
        i, rating, side = cells.unit[m], cells.outcome[m], np.uint32(cells.table[m] & signal)
        centre, scale = mean[side, i], inverse_sd[side, i]
        low[m], high[m] = (edges[rating, i] - centre) * scale, (above[rating, i] - centre) * scale
    areas_between(out, len(low))


@compiled
def areas_between(out: Floats, n: int) -> None:
    """The standard normal's area between the rows LOW and HIGH, and its density at both."""
    low, high, p, low_pdf, high_pdf = out[LOW], out[HIGH], out[AREA], out[LOW_PDF], out[HIGH_PDF]
    for m in range(n):
        z_low, z_high = low[m], high[m]
        low_tail, low_pdf[m] = tail_and_pdf(z_low)
        high_tail, high_pdf[m] = tail_and_pdf(z_high)
        p[m] = 1 - low_tail - high_tail if z_low * z_high <= 0 else abs(high_tail - low_tail)


@compiled
def backpropagate_areas(cells: Cells, d_p: Floats, signal: int, areas: Floats, d_edges: Floats) -> None:
    """Reverse ``find_areas``."""
    inverse_sd, d_log_sd = cells.unit_work[_INVERSE_SD:], cells.unit_work[_D_LOG_SD:]
    d_mean, d_above = cells.unit_work[D_MEAN:], d_edges[1:]
    low, high, low_pdf, high_pdf = areas[LOW], areas[HIGH], areas[LOW_PDF], areas[HIGH_PDF]
    for m in range(len(d_p)):
        i, rating, side = cells.unit[m], cells.outcome[m], np.uint32(cells.table[m] & signal)
        d_low, d_high, scale = -d_p[m] * low_pdf[m], d_p[m] * high_pdf[m], inverse_sd[side, i]
        d_edges[rating, i] += d_low * scale
        d_above[rating, i] += d_high * scale
        d_mean[side, i] -= (d_low + d_high) * scale
        d_log_sd[side, i] -= d_low * low[m] + d_high * high[m]


@compiled
def clear(cells: Cells) -> None:
    """Make both distributions N(0, 1), and their derivatives zero."""
    for row in range(FIRST_FREE):
        fill(cells.unit_work[row], 1.0 if _INVERSE_SD <= row < D_MEAN else 0.0, cells.unit_work.shape[1])


@compiled
def begin(eta: Floats, cells: Cells, edges: Floats) -> None:
    """Find each cell's area under N(0, 1) or N(μ, σ²)."""
    n = eta.shape[1]
    clear(cells)
    set_scaled(cells.unit_work[MEAN + 1], 1.0, eta[SENSITIVITY], n)
    inverse_sd, log_sigma = cells.unit_work[_INVERSE_SD + 1], eta[LOG_SIGMA]
    for i in range(n):
        inverse_sd[i] = exp(-log_sigma[i])
    find_areas(cells, edges, whole(1), cells.cell_work)


@compiled
def finish(cells: Cells, d_edges: Floats, d_eta: Floats) -> None:
    """Reverse ``begin``."""
    backpropagate_areas(cells, cells.cell_work[D_AREA], whole(1), cells.cell_work, d_edges)
    set_scaled(d_eta[SENSITIVITY], 1.0, cells.unit_work[D_MEAN + 1], d_eta.shape[1])
    set_scaled(d_eta[LOG_SIGMA], 1.0, cells.unit_work[_D_LOG_SD + 1], d_eta.shape[1])


@compiled
def sum_logs(cells: Cells, p: Floats) -> float:
    """Σ trials·log p. Its derivatives by p are left for ``finish``."""
    return log_each(p, cells.trials, cells.log_p, cells.cell_work[D_AREA])


@compiled
def log_each(p: Floats, trials: Floats, log_p: Floats, d_p: Floats) -> float:
    """Σ trials·log p over as many cells as there are ``trials``."""
    total = 0.0
    for m in range(len(trials)):
        held = _LEAST_P if p[m] < _LEAST_P else p[m]
        log_p[m] = log(held)
        d_p[m] = 0.0 if p[m] < _LEAST_P else trials[m] / held
        total += trials[m] * log_p[m]
    return total


@compiled
def sum_logs_of_two(eta: Floats, cells: Cells, sign: float, d_eta: Floats) -> float:
    """The same where a share of signal trials, whose logit is sign·eta[OWN], have the SECOND areas.

    The derivatives by those are left in the row D_SECOND.
    """
    work = cells.cell_work
    first, second, share = work[AREA], work[SECOND + AREA], work[_SHARE]
    p = d_second = work[D_SECOND]
    d_p = work[D_AREA]
    for m in range(len(p)):
        share[m] = cells.table[m] / (1 + exp(-sign * eta[OWN, cells.unit[m]]))
        p[m] = (1 - share[m]) * first[m] + share[m] * second[m]
    total = sum_logs(cells, p)
    fill(d_eta[OWN], 0.0, eta.shape[1])
    for m in range(len(p)):
        d_eta[OWN, cells.unit[m]] += sign * d_p[m] * share[m] * (1 - share[m]) * (second[m] - first[m])
        d_second[m] = d_p[m] * share[m]
        d_p[m] *= 1 - share[m]
    return total
