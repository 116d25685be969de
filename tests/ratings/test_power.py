"""``ratings.power``, against textbook power, a direct integral, and the fit itself."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sdtlab
from sdtlab import ratings
from sdtlab.errors import InputError
from sdtlab.inference.planning.information import Truth, error_covariance
from sdtlab.inference.planning.scatter import CovarianceModel
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.planning.design import model_of_study, planned_model
from sdtlab.ratings.planning.full_fits import FittedStudies
from sdtlab.ratings.planning.layout import even_layout
from sdtlab.ratings.planning.population import Planned, from_pilot

pytestmark = pytest.mark.filterwarnings("ignore::sdtlab.errors.AnalysisWarning")
ALIKE = {"points": 2, "b": 0.75, "sd": {"mu": 0.3, "b": 0.05}, "sets": 1500}


def power_of(*pilot, **options):
    return ratings.power(*pilot, **options).table("power")["power"].to_numpy()


def t_power(shift, df):
    critical = stats.t.isf(0.025, df)
    return stats.nct.sf(critical, df, shift) + stats.nct.cdf(-critical, df, shift)


def dprime_variance(mu, threshold, trials):
    """Gourevitch and Galanter's (1967) variance of d′."""
    z = np.array([mu - threshold, -threshold])
    return np.sum(stats.norm.cdf(z) * stats.norm.sf(z) / stats.norm.pdf(z) ** 2) / trials


def test_within_people_it_is_a_paired_t_test_of_dprime():
    variance = 0.3**2 + dprime_variance(1.5, 0.75, 50) + dprime_variance(1.38, 0.75, 50)
    found = power_of(mu=[1.5, 1.38], trials=50, n=80, condition_sd={"mu": 0.3}, **ALIKE)
    assert found == pytest.approx(t_power(0.12 / np.sqrt(variance / 80), 79), abs=0.04)


def test_between_people_it_is_a_two_sample_t_test_with_n_in_each_condition():
    variance = 2 * 0.3**2 + dprime_variance(1.5, 0.75, 50) + dprime_variance(1.3, 0.75, 50)
    found = power_of(mu=[1.5, 1.3], trials=50, n=40, between=True, **ALIKE)
    assert found == pytest.approx(t_power(0.2 / np.sqrt(variance / 40), 78), abs=0.04)


def test_a_forced_choice_has_the_root_of_two():
    variance = 0.25**2 + sum(dprime_variance(mu * 2**0.5, mu / 2**0.5, 50) for mu in (1, 0.9)) / 2
    found = power_of(mu=[1, 0.9], trials=50, n=60, task="2afc", **ALIKE | {"b": 0})
    assert found == pytest.approx(t_power(0.1 / np.sqrt(variance / 60), 59), abs=0.04)


def test_nested_items_cap_the_power_and_rotating_ones_do_not():
    design = {"mu": [1.5, 1.25], "trials": 20, "n": 10_000, "item_sd": {"mu": 0.6}, **ALIKE}
    ceiling = t_power(0.25 / np.sqrt(2 * 0.6**2 / 40), 10_000)
    assert power_of(nested_items=True, **design) == pytest.approx(ceiling, abs=0.04)
    assert power_of(**design | {"sets": 50}) == 1


def test_with_fixed_roles_each_stimulus_has_only_its_own_items():
    design = {"mu": [1.5, 1.1], "trials": 20, "n": 10_000, "item_sd": {"mu": 0.5, "b": 0.3}, **ALIKE}
    variance = 2 * (0.5**2 + 0.3**2 + 0.3**2) / 20  # of targets, and of lures, in two conditions
    found = power_of(nested_items=True, fixed_roles=True, **design)
    assert found == pytest.approx(t_power(0.4 / np.sqrt(variance), 10_000), abs=0.04)


def test_no_effect_is_found_at_the_nominal_rate():
    assert power_of(mu=[1.5, 1.5], trials=40, n=50, **ALIKE) == pytest.approx(0.05, abs=0.018)


def test_the_sampled_variance_has_the_posterior_of_a_direct_integral():
    sd = (np.arange(2000) + 0.5) / 250
    one = np.ones((1, 1))
    model = CovarianceModel(
        one, one, np.zeros((1, 1), np.int64), np.ones(1), np.zeros(1), np.full(1, 8.0), -2 * sd[None]
    )
    rng = np.random.default_rng(0)
    draws = [model.sample(0.1 * one, np.sqrt(3) * one, 7, rng) for _ in range(400)]
    density = np.exp(-2 * sd) * stats.chi2.pdf(3 / (sd**2 + 0.1), 7) / (sd**2 + 0.1)
    assert np.mean(draws) == pytest.approx(np.average(sd**2, weights=density), rel=0.04)


