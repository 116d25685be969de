"""What laboratory experiments say about witnesses, as a prior for the calibrated base rate."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.files import PathLike
from sdtlab.lineups.base_rates.bias import typical_signal
from sdtlab.lineups.bins import PAPER_EDGES
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Result, load

SHIPPED = Path(__file__).with_name("laboratory.json")
LEAST_PAPERS = 3
_LEAST_SIZE = 5
# Each condition's criteria are kept at these shares of its confidence scale, so that any bins can be served.
KNOTS = np.array([0, *np.arange(0.05, 1, 0.1)])
CRITERION_COLUMNS = [f"criterion_{k + 1}" for k in range(len(KNOTS))]
# In the fits with misfit: the target-present filler picks above each criterion, as made and as expected.
FILLER_COLUMNS = {kind: [f"{kind}_{k + 1}" for k in range(len(KNOTS))] for kind in ("observed", "expected")}
# The kinds of data on which accuracy is measured, and the level of the intervals that are scored.
FAIR = "fair conditions"
MIXED = "mixtures"
BIASED = "biased conditions"
TOLD = "biased, share known"
SCORED_LEVEL = 0.9
USUAL_LEVEL = 0.95  # is scored too, in the columns that end in _95

_USUAL_BIAS = 0.1  # counts as one more condition with a designated innocent suspect, as there may be none
_VAGUE_LOG_GAP = -0.6, 1.0  # mean and SD, where bins cannot be placed on a scale
_LEAST_GAP = 0.02
_LEAST_SD = 0.03
_JEFFREYS = 0.5  # picks added to a bin, which may be empty


# Witnesses can be unlike those of any experiment, as when they pick far more readily. A normal prior would
# then drag memory along with the criteria, so a small part of it ties nothing together and is broad.
LEARNED, BROAD = range(2)
_WEIGHTS = np.array([0.9, 0.1])
_BROAD_SDS = {"mu": 1.0, "log sigma": 0.2, "c1": 0.5, "log gap": 1.0}
_REMOTE_WEIGHTS = np.array([0.01, 0.99])
_REMOTE_SDS = _BROAD_SDS | {"log sigma": 0.5}


class MixturePrior(NamedTuple):
    """Normal distributions around one mean, which may be stacked, with a precision and a weight for each."""

    mean: Floats
    precisions: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class EmpiricalPrior:
    """Fits of fair conditions with guilt known, one a row, and the accuracy that was measured with them.

    ``misfit`` holds their fits with the max rule's misfit left free; 0.1.0 did not learn it. They are
    ``is_remote`` from records of another kind of task, for which the prior is almost wholly broad.
    """

    conditions: pd.DataFrame
    accuracy: pd.DataFrame | None = None
    is_remote: bool = False
    misfit: pd.DataFrame | None = None

    @classmethod
    def of(cls, result: Result) -> Self:
        """What a result of ``lineups calibrate`` holds."""
        tables = {name: table.frame for name, table in result.results[0].tables.items()}
        return cls(tables["learned"], tables.get("accuracy"), misfit=tables.get("misfit"))

    @cached_property
    def papers(self) -> int:
        """How many independent sources the conditions come from."""
        return self.conditions["paper"].nunique()

    @property
    def least_size(self) -> int:
        """The fewest members of a lineup that this prior serves.

        A showup has no fillers to show where its criteria lie, and borrowing them gives a precise and wrong
        base rate. In lineups of four or fewer, witnesses are unlike those of a prior learned from larger
        ones, and its intervals miss the truth half the time.
        """
        return min(int(self.conditions["size"].min()), _LEAST_SIZE)

    def without(self, papers: Collection[str]) -> Self:
        """What would have been learned had these papers never been seen."""
        kept = ~self.conditions["paper"].isin(papers).to_numpy()
        misfit = None if self.misfit is None else self.misfit[kept]
        return replace(self, conditions=self.conditions[kept], accuracy=None, misfit=misfit)

    def for_bins(self, bins: int, cuts: tuple[float, ...] | None, *, misfit: bool = False) -> MixturePrior:
        """The prior of μ_g, μ_i, log σ_g, c1 from its origin, the log gaps between criteria and any misfit.

        ``cuts`` are the shares of the confidence scale at which the bins meet, if that is known.
        """
        size = bins + 3 + (bins if misfit else 0)
        mean = np.full(size, _VAGUE_LOG_GAP[0])
        covariance = np.eye(size) * _VAGUE_LOG_GAP[1] ** 2
        learned = [0, *range(2, 4 + len(cuts or ())), *range(bins + 3, size)]
        moments = self._with_misfit(bins, cuts) if misfit else self._moments(self._plain.values(cuts or ()))
        mean[learned], covariance[np.ix_(learned, learned)] = moments
        biases = np.append(self.conditions["innocent_mu"].dropna().to_numpy(dtype=float), _USUAL_BIAS)
        mean[1] = 0.0
        covariance[1, 1] = np.mean(biases**2)
        mu, log_sigma, c1, log_gap = (_REMOTE_SDS if self.is_remote else _BROAD_SDS).values()
        least = np.pad([mu, 0, log_sigma, c1, *[log_gap] * (bins - 1)], (0, size - bins - 3))
        broad = np.maximum(least**2, np.diag(covariance))
        precisions = np.linalg.inv([covariance, np.diag(broad)]).astype(float)
        return MixturePrior(mean, precisions, _REMOTE_WEIGHTS if self.is_remote else _WEIGHTS)

    def _with_misfit(self, bins: int, cuts: tuple[float, ...] | None) -> tuple[Floats, Floats]:
        if self.misfit is None:
            return self._with_shipped_misfit(bins, cuts)
        # Bins with no known place on a scale are taken to be the usual ones, or else equally wide.
        usual = PAPER_EDGES if bins == len(PAPER_EDGES) + 1 else tuple(np.arange(1, bins) / bins)
        observed, expected = (_in_bins(tails, cuts or usual) + _JEFFREYS for tails in self._filler_tails)
        values = np.column_stack([self._free.values(cuts or ()), np.log(observed / expected)])
        mean, covariance = self._moments(values)
        # As in a random-effects meta-analysis, a logarithm of very few picks counts for less in the mean.
        # Its sampling variance is that of the picks to expect, so that no weight depends on the outcome.
        sampling_variance = 1 / (expected * np.exp(mean[-bins:]))
        weights = self._weights[:, None] / (np.diag(covariance)[-bins:] + sampling_variance)
        mean[-bins:] = np.average(values[:, -bins:], axis=0, weights=weights)
        # The SDs come from few papers, and this is about the ratio of Student's 90% limits to the normal's.
        widening = np.repeat([1, self.papers / (self.papers - 1)], [len(mean) - bins, bins])
        return mean, covariance * np.outer(widening, widening)

    def _with_shipped_misfit(self, bins: int, cuts: tuple[float, ...] | None) -> tuple[Floats, Floats]:
        """The shipped misfit, and the change that freeing it made to the other parameters."""
        lender = shipped()
        mean, covariance = lender._with_misfit(bins, cuts)
        own_mean, own_covariance = self._moments(self._plain.values(cuts or ()))
        mean[:-bins] += own_mean - lender._moments(lender._plain.values(cuts or ()))[0]
        covariance[:-bins] = 0
        covariance[:, :-bins] = 0
        covariance[:-bins, :-bins] = own_covariance
        return mean, covariance

    @cached_property
    def _plain(self) -> "_Fits":
        return _Fits.of(self.conditions)

    @cached_property
    def _free(self) -> "_Fits":
        return _Fits.of(pd.DataFrame(self.misfit))

    @cached_property
    def _filler_tails(self) -> list[Floats]:
        return [pd.DataFrame(self.misfit)[names].to_numpy(dtype=float) for names in FILLER_COLUMNS.values()]

    @cached_property
    def _weights(self) -> Floats:
        """Conditions of one paper share a culprit and a procedure, so each paper has equal weight."""
        _, paper, rows = np.unique(self.conditions["paper"], return_inverse=True, return_counts=True)
        return 1 / rows[paper]

    def _moments(self, values: Floats) -> tuple[Floats, Floats]:
        """The mean and covariance to expect of a new paper's condition.

        So few rows overstate correlations, which are shrunk as if by one uncorrelated row for each dimension.
        """
        n, dimensions = values.shape
        observed = np.cov(values.T, aweights=self._weights) * (1 + 1 / self.papers)
        variances = np.maximum(np.diag(observed), _LEAST_SD**2)
        covariance = observed * n / (n + dimensions)
        np.fill_diagonal(covariance, variances)
        return np.average(values, axis=0, weights=self._weights), covariance


class _Fits(NamedTuple):
    """Each condition's μ, σ, and criteria at the KNOTS from their origin."""

    mu: Floats
    sigma: Floats
    criteria: Floats

    @classmethod
    def of(cls, fits: pd.DataFrame) -> Self:
        origin = typical_signal(fits["size"].to_numpy())
        mu, sigma = (fits[name].to_numpy(dtype=float) for name in ("mu", "sigma"))
        return cls(mu, sigma, fits[CRITERION_COLUMNS].to_numpy(dtype=float) - origin[:, None])

    def values(self, cuts: tuple[float, ...]) -> Floats:
        criteria = np.array([criteria_at([0, *cuts], KNOTS, curve) for curve in self.criteria])
        log_gaps = np.log(np.maximum(np.diff(criteria), _LEAST_GAP))
        return np.column_stack([self.mu, np.log(self.sigma), criteria[:, 0], log_gaps])


