import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sdtlab
from sdtlab import ratings
from sdtlab.plots import charts

QUICK = {"chains": 2, "draws": 300}


def made(**options):
    return ratings.read(ratings.simulate(**options))


def lines(ax, marker):
    return [line.get_xydata() for line in ax.lines if line.get_marker() == marker]


@pytest.fixture(scope="module")
def two_conditions():
    trials = ratings.simulate(participants=6, mu=[2, 1], trials=300, sd=dict.fromkeys(["mu", "b"], 0.2))
    return trials, ratings.fit(ratings.read(trials), "mu ~ condition", **QUICK)


def test_the_roc_shows_each_conditions_own_points_and_area(two_conditions):
    trials, result = two_conditions
    roc, area = sdtlab.plot(result).axes
    areas = result.table("conditions").query("parameter == 'auc'")["estimate"]
    conditions = trials.groupby("condition", observed=True)
    for (_, own), marker, expected, auc, posterior in zip(
        conditions, "os", lines(roc, "+"), areas, area.lines, strict=True
    ):
        rates = 1 - pd.crosstab(own["rating"], own["stimulus"], normalize="columns").cumsum().to_numpy()[:-1]
        assert lines(roc, marker)[0] == pytest.approx(rates)
        assert expected == pytest.approx(rates, abs=0.03)
        assert np.average(posterior.get_xdata(), weights=posterior.get_ydata()) == pytest.approx(
            auc, abs=0.01
        )


def test_people_are_drawn_at_their_estimates_under_their_names(two_conditions):
    result = two_conditions[1]
    ax = sdtlab.plot(result, "people").axes[0]
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert lines(ax, "o")[0][:, 0].tolist() == [result.only.participants[n]["mu"].estimate for n in names]


def test_new_people_follow_the_prior_and_the_posterior(two_conditions):
    result = two_conditions[1]
    people = result.table("newcomers").groupby("given")
    rng = np.random.default_rng(0)
    mean = rng.normal(1, 3, 5000) + rng.normal(0, rng.exponential(0.5, 5000))
    step = rng.normal(0, 3, 5000) + rng.normal(0, abs(rng.normal(size=5000)))
    prior = mean - step / 2
    assert stats.ks_2samp(people.get_group("prior")["mu"], prior).pvalue > 0.01
    mu, sd = (result.only.draws[name] for name in ("mu", "sd_mu"))
    assert people.get_group("posterior")["mu"].std() == pytest.approx(
        np.sqrt(mu.var() + np.mean(sd**2)), rel=0.25
    )


def test_vague_priors_expect_absurd_rocs():
    vague = ratings.fit(ratings.example("observer"), prior={"sigma": "gamma(0.001, 0.001)"}, **QUICK)
    assert vague.table("newcomers").groupby("given")["sigma"].median().round().to_dict() == {
        "prior": 0,
        "posterior": 1,
    }
    assert np.isfinite([line.get_ydata() for line in sdtlab.plot(vague, "prior").axes[0].lines[:-1]]).all()


@pytest.mark.parametrize(
    ("analyse", "names"),
    [
        (lambda: ratings.fit(made(points=2), **QUICK), "roc distributions zroc check pairs prior"),
        (
            lambda: ratings.fit(made(points=101), thresholds="linear", method="ml", bootstrap=20),
            "roc distributions zroc check",
        ),
        (
            lambda: ratings.fit(
                made(model="mixture", b=[0, 1]), "b ~ condition", model="mixture", method="ml", bootstrap=20
            ),
            "roc distributions zroc interaction conditions contrasts check",
        ),
        (
            lambda: ratings.fit(
                made(participants=3, trials=8), model="dual-process", method="ml", bootstrap=20
            ),
            "roc distributions zroc people check",
        ),
        (lambda: ratings.describe(made(participants=1000, trials=5, points=2)), "roc rocs people ratings"),
        (lambda: ratings.describe(made(mu=20, points=101)), "roc ratings"),
        (lambda: ratings.describe(made(participants=2), by="stimulus"), "ratings interaction"),
    ],
)
def test_every_figure_draws_with_labelled_axes(analyse, names):
    result = analyse()
    assert list(charts(result)) == names.split()
    for name in names.split():
        for ax in sdtlab.plot(result, name).axes:
            assert ax.get_xlabel() and ax.get_ylabel() and ax.has_data(), name
