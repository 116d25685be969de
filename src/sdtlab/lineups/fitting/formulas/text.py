"""What a lineup fit with formulas or priors says in words."""

import math
from collections.abc import Mapping
from typing import Any

from sdtlab.inference.bayes.sampling import SAMPLING
from sdtlab.inference.design import statement
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.fit import text as term_text
from sdtlab.inference.fit.estimation import Estimation
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.predictive import far_too_many
from sdtlab.inference.fit.ranking import EVIDENCE_METHODS
from sdtlab.lineups.fitting.formulas.model import FormulaModel
from sdtlab.lineups.fitting.options import DEFAULT_RESAMPLES, Plan
from sdtlab.lineups.fitting.text import AS_INDEPENDENT, parameter_meanings, rough_resampling
from sdtlab.results import GroupResult
from sdtlab.results.wording import interval, p_words

_POOR_FIT = 0.01


def _has_shapes(model: FormulaModel) -> bool:
    return any(parameter.family for parameter in model.family.parameters)


def meanings(model: FormulaModel) -> dict[str, str]:
    """Each estimate's name in plain words."""
    labels, scale = model.counts.labels, model.built.scales[0]
    sentences = {f"c{k + 1}": f"criterion for confidence {labels[b]}" for k, b in enumerate(scale.picks)}
    sentences |= {
        f"r{k}": f"criterion for rejecting at {labels[b]}" for k, b in enumerate(scale.rejections) if k
    }
    spacing = {"sd_delta": "SD across people of the log gaps between criteria, given a"}
    return sentences | parameter_meanings(model.built.rule) | Coefficients(model.design).meanings() | spacing


def summary(model: FormulaModel, findings: GroupResult, fit: Mapping[str, Any], level: float) -> list[str]:
    """The effects, the parameters, how much people differ, and the predictive check."""
    estimates = findings.estimates
    who = "the typical participant" if model.members else "these witnesses"
    where = f" where {case}" if (case := statement.reference_case(model.design)) else ""
    sigma = f" and σ is {interval(estimates['sigma'], level)}" if "sigma" in estimates else ""
    said = [
        *findings.summary,
        f"For {who}{where}, μ is {interval(estimates['mu'], level)}{sigma}, under the {fit['rule']} rule.",
    ]
    said += [
        f"{own.name} ({own.meaning}) is {interval(estimates[own.name], level)}."
        for own in model.built.rule.parameters
    ]
    said += statement.added_terms(model.design)
    if "sd_mu" in estimates:
        said.append(f"People's μ differ with an SD of {interval(estimates['sd_mu'], level)}.")
    people = f" from {model.people:,} people" if model.people > 1 else ""
    said.append(f"The fit is to {model.counts.trials.sum():,.0f} lineups{people}.")
    if model.statement.bayes:
        verdict = "rejects" if fit["p"] < 0.05 else "does not reject"
        each = f", and rejects it for {fit['people_misfit']} of the people" if "people_misfit" in fit else ""
        said[-1] += (
            f" At the 5% level, a posterior predictive check {verdict} the model for the summed counts{each}."
        )
    elif not math.isnan(fit.get("p", math.nan)):
        said[-1] += f" A bootstrap test of its G² gives {p_words(fit['p'])}."
    return said


def resampling_warnings(model: FormulaModel, estimation: Estimation, plan: Plan) -> list[str]:
    """What limits the intervals of an exact maximum-likelihood fit."""
    if not estimation.regression:
        return []
    warnings = list(rough_resampling(estimation.people, plan.bootstrap or DEFAULT_RESAMPLES, plan))
    return [*warnings, AS_INDEPENDENT] if model.people and not estimation.people else warnings


