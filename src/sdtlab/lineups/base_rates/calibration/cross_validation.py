"""Both estimators scored on real experiments: hide guilt, estimate, compare.

Whatever is scored is left out of the prior, along with every other condition from the same paper.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.inference.parallel import chunk_sizes, run_tasks
from sdtlab.inference.rates import ratio
from sdtlab.lineups.base_rates.bias import FAIR_LINEUPS, Bias
from sdtlab.lineups.base_rates.calibration.learning import Condition
from sdtlab.lineups.base_rates.estimators import METHODS, estimate_many, resample
from sdtlab.lineups.base_rates.prior import BIASED, FAIR, LEAST_PAPERS, MIXED, SCORED_LEVEL, TOLD, Laboratory
from sdtlab.lineups.base_rates.records import ANY_SUSPECT, Cuts, with_totals
from sdtlab.lineups.base_rates.study import BASE_RATES
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.numerics.compiler import Floats

MIXTURES = 100
PAPERS_MIXED = 3


class Case(NamedTuple):
    """A population of witnesses whose guilt is known, and the prior that has not seen them."""

    kind: str
    label: str
    size: int
    rates: Floats
    cuts: Cuts
    laboratory: Laboratory
    bias: Bias = FAIR_LINEUPS


def cases(conditions: list[Condition], laboratory: Laboratory, seed: int) -> list[Case]:
    """Each condition, each biased one again with its bias known, and mixtures of fair ones."""
    found = []
    for c in conditions:
        case = Case(
            BIASED if c.biased else FAIR, c.label, c.size, c.rates, c.cuts, laboratory.without([c.paper])
        )
        found.append(case)
        if c.biased:
            innocent = c.rates[1]
            share = with_totals(innocent)[ANY_SUSPECT] / innocent[:-1].sum()
            found.append(case._replace(kind=TOLD, bias=Bias("absent_share", share)))
    found += _mixtures([c for c in conditions if not c.biased], laboratory, np.random.default_rng(seed))
    return [case for case in found if case.laboratory.papers >= LEAST_PAPERS]


def _mixtures(fair: list[Condition], laboratory: Laboratory, rng: np.random.Generator) -> list[Case]:
    """Random papers' conditions of the commonest size, with equal weight for each paper."""
    size = int(np.bincount([c.size for c in fair]).argmax())
    papers: dict[str, list[Condition]] = {}
    for condition in fair:
        if condition.size == size:
            papers.setdefault(condition.paper, []).append(condition)
    found = []
    for _ in range(MIXTURES if len(papers) >= PAPERS_MIXED else 0):
        chosen = sorted(rng.choice(list(papers), PAPERS_MIXED, replace=False).tolist())
        rates = np.mean([np.mean([c.rates for c in papers[paper]], axis=0) for paper in chosen], axis=0)
        scales = [c.cuts for paper in chosen for c in papers[paper] if c.cuts]
        cuts = tuple(np.mean(scales, axis=0).tolist()) if scales else None
        found.append(Case(MIXED, " + ".join(chosen), size, rates, cuts, laboratory.without(chosen)))
    return found


def score(found: list[Case], sets: int, lineups: int, **run: Any) -> pd.DataFrame:
    """A row of scores for each case and method. ``run`` holds the seed, jobs and scheduler."""
    chunks = list(chunk_sizes(sets, 100))
    tasks = [(case, lineups, chunk) for case in found for chunk in chunks]
    parts = run_tasks(_estimate, tasks, label="Scoring", **run)
    rows = []
    for number, case in enumerate(found):
        own = parts[number * len(chunks) : (number + 1) * len(chunks)]
        for method in own[0]:
            scores = _scores(*np.concatenate([part[method] for part in own], axis=1))
            rows.append({"data": case.kind, "case": case.label, "method": method} | scores)
    return pd.DataFrame(rows)


def averaged(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of each kind of case and method, with equal weight for each case."""
    groups = scores.drop(columns="case").groupby(["data", "method"], sort=False)
    means = groups.mean().round(4)
    means.insert(0, "cases", groups.size())
    order = [FAIR, MIXED, BIASED, TOLD]
    return means.reset_index().sort_values(
        "data", key=lambda s: s.map(order.index), kind="stable", ignore_index=True
    )


def _estimate(task: tuple[Case, int, int], rng: np.random.Generator) -> dict[str, Floats]:
    """For each method, the arguments of ``_scores``. Both methods see the same tables."""
    case, lineups, sets = task
    by_guilt = np.concatenate([resample(case.rates, p, lineups, sets, rng) for p in BASE_RATES], axis=1)
    truth, tables = np.repeat(BASE_RATES, sets), by_guilt.sum(axis=0)
    true_ppg = probability_of_guilt(truth, *with_totals(case.rates)[:, ANY_SUSPECT])
    identified = with_totals(by_guilt)[..., ANY_SUSPECT]
    truths, found = [truth, true_ppg, ratio(identified[0], identified.sum(axis=0))], {}
    for method in METHODS[:1] if case.kind == TOLD else METHODS:
        e = estimate_many(
            tables,
            case.size,
            method=method,
            level=SCORED_LEVEL,
            cuts=case.cuts,
            laboratory=case.laboratory,
            bias=case.bias,
        )
        found[method] = np.array([e.base_rate, e.lower, e.upper, e.ppg[:, ANY_SUSPECT], *truths])
    return found


def _scores(
    estimate: Floats,
    lower: Floats,
    upper: Floats,
    ppg: Floats,
    truth: Floats,
    true_ppg: Floats,
    set_ppg: Floats,
) -> dict[str, float]:
    return {
        "error": np.abs(estimate - truth).mean(),
        "coverage": ((lower <= truth) & (truth <= upper)).mean(),
        "width": (upper - lower).mean(),
        "slope": np.polyfit(truth, estimate, 1)[0],
        "PPG error": np.abs(ppg - true_ppg).mean(),
        "PPG error within set": pd.Series(ppg - set_ppg).abs().mean(),
    }
