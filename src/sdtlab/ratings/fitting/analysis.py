"""``ratings.fit``: signal detection models of confidence ratings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from sdtlab.errors import FitError
from sdtlab.inference.bayes.limits import check_sizes
from sdtlab.inference.family import Readout
from sdtlab.inference.fit import predictive
from sdtlab.inference.fit import text as term_text
from sdtlab.inference.fit.answers import Asked, rehearse
from sdtlab.inference.fit.estimation import (
    Estimation,
    Sampler,
    by_likelihood,
    from_posterior,
)
from sdtlab.inference.fit.result import Fit
from sdtlab.inference.fit.separate import with_separate_people
from sdtlab.options import shared
from sdtlab.options.declaration import Only, Range
from sdtlab.options.shared import WITH_BAYES, By, Chains, Draws, Formula, Jobs, Level, NoItems, Prior, Seed
from sdtlab.ratings import keywords
from sdtlab.ratings.alternatives import text as choice_text
from sdtlab.ratings.alternatives.findings import choice_findings
from sdtlab.ratings.alternatives.model import ChoiceModel
from sdtlab.ratings.alternatives.readout import ChoiceReadout
from sdtlab.ratings.bands import Bands
from sdtlab.ratings.data import RatingData
from sdtlab.ratings.fitting import tables, text
from sdtlab.ratings.fitting.chance import below_chance
from sdtlab.ratings.fitting.intervals import with_shared_profiles
from sdtlab.ratings.groups import model_of_group
from sdtlab.ratings.models.binary_roc import unidentified_shape
from sdtlab.ratings.models.building import RatingModel, usual_model
from sdtlab.ratings.models.metacognition import pooled_difficulty
from sdtlab.ratings.models.readout import RatingReadout
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.reading.tasks import stimuli_of
from sdtlab.results import DEFAULT_SEED, GroupResult, Table
from sdtlab.results.references import MACMILLAN, NUTS, RHAT, SELKER

DEFAULT_BOOTSTRAP = 500


def _readout(settings: Mapping[str, Any]) -> Readout:
    return (ChoiceReadout if "alternatives" in settings else RatingReadout).of(settings)


class RatingFit(Fit):
    readout = staticmethod(_readout)


def fit(
    data: RatingData,
    formula: Formula = None,
    *,
    means: shared.Means = None,
    contrast: shared.Contrast = None,
    measure: shared.Measure = None,
    equivalence: shared.Equivalence = None,
    individuals: Annotated[shared.Individuals, WITH_BAYES] = False,
    thresholds: keywords.Thresholds = "flexible",
    model: keywords.Model = None,
    method: keywords.Method = "bayes",
    independent: keywords.Independent = False,
    no_items: NoItems = False,
    prior: Prior = None,
    prior_set: Annotated[keywords.PriorSet, WITH_BAYES] = None,
    chains: Annotated[Chains, WITH_BAYES] = None,
    draws: Annotated[Draws, WITH_BAYES] = None,
    bootstrap: Annotated[
        int | None,
        "Resamples behind each observer's AUC and thresholds; by default 500.",
        Range(20, 100_000),
        Only("method", "ml"),
    ] = None,
    by: By = None,
    level: Level = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
) -> Fit:
    """Fit a signal detection model to ratings; hierarchically, if they come from several participants.

    Given a formula such as ``"mu ~ condition"``, the thresholds and σ may differ by condition too, unless
    they have formulas of their own.

    Examples
    --------
    >>> from sdtlab import ratings
    >>> result = ratings.fit(ratings.example("observer"), thresholds="linear")
    >>> auc = result.estimates["auc"]
    >>> 0.5 < auc.lower < auc.estimate < auc.upper < 1
    True
    """
    asked = Asked.of(
        means=means, contrast=contrast, measure=measure, equivalence=equivalence, individuals=individuals
    )
    model = model or usual_model(data)
    specification = Specification.of(
        formula, thresholds, model, prior, prior_set or "default", independent, no_items, data.task
    ).on_a_scale_of(len(data.labels))
    bayes = method == "bayes"
    sets = bootstrap or DEFAULT_BOOTSTRAP
    models = [(group, model_of_group(group, rows, specification, bayes)) for group, rows in data.groups(by)]
    check_sizes((own.target() for _, own in models), chains, draws)
    for _, own in models:
        rehearse(own, asked, bayes)
    results = []
    meanings: dict[str, str] = {}
    for group, own in models:
        bands = None if bayes else Bands.of(own)
        if bayes:
            estimation = _sampled(own, Sampler(chains, draws, seed, jobs), level)
        else:
            estimation = _maximised(own, bands, level, sets, seed, jobs)
        fitted = estimation.model
        if isinstance(fitted, RatingModel):
            findings = _findings(fitted, estimation, bands, seed, jobs)
        else:
            assert isinstance(fitted, ChoiceModel)
            findings = choice_findings(fitted, estimation, seed, jobs)
        if own.data.folded or isinstance(own, ChoiceModel):  # the reader warns of one scale of ratings
            findings = replace(findings, warnings=[*below_chance(findings), *findings.warnings])
        results.append(replace(findings, group=group))
        meanings |= fitted.meanings()
    first = models[0][1]
    if isinstance(first, ChoiceModel):
        subject = "forced choices"
        assumptions = choice_text.assumptions(first)
        methods = f"{choice_text.methods(first)} {text.estimation(first.design, bayes, sets)}"
        references = [MACMILLAN]
    else:
        subject = "confidence ratings"
        assumptions = text.assumptions(specification, first.people > 1)
        methods = text.methods(first, bayes, sets)
        references = [*specification.evidence.reporting.references, SELKER]
    return RatingFit(
        "ratings fit",
        f"Signal detection model of {subject}",
        results,
        settings={"model": model},
        assumptions=assumptions,
        methods=f"{methods} {term_text.methods(first, bayes)}".strip(),
        references=[*references, *([NUTS, RHAT] if bayes else []), *term_text.references(first, bayes)],
        meanings=meanings,
    ).answering(asked)


def _sampled(model: RatingModel | ChoiceModel, sampler: Sampler, level: float) -> Estimation:
    """The Bayesian fit. If it fails for a known cause, the error gives that."""
    try:
        return from_posterior(model, sampler.run(model.target()), level)
    except FitError as error:
        if isinstance(model, RatingModel) and (causes := unidentified_shape(model)):
            raise FitError(f"The sampler gave no estimate. {causes[0]}") from error
        raise


def _maximised(
    model: RatingModel | ChoiceModel, bands: Bands | None, level: float, sets: int, seed: int, jobs: int
) -> Estimation:
    """The maximum-likelihood fit, and each person's own, which is to the ``bands`` if there are any."""
    alone = bands.model if bands else model
    estimation = with_shared_profiles(by_likelihood(model if model.members else alone, level, sets, seed))
    estimation = with_separate_people(estimation, alone, bands.of_point if bands else None, sets, seed, jobs)
    if not bands:
        return estimation
    if model.members:
        people = {label: bands.on_whole_scale(own) for label, own in estimation.participants.items()}
        return replace(estimation, participants=people)
    whole = by_likelihood(model, level, 0, seed).fit  # so that the AIC can be set beside any other model's
    criteria = {name: whole[name] for name in ("log_likelihood", "parameters", "aic", "bic")}
    return replace(estimation, fit=estimation.fit | criteria)


