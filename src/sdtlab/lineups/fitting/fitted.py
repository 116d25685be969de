"""One group's fit: the best of the rules, its intervals and its tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdtlab.inference.ml.bootstrap import from_counts, from_model, percentile_limits, refit
from sdtlab.inference.ml.goodness import goodness_of_fit
from sdtlab.inference.ml.optima import Optima, Optimum, fit_many
from sdtlab.inference.ml.profile import profile_intervals
from sdtlab.inference.resampling import PeopleResampler
from sdtlab.lineups.counts import Counts
from sdtlab.lineups.fitting.hypotheses import RatioTest, run_tests
from sdtlab.lineups.fitting.options import DEFAULT_RESAMPLES, OF_CRITERIA, Plan
from sdtlab.lineups.fitting.unrecorded import if_weaker
from sdtlab.lineups.models.building import LineupModel
from sdtlab.lineups.models.estimation import fit_counts
from sdtlab.lineups.models.parameters import RANGES, Quantity, qualified
from sdtlab.lineups.models.starts import starting_values
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z
from sdtlab.results import Estimate

_SAME_AIC = 1e-4
_CLOSE_AIC = 2.0
_RANKING_RESAMPLES = 400
# The ranges of these are the search's and not nature's, whose lower ends are given here.
_UNBOUNDED = {"mu": -np.inf, "innocent_mu": -np.inf, "sigma": 0.0, "innocent_sigma": 0.0}
_MOST_PROFILED = 60
_MOST_SPARSE = 0.2  # of the cells
_FEW_LINEUPS = 200  # with fewer, a second local optimum may appear only some way from the estimate


@dataclass(frozen=True, eq=False)
class Candidate:
    """A rule's model at its maximum likelihood."""

    built: LineupModel

    @cached_property
    def fit(self) -> Optimum:
        return fit_counts(self.built)

    @cached_property
    def goodness(self) -> dict[str, float]:
        goodness = goodness_of_fit(self.fit)
        return goodness | {"p": np.nan} if is_sparse(self.fit) else goodness


def is_sparse(fit: Optimum) -> bool:
    """Whether so many cells expect under one response that G² is far from χ², and rejects true models."""
    return bool(np.mean(fit.expected < 1) > _MOST_SPARSE)


