"""The conditions under which a case may have arisen, and the likelihood ratio that they give.

Nobody knows how well this culprit was seen, or how ready these witnesses were to pick. So each probability
is averaged over draws θ of the conditions, which all witnesses of the case share, and only then divided:

    LR = mean_θ P(responses | guilty, θ) / mean_θ P(responses | innocent, θ).

Within a draw the witnesses also share the suspect's face, as ``dependence/joint.py`` describes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from sdtlab.lineups.base_rates.bias import Bias, criterion_shift
from sdtlab.lineups.dependence.joint import SharedSuspect, response_rates
from sdtlab.lineups.rules.records import GUILTY, INNOCENT
from sdtlab.numerics.compiler import Floats

_SETTLING_ROUNDS = 4
_CRITERIA_AT_ONCE = 4000  # which keeps the rates in the processor's cache


class Ratios(NamedTuple):
    """Each case's likelihood ratio, and the limits of the ratios that single draws give."""

    estimate: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Population:
    """Draws of the max rule's parameters, for lineups of one size and bias.

    ``criteria`` is indexed by draw and level. ``mu``, ``sigma`` and ``correlation`` are indexed by suspect
    (guilty first) and draw. ``multipliers`` go on by response, and correct the rule's misfit. ``weights``
    average 1, and are those of the draws in a guilty suspect's mean probability.
    """

    size: int
    bias: float
    criteria: Floats
    mu: Floats
    sigma: Floats
    correlation: Floats
    multipliers: Floats | float = 1.0
    weights: Floats | float = 1.0

    def corrected(self, correction: Callable[[Floats], Floats]) -> Self:
        """With the multipliers that give one witness the ``correction`` of the max rule's rates."""
        rates = self.max_rule_rates()
        return replace(self, multipliers=correction(rates) / rates)

    def max_rule_rates(self) -> Floats:
        """One witness's rates before any correction, by suspect, draw and response."""
        return response_rates(self.size, self.criteria, self.mu, self.sigma)

    def with_bias(self, bias: float) -> Self:
        """Fillers who let an innocent suspect stand out do the same for a guilty one, and criteria follow."""
        before, after = criterion_shift(self.size, np.array([self.bias, bias]))
        moved = bias - self.bias
        return replace(self, bias=bias, mu=self.mu + moved, criteria=self.criteria + after - before)

    def with_stated(self, stated: Bias) -> Self:
        """A share of real picks depends on the criteria, which depend on the bias in turn."""
        biased = self
        for _ in range(_SETTLING_ROUNDS if stated.option == "absent_share" else 1):
            biased = self.with_bias(stated.mean([self.size], [1], biased.first_criterion).item())
        return biased

    def first_criterion(self) -> Floats:
        """The typical c1, as ``Bias.mean`` takes it."""
        return np.full((1, 1), np.median(self.criteria[:, 0]))

    def log_probabilities(self, cases: Floats) -> Floats:
        """Of rows of counts by response; indexed by suspect, draw and case."""
        draws, levels = self.criteria.shape
        multipliers = np.broadcast_to(self.multipliers, (2, draws, 2 * levels + 1))
        at_once = _CRITERIA_AT_ONCE // levels
        logs = np.empty((2, len(cases), draws)).swapaxes(1, 2)
        for suspect, first in product((GUILTY, INNOCENT), range(0, draws, at_once)):
            part = slice(first, first + at_once)
            shared = SharedSuspect.of(
                self.size,
                self.criteria[part],
                mu=self.mu[suspect, part],
                sigma=self.sigma[suspect, part],
                correlation=self.correlation[suspect, part],
                witnesses=int(cases.sum(axis=1).max()),
            )
            if (multipliers[suspect, part] != 1).any():
                rates = shared.marginal * multipliers[suspect, part]
                shared = shared.with_marginal(rates / rates.sum(axis=-1, keepdims=True))
            logs[suspect, part] = shared.log_probability(cases)
        return logs

    def ratios(self, cases: Floats, level: float) -> Ratios:
        """The likelihood ratio of each row of counts by response."""
        guilty, innocent = self.log_probabilities(cases)
        limits = np.quantile(guilty - innocent, [(1 - level) / 2, (1 + level) / 2], axis=0)
        estimate = (np.exp(guilty.T) * self.weights).sum(axis=1) / np.exp(innocent).sum(axis=0)
        return Ratios(estimate, *np.exp(limits))
