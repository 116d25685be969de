"""What base rates by department and by predictors say in words."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from sdtlab.inference.bayes.sampling import SAMPLING
from sdtlab.inference.design import statement
from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.fit.predictive import far_too_many
from sdtlab.lineups.base_rates import text as base_rate_text
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS
from sdtlab.lineups.base_rates.regression.model import RegressionModel
from sdtlab.lineups.base_rates.sensitivity import Sensitivity
from sdtlab.results import Estimate, Table
from sdtlab.results.wording import interval, percent

_FEW_DEPARTMENTS = 5
_MOST_NAMED = 10
_NO_CHANGE = 1e-9


def title(models: Sequence[RegressionModel], pool: str | None) -> str:
    variables = [variable for model in models for variable in model.design.cases.predictors]
    names = [pool] if pool else [str(models[0].data.column(own.column).name) for own in variables]
    by = statement.in_words(list(dict.fromkeys(names)))
    return f"The base rate of guilty suspects, by {by}" if by else "The base rate of guilty suspects"


def meanings(model: RegressionModel) -> dict[str, str]:
    """Each estimate's name in plain words."""
    pool = model.pool
    coefficients = Coefficients(model.design).meanings()
    meanings = base_rate_text.meanings(model.audit.options) | {
        name: text.replace("logit base_rate", "the base rate's log odds")
        for name, text in coefficients.items()
    }
    if not pool:
        return meanings
    return meanings | {
        "base_rate": f"{meanings['base_rate']}, in the typical {pool}",
        "ppg": "Share of identified suspects who are guilty, there",
        "overall_base_rate": f"{meanings['base_rate']}, in all these records",
        "new_base_rate": f"The base rate to expect of another {pool}",
    }


def effects(model: RegressionModel, tables: Mapping[str, Table]) -> Iterator[str]:
    """What each predictor does to the base rate, and whether it changes memory instead."""
    if "predictors" not in tables:
        return
    values = tables["predictors"].frame
    changes = tables["changes"].frame
    for name, own in values.groupby("predictor", sort=False):
        yield _effect(str(name), own, changes[changes["predictor"] == name], model.audit.options.level)
    if values["predictor"].nunique() > 1:
        yield (
            "Each of these comparisons holds the other predictors alike: a number at its mean, and "
            "categories in equal shares."
        )


def _effect(name: str, values: pd.DataFrame, changes: pd.DataFrame, level: float) -> str:
    rates = values.set_index("value")["base_rate"]
    of_rate = changes[changes["parameter"] == "base_rate"]
    if not of_rate[["lower", "upper"]].abs().gt(_NO_CHANGE).any(axis=None):
        return f"The formulas give every value of {name} the same base rate."
    change = of_rate.iloc[int(of_rate["estimate"].abs().to_numpy().argmax())]
    earlier, later = change["earlier"], change["later"]
    is_trend = values["trend"].iloc[0]
    first, second = (f"{percent(rates[own])} where {name} is {own}" for own in (earlier, later))
    if is_trend:
        said = f"Along a steady trend, the base rate goes from {first} to {second}."
    elif len(values) > 2:
        said = f"Of {len(of_rate)} comparisons, the largest is between a base rate of {first} and {second}."
    else:
        said = f"The base rate is {first}, and {second}."
    # The median of a difference is not the difference of the medians, which the reader has just been given.
    estimate = round(100 * rates[later]) - round(100 * rates[earlier])
    lower, upper = (100 * change[part] for part in ("lower", "upper"))
    said += (
        f" That is a {'change' if is_trend else 'difference'} of {estimate:+.0f} percentage points "
        f"({100 * level:g}% interval {lower:+.0f} to {upper:+.0f})"
    )
    if lower < 0 < upper:
        said += ", so these records do not show that it " + ("changed." if is_trend else "differs.")
    elif len(values) > 2 and not is_trend:
        said += ". The largest of several can look clear by chance."
    elif is_trend:
        said += f", so it {'rises' if lower > 0 else 'falls'} with {name}."
    else:
        said += f", so it is {'higher' if lower > 0 else 'lower'} where {name} is {later}."
    memory = changes.query("parameter == 'mu' and earlier == @earlier and later == @later").iloc[0]
    if memory["lower"] > 0 or memory["upper"] < 0:
        side = "better" if memory["lower"] > 0 else "worse"
        said += (
            f" Witnesses remember the culprit {side} where {name} is {later}, which these figures allow for."
        )
    return said


