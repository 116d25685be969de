"""Damped Fisher scoring within bounds, for many count tables in one compiled call."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types

from sdtlab.inference.ml.objectives import IMPOSSIBLE, Tally, discrepancy, expected_curvature, load_table
from sdtlab.inference.ml.steps import Quadratic, bounded_step, curvature_times, factorise, variance
from sdtlab.numerics.compiler import CUBE, INDICES, MATRIX, VECTOR, Floats, Integers, compiled, inlined

NOT_CONVERGED, ON_BOUND, NOT_IDENTIFIED = 1, 2, 4

_MOST_ROUNDS = 800
_PLAIN_EVALUATIONS = 5  # after these, the information is corrected by what the steps have shown
_EASY_EVALUATIONS = 12
_SHARP = 0.16
_FEW_CELLS = 32
_LEAST_DAMPING, _LIGHT_DAMPING = 1e-11, 1e-4
_UNIDENTIFIED_SHARE = 1e-9  # of a parameter's information that the others cannot mimic
_UNIDENTIFIED_INFORMATION = 1e-8


class Search(NamedTuple):
    """One fit under way. ``moving`` lists the parameters that are estimated."""

    constants: Any
    work: Floats
    lower: Floats
    upper: Floats
    moving: Integers
    objective: int
    tolerance: float
    penalised: bool
    prior_mean: Floats
    prior_precision: Floats
    theta: Floats
    trial: Floats
    information: Floats
    correction: Floats
    surprise: Floats


@inlined
def _penalty(search: Search, theta: Floats) -> float:
    total = 0.0
    for i in range(len(theta)):
        total += (theta[i] - search.prior_mean[i]) * _penalty_slope(search, theta, i)
    return total


@inlined
def _penalty_slope(search: Search, theta: Floats, i: int) -> float:
    total = 0.0
    for j in range(len(theta)):
        total += search.prior_precision[i, j] * (theta[j] - search.prior_mean[j])
    return total


@inlined
def _try(kernel: Callable, search: Search, cells: Tally) -> float:
    """The objective at ``search.trial``."""
    kernel(search.trial, search.constants, search.work, cells.p, cells.jacobian)
    value = discrepancy(cells, search.objective)
    return value + _penalty(search, search.trial) if search.penalised else value


@inlined
def _reach(slopes: Floats) -> tuple[np.uint64, np.uint64]:
    """The cells that a parameter moves, few in a joint fit. Unsigned indices let loops vectorise."""
    first, stop = 0, len(slopes)
    if stop > _FEW_CELLS:
        while first < stop and slopes[first] == 0:
            first += 1
        while first < stop and slopes[stop - 1] == 0:
            stop -= 1
    return np.uint64(first), np.uint64(stop)


@compiled
def _move_to_trial(search: Search, cells: Tally, q: Quadratic) -> None:
    """Accept the trial, and find the gradient and the information there."""
    jacobian = cells.jacobian
    for i in range(len(search.theta)):
        search.theta[i] = search.trial[i]
    for row, i in enumerate(search.moving):
        q.room_below[row] = search.lower[i] - search.theta[i]
        q.room_above[row] = search.upper[i] - search.theta[i]
        gradient = _penalty_slope(search, search.theta, i) if search.penalised else 0.0
        first, stop = _reach(jacobian[i])
        for cell in range(first, stop):
            gradient += cells.slope[cell] * jacobian[i, cell]
        q.gradient[row] = gradient
        for column in range(row + 1):
            j, total = search.moving[column], 0.0
            for cell in range(first, stop):
                total += cells.curvature[cell] * jacobian[i, cell] * jacobian[j, cell]
            search.information[row, column] = total


@inlined
def _set_curvature(search: Search, q: Quadratic, damping: float, corrected: bool) -> None:
    for row, i in enumerate(search.moving):
        q.damping[row] = damping * (search.information[row, row] + 1)
        for column in range(row + 1):
            value = search.information[row, column]
            if search.penalised:
                value += search.prior_precision[i, search.moving[column]]
            q.curvature[row, column] = value + search.correction[row, column] if corrected else value


@compiled
def _learn_curvature(search: Search, q: Quadratic, corrected: bool) -> None:
    """Update the correction (symmetric rank one) so that it explains the last change of gradient.

    The information is the Hessian only when the model fits, and scoring alone crawls when it does not.
    ``surprise`` comes in holding the gradient before the step.
    """
    _set_curvature(search, q, 0.0, corrected)
    along = size = 0.0
    for i in range(len(q.step)):
        search.surprise[i] = q.gradient[i] - search.surprise[i] - curvature_times(q.curvature, q.step, i)
        along += search.surprise[i] * q.step[i]
        size += abs(search.surprise[i] * q.step[i])
    scale = 1 / along if abs(along) > 0.01 * size else 0.0
    for i in range(len(q.step)):
        for j in range(i + 1):
            before = search.correction[i, j] if corrected else 0.0
            search.correction[i, j] = before + scale * search.surprise[i] * search.surprise[j]


@inlined
def _set_trial(search: Search, q: Quadratic) -> None:
    for row, i in enumerate(search.moving):
        value = search.theta[i] + q.step[row]
        value = search.lower[i] if q.step[row] <= q.room_below[row] else value
        search.trial[i] = search.upper[i] if q.step[row] >= q.room_above[row] else value
        search.surprise[row] = q.gradient[row]


@inlined
def _shortening(search: Search, q: Quadratic, damping: float, promised: float) -> float:
    """The damping that would about halve the last step."""
    length = 0.0
    for i in range(len(q.step)):
        length += (search.information[i, i] + 1) * q.step[i] ** 2
    return 2 * damping + promised / length


@compiled
def _descend(kernel: Callable, search: Search, cells: Tally, q: Quadratic) -> tuple[float, int, bool]:
    """Go downhill from ``search.trial``. Returns the objective, the evaluations and whether it converged."""
    value = _try(kernel, search, cells)
    _move_to_trial(search, cells, q)
    evaluations, damping, corrected, refused = 1, _LEAST_DAMPING, False, False
    for _ in range(_MOST_ROUNDS):
        if not math.isfinite(value + damping):
            break
        _set_curvature(search, q, damping, corrected)
        promised = bounded_step(q)
        if not promised >= 0:
            damping, corrected = damping if corrected else 100 * damping, False
            continue
        if promised < search.tolerance:
            if refused or damping < _LIGHT_DAMPING:
                return value, evaluations, value < IMPOSSIBLE
            damping /= 100
            continue
        _set_trial(search, q)
        tried = _try(kernel, search, cells)
        evaluations, fall, refused = evaluations + 1, value - tried, not tried < value
        if refused:
            damping, corrected = damping if corrected else _shortening(search, q, damping, promised), False
            continue
        value = tried
        _move_to_trial(search, cells, q)
        damping = max(damping * (0.2 if fall > 0.5 * promised else 1.5), _LEAST_DAMPING)
        if evaluations >= _PLAIN_EVALUATIONS:
            _learn_curvature(search, q, corrected)
            corrected = True
    return value, evaluations, False


@compiled
def _diagnose(search: Search, q: Quadratic) -> int:
    """Whether the fit is on a bound, and whether its parameters can be told apart."""
    status = 0
    _set_curvature(search, q, 0.0, False)
    for i in range(len(q.step)):
        q.held[i] = 0
        status |= ON_BOUND if q.room_below[i] >= 0 or q.room_above[i] <= 0 else 0
    if not factorise(q):
        return status | NOT_IDENTIFIED
    for i in range(len(q.step)):
        least = max(_UNIDENTIFIED_SHARE * search.information[i, i], _UNIDENTIFIED_INFORMATION)
        status |= NOT_IDENTIFIED if q.factors[i, i] * least > 1 else 0
    return status


@compiled
def _is_sharp(q: Quadratic) -> bool:
    """Whether, after ``_diagnose``, every standard error is small beside its parameter's range.

    If not, the likelihood is flat enough to hide a second local optimum.
    """
    for i in range(len(q.step)):
        if variance(q, i) > (_SHARP * (q.room_above[i] - q.room_below[i])) ** 2:
            return False
    return True


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@compiled
def _log_determinant(kernel: Callable, search: Search, cells: Tally, q: Quadratic, theta: Floats) -> float:
    """Of the Fisher information plus the prior's precision, at θ. That is usually the point last tried."""
    for i in range(len(theta)):
        if search.trial[i] != theta[i]:
            _copy(theta, search.trial)
            _try(kernel, search, cells)
    for cell in range(len(cells.p)):
        cells.curvature[cell] = cells.weight[cell] * expected_curvature(cells.trials[cell], cells.p[cell])
    _move_to_trial(search, cells, q)
    _set_curvature(search, q, 0.0, False)
    for i in range(len(q.step)):
        q.held[i] = 0
    if not factorise(q):
        return -math.inf
    total = 0.0
    for i in range(len(q.step)):
        total -= math.log(q.factors[i, i])
    return total


