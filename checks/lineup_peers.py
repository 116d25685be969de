"""The hierarchical lineup posteriors beside the same models in PyMC, written apart from sdtlab's code.

    SDTLAB_PEERS=.venv-peers python checks/lineup_peers.py [people] [departments]

Each mean must agree within four Monte Carlo errors, and each SD within 15%. The departments' draws are
compared as they were sampled, before their overall rate is moved to the audit's.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))
from peers.lineup_cases import FITS, run_peer

from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.lineups.base_rates.regression import analysis

DRAWS = {"people": 1000, "departments": 6000}


def agree(case):
    theirs, draws = run_peer(case, DRAWS[case]), FITS[case](draws=DRAWS[case]).only.draws
    draws = {**draws, "effect": draws.get("mu:condition[short]")}
    worst_mean = worst_sd = 0
    for name, (mean, sd, ess) in theirs["moments"].items():
        if name != "delta":
            ours = np.log(draws[name.removeprefix("log_")]) if name.startswith("log_") else draws[name]
            error = sd * np.sqrt(1 / ess + 1 / rhat_and_ess(ours[..., None])[1][0])
            worst_mean = max(worst_mean, abs(ours.mean() - mean) / error)
            worst_sd = max(worst_sd, abs(ours.std() / sd - 1))
            print(f"{name:18} sdtlab {ours.mean():7.4f} ± {ours.std():.4f}   PyMC {mean:7.4f} ± {sd:.4f}")
    print(f"PyMC's least ESS was {theirs['min_ess']:.0f}, in {theirs['seconds']:.1f} s of processor time")
    print(f"Largest differences: {worst_mean:.1f} errors in a mean, {worst_sd:.1%} in an SD\n", flush=True)
    return worst_mean < 4 and worst_sd < 0.15


if __name__ == "__main__":
    with patch.object(analysis, "at_audited_rate", lambda model, summary, seed: summary):
        verdicts = [agree(case) for case in sys.argv[1:] or FITS]
    sys.exit(0 if all(verdicts) else "The posteriors differ.")
