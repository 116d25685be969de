"""``--test`` in a fit with formulas: likelihood-ratio tests, or Bayes factors."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.fit import ranking
from sdtlab.inference.fit.estimation import Estimation, Sampler, by_likelihood
from sdtlab.inference.fit.terms import NullFit, TestedTerm, ratio_test
from sdtlab.inference.ml import optima
from sdtlab.inference.ml.goodness import chi2_tail
from sdtlab.lineups.fitting.formulas.model import FormulaModel
from sdtlab.lineups.fitting.formulas.shorthand import constrained
from sdtlab.lineups.fitting.formulas.unrecorded import changes
from sdtlab.lineups.fitting.hypotheses import RatioTest, hypothesis_words, likelihood_ratio, parse_test
from sdtlab.lineups.fitting.options import Plan
from sdtlab.lineups.fitting.tables import tests_table
from sdtlab.lineups.fitting.text import sentence_on
from sdtlab.numerics.compiler import Floats
from sdtlab.results import GroupResult


def null_models(model: FormulaModel, plan: Plan) -> dict[str, FormulaModel]:
    """The model under each hypothesis, by its words."""
    nulls = {}
    for text in plan.test:
        share, fix = parse_test(text, 1 + len(model.design.cases.predictors))
        null = FormulaModel(
            model.data, model.bins, constrained(model.statement, model.built, share, fix, "test")
        )
        if len(null.design.free) >= len(model.design.free):
            raise InputError(f"--test {text} constrains nothing that is free. Leave it out.", "test")
        nulls[hypothesis_words(tuple(share), fix)] = null
    return nulls


def narrowed(model: FormulaModel) -> ranking.Candidate:
    """The model with the priors that Bayes factors need."""
    return partial(FormulaModel, model.data, model.bins, replace(model.statement, narrow=True))


def tested(
    model: FormulaModel, nulls: dict[str, FormulaModel], estimation: Estimation, plan: Plan, sampler: Sampler
) -> GroupResult:
    """The table of tests, and a sentence on each."""
    if estimation.posterior:
        return ranking.hypotheses(
            narrowed(model), {name: narrowed(own) for name, own in nulls.items()}, sampler
        )
    run = _among_fixed_effects if estimation.regression else _by_laplace
    tests = [run(name, model, null, estimation, plan) for name, null in nulls.items()]
    return GroupResult(
        summary=list(map(sentence_on, tests)), tables={"tests": tests_table(tests, bool(estimation.people))}
    )


def of_term(
    model: FormulaModel, full: Estimation, plan: Plan, term: TestedTerm, null: NullFit
) -> tuple[float, float]:
    """A term's statistic and p, allowing for missing confidence and for any people who were resampled."""
    allowance = _allowance(model, full, changes(model, null.values[None]))
    if not (null.optimum and full.regression):
        return ratio_test(term, null._replace(statistic=null.statistic - allowance))
    test = likelihood_ratio(term.name, null.optimum, full.regression.optimum, full.people, plan, allowance)
    return test.g2, test.p


def _among_fixed_effects(
    name: str, model: FormulaModel, null: FormulaModel, full: Estimation, plan: Plan
) -> RatioTest:
    """The null is the same table with some coefficients held, so that the same resamples serve both."""
    assert full.regression
    optimum = full.regression.optimum
    held = {value.name: value.start for value in null.design.fixed}
    held |= {own: 0.0 for own in optimum.model.names if own not in null.design.index}
    if any(own.name not in optimum.model.names for own in null.design.free):
        raise InputError(f"To test {name}, give its formula an intercept: leave out the 0.", "test")
    restricted = optima.fit(optimum.model.fix(held), optimum.counts, optimum.theta)
    allowance = _allowance(model, full, changes(model, full.regression.values(restricted.theta[None])))
    return likelihood_ratio(name, restricted, optimum, full.people, plan, allowance)


def _by_laplace(
    name: str, model: FormulaModel, null: FormulaModel, full: Estimation, plan: Plan
) -> RatioTest:
    restricted = by_likelihood(null, plan.level, 0, plan.seed)
    allowance = _allowance(model, full, changes(null, restricted.summary.values[:1], model))
    statistic = max(2 * (full.fit["log_likelihood"] - restricted.fit["log_likelihood"]) - allowance, 0.0)
    df = full.fit["parameters"] - restricted.fit["parameters"]
    converged = full.diagnostics["converged"] and restricted.diagnostics["converged"]
    return RatioTest(name, statistic, df, chi2_tail(statistic, df) if converged else math.nan)


def _allowance(model: FormulaModel, full: Estimation, at_null: Floats) -> float:
    """To first order, how far the statistic falls under the least decisive account of missing confidence."""
    return 2 * float(np.max(at_null - changes(model, full.summary.values[:1]), initial=0))
