"""The differences of a comparison, in sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.inference.wording import p_or_bound
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.differences.factorial import Factorial
from sdtlab.results import Estimate
from sdtlab.results.wording import interval, number, p_words, percent

HEADLINES = {
    "pauc": "partial AUC",
    "dprime": "d′",
    "full_auc": "full AUC",
    "suspect_rate": "rate of suspect IDs",
    "choosing_rate": "rate of choosing",
}
TESTED = {
    "pauc": "the partial AUC",
    "dprime": "d′",
    "suspect_rate": "the rate of suspect IDs",
    "choosing_rate": "the rate of choosing",
    "cac": "accuracy at equal confidence (the CAC, in log odds)",
}
CHANCE = "chance"
MOST_SENTENCES = 6
_MOST_SIMPLE_EFFECTS = 4
_MOST_SIZES = 2
_MOST_PAIRS_NAMED = 10
NOT_POOLED = "No two studies have the same pair of conditions, so nothing is pooled. Label them alike."
METHODS = (
    "A two-sided p is twice the share of resampled differences at or beyond zero, with the false-ID limit "
    "found afresh in each resample, and is given as a bound when none is; with more than two conditions, "
    "Holm's adjustment over pairs is also given. Where straight lines between an ROC's points would bias a "
    "difference in partial AUC by over a quarter of its standard error, its interval and test also allow for "
    "equal-variance curves between them."
)
SPARSE_LEVELS = "A level of confidence with few false IDs has no test of its own. Merge levels with --bins."
SCALE_ASSUMPTION = (
    "An interaction is on the scale of its measure. Effects that add in d′ do not add in the partial AUC, so "
    "unless the simple effects differ in sign, an interaction can come from the scale alone."
)
POOLING_METHODS = (
    "Differences were pooled over studies with DerSimonian-Laird random effects and Knapp-Hartung intervals."
)
POOLING_ASSUMPTIONS = (
    "The studies are independent. If they share participants, the pooled interval is too narrow. Each has "
    "its own false-ID limit unless --limit is given, and a longer ROC makes a partial-AUC difference larger.",
)


def sentences(differences: pd.DataFrame, level: float) -> Iterator[str]:
    """A sentence for each of the first few headline differences."""
    everything = list(differences.itertuples())
    rows = [row for name in HEADLINES for row in everything if row.measure == name]
    for row in rows[:MOST_SENTENCES]:
        yield _sentence(row, level)
        if row.measure == "choosing_rate":
            yield from _caution(row, everything, level)
    if len(rows) > MOST_SENTENCES:
        yield 'The table "differences" has the rest.'


def _p(row: Any) -> float:
    return float(getattr(row, "p_holm", row.p))


def _sentence(row: Any, level: float) -> str:
    measure = HEADLINES[row.measure] if row.measure == "dprime" else f"The {HEADLINES[row.measure]}"
    is_adjusted = hasattr(row, "p_holm")
    is_bound = getattr(row, "p_is_bound", False)
    size = interval(Estimate(row.difference, row.lower, row.upper), level)
    evidence = f"{size}, {'adjusted ' if is_adjusted else ''}{p_or_bound(_p(row), is_bound)}"
    direction = "higher" if row.difference > 0 else "lower"
    if is_bound and _p(row) > 1 - level:
        return (
            f"{measure} is {direction} for {row.first} than for {row.second} in every resample: the "
            f"difference is {evidence}. Raise --bootstrap for a closer bound."
        )
    clear = _p(row) <= 1 - level
    if row.second == CHANCE and row.first == "all":
        verdict = f"{direction} than" if clear else "not clearly different from"
        own = f" is {number(row.first_value)}, which" if hasattr(row, "first_value") else ""
        return f"{measure}{own} is {verdict} chance: the difference is {evidence}."
    if clear:
        return (
            f"{measure} is {direction} for {row.first} than for {row.second}: the difference is {evidence}."
        )
    adjusted = ", allowing for the number of pairs" if is_adjusted else ""
    return f"{measure} does not clearly differ{adjusted}: {row.first} minus {row.second} is {evidence}."


def _caution(choosing: Any, rows: list[Any], level: float) -> Iterator[str]:
    """Better memory alone adds picks of the culprit, so caution must also show where there is none."""
    wanted = (choosing.first, choosing.second, "choosing_rate_absent")
    for absent in (row for row in rows if (row.first, row.second, row.measure) == wanted):
        if max(_p(choosing), _p(absent)) <= 1 - level and choosing.difference * absent.difference > 0:
            yield _caution_sentence(absent)


def _caution_sentence(absent: Any) -> str:
    rates = ""
    if hasattr(absent, "first_value"):
        rates = f" ({percent(absent.first_value)} against {percent(absent.second_value)})"
    return (
        f"That holds without the culprit too{rates}, so witnesses were "
        f"{'less' if absent.difference > 0 else 'more'} cautious for {absent.first} than for {absent.second}."
        " Caution alone can move d′ and the full AUC."
    )


def basis(estimates: dict[str, Estimate], people: int, paired: bool) -> Iterator[str]:
    """Where the partial areas stop, and what was resampled."""
    if any(name.startswith("pauc_difference") for name in estimates):
        yield f"Partial areas run up to a false-ID rate of {number(estimates['pauc_limit'].estimate)}."
    if people:
        yield f"The {people:,} participants were resampled{', paired across conditions' if paired else ''}."


def terms_title(design: Factorial, by_person: bool) -> str:
    tests = "F tests" if by_person else "Wald χ² tests"
    return f"{tests} of {'main effects and interactions' if len(design.levels) > 1 else 'any difference'}"


def _evidence(row: Any) -> str:
    if not hasattr(row, "df_error"):
        return f"χ²({row.df}) = {row.statistic:.2f}, {p_words(row.p)}"
    return f"F({row.df}, {row.df_error:.1f}) = {row.statistic:.2f}, {p_words(row.p)}"


def _listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def among_several(terms: pd.DataFrame | None, differences: pd.DataFrame, level: float) -> Iterator[str]:
    """For each measure, the test of any difference if there is one, and then which conditions differ."""
    tests = {} if terms is None else {row.parameter: row for row in terms.dropna(subset="p").itertuples()}
    pairs = dict(iter(differences.groupby("measure")))
    previous = ""
    for place, name in enumerate(name for name in TESTED if name in tests or name in pairs):
        said = []
        if test := tests.get(name):
            verdict = "differ" if test.p <= 1 - level else "do not clearly differ"
            said.append(f"On {TESTED[name]}, the conditions {verdict}: {_evidence(test)}.")
        if name in pairs:
            which = _clear_pairs(pairs[name], level)
            if place and test:
                is_same = which == previous and which.startswith("it is")
                said.append(
                    "The same pairs differ, in the same way." if is_same else which[0].upper() + which[1:]
                )
            else:
                said.append(
                    f"Allowing for the number of pairs{'' if test else f', on {TESTED[name]}'}, {which}"
                )
            previous = which
        yield from [" ".join(said)] if place else said


def _clear_pairs(pairs: pd.DataFrame, level: float) -> str:
    clear = [row for row in pairs.itertuples() if _p(row) <= 1 - level]
    if unsettled := sum(row.p_is_bound and _p(row) > 1 - level for row in pairs.itertuples()):
        return (
            f"the resamples are too few to tell, though {unsettled} of the {len(pairs)} pairs differed in "
            "every resample. Raise --bootstrap for a closer bound."
        )
    if not clear:
        return "no pair clearly differs."
    ordered = [(row.first, row.second) if row.difference > 0 else (row.second, row.first) for row in clear]
    if len(clear) > _MOST_PAIRS_NAMED:
        higher, lower = ordered[int(np.argmax([abs(row.difference) for row in clear]))]
        return (
            f"{len(clear)} of the {len(pairs)} pairs clearly differ, and most of all it is higher for "
            f'{higher} than for {lower}. The table "differences" has them all.'
        )
    below: dict[str, list[str]] = {}
    for higher, lower in ordered:
        below.setdefault(higher, []).append(lower)
    above: dict[str, list[str]] = {}
    for higher, lowers in below.items():
        above.setdefault(_listed(lowers, "or"), []).append(higher)
    each = [f"for {_listed(highers)} than for {lowers}" for lowers, highers in above.items()]
    rest = "; no other pair tested clearly differs" if len(clear) < len(pairs) else ""
    return f"it is higher {', and '.join(each)}{rest}."


def term_sentences(
    terms: pd.DataFrame, contrasts: pd.DataFrame, design: Factorial, level: float
) -> Iterator[str]:
    """The leading measure's terms and the sizes of its effects, and then the other measures' terms."""
    tested = terms[terms["parameter"].isin(list(TESTED))].dropna(subset="p")
    others: dict[str, list[str]] = {}
    for place, (name, rows) in enumerate(tested.groupby("parameter", sort=False)):
        own = contrasts[contrasts["parameter"] == name]
        verdicts = _verdicts(rows, own, design, level)
        if place:
            others.setdefault(verdicts, []).append(TESTED[name])
        else:
            yield f"On {TESTED[name]}, {verdicts}"
            if sizes := _sizes(rows.loc[rows["p"] <= 1 - level, "term"].tolist(), own, design, level):
                yield sizes
    yield from (f"On {_listed(names)}, {verdicts}" for verdicts, names in others.items())
    yield (
        'The table "contrasts" has the size of every main and simple effect. A main effect counts the levels '
        "of the other factors equally. No p is adjusted for the number of tests."
    )


def _verdicts(rows: pd.DataFrame, contrasts: pd.DataFrame, design: Factorial, level: float) -> str:
    """The clear terms, with the direction of a two-level factor's main effect."""
    clear = []
    for row in rows[rows["p"] <= 1 - level].itertuples():
        factors = design.terms[row.term]
        main = contrasts.loc[(contrasts["term"] == row.term) & (contrasts["effect"] == "main"), "estimate"]
        noted = f" (higher for {design.levels[row.term][int(main.iloc[0] > 0)]})" if len(main) == 1 else ""
        clear.append(f"{'a' if len(factors) == 1 else 'an'} {term_words(row.term, design)}{noted}")
    if not clear:
        return "no main effect or interaction is clear."
    return f"there is {_listed(clear)}{'; no other effect is clear' if len(clear) < len(rows) else ''}."


