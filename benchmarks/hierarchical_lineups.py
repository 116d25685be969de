"""Hierarchical lineup fits on one core, beside PyMC with nutpie. The peer takes a few minutes.

Name cases to run only those: people, departments, sizes, command.
"""

import os
import sys

import numpy as np
import pandas as pd
from peers.lineup_cases import FITS, run_peer
from timing import DATA, SDTLAB, heading, process, row, seconds

from sdtlab import lineups
from sdtlab.lineups.rules.probabilities import response_probabilities

AKAN = {
    "present": "TargetPresence (1=absent, 2=present)=2",
    "reject": "AnswerCoded=Absent",
    "suspect": "AnswerCoded=TargetPick",
    "innocent": "AnswerCoded=InnocentPick",
    "size": "LineupSize",
    "participant": "SubjectNo",
}
TITLES = {"people": "60 people, 3 bins", "departments": "8 departments"}


def effective_samples(name):
    runs, theirs = [FITS[name](seed=seed).only.diagnostics for seed in range(4)], run_peer(name)
    ours = sum(run["min_ess"] for run in runs) / sum(run["sampling_seconds"] for run in runs)
    row(
        f"{TITLES[name]}; against PyMC + nutpie",
        ours,
        theirs["min_ess"] / theirs["seconds"],
        unit="ESS/s",
        times=20,
    )


def many_departments(number):
    rng = np.random.default_rng(0)
    rates = np.array([np.hstack(response_probabilities("max", 6, [1.3, 1.9, 2.4], mu=mu)) for mu in (1.9, 0)])
    counts = rng.multinomial(rng.integers(30, 600, number), rng.dirichlet([5, 5], number) @ rates)
    cells = {"response": ["suspect"] * 3 + ["filler"] * 3 + ["reject"], "confidence": [1, 2, 3, 1, 2, 3, 1]}
    frames = (pd.DataFrame(cells | {"department": k, "count": own}) for k, own in enumerate(counts))
    return lineups.read(pd.concat(frames), size=6)


def sizes():
    akan = lineups.read(DATA / "lineups" / "akan_e2.xlsx", **AKAN)
    repeated, lab, hundred = lineups.example("repeated"), lineups.example("lab"), many_departments(100)
    calls = {
        "2,000 witnesses with one lineup each, 11 levels": lambda: lineups.fit(
            lab, "mu ~ condition", method="bayes"
        ),
        "60 people, 11 levels": lambda: lineups.fit(repeated, "mu ~ condition", method="bayes"),
        "Akan et al.'s 105 people, with showups": lambda: lineups.fit(akan, method="bayes"),
        "100 departments": lambda: lineups.base_rate(hundred, pool="department"),
    }
    for fit in FITS.values():  # loads the compiled code
        fit(draws=300)
    for title, call in calls.items():
        row(title, seconds(call, repeats=1, warm=False))


def commands():
    for title, options in {
        "60 people, 3 bins": "fit --example repeated --bins 50,70 --method bayes",
        "8 departments": "base-rate --example departments --pool department",
    }.items():
        run = process(*SDTLAB, "lineups", *options.split(), repeats=2)
        row(f"{title}, the whole command", run.seconds)
        row("Its peak memory", run.megabytes, unit="MB")


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):  # the peer inherits it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    heading("Hierarchical lineup fits")
    for case in sys.argv[1:] or [*TITLES, "sizes", "command"]:
        effective_samples(case) if case in TITLES else {"sizes": sizes, "command": commands}[case]()
