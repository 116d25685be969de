import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdtlab import InputError, ratings
from sdtlab.ratings.counts import count_by_person

CRITERIA = (-0.4, 0.5, 0.7, 1.6)
EDGES = np.array([-np.inf, *CRITERIA, np.inf])
NOISE, UNIT = np.diff(stats.norm.cdf(EDGES)), np.diff(stats.norm.cdf(EDGES, 1.2))


def shares(trials):
    return pd.crosstab(trials["stimulus"], trials["rating"], normalize="index").to_numpy()


def z_of_yes(trials, *keys):
    """With two ratings and equal variance, this is μ - b for signal and -b for noise."""
    return stats.norm.ppf(
        (trials["rating"] == 2).groupby([trials[key] for key in keys], observed=True).mean()
    )


@pytest.mark.parametrize(
    ("options", "signal"),
    [
        ({"sigma": 1.5}, np.diff(stats.norm.cdf(EDGES, 1.2, 1.5))),
        ({"model": "equal-variance"}, UNIT),
        ({"model": "dual-process", "recollection": 0.4}, 0.6 * UNIT + [0, 0, 0, 0, 0.4]),
        ({"model": "mixture", "attention": 0.7}, 0.7 * UNIT + 0.3 * NOISE),
    ],
)
def test_ratings_follow_each_evidence_model(options, signal):
    trials = ratings.simulate(mu=1.2, criteria=CRITERIA, trials=100_000, **options)
    assert shares(trials) == pytest.approx(np.array([NOISE, signal]), abs=0.005)


def test_thresholds_are_linear_in_log_odds():
    trials = ratings.simulate(points=4, a=0.5, b=0.3, trials=100_000)
    located = stats.norm.ppf(np.cumsum(shares(trials)[0])[:-1])
    assert located == pytest.approx(0.3 + 0.5 * np.log([1 / 3, 1, 3]), abs=0.015)


def test_people_vary_on_the_scales_of_the_fit():
    sd = {"mu": 0.3, "sigma": 0.15, "a": 0.25, "b": 0.2, "delta": 0.35}
    trials = ratings.simulate(participants=150, trials=400, sd=sd)
    found = ratings.fit(ratings.read(trials), chains=1, draws=600).estimates
    names = ["mu", "sigma", "a", "b", "sd_mu", "sd_log_sigma", "sd_log_a", "sd_b", "sd_delta"]
    for name, true in zip(names, [1.5, 1.25, 0.8, 0.6, *sd.values()], strict=True):
        assert abs(found[name].mean - true) < 3.5 * found[name].sd < 0.12, name


def test_items_keep_their_effect_from_person_to_person():
    same = {"model": "equal-variance", "points": 2, "mu": 1, "b": 1, "sd": {"mu": 0, "b": 0}}
    trials = ratings.simulate(participants=600, trials=800, item_sd={"mu": 0.4}, **same)
    assert (pd.crosstab(trials["item"], trials["stimulus"]) == 300).all(axis=None)
    # Sampling alone gives an item's z an SD of 0.088 as noise, and of 0.075 as signal.
    assert z_of_yes(trials, "stimulus", "item").reshape(2, -1).std(axis=1) == pytest.approx(
        [0.088, 0.407], abs=0.02
    )


def test_people_can_differ_in_the_effect_of_a_condition():
    trials = ratings.simulate(participants=200, trials=500, points=2, b=[-0.3, 0.2], condition_sd={"b": 0.3})
    first, second = -z_of_yes(trials.query("stimulus == 'noise'"), "condition", "participant").reshape(2, -1)
    assert [(second - first).mean(), (second - first).std()] == pytest.approx([0.5, 0.31], abs=0.05)


def test_between_people_each_meets_one_condition_and_items_still_rotate():
    trials = ratings.simulate(participants=8, trials=5, mu=[1, 2], between=True, item_sd={"b": 0.1})
    assert (trials.groupby("participant")["condition"].nunique() == 1).all()
    assert set(trials.groupby(["item", "condition", "stimulus"], observed=False).size()) == {2}


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("", (1, 2, 6)),
        ("--points 2", (1, 2, 2)),
        ("--points 101 --trials 3 --participants 2", (2, 2, 101)),
        ("--mu -2 --participants 5", (5, 2, 6)),
        ("--b 15 --participants 3", (3, 2, 6)),
        ("--criteria -1,0,2 --b 0,1 --conditions lax --conditions strict --item-sd mu=0.2", (1, 2, 4)),
    ],
)
def test_the_table_reads_back_with_no_options(options, shape, run, tmp_path):
    assert run("ratings", "simulate", *options.split(), "-o", tmp_path / "made.csv").code == 0
    counts = count_by_person(ratings.read(tmp_path / "made.csv"))[1]
    written = pd.read_csv(tmp_path / "made.csv")
    assert counts.shape == shape
    assert counts.sum(axis=(0, 1)) @ np.arange(1, shape[2] + 1) == written["rating"].sum()


def test_the_seed_decides_the_ratings():
    assert ratings.simulate(seed=4).equals(ratings.simulate(seed=4))
    assert not ratings.simulate(seed=4).equals(ratings.simulate(seed=5))


@pytest.mark.parametrize(
    ("options", "at_fault"),
    [
        ({"model": "equal-variance", "sigma": 1.2}, "sigma"),
        ({"recollection": 0.2}, "recollection"),
        ({"model": "mixture", "attention": 1.2}, "attention"),
        ({"points": 2, "a": 1}, "a"),
        ({"points": 1}, "points"),
        ({"points": 4, "criteria": [0, 1]}, "points"),
        ({"criteria": [1, 0]}, "criteria"),
        ({"mu": "high"}, "mu"),
        ({"mu": float("nan")}, "mu"),
        ({"mu": [1, 2], "b": [0, 1, 2]}, "mu"),
        ({"conditions": ["a", "A"]}, "conditions"),
        ({"between": True}, "between"),
        ({"sd": {"sgima": 0.1}}, "sd"),
        ({"sd": {"mu": -1}}, "sd"),
        ({"item_sd": 0.3}, "item_sd"),
        ({"trials": 2.5}, "trials"),
        ({"trials": 10**9}, "trials"),
    ],
)
def test_impossible_options_are_refused(options, at_fault):
    with pytest.raises(InputError) as refused:
        ratings.simulate(**options)
    assert refused.value.option == at_fault