def _sizes(clear: Sequence[str], contrasts: pd.DataFrame, design: Factorial, level: float) -> str:
    """Those of the clear terms that no clear interaction qualifies, or else of the main effects."""
    factors = [design.terms[term] for term in clear] or [(name,) for name in design.levels]
    highest = [own for own in factors if not any({*own} < {*other} for other in factors)]
    sizes = [size for own in highest if (size := _size(own, contrasts, design, level))]
    return " ".join(sizes[:_MOST_SIZES])


def term_words(term: str, design: Factorial) -> str:
    factors = design.terms[term]
    if len(factors) == 1:
        return f"main effect of {term}"
    return f"interaction of {factors[0]} with {_listed(factors[1:])}"


def _size(factors: Sequence[str], contrasts: pd.DataFrame, design: Factorial, level: float) -> str:
    """A two-level factor's main effect or, in an interaction, its simple effects, if they are few."""
    factor = next((name for name in factors if len(design.levels[name]) == 2), None)
    others = [name for name in factors if name != factor]
    places = [held_at(at) for at in design.cells(others)]
    effects = list(contrasts[(contrasts["term"] == factor) & contrasts["at"].isin(places)].itertuples())
    if not 0 < len(effects) <= _MOST_SIMPLE_EFFECTS:
        return ""
    sizes = [interval(Estimate(own.estimate, own.lower, own.upper), level) for own in effects]
    rest = [name for name in design.levels if name not in factors]
    averaged = f", averaged over {_listed(rest)}," if rest else ""
    if not others:
        return f"The difference {effects[0].contrast}{averaged} is {sizes[0]}."
    simple = [f"{size} where {own.at}" for size, own in zip(sizes, effects, strict=True)]
    return f"The difference {effects[0].contrast}{averaged} is {_listed(simple)}."


