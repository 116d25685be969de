"""Hamiltonian Monte Carlo, with paths of a set length or by the no-U-turn rule (Hoffman and Gelman 2014).

Positions are already nearly standard normal. So each step follows that normal's own circular flow
exactly, and only what the density adds to it is integrated numerically (Shahbaba et al. 2014). The
nearer the density is to normal, the longer the steps can be, whatever the dimension.

A quarter of the circle leads to an independent draw. So where the density is nearly normal, a path of about
that length does as well as the no-U-turn rule's half circle, in half the steps.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types

from sdtlab.inference.bayes.density import DENSITY_PARTS, DENSITY_POINTER, Density
from sdtlab.inference.likelihood import CELLS, KERNEL_POINTER, Cells
from sdtlab.numerics.compiler import CUBE, MATRIX, VECTOR, Floats, compiled, entry, whole
from sdtlab.numerics.rows import dot, set_scaled

MAX_DEPTH = 10
# Three steps of this length just pass the half circle at which a normal's path turns back.
LONGEST_STEP = 1.15
_MOST_LOG_SHRINKAGE = math.log(5)  # of the step, in one round of tuning
_DIVERGENT_ENERGY = 1000.0
# In radians. It is past the quarter circle, for the directions in which the posterior is wider than it seems.
_ARC = 2.0
# Columns of each draw's record.
LOG_DENSITY, ACCEPTANCE, STEPS, DIVERGED, ENERGY, RECORD_WIDTH = range(6)
# The uniform numbers that each doubling uses.
_DIRECTION, _MOVE, _PICK, UNIFORMS = range(4)
# Entries of the tuning state.
STEP, TARGET, TUNED, LEFT_TO_TUNE, SHORTFALL, MEAN_LOG_STEP, ANCHOR, BY_ARCS = range(8)


class Path(NamedTuple):
    """Every point of a trajectory. Row 0 is its start, and rows below 0 count back from the last."""

    position: Floats
    momentum: Floats
    gradient: Floats
    log_density: Floats
    weight: Floats


def make_path(size: int, depth: int) -> Path:
    points = 2**depth
    position, momentum, gradient = np.empty((3, points, size))
    return Path(position, momentum, gradient, np.empty(points), np.empty(points))


def make_tuning(step: float, target: float, draws: int, by_arcs: bool) -> Floats:
    return np.array([step, target, 0, draws, 0, math.log(step), math.log(step), by_arcs])


@compiled
def _step(
    density: Any, kernel: Any, cells: Cells, model: Density, path: Path, old: int, new: int, time: float
) -> float:
    """Move from one row of the path to the next, and return minus the energy there."""
    q0, p0, g0 = path.position[old], path.momentum[old], path.gradient[old]
    q, p, g = path.position[new], path.momentum[new], path.gradient[new]
    cosine, sine = math.cos(time), math.sin(time)
    for i in range(len(q)):
        kicked = p0[i] + 0.5 * time * (g0[i] + q0[i])
        q[i] = cosine * q0[i] + sine * kicked
        p[i] = cosine * kicked - sine * q0[i]
    path.log_density[new] = density(kernel, cells, model, q, g)
    for i in range(len(q)):
        p[i] += 0.5 * time * (g[i] + q[i])
    return path.log_density[new] - 0.5 * dot(p, p, len(p))


@compiled
def _ends_approach(path: Path, first: int, last: int) -> bool:
    q0, q1, p0, p1 = path.position[first], path.position[last], path.momentum[first], path.momentum[last]
    at_first, at_last = 0.0, 0.0
    for i in range(len(q0)):
        at_first += (q1[i] - q0[i]) * p0[i]
        at_last += (q1[i] - q0[i]) * p1[i]
    return at_first < 0 or at_last < 0


@compiled
def _turned(path: Path, first: int, last: int) -> bool:
    """Whether a stretch turns back. Its halves are also tested across their join, to catch full circles."""
    if _ends_approach(path, first, last):
        return True
    middle = (first + last) // 2
    return last - first > 1 and (
        _ends_approach(path, first, middle + 1) or _ends_approach(path, middle, last)
    )


@compiled
def _closes_a_turn(path: Path, row: int, direction: int, made: int) -> bool:
    """Test each balanced stretch that the newest of ``made`` points completes."""
    span = 2
    while made % span == 0:
        other = row - direction * (span - 1)
        if _turned(path, min(row, other), max(row, other)):
            return True
        span *= 2
    return False


@compiled
def _until_u_turn(
    density: Any,
    kernel: Any,
    cells: Cells,
    model: Density,
    path: Path,
    step: float,
    uniforms: Floats,
    record: Floats,
) -> int:
    """Grow a trajectory from row 0, and return the row that is drawn, by the weights of Betancourt (2017)."""
    start = path.log_density[0] - 0.5 * dot(path.momentum[0], path.momentum[0], path.momentum.shape[1])
    first = last = chosen = whole(0)
    old_weight, acceptance, steps, stopped = 1.0, 0.0, 0, False
    record[DIVERGED] = 0
    for depth in range(len(uniforms)):
        direction = whole(1 if uniforms[depth, _DIRECTION] < 0.5 else -1)
        row, new_weight = (last if direction > 0 else first), 0.0
        for made in range(1, (1 << depth) + 1):
            gain = _step(density, kernel, cells, model, path, row, row + direction, direction * step) - start
            row, steps = row + direction, steps + 1
            if not abs(gain) < _DIVERGENT_ENERGY:
                record[DIVERGED], stopped = 1, True
                break
            path.weight[row] = math.exp(min(gain, 600.0))
            new_weight += path.weight[row]
            acceptance += min(1.0, path.weight[row])
            if _closes_a_turn(path, row, direction, made):
                stopped = True
                break
        if stopped:
            break
        if uniforms[depth, _MOVE] * old_weight < new_weight:
            chosen = (last if direction > 0 else first) + direction
            left = uniforms[depth, _PICK] * new_weight - path.weight[chosen]
            while left > 0 and chosen != row:
                chosen += direction
                left -= path.weight[chosen]
        old_weight += new_weight
        first, last = min(first, row), max(last, row)
        if _turned(path, first, last):
            break
    momentum = path.momentum[chosen]
    record[LOG_DENSITY] = path.log_density[chosen]
    record[ENERGY] = 0.5 * dot(momentum, momentum, len(momentum)) - path.log_density[chosen]
    record[ACCEPTANCE] = acceptance / steps
    record[STEPS] = steps
    return chosen


@compiled
def _along_arc(
    density: Any,
    kernel: Any,
    cells: Cells,
    model: Density,
    path: Path,
    step: float,
    uniforms: Floats,
    record: Floats,
) -> int:
    """Propose the end of a path of set length, and return its row if it is accepted, or else 0."""
    steps = math.ceil(_ARC / step - 0.2)
    step = _ARC / steps * (0.8 + 0.4 * uniforms[_PICK])  # or some direction might always come full circle
    start = end = path.log_density[0] - 0.5 * dot(path.momentum[0], path.momentum[0], path.momentum.shape[1])
    row = whole(0)
    record[DIVERGED] = 0
    for _ in range(steps):
        end = _step(density, kernel, cells, model, path, row, row % 2 + 1, step)
        row = row % 2 + 1
        if not abs(end - start) < _DIVERGENT_ENERGY:
            record[DIVERGED] = 1
            break
    record[ACCEPTANCE] = 0.0 if record[DIVERGED] else math.exp(min(end - start, 0.0))
    record[STEPS] = steps
    chosen = row if uniforms[_MOVE] < record[ACCEPTANCE] else 0
    record[LOG_DENSITY] = path.log_density[chosen]
    record[ENERGY] = -end if chosen else -start
    return chosen


@compiled
def _tune(tuning: Floats, acceptance: float) -> None:
    """Dual averaging of the step (Hoffman and Gelman 2014, section 3.2), calmer for a good first guess."""
    tuning[TUNED] += 1
    tuning[LEFT_TO_TUNE] -= 1
    count = tuning[TUNED]
    tuning[SHORTFALL] += (tuning[TARGET] - acceptance - tuning[SHORTFALL]) / (count + 10)
    calm = 0.8 * math.sqrt(1 - tuning[TARGET]) * (1 - tuning[TARGET]) ** 0.25
    # At a high target, one divergence would otherwise shrink the step until the chain stood still.
    shrinkage = min(math.sqrt(count) / calm * tuning[SHORTFALL], _MOST_LOG_SHRINKAGE)
    log_step = min(tuning[ANCHOR] - shrinkage, math.log(LONGEST_STEP))
    tuning[MEAN_LOG_STEP] += (log_step - tuning[MEAN_LOG_STEP]) * count**-0.75
    tuning[STEP] = math.exp(log_step if tuning[LEFT_TO_TUNE] > 0 else tuning[MEAN_LOG_STEP])


_PATH = types.NamedTuple((MATRIX, MATRIX, MATRIX, VECTOR, VECTOR), Path)


@entry(
    types.int64(
        DENSITY_POINTER,
        KERNEL_POINTER,
        CELLS,
        DENSITY_PARTS,
        _PATH,
        VECTOR,
        MATRIX,
        CUBE,
        MATRIX,
        types.int64,
    )
)
def advance(
    density: Any,
    kernel: Any,
    cells: Cells,
    model: Density,
    path: Path,
    tuning: Floats,
    draws: Floats,
    uniforms: Floats,
    records: Floats,
    budget: int,
) -> int:
    """Continue from row 0 of the path until ``budget`` steps are spent, and return how many draws were made.

    Each row of ``draws`` goes in as a standard normal momentum and comes out as a position.
    """
    size = draws.shape[1]
    for d in range(len(draws)):
        set_scaled(path.momentum[0], 1.0, draws[d], size)
        if tuning[BY_ARCS]:
            chosen = _along_arc(density, kernel, cells, model, path, tuning[STEP], uniforms[d, 0], records[d])
        else:
            chosen = _until_u_turn(density, kernel, cells, model, path, tuning[STEP], uniforms[d], records[d])
        set_scaled(draws[d], 1.0, path.position[chosen], size)
        set_scaled(path.position[0], 1.0, draws[d], size)
        if chosen != 0:
            set_scaled(path.gradient[0], 1.0, path.gradient[chosen], size)
        path.log_density[0] = path.log_density[chosen]
        if tuning[LEFT_TO_TUNE] > 0:
            _tune(tuning, records[d, ACCEPTANCE])
        budget -= int(records[d, STEPS])
        if budget <= 0:
            return d + 1
    return len(draws)
