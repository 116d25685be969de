"""How often each term's test rejects when the term is absent, and its Bayes factor beside bridge sampling's.

python checks/term_tests.py [STUDIES [DESIGN ...]]
python checks/term_tests.py bridge

The first fails if a rate is outside 3.5% to 6.5% by more than two standard errors of simulation. The second
fails if a Bayes factor under 1,000 is wrong by more than half.
"""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from factorial_study import as_ratings, factorial_counts

from sdtlab import lineups
from sdtlab.inference.bayes.evidence import bridge
from sdtlab.inference.fit.estimation import Estimation, Sampler, by_likelihood, from_posterior
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification

FORMULA = "mu ~ group * time"
# One study in two has an effect of group, and the other of time, so that each is tested beside the other.
EFFECTS = {"group": [[1.2], [1.7]], "time": [1.2, 1.5, 1.8]}


def model_of(counts, bayes=True, prior=None, prior_set="default"):
    specification = Specification.of(FORMULA, "flexible", "equal-variance", prior, prior_set, False)
    return RatingModel(as_ratings(counts), specification, bayes=bayes)


def terms_of(estimation: Estimation):
    return replace(estimation, posterior=None).findings().tables["terms"].frame


def observer(rng, d):
    counts = factorial_counts(rng, (1, 1), (200, 60, 100), d, sd=0, slope_sd=0).drop(columns="participant")
    return terms_of(by_likelihood(model_of(counts, bayes=False), 0.95, None, 0))


def people_by_likelihood(rng, d):
    counts = factorial_counts(rng, (6, 10), (60, 40), np.asarray(d)[..., :2], slope_sd=0.3)
    return terms_of(by_likelihood(model_of(counts, bayes=False), 0.95, None, 0))


def people(rng, d):
    model = model_of(factorial_counts(rng, (10, 14), (60, 30, 40), d, slope_sd=0.25))
    frame = terms_of(from_posterior(model, Sampler(2, 400, 0, 1).run(model.target()), 0.95))
    return frame.rename(columns={"tail_probability": "p"})


def witnesses(rng, d):
    cells = np.ndenumerate(np.broadcast_to(d, (2, 3)))
    frames = [
        lineups.simulate(mu=mu, lineups=300 * (1 + group), seed=rng.integers(2**31)).assign(
            group=f"g{group}", time=f"t{time}"
        )
        for (group, time), mu in cells
    ]
    return lineups.fit(pd.concat(frames), FORMULA, bootstrap=20).table("terms")


DESIGNS = {own.__name__: own for own in (observer, witnesses, people, people_by_likelihood)}


def null_rates(design, studies):
    """Print a row for each term, and say whether all are in range."""
    frames = []
    for seed in range(studies):
        present = list(EFFECTS)[seed % 2]
        frame = DESIGNS[design](np.random.default_rng(seed), EFFECTS[present])
        frames.append(frame[frame["term"] != present])
    in_range = []
    for term, p in pd.concat(frames).groupby("term", sort=False)["p"]:
        rate = (p < 0.05).sum() / p.count()
        error = np.sqrt(0.05 * 0.95 / p.count())
        print(f"| {design} | {term} | {rate:.1%} | {error:.1%} | {p.count()} of {len(p)} |", flush=True)
        in_range.append(abs(rate - 0.05) < 0.015 + 2 * error)
    return all(in_range)


def against_bridge_sampling():
    """Under the narrow priors, each null model is the same model with one term fixed at zero."""
    print("| People | Term | Savage-Dickey | Bridge sampling |\n|---|---|---|---|")
    agreed = []
    for seed, (size, effect) in enumerate((size, effect) for size in (3, 8, 25) for effect in (0, 0.4, 0.8)):
        d = 1.2 + effect * np.array([[0, 0.2, 0.4], [0.4, 1, 0.9]])
        counts = factorial_counts(np.random.default_rng(seed), (size, size), d=d)
        sampler = Sampler(4, 2000, 0, 1)
        model = model_of(counts, prior_set="narrow")
        posterior = sampler.run(model.target())
        for row in terms_of(from_posterior(model, posterior, 0.95)).itertuples():
            null = model_of(counts, prior={f"mu:{row.term}": 0}, prior_set="narrow")
            exact = np.exp(bridge(posterior, 0).log - bridge(sampler.run(null.target()), 0).log)
            print(f"| {2 * size} | {row.term} | {row.bayes_factor:.3g} | {exact:.3g} |", flush=True)
            agreed.append(
                min(exact, row.bayes_factor) > 1000 or abs(np.log(row.bayes_factor / exact)) < np.log(1.5)
            )
    return all(agreed)


def main() -> None:
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["bridge"]:
        sys.exit(0 if against_bridge_sampling() else "The Bayes factors differ.")
    print("| Design | Term | Rejected | Standard error | Studies |\n|---|---|---|---|---|")
    studies = int(sys.argv[1]) if sys.argv[1:] else 2000
    passed = [null_rates(design, studies) for design in sys.argv[2:] or DESIGNS]
    sys.exit(0 if all(passed) else "A test rejects too often or too seldom.")


if __name__ == "__main__":
    main()