def held_at(levels: dict[str, str]) -> str:
    """The levels at which a simple effect holds."""
    return ", ".join(f"{factor} = {label}" for factor, label in levels.items())


def untested(parameters: Sequence[str], terms: pd.DataFrame) -> Iterator[str]:
    """Why a measure has no tests, or a term none."""
    if "pauc" in parameters:
        yield (
            "The terms are not tested on the partial AUC, since some condition has none: its ROC has no "
            "width, or starts far beyond where another ends."
        )
    if "cac" in parameters:
        yield "The terms are not tested on the CAC, since some condition has too few false or correct IDs."
    if lacking := terms.loc[terms["p"].isna(), "term"].unique().tolist():
        yield (
            f"Some tests of {_listed(lacking)} are left blank: there are too few participants for the "
            "degrees of freedom, or the measure never varies. Merge levels, or test more people."
        )


def term_methods(conditions: Sequence[Condition]) -> str:
    """How the terms were tested."""
    referred = "χ²"
    if any(condition.people is not None for condition in conditions):
        referred = "F, with Krishnamoorthy and Yu's degrees of freedom for the participants"
    sentence = (
        "Terms were tested on equally weighted marginal means (type III), by Wald statistics from the "
        f"covariance of the resamples, referred to {referred}."
    )
    if not conditions[0].counts.guilt_known:
        return sentence
    return f"{sentence} CACs were compared by Mantel-Haenszel log odds ratios, with confidence as the strata."
