"""Each factor keeps the order of its own levels, when another has levels of the same names."""

from itertools import product

import pandas as pd

import sdtlab
from sdtlab import ratings
from sdtlab.results.conditions import in_order

CELLS = list(product("1234", "24"))


def described():
    parts = [
        ratings.simulate(trials=60, seed=seed).assign(block=block, load=load)
        for seed, (block, load) in enumerate(CELLS)
    ]
    return ratings.describe(pd.concat(parts, ignore_index=True), by=["block", "load"])


def test_the_axis_of_an_interaction_plot():
    ax = sdtlab.plot(described(), "interaction", factors=["block", "load"]).axes[0]
    assert [own.get_text() for own in ax.get_xticklabels()] == list("1234")


def test_groups_after_one_level_is_put_first():
    groups = [tuple(own.group.values()) for own in in_order(described(), ["3"]).results]
    assert groups == list(product("3124", "24"))
