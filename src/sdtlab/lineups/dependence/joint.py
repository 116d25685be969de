"""The probability of several witnesses' responses to one suspect.

Some innocent faces attract every witness, and some culprits are memorable, or were seen well, by all who
saw them. So the suspect has an effect u ~ N(0, 1) that the witnesses of a case share. Given u they are
independent, each follows the max rule, and the suspect's memory signal is

    N(μ + σ√ρ u, σ²(1 - ρ)).

Over u this is N(μ, σ²), so one witness alone is just as in the ordinary model, and ρ is the correlation
between two witnesses' signals for the suspect. An innocent suspect has μ_i, σ = 1 and one ρ, and a guilty one
has μ_g, σ_g and another. With n_r witnesses giving response r, in a given order,

    P(responses) = ∫ Π_r p_r(u)^n_r φ(u) du.

Fillers are independent between witnesses. Responses are in the order of a table: suspect IDs from least to
most sure, filler picks likewise, and rejections.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sdtlab.lineups.dependence.kernel import SCRATCH_ROWS, fill_log_probabilities, fill_rates, rake
from sdtlab.numerics.compiler import Floats

_FARTHEST_CRITERION = 3.5  # in SDs from the suspect's mean
_REACH = 4.5  # SDs of u that the grid covers, beyond where the responses can put it
_STEP = 1.4  # in SDs of u given the responses; the trapezoid rule's error is then under 1e-4
_FILLER_REACH = 4.4  # a filler who passes the top criterion c hardly ever passes √(c² + this²)
_FILLER_SD = 0.7  # of the strongest filler
_PANEL = 3.5  # SDs of the integrand that one panel of nodes spans
_MOST_PANELS = 12


def response_rates(size: int, criteria: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """One witness's probability of each response under the max rule, along a last axis."""
    return _rates(size, criteria, mu, sigma, 0.0, 1)[..., 0, :]


def with_misfit(rates: Floats, log_multipliers: Floats) -> Floats:
    """A guilty suspect's rates, once the filler picks and rejections share their total in a new way."""
    bins = log_multipliers.shape[-1]
    others = rates[..., bins:].copy(order="K")
    others[..., :-1] *= np.exp(log_multipliers)
    others *= rates[..., bins:].sum(axis=-1, keepdims=True) / others.sum(axis=-1, keepdims=True)
    return np.concatenate([rates[..., :bins], others], axis=-1)


class SharedSuspect(NamedTuple):
    """Response ``rates`` by effect u and response, after any leading axes, and the ``weights`` of u."""

    rates: Floats
    weights: Floats

    @classmethod
    def of(
        cls,
        size: int,
        criteria: ArrayLike,
        *,
        mu: ArrayLike,
        sigma: ArrayLike = 1.0,
        correlation: ArrayLike,
        witnesses: int,
    ) -> Self:
        """A guilty or an innocent suspect, ready for cases of up to so many ``witnesses``.

        The parameters may be arrays, and the criteria lie along a last axis.

        Examples
        --------
        Two witnesses both pick an innocent suspect more often than independent ones would.

        >>> innocent = SharedSuspect.of(6, [1.3], mu=0.0, correlation=0.2, witnesses=2)
        >>> one, both = np.exp(innocent.log_probability([[1, 0, 0], [2, 0, 0]]))
        >>> round(float(both / one**2), 2)
        1.8
        """
        rho = np.asarray(correlation, dtype=float)
        u = _effects(witnesses, rho)
        shift = (u[1] - u[0]) * np.sqrt(rho / (1 - rho))
        rates = _rates(size, criteria, mu, sigma * np.sqrt(1 - rho), shift, len(u))
        density = np.exp(-0.5 * u**2)
        return cls(rates, density / density.sum())

    @property
    def marginal(self) -> Floats:
        """One witness's probability of each response."""
        return np.einsum("u,...ur->...r", self.weights, self.rates)

    def with_marginal(self, wanted: Floats) -> Self:
        """The same dependence, with one witness's probabilities moved to those ``wanted``.

        No rule fits real witnesses exactly. Iterative proportional fitting gives each response the one
        multiplier, at every u, that corrects it.
        """
        rates = _draws_last(self.rates, 2)
        target = _draws_last(wanted, 1)
        raked = np.empty_like(rates)
        sums = np.empty((len(target) + 1, target.shape[1]))
        rake(rates, self.weights, target, raked, np.ones_like(target), sums)
        return self._replace(rates=_draws_first(raked, self.rates.shape[:-2]))

    def log_probability(self, cases: ArrayLike) -> Floats:
        """The log probability of each case, along a last axis.

        A row of ``cases`` counts the witnesses who gave each response. It may go on with two more counts:
        the suspect IDs and the filler picks whose confidence is unknown. The witnesses are taken in a given
        order, so there is no multinomial coefficient.
        """
        counts = np.array(cases, dtype=np.int64, order="C")
        rates = _draws_last(self.rates, 2)
        effects, responses, draws = rates.shape
        if counts[:, responses:].any():
            picks = rates[:, :-1].reshape(effects, 2, -1, draws)
            rates = np.concatenate([rates, picks.sum(axis=2)], axis=1)
        logs = np.zeros((len(counts), draws))
        fill_log_probabilities(rates, self.weights, counts, logs, np.empty(draws))
        return _draws_first(logs, self.rates.shape[:-2])


def _rates(
    size: int, criteria: ArrayLike, mu: ArrayLike, sd: ArrayLike, shift: ArrayLike, effects: int
) -> Floats:
    """At so many ``effects`` around μ, which lie ``shift`` SDs apart."""
    levels = np.moveaxis(np.asarray(criteria, dtype=float), -1, 0)
    end = np.hypot(np.maximum(levels[-1], 0), _FILLER_REACH)
    columns = np.array(np.broadcast_arrays(mu, sd, shift, *levels, end), dtype=float)
    flat = columns.reshape(len(columns), -1)
    means, sds, shifts = flat[:3]
    edges = flat[3:]
    widths = (np.diff(edges, axis=0) * np.sqrt(sds**-2 + _FILLER_SD**-2)).max(axis=1)
    panels = np.fmin(widths // _PANEL + 1, _MOST_PANELS).astype(np.int64)
    rates = np.zeros((effects, 2 * len(levels) + 1, len(means)))
    fill_rates(size - 1, edges, panels, means, sds, shifts, rates, np.empty((SCRATCH_ROWS, len(means))))
    return _draws_first(rates, columns.shape[1:])


def _draws_last(values: Floats, axes: int) -> Floats:
    """With all but the last few ``axes`` joined and put last. What a kernel made is not copied."""
    return np.ascontiguousarray(values.reshape(-1, *values.shape[-axes:]).transpose(*range(1, axes + 1), 0))


def _draws_first(values: Floats, shape: tuple[int, ...]) -> Floats:
    return values.transpose(-1, *range(values.ndim - 1)).reshape(*shape, *values.shape[:-1])


def _effects(witnesses: int, rho: Floats) -> Floats:
    """An even grid of u, fine and wide enough for what so many witnesses can reveal of it."""
    precision = 1 + witnesses * rho / (1 - rho)
    farthest = _FARTHEST_CRITERION * witnesses * np.sqrt(rho) / (1 - rho) / precision
    reach = np.maximum(farthest + _REACH / np.sqrt(precision), np.hypot(farthest, _REACH)).max()
    step = _STEP / np.sqrt(precision.max())
    steps = int(reach / step)
    return step * np.arange(-steps, steps + 1)
