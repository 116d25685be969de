"""One difference averaged over studies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from sdtlab.numerics.compiler import Floats


class Pooled(NamedTuple):
    """The mean difference. ``tau`` is the standard deviation of the studies' true differences."""

    difference: float
    lower: float
    upper: float
    se: float
    p: float
    tau: float


def random_effects(differences: Floats, errors: Floats, level: float, slack: ArrayLike = (0, 0)) -> Pooled:
    """DerSimonian and Laird's mean, with Knapp and Hartung's interval, never narrower than the plain one.

    ``slack`` is how much lower and higher each study's difference may be, for reasons other than sampling.
    The same reason may hold in every study, so its mean is added to the interval in full.
    """
    df = len(differences) - 1
    weights = 1 / errors**2
    q = (weights * (differences - np.average(differences, weights=weights)) ** 2).sum()
    tau_squared = max(0, (q - df) / (weights.sum() - (weights**2).sum() / weights.sum()))
    weights = 1 / (errors**2 + tau_squared)
    mean = np.average(differences, weights=weights)
    se = np.sqrt(max(1, (weights * (differences - mean) ** 2).sum() / df) / weights.sum())
    half = stdtrit(df, (1 + level) / 2) * se
    below, above = np.average(np.broadcast_to(slack, (len(weights), 2)), axis=0, weights=weights)
    p = 2 * stdtr(df, -max(mean - below, -mean - above, 0) / se)
    return Pooled(mean, mean - half - below, mean + half + above, se, p, np.sqrt(tau_squared))