def test_the_defaults_let_people_differ_in_the_effect_and_say_so():
    design = {"mu": [1.5, 1.25], "n": [8, 40], "trials": 40, "sets": 100}
    result = ratings.power(**design)
    assert list(result.table("power")) == ["n", "power", "lower", "upper"]
    assert "in the effect itself with an SD of 0.25 for μ" in " ".join(result.only.summary)
    assert result.table("power").equals(
        ratings.power(**design, condition_sd={"mu": 0.25}, jobs=2).table("power")
    )


def test_the_m_ratio_is_tested_by_default_and_needs_more_people_when_dprime_is_low():
    design = {"model": "meta-d", "points": 4, "n": 20, "trials": 50, "sets": 150}
    easy, hard = (ratings.power(parameter={"m_ratio": [1, 0.7], "dprime": d}, **design) for d in (2.5, 1))
    assert easy.estimates["m_ratio_difference"].estimate == pytest.approx(-0.3)
    assert easy.table("power")["power"].item() > hard.table("power")["power"].item() + 0.2


def test_a_measure_that_follows_from_several_parameters():
    result = ratings.power(mu=1.5, sigma=[1, 2], measure="d_a", n=40, sets=10)
    assert result.estimates["d_a_difference"].estimate == pytest.approx(1.5 / np.sqrt(2.5) - 1.5)


def test_trials_and_differences_give_a_curve_each():
    result = ratings.power(points=2, difference=[0.1, 0.3], trials=[10, 100], n=20, sets=200)
    table = result.table("power").set_index(["trials", "difference"])["power"]
    assert table[10, 0.1] < table[10, 0.3] < table[100, 0.3]
    assert table[100, 0.3] == power_of(points=2, mu=[1.5, 1.8], trials=100, n=20, sets=200)
    assert len(result.table("needed")) == 4


def test_studies_are_fitted_in_full_where_the_trials_say_little(monkeypatch):
    monkeypatch.setattr(FittedStudies, "simulate", lambda self, people, studies, rng: np.full(studies, 0.5))
    result = ratings.power(
        model="dual-process", points=4, recollection=[0.2, 0.4], trials=40, n=[10, 2000], sets=10
    )
    assert result.table("power")["power"].tolist() == [0, 1]
    assert "With 10 participants, 10 studies were drawn as counts" in result.methods


def test_full_fits_find_a_large_effect_and_not_a_missing_one():
    result = ratings.power(points=2, difference=[0, 1.5], trials=40, n=6, sets=10, full_fits=True)
    missing, large = result.table("power")["power"]
    assert missing <= 0.2 < 0.9 <= large
    assert result.only.diagnostics["full_fits"] == 20


@pytest.mark.parametrize("fixed_roles", [False, True])
@pytest.mark.parametrize(("between", "nested"), [(False, False), (True, False), (False, True)])
def test_a_study_has_the_stated_design_and_rates(between, nested, fixed_roles):
    truth = Truth(
        np.array([[[1.0, 0, 0, 0.5], [2, 0, 0, 0.5]]]), np.zeros((1, 2, 4, 1)), np.full((1, 2, 4, 1), 1e-9)
    )
    planned = Planned(Specification(model="equal-variance"), 2, truth)
    layout = even_layout(50, between, nested, fixed_roles)
    codes = FittedStudies(planned, truth, "mu", layout, between, nested).rows(100, np.random.default_rng(0))
    rows = pd.DataFrame(codes)
    rates = rows.groupby(["condition", "signal"])["rating"].mean()
    assert rates.to_numpy() == pytest.approx(stats.norm.cdf([-0.5, 0.5, -0.5, 1.5]), abs=0.025)
    assert not rows.duplicated(["participant", "item"]).any()
    assert set(rows.groupby("item")["condition"].nunique()) == {1 if nested else 2}
    assert set(rows.groupby("item")["signal"].nunique()) == {1 if fixed_roles else 2}
    assert model_of_study(planned, "mu", codes).people == (200 if between else 100)


POPULATION = {"model": "equal-variance", "points": 2, "mu": [1.5, 1.3], "trials": 60}


@pytest.fixture(scope="module")
def pilot():
    data = ratings.simulate(participants=10, condition_sd={"mu": 0.25}, **POPULATION)
    return ratings.fit(data, "mu ~ condition")


