"""Whole commands beside the same ones in release 0.1.0, in processor time. It needs the git history.

The old release runs in this environment, which therefore needs arviz-stats, as the tests do.
"""

import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from peers.cases import PRATTE, PRATTE_OPTIONS
from timing import DATA, ROOT, SDTLAB, heading, process, row

from sdtlab import ratings

RELEASE = "ce80fe9"
ON_PRATTE = (PRATTE, *(f"--{name}={value}" for name, value in PRATTE_OPTIONS.items()))


def slider(points, path):
    """Forty people of 200 trials each, who favour round numbers to different degrees."""
    rng = np.random.default_rng(points)
    mu, log_sigma, b, log_a = rng.normal([1.2, 0.2, 0.5, 0], [0.4, 0.15, 0.3, 0.3], (40, 4)).T[..., None]
    person, signal = np.indices((40, 200))
    signal %= 2
    share = np.clip(
        0.5 + (rng.normal(signal * mu, np.exp(signal * log_sigma)) - b) * 0.22 * np.exp(log_a), 0, 1
    )
    share = np.where(rng.random(share.shape) < rng.beta(2, 5, (40, 1)), share.round(1), share)
    columns = {
        "participant": person,
        "stimulus": np.where(signal, "signal", "noise"),
        "rating": np.rint(share * (points - 1)).astype(int),
    }
    pd.DataFrame({name: own.ravel() for name, own in columns.items()}).to_csv(path, index=False)
    return path


def both(old, *command, cold=False):
    """Today's run and the old release's, with an empty cache or after a run that fills it."""
    runs = []
    for environment in ({}, {"PYTHONPATH": str(old)}):
        with tempfile.TemporaryDirectory() as empty:
            if cold:
                environment |= {"SDTLAB_CACHE": empty}
            else:
                for loading in ("ratings fit --example memory", "lineups base-rate --example police"):
                    process(*SDTLAB, *loading.split(), env=environment)
            runs.append(process(*SDTLAB, *command, env=environment, repeats=1 if environment else 2))
    return runs


def commands(folder):
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    run = partial(both, folder / "src")
    heading("Whole commands (baseline: release 0.1.0)")
    for command, times in (("lineups base-rate --example police", 4), ("ratings fit --example memory", 2)):
        ours, theirs = run(*command.split(), cold=True)
        row(f"The first run of `{command}`", ours.cpu_seconds, theirs.cpu_seconds, times=times)
    ours, theirs = run("ratings", "fit", *ON_PRATTE, "--formula=mu ~ (1 | item)", "--formula=b ~ (1 | item)")
    row("Pratte with items on μ and b", ours.cpu_seconds, theirs.cpu_seconds, times=5)
    for points in (26, 51, 101):
        ours, theirs = run("ratings", "fit", slider(points, folder / "slider.csv"))
        row(
            f"40 people on {points} points",
            ours.cpu_seconds,
            theirs.cpu_seconds,
            times=5 if points == 101 else None,
        )
    row("Its peak memory", ours.megabytes, theirs.megabytes, unit="MB", under=500)
    ours, theirs = run("lineups", "validate", DATA / "lab-corpus" / "palmer2013_e1.csv")
    row("`validate`, calibrated", ours.cpu_seconds, theirs.cpu_seconds, times=3)


def sliders_by_likelihood(folder):
    heading("40 people by maximum likelihood, the whole command")
    process(*SDTLAB, "ratings", "fit", "--example=memory", "--method=ml")
    for points in (11, 21, 26, 51, 101):
        fit = process(*SDTLAB, "ratings", "fit", slider(points, folder / "slider.csv"), "--method=ml")
        row(f"{points} points", fit.cpu_seconds)


def processor_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def comparisons():
    heading("ratings compare (baseline: one fit of each candidate; the target is 1.5 times its time)")
    ratings.compare(ratings.example("observer"))
    schemes = [{"thresholds": own} for own in ("flexible", "linear", "free")]
    pratte = ratings.read(PRATTE, **PRATTE_OPTIONS)
    kantner = ratings.read(DATA / "ratings" / "kantner2014.csv", signal="Stimulus=1", yes="Response=1")
    for title, data in {
        "Pratte": pratte,
        "Kantner": kantner,
        "The example": ratings.example("memory"),
    }.items():
        fits = sum(
            processor_seconds(partial(ratings.fit, data, prior_set="narrow", **own)) for own in schemes
        )
        row(
            f"{title}, three threshold schemes",
            processor_seconds(partial(ratings.compare, data)),
            fits,
            under=1.5 * fits,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        commands(Path(temporary))
        sliders_by_likelihood(Path(temporary))
    comparisons()
