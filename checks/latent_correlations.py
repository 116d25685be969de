"""Whether latent correlations and reliabilities are recovered, and how often their 95% intervals hold them.

python checks/latent_correlations.py [STUDIES [DESIGN ...]]

Each study has 80 people with 30 trials of each stimulus in each of two tasks. The check fails if a
correlation's intervals cover less than 91%, or its mean estimate falls a tenth short.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from factorial_study import answered, as_ratings
from scipy.special import ndtri

from sdtlab import ratings

PEOPLE, TRIALS, SD = 80, 30, 0.45
TRUE = 0.6
# The formula, what correlates in the simulation, and the row that should show it.
DESIGNS = {
    "tasks": ("mu ~ task + (0 + task | participant)", "other task", "mu, task = A", "mu, task = B"),
    "tasks, by default": ("mu ~ task", "other task", "mu, task = A", "mu, task = B"),
    "score": ("mu ~ task + score", "score", "mu", "score"),
    "parameters": ("mu ~ 1", "criterion", "mu", "criterion"),
}


def study(rng, partner, correlation=TRUE):
    """The counts, each person's true d′ in the two tasks, and the correlation that z-scores would give."""
    first, criterion, score, other = rng.standard_normal((4, PEOPLE))
    partners = {"other task": first, "score": score, "criterion": criterion}
    partners[partner] = correlation * first + np.sqrt(1 - correlation**2) * other
    d = 1.4 + SD * np.array([first, partners["other task"]])
    people = pd.DataFrame({"participant": np.arange(PEOPLE) + 1, "score": 100 + 15 * partners["score"]})
    frame = pd.DataFrame({"task": ["A", "B"], "trials": TRIALS}).merge(people, how="cross")
    counts = answered(rng, frame, d.ravel(), 0.25 * np.tile(partners["criterion"], 2))
    noise, signal = ndtri((counts["yes"].to_numpy() + 0.5) / (TRIALS + 1)).reshape(2, 2, -1)
    seen = signal - noise
    pairs = {
        "other task": seen,
        "score": [seen.mean(axis=0), people["score"]],
        "criterion": [seen.mean(axis=0), -(signal + noise).mean(axis=0)],
    }
    return counts, d, np.corrcoef(pairs[partner])[0, 1]


def recovered(design, seed):
    formula, partner, first, second = DESIGNS[design]
    counts, d, naive = study(np.random.default_rng(seed), partner)
    fit = ratings.fit(as_ratings(counts), formula, chains=2, draws=400)
    table = fit.correlations("task" if partner == "other task" else None, parameter=["mu", "criterion"])
    row = table[(table["first"] == first) & (table["second"] == second)].iloc[0]
    estimates = fit.means("participant", parameter="mu")["estimate"]
    reliability = fit.reliability(parameter="mu")["estimate"].item()
    true_reliability = np.corrcoef(estimates, d.mean(axis=0))[0, 1] ** 2
    return naive, row["estimate"], row["lower"] <= TRUE <= row["upper"], reliability, true_reliability


def main() -> None:
    warnings.simplefilter("ignore")
    studies = int(sys.argv[1]) if sys.argv[1:] else 200
    print(
        f"| True r = {TRUE} | From z-scores | Latent | Covered | Reliability | Its truth |\n"
        + "|---" * 6
        + "|"
    )
    passed = []
    for design in sys.argv[2:] or DESIGNS:
        naive, latent, covered, *both = np.mean([recovered(design, seed) for seed in range(studies)], axis=0)
        print(
            f"| {design} | {naive:.2f} | {latent:.2f} | {covered:.0%} | {both[0]:.2f} | {both[1]:.2f} |",
            flush=True,
        )
        passed.append(covered >= 0.91 and latent > 0.9 * TRUE)
    sys.exit(0 if all(passed) else "A correlation is attenuated, or its interval is too narrow.")


if __name__ == "__main__":
    main()
