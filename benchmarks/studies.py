"""The studies of Cohen et al. (2020), beside the same fits made one by one with SciPy.

The baseline fits a sample of such sets, and its time is scaled to the whole study. It is charged only for
the resampled sets, while sdtlab's time also covers the profile, the 1,000-set bootstrap and every table.
"""

import tempfile
from pathlib import Path

import numpy as np
from lineup_baseline import cells, fit_base_rate
from timing import DATA, SDTLAB, heading, process, row, seconds

from sdtlab import lineups
from sdtlab.lineups.base_rates.calibration.learning import response_rates
from sdtlab.lineups.base_rates.study import BASE_RATES, draw_by_guilt
from sdtlab.lineups.bins import paper_bins
from sdtlab.lineups.counts import count

CORPUS = DATA / "lab-corpus"
EXPERIMENTS = {
    "palmer2013_e1": "Palmer",
    "morgan2019": "Morgan, strong memory",
    "colloff2016": "Colloff, weak memory",
    "sealecarlisle2019_rt": "Seale-Carlisle, many fits on a bound",
}


def scipy_seconds(tables, size, fits):
    return seconds(lambda: [fit_base_rate(t, size) for t in tables], 1, warm=False) * fits / len(tables)


def validation(name, label, rng):
    data = lineups.read(CORPUS / f"{name}.csv")
    rates = response_rates(count(data, paper_bins(data)))
    tables = np.concatenate([draw_by_guilt(rates, p, 1000, 20, rng).sum(axis=1) for p in BASE_RATES])
    baseline = scipy_seconds(tables, int(data.rows["size"][0]), 5000)
    row(label, seconds(lambda: lineups.validate(data, method="classic"), 5), baseline, times=500)
    return baseline


def recovery_baseline(rng):
    tables = []
    for n in (100, 500, 1000) * 20:
        p, mu, *steps = rng.uniform([0.2, 1.5, 0.5, 0.2, 0.2], [0.8, 3.5, 1.5, 0.4, 0.7])
        rates = np.maximum([cells("max", 6, np.cumsum(steps), mean) for mean in (mu, None)], 0)
        tables.append(draw_by_guilt(rates, p, n, 1, rng).sum(axis=1)[0])
    return scipy_seconds(tables, 6, 750)


def main():
    rng, path = np.random.default_rng(0), CORPUS / "palmer2013_e1.csv"
    heading("lineups.validate, classic: 5,000 sets of 1,000 lineups from one experiment")
    baselines = [validation(name, label, rng) for name, label in EXPERIMENTS.items()]
    heading("Other studies")
    palmer, pooled = (
        lineups.read(path),
        lineups.read(CORPUS, keep=["procedure=simultaneous", "lineup_size=6|8|9"]),
    )
    command = process(*SDTLAB, "lineups", "validate", path, "--method", "classic", repeats=2)
    row("Palmer, whole process", command.seconds, baselines[0])
    row(
        "Palmer, classic with intervals",
        seconds(lambda: lineups.validate(palmer, method="classic", coverage=True), 1),
    )
    row("Palmer, calibrated", seconds(lambda: lineups.validate(palmer), 1))
    row("Pooled corpus, three sizes, classic", seconds(lambda: lineups.validate(pooled, method="classic")))
    row("Recovery, 750 sets", seconds(lineups.recover), recovery_baseline(rng))
    row("Recovery, 60,000 sets", seconds(lambda: lineups.recover(sets=20_000), 1))
    row("Simulating 1,000,000 witnesses", seconds(lambda: lineups.simulate(lineups=10**6), 1))
    with tempfile.TemporaryDirectory() as folder:
        written = process(*SDTLAB, "lineups", "simulate", "--lineups", 10**6, "-o", Path(folder) / "w.csv")
    row("The same to a file, whole process", written.seconds)


if __name__ == "__main__":
    main()
