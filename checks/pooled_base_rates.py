"""Partly pooled base rates, scored beside no pooling and complete pooling.

    python checks/pooled_base_rates.py [STUDIES] [SCENARIO ...]

Simulated witnesses are drawn from the prior's experiments and answer by the max rule. Real ones are resampled
from the laboratory corpus, whose papers are then left out of the prior. Intervals are 90%.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))
from timing import DATA

from sdtlab import lineups
from sdtlab.errors import FitError
from sdtlab.inference.fit.estimation import Sampler
from sdtlab.lineups.base_rates.bias import FAIR_LINEUPS, typical_signal
from sdtlab.lineups.base_rates.calibrated.laplace import UNIFORM
from sdtlab.lineups.base_rates.calibration.learning import learn
from sdtlab.lineups.base_rates.estimators import BaseRateOptions, estimate_many
from sdtlab.lineups.base_rates.prior import LEARNED, shipped
from sdtlab.lineups.base_rates.records import ANY_SUSPECT, with_totals
from sdtlab.lineups.base_rates.regression.analysis import regress_base_rates
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.bins import PAPER_EDGES
from sdtlab.lineups.rules.probabilities import response_probabilities

LEVEL, SIZE = 0.9, 6
USUAL = (640, 410, 350, 260, 190, 140, 90, 60)


def simulated(rng, departments):
    """Rates by department, guilt and response. Departments differ half as much as experiments do."""
    prior = shipped().for_bins(3, PAPER_EDGES)
    covariance = np.linalg.inv(prior.precisions[LEARNED])
    typical, rates = rng.multivariate_normal(prior.mean, covariance), []
    for mu, innocent_mu, log_sigma, c1, *gaps in rng.multivariate_normal(
        typical, covariance / 4, departments
    ):
        criteria = np.cumsum([c1 + typical_signal(SIZE), *np.exp(gaps)])
        suspects = {"mu": mu, "sigma": np.exp(log_sigma)}, {"mu": innocent_mu}
        rates.append([np.hstack(response_probabilities("max", SIZE, criteria, **s)) for s in suspects])
    return np.array(rates), shipped()


def real(conditions, papers, each=None):
    """Each department is a condition of so many papers; with ``each=1`` they are all the same condition."""

    def draw(rng, departments):
        chosen = rng.choice(sorted({c.paper for c in conditions}), papers, replace=False).tolist()
        own = [rng.permutation([c.rates for c in conditions if c.paper == paper])[:each] for paper in chosen]
        rates = [rng.choice(own[k % papers]) for k in range(departments)]
        return np.array(rates), shipped().without(chosen)

    return draw


def records(tables):
    """Each bin's picks are shared between two points of a 0 to 100 scale, which puts the bins in place."""
    points = [(r, levels) for r in ("suspect", "filler") for levels in ((0, 60), (70, 80), (90, 100))]
    rows = [
        (department, response, level, part)
        for department, table in enumerate(tables)
        for (response, levels), n in zip([*points, ("reject", (0, 0))], table, strict=True)
        for level, part in zip(levels, (n // 2, n - n // 2), strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["department", "response", "confidence", "count"])
    return lineups.read(frame, size=SIZE, scale=(0, 100))


def study(witnesses, sizes, spread, seed):
    rng = np.random.default_rng(seed)
    (rates, empirical_prior), typical = witnesses(rng, len(sizes)), rng.uniform(0.2, 0.8)
    truth = 1 / (1 + (1 / typical - 1) * np.exp(rng.normal(0, spread, len(sizes))))
    mixed = truth[:, None] * rates[:, 0] + (1 - truth[:, None]) * rates[:, 1]
    tables = rng.multinomial(sizes, mixed / mixed.sum(axis=1, keepdims=True))
    options = BaseRateOptions(
        method="calibrated", level=LEVEL, bias=FAIR_LINEUPS, empirical_prior=empirical_prior, shapes=UNIFORM,
        rule="max", objective="g2", bootstrap=None, run={},
    )  # fmt: skip
    fit = partial(regress_base_rates, records(tables), options, None, "department", [])
    try:
        result = fit(Sampler(2, 500, seed, 1))
    except FitError:  # two short chains sometimes disagree, and the default ones run as long as they need
        result = fit(Sampler(None, None, seed, 1))
    found, ppg = result.table("departments"), result.table("department_ppg")
    whole = estimate_many(
        [tables.sum(axis=0)], SIZE, method="calibrated", level=LEVEL, empirical_prior=empirical_prior
    )
    true_ppg = probability_of_guilt(truth, *with_totals(rates)[..., ANY_SUSPECT].T)
    limits = {name: (e.estimate, e.lower, e.upper) for name, e in result.estimates.items()}
    sds = result.only.draws["department_base_rate"].std(axis=-1, ddof=1)
    scored = {
        "partial pooling": (truth, *found[["base_rate", "lower", "upper"]].to_numpy().T),
        "no pooling": (truth, *found[["alone_base_rate", "alone_lower", "alone_upper"]].to_numpy().T),
        "complete pooling": (truth, *whole[:3]),
        "PPG, partial pooling": (true_ppg, *ppg[["ppg", "lower", "upper"]].to_numpy().T),
        "typical base rate": (typical, *limits["base_rate"]),
        "SD of base rates (not reported)": (truth.std(ddof=1), *np.quantile(sds, [0.5, 0.05, 0.95])),
    }
    return [
        (name, np.mean(abs(middle - true)), np.mean((low <= true) & (true <= high)), np.mean(high - low))
        for name, (true, middle, low, high) in scored.items()
    ]


def scenarios():
    corpus = lineups.read(DATA / "lab-corpus", keep=["procedure=simultaneous"], drop=["study=akan2021_e2"])
    fair = [c for c in learn(corpus, ["condition"], "study", SIZE)[0] if c.size == SIZE and not c.biased]
    return {
        "simulated": (simulated, USUAL, 0.6),
        "simulated-alike": (simulated, USUAL, 0.0),
        "real-mixed": (real(fair, papers=3), USUAL, 0.6),
        "real-same": (real(fair, papers=1, each=1), USUAL, 0.6),
        "real-same-30": (real(fair, papers=1, each=1), (500,) * 30, 0.6),
        "real-mixed-30": (real(fair, papers=3), (300,) * 30, 0.6),
        "real-same-100": (real(fair, papers=1, each=1), (300,) * 100, 0.6),
    }


if __name__ == "__main__":
    studies, known = int(sys.argv[1]) if len(sys.argv) > 1 else 60, scenarios()
    for name in sys.argv[2:] or known:
        rows = [row for seed in range(studies) for row in study(*known[name], seed)]
        scores = pd.DataFrame(rows, columns=[name, "error", "coverage", "width"]).groupby(name, sort=False)
        print(scores.mean().assign(coverage_se=scores["coverage"].sem()).round(3), end="\n\n", flush=True)