def _findings(
    model: RatingModel, estimation: Estimation, bands: Bands | None, seed: int, jobs: int
) -> GroupResult:
    """The engine's findings, with the sentences and the checks of a rating model."""
    findings = estimation.findings(jobs)
    summary = estimation.summary
    check = predictive.check(model.family, model.likelihood, summary, [seed, 1])
    sentences = text.summary(model, findings, summary.level, bands)
    warnings = [*unidentified_shape(model), *findings.warnings]
    warnings += text.untypical(model, findings.estimates, findings.participants)
    if model.readout.model.splits_responses:
        warnings += [*text.near_chance(findings.estimates), *pooled_difficulty(model.data, model.design)]
    fit = findings.fit
    conditions = None
    unshown = {}
    if estimation.posterior:
        fit = {"g2": check.g2, "p": check.p, "people_misfit": check.misfits}
        conditions = tables.conditions(model, check)
        unshown["check"] = "The predictive check, summed over people", conditions
    if estimation.posterior or fit.get("df", 0) > 0:
        verdict = text.misfit(model, fit.get("people_misfit", fit["p"] < 0.05), conditions)
        sentences += verdict.sentences
        warnings += verdict.warnings
    if model.design.cases.factors:
        unshown["design"] = "Trials and items at each level of each factor", tables.design(model)
    unshown["counts"] = "Observed and expected ratings", tables.counts(model, check, summary.level)
    unshown["roc"] = "The typical ROC and its band", tables.roc(model, summary)
    unshown["points"] = "The ROC's points, pooled over people", tables.points(model, check)
    if model.readout.model.splits_responses:
        unshown["type_2_roc"] = "The type-2 ROC, pooled over people", tables.type_2_points(model, check)
    if estimation.posterior and "auc" in findings.estimates:
        title = "People as the prior and the posterior expect them"
        unshown["newcomers"] = title, tables.new_people(model, summary, [seed, 2])
    totals = tables.by_stimulus(check.by_member.observed).sum(axis=0).astype(int).tolist()
    return replace(
        findings,
        summary=sentences,
        totals=dict(zip(stimuli_of(model.data.task), totals, strict=True)),
        fit=fit,
        tables={**findings.tables, **{name: Table(*own, shown=False) for name, own in unshown.items()}},
        warnings=warnings,
    )
