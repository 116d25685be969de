"""Rating fits beside PyMC with nutpie, and NumPyro, on one core. The crossed peers take several minutes.

Name cases to run only those: default, linear, flexible, slopes, crossed, thousand, command, growth.
"""

import json
import os
import sys
import tempfile
import tracemalloc

import numpy as np
from peers.cases import PRATTE, PRATTE_OPTIONS, Case, cases, many_people, run_peer
from timing import SDTLAB, heading, process, row, seconds

from sdtlab import ratings
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.numerics import normal
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification

TITLES = {
    "default": ("Pratte, the default model", 30),
    "linear": ("Pratte, linear thresholds", 20),
    "flexible": ("Pratte, flexible thresholds", 20),
    "slopes": ("Kantner, within-subject slopes on μ and b", 20),
    "crossed": ("Pratte, 97 people crossed with 480 items", 20),
    "thousand": ("1,000 simulated people", 20),
}
FIT = (*SDTLAB, "ratings", "fit", PRATTE, *(f"--{name}={value}" for name, value in PRATTE_OPTIONS.items()))


def effective_samples(name, case):
    title, times = TITLES[name]
    runs = [case.fit(seed=seed).only.diagnostics for seed in range(3)]
    ours = sum(run["min_ess"] for run in runs) / sum(run["sampling_seconds"] for run in runs)
    for library, label in (("pymc", "PyMC + nutpie"), ("numpyro", "NumPyro")):
        theirs = run_peer(library, case)[1]
        row(
            f"{title}; against {label}",
            ours,
            theirs["min_ess"] / theirs["seconds"],
            unit="ESS/s",
            times=times,
        )


def whole_commands(case):
    command = (*FIT, "--thresholds=linear", "--independent", "--prior-set=narrow")
    ours, theirs = process(*command, repeats=3), min(run_peer("pymc", case)[0] for _ in range(2))
    row("Pratte, the whole command; against PyMC + nutpie", ours.seconds, theirs.seconds, times=4)
    row("Its peak memory", ours.megabytes, theirs.megabytes, unit="MB", under=500, times=1)
    with tempfile.TemporaryDirectory() as empty:
        first = process(*command, env={"SDTLAB_CACHE": empty})
    row("The first run, with compilation", first.seconds, under=30)
    row("Its peak memory", first.megabytes, unit="MB", under=500)
    row(
        "Pratte by maximum likelihood, group and 97 people",
        process(*command[:-1], "--method=ml", repeats=2).seconds,
    )
    crossed = process(*command, "--formula=mu ~ (1 | item)", "--formula=b ~ (1 | item)", "--json")
    row("Pratte crossed with items, the whole command", crossed.seconds)
    row("Its peak memory", crossed.megabytes, unit="MB", under=1000)
    assert json.loads(crossed.output)["results"][0]["diagnostics"]["divergences"] == 0


def time_for_items(items):
    trials = ratings.simulate(participants=10, trials=items // 2, item_sd={"b": 0.3})
    case = Case(ratings.read(trials), formula=("b ~ (1 | item)",))
    return seconds(lambda: case.fit(draws=500), repeats=1)


def kernel(case):
    """A cell needs two Φ, so that is the floor of the whole gradient."""
    z = np.linspace(-5, 5, 100_000)
    floor = seconds(lambda: normal.cdf(z), 20) / len(z)
    target = whiten_at_mode(RatingModel(case.data, Specification(case.thresholds)).target())
    positions = np.random.default_rng(0).normal(size=(2000, target.size))
    each = seconds(lambda: target.evaluate(positions)) / len(positions)
    needed = 2 * len(target.likelihood.cells.unit) * floor
    row(f"One gradient, Pratte, {case.thresholds}: {each / needed:.1f} times its Φ alone", each)


def growth():
    found = []
    for people in (100, 1000):
        case = Case(many_people(people, trials=200, seed=1))
        time = seconds(lambda case=case: case.fit(draws=500), repeats=2)
        tracemalloc.start()
        case.fit(draws=500)
        found.append((time, tracemalloc.get_traced_memory()[1]))
        tracemalloc.stop()
    row("Ten times the people: growth in time", found[1][0] / found[0][0], unit="", under=12)
    row("Ten times the people: growth in memory", found[1][1] / found[0][1], unit="", under=12)
    few, many = (time_for_items(items) for items in (30, 300))
    row("Ten times the items: growth in time a draw", many / few, unit="", under=12)
    observer, memory = ratings.example("observer"), ratings.example("memory")
    row("One observer, Bayesian", seconds(lambda: ratings.fit(observer)))
    row("One observer, maximum likelihood", seconds(lambda: ratings.fit(observer, method="ml")))
    row("compare: three threshold schemes, 24 people", seconds(lambda: ratings.compare(memory), repeats=1))


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):  # the peers inherit it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    wanted, known = sys.argv[1:] or [*TITLES, "command", "growth"], cases()
    heading("Rating fits")
    for name in wanted:
        if name in TITLES:
            effective_samples(name, known[name])
    if "command" in wanted:
        whole_commands(known["linear"])
    if "growth" in wanted:
        growth()
        kernel(known["linear"])
        kernel(known["flexible"])
