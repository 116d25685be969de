"""The rating models that are run beside PyMC and NumPyro, and the data as those peers take them."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr
from timing import DATA, PEERS, process

from sdtlab import ratings

PRATTE = DATA / "ratings" / "pratte2010.txt.gz"
PRATTE_OPTIONS = {"signal": "cond=1", "rating": "resp", "participant": "sub"}


class Case(NamedTuple):
    data: object
    thresholds: str = "linear"
    formula: tuple = ()
    condition: str = ""
    item: str = ""
    centred_sigma: bool = True  # whichever suits the peers
    correlated: bool = False

    def fit(self, **options):
        """The peers' model: the default, or independent parameters with priors on the reference level."""
        if self.correlated:
            return ratings.fit(self.data, **options)
        prior = {
            "mu": "normal(1, 1)",
            "b": "normal(0, 1)",
            "sd_mu": "halfnormal(0.5)",
            "sd_b": "halfnormal(0.5)",
        }
        options |= {"thresholds": self.thresholds, "independent": True, "prior_set": "narrow", "prior": prior}
        return ratings.fit(self.data, self.formula, **options)


def many_people(people, trials=100, seed=0):
    rng = np.random.default_rng(seed)
    mu, log_sigma, log_a, b = rng.normal([1.2, 0.25, -0.4, 0.5], [0.5, 0.15, 0.4, 0.35], (people, 4)).T[
        :, :, None
    ]
    c = np.arange(1, 6)
    located = np.exp(log_a) * np.log(c / (6 - c)) + b
    p = np.diff(ndtr([located, (located - mu) / np.exp(log_sigma)]), prepend=0, append=1)
    keys = {"stimulus": ["noise", "signal"], "participant": range(people), "rating": range(1, 7)}
    frame = pd.MultiIndex.from_product(list(keys.values()), names=list(keys)).to_frame(index=False)
    return ratings.read(frame.assign(count=rng.multinomial(trials // 2, p).ravel()))


def cases():
    pratte = ratings.read(PRATTE, **PRATTE_OPTIONS)
    kantner = ratings.read(DATA / "ratings" / "kantner2014.csv", signal="Stimulus=1", yes="Response=1")
    slopes = tuple(f"{name} ~ StimulusType + (1 + StimulusType | participant)" for name in ("mu", "b"))
    slopes += ("sigma ~ 1", "a ~ 1")
    return {
        "default": Case(pratte, "flexible", centred_sigma=False, correlated=True),
        "linear": Case(pratte),
        "flexible": Case(pratte, "flexible", centred_sigma=False),
        "slopes": Case(kantner, formula=slopes, condition="StimulusType", centred_sigma=False),
        "crossed": Case(pratte, formula=("mu ~ (1 | item)", "b ~ (1 | item)"), item="item"),
        "thousand": Case(many_people(1000), centred_sigma=False),
    }


def _arrays(case):
    rows, levels = case.data.rows, len(case.data.labels)
    person, signal, rating = (
        np.asarray(c, dtype=int) for c in (rows["participant"].cat.codes, rows["signal"], rows["rating"])
    )
    arrays = {
        "people": person.max() + 1,
        "ratings": levels,
        "flexible": case.thresholds == "flexible",
        "centred_sigma": case.centred_sigma,
        "correlated": case.correlated,
    }
    if case.item:
        item = case.data.column(case.item).cat.codes.to_numpy(int)
        return arrays | {"person": person, "signal": signal, "rating": rating, "item": item}
    counts = np.zeros((2, levels, 2, person.max() + 1))
    condition = case.data.column(case.condition).cat.codes.to_numpy(int) if case.condition else 0
    np.add.at(counts, (signal, rating, condition, person), rows["count"])
    return arrays | (
        {"counts": counts, "condition": np.arange(2)} if case.condition else {"counts": counts[:, :, 0]}
    )


def run_peer(library, case, draws=1000):
    """The peer's whole process, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "data.npz", **_arrays(case))
        run = process(PEERS, Path(__file__).with_name("rating_models.py"), library, path, draws)
    return run, json.loads(run.output.splitlines()[-1])
