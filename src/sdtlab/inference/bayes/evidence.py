"""How well a model predicts its data: the marginal likelihood, and leave-one-out cross-validation."""

from typing import NamedTuple

import numpy as np

from sdtlab import progress
from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.inference.bayes.pointwise import cell_log_likelihood
from sdtlab.inference.bayes.precondition import whiten_by_draws
from sdtlab.inference.bayes.sampling import Posterior
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import LOG_ROOT_TWO_PI

_LOO_DRAWS = 1000
_CELLS_AT_ONCE = 500
_NUMBERS_AT_ONCE = 2_000_000
_MOST_NUMBERS_FOR_THE_PROPOSAL = 8_000_000


class Evidence(NamedTuple):
    """The log marginal likelihood, and its Monte Carlo standard error."""

    log: float
    error: float


def bridge(posterior: Posterior, seed: int | list[int]) -> Evidence:
    """Optimal bridge sampling (Meng and Wong 1996), with the error of Frühwirth-Schnatter (2004).

    The first quarter of each chain fits the normal proposal, and only the rest enter the estimate.
    """
    chains, length, size = posterior.positions.shape
    fitting, kept = np.split(posterior.positions, [length // 4], axis=1)
    fitting = (
        fitting[:, :: fitting.size // _MOST_NUMBERS_FOR_THE_PROPOSAL + 1].reshape(-1, size).astype(float)
    )
    target, moved = whiten_by_draws(posterior.target, fitting, kept.reshape(-1, size))
    parts = np.array_split(moved, moved.size // _NUMBERS_AT_ONCE + 1)
    rng = np.random.default_rng(seed)

    def log_ratio(positions: Floats) -> Floats:
        log_proposal = -0.5 * np.einsum("ij,ij->i", positions, positions) - size * LOG_ROOT_TWO_PI
        log_density = np.nan_to_num(target.evaluate(positions).log_density, nan=-np.inf, neginf=-np.inf)
        return log_density + target.log_jacobian() - log_proposal

    at_posterior = np.concatenate([log_ratio(part) for part in parts])
    at_proposal = np.concatenate([log_ratio(rng.standard_normal(part.shape)) for part in parts])
    estimate = float(np.median(at_posterior))
    for _ in range(1000):
        above = np.exp(-np.logaddexp(0, estimate - at_proposal))
        below = np.exp(-np.logaddexp(0, at_posterior - estimate))
        estimate += (change := np.log(max(above.mean(), 1e-300) / below.mean()))
        if abs(change) < 1e-9:
            break
    effective = min(rhat_and_ess(below.reshape(chains, -1, 1))[1][0], len(below))
    variance = (
        above.var() / max(above.mean() ** 2, 1e-300) / len(above)
        + below.var() / below.mean() ** 2 / effective
    )
    return Evidence(estimate, float(np.sqrt(variance)))


def leave_one_out(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    """For one trial of each row of the data: its PSIS-LOO log score, Pareto k and effective parameters."""
    from arviz_stats.base import array_stats

    target = posterior.target
    rows = posterior.positions.reshape(1, -1, target.size)
    log_p = cell_log_likelihood(target, rows, stride=max(rows.shape[1] // _LOO_DRAWS, 1))[0].T
    by_cell = []
    for first in range(0, len(log_p), _CELLS_AT_ONCE):
        some = log_p[first : first + _CELLS_AT_ONCE].astype(float)
        # A cell that no free parameter moves has no tail to smooth, and nothing to leave out.
        own = np.outer([1, 0, 0], some.mean(axis=1))
        moves = np.ptp(some, axis=1) > 1e-4
        if moves.any():
            own[:, moves] = array_stats.loo(some[moves, None, :])
        by_cell.append(own)
        progress.advance("Cross-validating", min(first + _CELLS_AT_ONCE, len(log_p)), len(log_p))
    score, pareto_k, parameters = np.concatenate(by_cell, axis=1)[:, target.likelihood.cell_of_row]
    return score, pareto_k, parameters
