"""meta-d′ beside PyMC with nutpie and beside metadpy, in processor time on one core.

It also holds each peer's answers against ours, and stops if they differ.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import DATA, PEERS, heading, process, row

from sdtlab import ratings
from sdtlab.inference.bayes.sampling import sample
from sdtlab.inference.fit.regression import regress
from sdtlab.ratings.counts import count_by_person, from_counts
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.models.two_step import two_step


def peer(library, counts):
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder) / "counts.npy", counts)
        run = process(PEERS, Path(__file__).with_name("peers") / "meta_d_models.py", library, path)
    return json.loads(run.output.splitlines()[-1])


def timed(work):
    start = time.process_time()
    outcome = work()
    return time.process_time() - start, outcome


def hierarchical(title, counts):
    data = from_counts(counts)
    estimates = ratings.fit(data, model="meta-d", independent=True).estimates
    target = RatingModel(data, Specification.of(None, "flexible", "meta-d", None, "default", True)).target()
    runs = [timed(lambda seed=seed: sample(target, seed=seed).diagnostics["min_ess"]) for seed in range(3)]
    seconds, ess = np.sum(runs, axis=0)
    forms = [peer(form, counts) for form in ("centred", "non-centred")]
    theirs = max(forms, key=lambda form: form["min_ess"] / form["seconds"])
    row(
        f"{title}; against PyMC + nutpie",
        ess / seconds,
        theirs["min_ess"] / theirs["seconds"],
        unit="ESS/s",
        times=20,
    )
    gaps = []
    for name, (mean, sd, their_ess) in theirs["moments"].items():
        if name in estimates:
            gaps.append(abs(estimates[name].mean - mean) / sd)
            assert gaps[-1] < 4 * np.sqrt(1 / their_ess + 1 / 1000), (name, estimates[name], mean)
            assert abs(estimates[name].sd / sd - 1) < 0.15, (name, estimates[name], sd)
    row(f"Its largest gap from PyMC in {len(gaps)} posterior means", max(gaps), unit="SD")


def single(counts):
    theirs = peer("metadpy", counts)
    each = theirs["seconds"] / len(counts)
    assert np.abs(two_step(counts).meta_dprime - theirs["meta_dprime"]).max() < 1e-3
    row(
        "One two-step fit; against metadpy",
        timed(lambda: [two_step(own[None]) for own in counts])[0] / len(counts),
        each,
        times=100,
    )
    row(
        "The same, for all the people at once",
        timed(lambda: two_step(counts))[0] / len(counts),
        each,
        times=100,
    )
    observers = [from_counts(own[None].round()) for own in counts]
    model = RatingModel(observers[0], Specification(model="meta-d"), bayes=False)
    regress(model)  # loads the compiled code
    row("One joint fit", timed(lambda: [regress(model) for _ in range(20)])[0] / 20, each, times=100)
    whole = timed(lambda: [ratings.fit(own, model="meta-d", method="ml") for own in observers])[0]
    row("ratings.fit, with profiles and 500 bootstrap refits", whole / len(counts), each)


def main():
    heading("meta-d′")
    masking = ratings.read(
        DATA / "ratings" / "masking.csv.gz", signal="stimulus=90", correct="correct=1", confidence="rating",
        keep=["diffCond=33.3"],
    )  # fmt: skip
    database = count_by_person(ratings.read(DATA / "ratings" / "confidence_database.csv"))[1]
    example = count_by_person(ratings.example("metacognition"))[1]
    single(example + 1 / 8)
    hierarchical("The example, 20 people", example)
    hierarchical("Masking at 33 ms, 16 people", count_by_person(masking)[1])
    hierarchical("Confidence Database, 175 people", database)


if __name__ == "__main__":
    main()
