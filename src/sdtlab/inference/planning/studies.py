"""Simulated studies of two conditions, analysed as a hierarchical fit would be, in a normal approximation.

Each member's trials are replaced by normal estimates of their parameters (``information.py``). A study is
then the mean of those estimates and their scatter, which are drawn directly, so its cost does not grow with
its size. It is analysed under the design's own terms and priors: the scatter gives the posterior of how
members differ (``scatter.py``), and given that, the posterior of the means is normal.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from sdtlab import progress
from sdtlab.inference.fit.model import Model
from sdtlab.inference.planning.information import Layout, Truth, covariance, error_covariance, item_covariance
from sdtlab.inference.planning.scatter import CovarianceModel
from sdtlab.inference.priors import Prior, apply_link, normal
from sdtlab.numerics.compiler import Floats, Integers

STUDIES_AT_ONCE = 50
_DIFFERENCE_STEP = 1e-5
_MEMBERS = 4000  # simulated for their information, over all the draws
_FEWEST_MEMBERS = 32  # for each draw
_DRAWS_AT_ONCE = 20
_PROBES = 100


def true_differences(model: Model, truth: Truth, measure: str) -> Floats:
    """By draw, the second condition's quantity less the first's."""
    items = truth.items.transpose(2, 1, 3, 0) if truth.items.size else None
    first, second = model.readout.quantities(truth.eta.T, items)[measure]
    return second - first


@dataclass(frozen=True)
class HierarchicalStudies:
    """Vectors hold the free rows of eta in one condition and then the other. All but the priors and the
    covariance model are by draw of the truth, and each study takes one draw at random.

    The analysis is given the covariance of the items, and of members in the rows that are not ``sampled``,
    such as the shapes of thresholds. Those are measured well, or say little about a difference.
    """

    rows: Integers
    eta: Floats
    difference: Floats
    gradient: Floats  # of the difference
    total: Floats  # the covariance of one member's estimates
    of_items: Floats  # the covariance that the sample of items adds to the means
    sampled: Integers
    sampled_members: Floats  # the true Σ of those rows
    covariance_model: CovarianceModel
    prior_mean: Floats
    prior_covariance: Floats

    @classmethod
    def of(cls, model: Model, truth: Truth, measure: str, layout: Layout, rng: np.random.Generator) -> Self:
        """``model`` has the planned design, without items."""
        design = model.design
        cases = np.asarray(design.cases.condition_cases)
        free = [effect for effect in design.fixed_effects if design.index[effect.name] < len(design.free)]
        rows = np.unique([effect.part.row for effect in free])
        values = np.zeros((len(free), design.size + len(design.fixed)))
        values[np.arange(len(free)), [design.index[effect.name] for effect in free]] = 1
        columns = design.eta(values, cases)[rows].swapaxes(0, 1).reshape(-1, len(free))
        priors = [design.free[design.index[effect.name]].prior for effect in free]
        means, sds = np.array([_moments(prior, rng) for prior in priors]).T

        is_sampled = np.array([not design.parameters[row].family for row in rows])
        shares_members = any(effect.column.effect for block in design.blocks for effect in block.effects)
        meets = np.ones((2, 2)) if shares_members else np.eye(2)
        together = np.kron(meets, np.ones((is_sampled.sum(),) * 2)).astype(float)
        return cls(
            rows=rows,
            eta=truth.eta[:, :, rows].reshape(len(truth.eta), -1),
            difference=true_differences(model, truth, measure),
            gradient=_gradient(model, truth, measure, rows),
            total=_errors(model, truth, rows, layout.trials, rng) + covariance(truth.members, rows),
            of_items=item_covariance(model.family, truth, rows, layout),
            sampled=np.flatnonzero(np.tile(is_sampled, 2)),
            sampled_members=covariance(truth.members, rows[is_sampled]),
            covariance_model=CovarianceModel.of(design, cases, rows[is_sampled], together),
            prior_mean=columns @ means,
            prior_covariance=columns * sds**2 @ columns.T,
        )

    def nonlinearity(
        self, model: Model, truth: Truth, trials: Integers, members: int, rng: np.random.Generator
    ) -> float:
        """How much the difference's standard error changes over the posterior, as the RMS of its log ratio.

        The approximation takes it as constant, which it is not where the trials say little of a parameter.
        """
        draws = rng.integers(len(self.eta), size=_PROBES)
        moved = Truth(*(own[draws] for own in truth))
        of_items = self.of_items[draws]
        gradient = self.gradient[draws]

        def posterior(total: Floats) -> tuple[Floats, Floats]:
            of_means = total / members + of_items
            covariances = self.prior_covariance @ np.linalg.solve(self.prior_covariance + of_means, of_means)
            return covariances, np.einsum("di,dij,dj->d", gradient, covariances, gradient)

        covariances, before = posterior(self.total[draws])
        sizes, directions = np.linalg.eigh(covariances)
        steps = np.einsum("dij,dj->di", directions, np.sqrt(np.abs(sizes)) * rng.standard_normal(sizes.shape))
        moved.eta[:, :, self.rows] += steps.reshape(_PROBES, 2, -1)
        errors = error_covariance(model.family, moved, self.rows, trials, 2 * _FEWEST_MEMBERS, rng)
        after = posterior(errors + covariance(moved.members, self.rows))[1]
        return float(np.sqrt(np.mean((np.log(after / before) / 2) ** 2)))

    def simulate(self, members: int, studies: int, rng: np.random.Generator) -> Floats:
        """Each study's posterior chance of a difference above 0. ``members`` are in each condition."""
        return np.array(
            [self._study(draw, members, rng) for draw in rng.integers(len(self.eta), size=studies)]
        )

    def _study(self, draw: int, members: int, rng: np.random.Generator) -> float:
        eta, total, gradient = self.eta[draw], self.total[draw], self.gradient[draw]
        sampled = np.ix_(self.sampled, self.sampled)
        of_means = total / members + self.of_items[draw]
        means = eta + np.linalg.cholesky(of_means) @ rng.standard_normal(len(eta))

        # Given the other rows' estimates, those of the sampled rows vary less.
        conditional = np.linalg.inv(np.linalg.inv(total)[sampled])
        root = np.linalg.cholesky(conditional) @ _wishart_root(len(conditional), members - 1, rng)
        true = self.sampled_members[draw]
        covariances = self.covariance_model.sample(conditional - true, root, members - 1, rng)

        typical = covariances.mean(axis=0)
        of_means[sampled] += (typical - true) / members
        weights = np.linalg.solve(self.prior_covariance + of_means, self.prior_covariance @ gradient)
        estimate = (
            self.difference[draw] + gradient @ (self.prior_mean - eta) + weights @ (means - self.prior_mean)
        )
        # The weights hardly change from one draw of Σ to the next, so they are held.
        own = weights[self.sampled]
        variances = weights @ of_means @ gradient + (covariances - typical) @ own @ own / members
        return float(special.ndtr(estimate / np.sqrt(variances)).mean())


