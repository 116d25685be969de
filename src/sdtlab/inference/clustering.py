"""How much less a sample tells when each person gave several of its responses."""

import numpy as np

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