def _in_bins(tails: Floats, cuts: tuple[float, ...]) -> Floats:
    return -np.diff([picks_above([0, *cuts], KNOTS, own) for own in tails], append=0)


def picks_above(wanted: Floats | list[float], cuts: Floats, picks: Floats) -> Floats:
    """The picks above points of a confidence scale, from those above its ``cuts``. None is above its top."""
    return np.interp(wanted, [*cuts, 1 + _LEAST_GAP], [*picks, 0])


def criteria_at(wanted: Floats | list[float], cuts: Floats, criteria: Floats) -> Floats:
    """Criteria between the known ``cuts`` of a confidence scale, and along the last step beyond them."""
    slope = (criteria[-1] - criteria[-2]) / (cuts[-1] - cuts[-2])
    return np.interp(wanted, cuts, criteria) + slope * np.maximum(np.subtract(wanted, cuts[-1]), 0)


@cache
def shipped() -> EmpiricalPrior:
    """What sdtlab learned from published experiments."""
    return EmpiricalPrior.of(load(SHIPPED))


def read_prior(path: PathLike | None) -> EmpiricalPrior:
    """The saved result of ``lineups calibrate`` at this path, or else the shipped one."""
    if path is None:
        return shipped()
    remedy = "Make one with: sdtlab lineups calibrate DATA --save prior.json"
    result = load(path)
    if result.analysis != "lineups calibrate":
        raise InputError(
            f"{path} holds a result of {result.analysis}, which is not a prior. {remedy}", "calibration"
        )
    if not _is_whole(result):
        raise InputError(f"The prior in {path} is incomplete or has been altered. {remedy}", "calibration")
    return EmpiricalPrior.of(result)


