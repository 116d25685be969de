"""Rank-normalised split R-hat and bulk effective sample size (Vehtari et al. 2021).

These run after every fit, on every parameter. They give ArviZ's numbers in a small part of its time.
"""

import functools
import math
from statistics import NormalDist

import numpy as np
from numba import types

from sdtlab.inference.parallel import share_out
from sdtlab.numerics.compiler import INDEX_MATRIX, MATRIX, VECTOR, Floats, Integers, compiled, entry, whole
from sdtlab.numerics.rows import dot

_AT_ONCE = 64


@compiled
def _score_ranks(keys: Floats, order: Integers, scores: Floats, out: Floats) -> None:
    """Give each draw the normal score of its rank; ties share their mean rank, so scores go by halves."""
    first = 0
    while first < len(order):
        last = first
        while last + 1 < len(order) and keys[order[last + 1]] == keys[order[first]]:
            last += 1
        for i in range(first, last + 1):
            out[order[i]] = scores[first + last]
        first = last + 1


@compiled
def _fold(draws: Floats, order: Integers, distance: Floats, folded: Integers) -> None:
    """Order the draws by distance from their median, by merging the two halves of the known order."""
    below, above = len(order) // 2 - 1, len(order) // 2
    median = (draws[order[below]] + draws[order[above]]) / 2
    for i in range(len(draws)):
        distance[i] = abs(draws[i] - median)
    for i in range(len(order)):
        if above == len(order) or (below >= 0 and distance[order[below]] < distance[order[above]]):
            folded[i], below = order[below], below - 1
        else:
            folded[i], above = order[above], above + 1


@compiled
def _centre(scored: Floats, halves: int) -> tuple[float, float]:
    """Centre each half chain; return the variance within them and the pooled estimate of the variance."""
    n = len(scored) // halves
    total, squares = 0.0, 0.0
    for half in range(halves):
        chain, mean = scored[half * n : (half + 1) * n], 0.0
        for i in range(n):
            mean += chain[i] / n
        for i in range(n):
            chain[i] -= mean
        total, squares = total + mean, squares + mean * mean
    within = dot(scored, scored, len(scored)) / (halves * (n - 1))
    return within, within * (n - 1) / n + (squares - total * total / halves) / (halves - 1)


@compiled
def _correlation(centred: Floats, halves: int, lag: int, within: float, pooled: float) -> float:
    n, covariance = len(centred) // halves, 0.0
    for half in range(halves):
        covariance += dot(centred[half * n :], centred[half * n + lag :], n - lag)
    return 1 - (within - covariance / len(centred)) / pooled if lag else 1.0


@compiled
def _effective_size(centred: Floats, halves: int, within: float, pooled: float) -> float:
    """Geyer's initial monotone sequence."""
    time, smallest, lag = -1.0, math.inf, whole(0)
    while True:
        even = _correlation(centred, halves, lag, within, pooled)
        pair = even + _correlation(centred, halves, lag + 1, within, pooled)
        if not pair > 0 or lag + 4 >= len(centred) // halves:
            return len(centred) / max(time + max(even, 0.0), 1 / math.log10(len(centred)))
        smallest = min(smallest, pair)
        time, lag = time + 2 * smallest, lag + 2


@entry(types.void(MATRIX, INDEX_MATRIX, types.int64, VECTOR, MATRIX, types.int64[::1], VECTOR, VECTOR))
def _diagnose(
    draws: Floats,
    orders: Integers,
    halves: int,
    scores: Floats,
    work: Floats,
    folded: Integers,
    rhat: Floats,
    ess: Floats,
) -> None:
    scored, distance = work[0], work[1]
    for p in range(len(draws)):
        _score_ranks(draws[p], orders[p], scores, scored)
        within, pooled = _centre(scored, halves)
        ess[p] = _effective_size(scored, halves, within, pooled)
        _fold(draws[p], orders[p], distance, folded)
        _score_ranks(distance, folded, scores, scored)
        folded_within, folded_pooled = _centre(scored, halves)
        rhat[p] = math.sqrt(max(pooled / within, folded_pooled / folded_within))


@functools.lru_cache(maxsize=4)
def _normal_scores(total: int) -> Floats:
    quantile = NormalDist().inv_cdf
    return np.array([quantile((half / 2 + 5 / 8) / (total + 1 / 4)) for half in range(2 * total - 1)])


def rhat_and_ess(draws: Floats, jobs: int = 1) -> tuple[Floats, Floats]:
    """Both diagnostics for each parameter of an array of chain by draw by parameter."""
    chains, length, parameters = draws.shape
    total = chains * (length - length % 2)
    scores = _normal_scores(total)

    def diagnose_from(first: int) -> Floats:
        some = draws[:, :, first : first + _AT_ONCE]
        even = np.delete(some, length // 2, axis=1) if length % 2 else some
        rows = np.array(even.reshape(total, -1).T, dtype=float, order="C")
        work = np.empty((2, total))
        folded = np.empty(total, dtype=np.int64)
        diagnostics = np.empty((2, len(rows)))
        _diagnose(rows, np.argsort(rows), 2 * chains, scores, work, folded, *diagnostics)
        return diagnostics

    rhat, ess = np.hstack(
        share_out(diagnose_from, range(0, parameters, _AT_ONCE), jobs, "Checking convergence")
    )
    return rhat, ess
