"""Simulation-based calibration of the rating models (Talts et al. 2018).

    python checks/rating_calibration.py [--runs 500] [--jobs 2]

Parameters are drawn from the narrow priors and ratings from the parameters, by code that shares nothing
with sdtlab's. If the sampler is right, each true value's rank among its posterior draws is uniform.
The wide priors differ only in their numbers, and most data drawn from them would hold no errors.
"""

import argparse
import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from sdtlab import ratings
from sdtlab.inference.bayes.sampling import run_chains
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.fit.estimation import from_posterior
from sdtlab.inference.parallel import run_tasks
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification

RATINGS, TRIALS, ITEMS = 5, 48, 6
DRAWS = 199
THINNING = 4  # correlated draws would spread the ranks as a narrow posterior does
MOST_Z = 3
MODELS = {
    "single observer": (1, "linear", ()),
    "hierarchical": (6, "linear", ()),
    "flexible": (6, "flexible", ()),
    "formula": (6, "linear", ("mu ~ condition",)),
}
NAMES = ("mu", "log_sigma", "log_a", "c")
EFFECT_SDS = np.array([0.5, 0.25, 0.5, 0.5])


def lkj(size, rng):
    """A correlation matrix from LKJ(2), as that of size + 3 independent normal observations about zero."""
    observations = rng.normal(size=(size, size + 3))
    observations /= np.linalg.norm(observations, axis=1, keepdims=True)
    return observations @ observations.T


def draw_people(people, with_conditions, rng):
    """The group's means, the covariance, and each person's values: NAMES, and then a step in each."""
    mean = rng.normal([1, 0, 0, 0, 0, 0, 0, 0], [1, 0.5, 1, 1, *EFFECT_SDS * with_conditions])
    sd = abs(rng.normal(0, [0.5] * 4 + list(EFFECT_SDS * with_conditions))) * (people > 1)
    correlations, joint = np.eye(8), 4 + with_conditions  # the step in μ joins the intercepts
    correlations[:joint, :joint] = lkj(joint, rng)
    covariance = correlations * np.outer(sd, sd)
    return mean, covariance, rng.multivariate_normal(mean, covariance, people)


def as_reported(mean, covariance):
    """The true group values, where the intercepts are those of the first condition and b is c + μ/2."""
    to_b = np.eye(4)
    to_b[3, 0] = 0.5
    recode = np.kron([[1, -0.5], [0, 1]], to_b)
    mean, covariance = recode @ mean, recode @ covariance @ recode.T
    truth = {"mu": mean[0], "sigma": np.exp(mean[1]), "a": np.exp(mean[2]), "b": mean[3]}
    sd = np.sqrt(np.diag(covariance))
    if sd[0]:
        truth |= dict(zip(("sd_mu", "sd_log_sigma", "sd_log_a", "sd_b"), sd, strict=False))
        truth["cor(mu, b)"] = covariance[0, 3] / (sd[0] * sd[3])
        truth["cor(log_sigma, log_a)"] = covariance[1, 2] / (sd[1] * sd[2])
    if sd[4]:
        truth |= dict(
            zip((f"{name}:condition[hard]" for name in ("mu", "sigma", "a", "b")), mean[4:], strict=True)
        )
        truth |= {"sd_mu:condition[hard]": sd[4], "sd_b:condition[hard]": sd[7]}
        truth["cor_mu(Intercept, condition[hard])"] = covariance[0, 4] / (sd[0] * sd[4])
    return truth


