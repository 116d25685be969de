"""Both estimators scored on real experiments: hide guilt, estimate, compare.

Whatever is scored is left out of the prior, along with every other condition from the same paper.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.inference.study import run_study, score
from sdtlab.lineups.base_rates.bias import FAIR_LINEUPS, Bias
from sdtlab.lineups.base_rates.calibration.learning import LaboratoryCondition
from sdtlab.lineups.base_rates.estimators import estimate_many
from sdtlab.lineups.base_rates.prior import (
    BIASED,
    FAIR,
    LEAST_PAPERS,
    MIXED,
    SCORED_LEVEL,
    TOLD,
    USUAL_LEVEL,
    EmpiricalPrior,
)
from sdtlab.lineups.base_rates.records import ANY_SUSPECT, Cuts, labelled, with_totals
from sdtlab.lineups.base_rates.study import BASE_RATES, Replications, draw_by_guilt
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.bins import PAPER_LABELS
from sdtlab.numerics.compiler import Floats

MIXTURES = 100
PAPERS_MIXED = 3
LEAST_OBSERVED = 25  # of a response in a condition, for its PPG there to be worth scoring


class Scenario(NamedTuple):
    """A population of witnesses whose guilt is known, and the prior that has not seen them."""

    kind: str
    label: str
    size: int
    rates: Floats
    cuts: Cuts
    empirical_prior: EmpiricalPrior
    bias: Bias = FAIR_LINEUPS
    observed: Floats | None = None  # how often one condition's witnesses made each response


def held_out(
    conditions: list[LaboratoryCondition], empirical_prior: EmpiricalPrior, seed: int
) -> list[Scenario]:
    """Each condition, each biased one again with its bias known, and mixtures of fair ones."""
    scenarios = []
    for c in conditions:
        scenario = Scenario(
            BIASED if c.biased else FAIR, c.label, c.size, c.rates, c.cuts, empirical_prior.without([c.paper])
        )
        scenarios.append(scenario._replace(observed=c.observed))
        if c.biased:
            innocent = c.rates[1]
            share = with_totals(innocent)[ANY_SUSPECT] / innocent[:-1].sum()
            scenarios.append(scenario._replace(kind=TOLD, bias=Bias("absent_share", share)))
    fair = [c for c in conditions if not c.biased]
    scenarios += _mixtures(fair, empirical_prior, np.random.default_rng(seed))
    return [scenario for scenario in scenarios if scenario.empirical_prior.papers >= LEAST_PAPERS]


def _mixtures(
    fair: list[LaboratoryCondition], empirical_prior: EmpiricalPrior, rng: np.random.Generator
) -> list[Scenario]:
    """Random papers' conditions of the commonest size, with equal weight for each paper."""
    size = int(np.bincount([c.size for c in fair]).argmax())
    papers: dict[str, list[LaboratoryCondition]] = {}
    for condition in fair:
        if condition.size == size:
            papers.setdefault(condition.paper, []).append(condition)
    scenarios = []
    for _ in range(MIXTURES if len(papers) >= PAPERS_MIXED else 0):
        chosen = sorted(rng.choice(list(papers), PAPERS_MIXED, replace=False).tolist())
        rates = np.mean([np.mean([c.rates for c in papers[paper]], axis=0) for paper in chosen], axis=0)
        scales = [c.cuts for paper in chosen for c in papers[paper] if c.cuts]
        cuts = tuple(np.mean(scales, axis=0).tolist()) if scales else None
        scenarios.append(
            Scenario(MIXED, " + ".join(chosen), size, rates, cuts, empirical_prior.without(chosen))
        )
    return scenarios


