"""Maximum likelihood for a design, with the random effects integrated out by Laplace's approximation."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sdtlab import progress
from sdtlab.errors import FitError
from sdtlab.inference.bayes.curvature import Curvature, Expansion
from sdtlab.inference.bayes.precondition import group_information, step_effects, whiten_at_mode
from sdtlab.inference.bayes.target import Target
from sdtlab.inference.fit.laplace_gradient import LaplaceGradient
from sdtlab.inference.fit.terms import NullFit
from sdtlab.numerics.compiler import Floats

_DRAWS = 4000
_LEAST_INFORMATION = 0.25  # in a parameter's units; below it the likelihood is as good as flat
_GRADIENT_TOLERANCE = 0.01  # in standard errors
_MOST_STEPS = 100
# With few people, a trial step can reach SDs too extreme to evaluate. SuperLU then raises RuntimeError.
_OVERSHOT = (FitError, np.linalg.LinAlgError, RuntimeError)


@dataclass(frozen=True)
class LaplaceFit:
    """The first row of ``values`` is the maximum, and the rest are draws from a t approximation.

    A group parameter is ``unidentified`` when it ran to the end of its range or the data say next to
    nothing of it. The draws hold it still. ``without`` refits with some weighted sums of the values at zero.
    """

    values: Floats
    log_likelihood: float
    converged: bool
    unidentified: np.ndarray
    without: Callable[[Floats], NullFit]


class _Marginal:
    """The log marginal likelihood of the group parameters, in coordinates that whiten them."""

    def __init__(self, target: Target) -> None:
        self.target, self.curvature = target, Curvature(target)
        self.solver = self.curvature.expand(target.values(np.zeros(target.size)), convex=True).solver
        self.gradient = LaplaceGradient(self.curvature)

    def at(self, position: Floats) -> tuple[Expansion, Floats]:
        """The expansion about the effects' mode, and the values with the effects there."""
        curvature = self.curvature
        values = self.target.values(np.r_[position, np.zeros(self.target.size - len(position))])
        # The last curvature is nearly right, and saves working out a new one for the first steps.
        prior = curvature.prior_precision(values)
        log_density, score = curvature.log_density_and_score(values, prior)
        for _ in range(4):
            moved = values.copy()
            moved[curvature.effects] += self.solver.solve(score)
            new_log_density, score = curvature.log_density_and_score(moved, prior)
            if not new_log_density > log_density:
                break
            values, log_density = moved, new_log_density
        for _ in range(50):
            expansion = curvature.expand(values, convex=False)
            if not expansion.curves_down():
                expansion = curvature.expand(values, convex=True)
            if expansion.score @ expansion.solver.solve(expansion.score) < 1e-9:
                break
            values = curvature.climb(values, expansion)[0]
        self.solver = expansion.solver
        return expansion, values

    def climb(self, origin: Floats, directions: Floats) -> Any:
        """SciPy's search for the maximum, along the rows of ``directions``."""
        from scipy.optimize import minimize

        def loss_and_gradient(distances: Floats) -> tuple[float, Floats]:
            position = origin + distances @ directions
            step = next(steps)
            progress.advance("Maximising the likelihood", min(step, _MOST_STEPS - 1), _MOST_STEPS)
            try:
                expansion, values = self.at(position)
                return -expansion.log_marginal(), -directions @ self.gradient.at(position, values, expansion)
            except _OVERSHOT:
                if not step:
                    raise
                return np.inf, np.zeros(len(directions))

        steps = itertools.count()
        options = {"gtol": _GRADIENT_TOLERANCE, "maxiter": _MOST_STEPS}
        return minimize(
            loss_and_gradient, np.zeros(len(directions)), jac=True, method="BFGS", options=options
        )

    def without(self, optimum: Any, weights: Floats) -> NullFit:
        """The best fit in which each row of ``weights`` gives the values a sum of zero."""
        size = len(optimum.x)
        points = np.vstack([optimum.x, optimum.x + np.eye(size)])
        sums = self.target.values(np.pad(points, ((0, 0), (0, self.target.size - size)))) @ weights.T
        slopes = (sums[1:] - sums[0]).T
        origin = optimum.x - np.linalg.pinv(slopes) @ sums[0]
        directions = np.linalg.svd(slopes)[2][len(weights) :]
        null = self.climb(origin, directions)
        values = self.at(origin + null.x @ directions)[1]
        return NullFit(2 * (null.fun - optimum.fun), values, _is_flat(optimum) and _is_flat(null))


def _is_flat(optimum: Any) -> bool:
    return bool(np.abs(optimum.jac).max() < 10 * _GRADIENT_TOLERANCE)


def maximise(target: Target, seed: int | list[int]) -> LaplaceFit:
    """Fit a target that has random effects. Its priors only guide the start of the search."""
    marginal = _Marginal(whiten_at_mode(target))
    groups, preconditioner = target.groups, marginal.target.preconditioner
    optimum = marginal.climb(np.zeros(groups), np.eye(groups))
    values = marginal.at(optimum.x)[1]

    centre = preconditioner.centre + np.r_[preconditioner.mixing @ optimum.x, np.zeros(target.size - groups)]
    flat = replace(marginal.target, priors=tuple(replace(prior, family="flat") for prior in target.priors))
    flat = step_effects(flat.preconditioned(centre=centre), marginal.curvature, values)[0]
    information = group_information(flat)[1]
    unidentified = _unidentified(information)
    root = np.zeros((groups, groups))
    root[np.ix_(~unidentified, ~unidentified)] = np.linalg.cholesky(
        np.linalg.inv(information[np.ix_(~unidentified, ~unidentified)])
    )
    rng = np.random.default_rng(seed)
    half = rng.standard_normal((_DRAWS // 2, target.size))
    # The SDs come from few levels and are biased low. For one grouping's mean this gives the t interval.
    levels = target.blocks.levels.min()
    half[:, :groups] *= np.sqrt(levels / rng.chisquare(levels - 1, (len(half), 1)))
    positions = np.vstack([np.zeros(target.size), half, -half])
    draws = flat.preconditioned(mixing=target.units[:, None] * root).values(positions)
    return LaplaceFit(
        draws, -float(optimum.fun), _is_flat(optimum), unidentified, partial(marginal.without, optimum)
    )


def _unidentified(information: Floats) -> np.ndarray:
    """Set aside the parameter most involved in the flattest direction, until no direction is flat."""
    unidentified = np.zeros(len(information), dtype=bool)
    while not unidentified.all():
        sizes, directions = np.linalg.eigh(information[np.ix_(~unidentified, ~unidentified)])
        if sizes[0] > _LEAST_INFORMATION:
            break
        unidentified[np.flatnonzero(~unidentified)[np.abs(directions[:, 0]).argmax()]] = True
    return unidentified
