"""Why two suspect IDs are overstated in the conditions that `checks/case_validation.py` can score.

    python checks/case_overstatement.py FACE_DATA LAB_CORPUS

The first table adds the papers that recorded no faces. Their worth of two IDs cannot be counted, so it comes
from their own rates and the learned dependence. The second asks whether the counted worth is biased: new
witnesses of the same faces are drawn, and their counted worth is compared with that of the faces' rates.
Every factor is a geometric mean, and each paper is left out of what is stated for it.
"""

import sys

import numpy as np
import pandas as pd
from case_validation import ANY_SUSPECT_ID, LEVEL, SUSPECT_IDS, worth_of_ids

from sdtlab import lineups
from sdtlab.lineups.base_rates import prior
from sdtlab.lineups.base_rates.calibration.learning import learn
from sdtlab.lineups.dependence import learned
from sdtlab.lineups.dependence.faces import read_faces
from sdtlab.lineups.weighing.bases import counted, draws_for, from_experiments

IDS = np.array([[1], [2]]) * ANY_SUSPECT_ID
RESAMPLES = 300


def overstatement(condition):
    dependence = learned.shipped().without([condition.paper])
    others = prior.shipped().without([condition.paper])
    stated = from_experiments(others, dependence, draws_for(2), condition.size).population
    tables = condition.rates * condition.observed.sum() / 2
    own = counted(tables, condition.size, dependence, draws_for(2), is_designated=False)
    return np.log(stated.ratios(IDS, LEVEL).estimate / own.ratios(IDS, LEVEL).estimate)


def error_of_counted_worth(condition, rng):
    """The mean and SD of its logarithm's error."""
    tables = {"guilty": condition.guilty, "innocent": condition.innocent}
    shown = {suspect: counts.sum(axis=1).astype(int) for suspect, counts in tables.items()}
    rates = {suspect: counts / shown[suspect][:, None] for suspect, counts in tables.items()}
    guilty, innocent = (
        np.average(own[:, SUSPECT_IDS].sum(axis=1) ** 2, weights=shown[suspect] * (shown[suspect] > 1))
        for suspect, own in rates.items()
    )
    drawn = (
        {suspect: rng.multinomial(shown[suspect], own) for suspect, own in rates.items()}
        for _ in range(RESAMPLES)
    )
    errors = np.log([worth_of_ids(condition._replace(**own), 2) * innocent / guilty for own in drawn])
    return errors.mean(), errors.std()


def main(face_data, corpus):
    with_faces = read_faces(face_data)[0]
    data = lineups.read(corpus, keep=["procedure=simultaneous"], drop=["study=akan2021_e2"])
    fair = [condition for condition in learn(data, ["condition"], "study", 6)[0] if not condition.biased]
    logs = pd.DataFrame(map(overstatement, fair), columns=["one ID", "two IDs"])
    has_faces = np.isin([own.paper for own in fair], [own.paper for own in with_faces])
    groups = {"Papers with faces": logs[has_faces], "Papers without": logs[~has_faces], "All": logs}
    factors = pd.DataFrame({f"{name} ({len(own)})": np.exp(own.mean()) for name, own in groups.items()})
    print(factors.T.round(2), end="\n\n")

    rng = np.random.default_rng(0)
    bias, sd = np.transpose([error_of_counted_worth(condition, rng) for condition in with_faces])
    print(f"The counted worth of two IDs is {np.exp(bias.mean()):.3f} times the true one, and its mean over")
    print(f"conditions has a standard error of {np.linalg.norm(sd) / len(sd):.1%}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
