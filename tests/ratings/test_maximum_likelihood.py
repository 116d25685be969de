import numpy as np
import pytest
from rating_oracle import from_counts, group_counts, linear_thresholds, probabilities
from scipy import optimize, special, stats

from sdtlab import InputError, ratings

COUNTS = np.array([[62, 53, 31, 20, 20, 14], [10, 24, 28, 21, 45, 102]])


def slow_fit(cells, start):
    options = {"xatol": 1e-7, "fatol": 1e-9, "maxiter": 20_000, "maxfev": 20_000}
    return optimize.minimize(
        lambda t: -(COUNTS * np.log(cells(*t))).sum(), start, method="Nelder-Mead", options=options
    )


@pytest.mark.parametrize(
    ("model", "name"),
    [("unequal-variance", "sigma"), ("dual-process", "recollection"), ("mixture", "attention")],
)
def test_one_observer_agrees_with_a_slow_optimiser_and_its_profile(model, name):
    def cells(mu, second, a, b):
        return probabilities(linear_thresholds(a, b, 6), mu, **{name: second})

    result = ratings.fit(from_counts(COUNTS), thresholds="linear", model=model, method="ml")
    slow = slow_fit(cells, [1.3, 0.8 if name != "recollection" else 0.2, 0.6, 0.5])
    assert [result.estimates[n].estimate for n in ("mu", name, "a", "b")] == pytest.approx(slow.x, abs=1e-3)
    assert (result.only.fit["log_likelihood"], result.only.fit["df"]) == pytest.approx((-slow.fun, 6))
    at_limit = slow_fit(lambda *rest: cells(result.estimates["mu"].upper, *rest), slow.x[1:])
    assert 2 * (at_limit.fun - slow.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=0.01)


def test_free_thresholds_can_lie_anywhere():
    result = ratings.fit(from_counts(COUNTS), thresholds="free", method="ml")
    slow = slow_fit(
        lambda mu, sigma, *located: probabilities(np.sort(located), mu, sigma),
        [1, 1, -0.5, 0.2, 0.6, 0.9, 1.4],
    )
    names = ["mu", "sigma", *(f"lambda{c}" for c in range(1, 6))]
    assert [result.estimates[name].estimate for name in names] == pytest.approx(slow.x, abs=1e-3)


def test_yes_no_gives_d_prime():
    result = ratings.fit(from_counts([[80, 20], [30, 70]]), method="ml")
    assert result.estimates["mu"].estimate == pytest.approx(special.ndtri(0.7) - special.ndtri(0.2))
    assert np.isnan(result.only.fit["p"])  # nothing is left over to test


@pytest.mark.parametrize("model", ["dual-process", "mixture"])
def test_the_auc_is_the_area_under_the_models_roc(model):
    found = {
        n: e.estimate for n, e in ratings.fit(from_counts(COUNTS), model=model, method="ml").estimates.items()
    }
    second = {name: found[name] for name in ("recollection", "attention") if name in found}
    rates = np.cumsum(probabilities(np.linspace(-8, 12, 4000), found["mu"], **second)[:, ::-1], axis=1)
    assert found["auc"] == pytest.approx(np.trapezoid(rates[1], rates[0]), abs=1e-4)


def test_laplace_agrees_with_integrating_each_person_out():
    rng = np.random.default_rng(4)
    counts = rng.multinomial(
        40, [probabilities(linear_thresholds(0.7, 0.5, 4), mu) for mu in rng.normal(1.2, 0.5, 15)]
    )
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)

    def loss(theta):
        mu, sd, a, b = theta
        log_p = np.log([probabilities(linear_thresholds(a, b, 4), mu + sd * z) + 1e-300 for z in nodes])
        return -special.logsumexp(
            np.einsum("psr,nsr->pn", counts, log_p), b=weights / weights.sum(), axis=1
        ).sum()

    slow = optimize.minimize(loss, [1.2, 0.5, 0.7, 0.5], method="BFGS")
    options = {"thresholds": "linear", "model": "equal-variance", "prior": {"sd_log_a": 0, "sd_b": 0}}
    result = ratings.fit(from_counts(counts), method="ml", **options)
    assert [result.estimates[name].estimate for name in ("mu", "sd_mu", "a", "b")] == pytest.approx(
        slow.x, abs=0.004
    )
    assert result.only.fit["log_likelihood"] == pytest.approx(-slow.fun, abs=0.05)
    people, step = len(counts), 0.02 * np.eye(4)
    hessian = [
        [
            loss(slow.x + i + j) - loss(slow.x + i - j) - loss(slow.x - i + j) + loss(slow.x - i - j)
            for i in step
        ]
        for j in step
    ]
    error = np.sqrt(np.linalg.inv(np.array(hessian) / (4 * 0.02**2))[0, 0])
    assert result.estimates["mu"].upper - result.estimates["mu"].lower == pytest.approx(
        2 * stats.t.ppf(0.975, people - 1) * error * np.sqrt(people / (people - 1)), rel=0.05
    )


