"""The area under an ROC up to a false-ID limit, and what joining its points by straight lines does to it.

Lines cut more from a curve with fewer points, or with a first point further from the origin. Witnesses who
only choose more readily, or use fewer levels of confidence, would then seem to discriminate less.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from sdtlab.numerics.compiler import Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_NEAR_LIMIT = 1.5
_FINITE_Z = (1e-6, 1 - 1e-6)
NEGLIGIBLE = 0.25  # standard errors; such a bias makes a test at 5% reject 5.7% of the time


class Roc(NamedTuple):
    """Rates by point and then by resample, and the false-ID rate at which the area stops."""

    hits: Floats
    false_ids: Floats
    limit: Floats

    @property
    def has_area(self) -> np.ndarray:
        """Whether it has width, and a point within the limit or near it.

        Short of that, its area would be that under a line from the origin, and far too small.
        """
        first = np.where(self.hits + self.false_ids > 0, self.false_ids, np.inf).min(axis=0)
        return (self.limit > 0) & (first <= _NEAR_LIMIT * self.limit)


def with_shared_limit(rates: Sequence[Sequence[Floats]], stated: float | None = None) -> list[Roc]:
    """The ROCs of these hit and false-ID rates, up to where the shortest ends or to a smaller stated limit.

    The limit is found afresh in each resample, since a curve is never carried past its last point.
    """
    limit = np.minimum(np.fmin.reduce([false_ids[-1] for _, false_ids in rates]), stated or 1)
    return [Roc(hits, false_ids, limit) for hits, false_ids in rates]


def partial_auc(hits: Floats, false_ids: Floats, limit: Floats | float) -> Floats:
    """Trapezoids from (0, 0) to a false-ID limit, interpolated there and never extrapolated."""
    area = np.zeros_like(hits[0])
    last_hit = last_false = 0.0
    for hit, false_id in zip(hits, false_ids, strict=True):
        width = np.maximum(np.minimum(false_id, limit) - last_false, 0)
        share_of_step = width / np.maximum(false_id - last_false, np.finfo(area.dtype).tiny)
        area += width * (last_hit + 0.5 * share_of_step * (hit - last_hit))
        last_hit, last_false = hit, false_id
    return area


def bowed_area(hits: Floats, false_ids: Floats, limit: Floats | float) -> Floats:
    """The area that trapezoids miss up to the limit, if the ROC bows upwards between its points.

    Each step bows as the equal-variance ROC through its upper point does.
    """
    area = np.zeros(np.shape(hits[0]))
    start = np.zeros_like(area)
    for hit, end in zip(hits, false_ids, strict=True):
        dprime = ndtri(np.clip(hit, *_FINITE_Z)) - ndtri(np.clip(end, *_FINITE_Z))
        first, last = ndtr(dprime + ndtri([start, end]))
        slope = (last - first) / np.maximum(end - start, 1e-12)
        width = np.maximum(np.minimum(end, limit) - start, 0)
        # The curve is steepest at the start of a step, so the nodes are squared to crowd there.
        for node, weight in zip((_NODES + 1) / 2, _WEIGHTS, strict=True):
            offset = width * node**2
            curve = ndtr(dprime + ndtri(start + offset))
            area += weight * node * width * (curve - first - slope * offset)
        start = end
    return area


def bowing_slack(first: Roc, second: Roc) -> Floats:
    """How much lower and higher the first area minus the second is if the ROCs bow, along the first axis."""
    gain = bowed_area(*first) - bowed_area(*second)
    return np.maximum([-gain, gain], 0)


def resampled_slack(observed: Sequence[Roc], resampled: Sequence[Roc], differences: Floats) -> Floats:
    """The ``bowing_slack`` of each resample, or none in a study where it would not disturb a test."""
    matters = bowing_slack(*observed).max(axis=0) > NEGLIGIBLE * np.nanstd(differences, axis=-1)
    if not matters.any():
        return np.zeros((2, 1))
    slack = np.zeros((2, *differences.shape))
    slack[:, matters] = bowing_slack(
        *(Roc(roc.hits[:, matters], roc.false_ids[:, matters], roc.limit[matters]) for roc in resampled)
    )
    return slack
