"""Each analysis at a usual size and at ten times that, in processor time, once loaded.

For the larger it also gives the longest that Ctrl-C could wait, and the longest stretch that shows no
progress. Give parts of titles to run only those.
"""

import signal
import sys
import tempfile
import time
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import sdtlab
from sdtlab import lineups, progress, ratings


@cache
def rated(people, items=100, model="unequal-variance", task="yes-no"):
    """Two conditions within each person."""
    spread = {"item_sd": {"mu": 0.3}} if (model, task) == ("unequal-variance", "yes-no") else {}
    return ratings.simulate(
        participants=people, trials=items // 2, mu=[1.2, 1.5], model=model, task=task, **spread
    )


@cache
def witnessed(each, people=None):
    """A two by three experiment."""
    cells = [
        lineups.simulate(lineups=each, mu=1.4 + 0.3 * a + 0.1 * b, seed=3 * a + b).assign(
            a=f"a{a}", b=f"b{b}"
        )
        for a, b in np.ndindex(2, 3)
    ]
    frame = pd.concat(cells, ignore_index=True)
    return (
        frame.assign(participant=np.random.default_rng(0).integers(people, size=len(frame)))
        if people
        else frame
    )


@cache
def recorded(size):
    """Police records, in which two witnesses saw each suspect."""
    frame = lineups.simulate(lineups=size, base_rate=0.4).sort_values("target", ignore_index=True)
    case = np.arange(size) // 2
    labels = {"docket": case, "force": case % (size // 250), "weapon": np.where(case % 7 < 3, "yes", "no")}
    return frame.drop(columns=["target", "designated_innocent"]).assign(**labels)


@cache
def fitted(people):
    return ratings.fit(rated(people), "mu ~ condition")


def ask(fit):
    return fit.contrasts("condition", by="participant"), fit.reliability("condition"), fit.correlations()


def save_and_load(fit):
    with tempfile.TemporaryDirectory() as folder:
        fit.save(path := Path(folder) / "fit.json")
        sdtlab.load(path)


def write_up(fit):
    with tempfile.TemporaryDirectory() as folder:
        sdtlab.report(fit, Path(folder) / "fit.html")
        sdtlab.apa(fit, Path(folder) / "fit.docx")


def chosen(people):
    return ratings.read(rated(people, model=None, task="4afc"), task="4afc")


def repeated(people):
    return witnessed(4 * people, people)


def plan_an_interaction(each):
    return lineups.power(design="2x2", mu=[1.5, 1.5, 1.5, 2], size=6, criteria=[1.3, 1.8, 2.3], n=[each])


def weigh(witnesses):
    return lineups.case(witness=["suspect:high", "reject"] * (witnesses // 2), size=6)


fit = partial(ratings.fit, formula="mu ~ condition")
with_items = partial(ratings.fit, formula="mu ~ condition + (1 | item)")
of_meta_d = partial(ratings.fit, formula="m_ratio ~ condition", model="meta-d")
compare = partial(lineups.compare, by=["a", "b"])
audit = lineups.base_rate
# The usual size, how to prepare the data, and the job.
JOBS = {
    "ratings describe, people": (30, rated, partial(ratings.describe, by="condition", meta_d="relative")),
    "ratings fit, people": (30, rated, fit),
    "ratings fit by likelihood, people": (30, rated, partial(fit, method="ml")),
    "ratings fit with items, people": (30, rated, with_items),
    "ratings fit with items, trials": (100, partial(rated, 30), with_items),
    "ratings fit of meta-d′, people": (30, partial(rated, model="equal-variance"), of_meta_d),
    "ratings fit of 4AFC, people": (30, chosen, fit),
    "ratings compare, people": (30, rated, partial(ratings.compare, formula="mu ~ condition")),
    "contrasts and reliability of a fit, people": (30, fitted, ask),
    "save and load a fit, people": (30, fitted, save_and_load),
    "report and write up a fit, people": (30, fitted, write_up),
    "ratings power, people": (30, int, lambda people: ratings.power(n=[people], difference=0.2)),
    "lineups describe, witnesses in a cell": (300, witnessed, partial(lineups.describe, by=["a", "b"])),
    "lineups compare, witnesses in a cell": (300, witnessed, compare),
    "lineups compare, people with 24 lineups": (60, repeated, compare),
    "lineups utility, witnesses in a cell": (300, witnessed, partial(lineups.utility, by="b")),
    "lineups fit, witnesses in a cell": (300, witnessed, partial(lineups.fit, formula="mu ~ a * b")),
    "lineups fit, Bayesian, people": (60, repeated, partial(lineups.fit, formula="mu ~ a", method="bayes")),
    "lineups power, witnesses in a cell": (300, int, plan_an_interaction),
    "lineups case, witnesses": (4, int, weigh),
    "base-rate with cases, lineups": (2000, recorded, partial(audit, case="docket")),
    "base-rate with a formula, lineups": (2000, recorded, partial(audit, formula="base_rate ~ weapon")),
    "base-rate pooled, lineups in departments of 250": (2000, recorded, partial(audit, pool="force")),
}


def watched(job, data):
    """Its seconds, and the longest gaps between Python's chances to take a signal and between reports."""
    signals, reports = [time.process_time()], [time.process_time()]
    signal.signal(signal.SIGALRM, lambda *_: signals.append(time.process_time()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        with progress.watch(lambda *_: reports.append(time.process_time())):
            job(data)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    end = time.process_time()
    return end - signals[0], np.diff([*signals, end]).max(), np.diff([*reports, end]).max()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("\n### Sizes\n\n| Work | Usual size | Time | Ten times | Ctrl-C | No progress |")
    print("|---" * 6 + "|")
    for title, (size, prepare, job) in JOBS.items():
        if all(part not in title for part in sys.argv[1:]) and sys.argv[1:]:
            continue
        job(prepare(size))
        usual, (large, deaf, silent) = watched(job, prepare(size))[0], watched(job, prepare(10 * size))
        print(
            f"| {title} | {size:,} | {usual:.2f} s | {large:.2f} s | {deaf:.2f} s | {silent:.2f} s |",
            flush=True,
        )