def test_each_person_is_fitted_alone():
    counts = group_counts(5, 200, seed=5)
    together = ratings.fit(from_counts(counts), thresholds="linear", method="ml").only.participants["3"]
    alone = ratings.fit(from_counts(counts[3]), thresholds="linear", method="ml").estimates
    for name in ("mu", "sigma", "a", "b"):
        assert (together[name].estimate, together[name].upper) == pytest.approx(
            (alone[name].estimate, alone[name].upper)
        )


def test_an_sd_of_zero_is_reported_without_an_interval():
    result = ratings.fit(from_counts([COUNTS] * 4), thresholds="linear", method="ml")
    assert result.estimates["sd_mu"].estimate < 0.02
    assert np.isnan(result.estimates["sd_mu"].upper)
    assert "singular" in result.warnings[0]


def test_thin_cells_do_not_reject_a_true_model_and_a_wrong_one_is_rejected():
    options = {"thresholds": "linear", "method": "ml", "bootstrap": 100}
    even = probabilities(linear_thresholds(0.6, 0.2, 41), 0.4)  # about two trials a cell, which inflates G²
    fit = ratings.fit(from_counts(np.random.default_rng(0).multinomial(80, [even] * 50)), **options).only.fit
    assert stats.chi2.sf(fit["g2"], fit["df"]) < 0.05  # χ² would reject it
    assert 0.05 < fit["p"] < 0.99
    assert fit["people_misfit"] <= 6
    uneven = 300 * probabilities(np.array([-1, 0.4, 0.5, 0.6, 2]), 1.2)
    assert ratings.fit(from_counts(uneven.round()), **options).only.fit["p"] < 0.02


def test_a_scale_past_101_ratings_takes_only_linear_thresholds():
    data = from_counts(np.round(10**5 * probabilities(linear_thresholds(0.5, 0.5, 201), 1.2, 1.3)))
    with pytest.raises(InputError, match=r"the most is 101 ratings.*--bins"):
        ratings.fit(data)
    result = ratings.fit(data, thresholds="linear", method="ml", bootstrap=20)
    assert result.estimates["sigma"].estimate == pytest.approx(1.3, abs=0.005)


def test_a_perfect_observer_is_flagged():
    result = ratings.fit(from_counts([[20, 0, 0, 0], [0, 0, 0, 20]]), method="ml")
    assert any("limit" in warning or "identify" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "ml", "chains": 2},
        {"method": "ml", "prior": {"mu": "normal(0, 1)"}},
        {"bootstrap": 100},
        {"model": "equal-variance", "prior": {"sigma": "gamma(2, 2)"}},
        {"prior": {"sd_mu": "halfnormal(1)"}},
        {"prior": {"mu": "normal(0, -1)"}},
        {"prior": {"sigma": -1}},
        {"prior": {"sigma": "normal(-50, 1)"}},
        {"thresholds": "straight"},
        {"draws": 0},
    ],
)
def test_options_that_cannot_apply_are_refused(options):
    with pytest.raises(InputError):
        ratings.fit(from_counts(COUNTS), **options)


def test_three_people_are_checked_though_some_draws_overflow():
    data = ratings.example("memory")
    person = data.rows["participant"]
    fit = ratings.fit(
        data.take(person.isin(person.unique()[:3])), thresholds="linear", method="ml", bootstrap=20
    )
    counts = fit.table("counts")
    assert np.isfinite(counts[["expected", "lower", "upper"]]).all(axis=None)
    assert counts["expected"].sum() == pytest.approx(480)