@compiled
def _best_of(
    kernel: Callable, search: Search, cells: Tally, q: Quadratic, starts: Floats, easy: float, best: Floats
) -> tuple[float, int, int]:
    """Descend from each start, or only from the first if that goes smoothly to a value under ``easy``."""
    least, status, spent = math.inf, NOT_CONVERGED, 0
    for attempt in range(len(starts)):
        for i in range(len(best)):
            search.trial[i] = min(max(starts[attempt, i], search.lower[i]), search.upper[i])
        value, evaluations, converged = _descend(kernel, search, cells, q)
        spent += evaluations
        # A later start must do clearly better, or as well and converge.
        margin = -10 * search.tolerance if converged and status & NOT_CONVERGED else 10 * search.tolerance
        if attempt == 0 or value < least - margin:
            least = value if math.isfinite(value) else math.inf
            status = _diagnose(search, q) | (0 if converged else NOT_CONVERGED)
            _copy(search.theta, best)
        if (
            attempt == 0
            and len(starts) > 1
            and status == 0
            and evaluations <= _EASY_EVALUATIONS
            and value < easy
            and _is_sharp(q)
        ):
            break
    return least, status, spent


_MODEL = (VECTOR, VECTOR, INDICES, INDICES)
_TASK = (MATRIX, CUBE, MATRIX, CUBE, types.int64, types.float64, types.float64)
_RESULTS = (MATRIX, VECTOR, INDICES, INDICES, VECTOR)
ARGUMENT_TYPES = (*_MODEL, *_TASK, *_RESULTS)  # of fit_tables, after its scratch space


