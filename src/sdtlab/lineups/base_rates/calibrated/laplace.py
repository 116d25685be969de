"""The posterior of the base rate: Laplace's method at fixed base rates, joined up by a spline.

The base rate's own posterior is often skewed or piled against a limit, so it is never approximated as
normal. Only the other parameters are, given the base rate. Nothing here is random.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from sdtlab.inference.ml.model import CountModel
from sdtlab.inference.ml.optima import GaussianPrior, Optima, fit_many
from sdtlab.lineups.base_rates.missing_confidence import Recording
from sdtlab.lineups.base_rates.prior import MixturePrior
from sdtlab.lineups.base_rates.responses import information
from sdtlab.numerics.compiler import Floats, Integers

# Nodes are evenly spaced in arcsin √p, which crowds them at the ends, where the density bends fastest.
_STEPS = 24
_STRIDE = 4
_SLICES = 480
NODES = np.sin(np.linspace(0, np.pi / 2, _STEPS + 1)) ** 2
EDGES = np.sin(np.linspace(0, np.pi / 2, _SLICES + 1)) ** 2
MIDDLES = (EDGES[:-1] + EDGES[1:]) / 2
_LEAST_MASS = 1e-300
UNIFORM = (1.0, 1.0)
_GOLDEN = (5**0.5 - 1) / 2


def _place(base_rate: Floats) -> Floats:
    """A base rate's position among the nodes."""
    return np.arcsin(np.sqrt(base_rate)) * 2 * _STEPS / np.pi


def _spline(places: Floats, steps: int) -> Floats:
    """Weights, by node and place, of the cubic through the four nearest nodes, mirrored at the ends."""
    weights = np.zeros((steps + 1, len(places)))
    fraction, below = np.modf(places)
    for k in range(-1, 3):
        lagrange = np.prod([(fraction - j) / (k - j) for j in range(-1, 3) if j != k], axis=0)
        weights[steps - np.abs(steps - np.abs(below.astype(int) + k)), np.arange(len(places))] += lagrange
    return weights


