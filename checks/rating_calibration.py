"""Simulation-based calibration of the rating models (Talts et al. 2018).

    python checks/rating_calibration.py [--runs 1000] [--jobs 2]

Parameters are drawn from the default priors and ratings from the parameters, by code that shares nothing
with sdtlab's. If the sampler is right, each true value's rank among its posterior draws is uniform.
"""

import argparse
import sys

import numpy as np
import pandas as pd
from scipy import stats

from sdtlab import ratings
from sdtlab.inference.bayes.sampling import run_chains
from sdtlab.inference.parallel import run_tasks
from sdtlab.ratings.estimation import from_posterior
from sdtlab.ratings.model import RatingModel
from sdtlab.ratings.specification import Specification

RATINGS, TRIALS, ITEMS = 5, 48, 6
DRAWS = 199  # successive draws are nearly independent, so thinning would only add noise
FORMULAS = ("mu ~ condition + (1 + condition | participant)", "b ~ condition + (1 | item)")
MODELS = {
    "single observer": (1, Specification("linear")),
    "hierarchical": (6, Specification("linear")),
    "flexible": (6, Specification("flexible")),
    "formula": (6, Specification("linear", formulas=FORMULAS)),
}


def simulate(people, specification, rng):
    """True values by their names in a result, and trials."""
    group = dict(
        zip(("mu", "log_sigma", "log_a", "b"), rng.normal([1, 0, 0, 0], [1, 0.5, 1, 1]), strict=True)
    )
    spread = {name: abs(rng.normal(0, 0.5)) * (people > 1) for name in (*group, "delta")}
    z = {name: rng.normal(size=people) for name in group}
    own = {name: group[name] + spread[name] * z[name] for name in group}
    truth = {
        "mu": group["mu"],
        "sigma": np.exp(group["log_sigma"]),
        "a": np.exp(group["log_a"]),
        "b": group["b"],
    }
    if people > 1:
        truth |= {f"sd_{name}": spread[name] for name in group}
        truth |= {"participant_mu": own["mu"][0], "participant_a": np.exp(own["log_a"][0])}

    c = np.arange(1, RATINGS)
    gaps = np.diff(np.log(c / (RATINGS - c)))
    delta = np.zeros((people + 1, len(gaps)))  # the last row is the typical person's
    if specification.thresholds == "flexible":
        delta += rng.normal(0, 0.5, len(gaps))
        delta[:-1] += rng.normal(0, spread["delta"], (people, len(gaps)))
        truth["sd_delta"] = spread["delta"]
    widths = gaps * np.exp(
        delta - delta.mean(axis=1, keepdims=True) + np.r_[own["log_a"], group["log_a"]][:, None]
    )
    offsets = np.cumsum(np.c_[np.zeros(people + 1), widths], axis=1)
    offsets -= offsets.mean(axis=1, keepdims=True)
    truth["lambda2"] = group["b"] + offsets[-1, 1]

    person, trial = np.divmod(np.arange(people * TRIALS), TRIALS)
    signal, hard, item = trial % 2, trial // 2 % 2, trial // 4 % ITEMS
    mu, b = own["mu"][person], own["b"][person]
    if specification.formulas:
        on_mu, on_b, slope_sd, item_sd = rng.normal(0, 0.5, 4)
        r = 2 * rng.beta(2, 2) - 1
        slope = on_mu + abs(slope_sd) * (r * z["mu"] + np.sqrt(1 - r * r) * rng.normal(size=people))
        mu, b = mu + hard * slope[person], b + hard * on_b + rng.normal(0, abs(item_sd), ITEMS)[item]
        truth |= {"mu:condition[hard]": on_mu, "b:condition[hard]": on_b, "sd_b|item": abs(item_sd)}
        truth |= {"sd_mu:condition[hard]": abs(slope_sd), "cor_mu(Intercept, condition[hard])": r}
    evidence = np.where(
        signal, rng.normal(mu, np.exp(own["log_sigma"][person])), rng.normal(size=len(person))
    )
    trials = {
        "participant": person,
        "item": item,
        "condition": np.where(hard, "hard", "easy"),
        "stimulus": np.where(signal, "signal", "noise"),
        "rating": 1 + ((evidence - b)[:, None] > offsets[person]).sum(axis=1),
    }
    return truth, pd.DataFrame(trials)


def ranks(name, rng):
    """Each true value's rank among its draws."""
    people, specification = MODELS[name]
    truth, trials = simulate(people, specification, rng)
    model = RatingModel(ratings.read(trials, scale=(1, RATINGS)), specification)
    # Leaving out the runs that mix slowly would bias the ranks.
    posterior = run_chains(model.target(), chains=1, draws=DRAWS, seed=int(rng.integers(2**31)))
    draws = from_posterior(model, posterior, 0.9).draws
    first = {name: draws[name].reshape(DRAWS, -1)[:, 0] for name in truth}
    return {name: int((first[name] < value).sum()) for name, value in truth.items()}


def uniformity(name, runs, bins, jobs=1):
    """The p value of a χ² test of uniform ranks, for each quantity."""
    found = pd.DataFrame(run_tasks(ranks, [name] * runs, seed=1, label=name, jobs=jobs))
    binned = found * bins // (DRAWS + 1)
    return binned.apply(lambda own: stats.chisquare(np.bincount(own, minlength=bins)).pvalue)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    options, failed = parser.parse_args(), False
    for name in MODELS:
        p = uniformity(name, options.runs, 10, options.jobs)
        failed |= p.min() < 0.01 / len(p)
        print(f"{name}: least p {p.min():.3f} ({p.idxmin()}) of {len(p)} quantities", flush=True)
    sys.exit("The ranks are not uniform." if failed else 0)
