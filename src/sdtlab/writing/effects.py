"""Main effects, interactions and simple effects in sentences, for fits and comparisons alike."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from sdtlab.results.conditions import ranking
from sdtlab.writing import notation as apa
from sdtlab.writing.draft import Draft
from sdtlab.writing.notation import Row

UNADJUSTED = "Intervals are not adjusted for the number of contrasts."
CONTRASTS = (
    "Each contrast is averaged over any factors that it does not name. A simple effect holds only at the "
    f"level that it names. {UNADJUSTED}"
)
_MOST_SAID = 4  # means or simple effects in a sentence
_MODERATE, _STRONG = 3, 10  # Bayes factors


class Sizes(NamedTuple):
    """Where an analysis's marginal means and differences come from. Either is empty if it has none.

    ``means(factor, quantity)`` gives each level's row. ``differences(factor, quantity, by)`` gives the later
    of two levels less the earlier, or a covariate's slope, under each level of ``by``, or under "".
    ``levels`` lists each predictor's levels, of which a covariate has none.
    """

    levels: Mapping[str, Sequence[str]]
    means: Callable[[str, str], Mapping[str, Row]]
    differences: Callable[[str, str, str | None], Mapping[str, Row]]
    predictors: Callable[[str], list[str]] = lambda term: term.split(":")
    companions: Sequence[str] = ()  # quantities whose differences go with those of the first that is tested


def on_terms(draft: Draft, terms: pd.DataFrame, sizes: Sizes) -> None:
    """A paragraph on each quantity's terms."""
    for name, rows in terms.groupby("parameter", sort=False):
        sentences = []
        for row in rows.to_dict("records"):
            factors = sizes.predictors(row["term"])
            sentences.append(_test(draft, row, _term(draft, factors, sizes)))
            if len(factors) == 1:
                sentences.append(_main_effect(draft, factors[0], str(name), sizes))
            elif len(factors) == 2 and _is_present(draft, row):
                sentences.append(_simple_effects(draft, factors, str(name), sizes))
        is_brief = len(list(filter(None, sentences))) == 1
        (draft.go_on if is_brief else draft.say)(*sentences)
        sizes = sizes._replace(companions=())


def terms_table(draft: Draft, terms: pd.DataFrame, tests: str, within: str = "") -> str:
    """Add the table of tests, which are of the kind that ``tests`` names, and return its name."""
    shown = ["parameter", "term", "df", "df_error", "statistic", "p", "p_is_bound"]
    shown += [f"bayes_factor{end}" for end in ("", "_narrow", "_wide")]
    terms = terms[[name for name in shown if name in terms]]
    terms = terms.assign(term=terms["term"].str.replace(":", " × "))
    note = "Each effect is averaged over any other factors, with equal weights on their levels."
    if "bayes_factor" in terms:
        note += (
            " BF₁₀ = Bayes factor in favour of the effect. The narrow and wide priors have half and twice "
        )
        note += f"the {apa.italic('SD')}."
    statistic = apa.italic("F") if "df_error" in terms else "χ²"
    return draft.table(f"{tests} of the Effects{within}", terms, note, {"statistic": statistic})


def _term(draft: Draft, factors: Sequence[str], sizes: Sizes) -> str:
    names = " × ".join(map(draft.name, factors))
    if len(factors) > 1:
        return f"{names} interaction"
    is_main = len(sizes.levels) > 1 and sizes.levels[factors[0]]
    return f"{'main ' if is_main else ''}effect of {names}"


def _is_present(draft: Draft, row: Row) -> bool:
    return draft.is_significant(row["p"]) if "p" in row else bool(row["bayes_factor"] >= _MODERATE)


def _test(draft: Draft, row: Row, term: str) -> str:
    effect = f"{term} on {apa.symbol(row['parameter'])}"
    subject = f"the {effect}"
    if math.isnan(row["p" if "p" in row else "bayes_factor"]):
        return f"{apa.capital(subject)} could not be tested."
    if "p" in row:
        verdict = "significant" if _is_present(draft, row) else "not significant"
        return f"{apa.capital(subject)} was {verdict}, {apa.ratio_test(row)}."
    subject = f"{'an' if effect[0].lower() in 'aeio' else 'a'} {effect}"
    return evidence(subject, [row[f"bayes_factor{end}"] for end in ("", "_narrow", "_wide")])


