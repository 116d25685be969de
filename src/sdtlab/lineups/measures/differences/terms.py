"""The main effects and interactions of a comparison, with its marginal means and simple effects."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.lineups.measures.bootstrap import Measured
from sdtlab.lineups.measures.differences import text
from sdtlab.lineups.measures.differences.factorial import Factorial
from sdtlab.lineups.measures.differences.scores import all_scores, scores_of
from sdtlab.lineups.measures.differences.wald import Scores
from sdtlab.results import Estimate, GroupResult, Table

_LIMITS = ["estimate", "lower", "upper"]


def term_findings(measured: Sequence[Measured], design: Factorial) -> GroupResult:
    """The tables, sentences and warnings that the terms add to a comparison."""
    level = measured[0].level
    every = all_scores(measured)
    scores = {name: own for name, own in every.items() if own}
    terms = terms_table(scores, design)
    warnings = list(text.untested([name for name in every if name not in scores], terms))
    tables = {"terms": Table(text.terms_title(design, "df_error" in terms), terms)}
    if len(design.levels) == 1:
        return GroupResult(tables=tables, warnings=warnings)
    contrasts = pd.DataFrame(_contrasts(scores, design, level))
    tables |= {
        "means": Table("Marginal means", pd.DataFrame(_means(measured, design)), shown=False),
        "contrasts": Table("Main and simple effects, later level minus earlier", contrasts, shown=False),
    }
    summary = list(text.term_sentences(terms, contrasts, design, level))
    if any(name.startswith("cac[") for name in every.keys() - scores.keys()):
        summary.append(text.SPARSE_LEVELS)
    estimates = {name: Estimate(row.estimate, row.lower, row.upper) for name, row in main_effects(contrasts)}
    return GroupResult(summary=summary, estimates=estimates, tables=tables, warnings=warnings)


def main_effects(contrasts: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """The rows of the main effects on the headline measures, by their names as estimates."""
    for row in contrasts.itertuples():
        if row.effect == "main" and row.parameter in text.TESTED:
            yield f"{row.parameter}_main_effect[{row.term}: {row.contrast.replace('−', '-')}]", row


def terms_table(scores: Mapping[str, Scores], design: Factorial) -> pd.DataFrame:
    """A test of each term, on each parameter."""
    frame = pd.DataFrame(
        {"term": term, "parameter": name}
        | {k: np.asarray(v).item() for k, v in own.test(design.hypothesis(factors))._asdict().items()}
        for name, own in scores.items()
        for term, factors in design.terms.items()
    )
    return frame if any(own.pools for own in scores.values()) else frame.drop(columns="df_error")


def _means(measured: Sequence[Measured], design: Factorial) -> Iterator[dict[str, Any]]:
    for name in (name for name in text.TESTED if name in measured[0].values and name != "cac"):
        scores = scores_of(measured, name, as_height=False)
        for term, factors in design.terms.items() if np.isfinite(scores.values).all() else ():
            for at in design.cells(factors):
                limits = scores.interval(design.mean(at), measured[0].level)
                limits = limits if name == "dprime" else limits.clip(0, 1)
                row = {"term": term, "level": ", ".join(at.values()), "parameter": name}
                yield row | dict(zip(_LIMITS, limits, strict=True))


def _contrasts(scores: Mapping[str, Scores], design: Factorial, level: float) -> Iterator[dict[str, Any]]:
    """Each pair of a factor's levels: averaged over the other factors, and at each level of each of them."""
    pairs = list(_pairs(design))
    for (name, own), (labels, weights) in itertools.product(scores.items(), pairs):
        yield {
            **labels,
            "parameter": name,
            **dict(zip(_LIMITS, own.interval(weights, level), strict=True)),
            "p": own.test(weights[None]).p.item(),
        }


def _pairs(design: Factorial) -> Iterator[tuple[dict[str, str], np.ndarray]]:
    """Each contrast's labels, and its weight on each cell."""
    for factor, levels in design.levels.items():
        others = [other for other in design.levels if other != factor]
        held = [*([other] for other in others), *([others] if len(others) > 1 else [])]
        places = [{}, *(at for factors in held for at in design.cells(factors))]
        for at, (earlier, later) in itertools.product(places, itertools.combinations(levels, 2)):
            labels = {
                "effect": "simple" if at else "main",
                "term": factor,
                "contrast": f"{later} − {earlier}",
                "at": text.held_at(at),
            }
            yield labels, design.mean(at | {factor: later}) - design.mean(at | {factor: earlier})
