"""Simulated studies, each given the test that ``compare`` would give it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.rates import dprime_and_criterion, usable_rates
from sdtlab.lineups.counts import ABSENT, PRESENT, SUSPECT
from sdtlab.lineups.measures.bootstrap import Measured
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.differences.contrasts import between
from sdtlab.lineups.measures.differences.scores import scores_of
from sdtlab.lineups.measures.p_values import p_value
from sdtlab.lineups.measures.partial_auc import Roc, partial_auc, resampled_slack, with_shared_limit
from sdtlab.lineups.measures.sparse import Rate, worths, z_limits
from sdtlab.lineups.measures.values import Values, roc_in, roc_rates, total
from sdtlab.lineups.planning.resampled_rocs import Curves, by_lineup, by_person
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z


@dataclass(frozen=True)
class ComparisonStudies:
    """``simulate`` gives each study's p: for a term's ``hypothesis``, or without one for two conditions."""

    conditions: Sequence[Condition]
    measure: str
    hypothesis: Floats | None
    bootstrap: int
    level: float

    @property
    def method(self) -> str:
        test = "bootstrap" if self.hypothesis is None else "Wald"
        name = "the partial AUC" if self.measure == "pauc" else "d′"
        return f"the {test} test of {name}, with {self.bootstrap:,} resamples"

    @cached_property
    def population(self) -> dict[str, Floats]:
        """Each condition's hit rate, false-ID rate and measure."""
        curves = [
            Curves(
                np.array(roc_rates(c.sample.observed, c.sample.roc_points)),
                np.array([total(c.sample.observed[target]) for target in (PRESENT, ABSENT)]),
            )
            for c in self.conditions
        ]
        values = self._values(curves)
        if self.measure == "pauc":
            _check_areas(self.conditions, [roc_in(own) for own in values])
        hits, false_ids = np.array([own.rates[:, -1, 0] for own in curves]).T
        measured = np.concatenate([own[self.measure] for own in values])
        return {"hit_rate": hits, "false_id_rate": false_ids, self.measure: measured}

    def effect(self) -> float:
        """First minus second; or a term's contrast, if it has only one."""
        values = self.population[self.measure]
        if self.hypothesis is None:
            return float(values[0] - values[1])
        return float(self.hypothesis[0] @ values) if len(self.hypothesis) == 1 else np.nan

    def studies_at_once(self, size: int) -> int:
        points = (len(self.conditions[0].counts.labels) + 1) * len(self.conditions) / 2
        people = size / 100 if self.conditions[0].people is not None else 0
        return int(np.clip(600_000 / (points * self.bootstrap * max(people, 1)), 1, 100))

    def simulate(self, size: int, studies: int, rng: np.random.Generator) -> Floats:
        if self.conditions[0].people is None:
            drawn = [by_lineup(c, size, studies, self.bootstrap, rng) for c in self.conditions]
        else:
            drawn = by_person(self.conditions, size, studies, self.bootstrap, rng)
        observed, resampled = zip(*drawn, strict=True)
        measured = [
            Measured(
                condition,
                values,
                draws,
                self._sparse(condition, curves),
                self._no_slack(studies),
                {},
                self.level,
            )
            for condition, curves, values, draws in zip(
                self._recruited(size), observed, self._values(observed), self._values(resampled), strict=True
            )
        ]
        p = self._p(measured)
        if self.measure == "pauc":
            return np.where(np.all([roc_in(m.values).has_area for m in measured], axis=0), p, np.nan)
        return p

    def successes(self, size: int, outcomes: Floats) -> np.ndarray:
        return outcomes <= 1 - self.level

    def _p(self, measured: Sequence[Measured]) -> Floats:
        if self.hypothesis is not None:
            return scores_of(measured, self.measure).test(self.hypothesis).p
        first, second = measured
        if self.measure == "dprime":
            return between(first, second, self.measure).p
        differences = first.draws["pauc"] - second.draws["pauc"]  # as ``between`` does, less the interval
        rocs = [roc_in(m.values) for m in measured], [roc_in(m.draws) for m in measured]
        people = min((m.people for m in measured if m.people), default=None)
        return p_value(differences, people, resampled_slack(*rocs, differences))

    def _values(self, curves: Sequence[Curves]) -> list[Values]:
        if self.measure == "dprime":
            return [{"dprime": _dprime(own)} for own in curves]
        return [
            {
                "roc_hit": roc.hits,
                "roc_false_id": roc.false_ids,
                "pauc_limit": roc.limit,
                "pauc": partial_auc(*roc),
            }
            for roc in with_shared_limit([list(own.rates) for own in curves])
        ]

    def _sparse(self, condition: Condition, curves: Curves) -> Values:
        if self.measure == "pauc":
            return {}
        worth = worths(condition.sample)
        guilty, innocent = (
            Rate.of(curves.rates[t, -1] * curves.lineups[t], curves.lineups[t], worth[t][SUSPECT, 0])
            for t in (PRESENT, ABSENT)
        )
        return z_limits(guilty, innocent, critical_z(self.level))

    def _no_slack(self, studies: int) -> Values:
        """A planned study records every confidence."""
        return {self.measure: np.zeros((2, studies))}

    def _recruited(self, size: int) -> list[Condition]:
        """The conditions, with as many people as they have on average in a study of this size."""
        people = people_in(self.conditions)
        conditions = list(self.conditions)
        for group, linked in enumerate(people.linked):
            for k in np.flatnonzero(linked).tolist():
                share = len(people.conditions[k]) / len(people.within(linked))
                recruits = group * size + np.arange(max(round(share * size), 2))
                conditions[k] = replace(conditions[k], people=recruits)
        return conditions


def _dprime(curves: Curves) -> Floats:
    hits, false_ids = (curves.rates[:, -1] * curves.lineups).round(9)
    present, absent = curves.lineups
    return dprime_and_criterion(*usable_rates(hits, present, false_ids, absent))[0]


def _check_areas(conditions: Sequence[Condition], rocs: Sequence[Roc]) -> None:
    for condition, roc in zip(conditions, rocs, strict=True):
        if not roc.false_ids.any():
            raise InputError(
                f"No innocent suspect is identified in the condition {condition.name!r}, so its ROC has "
                "no area. Use a larger pilot, or lower criteria."
            )
    for condition, roc in zip(conditions, rocs, strict=True):
        if not roc.has_area:
            raise InputError(
                f"The ROC of the condition {condition.name!r} starts far beyond another one's end, so their "
                "partial AUCs cannot be compared. Use more levels of confidence, or --measure dprime or mu.",
                "measure",
            )
