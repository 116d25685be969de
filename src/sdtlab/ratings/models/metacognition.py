"""Whether some ratings can show metacognition, and what would distort it."""

import numpy as np

from sdtlab.errors import InputError, UninformativeError
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.predictors import number_rows, values_by_level
from sdtlab.inference.fit.summaries import condition_words
from sdtlab.ratings.data import RatingData
from sdtlab.ratings.difficulty import NOTABLE_SD, as_few_levels, levels_of_column, sd_of_dprime
from sdtlab.tables.labels import in_formula

_FEWEST_ERRORS = 5


def refuse_unsuited(data: RatingData, model: str) -> None:
    """Refuse data that say nothing of how confidence tells right answers from wrong ones."""
    ratings = len(data.labels)
    used = data.rows["count"].to_numpy() > 0
    rating = data.rows["rating"].to_numpy(np.int64)[used]
    if ratings % 2 or (not data.folded and data.source.options.get("bins")):
        raise InputError(
            f"The {model} model needs each trial's answer and the confidence in it, and this scale of "
            f"{ratings} ratings has no certain middle to part the answers. Give --yes and --confidence in "
            "place of --rating.",
            "model",
        )
    correct = data.is_correct[used]
    reasons = {
        "have one level of confidence, or none. Name its column with --confidence": np.ptp(
            np.abs(2 * rating + 1 - ratings)
        )
        == 0,
        "have only one of the two answers. Check --yes": np.ptp(2 * rating // ratings) == 0,
        "have no errors. Use a harder task, or join conditions with a formula": correct.all(),
        "have no right answers. Check --signal and --yes": not correct.any(),
    }
    for reason, holds in reasons.items():
        if holds:
            raise UninformativeError(
                f"meta-d′ compares confidence in right and wrong answers, and these data {reason}.", "model"
            )


def refuse_few_errors(data: RatingData, design: Design) -> None:
    """Refuse a posterior in which the priors on the thresholds would set some condition's M-ratio."""
    cases = design.cases
    errors = np.bincount(cases.unit_of_row, data.rows["count"].to_numpy(float) * ~data.is_correct)
    fixed = next(part for part in design.parts if part.parameter.name == "m_ratio" and not part.grouping)
    for effect in fixed.coding.effects:
        factors = {variable: cases.factors[variable] for variable in effect if variable in cases.factors}
        first, condition = number_rows(list(factors.values()), cases.units.stop)
        by_condition = np.bincount(condition, errors)
        if (fewest := by_condition.min()) >= _FEWEST_ERRORS:
            continue
        where, remedy = "", "Use a harder task, more trials or more people"
        if factors:
            unit = first[by_condition.argmin()]
            where = f" where {condition_words(cases.label({v: codes[unit] for v, codes in factors.items()}))}"
            remedy = 'Leave those trials out with --drop, or share one M-ratio with --formula "m_ratio ~ 1"'
        raise UninformativeError(
            f"meta-d′ compares confidence in right and wrong answers, and the number of errors{where} is "
            f"{fewest:g}. With fewer than {_FEWEST_ERRORS}, the priors would set the M-ratio. {remedy}.",
            "model",
        )


def pooled_difficulty(data: RatingData, design: Design) -> list[str]:
    """Warn of each column outside the model whose levels differ clearly in accuracy, within its units."""
    correct = data.is_correct
    count = data.rows["count"].to_numpy(float)
    outcome = 2 * data.rows["rating"].to_numpy(np.int64) + data.rows["signal"].to_numpy()
    warnings = []
    for name, values in data.columns.items():
        level = levels_of_column(str(name), values)
        if level is None or values_by_level(level, outcome).max() == 1:  # it may record the response itself
            continue
        if (sd := sd_of_dprime(level, design.cases.unit_of_row, correct, count)) > NOTABLE_SD:
            split, levels = as_few_levels(str(name), values)
            formula = f"dprime ~ factor({in_formula(levels)})"
            quoted = f'"{formula}"' if levels.isidentifier() else f"'{formula}'"  # a shell runs backticks
            warnings.append(
                f"Accuracy differs by {name}, with an SD of about {sd:.1f} in d′, and the model pools its "
                f"levels. That raises the M-ratio. If it sets the difficulty, add {split}--formula {quoted}, "
                "or a term for it beside the others."
            )
    return warnings
