"""Limits for measures that rest on few responses.

No resample holds a response that nobody gave, so a bin without a false ID would get the interval
100% to 100%. Where a count is under ``FEW``, an interval is widened to reach these limits, which are NaN
elsewhere: Wilson's for a rate, and normal limits around log-linear rates for the rest.
"""

from typing import NamedTuple

import numpy as np

from sdtlab.inference.rates import dprime_intervals, log_linear, wilson
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.counts import ABSENT, PRESENT, REJECT, SUSPECT, UNKNOWN, innocent_shares
from sdtlab.lineups.measures import definitions as define
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.samples import FEW, Sample
from sdtlab.lineups.measures.values import PPGS, RATES, Values, total
from sdtlab.lineups.unrated import rated_share
from sdtlab.numerics.compiler import Floats


class Rate(NamedTuple):
    """``responses`` in ``total`` lineups, each response counting for ``worth``, such as 1/n."""

    responses: Floats
    total: Floats
    worth: Floats

    @classmethod
    def of(cls, weighted: Floats, total: Floats, worth: Floats) -> "Rate":
        return cls(np.minimum(weighted / worth, total), total, worth)

    def thinned(self, share: Floats) -> "Rate":
        """The same rate, resting on only this share of the lineups."""
        return self._replace(responses=self.responses * share, total=self.total * share)

    @property
    def is_sparse(self) -> np.ndarray:
        return np.minimum(self.responses, self.total - self.responses) < FEW - 1e-9

    def corrected(self) -> tuple[Floats, Floats]:
        """The log-linear rate and its variance."""
        share = log_linear(self.responses, self.total)
        return self.worth * share, self.worth**2 * share * (1 - share) / (self.total + 1)

    def limits(self, z: float) -> Floats:
        return _where(self.is_sparse, self.worth * np.array(wilson(self.responses, self.total, z)))


def sparse_limits(condition: Condition, base_rate: float, z: float) -> Values:
    """For each measure that has them, its lower and upper limits along the first axis."""
    tables = condition.sample.observed
    worth = worths(condition.sample)
    overall = {t: Rate.of(table.sum(axis=1), total(table), worth[t][:, 0]) for t, table in tables.items()}
    limits = {name: overall[t].limits(z)[:, r] for t in tables for r, name in enumerate(RATES[t])}
    lineups = sum(map(total, tables.values()))
    choosing = np.mean([table[:REJECT].sum() / total(table) for table in tables.values()], axis=0)
    limits["choosing_rate"] = Rate(choosing * lineups, np.asarray(lineups), np.ones(1)).limits(z)
    if UNKNOWN in tables:
        banded = condition.in_bands(tables)[UNKNOWN]
        limits["suspect_share"] = Rate(banded[SUSPECT], banded[:REJECT].sum(axis=0), np.ones(1)).limits(z)
    if not condition.counts.has_both_targets:
        return limits
    limits["choosing_rate_absent"] = 1 - limits["reject_rate_absent"][::-1]
    for name, t in ("roc_hit", PRESENT), ("roc_false_id", ABSENT):
        counts = define.roc_counts(tables[t])[condition.sample.roc_points]
        rate = Rate.of(counts, total(tables[t]), worth[t][SUSPECT])
        limits[name] = rate.thinned(_rated(condition.sample, t)[SUSPECT]).limits(z)
    ratios = _ratio_limits(overall[PRESENT], overall[ABSENT], z)
    limits |= {name: probability_of_guilt(base_rate, ratios[:, r], 1) for r, name in enumerate(PPGS)}
    limits |= {"diagnosticity": ratios[:, SUSPECT], "information_gain": limits["ppg"] - base_rate}
    limits |= {name: own[:, SUSPECT] for name, own in z_limits(overall[PRESENT], overall[ABSENT], z).items()}
    for name, sample in zip(("cac", "rac"), condition.banded.samples, strict=False):
        guilty, innocent = (
            Rate.of(table, total(table), worth[t]).thinned(_rated(sample, t))
            for t, table in sample.observed.items()
        )
        limits[name] = probability_of_guilt(base_rate, _ratio_limits(guilty, innocent, z), 1)
    return limits


def false_ids_seen(condition: Condition) -> float:
    """The number of target-absent responses on which the false-ID rate rests."""
    false_ids = condition.sample.observed[ABSENT][SUSPECT].sum()
    return float(false_ids / worths(condition.sample)[ABSENT][SUSPECT].item())


def _rated(sample: Sample, target: int) -> Floats:
    """The share of each response on which its bins rest. One that was never rated rests on them all."""
    shares = rated_share(sample.recorded[target][..., 0])
    return np.where(shares > 0, shares, 1)[:, None, None]


def worths(sample: Sample) -> dict[int, Floats]:
    """What one response adds to a table, by target and response; averaged over sizes where they are mixed."""
    shares = innocent_shares(sample.counts.strata)
    trials = sample.counts.trials[:, ABSENT]
    each = np.ones((3, 3, 1, 1))
    if trials.any():
        by_stratum = [np.where(shares > 0, shares, 1), 1 - shares]
        each[ABSENT, :REJECT, 0, 0] = np.average(by_stratum, axis=1, weights=trials)
    return dict(enumerate(each))


def _ratio_limits(guilty: Rate, innocent: Rate, z: float) -> Floats:
    hit, hit_variance = guilty.corrected()
    false_id, false_variance = innocent.corrected()
    half = z * np.sqrt(hit_variance / hit**2 + false_variance / false_id**2)
    return _where(guilty.is_sparse | innocent.is_sparse, hit / false_id * np.exp([-half, half]))


def z_limits(guilty: Rate, innocent: Rate, z: float) -> Values:
    """Those of d′ and c."""
    rates, variances = np.array([guilty.corrected(), innocent.corrected()]).swapaxes(0, 1)
    sparse = guilty.is_sparse | innocent.is_sparse
    return {name: _where(sparse, own[1:]) for name, own in dprime_intervals(rates, variances, z).items()}


def _where(sparse: np.ndarray, limits: Floats) -> Floats:
    return np.where(sparse, limits, np.nan)
