"""A yes/no experiment with a factor between people and one within, simulated without any of sdtlab."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sdtlab import ratings


def factorial_counts(rng, people=(12, 12), trials=(30, 30, 30), d=1.5, sd=0.4, slope_sd=0.2, per_score=0.0):
    """Counts by person, group, time and stimulus. ``d`` may be by group and time.

    People differ in d′ and in c by ``sd``, and again at each time by ``slope_sd``.
    """
    group = np.repeat(np.arange(len(people)), people)
    shape = (len(group), len(trials))
    score = rng.normal(50, 10, len(group)).round(1)
    own, criterion = rng.normal(0, sd, (2, len(group), 1)) + rng.normal(0, slope_sd, (2, *shape))
    own += np.broadcast_to(d, (len(people), len(trials)))[group] + per_score * (score[:, None] - 50)
    frame = pd.DataFrame(
        {
            "participant": np.repeat(np.arange(len(group)), len(trials)) + 1,
            "group": np.repeat([f"g{own + 1}" for own in group], len(trials)),
            "score": np.repeat(score, len(trials)),
            "time": np.tile([f"t{own + 1}" for own in range(len(trials))], len(group)),
            "trials": np.tile(trials, len(group)),
        }
    )
    return answered(rng, frame, own.ravel(), criterion.ravel())


def answered(rng, frame, d, criterion):
    """Each row's number of yeses to noise and to signal."""
    rates = {"noise": ndtr(-d / 2 - criterion), "signal": ndtr(d / 2 - criterion)}
    parts = [
        frame.assign(stimulus=name, yes=rng.binomial(frame["trials"], own)) for name, own in rates.items()
    ]
    return pd.concat(parts, ignore_index=True)


def as_ratings(counts):
    rows = [
        counts.assign(rating=2, n=counts["yes"]),
        counts.assign(rating=1, n=counts["trials"] - counts["yes"]),
    ]
    return ratings.read(pd.concat(rows, ignore_index=True).drop(columns=["yes", "trials"]), count="n")
