"""Maximum likelihood where people give few ratings for the length of the scale."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from sdtlab import InputError, ratings


def trials_of(points, people, trials, seed, evidence=None):
    """Unequal-variance observers, simulated trial by trial."""
    rng = np.random.default_rng(seed)
    mu, log_sigma, b, log_a = rng.normal([1.2, 0.2, 0.5, -0.3], [0.4, 0.15, 0.3, 0.3], (people, 4)).T[
        ..., None
    ]
    person, signal = np.indices((people, trials))
    signal %= 2
    x = evidence(signal, rng) if evidence else rng.normal(signal * mu, np.exp(signal * log_sigma))
    c = np.arange(1, points)
    rating = (x[..., None] > (np.exp(log_a) * np.log(c / (points - c)) + b)[:, None]).sum(axis=-1)
    columns = {"participant": person, "stimulus": np.where(signal, "signal", "noise"), "rating": rating}
    columns["task"] = np.where(np.indices(person.shape)[1] % 4 < 2, "a", "b")  # it has no effect
    return pd.DataFrame({name: own.ravel() for name, own in columns.items()})


def fitted(trials, points, **options):
    return ratings.fit(ratings.read(trials, scale=(0, points - 1)), method="ml", bootstrap=40, **options).only


@pytest.mark.parametrize(
    ("points", "trials", "options"),
    [(8, 28, {}), (6, 20, {"thresholds": "linear"}), (8, 56, {"formula": "mu ~ task"})],
)
def test_a_true_model_passes_the_summed_test_as_often_as_it_should(points, trials, options):
    studies = [trials_of(points, 30, trials, seed) for seed in range(5)]
    p = [fitted(own, points, **options).fit["p"] for own in studies]
    assert 0.25 < np.mean(p) < 0.75  # the mean of five uniform p values has an SD of 0.13


@pytest.mark.parametrize("seed", [56, 63])
def test_one_observer_is_not_rejected_because_a_simulated_table_was_impossible_at_the_estimate(seed):
    fit = fitted(trials_of(8, 1, 56, seed), 8, formula="mu ~ task").fit
    assert fit["g2"] < fit["df"]
    assert fit["p"] > 0.2


@pytest.mark.parametrize("seed", [137, 166, 185])
def test_the_search_turns_back_from_sds_too_extreme_to_evaluate(seed):
    result = fitted(trials_of(6, 3, 40, seed), 6, formula="mu ~ task")
    assert result.diagnostics["converged"]
    assert result.estimates["mu"].estimate == pytest.approx(1.2, abs=0.6)


def test_a_false_model_is_still_rejected_when_cells_are_thin():
    def two_kinds_of_signal(signal, rng):
        return rng.normal(signal * rng.choice([-1.5, 0.5, 3], signal.shape), np.where(signal, 0.3, 1))

    assert fitted(trials_of(11, 20, 60, 0, two_kinds_of_signal), 11).fit["p"] < 0.05


def direct_fit(trials, starts):
    """μ, σ and the thresholds between bands, by SciPy."""
    band = np.searchsorted(starts, trials["rating"], side="right")
    counts = pd.crosstab(trials["stimulus"].to_numpy(), band).to_numpy()
    assert counts.shape == (2, len(starts) + 1)

    def unpacked(x):
        return x[0], np.exp(x[1]), np.cumsum([x[2], *np.exp(x[3:])])

    def loss(x):
        mu, sigma, located = unpacked(x)
        p = np.diff(stats.norm.cdf([located, (located - mu) / sigma]), prepend=0, append=1)
        return -(counts * np.log(p + 1e-300)).sum()

    return unpacked(optimize.minimize(loss, [1, 0, -1, *[-1.2] * (len(starts) - 1)]).x)


def test_each_person_on_a_slider_is_fitted_in_bands_whose_thresholds_keep_their_numbers():
    trials = trials_of(51, 4, 600, 1)
    starts = [5, 9, 14, 19, 23, 28, 32, 37, 42, 46]
    result = fitted(trials, 51)
    mu, sigma, located = direct_fit(trials[trials["participant"] == 2], starts)
    own = {name: value.estimate for name, value in result.participants["2"].items()}
    assert [own["mu"], own["sigma"]] == pytest.approx([mu, sigma], abs=1e-3)
    assert [own[f"lambda{start}"] for start in starts] == pytest.approx(located, abs=1e-3)
    assert "a" not in own
    assert "lambda1" not in own
    assert "lambda50" in result.estimates
    assert "takes those points in 11 bands" in " ".join(result.summary)
    assert not [warning for warning in result.warnings if "separate fits" in warning]


def test_one_observer_on_a_slider_has_an_aic_that_can_be_compared_with_linear_thresholds():
    trials = trials_of(30, 1, 3000, 2)
    flexible, linear = (fitted(trials, 30, thresholds=own) for own in ("flexible", "linear"))
    mu, sigma, _ = direct_fit(trials, np.arange(3, 30, 3))
    assert [flexible.estimates[name].estimate for name in ("mu", "sigma")] == pytest.approx(
        [mu, sigma], abs=1e-3
    )
    assert flexible.fit["df"] == 2 * 9 - 11
    assert flexible.fit["parameters"] == 31
    ratio = 2 * (flexible.fit["log_likelihood"] - linear.fit["log_likelihood"])
    assert stats.chi2.ppf(0.001, 27) < ratio < stats.chi2.ppf(0.999, 27)


def test_the_first_screen_sums_the_totals_of_a_long_scale():
    result = ratings.fit(
        ratings.read(trials_of(30, 1, 3000, 2)), method="ml", thresholds="linear", bootstrap=20
    )
    assert "Totals: noise 1,500; signal 1,500." in " ".join(str(result).split())


def test_the_remedy_for_a_confidence_slider_gives_an_ideal_observer_an_m_ratio_of_one():
    rng = np.random.default_rng(0)
    signal = np.arange(6000) % 2
    x = rng.normal(1.5 * signal - 0.75)
    confidence = np.minimum(np.rint(40 * np.abs(x)), 100).astype(int)
    trials = pd.DataFrame({"stimulus": signal, "answer": (x > 0).astype(int), "confidence": confidence})
    columns = {"signal": "stimulus=1", "yes": "answer=1", "confidence": "confidence"}
    with pytest.raises(InputError, match=r"20, ?40, ?60, ?80") as refusal:
        ratings.fit(ratings.read(trials, **columns), model="meta-d")
    assert "linear" not in str(refusal.value)
    binned = ratings.read(trials, bins=[20, 40, 60, 80], **columns)
    ratio = ratings.fit(binned, model="meta-d", method="ml", bootstrap=20).estimates["m_ratio"]
    assert 0.8 < ratio.lower < 1 < ratio.upper < 1.25
