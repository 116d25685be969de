"""People's own effects, reliabilities and latent correlations, against their simulated true values."""

import numpy as np
import pandas as pd
import pytest
from factorial_study import answered, as_ratings
from pytest import approx

import sdtlab
from sdtlab import InputError, ratings

PEOPLE = 300


@pytest.fixture(scope="module")
def people():
    """The groups differ in the score and in d′, which must not pass for a correlation."""
    names = ["score", "level", "effect"]
    correlations = [[1, 0.6, -0.5], [0.6, 1, 0.1], [-0.5, 0.1, 1]]
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(3), correlations, PEOPLE)
    within = pd.DataFrame(draws * [10, 0.35, 0.45], columns=names)
    within = within.assign(A=within["level"] - within["effect"] / 2, B=within["level"] + within["effect"] / 2)
    return within.assign(participant=np.arange(PEOPLE) + 1, old=np.arange(PEOPLE) % 2)


@pytest.fixture(scope="module")
def data(people):
    rng = np.random.default_rng(1)
    rows = people.melt(["participant", "old", "score"], ["A", "B"], "task")
    d = 1.7 - 0.7 * rows["old"] + rows.pop("value")
    rows = rows.assign(
        score=rows["score"] + 100 + 30 * rows["old"], age=rows["old"].map({0: "young", 1: "old"}), trials=50
    )
    return as_ratings(answered(rng, rows, d, rng.normal(0, 0.2, 2 * PEOPLE)))


@pytest.fixture(scope="module")
def fit(data):
    return ratings.fit(data, "mu ~ task * (age + score)", chains=2, draws=300, individuals=True)


def test_latent_correlations_are_those_of_the_true_values(fit, people):
    table = fit.table("correlations").set_index(["first", "second"])
    truth = people.corr()
    pairs = {
        ("mu", "score"): truth["level"]["score"],
        ("mu, task = A", "mu, task = B"): truth["A"]["B"],
        ("mu, task: B − A", "score"): truth["effect"]["score"],
        ("mu", "mu, task: B − A"): truth["level"]["effect"],
    }
    for pair, true in pairs.items():
        assert table.loc[pair, "lower"] < true < table.loc[pair, "upper"] < table.loc[pair, "lower"] + 0.4
    # Even true values leave a correlation this uncertain (Fisher's z).
    row = table.loc[("mu", "score")]
    assert 1 < (np.arctanh(row["upper"]) - np.arctanh(row["lower"])) / (3.92 / np.sqrt(PEOPLE)) < 1.5


def test_reliability_is_the_squared_correlation_with_the_truth(fit, people, tmp_path):
    fit.save(tmp_path / "fit.json")
    again = sdtlab.load(tmp_path / "fit.json")
    effects = again.contrasts("task", by="participant", parameter="mu")["estimate"]
    expected = np.corrcoef(effects, people["effect"])[0, 1] ** 2
    assert again.reliability("task", parameter="mu")["estimate"].item() == approx(expected, abs=0.06)


def test_each_person_has_their_own_group_and_score(fit, people):
    means = fit.means("participant", parameter="mu")["estimate"]
    errors = means - (1.7 - 0.7 * people["old"] + people["level"])
    assert errors.groupby(people["old"]).mean().tolist() == approx([0, 0], abs=0.04)
    assert errors.std() < 0.2
    with pytest.raises(InputError, match="does not change within a participant"):
        fit.contrasts("age", by="participant")


def test_a_correlation_that_the_model_fixes_is_not_reported(fit, data):
    assert not fit.table("correlations")["second"].str.startswith(("b, task", "criterion, task")).any()
    few = ratings.read(ratings.simulate(participants=6, mu=[1, 2], points=2))
    fixed = ratings.fit(few, "mu ~ condition + (1 | participant)", independent=True, draws=200)
    with pytest.raises(InputError, match="fixes these correlations"):
        fixed.correlations("condition", parameter="mu")
    with pytest.raises(InputError, match="same effect"):
        fixed.reliability("condition", parameter="mu")


def test_slopes_that_share_an_sd_give_no_reliability_or_correlation_of_their_own():
    rng = np.random.default_rng(2)
    rows = pd.DataFrame({"task": list("abc"), "trials": 150}).merge(
        pd.Series(range(30), name="participant"), how="cross"
    )
    criterion = rng.normal(0, 0.35, (2, 30))[[0, 0, 1]]  # nobody's differs between a and b
    fit = ratings.fit(
        as_ratings(answered(rng, rows, 1.3, criterion.ravel())), "mu ~ task", chains=2, draws=200
    )
    assert "criterion" not in set(fit.reliability("task(a, b)")["parameter"])
    assert fit.correlations("task")["first"].str.startswith("mu").all()