def test_a_pilot_gives_its_own_posterior(pilot):
    planned, design = from_pilot(pilot, None, None)
    eta, members, _ = planned.truth
    effects = {
        "mu:condition[B]": eta[:, 1, 0] - eta[:, 0, 0],
        "sd_mu:condition[B]": np.linalg.norm(members[:, 1, 0] - members[:, 0, 0], axis=1),
        "sd_b": np.linalg.norm(members[:, 0, 3], axis=1),
    }
    for name, draws in effects.items():
        own = pilot.estimates[name]
        assert np.quantile(draws, [0.5, 0.975]) == pytest.approx([own.estimate, own.upper], abs=0.05)
    assert (design.people, design.layout.trials.tolist(), design.between) == (10, [[60, 60]] * 2, False)


def test_a_pilot_carries_its_uncertainty_also_once_saved(pilot, tmp_path):
    draws = from_pilot(pilot, None, None)[0].truth.eta
    effect = draws[:, 1, 0] - draws[:, 0, 0]
    pilot.save(tmp_path / "pilot.json")
    design = {"n": 150, "sets": 300}
    assured = power_of(pilot, **design)
    assert assured == power_of(tmp_path / "pilot.json", **design)
    assert (
        assured
        < power_of(sdtlab.load(tmp_path / "pilot.json"), difference=float(np.abs(effect).mean()), **design)
        - 0.05
    )


def test_a_pilot_keeps_its_unequal_trials_and_the_roles_of_its_items():
    trials = ratings.simulate(participants=8, condition_sd={"mu": 0.1}, **POPULATION)
    number = trials.groupby(["participant", "condition", "stimulus"], observed=True).cumcount()
    names = trials["condition"].astype(str) + trials["stimulus"].astype(str) + (number % 30).astype(str)
    trials = trials.assign(item=names)[(trials["stimulus"] == "signal") | (number < 10)]
    uneven = ratings.fit(trials, "mu ~ condition", chains=2, draws=200)
    design = from_pilot(uneven, None, None)[1]
    assert (design.layout.trials.tolist(), design.layout.items.tolist()) == ([[10, 60]] * 2, [[10, 30]] * 2)
    assert design.layout.fixed_roles
    assert design.nested_items
    shared = trials.assign(condition=trials["condition"].where(trials["stimulus"] == "signal"))
    with pytest.raises(InputError, match="share their noise trials"):
        ratings.power(ratings.fit(shared, "mu ~ condition", no_items=True, chains=2, draws=200))


def test_few_noise_trials_cost_what_the_variance_of_dprime_says():
    truth = Truth(np.array([[[1.5, 0, 0, 0.75]] * 2]), np.zeros((1, 2, 4, 1)), np.zeros((1, 2, 4, 0)))
    family = planned_model(Planned(Specification(model="equal-variance"), 2, truth), "mu", False).family
    trials = np.array([[10, 100], [40, 40]])
    errors = error_covariance(family, truth, np.array([0, 3]), trials, 2, np.random.default_rng(0))
    each = dprime_variance(1.5, 0.75, 1) / 2
    assert errors[0].diagonal()[::2] == pytest.approx(each * (1 / trials).sum(axis=1), rel=1e-3)


def test_a_pilot_between_people_plans_such_a_study():
    data = ratings.simulate(participants=12, between=True, **POPULATION)
    result = ratings.power(ratings.fit(data, "mu ~ condition", method="ml", bootstrap=20), n=10, sets=10)
    assert result.only.diagnostics["unit"] == "participants in each condition"
    assert result.settings["trials"] == [60]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a difference"),
        ({"mu": [1, 2, 3]}, "two conditions"),
        ({"mu": [1, 2], "task": "4afc"}, "two stimuli"),
        ({"mu": [1, 2], "points": 2, "model": "dual-process"}, "more than two ratings"),
        ({"mu": [1, 2], "measure": "m_ratio"}, "Use one of: mu"),
        ({"measure": "auc", "difference": 0.1}, "follows from several"),
        ({"measure": "sigma", "difference": -2}, "out of its range"),
        ({"mu": [1, 2], "between": True, "condition_sd": {"mu": 1}}, "one condition"),
        ({"mu": [1, 2], "nested_items": True}, "items do not differ"),
        ({"model": "dual-process", "recollection": [0, 0.3]}, "from 0.05 to 0.95"),
        ({"mu": [1, 2], "n": 2}, "between 4 and"),
    ],
)
def test_bad_designs_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        ratings.power(**options)


def test_bad_pilots_are_refused(pilot):
    with pytest.raises(InputError, match="with a pilot"):
        ratings.power(pilot, mu=[1, 2])
    with pytest.raises(InputError, match="no factor 'age'"):
        ratings.power(pilot, by="age")
    with pytest.raises(InputError, match="how people differ"):
        ratings.power(ratings.fit(ratings.simulate(**POPULATION), "mu ~ condition", method="ml"))