def fit_tables(
    kernel: Callable,
    constants: Any,
    work: Floats,
    lower: Floats,
    upper: Floats,
    moving: Integers,
    multinomial: Integers,
    counts: Floats,
    starts: Floats,
    prior_mean: Floats,
    prior_precision: Floats,
    objective: int,
    tolerance: float,
    easy: float,
    theta: Floats,
    value: Floats,
    status: Integers,
    evaluations: Integers,
    log_determinant: Floats,
) -> None:
    """Fit each table. Counts, starts and priors that are given once serve every table.

    Without a prior, ``prior_precision`` has no entries; ``log_determinant`` has none if it is not wanted.
    """
    by_cell, jacobian = np.empty((6, len(multinomial))), np.empty((len(lower), len(multinomial)))
    cells = Tally(by_cell[0], by_cell[1], by_cell[2], by_cell[3], by_cell[4], by_cell[5], jacobian)
    n, points = len(moving), np.empty((2, len(lower)))
    row, square = np.empty((8, n)), np.empty((4, n, n))
    held = np.empty(n, np.int64)
    q = Quadratic(row[0], square[0], row[1], row[2], row[3], row[4], row[5], row[6], square[1], held)
    for table in range(len(theta)):
        mean, precision = prior_mean[table % len(prior_mean)], prior_precision[table % len(prior_precision)]
        search = Search(
            constants, work, lower, upper, moving, objective, tolerance, precision.size > 0, mean, precision,
            points[0], points[1], square[2], square[3], row[7],
        )  # fmt: skip
        load_table(cells, counts[table % len(counts)], multinomial, objective)
        value[table], status[table], evaluations[table] = _best_of(
            kernel, search, cells, q, starts[table % len(starts)], easy, theta[table]
        )
        if len(log_determinant):
            log_determinant[table] = _log_determinant(kernel, search, cells, q, theta[table])
