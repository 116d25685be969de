"""A model fitted to one group of rows: by sampling, by Fisher scoring or by Laplace's approximation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.errors import FitError
from sdtlab.inference.bayes.pointwise import trace_of
from sdtlab.inference.bayes.sampling import Posterior, sample
from sdtlab.inference.bayes.target import Target
from sdtlab.inference.design import statement
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.fit import terms, text
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.keeping import kept
from sdtlab.inference.fit.laplace import maximise
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.regression import Regression, regress
from sdtlab.inference.fit.summaries import Summary, limits
from sdtlab.inference.ml.goodness import bootstrap_p, goodness_of_fit, information_criteria
from sdtlab.inference.resampling import PeopleResampler
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.results import Estimate, GroupResult, Table


class Sampler(NamedTuple):
    """``chains`` and ``draws`` are None unless stated."""

    chains: int | None
    draws: int | None
    seed: int
    jobs: int

    def run(self, target: Target) -> Posterior:
        return sample(target, **self._asdict())


@dataclass(frozen=True)
class Estimation:
    """What any method gives. ``profiled`` estimates take the place of those from the summary's draws.

    Under maximum likelihood, ``without`` refits with some weighted sums of the design's values at zero.
    """

    model: Model
    summary: Summary
    posterior: Posterior | None = None
    regression: Regression | None = None
    people: PeopleResampler | None = None  # if they were resampled
    profiled: dict[str, Estimate] = field(default_factory=dict)
    participants: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    fit: dict[str, Any] = field(default_factory=dict)
    diagnostics: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    without: Callable[[Floats], terms.NullFit] | None = None

    def findings(self, jobs: int = 1, ratio_test: terms.RatioTest = terms.ratio_test) -> GroupResult:
        """All that does not depend on the family. Its analysis adds its own sentences and checks."""
        model, summary = self.model, self.summary
        group = model.group_quantities(summary)
        estimates = summary.named(group) | self.profiled
        tested = list(terms.tested_terms(model.design))
        rows = [self._tested(term, ratio_test) for term in tested]
        tests = (
            {"terms": Table(text.terms_title(tested, summary.maximum), pd.DataFrame(rows))} if rows else {}
        )
        findings = GroupResult(
            summary=text.on_terms(tested, rows, estimates, summary.level),
            estimates=estimates,
            fit=self.fit,
            participants=self.participants,
            diagnostics=self.diagnostics,
            tables=tests | summary.tables(model.by_condition(summary)) | statement.model_table(model.design),
            warnings=[*self.warnings, *statement.formula_warnings(model.design)],
            fitted=kept(model, summary),
        )
        if not self.posterior:
            return findings
        participants, personal = summary.members(model.reported, jobs)
        draws = group | {f"participant_{name}": own for name, own in personal.items()}
        if model.design.cases.conditions:
            by_condition = summary.at(model.design.cases.condition_cases)
            draws |= {f"condition_{name}": by_condition[name].T for name in model.reported}
        return replace(
            findings,
            tables={**findings.tables, **statement.priors_table(model.design)},
            participants=participants,
            draws=self.posterior.by_chain(draws),
            trace=trace_of(self.posterior, model.observed(), model.data),
        )

    def _tested(self, term: terms.TestedTerm, ratio_test: terms.RatioTest) -> dict[str, Any]:
        """A row of the table of terms. A term with one degree of freedom has its estimate too."""
        summary = self.summary
        size = Estimate(math.nan)
        if term.df == 1:
            (size,) = summary.summarise(summary.weighted(term.weights))
        row = {"term": term.name, "parameter": term.part.parameter.name, **limits(size), "df": term.df}
        if not self.without:
            return row | terms.bayes_factors(term, summary.values, self.model.tested_effect_sd(term.part.row))
        statistic, p = ratio_test(term, self.without(term.weights))
        return row | {"statistic": statistic, "p": p}


def from_posterior(model: Model, posterior: Posterior, level: float) -> Estimation:
    summary = Summary(model.design, posterior.pooled, model.quantities, Intervals(level))
    warnings = (*posterior.warnings, *statement.prior_conflicts(model.design, summary.values))
    return Estimation(model, summary, posterior, diagnostics=posterior.diagnostics, warnings=warnings)


def by_likelihood(
    model: Model, level: float, sets: int | None, seed: int, person: Integers | None = None, jobs: int = 1
) -> Estimation:
    """The exact fit when nothing is random, and otherwise Laplace's approximation.

    Given each row's ``person``, the intervals of an exact fit come from resampling people. With None for
    ``sets`` they come from the normal approximation, and there is no test of fit.
    """
    if model.design.blocks:
        return _by_laplace(model, level, seed)
    regression = regress(model)
    people = None if person is None else regression.people(person)
    people = people if people and people.pools else None
    goodness = goodness_of_fit(regression.optimum) | {"p": math.nan}
    if sets is None:
        summary = regression.approximated(level, [seed])
    else:
        summary, g2 = regression.refitted(sets, level, [seed], people, jobs)
        goodness |= {} if people else {"p": bootstrap_p(g2, goodness["df"])}
    return Estimation(
        model,
        summary,
        regression=regression,
        people=people,
        profiled={} if people or sets == 0 else regression.profiled(level),
        fit=goodness,
        diagnostics={"converged": regression.optimum.converged},
        warnings=tuple(regression.warnings),
        without=regression.without,
    )


def _by_laplace(model: Model, level: float, seed: int) -> Estimation:
    design = model.design
    maximum = maximise(model.target(), seed)
    summary = Summary(design, maximum.values, model.quantities, Intervals(level, maximum=True))
    unidentified = {design.free[place].name for place in np.flatnonzero(maximum.unidentified)}
    # A share may be 0, and a gap between criteria may close.
    unbounded = [
        own.name
        for own in design.fixed_effects
        if own.part.parameter.link != "logit" and not own.part.parameter.family
    ]
    if needed := [name for name in unbounded if name in unidentified]:
        raise FitError(
            f"These data give no finite maximum-likelihood estimate of {', '.join(needed)}, as happens when "
            "there are no errors or an end of the scale goes unused. Use --method bayes."
        )
    warnings = []
    if not maximum.converged:
        warnings.append(
            "The fit did not converge, so do not rely on it. Use --method bayes or a simpler model."
        )
    if unidentified:
        warnings.append(
            f"The fit is singular: {len(unidentified)} of its {len(design.free)} parameters are at a limit "
            "or not identified by these data. The SDs and correlations that rest on them have no interval, "
            "and the other intervals take them as known. Use --method bayes, which allows for them."
        )
    draws = summary.coefficients()
    singular = Coefficients(design).resting_on(unidentified - {own.name for own in design.fixed_effects})
    return Estimation(
        model,
        summary,
        profiled={name: Estimate(float(draws[name][0])) for name in singular if name in draws},
        fit=information_criteria(maximum.log_likelihood, len(design.free), model.data.rows["count"].sum()),
        diagnostics={"converged": maximum.converged},
        warnings=tuple(warnings),
        without=maximum.without,
    )
