"""Whether lost confidence makes conditions seem to differ, and how often intervals still hold the truth.

    python checks/missing_confidence.py [STUDIES]

Both conditions are drawn from the same witnesses, and the second loses some of its confidences.
"""

import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlab import AnalysisWarning, lineups
from sdtlab.lineups.rules.probabilities import response_probabilities

LEVELS, CRITERIA, LINEUPS = [10, 30, 50, 70, 90, 100], [1.2, 1.4, 1.6, 1.9, 2.2, 2.5], 1000
WEAK = np.array([0.6, 0.5, 0.35, 0.2, 0.1, 0])
# The chance that a pick loses its confidence, at each level, with the culprit present and absent.
MECHANISMS = {
    "None missing": (0, 0),
    "20% of all picks": (0.2, 0.2),
    "10% of correct IDs, 30% of false ones": (0.1, 0.3),
    "Weaker picks": (WEAK, WEAK),
    "Weaker false IDs alone": (0, WEAK),
}


def chances(mu, lost):
    """Each row's chance: suspect IDs and filler picks by level and then unrated, and rejections."""
    suspect, filler, reject = response_probabilities("max", 6, CRITERIA, mu=mu)
    if not mu:
        suspect, filler = 0 * suspect, suspect + filler
    cells = np.hstack(
        [*([*(picks * (1 - lost)), (picks * lost).sum()] for picks in (suspect, filler)), reject]
    )
    return cells / cells.sum()


def layout():
    cells = [(response, level) for response in ("suspect", "filler") for level in [*LEVELS, None]]
    rows = [(g, t, *cell) for g in "ab" for t in ("present", "absent") for cell in [*cells, ("reject", None)]]
    frame = pd.DataFrame(rows, columns=["g", "target", "response", "confidence"])
    is_false_id = (frame["target"] == "absent") & (frame["response"] == "suspect")
    return lineups.read(frame[~is_false_id].assign(count=1), size=6, scale=(0, 100)), ~is_false_id.to_numpy()


def study(data, counts, seed):
    data = replace(data, rows=data.rows.assign(count=counts))
    compared = lineups.compare(data, by="g", bootstrap=400, seed=seed)
    fitted = lineups.fit(data, by="g", test="mu")
    p = compared.table("differences").set_index("measure")["p"]
    cac = compared.table("cac").query("condition == 'b' and response == 'suspect'")
    tests = {
        "pauc": p["pauc"],
        "cac": compared.table("cac_differences")["p"],
        "mu": fitted.table("tests")["p"],
    }
    return {name: np.mean(np.asarray(p) <= 0.05) for name, p in tests.items()}, cac


def scores(lost, studies, mu=1.8):
    """False positives; or power, if the second condition's ``mu`` is not the first's 1.8."""
    rng, (data, kept) = np.random.default_rng(0), layout()
    tables = [chances(1.8, 0), chances(0, 0), chances(mu, lost[0]), chances(0, lost[1])]
    guilty, innocent = (response_probabilities("max", 6, CRITERIA, mu=mean).suspect for mean in (mu, 0))
    truth, rows = guilty / (guilty + innocent), []
    for seed in range(studies):
        rejected, cac = study(data, rng.multinomial(LINEUPS, tables).ravel()[kept], seed)
        rows.append(rejected | {"cac coverage": np.mean((cac["lower"] <= truth) & (truth <= cac["upper"]))})
    return pd.DataFrame(rows).mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore", AnalysisWarning)
    number = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    for name, lost in MECHANISMS.items():
        power = scores(lost, number // 4, mu=1.6)["pauc"]
        print(
            "|",
            " | ".join([name, *(f"{x:.1%}" for x in scores(lost, number)), f"{power:.0%}"]),
            "|",
            flush=True,
        )