def _is_whole(result: Result) -> bool:
    """Whether a result holds every number that a prior needs, each in its range."""
    if not result.results or "learned" not in result.results[0].tables:
        return False
    tables = result.results[0].tables
    conditions = tables["learned"].frame
    fillers = [name for names in FILLER_COLUMNS.values() for name in names]
    misfit = tables["misfit"].frame if "misfit" in tables else None
    return bool(
        _holds_fits(conditions)
        and "innocent_mu" in conditions.select_dtypes("number")
        and not np.isinf(conditions["innocent_mu"].to_numpy(dtype=float)).any()
        and conditions["paper"].nunique() >= LEAST_PAPERS
        and (
            misfit is None
            or (
                _holds_fits(misfit, *fillers)
                and misfit["paper"].equals(conditions["paper"])
                and all((np.diff(misfit[names], append=0) <= 0).all() for names in FILLER_COLUMNS.values())
            )
        )
    )


def _holds_fits(fits: pd.DataFrame, *further: str) -> bool:
    needed = ["mu", "sigma", "size", *CRITERION_COLUMNS, *further]
    numbers = fits.select_dtypes("number")
    return bool(
        "paper" in fits
        and set(needed) <= set(numbers)
        and np.isfinite(numbers[needed].to_numpy(dtype=float)).all()
        and (numbers[["sigma", "size"]].to_numpy(dtype=float) > 0).all()
    )