def misfit_warnings(model: FormulaModel, fit: Mapping[str, Any]) -> list[str]:
    """Misfit, with the likeliest remedies."""
    sentences = []
    structure = model.built.structure
    if fit.get("p", 1) < _POOR_FIT:
        sizes = {stratum.size for stratum in model.counts.strata}
        c1_varies = any(own.part.parameter.name == "c1" for own in Coefficients(model.design).fixed)
        remedies = {
            "--thresholds free": structure.linear_criteria,
            "--variance unequal": "sigma" not in structure.free,
            "a formula that lets c1 differ by lineup size": len(sizes) > 1 and not c1_varies,
            "formulas for the conditions, or for the faces shown": True,
            "another --rule": True,
        }
        sentences.append(
            "The model does not describe the summed counts, so its intervals may be too narrow. See the "
            f"figure check, and try: {'; '.join(text for text, helps in remedies.items() if helps)}."
        )
    if far_too_many(fit.get("people_misfit", 0), model.people):
        remedy = "Try fewer --bins, or another --rule."
        if _has_shapes(model) and "sd_delta" not in model.design.index:
            remedy = 'Let each space the criteria in their own way, with --prior "sd_delta=halfnormal(0.5)".'
        sentences.append(
            "The model fails for more people than chance explains, so read their estimates with care. "
            f"{remedy}"
        )
    return sentences


def assumptions(model: FormulaModel) -> list[str]:
    """Each with the way that a breach moves the answer."""
    rule, (reported,) = model.built.rule, model.built.reported
    sentences = [
        f"Under the {rule.name} rule {rule.description}. If they decide another way, estimates are on "
        "another scale: compare them only within one rule.",
        "Lineups are independent given the model's effects. Differences that it leaves out, between people "
        "or between the faces shown, lower μ, usually raise σ, and make intervals too narrow.",
    ]
    if model.members:
        sentences.append(
            "People come from one population, and each one's estimate is drawn towards the group's. Somebody "
            "quite unlike the rest is more extreme than shown."
        )
    elif not model.people:
        sentences.append(
            "Each lineup had its own witness. If anybody saw several, name people with --participant."
        )
    if "innocent_mu" not in reported:
        sentences.append(
            "An innocent suspect is like a filler. If one would stand out, the culprit is harder to tell "
            "from an innocent suspect than these estimates suggest."
        )
    return sentences


def methods(model: FormulaModel, plan: Plan, weighed: Model | None) -> str:
    """A paragraph for a paper. ``weighed`` is the model with the priors of any Bayes factors."""
    kind = "Bayesian" if model.statement.bayes else "maximum-likelihood"
    said = [
        f"A {kind} {model.built.rule.name}-rule model was fitted to the responses, with exact response "
        "probabilities (see Wixted et al., 2018)."
    ]
    if len(model.built.scales[0].criteria) > 1:
        free = ", and each gap between them could depart from that spacing" if _has_shapes(model) else ""
        said.append(f"From c1, criteria were spaced in log odds with scale a (Selker et al., 2019){free}.")
    said.append(statement.methods(model.design))
    if model.statement.bayes:
        said += [statement.priors_sentence(model.design, in_table=True), SAMPLING]
    else:
        said.append(_intervals(model, plan))
    said.append(term_text.methods(model, model.statement.bayes))
    if weighed:
        said += [EVIDENCE_METHODS, "For these:", statement.priors_sentence(weighed.design)]
    return " ".join(filter(None, said))


def _intervals(model: FormulaModel, plan: Plan) -> str:
    resamples = f"{plan.bootstrap or DEFAULT_RESAMPLES:,}"
    if model.design.blocks:
        return (
            "Random effects were integrated out by Laplace's approximation, and intervals come from a "
            "t approximation."
        )
    if plan.resample == "participants" or (model.people > 1 and plan.resample is None):
        return (
            f"Intervals and tests come from {resamples} resamples of participants, widened for their number."
        )
    others = f"percentile intervals from {resamples} data sets simulated from the fit"
    if model.is_approximated(plan):
        others = "intervals from the normal approximation to the coefficients"
    return f"Coefficients have profile intervals unless confidence is missing, and the rest have {others}."
