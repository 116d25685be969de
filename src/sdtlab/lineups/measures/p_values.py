"""Tests from resamples, which agree with their percentile intervals."""

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.inference.clustering import expanded_p
from sdtlab.numerics.compiler import Floats


def beyond_zero(draws: Floats, slack: ArrayLike = (0, 0)) -> np.ndarray:
    """How many resamples lie at or beyond zero, if each may be as much lower or higher as ``slack`` says."""
    below, above = np.asarray(slack)
    return np.minimum((draws <= below).sum(axis=-1), (draws >= -above).sum(axis=-1))


def p_value(draws: Floats, people: int | None = None, slack: ArrayLike = (0, 0)) -> Floats:
    """Two-sided, against zero: twice the share of resamples at or beyond it, the data counting as one."""
    defined = draws.shape[-1] - np.isnan(draws).sum(axis=-1)
    tail = np.minimum((beyond_zero(draws, slack) + 1) / (defined + 1), 0.5)
    return expanded_p(2 * tail, people) if people else 2 * tail
