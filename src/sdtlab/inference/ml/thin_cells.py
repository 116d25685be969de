"""What G² would be under a true model, where the cells are too thin for a plain bootstrap to say.

A fit follows the noise in thin cells. Data simulated from it fill fewer cells than the real data did, so
their G² is too small and a true model is rejected. A sum over people multiplies that bias.
"""

from functools import partial

import numpy as np

from sdtlab.inference.ml.bootstrap import refit
from sdtlab.inference.ml.model import CountModel
from sdtlab.inference.ml.objectives import LEAST_PROBABILITY
from sdtlab.inference.ml.optima import Optima, Optimum
from sdtlab.inference.resampling import draw_tables
from sdtlab.numerics.compiler import Floats, Integers

_THIN = 5  # an expected count
_RARE = 10  # an outcome's total
_SECOND_SETS = 150


def is_thin(fit: Optimum) -> bool:
    """Whether a plain bootstrap of its G² would be biased."""
    return bool(fit.expected.min() < _THIN)


def null_in_group(fit: Optimum, expected: Floats, sets: int, seed: list[int]) -> Floats:
    """G² of one person's refits to data from the counts that the group's fit has ``expected`` of them.

    The group's fit draws each person towards the rest, and so does not follow their noise.
    """
    simulate = partial(draw_tables, expected, fit.model.multinomial)
    return refit(fit.model, simulate, _starts(fit), sets, seed=[*seed, 1]).value


def null_alone(fit: Optimum, refits: Optima, outcome: Integers | None, seed: list[int], jobs: int) -> Floats:
    """A G² for each of the ``refits`` to data that were simulated from the fit.

    Give each cell's ``outcome`` if the model is free to match how often each occurs. Those totals then say
    nothing of its fit, and if any is small, new simulations keep them as they were. What bias remains is
    measured by simulating in turn from the refits, and is removed (after Davidson and MacKinnon 2007).
    """
    sets = len(refits.value)
    groups = fit.model.multinomial

    def again(thetas: Floats, number: int, stage: int) -> Optima:
        simulate = partial(_simulated, fit.model, fit.counts, groups, thetas)
        return refit(fit.model, simulate, _starts(fit), number, seed=[*seed, stage], jobs=jobs)

    if outcome is not None and any(0 < total < _RARE for total in np.bincount(outcome, fit.counts)):
        groups = outcome
        refits = again(fit.theta[None], sets, 1)
    return refits.value + refits.value.mean() - again(refits.theta, _SECOND_SETS, 2).value.mean()


def _starts(fit: Optimum) -> Floats:
    """The estimate, and a moderate point for tables that have a count where the estimate allows none."""
    return np.clip([fit.theta, fit.theta / 4], fit.model.lower, fit.model.upper)


def _simulated(
    model: CountModel, counts: Floats, groups: Integers, thetas: Floats, sets: int, rng: np.random.Generator
) -> Floats:
    """Tables that have the total of the counts in each group of cells, each from one of the ``thetas``."""
    chances = np.maximum(model.probabilities(thetas), LEAST_PROBABILITY)
    expected = chances[rng.integers(len(thetas), size=sets)] * model.totals(counts)
    totals = np.bincount(groups, counts)
    sums = expected @ (groups[:, None] == np.arange(len(totals)))
    return draw_tables(expected * (totals / np.maximum(sums, LEAST_PROBABILITY))[:, groups], groups, 1, rng)[
        0
    ]
