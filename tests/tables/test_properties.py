"""Changes to a file that change nothing in the data leave the counts, and so every result, as they were."""

import numpy as np
import pandas as pd
import pytest
from tables.helpers import rating_counts

from sdtlab import lineups, ratings
from sdtlab.lineups.bins import choose_bins, paper_bins
from sdtlab.lineups.counts import count
from sdtlab.tables.examples import example_path

pytestmark = pytest.mark.parametrize("seed", range(4))


def sample(kind, name, columns, seed):
    return pd.read_csv(example_path(kind, name), usecols=columns).sample(600, random_state=seed)


def lineup_trials(seed):
    return sample("lineups", "lab", ["condition", "target", "response", "confidence", "lineup_size"], seed)


def lineup_cells(table, **options):
    data = lineups.read(table, by="condition", **options)
    binnings = (choose_bins(data), choose_bins(data, default=paper_bins))
    return [count(part, bins).cells.tolist() for bins in binnings for _, part in data.groups()]


def rating_trials(seed):
    return sample("ratings", "memory", ["participant", "stimulus", "rating"], seed)


def rating_cells(table, **options):
    return [rating_counts(part) for _, part in ratings.read(table, **options).groups("participant")]


@pytest.mark.parametrize(("trials", "cells"), [(lineup_trials, lineup_cells), (rating_trials, rating_cells)])
def test_row_order_and_merging_or_splitting_rows(seed, trials, cells):
    table = trials(seed)
    merged = table.value_counts().reset_index()
    some = np.random.default_rng(seed).binomial(merged["count"], 0.4)
    split = pd.concat([merged.assign(count=some), merged.assign(count=merged["count"] - some)])
    assert cells(table) == cells(table.sample(frac=1, random_state=seed)) == cells(merged) == cells(split)


def test_relabelling(seed):
    table = lineup_trials(seed)
    yes, no, a, b, c = np.random.default_rng(seed).permutation(["None", "007", "7", "é = è", "two words"])
    own = table.replace({"present": yes, "absent": no, "suspect": a, "filler": b, "reject": c})
    own = own.rename(columns={"target": "TP (1=yes), or not", "response": "Q2"})
    tests = {"present": f"TP (1=yes), or not={yes}", "suspect": f"Q2={a}", "reject": f"Q2={c}"}
    assert lineup_cells(own, **tests) == lineup_cells(table)


@pytest.mark.parametrize(
    ("trials", "cells", "column", "ends"),
    [(lineup_trials, lineup_cells, "confidence", (0, 100)), (rating_trials, rating_cells, "rating", (1, 6))],
)
def test_rescaling_and_reversing(seed, trials, cells, column, ends):
    table = trials(seed)
    factor, shift = [(0.01, 0), (0.1, 1), (20, 0), (3, 50)][seed]
    rescaled = table.assign(**{column: table[column] * factor + shift})
    flipped = table.assign(**{column: sum(ends) - table[column]})
    stated = {"scale": [end * factor + shift for end in ends]} if shift else {}
    assert cells(table) == cells(rescaled, **stated) == cells(flipped, scale=ends[::-1])