def cross_validate(
    scenarios: list[Scenario], sets: int, lineups: int, **run: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row of scores for each scenario and method, and one of the calibrated PPG for each response.

    ``run`` holds the seed, jobs and scheduler.
    """
    simulate = partial(_draw_and_estimate, lineups)
    study = run_study(simulate, scenarios, sets, per_task=100, label="Scoring", **run)
    scores = pd.DataFrame(
        {"data": scenario.kind, "case": scenario.label, "method": method} | _scores(replications, method)
        for scenario, replications in zip(scenarios, study, strict=True)
        for method in _methods(scenario)
    )
    pairs = zip(scenarios, study, strict=True)
    fair = [(own, sets) for own, sets in pairs if own.kind == FAIR and own.observed is not None]
    return scores, _by_response(fair)


def _by_response(fair: list[tuple[Scenario, Replications]]) -> pd.DataFrame:
    """The mean scores over the conditions that have enough of each response."""
    measures = ["error", "bias", "coverage", "width"]
    rows = []
    for scenario, replications in fair:
        estimates = replications.estimates["calibrated"]
        values = (replications.truth["ppg"], estimates.ppg, estimates.ppg_lower, estimates.ppg_upper)
        for response in np.flatnonzero(np.asarray(scenario.observed) >= LEAST_OBSERVED).tolist():
            means = score(*(own[:, response] for own in values)).mean()
            rows.append([response, *means[measures]])
    groups = pd.DataFrame(rows, columns=["response", *measures]).groupby("response")
    bins = next((len(scenario.rates[0]) // 2 for scenario, _ in fair), len(PAPER_LABELS))
    responses = range(2 * bins + 1)
    means = groups.mean().reindex(responses).astype(float).round(4)
    columns = {"conditions": groups.size().reindex(responses, fill_value=0).to_numpy()}
    labels = PAPER_LABELS if bins == len(PAPER_LABELS) else [f"bin {k + 1}" for k in range(bins)]
    return labelled(labels, columns | {name: means[name].to_numpy() for name in measures})


def averaged(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of each kind of case and method, with equal weight for each case."""
    groups = scores.drop(columns="case").groupby(["data", "method"], sort=False)
    means = groups.mean().round(4)
    means.insert(0, "cases", groups.size())
    order = [FAIR, MIXED, BIASED, TOLD]
    return means.reset_index().sort_values(
        "data", key=lambda s: s.map(order.index), kind="stable", ignore_index=True
    )


def _methods(scenario: Scenario) -> list[str]:
    return ["calibrated"] if scenario.kind == TOLD else ["calibrated", "classic"]


def _draw_and_estimate(lineups: int, scenario: Scenario, sets: int, rng: np.random.Generator) -> Replications:
    """So many sets at each base rate. Both methods see the same tables."""
    by_guilt = np.concatenate([draw_by_guilt(scenario.rates, p, lineups, sets, rng) for p in BASE_RATES])
    base_rates = np.repeat(BASE_RATES, sets)
    ppg = probability_of_guilt(base_rates[:, None], *with_totals(scenario.rates))
    estimate = partial(
        estimate_many, by_guilt.sum(axis=1), scenario.size,
        cuts=scenario.cuts, empirical_prior=scenario.empirical_prior, bias=scenario.bias,
    )  # fmt: skip
    estimates = {
        method + suffix: estimate(method=method, level=level)
        for method in _methods(scenario)
        for suffix, level in (("", SCORED_LEVEL), ("_95", USUAL_LEVEL))
    }
    return Replications({"base_rate": base_rates, "ppg": ppg}, with_totals(by_guilt), estimates)


def _scores(replications: Replications, method: str) -> dict[str, float]:
    truth = replications.truth
    estimates = replications.estimates[method]
    ppg = estimates.ppg[:, ANY_SUSPECT]
    means = score(truth["base_rate"], estimates.base_rate, estimates.lower, estimates.upper).mean()
    wider = replications.estimates[f"{method}_95"]
    means_95 = score(truth["base_rate"], wider.base_rate, wider.lower, wider.upper).mean()
    return {name: means[name] for name in ("error", "coverage", "width")} | {
        "slope": replications.slope(method),
        "ppg_error": score(truth["ppg"][:, ANY_SUSPECT], ppg)["error"].mean(),
        "ppg_error_within_set": score(replications.actual_ppg[:, ANY_SUSPECT], ppg)["error"].mean(),
        "coverage_95": means_95["coverage"],
        "width_95": means_95["width"],
    }
