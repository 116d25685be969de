"""The normal approximation to the random effects, given the group parameters."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from sdtlab.errors import FitError
from sdtlab.inference.bayes.density import DesignMatrix
from sdtlab.inference.bayes.factors import Factors, factorise
from sdtlab.inference.bayes.target import Target
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.numerics.covariance import covariance_factor

NO_PROBABILITY = "The model gives these data no probability. Check any fixed values and priors."
STEP_SHARES = np.array([1, 0.5, 0.2, 0.05, 0.01, 0])
_LONGEST_STEP = 1.0  # in eta
_DIFFERENCE_STEP = 1e-6


class Expansion(NamedTuple):
    """The log of likelihood times the effects' prior, to second order around some values."""

    log_density: float
    score: Floats  # by the effects
    prior: Any  # sparse precision of the effects
    own: Floats  # each level's information, in the order of the blocks' entries
    cross: Floats  # information between the effects and each fixed effect
    solver: Factors  # of the precision of all the effects together

    def log_marginal(self) -> float:
        """Laplace's approximation to the likelihood with the effects integrated out, if at their mode."""
        log_ratio = factorise(self.prior).log_determinant - self.solver.log_determinant
        return self.log_density + 0.5 * log_ratio

    def curves_down(self) -> bool:
        """Whether the expansion has a maximum."""
        return bool((self.solver.pivots > 0).all())


def _sparse(matrix: DesignMatrix, shape: tuple[int, int]) -> Any:
    units = matrix.fixed_covariate.shape[1]
    rows = np.r_[matrix.fixed_parameter, matrix.random_parameter][:, None] * units + np.arange(units)
    columns = np.vstack([np.repeat(matrix.fixed_value[:, None], units, 1), matrix.random_value])
    covariates = np.vstack([matrix.fixed_covariate, matrix.random_covariate])
    return sparse.csr_array((covariates.ravel(), (rows.ravel(), columns.ravel())), shape=shape)


