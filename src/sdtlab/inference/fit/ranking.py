"""Models of the same data put in order: by Bayes factors and cross-validation, or by AIC and BIC."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab import progress
from sdtlab.inference.bayes.evidence import Evidence, bridge, leave_one_out, under_other_priors
from sdtlab.inference.design.statement import added_terms, model_table, prior_conflicts
from sdtlab.inference.fit.estimation import Sampler, by_likelihood
from sdtlab.inference.fit.model import Model
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z
from sdtlab.results import Estimate, GroupResult, Table
from sdtlab.results.wording import number

_WIDTHS = {"narrow": 0.5, "wide": 2.0}
_UNRELIABLE_K = 0.7
_LARGE_ERROR = 0.3
_DECISIVE = math.log(3)

Row = dict[str, Any]
Candidate = Callable[[float], Model]  # the model, with the SD of every normal prior times this
MEANINGS = {
    "log_bayes_factor": "best model over the next; the interval is Monte Carlo error",
    "elpd_difference": "the same two models, by cross-validation",
    "aic_difference": "next model's AIC less the best's",
    "bic_difference": "the same two models, by BIC",
}
EVIDENCE_METHODS = (
    "Marginal likelihoods were estimated by bridge sampling (Meng & Wong, 1996), and again with the SD of "
    "every normal and half-normal prior halved and doubled (but for those of a long scale's single gaps), "
    "by reweighting the draws where that was reliable. Predictive accuracy was estimated by "
    "Pareto-smoothed importance sampling, leaving out one trial at a time (Vehtari et al., 2017)."
)
EVIDENCE_ASSUMPTIONS = (
    "A Bayes factor depends on the priors. Wider priors on an effect favour the model without it.",
    "Cross-validation leaves out one trial, so it scores predictions of more trials from the same people and "
    "items. It says little about an effect's average across people.",
)


class _Weighed(NamedTuple):
    """One model's marginal likelihood under each width of prior, and its leave-one-out scores by row."""

    model: Model
    evidence: dict[str, Evidence]
    score: Floats
    pareto_k: Floats
    parameters: Floats
    diagnostics: dict[str, Any]
    warnings: list[str]


def by_evidence(candidates: Mapping[str, Candidate], level: float, sampler: Sampler) -> GroupResult:
    """Bayes factors and PSIS-LOO against the model with the highest marginal likelihood."""
    weighed = dict(zip(candidates, _weigh_each(list(candidates.values()), sampler), strict=True))
    models = {name: own.model for name, own in weighed.items()}
    ranked = sorted(weighed, key=lambda name: -weighed[name].evidence["stated"].log)
    best, trials = weighed[ranked[0]], models[ranked[0]].data.rows["count"].to_numpy(float)
    factors = [{"model": name, **_bayes_factors(weighed[name], best)} for name in ranked]
    scores = [{"model": name, **_cross_validation(weighed[name], best, trials)} for name in ranked]
    warnings = [
        f"{name}: {warning}"
        for name, factor, score in zip(ranked, factors, scores, strict=True)
        for warning in [*weighed[name].warnings, *_imprecision(factor, score, trials.sum())]
    ]
    runs = [own.diagnostics for own in weighed.values()]
    combine: dict[str, Any] = {"min_ess": min, "max_rhat": max, "divergences": sum, "sampling_seconds": sum}
    combine |= dict.fromkeys(("chains", "draws", "warm_up"), min)
    return GroupResult(
        summary=[
            *_factor_verdict(factors[0]["model"], factors[1]),
            _cross_validation_verdict(scores[1]),
            *_shared_terms(models),
        ],
        estimates={
            "log_bayes_factor": _around(
                -factors[1]["log_bayes_factor"], factors[1]["monte_carlo_error"], level
            ),
            "elpd_difference": _around(-scores[1]["elpd_difference"], scores[1]["se"], level),
        },
        diagnostics={name: how(run[name] for run in runs) for name, how in combine.items()},
        tables={
            "models": Table("Natural-log Bayes factors against the best model", pd.DataFrame(factors)),
            "loo": Table(
                "Leave-one-trial-out cross-validation, against the same model", pd.DataFrame(scores)
            ),
            **_formulas_table(models),
        },
        warnings=warnings,
    )


