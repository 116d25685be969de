"""How often the 95% intervals of `lineups describe` and `lineups fairness` hold the true value.

    python checks/measure_coverage.py [STUDIES]

Studies are drawn from the shipped example's simultaneous lineups, whose own values are then the truth.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlab import lineups
from sdtlab.lineups.bins import choose_bins
from sdtlab.lineups.counts import SUSPECT
from sdtlab.lineups.measures.bootstrap import Settings, bootstrap_measures
from sdtlab.lineups.measures.conditions import prepare
from sdtlab.lineups.measures.text import MEANINGS
from sdtlab.lineups.mock_witnesses.analysis import effective_size_interval

SHARES = {
    "fair": [1] * 6,
    "nearly fair": [22, 18, 17, 15, 14, 14],
    "biased": [40, 20, 20, 10, 8, 2],
    "very biased": [95, 1, 1, 1, 1, 1],
}


def intervals(data, counts, resamples, seed):
    study = replace(data, rows=data.rows.assign(count=counts))
    conditions = prepare([({}, study)], choose_bins(data), None, "lineups")
    (measured,) = bootstrap_measures(conditions, Settings(0.5, None, resamples, 0.95, seed, 1))
    found = {name: measured.interval(name) for name in MEANINGS if name in measured.values}
    return found | {"cac, top bin": measured.interval("cac")[:, SUSPECT, -2]}


def lineup_coverage(data, size, studies, rng):
    rows = len(data.rows)
    truth = intervals(data, np.full(rows, 10**6), 0, 0)
    found = [intervals(data, rng.multinomial(size, [1 / rows] * rows), 999, seed) for seed in range(studies)]
    return {
        name: np.mean([one[name][1] <= true <= one[name][2] for one in found if np.isfinite(one[name][0])])
        for name, (true, _, _) in truth.items()
    }


def fairness_coverage(weights, witnesses, studies, rng):
    shares = np.array(weights) / sum(weights)
    true = round(1 / (shares**2).sum(), 9)
    found = [effective_size_interval(picks, 0.95) for picks in rng.multinomial(witnesses, shares, studies)]
    return np.mean([one.lower <= true <= one.upper for one in found])


def main(studies=1000):
    rng, data = np.random.default_rng(0), lineups.example("lab", keep=["condition=simultaneous"])
    by_size = {f"{size:,} lineups": lineup_coverage(data, size, studies, rng) for size in (200, 1000)}
    print(pd.DataFrame(by_size).round(3).to_string())
    fair = {
        f"E′, {n} mock witnesses": {k: fairness_coverage(w, n, studies, rng) for k, w in SHARES.items()}
        for n in (30, 100)
    }
    print(pd.DataFrame(fair).round(3).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
