"""How much less a sample tells when each person gave several of its responses."""

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.inference.rates import ratio
from sdtlab.numerics.compiler import Floats


def design_effect(by_person: Floats) -> float:
    """The mean factor by which people inflate the variance of the cells' shares, and at least 1.

    This is Rao and Scott's first-order correction. ``by_person`` holds counts by person, then any axes
    that tell multinomials apart, and last by cell. A multinomial of one person counts for nothing.
    """
    trials, totals = by_person.sum(axis=-1, keepdims=True), by_person.sum(axis=0)
    people = np.count_nonzero(trials, axis=0)
    residuals = by_person - trials * ratio(totals, trials.sum(axis=0))
    used = (totals > 0) & (people > 1)
    inflation = ratio((residuals**2).sum(axis=0) * people, totals * (people - 1))
    df = used.sum() - used.any(axis=-1).sum()
    return max(float(inflation[used].sum() / df), 1.0) if df else 1.0


def critical_t(level: float, people: int) -> float:
    """What stands in for the critical z when a standard error comes from so few people."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(people - 1, (1 + level) / 2))


def expanded_tail(level: float, people: int) -> float:
    """The share of resamples of people to leave beyond each limit (Hesterberg 2015).

    Resampling n people understates the variance by (n - 1)/n, and takes it as known. The percentiles are
    therefore expanded until, for a mean, they give the t interval.
    """
    from scipy.special import ndtr

    return float(ndtr(-np.sqrt(people / (people - 1)) * critical_t(level, people)))


def expanded_p(p: ArrayLike, people: int, df: int = 1) -> Floats:
    """The same correction to a two-sided p from resampled people: its χ² is shrunk and referred to F."""
    from scipy.special import chdtri, fdtrc

    return fdtrc(df, df * (people - 1), chdtri(df, p) * (people - 1) / people / df)