def hypotheses(full: Candidate, nulls: Mapping[str, Candidate], sampler: Sampler) -> GroupResult:
    """The Bayes factor and the gain in elpd of each hypothesis, against the full model."""
    reference, *weighed = _weigh_each([full, *nulls.values()], sampler)
    trials = reference.model.data.rows["count"].to_numpy(float)
    rows, sentences, warnings = [], [], []
    for name, own in zip(nulls, weighed, strict=True):
        row = {
            "hypothesis": name,
            **_bayes_factors(own, reference),
            **_cross_validation(own, reference, trials),
        }
        rows.append(row)
        warnings += [f"{name}: {text}" for text in (*own.warnings, *_imprecision(row, row, trials.sum()))]
        if row["log_bayes_factor"] > 0:
            sentences += _factor_verdict(name, {"model": "the full model", **_bayes_factors(reference, own)})
        else:
            sentences += _factor_verdict("the full model", {"model": name, **row})
    unshown = ["log_marginal_likelihood", "elpd", "effective_parameters", "unreliable_trials"]
    title = "Each hypothesis over the full model: natural-log Bayes factors, and cross-validation"
    return GroupResult(
        summary=sentences,
        tables={"tests": Table(title, pd.DataFrame(rows).drop(columns=unshown))},
        warnings=[*(f"the full model: {text}" for text in reference.warnings), *warnings],
    )


def _shared_terms(models: Mapping[str, Model]) -> list[str]:
    """What was added to every one of the models."""
    first, *others = (added_terms(model.design, "Each model") for model in models.values())
    return [sentence for sentence in first if all(sentence in own for own in others)]


def _formulas_table(models: Mapping[str, Model]) -> dict[str, Table]:
    """The whole of each model, if any has a formula."""
    rows = [
        {"model": name, "parameter": row.parameter, "formula": row.formula}
        for name, model in models.items()
        for table in model_table(model.design).values()
        for row in table.frame.itertuples()
    ]
    title = "Each model's formulas, with the terms that were added"
    return {"formulas": Table(title, pd.DataFrame(rows))} if rows else {}


def _weigh_each(candidates: Sequence[Candidate], sampler: Sampler) -> list[_Weighed]:
    weighed = []
    for place, candidate in enumerate(candidates, 1):
        with progress.part(f"Model {place} of {len(candidates)}"):
            weighed.append(_weigh(candidate, sampler))
    return weighed


def _weigh(candidate: Candidate, sampler: Sampler) -> _Weighed:
    model = candidate(1.0)
    posterior = sampler.run(model.target())
    seed = [sampler.seed, 1]
    evidence = {"stated": bridge(posterior, seed)}
    warnings = [*posterior.warnings, *prior_conflicts(model.design, posterior.pooled)]
    scores = leave_one_out(posterior)
    diagnostics = posterior.diagnostics
    others = {name: candidate(width) for name, width in _WIDTHS.items()}
    reweighted = {
        name: under_other_priors(evidence["stated"], posterior, [value.prior for value in other.design.free])
        for name, other in others.items()
    }
    del posterior  # or two sets of draws would be held at once
    for name, other in others.items():
        if (known := reweighted[name]) is None:
            with progress.part(f"With {name} priors"):
                posterior = sampler.run(other.target())
                known = bridge(posterior, seed)
            warnings += [f"With {name} priors: {warning}" for warning in posterior.warnings]
            del posterior
        evidence[name] = known
    return _Weighed(model, evidence, *scores, diagnostics, warnings)


def _bayes_factors(own: _Weighed, best: _Weighed) -> Row:
    stated, leading = own.evidence["stated"], best.evidence["stated"]
    return {
        "log_marginal_likelihood": stated.log,
        "log_bayes_factor": stated.log - leading.log,
        "monte_carlo_error": 0.0 if own is best else math.hypot(stated.error, leading.error),
        **{
            f"log_bayes_factor_{priors}": own.evidence[priors].log - best.evidence[priors].log
            for priors in _WIDTHS
        },
    }