def _moments(prior: Prior, rng: np.random.Generator) -> tuple[float, float]:
    """The mean and SD, on the linear scale."""
    if prior == normal(prior.first, prior.second):
        return prior.first, prior.second
    values = apply_link(prior.link, prior.draw(rng, 10_000))
    return values.mean(), values.std()


def _errors(model: Model, truth: Truth, rows: Integers, trials: Integers, rng: np.random.Generator) -> Floats:
    draws = len(truth.eta)
    members = max(_MEMBERS // draws // 2 * 2, _FEWEST_MEMBERS)
    errors = []
    for first in range(0, draws, _DRAWS_AT_ONCE):
        some = truth.at(slice(first, first + _DRAWS_AT_ONCE))
        errors.append(error_covariance(model.family, some, rows, trials, members, rng))
        progress.advance("Weighing the trials", first + len(some.eta), draws)
    return np.concatenate(errors)


def _gradient(model: Model, truth: Truth, measure: str, rows: Integers) -> Floats:
    gradient = np.empty((len(truth.eta), 2, len(rows)))
    difference = true_differences(model, truth, measure)
    for condition, place in np.ndindex(2, len(rows)):
        eta = truth.eta.copy()
        eta[:, condition, rows[place]] += _DIFFERENCE_STEP
        nudged = true_differences(model, truth._replace(eta=eta), measure)
        gradient[:, condition, place] = (nudged - difference) / _DIFFERENCE_STEP
    return gradient.reshape(len(gradient), -1)


def _wishart_root(size: int, df: int, rng: np.random.Generator) -> Floats:
    """A lower triangular root of the scatter of ``df`` standard normal vectors (Bartlett's decomposition)."""
    root = np.tril(rng.standard_normal((size, size)), -1)
    root[np.diag_indices(size)] = np.sqrt(rng.chisquare(np.maximum(df - np.arange(size), 1)))
    root[:, df:] = 0
    return root