def simulate(people, thresholds, formulas, rng):
    """True values by their names in a result, and trials."""
    mean, covariance, own = draw_people(people, bool(formulas), rng)
    truth = as_reported(mean, covariance)
    if people > 1:
        first_condition = own[0, :4] - own[0, 4:] / 2
        truth |= {"participant_mu": first_condition[0], "participant_a": np.exp(first_condition[2])}

    steps = np.arange(1, RATINGS)
    gaps = np.diff(np.log(steps / (RATINGS - steps)))
    delta = np.zeros((people + 1, len(gaps)))  # the last row is the typical person's
    if thresholds == "flexible":
        truth["sd_delta"] = abs(rng.normal(0, 0.5))
        delta += rng.normal(0, 0.5, len(gaps))
        delta[:-1] += rng.normal(0, truth["sd_delta"], (people, len(gaps)))
    offsets = np.cumsum(
        np.c_[np.zeros(people + 1), gaps * np.exp(delta - delta.mean(axis=1)[:, None])], axis=1
    )
    offsets -= offsets.mean(axis=1, keepdims=True)
    truth["lambda2"] = truth["b"] + truth["a"] * offsets[-1, 1]

    person, trial = np.divmod(np.arange(people * TRIALS), TRIALS)
    signal, item = trial % 2, trial // 2 % ITEMS
    hard = item % 2
    mu, log_sigma, log_a, c = (own[person, :4] + (hard[:, None] - 0.5) * own[person, 4:]).T
    b = c + mu / 2
    if formulas:
        truth |= {name: abs(rng.normal(0, 0.5)) for name in ("sd_mu|item", "sd_b|item")}
        mu = mu + rng.normal(0, truth["sd_mu|item"], ITEMS)[item]
        b = b + rng.normal(0, truth["sd_b|item"], ITEMS)[item]
    evidence = np.where(signal, rng.normal(mu, np.exp(log_sigma)), rng.normal(size=len(person)))
    trials = {
        "participant": person,
        "item": item,
        "condition": np.where(hard, "hard", "easy"),
        "stimulus": np.where(signal, "signal", "noise"),
        "rating": 1 + (((evidence - b) / np.exp(log_a))[:, None] > offsets[person]).sum(axis=1),
    }
    return truth, pd.DataFrame(trials)


def run(name, rng, thinning):
    """Each true value, and its posterior draws."""
    people, thresholds, formulas = MODELS[name]
    truth, trials = simulate(people, thresholds, formulas, rng)
    specification = Specification(thresholds, terms=TermOptions(formulas), prior_set="narrow")
    model = RatingModel(ratings.read(trials, scale=(1, RATINGS)), specification)
    # Leaving out the runs that mix slowly would bias the ranks.
    posterior = run_chains(model.target(), chains=1, draws=DRAWS * thinning, seed=int(rng.integers(2**31)))
    draws = from_posterior(model, posterior, 0.9).findings().draws
    return {
        name: (value, draws[name].reshape(DRAWS * thinning, -1)[::thinning, 0])
        for name, value in truth.items()
    }


def runs_of(name, runs, jobs=1, thinning=1):
    return run_tasks(partial(run, thinning=thinning), [name] * runs, seed=1, label=name, jobs=jobs)


def ranks(runs, width=1.0):
    """By run and quantity. A ``width`` under 1 narrows every posterior, to show what the tests can detect."""

    def rank(value, draws):
        return int((np.median(draws) + width * (draws - np.median(draws)) < value).sum())

    return pd.DataFrame([{name: rank(*pair) for name, pair in own.items()} for own in runs])


def uniformity(ranked, bins):
    """The p value of a χ² test of uniform ranks, for each quantity."""
    binned = ranked * bins // (DRAWS + 1)
    return binned.apply(lambda own: stats.chisquare(np.bincount(own, minlength=bins)).pvalue)


def width_z(ranked):
    """How far the ranks' squared normal scores exceed their expectation, in standard errors over runs.

    It pools the quantities, so it needs far fewer runs than the χ² test to find posteriors too narrow.
    """
    squares = stats.norm.ppf((np.arange(DRAWS + 1) + 0.5) / (DRAWS + 1)) ** 2
    return stats.ttest_1samp(squares[ranked.to_numpy()].mean(axis=1), squares.mean()).statistic


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=1)
    options, failed = parser.parse_args(), False
    for name in MODELS:
        ranked = ranks(runs_of(name, options.runs, options.jobs, THINNING))
        p, z = uniformity(ranked, 10), width_z(ranked)
        failed |= p.min() < 0.01 / len(p) or abs(z) > MOST_Z
        print(
            f"{name}: least p {p.min():.3f} ({p.idxmin()}) of {len(p)} quantities; width z {z:.1f}",
            flush=True,
        )
    sys.exit("The ranks are not uniform." if failed else 0)
