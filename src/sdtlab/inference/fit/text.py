"""What a fit says of its terms, its contrasts and its people."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.design.statement import in_words
from sdtlab.inference.fit.individuals import MEAN, Individuals
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.questions import Questions
from sdtlab.inference.fit.terms import WIDTHS, TestedTerm, tested_terms
from sdtlab.results import Estimate
from sdtlab.results.references import BARTLETT, WAGENMAKERS
from sdtlab.results.wording import interval, p_words, percent, rough_ratio

_MOST_SAID = 4
_CLEAR = 3  # a Bayes factor
_VAST = 1000  # beyond this a Bayes factor is known only to its order of magnitude
_LEADING = ("auc", "criterion")

Row = Mapping[str, Any]


def terms_title(terms: Sequence[TestedTerm], maximum: bool) -> str:
    tests = "likelihood-ratio tests" if maximum else "Bayes factors for each"
    linked = {own.part.parameter.name: own.part.parameter.link for own in terms if own.df == 1}
    scales = [f"; {name} is on the {link} scale" for name, link in linked.items() if link != "identity"]
    return f"Main effects and interactions, with {tests}{''.join(scales)}"


def methods(model: Model, bayes: bool) -> str:
    """How the terms were tested, if there are any."""
    parts = dict.fromkeys(term.part for term in tested_terms(model.design))
    if not parts:
        return ""
    opening = "Each term was averaged over the other factors with equal weights, and tested by"
    if not bayes:
        corrected = ", with Bartlett's (1938) correction for the number of people or items"
        return f"{opening} the likelihood ratio{corrected if model.design.blocks else ''}."
    sds = [
        f"{model.tested_effect_sd(own.row):g} for {own.parameter.on_linear_scale(own.parameter.name)}"
        for own in parts
    ]
    return (
        f"{opening} the Savage-Dickey ratio (Wagenmakers et al., 2010). For this Bayes factor, an effect "
        f"with no stated prior had a normal one with an SD of {in_words(sds)}."
    )


def references(model: Model, bayes: bool) -> list[str]:
    """Those that ``methods`` cites."""
    said = methods(model, bayes)
    return [own for own in (BARTLETT, WAGENMAKERS) if own.partition(",")[0] in said]


def on_terms(
    terms: Sequence[TestedTerm], rows: Sequence[Row], estimates: Mapping[str, Estimate], level: float
) -> list[str]:
    """Each term's size and its test or, of many terms, the clear ones'. They make one answer."""
    pairs = list(zip(terms, rows, strict=True))
    said = []
    if len(pairs) > _MOST_SAID:
        is_tested = "p" in rows[0]
        pairs = [
            (term, row)
            for term, row in pairs
            if (row["p"] < 1 - level if is_tested else row["bayes_factor"] > _CLEAR)
        ]
        sign = f"p below {1 - level:g}, unadjusted" if is_tested else f"a Bayes factor above {_CLEAR}"
        verb = "have" if len(pairs) > 1 else "has"
        said.append(
            f"Of the {len(terms)} main effects and interactions, {len(pairs) or 'none'} {verb} {sign}."
        )
    if len(pairs) > _MOST_SAID:
        said.append(f"They are {in_words([f'{_crossed(term)} on {_scale(term)}' for term, _ in pairs])}.")
    else:
        said += [_on_term(term, row, estimates, level) for term, row in pairs]
    return [" ".join(said)] if said else []


def _crossed(term: TestedTerm) -> str:
    return " × ".join(term.design.cases.predictors[variable].name for variable in term.effect)


def _scale(term: TestedTerm) -> str:
    parameter = term.part.parameter
    return parameter.name if parameter.link == "identity" else f"{parameter.link} {parameter.name}"


def _on_term(term: TestedTerm, row: Row, estimates: Mapping[str, Estimate], level: float) -> str:
    cases = term.design.cases
    wider = [own for own in term.part.coding.effects if set(term.effect) < set(own)]
    of = _scale(term)
    test = _test(row)
    if len(term.effect) == 1 and not wider:  # its coefficients hold at every level of the rest
        own = [
            c
            for c in Coefficients(term.design).fixed
            if c.part is term.part and c.column.effect == term.effect
        ]
        known = [c for c in own if pd.notna(estimates[c.name].estimate)] if len(own) <= _MOST_SAID else []
        sizes = [f"The {c.subject} is {interval(estimates[c.name], level)}." for c in known]
        if len(sizes) == term.df == 1:
            return f"{sizes[0].removesuffix('.')}; {test}."
        return " ".join([*sizes, f"In the test of {term.name} on {of}, {test}."])
    others = [cases.predictors[v] for v in dict.fromkeys(sum(wider, ())) if v not in term.effect]
    factors = [own.name for own in others if not own.continuous]
    held = [f"averaged over {in_words(factors)}"] if factors else []
    held += [f"at the mean {own.name}" for own in others if own.continuous]
    kind = "main effect" if len(term.effect) == 1 else "interaction"
    subject = f"{kind} of {_crossed(term)} on {of}"
    subject += f", {in_words(held)}," if held else ""
    if math.isnan(row["estimate"]):
        return f"In the test of the {subject.removesuffix(',')}, {test}."
    columns = [cases.predictors[variable] for variable in term.effect]
    steps = [f"({own.labels[1]} − {own.labels[0]})" for own in columns if own.numbers is None]
    units = [f" per unit of {own.name}" for own in columns if own.numbers is not None]
    direction = " × ".join(steps) if len(steps) > 1 else "".join(steps)[1:-1]
    direction = f" for {direction}" if direction else ""
    return f"The {subject} is {_interval(row, level)}{''.join(units)}{direction}; {test}."


def _test(row: Row) -> str:
    if "p" in row:
        if math.isnan(row["p"]):
            return "there is no test, since a fit did not converge or the people are too few"
        return f"χ²({row['df']}) = {row['statistic']:.2f}, {p_words(row['p'])}"
    factors = [row[f"bayes_factor{end}"] for end in WIDTHS]
    if math.isnan(factors[0]):
        return "there is no Bayes factor, since its prior is not normal (ratings compare gives one)"
    odds = max(factors[0], 1 / factors[0])
    words = f"{f'over {_VAST:,}' if odds > _VAST else rough_ratio(odds)} to 1"
    said = f"the Bayes factor is {words} {'for' if factors[0] >= 1 else 'against'} it"
    if odds < _CLEAR:
        return f"{said}, which settles nothing"
    is_firm = min(factors) > _CLEAR or max(factors) < 1 / _CLEAR
    return said if is_firm else f"{said}, but that depends on the prior"


def _interval(row: Row, level: float) -> str:
    return interval(Estimate(row["estimate"], row["lower"], row["upper"]), level)


def on_contrasts(table: pd.DataFrame, averaged: Sequence[str], questions: Questions) -> list[str]:
    """The leading quantities of each contrast, where the contrasts are few, and any test of equivalence."""
    level = questions.fitted.level
    known = table[table["estimate"].notna()]
    quantities = list(dict.fromkeys(known["parameter"]))
    leading = quantities if len(quantities) <= len(_LEADING) + 1 else [quantities[0], *_LEADING]
    if not questions.wanted and "b" in questions.fitted.reported and "b" not in quantities:
        leading = [name for name in leading if name != "criterion"]  # it would only follow the hits
    over = f", averaged over {in_words(averaged)}," if averaged else ""
    if table["contrast"].nunique() > _MOST_SAID:
        return []
    sentences = []
    for contrast, rows in known.groupby("contrast", sort=False):
        records = rows.to_dict("records")
        sizes = [
            f"{_interval(row, level)} on {row['parameter']}" for row in records if row["parameter"] in leading
        ]
        subject, _, where = str(contrast).partition(", where ")
        where = f" where {where}" if where else ""
        if sizes:
            sentences.append(f"The {records[0]['kind']} {_named(subject)}{where}{over} is {in_words(sizes)}.")
        sentences += [_on_equivalence(row, level) for row in records if pd.notna(row.get("bound"))]
    return sentences


def _named(contrast: str) -> str:
    """As in "of depth (deep − shallow)"."""
    crossed = contrast[1:-1].split(") × (") if contrast.startswith("(") else [contrast]
    parts = [own.partition(": ") for own in crossed]
    return "of " + " × ".join(f"{factor} ({levels})" if levels else factor for factor, _, levels in parts)


def _on_equivalence(row: Row, level: float) -> str:
    if "p_equivalence" in row:
        is_shown = row["p_equivalence"] < 1 - level
        evidence = f"two one-sided tests give {p_words(row['p_equivalence'])}"
    else:
        is_shown = row["probability_within"] >= level
        share = float(np.clip(row["probability_within"], 1e-3, 1 - 1e-3))  # draws cannot show certainty
        evidence = f"the probability of that is {percent(share)}"
    verdict = "show" if is_shown else "do not show"
    return f"The data {verdict} that for {row['parameter']} it is within ±{row['bound']:g}: {evidence}."


def on_individuals(
    people: Individuals, reliability: pd.DataFrame, correlations: pd.DataFrame, has_effects: bool
) -> list[str]:
    """The leading quantity's reliability, and its correlations with the scores."""
    if reliability.empty:
        return []
    level = people.fitted.level
    within = f"Within each {in_words(people.factors)}, the" if people.factors else "The"
    leading = reliability["parameter"].iloc[0]
    rows = reliability[reliability["parameter"] == leading].head(_MOST_SAID).to_dict("records")
    names = [
        leading if row["contrast"] == MEAN else f"effect on {leading} [{row['contrast']}]" for row in rows
    ]
    sentences = [
        f"{within} reliability of each person's {name} is {_interval(row, level)}."
        for name, row in zip(names, rows, strict=True)
    ]
    if has_effects and len(rows) == 1:
        sentences.append(
            "The model gives people's effects one SD for a whole factor, so none has a reliability of its "
            "own. For that, write a term such as (0 + task | participant)."
        )
    chosen = correlations["second"].isin(people.scores) & correlations["first"].str.match(f"{leading}(,|$)")
    return sentences + [
        f"{within} latent correlation of {row['first']} with {row['second']} is {_interval(row, level)}."
        for row in correlations[chosen].head(_MOST_SAID).to_dict("records")
    ]