@dataclass(frozen=True, eq=False)
class Fitted:
    """``by_person`` holds each condition's counts by participant, if participants are resampled."""

    plan: Plan
    conditions: Mapping[str, Counts]
    by_person: Sequence[Floats] | None

    @cached_property
    def ranking(self) -> list[Candidate]:
        """The rules from lowest AIC to highest, with any that did not converge last."""
        candidates = [Candidate(self.plan.model(rule, self.conditions)) for rule in self.plan.rules]
        if len(candidates) == 1:
            return candidates
        return sorted(candidates, key=lambda c: (not c.fit.converged, round(c.goodness["aic"] / _SAME_AIC)))

    def is_clearly_worse(self, rival: Candidate) -> bool:
        """Whether a rule's AIC is well above the best's; if people repeat, in nearly all their resamples."""
        best = self.ranking[0]
        gap = rival.goodness["aic"] - best.goodness["aic"]
        if gap < _CLOSE_AIC or not self.people:
            return gap >= _CLOSE_AIC
        tables = self.people(_RANKING_RESAMPLES, np.random.default_rng([self.plan.seed, 2]))
        worse, better = (
            fit_many(c.fit.model, tables, c.fit.theta).value - c.fit.value for c in (rival, best)
        )
        return bool(percentile_limits(gap + worse - better, self.plan.level, self.people.fewest)[0] > 0)

    @property
    def built(self) -> LineupModel:
        return self.ranking[0].built

    @cached_property
    def fit(self) -> Optimum:
        """The best rule, fitted by the objective that was asked for."""
        objective = self.plan.objective
        return self.ranking[0].fit if objective == "g2" else fit_counts(self.built, objective)

    @cached_property
    def goodness(self) -> dict[str, float]:
        """AIC and BIC are always those of the maximum likelihood. p needs enough independent lineups."""
        best = self.ranking[0]
        statistics = dict(best.goodness)
        if self.fit is not best.fit:
            statistics |= {name: goodness_of_fit(self.fit)[name] for name in ("g2", "chi2", "p")}
        if self.plan.objective == "cohen2020":
            statistics["cohen2020"] = self.fit.value
        has_no_test = self.people or is_sparse(self.fit) or self.plan.objective == "cohen2020"
        return statistics | {"p": np.nan} if has_no_test else statistics

    @cached_property
    def people(self) -> PeopleResampler | None:
        people = self.built.people_resampler(self.by_person) if self.by_person else None
        return people if people and people.pools else None

    @property
    def resamples(self) -> int:
        """How many bootstrap resamples the intervals rest on; 0 for profile intervals."""
        return self.plan.bootstrap or (DEFAULT_RESAMPLES if self.people else 0)

    @cached_property
    def refits(self) -> Optima:
        plan = self.plan
        fit = self.fit
        resampler = self.people or (from_model if plan.resample == "model" else from_counts)(fit)
        return refit(
            fit.model, resampler, np.vstack([fit.theta, fit.rivals]), self.resamples,
            objective=plan.objective, seed=plan.seed, jobs=plan.jobs, scheduler=plan.scheduler,
        )  # fmt: skip

    @cached_property
    def if_weaker(self) -> Floats:
        """The tables to fit if the responses without a confidence were the weaker ones."""
        return if_weaker(self.built)

    @cached_property
    def tests(self) -> list[RatioTest]:
        if self.plan.objective == "cohen2020":
            return []
        return run_tests(self.built, self.ranking[0].fit, self.plan, self.by_person if self.people else None)

    def is_compared(self, quantity: Quantity) -> bool:
        """Of the criteria only c1 is, and none that are on different scales."""
        if quantity.family in OF_CRITERIA and not self.built.criteria_are_comparable:
            return False
        return quantity.family != "criteria" or quantity.kind == "c1"

    @cached_property
    def differences(self) -> dict[str, Floats]:
        """Weights on the quantities that give each condition less the first."""
        built = self.built
        weights = {}
        place = {q.name: row for q, row in zip(built.quantities, np.eye(len(built.quantities)), strict=True)}
        (first, *labels) = built.conditions
        (base, *others) = built.reported
        for label, reported in zip(labels, others, strict=True):
            for key, q in reported.items():
                comparable = key in base and q.name != base[key].name and not (q.root or base[key].root)
                if comparable and self.is_compared(q):
                    name = qualified(f"{q.kind}_difference", f"{label} - {first}", q.size)
                    weights[name] = place[q.name] - place[base[key].name]
        return weights

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Every quantity and difference. One that is fixed has no interval; one not identified, no value."""
        built = self.built
        fit = self.fit
        names = [*(q.name for q in built.quantities), *self.differences]
        weights = np.vstack([built.weights, *(row @ built.weights for row in self.differences.values())])
        known = fit.identifies(weights)
        varies = known & weights[:, fit.model.free].any(axis=1) & (self.plan.objective != "cohen2020")
        sums = np.full((3, len(names)), np.nan)
        sums[0, known] = weights[known] @ fit.theta
        upper = [q.family == "criteria" and q.kind != "c1" for q in built.quantities]
        quick = varies & np.pad(upper, (0, len(self.differences))) & self.has_many_criteria
        if quick.any():
            errors = np.sqrt(((weights[quick] @ fit.covariance) * weights[quick]).sum(axis=1))
            sums[1:, quick] = sums[0, quick] + critical_z(self.plan.level) * np.array([-errors, errors])
        if (slow := varies & ~quick).any():
            sums[1:, slow] = self._limits(weights[slow]).T
        if len(self.if_weaker):
            sums[1:] = self._allowing_for_unrated(weights, sums[1:])
        sums[:, : len(built.quantities)] = built.finish(sums[:, : len(built.quantities)])
        self._open_search_limits(sums)
        estimates = {name: Estimate(*values) for name, values in zip(names, sums.T.tolist(), strict=True)}
        last = {q.name for q in built.quantities if q.family == "criteria"}
        return {name: estimates[name] for name in sorted(estimates, key=last.__contains__)}

    def _allowing_for_unrated(self, weights: Floats, limits: Floats) -> Floats:
        """Each limit moves out as far as the estimate moves in any of ``if_weaker``, within the bounds."""
        fit = self.fit
        refits = fit_many(fit.model, self.if_weaker, fit.theta, objective=fit.objective)
        shifts = (refits.theta - fit.theta) @ weights.T
        ends = np.sort([weights * fit.model.lower, weights * fit.model.upper], axis=0).sum(axis=-1)
        moved = limits + np.array([shifts.min(axis=0, initial=0), shifts.max(axis=0, initial=0)])
        return np.clip(moved, *ends)

    def _open_search_limits(self, values: Floats) -> None:
        """A number at the edge of the search is no finding, so an estimate is withheld and a limit opened.

        ``values`` holds the estimates, lower limits and upper limits of the quantities and differences.
        """
        quantities = self.built.quantities
        is_open = np.zeros((3, len(quantities)), dtype=bool)
        for k, q in enumerate(quantities):
            if q.kind in _UNBOUNDED and not np.isnan(values[1, k]):
                at_edge = np.isclose(values[:, k, None], RANGES[q.kind], atol=1e-6)
                is_open[:, k] = at_edge[0].any(), at_edge[1, 0], at_edge[2, 1]
                values[:, k] = np.where(is_open[:, k], [np.nan, _UNBOUNDED[q.kind], np.inf], values[:, k])
        is_open[1:] &= np.isinf(values[1:, : len(quantities)])
        for k, row in enumerate(self.differences.values(), len(quantities)):
            later, first = is_open[:, row.argmax()], is_open[[0, 2, 1], row.argmin()]
            values[:, k] = np.where(later | first, [np.nan, -np.inf, np.inf], values[:, k])

    @property
    def has_many_criteria(self) -> bool:
        """Whether profiling them all would take too long, so that those above c1 get Wald intervals."""
        return not self.resamples and len(self.built.kinds) > _MOST_PROFILED

    def _limits(self, weights: Floats) -> Floats:
        level = self.plan.level
        if not self.resamples:
            others = self.fit.rivals
            if self.built.counts.sum() < _FEW_LINEUPS:
                others = np.vstack([others, starting_values(self.built)[0]])
            return profile_intervals(self.fit, level, weights, others)
        people = self.people.fewest if self.people else None
        return percentile_limits(weights @ self.refits.theta.T, level, people).T
