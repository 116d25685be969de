"""How the same decisions are laid out changes no conclusion."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from sdtlab import lineups

QUICK = {"bootstrap": 400}
ANALYSES = {
    "describe": lambda data: lineups.describe(data, by="g", **QUICK),
    "compare": lambda data: lineups.compare(data, by="g", **QUICK),
    "utility": lambda data: lineups.utility(data, by="g", **QUICK),
    "fit": lambda data: lineups.fit(data, by="g"),
    "joint fit": lambda data: lineups.fit(data, by="g", share="sigma"),
    "base-rate": lambda data: lineups.base_rate(data, by="g"),
    "classic base-rate": lambda data: lineups.base_rate(data, by="g", method="classic"),
    "ppg": lambda data: lineups.ppg(data, by="g", base_rate=0.4),
    "validate": lambda data: lineups.validate(data, by="g", sets=3, base_rates=[0.3, 0.6]),
}


@pytest.fixture(scope="module", params=["one lineup each", "several each"])
def trials(request):
    """Two conditions that use different levels, in which a tenth of the picks lack a confidence."""
    rng, parts = np.random.default_rng(3), []
    for g, mu, levels in ("a", 2.2, [20, 50, 70, 80, 100]), ("b", 1.3, [20, 40, 80, 90, 100]):
        rows = lineups.simulate(lineups=600, mu=mu, criteria=[1.2, 1.5, 1.8, 2.1, 2.5], seed=len(parts))
        confidence = rows["confidence"].map(dict(enumerate(levels, 1))).mask(rng.random(600) < 0.1)
        parts.append(rows[["target", "response", "lineup_size"]].assign(confidence=confidence, g=g))
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(participant=rows.index % 150) if request.param == "several each" else rows


def read(rows):
    return lineups.read(rows, scale=(0, 100))


def numbers(result):
    return result.table()[["estimate", "lower", "upper"]].to_numpy()


@pytest.fixture(scope="module")
def as_recorded(trials):
    """Each analysis of the rows as they are, made once."""
    return cache(lambda name: ANALYSES[name](read(trials)))


@pytest.mark.parametrize("name", ANALYSES)
def test_shuffled_rows_and_counts_give_the_same_result(trials, as_recorded, name):
    counts = trials.iloc[::2].value_counts(dropna=False).reset_index()
    unused = counts.iloc[:1].assign(confidence=60, count=0)
    rows = pd.concat([trials.iloc[1::2].assign(count=1), counts, unused]).sample(frac=1, random_state=0)
    first, again = as_recorded(name), ANALYSES[name](read(rows))
    assert numbers(again) == pytest.approx(numbers(first), abs=1e-6, nan_ok=True)
    assert [group.summary for group in again.results] == [group.summary for group in first.results]


@pytest.mark.parametrize("name", ["describe", "fit", "base-rate", "classic base-rate", "ppg", "validate"])
def test_relabelling_leaves_each_group_its_own_estimates(trials, as_recorded, name):
    first = as_recorded(name).table().set_index(["g", "name"])["estimate"]
    again = ANALYSES[name](read(trials.replace({"g": {"a": "z"}}))).table().replace({"g": {"z": "a"}})
    assert again.set_index(["g", "name"])["estimate"].to_dict() == pytest.approx(first.to_dict(), abs=1e-6)


def test_relabelling_only_turns_the_differences_round(trials):
    one, other = read(trials), read(trials.replace({"g": {"a": "z"}}))
    first, again = (lineups.compare(d, by="g", bootstrap=4000).table("differences") for d in (one, other))
    assert again["difference"].tolist() == pytest.approx((-first["difference"]).tolist())
    assert again["p"].tolist() == pytest.approx(first["p"].tolist(), abs=0.06)
    first, again = (lineups.fit(d, by="g", test="mu", bootstrap=200) for d in (one, other))
    assert again.table("tests")["g2_difference"].item() == pytest.approx(
        first.table("tests")["g2_difference"].item(), abs=1e-3
    )
    assert again.estimates["mu_difference[z - b]"].estimate == pytest.approx(
        -first.estimates["mu_difference[b - a]"].estimate, abs=1e-4
    )
