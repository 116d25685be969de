"""Pareto-smoothed importance sampling (Vehtari et al. 2024), for many sets of weights at once.

It gives ArviZ's numbers, which takes each set in turn and so would take longer than the fit.
"""

import math

import numpy as np
from scipy import special

from sdtlab.numerics.compiler import Floats

_PRIOR_DRAWS, _PRIOR_K = 10, 0.5


def smoothed(log_weights: Floats) -> tuple[Floats, Floats]:
    """Each row of rising log weights with its tail smoothed, and that tail's Pareto k.

    A row whose greatest weights are all alike stays as it is, and has a k of 0.
    """
    draws = log_weights.shape[1]
    length = int(min(3 * math.sqrt(draws), draws / 5))
    greatest = log_weights[:, -1:]
    cutoff = np.exp(log_weights[:, -length - 1, None] - greatest)
    with np.errstate(all="ignore"):
        k, scale = _pareto(np.exp(log_weights[:, -length:] - greatest) - cutoff)
        quantiles = cutoff + scale * np.expm1(-k * np.log1p(-np.arange(0.5, length) / length)) / k
        tail = greatest + np.minimum(np.log(quantiles), 0)
    fitted = np.isfinite(tail).all(axis=1)
    result = log_weights.copy()
    result[fitted, -length:] = tail[fitted]
    unfitted_k = np.where(cutoff[:, 0] > 0.5, 0, np.inf)  # or else a few draws hold all the weight
    return result, np.where(fitted, k[:, 0], unfitted_k)


def _pareto(excess: Floats) -> tuple[Floats, Floats]:
    """The generalised Pareto's shape and scale for each rising row (Zhang and Stephens 2009), as columns."""
    n = excess.shape[1]
    points = 30 + int(math.sqrt(n))
    quartile = excess[:, int(n / 4 + 0.5) - 1, None]
    grid = 1 / excess[:, -1:] + (1 - np.sqrt(points / np.arange(0.5, points))) / (3 * quartile)
    shapes = np.log1p(-grid[:, :, None] * excess[:, None, :]).mean(axis=2)
    profile = n * (np.log(-grid / shapes) - shapes - 1)
    theta = (grid * special.softmax(profile, axis=1)).sum(axis=1, keepdims=True)
    k = np.log1p(-theta * excess).mean(axis=1, keepdims=True)
    return (n * k + _PRIOR_DRAWS * _PRIOR_K) / (n + _PRIOR_DRAWS), -k / theta
