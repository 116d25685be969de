"""Both estimators' accuracy when some picks have lost their confidence.

    python checks/base_rate_missing.py LAB_CORPUS_FOLDER [SETS]

Sets of 1,000 lineups are drawn from each fair condition, whose paper is left out of the prior.
"""

import sys

import numpy as np

from sdtlab import lineups
from sdtlab.lineups.base_rates.calibrated.estimator import Calibrated
from sdtlab.lineups.base_rates.calibration.learning import learn
from sdtlab.lineups.base_rates.classic import Classic
from sdtlab.lineups.base_rates.prior import SCORED_LEVEL, shipped
from sdtlab.lineups.base_rates.records import Records, as_cells
from sdtlab.lineups.base_rates.study import BASE_RATES, draw_by_guilt
from sdtlab.lineups.counts import REJECT, UNKNOWN

NONE, EVEN, WEAK = (0, 0, 0), (0.3, 0.3, 0.3), (0.6, 0.3, 0.05)
# The chance that a confidence is lost, from low to high: for suspect IDs, and for filler picks.
MECHANISMS = {
    "None missing": (NONE, NONE),
    "30% of picks, at random": (EVEN, EVEN),
    "30% of suspect IDs, at random": (EVEN, NONE),
    "Weaker picks": (WEAK, WEAK),
    "Weaker suspect IDs": (WEAK, NONE),
    "Weaker filler picks": (NONE, WEAK),
}


def scores(condition, chances, sets, seed):
    rng = np.random.default_rng(seed)
    tables = np.concatenate(
        [draw_by_guilt(condition.rates, p, 1000, sets, rng).sum(axis=1) for p in BASE_RATES]
    )
    truth, cells = np.repeat(BASE_RATES, sets), as_cells(tables[:, None])
    picks = cells[:, 0, UNKNOWN, :REJECT]
    lost = rng.binomial(picks[..., :-1].astype(int), chances)
    picks[..., :-1] -= lost
    picks[..., -1] = lost.sum(axis=-1)
    records = Records.like(tables[:, None], condition.size, condition.cuts)
    records = records.with_cells(cells.mean(axis=0))
    estimators = Calibrated(records, shipped().without([condition.paper])), Classic(records)
    return [
        np.mean(
            [abs(e.base_rate - truth), (e.lower <= truth) & (truth <= e.upper), e.upper - e.lower], axis=1
        )
        for e in (estimator.estimate(cells, SCORED_LEVEL) for estimator in estimators)
    ]


def main():
    corpus = lineups.read(sys.argv[1], keep=["procedure=simultaneous"], drop=["study=akan2021_e2"])
    fair = [c for c in learn(corpus, ["condition"], "study", 6)[0] if not c.biased]
    sets = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    for name, chances in MECHANISMS.items():
        calibrated, classic = np.mean([scores(c, chances, sets, seed) for seed, c in enumerate(fair)], axis=0)
        forms = zip(calibrated, classic, (".3f", ".0%", ".2f"), strict=True)
        print("|", " | ".join([name, *(f"{a:{form}} / {b:{form}}" for a, b, form in forms)]), "|", flush=True)


if __name__ == "__main__":
    main()
