"""Percentile intervals and the tests that agree with them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from sdtlab.numerics.compiler import Floats

Limits = tuple[Floats, Floats]


def percentile(draws: Floats, level: float, people: int | None = None) -> Limits:
    """Equal tails along the last axis, leaving out resamples in which the measure is undefined.

    Resampling few ``people`` understates the spread, so the percentiles are then expanded by what a
    t interval adds to a z interval (Hesterberg 2015).
    """
    tail = (1 - level) / 2
    if people:
        tail = ndtr(np.sqrt(people / (people - 1)) * stdtrit(people - 1, tail))
    if not draws.shape[-1]:
        return np.full(draws.shape[:-1], np.nan), np.full(draws.shape[:-1], np.nan)
    ordered = np.sort(draws, axis=-1)
    defined = draws.shape[-1] - np.isnan(ordered).sum(axis=-1, keepdims=True)
    return _quantile(ordered, defined, tail), _quantile(ordered, defined, 1 - tail)


def _quantile(ordered: Floats, defined: np.ndarray, share: float) -> Floats:
    place = np.clip(share * (defined + 1) - 1, 0, np.maximum(defined - 1, 0))
    below, above = (np.take_along_axis(ordered, side(place).astype(int), -1) for side in (np.floor, np.ceil))
    return (below + (place % 1) * (above - below))[..., 0]


def beyond_zero(draws: Floats, slack: ArrayLike = (0, 0)) -> np.ndarray:
    """How many resamples lie at or beyond zero, if each may be as much lower or higher as ``slack`` says."""
    below, above = np.asarray(slack)
    return np.minimum((draws <= below).sum(axis=-1), (draws >= -above).sum(axis=-1))


def p_value(draws: Floats, people: int | None = None, slack: ArrayLike = (0, 0)) -> Floats:
    """Two-sided, against zero: twice the share of resamples at or beyond it, the data counting as one."""
    defined = draws.shape[-1] - np.isnan(draws).sum(axis=-1)
    tail = np.minimum((beyond_zero(draws, slack) + 1) / (defined + 1), 0.5)
    if people:
        tail = stdtr(people - 1, ndtri(tail) * np.sqrt((people - 1) / people))
    return 2 * tail


def holm(p: Floats) -> Floats:
    """Holm's adjustment for testing several things at once."""
    order = np.argsort(p)
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
