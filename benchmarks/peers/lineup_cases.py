"""The two shipped examples, as sdtlab fits them and as the peer is given them."""

import json
import tempfile
from pathlib import Path

import numpy as np
from timing import PEERS, process

from sdtlab import lineups
from sdtlab.lineups.base_rates.bias import typical_signal
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS
from sdtlab.lineups.base_rates.prior import LEARNED, shipped
from sdtlab.lineups.base_rates.records import as_tables
from sdtlab.lineups.base_rates.regression.model import HOLDING_SUSPECTS
from sdtlab.lineups.bins import choose_bins, paper_bins
from sdtlab.lineups.counts import ABSENT, PRESENT, UNKNOWN, count, count_by_participant

REPEATED, DEPARTMENTS = lineups.example("repeated", bins=[50, 70]), lineups.example("departments")
PEERS_MODEL = {
    "formula": ["mu ~ condition + (1 | participant)", "sigma ~ 1", "c1 ~ 1"],
    "independent": True,
    "prior": {
        "mu": "normal(1.5, 1)",
        "mu:condition[short]": "normal(0, 0.5)",
        "c1": "normal(1, 1)",
        "sd_mu": "halfnormal(0.5)",
        "sd_c1": "halfnormal(0.5)",
    },
}
FITS = {
    "people": lambda **options: lineups.fit(REPEATED, method="bayes", **PEERS_MODEL, **options),
    "departments": lambda **options: lineups.base_rate(DEPARTMENTS, pool="department", **options),
}


def _people():
    parts = [count_by_participant(rows, choose_bins(REPEATED)) for _, rows in REPEATED.groups("condition")]
    tables = as_tables(np.stack(parts, axis=1)[:, :, 0])
    return {"present": tables[:, :, PRESENT], "absent": tables[:, :, ABSENT, 3:]}


def _departments():
    bins, prior = choose_bins(DEPARTMENTS, paper_bins), shipped().for_bins(3, None, misfit=True)
    counts = [as_tables(count(rows, bins).cells[0, UNKNOWN]) for _, rows in DEPARTMENTS.groups("department")]
    sds = [float(f"{sd:.2g}") for sd in np.diag(np.linalg.inv(prior.precisions[LEARNED])) ** 0.5]
    rate = lineups.base_rate(DEPARTMENTS).estimates["base_rate"].estimate
    guide = HOLDING_SUSPECTS * np.array([rate, 1 - rate]) + [1, 2]
    constants = {"sds": sds, "most": MOST_LINEUPS, "origin": typical_signal(6), "guide": guide}
    return prior._asdict() | constants | {"counts": counts}


def run_peer(name, draws=1000):
    """What the peer printed."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder) / "data.npz", **{"people": _people, "departments": _departments}[name]()
        )
        run = process(PEERS, Path(__file__).with_name("lineup_models.py"), name, path, draws)
    return json.loads(run.output.splitlines()[-1])