_SPLINE = _spline(_place(MIDDLES), _STEPS)
_IS_FIRST = np.arange(_STEPS + 1) % _STRIDE == 0
_IN_ORDER = np.argsort(np.argsort(~_IS_FIRST, kind="stable"))
_BETWEEN = _spline(np.flatnonzero(~_IS_FIRST) / _STRIDE, _STEPS // _STRIDE).T


def slice_masses(log_likelihood: Floats, shapes: tuple[float, float]) -> Floats:
    """Probabilities by part and slice, which are the last two axes, under a beta prior with these shapes."""
    log_density = log_likelihood + (shapes[0] - 1) * np.log(MIDDLES) + (shapes[1] - 1) * np.log1p(-MIDDLES)
    masses = np.exp(log_density - log_density.max(axis=(-2, -1), keepdims=True)) * np.diff(EDGES)
    return masses / masses.sum(axis=(-2, -1), keepdims=True)


def quantiles(masses: Floats, shares: Floats | list[float]) -> Floats:
    """Base rates below which these shares of the probability lie, for each row of masses."""
    return np.array([np.interp(shares, np.append(0, row), EDGES) for row in np.cumsum(masses, axis=-1)])


@dataclass(frozen=True, eq=False)
class LaplacePosterior:
    """The posteriors of many tables.

    ``modes``, and their ``deviance`` with the prior's penalty, are indexed by table, part and node.
    ``joint`` is the probability of each part and slice, for each table. A part is a component of the prior
    under one version of the table, and the components change fastest. ``roots`` gives, at each mode, a
    square root of the covariance of all parameters but the base rate.
    """

    lower: Floats
    upper: Floats
    roots: Callable[[], Floats]
    recording: Recording
    prior: MixturePrior
    modes: Floats
    deviance: Floats
    joint: Floats
    converged: np.ndarray

    @cached_property
    def masses(self) -> Floats:
        """The probability of each slice of base rates, by table."""
        return self.joint.sum(axis=1)

    @cached_property
    def shares(self) -> Floats:
        """The probability of each version and component of the prior, by table."""
        return self._by_version(self.joint.sum(axis=2))

    @property
    def mixes(self) -> Floats:
        """Where each table's picks without a confidence belong, averaged over the mechanisms."""
        return np.tensordot(self.shares.sum(axis=-1), self.recording.mixes, 1)

    def averaged_with(self, other: Self) -> Self:
        """The same at each base rate, whose own posterior becomes the mean of this one and the other."""
        own = self.joint + _LEAST_MASS
        given_base_rate = own / own.sum(axis=1, keepdims=True)
        joint = given_base_rate * (self.masses + other.masses)[:, None] / 2
        return replace(self, joint=joint, converged=self.converged & other.converged)

    def with_prior(self, shapes: tuple[float, float], log_factor: Floats | float = 0.0) -> Self:
        """Under a beta prior on the base rate in place of the uniform one, times any factor by slice."""
        log_density = np.log(self.joint + _LEAST_MASS) - np.log(np.diff(EDGES))
        return replace(self, joint=slice_masses(log_density + log_factor, shapes))

    def without_last(self, parameters: int) -> Self:
        """The posterior of all but the last few parameters."""
        kept = slice(-parameters)
        return replace(
            self,
            lower=self.lower[kept],
            upper=self.upper[kept],
            roots=lambda: self._roots[..., kept, :],
            modes=self.modes[..., kept],
        )

    def least_deviance(self) -> Floats:
        """The least over all base rates and versions, by table and component of the prior."""
        return self._by_version((self.deviance @ _SPLINE).min(axis=-1)).min(axis=1)

    def _by_version(self, by_part: Floats) -> Floats:
        return by_part.reshape(len(by_part), -1, len(self.prior.weights))

    def mode_at(self, base_rates: Floats, part: Integers | None = None) -> Floats:
        """The best parameters at base rates by table and draw, by default in the likeliest part."""
        part = self.joint.sum(axis=2).argmax(axis=1)[:, None] if part is None else part
        place = _place(base_rates)
        below = np.minimum(place.astype(int), _STEPS - 1)
        low, high = self.modes[self._rows, part, below], self.modes[self._rows, part, below + 1]
        theta = low + (place - below)[..., None] * (high - low)
        theta[..., 0] = base_rates
        return theta

    def draws(self, number: int) -> Floats:
        """Parameters by table and draw, from evenly spaced quantiles of the base rate."""
        base_rates = quantiles(self.masses, (np.arange(number) + 0.5) / number)
        place = _place(base_rates)
        slices = np.minimum(place * _SLICES / _STEPS, _SLICES - 1).astype(int)
        reached = np.cumsum(self.joint[self._rows, :, slices], axis=-1)
        spread_evenly = (np.arange(number) * _GOLDEN + 0.5) % 1
        part = (reached < spread_evenly[:, None] * reached[..., -1:]).sum(axis=-1)
        theta = self.mode_at(base_rates, part)
        roots = self._roots[self._rows, part, np.rint(place).astype(int)]
        theta[..., 1:] += np.einsum("tdij,dj->tdi", roots, _normals(number, roots.shape[-1]))
        return np.clip(theta, self.lower, self.upper)

    @property
    def _rows(self) -> Integers:
        return np.arange(len(self.joint))[:, None]

    @cached_property
    def _roots(self) -> Floats:
        return self.roots()


def root_of_inverse(precision: Floats) -> Floats:
    """R such that RRᵀ is the inverse of each precision."""
    return np.linalg.inv(np.linalg.cholesky(precision)).swapaxes(-1, -2)


@cache
def _normals(number: int, dimensions: int) -> Floats:
    """Fixed normal deviates in opposite pairs, scaled to have exactly the right covariance."""
    half = np.random.default_rng(0).standard_normal((number // 2, dimensions))
    half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
    return np.stack([half, -half], axis=1).reshape(number, dimensions)


def integrate(
    model: CountModel,
    versions: Floats,
    recording: Recording,
    prior: MixturePrior,
) -> LaplacePosterior:
    """Integrate out all but θ[0], the base rate, whose prior is uniform.

    ``versions`` is indexed by table, version and cell. A table has a version, with the same totals, for
    each mechanism of the ``recording``.
    """
    parts = [
        _at_every_node(model, tables, prior.mean, precision)
        for tables in versions.swapaxes(0, 1)
        for precision in prior.precisions
    ]
    fits = Optima(*(np.stack(field, axis=1) for field in zip(*parts, strict=True)))
    joint = joint_masses(
        _part_constants(prior, recording)[:, None] - 0.5 * (fits.value + fits.log_determinant)
    )
    converged = np.asarray(fits.converged.all(axis=(1, 2)))

    def roots() -> Floats:
        precision = information(model, fits.theta, model.totals(versions[:, 0])[:, None, None])
        precision += np.tile(prior.precisions[:, None, 1:, 1:], (len(recording.prior), 1, 1, 1))
        return root_of_inverse(precision)

    return LaplacePosterior(
        model.lower, model.upper, roots, recording, prior, fits.theta, fits.value, joint, converged
    )


def _part_constants(prior: MixturePrior, recording: Recording) -> Floats:
    """Each part's log prior weight, with its normal density's constant."""
    log_constants = np.log(prior.weights) + 0.5 * np.linalg.slogdet(prior.precisions[:, 1:, 1:])[1]
    return np.add.outer(np.log(recording.prior), log_constants).ravel()


def joint_masses(log_marginal: Floats) -> Floats:
    """Probabilities by part and slice, from the log marginal likelihood by part and node."""
    return slice_masses(log_marginal @ _SPLINE, UNIFORM)


def _at_every_node(model: CountModel, tables: Floats, means: Floats, precision: Floats) -> Optima:
    """Fits by table and node. A few nodes come first, and their modes nearly give those of the rest."""

    def fitted(nodes: Floats, starts: Floats) -> list[np.ndarray]:
        starts[..., 0] = nodes
        fits = fit_many(
            model, np.repeat(tables, len(nodes), axis=0), starts.reshape(-1, 1, len(model.names)),
            prior=GaussianPrior(np.repeat(means, len(nodes), axis=0), precision), held=model.names[:1],
            tolerance=1e-3, log_determinant=True,
        )  # fmt: skip
        return [field.reshape(len(tables), len(nodes), *field.shape[1:]) for field in fits]

    first = fitted(NODES[_IS_FIRST], np.repeat(means[:, None], _IS_FIRST.sum(), axis=1))
    rest = fitted(NODES[~_IS_FIRST], _BETWEEN @ first[0])
    return Optima(*(np.concatenate(pair, axis=1)[:, _IN_ORDER] for pair in zip(first, rest, strict=True)))