class Curvature:
    """Second-order expansions of one target. Building it does the work that they share."""

    def __init__(self, target: Target) -> None:
        self.target, self.cells = target, target.likelihood.private_cells()
        self.effects = slice(target.groups, target.size)
        parameters, units = target.eta_shape
        self.shifts = self.cells.shifts.shape[1]
        # Here eta is flat, and any shifts come after it.
        width = target.size + len(target.constants)
        parts = (target.matrix, (parameters * units, width)), (target.shift_matrix, (self.shifts, width))
        self.design = sparse.vstack([_sparse(*part) for part in parts], format="csr")
        self.effects_design = self.design[:, self.effects].T.tocsr()
        self.active = np.arange(parameters) if self.shifts else np.unique(target.matrix.random_parameter)
        self.unit_of_entry = np.r_[np.tile(np.arange(units), parameters), self.cells.unit[: self.shifts]]
        self.by_unit = np.argsort(self.unit_of_entry, kind="stable")
        is_active = np.isin(np.arange(parameters), self.active)
        self.row_starts = np.r_[0, np.cumsum(np.outer(is_active, np.bincount(self.unit_of_entry)))]
        # Where each level's q by q entries lie in a matrix over all the effects.
        self.places = [self._places(block) for block in range(len(target.blocks.start))]
        # The levels of a block of local effects are linked, through the people whom they belong to.
        unlinked = [
            rows[:, :, 0]
            for (rows, _), is_local in zip(self.places, target.local, strict=True)
            if not is_local
        ]
        self.largest = max(unlinked, key=np.size, default=None)
        self.entries = tuple(np.concatenate([p[axis].ravel() for p in self.places]) for axis in (0, 1))

    def _places(self, block: int) -> tuple[Integers, ...]:
        blocks = self.target.blocks
        q, levels = blocks.width[block], blocks.levels[block]
        index = blocks.start[block] - self.target.groups + np.arange(q * levels).reshape(q, levels).T
        return np.broadcast_arrays(index[:, :, None], index[:, None, :])

    def block_diagonal(self, entries: Floats) -> Any:
        return sparse.csr_array((entries, self.entries), shape=(self.effects_design.shape[0],) * 2)

    def by_block(self, entries: Floats) -> list[Floats]:
        """The entries as one array of level by q by q for each block."""
        parts = np.split(entries, np.cumsum([rows.size for rows, _ in self.places])[:-1])
        return [part.reshape(rows.shape) for part, (rows, _) in zip(parts, self.places, strict=True)]

    def precisions(self, values: Floats) -> list[Floats]:
        """The prior precision of one level's effects, in each block."""
        precisions = []
        for q, covariance_index in zip(
            self.target.blocks.width, self.target.blocks.covariance_index, strict=True
        ):
            factor = np.zeros((q, q))
            covariance_factor(values, covariance_index, q, factor)
            inverse = np.linalg.inv(factor)
            precisions.append(inverse.T @ inverse)
        return precisions

    def prior_precision(self, values: Floats) -> Any:
        pairs = zip(self.precisions(values), self.target.blocks.levels, strict=True)
        return self.block_diagonal(np.concatenate([np.tile(own.ravel(), levels) for own, levels in pairs]))

    def likelihood(self, eta: Floats) -> tuple[float, Floats]:
        """Its logarithm and that one's gradient, at a flat eta."""
        d_eta = np.empty(self.target.eta_shape)
        self.cells.shifts[0] = eta[d_eta.size :]
        total = self.target.likelihood.kernel(eta[: d_eta.size].reshape(d_eta.shape), self.cells, d_eta)
        return total, np.r_[d_eta.ravel(), self.cells.shifts[1]]

    def log_density_and_score(self, values: Floats, prior: Any) -> tuple[float, Floats]:
        log_likelihood, d_eta = self.likelihood(self.design @ values)
        d_prior = prior @ values[self.effects]
        return log_likelihood - 0.5 * values[self.effects] @ d_prior, self.effects_design @ d_eta - d_prior

    def _information(self, values: Floats) -> Any:
        """Observed information between the effects and every value. Units are independent given eta,
        so one nudge to a whole row of eta gives that row's second derivatives for them all."""
        eta = self.design @ values
        d_eta = self.likelihood(eta)[1]
        parameters, units = self.target.eta_shape
        size = parameters * units

        def by(entries: slice) -> Floats:
            nudged = eta.copy()
            nudged[entries] += _DIFFERENCE_STEP
            return (d_eta - self.likelihood(nudged)[1]) / _DIFFERENCE_STEP

        rows = [by(slice(row * units, (row + 1) * units))[self.by_unit] for row in self.active]
        columns = np.tile(self.by_unit, len(self.active))
        of_eta = sparse.csr_array((np.ravel(rows), columns, self.row_starts), shape=(size, len(eta)))
        if self.shifts:
            own = sparse.diags_array(by(slice(size, None))[size:], format="csr")
            of_eta = sparse.vstack([of_eta, sparse.hstack([of_eta[:, size:].T.tocsr(), own])], format="csr")
        return self.effects_design @ of_eta @ self.design

    def climb(self, values: Floats, expansion: Expansion) -> tuple[Floats, float]:
        """The values after a Newton step in the effects, shortened until it gains, and that gain."""
        step, moved = expansion.solver.solve(expansion.score), values.copy()
        # Far from the mode, a full step can land where the observed cells have no probability.
        step *= np.sign(step @ expansion.score) / max(
            1, np.abs(step @ self.effects_design).max() / _LONGEST_STEP
        )
        for share in STEP_SHARES:
            moved[self.effects] = values[self.effects] + share * step
            if (gain := self.log_density_and_score(moved, expansion.prior)[0] - expansion.log_density) >= 0:
                break
        return moved, gain

    def expand(self, values: Floats, *, convex: bool) -> Expansion:
        """With ``convex``, a level's information is raised where the likelihood curves the wrong way."""
        information, prior = self._information(values), self.prior_precision(values)
        if not np.isfinite(information.data).all():
            raise FitError(NO_PROBABILITY)
        among_effects = information[:, self.effects]
        among_effects.sort_indices()
        own = observed = among_effects[self.entries]
        if convex:
            own = np.concatenate([_without_negative(part).ravel() for part in self.by_block(observed)])
        solver = factorise(among_effects + self.block_diagonal(own - observed) + prior, self.largest)
        cross = information[:, self.target.coefficients].toarray()
        return Expansion(*self.log_density_and_score(values, prior), prior, own, cross, solver)


def _without_negative(matrices: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(matrices)
    return directions * np.maximum(sizes, 0)[:, None, :] @ directions.transpose(0, 2, 1)
