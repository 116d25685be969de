"""How well a model predicts its data: the marginal likelihood, and leave-one-out cross-validation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sdtlab import progress
from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.inference.bayes.importance import smoothed
from sdtlab.inference.bayes.pointwise import cell_log_likelihood
from sdtlab.inference.bayes.precondition import whiten_by_draws
from sdtlab.inference.bayes.sampling import Posterior
from sdtlab.inference.parallel import share_out
from sdtlab.inference.priors import Prior, undo_link
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import LOG_ROOT_TWO_PI

_LOO_DRAWS = 1000
_MOST_K, _MOST_ERROR = 0.6, 0.1  # for reweighted draws to stand in for new ones
_CELLS_AT_ONCE = 100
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

    def log_ratio(positions: Floats, log_density: Floats) -> Floats:
        log_proposal = -0.5 * np.einsum("ij,ij->i", positions, positions) - size * LOG_ROOT_TWO_PI
        return np.nan_to_num(log_density, nan=-np.inf, neginf=-np.inf) + target.log_jacobian() - log_proposal

    at_posterior = log_ratio(moved, posterior.statistics["lp"][:, length // 4 :].ravel())

    def at_proposals(part: Floats) -> Floats:
        proposed = rng.standard_normal(part.shape)
        return log_ratio(proposed, target.evaluate(proposed).log_density)

    at_proposal = np.concatenate(share_out(at_proposals, parts, 1, "Bridge sampling"))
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


def under_other_priors(evidence: Evidence, posterior: Posterior, priors: Sequence[Prior]) -> Evidence | None:
    """The marginal likelihood if the group parameters had these priors, or None if the draws cannot tell.

    It changes by the posterior mean of the ratio of the two priors.
    """
    log_weights = np.zeros(posterior.values.shape[:2])
    for place, (old, new) in enumerate(zip(posterior.target.priors, priors, strict=True)):
        if old != new:
            values = undo_link(old.link, posterior.values[..., place])
            log_weights += new.normal_log_density(values) - old.normal_log_density(values)
    (rising,), (pareto_k,) = smoothed(np.sort(log_weights.reshape(1, -1)))
    weights = np.exp(log_weights - rising[-1])
    if not np.ptp(weights):
        return evidence._replace(log=evidence.log + float(rising[-1]))
    effective = min(rhat_and_ess(weights[..., None])[1][0], weights.size)
    error = weights.std() / weights.mean() / np.sqrt(effective)
    if not (pareto_k < _MOST_K and error < _MOST_ERROR):
        return None
    return Evidence(evidence.log + float(_log_mean_exp(rising)), float(np.hypot(evidence.error, error)))


def _log_mean_exp(values: Floats) -> Floats:
    greatest = values.max(axis=-1)
    return greatest + np.log(np.exp(values - greatest[..., None]).mean(axis=-1))


def leave_one_out(posterior: Posterior) -> tuple[Floats, Floats, Floats]:
    """For one trial of each row of the data: its PSIS-LOO log score, Pareto k and effective parameters."""
    target = posterior.target
    rows = posterior.positions.reshape(1, -1, target.size)
    log_p = cell_log_likelihood(target, rows, stride=max(rows.shape[1] // _LOO_DRAWS, 1))[0].T
    by_cell = []
    for first in range(0, len(log_p), _CELLS_AT_ONCE):
        some = -np.sort(-log_p[first : first + _CELLS_AT_ONCE]).astype(float)
        log_weights, pareto_k = smoothed(-some)
        score = _log_mean_exp(log_weights + some) - _log_mean_exp(log_weights)
        # A cell that no free parameter moves has no tail but rounding error.
        pareto_k[some[:, 0] - some[:, -1] < 1e-4] = 0
        by_cell.append([score, pareto_k, _log_mean_exp(some) - score])
        progress.advance("Cross-validating", min(first + _CELLS_AT_ONCE, len(log_p)), len(log_p))
    score, pareto_k, parameters = np.concatenate(by_cell, axis=1)[:, target.likelihood.cell_of_row]
    return score, pareto_k, parameters