def _cross_validation(own: _Weighed, best: _Weighed, trials: Floats) -> Row:
    difference = own.score - best.score
    return {
        "elpd": trials @ own.score,
        "elpd_difference": trials @ difference,
        "se": math.sqrt(trials @ (difference - np.average(difference, weights=trials)) ** 2),
        "effective_parameters": trials @ own.parameters,
        "unreliable_trials": int(trials @ (own.pareto_k > _UNRELIABLE_K)),
    }


def _around(value: float, error: float, level: float) -> Estimate:
    margin = critical_z(level) * error
    return Estimate(value, value - margin, value + margin)


def _imprecision(factor: Row, score: Row, trials: float) -> list[str]:
    warnings = []
    if (unreliable := score["unreliable_trials"]) > 0.001 * trials:
        warnings.append(
            f"Pareto k is above {_UNRELIABLE_K} for {unreliable:,} trials, so its elpd may be too high. "
            "Go by the Bayes factor."
        )
    if (error := factor["monte_carlo_error"]) > max(_LARGE_ERROR, abs(factor["log_bayes_factor"]) / 10):
        warnings.append(f"the Monte Carlo error of its log Bayes factor is {error:.2f}. Raise --draws.")
    return warnings


def _factor(log: float) -> str:
    if -4 < log < 12:
        return f"{math.exp(log):,.{2 if log < 2 else 0}f}"
    return f"about 10^{log / math.log(10):.0f}"


def _factor_verdict(best: str, runner_up: Row) -> list[str]:
    lead, narrow, wide = (-runner_up[f"log_bayes_factor{end}"] for end in ("", "_narrow", "_wide"))
    verdict = f'favour "{best}" over' if lead > _DECISIVE else f'barely distinguish "{best}" from'
    fragile = min(narrow, wide) < _DECISIVE < max(lead, narrow, wide)
    ending = ", so the conclusion depends on the prior." if fragile else "."
    return [
        f'The data {verdict} "{runner_up["model"]}": the Bayes factor is {_factor(lead)} '
        f"(its logarithm is {number(lead)}, with Monte Carlo error "
        f"{number(runner_up['monte_carlo_error'])}).",
        f"With priors half as wide it is {_factor(narrow)}, and twice as wide {_factor(wide)}{ending}",
    ]


def _cross_validation_verdict(runner_up: Row) -> str:
    gain, error = -runner_up["elpd_difference"], runner_up["se"]
    view = "agrees" if gain > 0 else f'prefers "{runner_up["model"]}"'
    if abs(gain) <= max(2 * error, 1e-9):
        view = "cannot tell them apart"
    return (
        f"Cross-validation {view}: the difference in elpd is {number(gain)}, with standard error "
        f"{number(error)}."
    )


def by_criteria(models: Mapping[str, Model], seed: int) -> GroupResult:
    """AIC and BIC against the model with the lowest AIC."""
    fitted = {name: by_likelihood(model, 0.95, 0, seed) for name, model in models.items()}
    columns = ("parameters", "log_likelihood", "aic", "bic")
    rows = [{"model": name, **{key: own.fit[key] for key in columns}} for name, own in fitted.items()]
    frame = pd.DataFrame(rows).sort_values("aic", kind="stable", ignore_index=True)
    for criterion in ("aic", "bic"):
        frame[f"{criterion}_difference"] = frame[criterion] - frame[criterion][0]
    first, second, by_bic = frame["model"][0], frame.iloc[1], frame["model"][frame["bic"].idxmin()]
    close = ", which is too little to choose by" if second["aic_difference"] < 2 else ""
    return GroupResult(
        summary=[
            f'"{first}" has the lowest AIC, {number(second["aic_difference"])} below that of '
            f'"{second["model"]}"{close}.',
            "It has the lowest BIC too." if by_bic == first else f'BIC prefers "{by_bic}".',
            *_shared_terms(models),
        ],
        estimates={name: Estimate(float(second[name])) for name in ("aic_difference", "bic_difference")},
        tables={"models": Table("Information criteria; lower is better", frame), **_formulas_table(models)},
        warnings=[f"{name}: {warning}" for name, own in fitted.items() for warning in own.warnings],
    )
