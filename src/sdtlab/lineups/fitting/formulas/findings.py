"""``lineups fit`` with formulas or with ``--method bayes``: from the options to the result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sdtlab.errors import InputError, refuse_unused
from sdtlab.inference.bayes.limits import check_sizes
from sdtlab.inference.design.formulas import Variable, parameter_of
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.fit import predictive, ranking
from sdtlab.inference.fit import text as term_text
from sdtlab.inference.fit.answers import Asked, rehearse
from sdtlab.inference.fit.estimation import Estimation, Sampler, by_likelihood, from_posterior
from sdtlab.inference.parameters import StatedPriors
from sdtlab.lineups.bins import choose_bins
from sdtlab.lineups.counts import Counts, count, participant_codes
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.fitting.formulas import hypotheses, shorthand, text, unrecorded
from sdtlab.lineups.fitting.formulas.model import FormulaModel, Statement
from sdtlab.lineups.fitting.formulas.tables import responses_frame, summed_test
from sdtlab.lineups.fitting.options import DEFAULT_RESAMPLES, Plan
from sdtlab.lineups.fitting.readout import LineupFit
from sdtlab.lineups.fitting.tables import levels_table
from sdtlab.lineups.fitting.text import merged_meanings
from sdtlab.lineups.measures.conditions import resampled_people
from sdtlab.lineups.models.slots import has_innocent_suspect
from sdtlab.lineups.rules.catalogue import find_rule, signal_rules
from sdtlab.results import GroupResult, Table
from sdtlab.results.references import BRIDGE, LOO, NUTS, RHAT, SELKER, WIXTED_2018

Groups = Sequence[tuple[dict[str, str], LineupData]]


def fit_formulas(
    data: LineupData, groups: Groups, joint: bool, plan: Plan, terms: TermOptions, priors: StatedPriors,
    sampler: Sampler, bayes: bool, asked: Asked,
) -> LineupFit:  # fmt: skip
    """Fit each group, or all of them together if ``joint``."""
    _refuse_unsuited(plan, bayes)
    factors = list(groups[0][0]) if joint else []
    groups = [({}, data)] if joint else groups
    bins = choose_bins(data)
    counted = [count(rows, bins) for _, rows in groups]
    plan = _with_named_suspect(plan, [*priors, *map(parameter_of, terms.formulas)], counted)

    def model_of(rule: str, rows: LineupData, counts: Counts) -> FormulaModel:
        built = replace(plan, share=(), fix={}).model(rule, {"": counts})
        unused = plan.unused_by(rule)
        formulas = [own for own in terms.formulas if parameter_of(own) not in unused]
        stated = {name: own for name, own in priors.items() if name not in unused}
        statement = Statement(
            built.structure, _by_size(replace(terms, formulas=formulas), rows), stated, bayes
        )
        statement = shorthand.joined(statement, built, factors) if joint else statement
        share = [name for name in plan.share if name not in unused]
        fix = {name: value for name, value in plan.fix.items() if name not in unused}
        return FormulaModel(rows, bins, shorthand.constrained(statement, built, share, fix))

    candidates = [
        {rule: model_of(rule, rows, counts) for rule in plan.rules}
        for (_, rows), counts in zip(groups, counted, strict=True)
    ]
    check_sizes((own[plan.rules[0]].target() for own in candidates), sampler.chains, sampler.draws)
    for own in candidates:
        rehearse(own[plan.rules[0]], asked, bayes)
    models, results = zip(*(_best_of(own, plan, sampler) for own in candidates), strict=True)
    results = tuple(replace(own, group=group) for own, (group, _) in zip(results, groups, strict=True))
    is_weighed = bayes and (len(plan.rules) > 1 or bool(plan.test))
    return LineupFit(
        "lineups fit",
        "Bayesian lineup model fit" if bayes else "Lineup model fit",
        list(results),
        assumptions=[*text.assumptions(models[0]), *(ranking.EVIDENCE_ASSUMPTIONS if is_weighed else ())],
        methods=text.methods(models[0], plan, hypotheses.narrowed(models[0])(1.0) if is_weighed else None),
        references=[
            WIXTED_2018,
            SELKER,
            *([NUTS, RHAT] if bayes else []),
            *([BRIDGE, LOO] if is_weighed else []),
            *term_text.references(models[0], bayes),
        ],
        meanings=merged_meanings(
            (", ".join(own.group.values()), text.meanings(model))
            for own, model in zip(results, models, strict=True)
        ),
    )


def _by_size(terms: TermOptions, data: LineupData) -> TermOptions:
    """Witnesses set their criteria by the number of faces, so sharing them among sizes would bias mu."""
    sizes = data.rows["size"].to_numpy()
    if len(np.unique(sizes[data.rows["count"] > 0])) == 1:
        return terms
    for name in sorted(data.columns, key=lambda name: "size" not in name.lower()):
        pairs = np.unique([sizes, data.column(name).cat.codes], axis=1)
        if pairs.min() >= 0 and all(len(set(values)) == len(values) for values in pairs):
            return replace(terms, for_criteria=Variable(name, "factor"))
    return terms


def _refuse_unsuited(plan: Plan, bayes: bool) -> None:
    if not find_rule(plan.rules[0]).uses_confidence:
        raise InputError(
            f"The {plan.rules[0]} rule has no memory signals or criteria for formulas or priors. Use "
            f"--method ml with --by and --joint, or one of: {', '.join(signal_rules())}.",
            "rule",
        )
    why = "to a Bayesian fit" if bayes else "to a fit with formulas"
    refuse_unused(why, objective=None if plan.objective == "g2" else plan.objective, scheduler=plan.scheduler)
    if bayes:
        refuse_unused(why, bootstrap=plan.bootstrap, resample=plan.resample)
    if plan.resample == "lineups":
        raise InputError(
            "A fit with formulas resamples participants, or simulates from the model. Use --resample model.",
            "resample",
        )


def _with_named_suspect(plan: Plan, names: list[str], counted: list[Counts]) -> Plan:
    """A prior or formula for the innocent suspect asks for that parameter."""
    named = [name for name in names if "innocent_" in name]
    if named and plan.innocent_distribution is None and any(map(has_innocent_suspect, counted)):
        plan = replace(plan, innocent_distribution="free" if "sigma" in " ".join(named) else "shifted")
    return plan.for_counts(counted)


def _best_of(
    models: Mapping[str, FormulaModel], plan: Plan, sampler: Sampler
) -> tuple[FormulaModel, GroupResult]:
    """The best rule's model and findings, after any ranking of the rules and before any tests."""
    model = models[plan.rules[0]]
    ranked = GroupResult()
    if len(models) > 1:
        if model.statement.bayes:
            ranked = ranking.by_evidence(
                {rule: hypotheses.narrowed(own) for rule, own in models.items()}, plan.level, sampler
            )
        else:
            ranked = ranking.by_criteria(models, plan.seed)
        model = models[ranked.tables["models"].frame["model"][0]]
    nulls = hypotheses.null_models(model, plan)
    estimation = unrecorded.allowing(model, _estimated(model, plan, sampler))
    findings = _findings(model, estimation, plan)
    tests = hypotheses.tested(model, nulls, estimation, plan, sampler) if nulls else GroupResult()
    verdicts = [sentence for sentence in ranked.summary if not sentence.startswith("Each model")]
    tables = {name: own for name, own in ranked.tables.items() if name != "formulas"}
    return model, replace(
        findings,
        summary=[*verdicts, *findings.summary, *tests.summary],
        tables={**tables, **tests.tables, **findings.tables},
        warnings=[
            *ranked.warnings,
            *findings.warnings,
            *text.resampling_warnings(model, estimation, plan),
            *tests.warnings,
        ],
    )