def pooled_summary(
    model: RegressionModel,
    estimates: Mapping[str, Estimate],
    departments: pd.DataFrame,
    of_predictors: list[str],
    choices: Sensitivity,
) -> list[str]:
    """The typical base rate, the extremes, and what bias would do."""
    audit = model.audit
    pool = model.pool
    shown = {name: interval(value, audit.options.level, as_percent=True) for name, value in estimates.items()}
    where = f" where {case}" if (case := statement.reference_case(model.design)) else ""
    low, high = (
        departments.loc[end] for end in (departments["base_rate"].idxmin(), departments["base_rate"].idxmax())
    )
    new = estimates["new_base_rate"]
    return [
        f"{base_rate_text.headline(audit, 'all')}{base_rate_text.premise(audit)}.",
        f"In the typical {pool}{where}, that share is {shown['base_rate']}, and {shown['ppg']} of identified "
        "suspects were guilty.",
        f"The {len(departments):,} estimates run from {percent(low['base_rate'])} ({low['department']}) to "
        f"{percent(high['base_rate'])} ({high['department']}), and another {pool} like these would lie "
        f"between {percent(new.lower)} and {percent(new.upper)}. These records cannot show whether the true "
        "base rates differ, or by how much, because unlike witnesses can pass for unlike base rates.",
        *of_predictors,
        *base_rate_text.other_choices(audit, choices),
        *base_rate_text.allowances(audit),
    ]


def pooled_warnings(model: RegressionModel, misfits: list[str]) -> Iterator[str]:
    """Those of the records as a whole, and those of pooling them."""
    yield from base_rate_text.warnings(model.audit)
    if len(model.departments.labels) < _FEW_DEPARTMENTS:
        yield (
            f"With only {len(model.departments.labels)} values of {model.pool}, how far each estimate is "
            "drawn towards the rest depends largely on the prior. Quote the intervals, or add more."
        )
    if far_too_many(len(misfits), len(model.departments.labels)):
        named = misfits if len(misfits) <= _MOST_NAMED else [*misfits[:_MOST_NAMED], "..."]
        yield (
            f"The model does not describe the responses of {', '.join(named)}. Check how their lineups were "
            "run and recorded, and compare the answer without them, using --drop."
        )


def assumptions(pool: str | None, has_formulas: bool) -> list[str]:
    """Those that formulas and pooling add."""
    of_formulas = [
        "Lineups were as fair, and were recorded in the same way, at every value of a predictor. A change "
        "of procedure, such as blind administration, can pass for a change in the base rate.",
        "A predictor may stand for something else that goes with it, so an effect need not be a cause.",
    ]
    return [*(of_formulas if has_formulas else ()), *(_pooling_assumptions(pool) if pool else ())]


def _pooling_assumptions(pool: str) -> list[str]:
    return [
        f"Before its records are seen, any {pool} is as likely as another to have the higher base rate, "
        "apart from what a formula says. Each estimate is drawn towards the rest, so one that is quite "
        "unlike them, and has few records, is more extreme than shown.",
        f"Lineups are about as fair in one {pool} as in another. One whose suspects stand out more than the "
        "others' do will seem to have a higher base rate and PPG than it has.",
    ]


def methods(model: RegressionModel) -> str:
    """A paragraph for a paper."""
    design = model.design
    return (
        "Differences in the base rate of guilty suspects were estimated with a Bayesian max-rule signal "
        "detection model (Wixted et al., 2016; Cohen et al., 2020) that frees the variance of memory for the "
        "culprit, the mean of the innocent suspect, and the rates of filler picks when the suspect is "
        "guilty. The typical witnesses had a prior learned from "
        f"{base_rate_text.sources(model.audit.options.empirical_prior)}, and "
        f"the base rate was modelled in log odds. {statement.methods(design)} "
        f"{statement.priors_sentence(design, unlisted=('typical', 'error'))} "
        "To allow for further misfit, each response's probability had an error common "
        f"to all the records, as large as that of a sample of {MOST_LINEUPS:,} lineups. {SAMPLING} The "
        "draws were then moved along the trade-off between the base rate and memory, so that the overall "
        "base rate had the posterior that all the records give when taken as one. "
        f"{base_rate_text.methods(model.audit.options)}"
    )