def evidence(subject: str, factors: Sequence[float]) -> str:
    """What a Bayes factor says of something, and those under other priors if they say otherwise."""
    factor = apa.stated("BF₁₀", apa.bayes_factor(factors[0]))
    sides = [(own >= _MODERATE) - (own <= 1 / _MODERATE) for own in map(float, factors)]
    if len(set(sides)) > 1:
        least, most = (apa.bayes_factor(end(factors)) for end in (min, max))
        factor += f" (from {least} to {most} as the prior's width was halved or doubled)"
    if not sides[0]:
        return f"The evidence on {subject} was inconclusive, {factor}."
    strength = "moderate" if 1 / _STRONG < factors[0] < _STRONG else "strong"
    return f"There was {strength} evidence {'for' if sides[0] > 0 else 'against'} {subject}, {factor}."


def held(draft: Draft, named: Sequence[str], levels: Mapping[str, Sequence[str]]) -> str:
    """What is done with the other predictors, as the start of a sentence."""
    others = {draft.name(name): own for name, own in levels.items() if name not in named}
    averaged = [name for name, own in others.items() if own]
    clauses = [f"averaged over {apa.listed(averaged)}"] if averaged else []
    clauses += [f"at the mean {name}" for name, own in others.items() if not own]
    return f"{apa.listed(clauses)}, " if clauses else ""


def _main_effect(draft: Draft, factor: str, name: str, sizes: Sizes) -> str:
    levels = sizes.levels[factor]
    opening = held(draft, [factor], sizes.levels)
    quantity = apa.symbol(name)
    if not opening and apa.capital(quantity) == quantity:  # no sentence begins with a symbol
        opening = "the estimate of " if levels else ""
    if len(levels) > 2:
        means = sizes.means(factor, name)
        if not 0 < len(means) <= _MOST_SAID:
            return ""
        parts = [
            f"{draft.value(row, name)} for {_level(draft, factor, level)}"
            for level, row in _in_order(draft, factor, means)
        ]
        return apa.capital(f"{opening}{quantity} was {apa.listed(parts)}.")
    if not (difference := sizes.differences(factor, name, None).get("")):
        return ""
    size = draft.estimate(difference, name)
    if not levels:
        return apa.capital(f"{opening}the slope of {quantity} on {_covariate(draft, difference)} was {size}.")
    earlier, later = map(draft.name, levels)
    if len(means := sizes.means(factor, name)) == 2:
        before, after = (draft.value(means[level], name) for level in levels)
        first, second = (_level(draft, factor, level) for level in levels)
        clause = f"{quantity} was {after} for {second} and {before} for {first}, a difference of {size}"
    else:
        clause = f"the difference in {quantity} ({later} − {earlier}) was {size}"
        opening = held(draft, [factor], sizes.levels)
    others = {own: sizes.differences(factor, own, None).get("") for own in sizes.companions if own != name}
    also = [f"in {apa.symbol(own)} was {draft.estimate(row, own)}" for own, row in others.items() if row]
    rest = f" The corresponding difference {', and that '.join(also)}." if also else ""
    return apa.capital(f"{opening}{clause}.{rest}")


def _level(draft: Draft, factor: str, level: str) -> str:
    """A level that is a bare number needs its factor."""
    name = draft.name(level)
    return name if any(map(str.isalpha, name)) else f"{draft.name(factor)} = {name}"


def _in_order(draft: Draft, factor: str, rows: Mapping[str, Row]) -> list[tuple[str, Row]]:
    return [(level, rows[level]) for level in sorted(rows, key=ranking(draft.result, factor))]


def _covariate(draft: Draft, slope: Row) -> str:
    """As the formula has it, which may be its logarithm."""
    return draft.name(slope["contrast"].rpartition(": slope")[0])


def _simple_effects(draft: Draft, factors: Sequence[str], name: str, sizes: Sizes) -> str:
    """Those of the predictor with fewer levels, at each level of the other."""
    factor, by = sorted(factors, key=lambda own: len(sizes.levels[own]))
    levels = sizes.levels[factor]
    if len(levels) > 2 or not 0 < len(sizes.levels[by]) <= _MOST_SAID:
        return ""
    if not (rows := sizes.differences(factor, name, by)):
        return ""
    if levels:
        subject = f"effect of {draft.name(factor)} on {apa.symbol(name)}"
        subject += f" ({draft.name(levels[1])} − {draft.name(levels[0])})"
    else:
        subject = f"slope of {apa.symbol(name)} on {_covariate(draft, next(iter(rows.values())))}"
    parts = [
        f"{draft.estimate(row, name)}, for {_level(draft, by, level)}"
        for level, row in _in_order(draft, by, rows)
    ]
    return apa.capital(f"{held(draft, factors, sizes.levels)}the simple {subject} was {apa.listed(parts)}.")
