"""The differences of a comparison, in sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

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
    if pd.isna(row.p):
        return "no test"
    if not hasattr(row, "df_error"):
        return f"χ²({row.df}) = {row.statistic:.2f}, {p_words(row.p)}"
    return f"F({row.df}, {row.df_error:.1f}) = {row.statistic:.2f}, {p_words(row.p)}"


def _listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def omnibus(terms: pd.DataFrame, design: Factorial) -> str:
    """The tests of one factor with three or more levels."""
    (levels,) = design.levels.values()
    tests = [f"{TESTED[r.parameter]}, {_evidence(r)}" for r in terms.itertuples() if r.parameter in TESTED]
    return f"Tests of any difference among the {len(levels)} conditions: {'; '.join(tests)}."


def term_sentences(
    terms: pd.DataFrame, contrasts: pd.DataFrame, design: Factorial, level: float
) -> Iterator[str]:
    """For each measure, its clear terms and then the rest."""
    for name, rows in (
        terms[terms["parameter"].isin(list(TESTED))].dropna(subset="p").groupby("parameter", sort=False)
    ):
        own = contrasts[contrasts["parameter"] == name]
        clear = rows["p"] <= 1 - level
        said = [_clear_term(row, own, design, level) for row in rows[clear].itertuples()]
        if unclear := [
            f"{term_words(row.term, design)} ({p_words(row.p)})" for row in rows[~clear].itertuples()
        ]:
            said.append(f"there is no clear {_listed(unclear, 'or')}.")
        yield " ".join([f"On {TESTED[name]}, {said[0]}", *(own[0].upper() + own[1:] for own in said[1:])])
    yield (
        'A main effect counts the levels of the other factors equally. The table "contrasts" also has the '
        "simple effects, each of which holds at the level that it names. No p is adjusted for their number."
    )


def term_words(term: str, design: Factorial) -> str:
    factors = design.terms[term]
    if len(factors) == 1:
        return f"main effect of {term}"
    return f"interaction of {factors[0]} with {_listed(factors[1:])}"


def _clear_term(row: Any, contrasts: pd.DataFrame, design: Factorial, level: float) -> str:
    """With the size of a two-level factor's main effect or, in an interaction, of its simple effects."""
    factors = design.terms[row.term]
    sentence = (
        f"there is {'a' if len(factors) == 1 else 'an'} {term_words(row.term, design)}, {_evidence(row)}"
    )
    factor = next((name for name in factors if len(design.levels[name]) == 2), None)
    others = [name for name in factors if name != factor]
    places = [held_at(at) for at in design.cells(others)]
    effects = list(contrasts[(contrasts["term"] == factor) & contrasts["at"].isin(places)].itertuples())
    if not 0 < len(effects) <= _MOST_SIMPLE_EFFECTS:
        return f"{sentence}."
    sizes = [interval(Estimate(own.estimate, own.lower, own.upper), level) for own in effects]
    rest = [name for name in design.levels if name not in factors]
    averaged = f", averaged over {_listed(rest)}," if rest else ""
    if not others:
        return f"{sentence}: {effects[0].contrast}{averaged} is {sizes[0]}."
    simple = [f"{size} where {own.at}" for size, own in zip(sizes, effects, strict=True)]
    return f"{sentence}: the simple effect {effects[0].contrast}{averaged} is {_listed(simple)}."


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