def _estimated(model: FormulaModel, plan: Plan, sampler: Sampler) -> Estimation:
    if model.statement.bayes:
        return from_posterior(model, sampler.run(model.target()), plan.level)
    if model.design.blocks:
        refuse_unused("to a fit with random effects", bootstrap=plan.bootstrap, resample=plan.resample)
    (people,) = resampled_people([model.data], "lineups" if plan.resample == "model" else plan.resample)
    person = None if people is None else participant_codes(model.data)
    return by_likelihood(
        model,
        plan.level,
        None if model.is_approximated(plan) else plan.bootstrap or DEFAULT_RESAMPLES,
        plan.seed,
        person,
        plan.jobs,
    )


def _findings(model: FormulaModel, estimation: Estimation, plan: Plan) -> GroupResult:
    """The engine's findings, with the sentences and the check of a lineup model."""
    findings = estimation.findings(plan.jobs, partial(hypotheses.of_term, model, estimation, plan))
    summary = estimation.summary
    check = predictive.check(model.family, model.likelihood, summary, [plan.seed, 1])
    fit = {"rule": model.built.rule.name, **findings.fit}
    if estimation.posterior:
        fit |= summed_test(model.built, check.by_pattern)
        fit |= {"people_misfit": check.misfits} if model.members else {}
    elif estimation.regression and model.family.nuisance and model.design.cases.predictors:
        fit = {name: value for name, value in fit.items() if name not in ("chi2", "df")}
        fit |= summed_test(model.built, check.by_pattern) | ({"p": math.nan} if estimation.people else {})
    responses = Table(
        "Observed and expected responses", responses_frame(model.built, summary, check), shown=False
    )
    findings = replace(
        findings,
        summary=text.summary(model, findings, fit, plan.level),
        totals=model.counts.totals(),
        fit=fit,
        tables={**findings.tables, "responses": responses, "levels": levels_table(model.built)},
        warnings=[*findings.warnings, *text.misfit_warnings(model, fit)],
    )
    return unrecorded.with_allowance(findings) if summary.intervals.allowance.size else findings
