"""What a case can rest on: many experiments, one that resembles it, or an audit of police records."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from sdtlab.errors import InputError
from sdtlab.files import PathLike
from sdtlab.inference.clustering import design_effect
from sdtlab.lineups.base_rates.bias import (
    LEAST_BIAS,
    MOST_BIAS,
    criterion_shift,
    suspect_share,
    typical_signal,
)
from sdtlab.lineups.base_rates.calibrated.kernel import MU, criteria_of
from sdtlab.lineups.base_rates.calibration.learning import LEAST_LINEUPS
from sdtlab.lineups.base_rates.prior import LEARNED, EmpiricalPrior
from sdtlab.lineups.base_rates.records import as_responses, as_tables, scale_cuts
from sdtlab.lineups.base_rates.saved_witnesses import SavedWitnesses
from sdtlab.lineups.bins import PAPER_EDGES, PAPER_LABELS, Bins
from sdtlab.lineups.counts import ABSENT, PRESENT, REJECT, Counts, count, count_by_participant, is_repeated
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.dependence.joint import with_misfit
from sdtlab.lineups.dependence.learned import MOST_CORRELATION, SUSPECTS, Dependence
from sdtlab.lineups.dependence.learning import fair_criteria, matching_mu
from sdtlab.lineups.rules.records import GUILTY, INNOCENT
from sdtlab.lineups.unrated import completed
from sdtlab.lineups.weighing.population import Population
from sdtlab.lineups.weighing.witnesses import Scale
from sdtlab.numerics.compiler import Floats
from sdtlab.results import load

USUAL_SCALE = Scale(PAPER_LABELS, PAPER_EDGES)
_JEFFREYS = 0.5
_FEW_WITNESSES = 3
_MU, _SIGMA = 0, 2  # their places in ``EmpiricalPrior.for_bins``
_MOST_MOVED = 0.75  # of the variance of μ that no other parameter shares
_BIASES = np.linspace(LEAST_BIAS, MOST_BIAS, 101)


@dataclass(frozen=True)
class Basis:
    """A population of cases, with its scale of confidence and how many conditions or lineups gave it."""

    kind: Literal["experiments", "experiment", "audit"]
    population: Population
    scale: Scale
    amount: int


def draws_for(witnesses: int) -> int:
    """Many witnesses single out a few of the conditions, so they need more of them."""
    return 2048 if witnesses <= _FEW_WITNESSES else 8192


def from_experiments(
    prior: EmpiricalPrior, dependence: Dependence, draws: int, size: int, scale: Scale = USUAL_SCALE
) -> Basis:
    """The conditions to expect of a new experiment.

    Their spread is known from only a few papers, so the SDs are widened until the 90% limits are those of
    Student's t. Its own tails would let witnesses unlike any real ones decide a rare set of responses. The
    prior has already widened the misfit.

    An experiment with one culprit has that face's effect in its μ. Were a draw to fix the culprit's face
    while innocent faces still varied, enough identifications would point toward one of those. So the effect's
    variance is added to σ², and weights on the draws take as much from the variance of μ. The range does not
    use the weights, since it must hold experiments as they were, each with its culprit.
    """
    bins = len(scale.labels)
    cuts = scale.cuts or (PAPER_EDGES if bins == len(PAPER_LABELS) else tuple(np.arange(1, bins) / bins))
    mean, precisions, _ = prior.for_bins(bins, cuts, misfit=True)
    widening = np.repeat([stdtrit(prior.papers - 1, 0.95) / ndtri(0.95), 1], [len(mean) - bins, bins])
    covariance = np.linalg.inv(precisions[LEARNED]) * np.outer(widening, widening)
    points, correlation = _points_and_correlations(dependence, draws, len(mean))
    deviations = ndtri(points) @ np.linalg.cholesky(covariance).T
    rho = correlation[GUILTY]
    moved = (1 - dependence.share_with_several_crimes) * rho / (1 - rho)  # in units of σ²
    theta = mean + deviations
    theta[:, _SIGMA] += np.log1p(moved) / 2
    weights = _narrowing_mu(deviations, covariance, moved.mean() * np.exp(2 * mean[_SIGMA]))
    population = replace(_population(theta, size, 0.0, correlation), weights=weights)
    return Basis("experiments", population, scale, len(prior.conditions))


def from_audit(
    path: PathLike, prior: EmpiricalPrior, dependence: Dependence, draws: int, size: int | None
) -> Basis:
    """The witnesses of a saved ``base_rate``.

    Its σ_g pools cases whose culprits were seen well and badly. They are taken to differ as much as the
    experiments do, and the witnesses of one case share that part of the variance.
    """
    saved = SavedWitnesses.of(load(path), Path(path).name)
    points, correlation = _points_and_correlations(dependence, draws, len(saved.mean))
    theta = saved.mean + ndtri(points) @ np.linalg.cholesky(saved.covariance).T
    between = np.linalg.inv(prior.for_bins(1, None).precisions[LEARNED])[0, 0]
    unshared = (1 - dependence.share_with_several_crimes * correlation[GUILTY]) / (1 + between)
    correlation[GUILTY] = np.minimum(1 - unshared, MOST_CORRELATION)
    population = _population(theta, size or saved.size, saved.bias, correlation)
    return Basis("audit", population, Scale(saved.labels, saved.cuts), saved.lineups)


def from_experiment(data: LineupData, bins: Bins, dependence: Dependence, draws: int) -> Basis:
    """The witnesses of an experiment whose lineups have one size."""
    counts = count(data, bins)
    if counts.present_and_absent.min() < LEAST_LINEUPS:
        raise InputError(
            f"A case can rest on an experiment with {LEAST_LINEUPS} or more target-present lineups and as "
            "many target-absent ones. For police records, save the result of lineups base-rate and give it "
            "as --audit."
        )
    inflation = design_effect(as_responses(count_by_participant(data, bins))) if is_repeated(data) else 1.0
    population = counted(
        _whole_tables(counts) / inflation,
        int(counts.sizes[0]),
        dependence,
        draws,
        is_designated=any(stratum.designated for stratum in counts.strata),
    )
    cuts = scale_cuts(data, bins)
    scale = USUAL_SCALE if cuts and data.bins is None else Scale(bins.labels, cuts)
    return Basis("experiment", population, scale, int(counts.trials.sum()))


def counted(
    tables: Floats, size: int, dependence: Dependence, draws: int, *, is_designated: bool
) -> Population:
    """One witness's rates are those counted, by suspect and response, with their Jeffreys posterior.

    The max rule only shapes the dependence, and says how a further bias would move the rates.
    """
    points, correlation = _points_and_correlations(dependence, draws, tables.size)
    rates = _drawn_rates(tables, points, None if is_designated else size)
    guilty, innocent = rates.mean(axis=1)
    criteria = fair_criteria(size, innocent)
    bias = _matching_bias(size, criteria[0], innocent) if is_designated else 0.0
    criteria += criterion_shift(size, np.array([bias]))
    mu = np.tile([[matching_mu(size, criteria, guilty)], [bias]], draws)
    return Population(size, bias, np.tile(criteria, (draws, 1)), mu, np.ones_like(mu), correlation).corrected(
        lambda _: rates
    )


def _narrowing_mu(deviations: Floats, covariance: Floats, variance: float) -> Floats:
    """Importance weights that take so much ``variance`` from μ, and leave the other parameters alone."""
    precision = np.linalg.inv(covariance)[_MU]
    z = deviations @ precision / np.sqrt(precision[_MU])
    share = min(variance * precision[_MU], _MOST_MOVED)
    weights = np.exp(-0.5 * z**2 * share / (1 - share))
    return weights / weights.mean()


def _population(theta: Floats, size: int, bias: float, correlation: Floats) -> Population:
    """From draws as in ``EmpiricalPrior.for_bins``, whose normal tails reach past two limits.

    No culprit is less familiar than an innocent suspect, on average or at any criterion. And a culprit can
    only draw picks away from the fillers, so misfit never makes those commoner than with an innocent suspect.
    """
    bins = (theta.shape[1] - 3) // 2
    mu, innocent_mu, log_sigma = theta[:, :3].T
    mu = np.maximum(mu, innocent_mu)
    criteria = criteria_of(np.pad(theta, [(0, 0), (MU, 0)]), bins, float(typical_signal(size)))
    least_sigma = (criteria[:, -1] - mu) / np.maximum(criteria[:, -1] - innocent_mu, 1)

    def correction(rates: Floats) -> Floats:
        corrected = rates.copy(order="K")
        guilty = with_misfit(rates[GUILTY], theta[:, -bins:])
        excess = np.maximum(guilty[:, bins:-1] - rates[INNOCENT, :, bins:-1], 0)
        guilty[:, bins:-1] -= excess
        guilty[:, -1] += excess.sum(axis=1)
        corrected[GUILTY] = guilty
        return corrected

    return Population(
        size=size,
        bias=bias,
        criteria=criteria,
        mu=np.array([mu, innocent_mu]),
        sigma=np.array([np.maximum(np.exp(log_sigma), least_sigma), np.ones_like(mu)]),
        correlation=correlation,
    ).corrected(correction)


def _whole_tables(counts: Counts) -> Floats:
    """By suspect and response, with picks that lack a confidence shared out as the others are."""
    cells = completed(counts.with_innocent_suspects().cells[:, [PRESENT, ABSENT]].sum(axis=0))
    if cells[:, :REJECT, -1].any():
        raise InputError(
            "Some kind of pick in the experiment never has a confidence, so its rates cannot be counted by "
            "confidence. Check --confidence, or use the experiment without that column.",
            "confidence",
        )
    return as_tables(cells)


def _drawn_rates(tables: Floats, points: Floats, fair_size: int | None) -> Floats:
    """Dirichlet draws. With no designated innocent suspect, 1/n of the picks at each level are of one."""
    weights = gammaincinv(tables.ravel() + _JEFFREYS, points).reshape(len(points), *tables.shape)
    if fair_size is not None:
        bins = tables.shape[1] // 2
        picks = tables[INNOCENT, :-1].reshape(2, bins).sum(axis=0)
        drawn = gammaincinv(picks + _JEFFREYS, points[:, -bins - 1 : -1])
        weights[:, INNOCENT, :-1] = np.hstack([drawn, drawn * (fair_size - 1)]) / fair_size
    return (weights / weights.sum(axis=-1, keepdims=True)).swapaxes(0, 1)


def _matching_bias(size: int, fair_criterion: float, innocent: Floats) -> float:
    shares = suspect_share(_BIASES, size, fair_criterion + criterion_shift(size, _BIASES))
    return float(np.interp(innocent[: len(innocent) // 2].sum() / innocent[:-1].sum(), shares, _BIASES))


def _points_and_correlations(dependence: Dependence, draws: int, dimensions: int) -> tuple[Floats, Floats]:
    """Points in the unit cube, and with each a correlation for a guilty and for an innocent suspect.

    A culprit has a face as anybody does, and a view besides, so witnesses share no less of a culprit.
    """
    points = _even_points(draws, dimensions + 1)
    guilty, innocent = (dependence.quantiles(suspect, points[:, 0]) for suspect in SUSPECTS)
    return points[:, 1:], np.array([np.maximum(guilty, innocent), innocent])


@cache
def _even_points(draws: int, dimensions: int) -> Floats:
    """Sobol's points, which cover the cube more evenly than random ones, scrambled in one fixed way.

    They are in the order of the correlations, so that neighbours need like grids of the suspect's effect.
    """
    from scipy.stats import qmc  # slow to import

    points = qmc.Sobol(dimensions, seed=0).random(draws)
    return points[points[:, 0].argsort()]
