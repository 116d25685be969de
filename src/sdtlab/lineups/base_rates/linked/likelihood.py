"""The likelihood of each suspect's responses together, under the dependence between witnesses.

θ is the calibrated estimator's, with misfit, and then three log odds: of the correlation ρ for a guilty
suspect and for an innocent one, and of the ``LINKAGE`` κ. A pattern has the probability p·G + (1 - p)·I,
where G and I are its probabilities under ``SharedSuspect``. One witness alone has just the rates of the
calibrated estimator.

κ is 1 if each case number is one suspect's. Otherwise a witness saw the case's suspect with the chance κ, and
else an unrelated one, so that two witnesses agree κ² as much.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sdtlab.inference.priors import undo_link
from sdtlab.lineups.base_rates.bias import typical_signal
from sdtlab.lineups.base_rates.calibrated.kernel import BASE_RATE, C1, INNOCENT_MU, MU, SIGMA, criteria_of
from sdtlab.lineups.dependence.joint import SharedSuspect, with_misfit
from sdtlab.lineups.dependence.kernel import LEAST_RATE
from sdtlab.lineups.rules.records import GUILTY, INNOCENT
from sdtlab.numerics.compiler import Floats, Integers

GUILTY_RHO, INNOCENT_RHO, LINKAGE = -3, -2, -1
_STEP = 1e-4  # of the finite differences
_NUMBERS_AT_ONCE = 400_000
_USUAL_STATES = 30
_SINGLE = np.float32  # twice as quick, and its error in a log-likelihood is under 0.01
_LEAST_LOG = -50.0  # of a negligible chance; smaller ones would underflow, which is slow
_MOST_SCORED = 250


class Evaluation(NamedTuple):
    """At each θ, the log-likelihood with its gradient, and the sum of the scores' outer products."""

    value: Floats
    gradient: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class CaseLikelihood:
    """``patterns`` are by pattern, size and recorded response, and each counts for one of the ``weights``."""

    sizes: Integers
    patterns: Floats
    weights: Floats

    def shared(self, theta: Floats, guilt: int, recorded: Floats) -> SharedSuspect:
        """The rates of the recorded responses, with those of each size in turn.

        ``recorded`` gives their chances by size and true response, after the leading axes of θ.
        """
        bins = (self.patterns.shape[-1] - 3) // 2
        is_guilty = guilt == GUILTY
        each = []
        for place, size in enumerate(self.sizes.tolist()):
            suspect = SharedSuspect.of(
                size,
                criteria_of(theta, bins, float(typical_signal(size))),
                mu=theta[..., MU if is_guilty else INNOCENT_MU],
                sigma=np.exp(theta[..., SIGMA]) if is_guilty else 1.0,
                correlation=undo_link("logit", theta[..., GUILTY_RHO if is_guilty else INNOCENT_RHO]),
                witnesses=self._most_witnesses,
            )
            if is_guilty:
                misfit = theta[..., C1 + bins : GUILTY_RHO]
                suspect = suspect.with_marginal(with_misfit(suspect.marginal, misfit))
            each.append(suspect.rates @ recorded[..., place, :, :])
        return suspect._replace(rates=np.maximum(np.concatenate(each, axis=-1), LEAST_RATE))

    def evaluate(self, theta: Floats, recorded: Floats) -> Evaluation:
        """At each row of θ, which has its own ``recorded``. The base rate is held, and has no derivative."""
        at_once = _NUMBERS_AT_ONCE // (_USUAL_STATES * self._counts.shape[0] * theta.shape[1]) + 1
        parts = [
            self._mixture(*self._states(theta[first : first + at_once], recorded[first : first + at_once]))
            for first in range(0, len(theta), at_once)
        ]
        return Evaluation(*map(np.concatenate, zip(*parts, strict=True)))

    def _states(self, theta: Floats, recorded: Floats) -> tuple[Floats, Floats, Floats]:
        """A suspect's states are guilt and the shared effect.

        By row and state, this gives the log rates of the responses, their derivatives along an axis before
        the responses', and the state's log probability.
        """
        each = [self._rates(theta, guilt, recorded) for guilt in (GUILTY, INNOCENT)]
        rates, d_rates, weights = (np.concatenate(own, axis=1) for own in zip(*each, strict=True))
        linkage = undo_link("logit", theta[:, LINKAGE, None, None])
        # An unrelated witness has the mean rates of all the states.
        change = weights[:, None] @ rates - rates
        d_unrelated = np.einsum("ts,tsdr->tdr", weights.astype(_SINGLE), d_rates)
        d_rates *= linkage[..., None].astype(_SINGLE)
        d_rates += ((1 - linkage) * d_unrelated).astype(_SINGLE)[:, None]
        d_rates[:, :, LINKAGE] = -linkage * (1 - linkage) * change
        rates += (1 - linkage) * change
        d_rates /= rates[:, :, None].astype(_SINGLE)
        with np.errstate(divide="ignore"):
            return np.log(rates), d_rates, np.log(weights)

    def _rates(self, theta: Floats, guilt: int, recorded: Floats) -> tuple[Floats, Floats, Floats]:
        """The same for guilty or for innocent suspects, with no logarithms, and if κ is 1."""
        size = theta.shape[1]
        bins = (self.patterns.shape[-1] - 3) // 2
        moving = [INNOCENT_MU, *range(C1, C1 + bins), INNOCENT_RHO]
        share = 1 - theta[:, BASE_RATE]
        if guilt == GUILTY:
            moving = [MU, SIGMA, *range(C1, C1 + 2 * bins), GUILTY_RHO]
            share = theta[:, BASE_RATE]
        steps = np.vstack([np.zeros(size), _STEP * np.eye(size)[moving]])
        suspect = self.shared(theta + steps[:, None], guilt, recorded)
        rates = suspect.rates[..., self._is_seen]
        derivatives = np.zeros((*rates.shape[1:3], size, rates.shape[3]), dtype=_SINGLE)
        derivatives[:, :, moving] = np.moveaxis(rates[1:] - rates[0], 0, 2) / _STEP
        return rates[0], derivatives, np.outer(share, suspect.weights)

    def _mixture(self, log_rates: Floats, d_log_rates: Floats, log_prior: Floats) -> Evaluation:
        """Over the states of a suspect, a row at a time, so that its numbers stay in the cache."""
        counts = self._counts
        some, sampled = self._sample
        sampled_counts = counts[:-1, some]
        log_prior = np.maximum(log_prior, _LEAST_LOG)
        terms = np.concatenate([log_rates, log_prior[..., None]], axis=-1, dtype=_SINGLE)
        rows, states, size, _ = d_log_rates.shape
        found = Evaluation(np.empty(rows), np.empty((rows, size)), np.empty((rows, size, size)))
        for row in range(rows):
            chances = terms[row] @ counts
            largest = chances.max(axis=0)
            chances -= largest
            np.maximum(chances, _LEAST_LOG, out=chances)
            np.exp(chances, out=chances)
            total = chances.sum(axis=0)
            found.value[row] = (largest + np.log(total)) @ self.weights
            expected = chances @ (counts[:-1] * (self.weights / total).astype(_SINGLE)).T
            found.gradient[row] = np.einsum("sr,sdr->d", expected, d_log_rates[row])
            by_response = d_log_rates[row].reshape(states, -1).T @ (chances[:, some] / total[some])
            scores = np.einsum("drj,rj->dj", by_response.reshape(size, -1, len(some)), sampled_counts)
            found.information[row] = (scores * sampled) @ scores.T
        return found

    @cached_property
    def _is_seen(self) -> np.ndarray:
        return self.patterns.any(axis=0).ravel()

    @cached_property
    def _counts(self) -> Floats:
        """By response and pattern, with a last row of ones that adds a state's log probability."""
        counts = self.patterns.reshape(len(self.patterns), -1).T[self._is_seen]
        return np.vstack([counts, np.ones(len(self.patterns))]).astype(_SINGLE, order="C")

    @cached_property
    def _sample(self) -> tuple[Integers, Floats]:
        """The patterns whose scores give the information, and their weights. Many need only be sampled."""
        if len(self.weights) <= _MOST_SCORED:
            return np.arange(len(self.weights)), self.weights
        step = self.weights.sum() / _MOST_SCORED
        drawn = np.searchsorted(np.cumsum(self.weights), step * (np.arange(_MOST_SCORED) + 0.5))
        some, times = np.unique(drawn, return_counts=True)
        return some, step * times

    @cached_property
    def _most_witnesses(self) -> int:
        return round(self.patterns.sum(axis=(1, 2)).max())
