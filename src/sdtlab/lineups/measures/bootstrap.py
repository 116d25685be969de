"""Every measure of every condition, in the data and in their resamples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sdtlab.errors import InputError, check_room, refuse_unused
from sdtlab.inference.ml.bootstrap import percentile_limits
from sdtlab.inference.parallel import chunk_sizes, run_tasks
from sdtlab.inference.resampling import People
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.inflation import andi_lower_limits, remove_inflation
from sdtlab.lineups.measures.partial_auc import partial_auc, with_shared_limit
from sdtlab.lineups.measures.sparse import sparse_limits
from sdtlab.lineups.measures.values import CALIBRATED, Measures, Values, roc_in
from sdtlab.lineups.unrated import AT_RANDOM, WEAKER
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z
from sdtlab.results import Estimate

EVEN_ODDS = 0.5
MOST_KEPT = 100_000_000  # resampled numbers, over all measures and conditions
# Of the measures that depend on confidence, those that are not confined to 0 to 1.
_RANGES = {
    "dpp": (0, 2),
    **dict.fromkeys(("zroc_slope", "zroc_intercept"), (-np.inf, np.inf)),
    **{f"{name}{suffix}": (-1, 1) for name in ("over_under", "andi") for suffix in CALIBRATED.values()},
}


@dataclass(frozen=True)
class Settings:
    """The options that describing and comparing share."""

    base_rate: float | None  # None when guilt is unknown
    limit: float | None
    bootstrap: int
    level: float
    seed: int
    jobs: int

    def __post_init__(self) -> None:
        if self.limit is not None and not 0 < self.limit <= 1:
            message = f"--limit is {self.limit}, but it must be a false-ID rate above 0, up to 1."
            raise InputError(message, "limit")

    def suited_to(self, data: LineupData) -> "Settings":
        """With the usual base rate if guilt is known. If it is not, nothing that needs it may be given."""
        if data.guilt_known:
            return replace(self, base_rate=self.guilty_share)
        refuse_unused("when guilt is unknown", base_rate=self.base_rate, limit=self.limit)
        return self

    @property
    def guilty_share(self) -> float:
        """The base rate, as a number even where nothing depends on it."""
        return self.base_rate or EVEN_ODDS


@dataclass(frozen=True)
class Measured:
    """One condition's measures, their resamples along a last axis, and the limits for sparse counts.

    ``slack`` is how much lower and how much higher each measure would be, along the first axis, if the
    responses without a confidence were the weaker ones. ``lower_limits`` replace those of the percentiles.
    """

    condition: Condition
    values: Values
    draws: Values
    sparse: Values
    slack: Values
    lower_limits: Values
    level: float

    @property
    def people(self) -> int | None:
        return self.condition.people_resampled

    def interval(self, name: str) -> Floats:
        """The estimate, lower limit and upper limit, along the first axis."""
        value = self.values[name]
        lower, upper = percentile_limits(self.draws[name], self.level, self.people)
        lower = self.lower_limits.get(name, lower)
        if name in self.sparse and self.draws[name].shape[-1]:
            lower = np.fmin(lower, self.sparse[name][0])
            upper = np.fmax(upper, self.sparse[name][1])
        below, above = self.slack[name]
        least, most = _RANGES.get(name, (0, 1))
        lower = np.where(below > 0, np.maximum(lower - below, least), lower)
        upper = np.where(above > 0, np.minimum(upper + above, most), upper)
        return np.array([value, np.minimum(lower, value), np.maximum(upper, value)])

    def estimates(self, names: Sequence[str]) -> dict[str, Estimate]:
        """Those of the named single numbers that are defined."""
        defined = [name for name in names if np.isfinite(self.values.get(name, np.nan))]
        return {name: Estimate(*self.interval(name).tolist()) for name in defined}


def bootstrap_measures(
    conditions: Sequence[Condition], settings: Settings, stream: int = 0
) -> list[Measured]:
    """Measure the conditions and resample them together. Each ``stream`` has its own random numbers."""
    measures = [Measures(condition, settings.guilty_share) for condition in conditions]
    observed = _observed(measures, settings.limit, AT_RANDOM)
    _check_limit(conditions, observed, settings.limit)
    is_incomplete = any(sample.partly_rated for c in conditions for sample in c.samples)
    if_weaker = [_observed(measures, settings.limit, reach) for reach in WEAKER if is_incomplete]
    kept = sum(value.size for values in observed for value in values.values())
    check_room("bootstrap", settings.bootstrap, max(10_000, MOST_KEPT // kept), f"{kept:,} measures")
    # Tasks are small enough to stay in the processor's cache, and never depend on the number of workers.
    people = people_in(conditions)
    largest = max(len(people.everybody), *(c.counts.cells.size for c in conditions))
    chunks = run_tasks(
        partial(_resample, measures, people, settings.limit),
        chunk_sizes(settings.bootstrap, int(np.clip(500_000 // largest, 50, 1250))),
        seed=(settings.seed, stream),
        label="Resampling",
        jobs=settings.jobs,
    )
    measured = []
    for number, (condition, values) in enumerate(zip(conditions, observed, strict=True)):
        draws: Values = {
            name: np.concatenate(
                [value[..., :0], *(c[number].pop(name) for c in chunks)], -1, dtype=np.float32
            )
            for name, value in values.items()
        }
        sparse = sparse_limits(condition, settings.guilty_share, critical_z(settings.level))
        remove_inflation(values, draws)
        slack = _slack(values, [each[number] for each in if_weaker])
        lower = andi_lower_limits(
            values, draws, measures[number].chance_nri, settings.level, condition.people_resampled
        )
        measured.append(
            Measured(
                condition, _single(values), draws, _single(sparse), _single(slack), lower, settings.level
            )
        )
    return measured


def _observed(measures: Sequence[Measures], limit: float | None, reach: float) -> list[Values]:
    observed = [m(*(s.completed(s.recorded, reach) for s in m.condition.samples)) for m in measures]
    _add_partial_auc(observed, limit)
    for values in observed:
        if "pauc" in values and not roc_in(values).has_area:
            values["pauc"] = np.full(1, np.nan)
    return observed


def _slack(values: Values, others: Sequence[Values]) -> Values:
    if not others:
        return {name: np.zeros((2, *value.shape)) for name, value in values.items()}
    slack = {}
    for name, value in values.items():
        shifts = np.nan_to_num([value - value, *(other[name] - value for other in others)]).round(12)
        slack[name] = np.array([-shifts.min(axis=0), shifts.max(axis=0)])
    return slack


def _resample(
    measures: Sequence[Measures],
    people: People,
    limit: float | None,
    resamples: int,
    rng: np.random.Generator,
) -> list[Values]:
    resampled = [
        measure(*(sample.resample(weights, rng) for sample in measure.condition.samples))
        for measure, weights in zip(measures, people.weights(resamples, rng), strict=True)
    ]
    _add_partial_auc(resampled, limit)
    return [{name: draws.astype(np.float32) for name, draws in values.items()} for values in resampled]


def _add_partial_auc(conditions: Sequence[Values], stated: float | None) -> None:
    with_roc = [values for values in conditions if "roc_hit" in values]
    if not with_roc:
        return
    rocs = with_shared_limit([(values["roc_hit"], values["roc_false_id"]) for values in with_roc], stated)
    for values, roc in zip(with_roc, rocs, strict=True):
        values |= {"pauc_limit": roc.limit, "pauc": partial_auc(*roc)}
        if len(rocs) > 1:
            values["pauc_own"] = partial_auc(roc.hits, roc.false_ids, 1)


def _check_limit(conditions: Sequence[Condition], observed: Sequence[Values], limit: float | None) -> None:
    for condition, values in zip(conditions, observed, strict=True):
        reach = values["roc_false_id"][-1].item() if "roc_false_id" in values else 1
        if limit and limit > reach + 1e-12:
            curve = f"the ROC of {condition.name!r}" if condition.group else "the ROC"
            raise InputError(
                f"--limit is {limit}, but {curve} ends at a false-ID rate of {np.floor(reach * 1e6) / 1e6:g} "
                "and is never extrapolated. Give a limit no larger, or leave it out.",
                "limit",
            )


def _single(values: Values) -> Values:
    return {name: value[..., 0] for name, value in values.items()}
