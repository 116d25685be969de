"""Tests of terms and every kind of contrast, against a probit regression that shares no code with sdtlab."""

import re

import numpy as np
import pandas as pd
import pytest
from factorial_study import as_ratings, factorial_counts
from pytest import approx
from scipy import linalg, optimize, stats

from sdtlab import InputError, lineups, load, ratings
from sdtlab.cli import main
from sdtlab.inference.fit.answers import Asked

D = [[1.0, 1.3, 1.1], [1.2, 1.7, 1.3]]
HELMERT = np.array([[-1, 1, 0], [-1, -1, 2]]) / np.sqrt([[1], [3]])  # a step apart, twice over
TERMS = {
    "group": np.kron([[-1, 1]], np.ones((1, 3)) / 3),
    "time": np.kron([[0.5, 0.5]], HELMERT),
    "group:time": np.kron([[-1, 1]], HELMERT),
}


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(3)
    return factorial_counts(rng, (1, 1), (900, 300, 500), D, sd=0, slope_sd=0).drop(columns="participant")


@pytest.fixture(scope="module")
def cells(counts):
    """Each cell's d′ and its variance (Gourevitch and Galanter 1967)."""
    rate = counts["yes"] / counts["trials"]
    z = stats.norm.ppf(rate)
    variance = (rate * (1 - rate) / counts["trials"] / stats.norm.pdf(z) ** 2).to_numpy()
    return z[6:] - z[:6], np.diag(variance[6:] + variance[:6])


@pytest.fixture(scope="module")
def by_likelihood(counts):
    return ratings.fit(as_ratings(counts), "mu ~ group * time", method="ml", bootstrap=2000)


@pytest.fixture(scope="module")
def sampled(counts):
    return ratings.fit(as_ratings(counts), "mu ~ group * time")


def test_likelihood_ratios_are_those_of_a_probit_regression(by_likelihood, counts, cells):
    d = cells[0]

    def deviance(free, basis):
        z = np.concatenate([free[:6], free[:6] + basis @ free[6:]])
        rates = stats.norm.cdf(z), counts["yes"] / counts["trials"]
        fitted, saturated = (stats.binom.logpmf(counts["yes"], counts["trials"], own).sum() for own in rates)
        return 2 * (saturated - fitted)

    table = by_likelihood.table("terms").set_index("term")
    for term, weights in TERMS.items():
        basis = linalg.null_space(weights)
        ratio = optimize.minimize(deviance, np.r_[np.full(6, -0.6), d @ basis], args=(basis,)).fun
        assert table.loc[term, "statistic"] == approx(ratio, rel=1e-4)
        assert table.loc[term, "p"] == approx(stats.chi2.sf(ratio, len(weights)), rel=1e-2)
    assert table.loc["group", "estimate"] == approx((TERMS["group"] @ d).item(), abs=1e-4)


def test_bayes_factors_are_those_of_a_normal_likelihood(sampled, cells):
    d, covariance = cells
    table = sampled.table("terms").set_index("term")
    for term, weights in TERMS.items():
        noise = weights @ covariance @ weights.T
        for column, sd in {"bayes_factor": 0.5, "bayes_factor_narrow": 0.25, "bayes_factor_wide": 1}.items():
            alternative = stats.multivariate_normal(cov=noise + sd**2 * np.eye(len(weights)))
            log = alternative.logpdf(weights @ d) - stats.multivariate_normal(cov=noise).logpdf(weights @ d)
            assert np.log(table.loc[term, column]) == approx(log, abs=0.15, rel=0.1)


def test_a_stated_prior_is_the_bayes_factor_s_own(counts, sampled):
    fit = ratings.fit(as_ratings(counts), "mu ~ group * time", prior={"mu:group:time": "normal(0, 1)"})
    expected = sampled.table("terms")["bayes_factor_wide"].iloc[-1]
    assert fit.table("terms")["bayes_factor"].iloc[-1] == approx(expected, rel=0.25)


@pytest.mark.parametrize(
    ("phrase", "weights", "label", "kind"),
    [
        ("group", [-1 / 3] * 3 + [1 / 3] * 3, "group: g2 − g1", "main effect"),
        ("group | time(t2)", [0, -1, 0, 0, 1, 0], "group: g2 − g1", "simple effect"),
        ("time(t3, t1)", [0.5, 0, -0.5] * 2, "time: t1 − t3", "main effect"),
        ("group*time", [1, -1, 0, -1, 1, 0], "(group: g2 − g1) × (time: t2 − t1)", "interaction"),
        (
            "time(t1=-1/2, 't2'=1, t3=-.5)",
            [-0.25, 0.5, -0.25] * 2,
            "time: t2 − 0.5 t1 − 0.5 t3",
            "custom contrast",
        ),
        ("trend(time, t1, t3, t2)", [-0.25, 0.25, 0] * 2, "time: linear trend per level", "trend"),
    ],
)
def test_a_contrast_and_its_p_are_those_of_the_cells(by_likelihood, cells, phrase, weights, label, kind):
    d, covariance = cells
    row = by_likelihood.contrasts(phrase, parameter="mu", test=True).iloc[0]
    assert (row["contrast"], row["kind"], row["estimate"]) == (label, kind, approx(weights @ d, abs=1e-4))
    assert stats.norm.isf(row["p"] / 2) == approx(
        abs(weights @ d) / np.sqrt(weights @ covariance @ weights), rel=0.1
    )


def test_equivalence_is_two_one_sided_tests_or_the_posterior_within_the_bounds(by_likelihood, sampled, cells):
    d, covariance = cells
    (weights,) = TERMS["group"]
    effect = stats.norm(weights @ d, np.sqrt(weights @ covariance @ weights))
    bound = effect.ppf(0.9)
    tested = by_likelihood.contrasts("group", equivalence={"mu": bound}).set_index("parameter")
    assert tested.loc["mu", "p_equivalence"] == approx(0.1, abs=0.02)
    assert np.isnan(tested.loc["auc", "p_equivalence"])
    within = sampled.contrasts("group", parameter="mu", equivalence=bound)["probability_within"]
    assert within.item() == approx(0.9, abs=0.025)


def test_slopes_and_trends_follow_the_numbers_of_the_levels():
    frame = pd.DataFrame({"dose": [1, 2, 8], "trials": 10**6}).merge(
        pd.Series(["noise", "signal"], name="stimulus"), how="cross"
    )
    d = (1 + 0.3 * frame["dose"] - 0.02 * frame["dose"] ** 2) * (frame["stimulus"] == "signal")
    data = as_ratings(frame.assign(yes=(10**6 * stats.norm.cdf(d - 0.8)).round().astype(int)))
    trends = ratings.fit(data, "mu ~ factor(dose)", method="ml").contrasts("trend(dose)", parameter="mu")
    assert trends["estimate"].tolist() == approx([np.polyfit([1, 2, 8], d[1::2], 1)[0], -0.02], abs=1e-4)
    line = ratings.fit(data, "mu ~ log(dose)", method="ml")
    assert line.contrasts("dose(1, 8)", parameter="mu", equivalence=0.1)["p_equivalence"].item() > 0.99
    with pytest.raises(InputError, match="depends on the units"):
        line.contrasts("dose", parameter="mu", equivalence=0.1)
    slope = line.estimates["mu:log(dose)"].estimate
    mu = line.means("dose(2)", parameter="mu")["estimate"].item()
    slopes = line.contrasts("dose(2)", parameter=["mu", "auc"])["estimate"].tolist()
    assert slopes == approx([slope, slope * stats.norm.pdf(mu / np.sqrt(2)) / np.sqrt(2)], rel=1e-3)


def test_a_simple_effect_is_never_worded_as_a_main_effect(sampled, tmp_path, capsys):
    said = " ".join(sampled.only.summary)
    main_effect = sampled.contrasts("group", parameter="mu")["estimate"].item()
    assert f"The main effect of group on mu, averaged over time, is {main_effect:.3f}" in said
    assert set(sampled.table("contrasts")["kind"]) == {"simple effect"}
    held = sampled.contrasts("group", at={"time": "t1"}, test=True).iloc[0]
    assert (held["contrast"], held["kind"]) == ("group: g2 − g1, where time = t1", "simple effect")
    sampled.save(saved := tmp_path / "fit.json")
    table = tmp_path / "contrasts.csv"
    with pytest.raises(SystemExit) as stop:
        main(
            ["report", str(saved), "--contrast", "group|time", "--table", "contrasts", "--export", str(table)]
        )
    assert not stop.value.code
    assert "simple effect" in capsys.readouterr().out
    assert pd.read_csv(table)["estimate"].tolist() == approx(
        sampled.contrasts("group", by="time")["estimate"].tolist()
    )


def test_a_contrast_that_is_a_coefficient_has_its_profile_interval(by_likelihood):
    own = by_likelihood.estimates["mu:group[g2]"]
    row = by_likelihood.contrasts("group | time", parameter="mu").iloc[0]
    assert (row["lower"], row["upper"]) == (own.lower, own.upper)


def test_an_empty_cell_is_named(counts):
    with pytest.raises(InputError, match=r"missing \(group = g2, time = t3\)"):
        ratings.fit(as_ratings(counts.query("group != 'g2' or time != 't3'")), "mu ~ group * time")


def test_a_term_of_lineups_is_tested_as_sharing_the_parameter_is():
    data = lineups.example("lab", bins=[60, 80])
    fit = lineups.fit(data, "mu ~ condition", test="mu", bootstrap=20, contrast="condition")
    assert fit.table("terms")["p"].item() == approx(fit.table("tests")["p"].item(), rel=1e-3)
    assert fit.table("contrasts")["estimate"][0] == approx(fit.table("terms")["estimate"].item())


def test_with_random_slopes_the_test_is_near_a_t_test_of_people_s_own_effects():
    counts = factorial_counts(np.random.default_rng(0), (8,), (4000, 4000), [1.2, 1.5], slope_sd=0.25)
    z = stats.norm.ppf(counts["yes"] / counts["trials"]).reshape(2, 8, 2)
    expected = stats.ttest_rel(*(z[1] - z[0]).T).pvalue
    fit = ratings.fit(as_ratings(counts), "mu ~ time", method="ml", independent=True, bootstrap=20)
    assert fit.table("terms")["p"].item() == approx(expected, rel=0.15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"contrast": "group:time"}, "no group:time term"),
        ({"contrast": "age"}, "no predictor 'age'"),
        ({"means": "time(t9)"}, "no time 't9'"),
        ({"contrast": "time(t1=1, t2=1)"}, "sum to 2"),
        ({"contrast": "time(t1=1, t2)"}, "each of its levels one number"),
        ({"contrast": "time(t1"}, "incomplete"),
        ({"contrast": "trend(time)"}, "needs the order"),
        ({"contrast": "time", "measure": "sigma"}, "holds this contrast of sigma at zero"),
        ({"equivalence": {"dprime": 0.1}}, "Name one of those"),
        ({"equivalence": {"mu": -1}}, "positive number"),
        ({"measure": "auc"}, "Add one"),
        ({"individuals": True}, "5 or more people"),
    ],
)
def test_a_question_without_an_answer_is_refused_before_any_sampling(counts, options, message, monkeypatch):
    monkeypatch.setattr("sdtlab.inference.fit.estimation.sample", None)
    with pytest.raises(InputError, match=message):
        ratings.fit(as_ratings(counts), "mu ~ group + time", **options)


def test_the_answer_names_an_interaction_by_its_levels_and_of_many_terms_the_clear_ones(counts):
    rows = as_ratings(counts).columns.rename(columns={"n": "count"})
    rows = pd.concat([rows.assign(list=own) for own in "xy"])  # so that list has no effect
    fit = ratings.fit(rows, "mu ~ group * time * list", method="ml", bootstrap=20, contrast="group:list")
    contrast, terms = fit.only.summary[:2]
    assert contrast.startswith("The interaction of group (g2 − g1) × list (y − x), averaged over time, is 0")
    clear = fit.table("terms").query("p < 0.05")["term"]
    assert terms.startswith(f"Of the 7 main effects and interactions, {len(clear)} have p below 0.05")
    assert "main effect of group on mu, averaged over time and list, is" in terms
    assert "effect of list" not in terms


@pytest.fixture(scope="module")
def three_equal_conditions():
    trials = ratings.simulate(mu=[1, 1, 1], conditions=["a", "b", "c"], trials=5000, seed=3)
    asked = {"contrast": "condition", "equivalence": {"mu": 0.5}, "measure": "mu"}
    return ratings.fit(trials, "mu ~ condition", method="ml", bootstrap=200, **asked)


def test_each_contrast_keeps_its_verdict_on_equivalence_when_the_verdicts_read_alike(three_equal_conditions):
    summary = three_equal_conditions.only.summary
    assert ["show that for mu it is within ±0.5" in own for own in summary[:6]] == [False, True] * 3


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_new_bound_replaces_the_verdicts_on_the_old_one(three_equal_conditions, is_saved, tmp_path):
    fit = three_equal_conditions
    if is_saved:
        fit.save(tmp_path / "fit.json")
        fit = load(tmp_path / "fit.json")
    summary = fit.answering(Asked(equivalence={"mu": 1})).only.summary
    assert re.findall(r"±[\d.]+", " ".join(summary)) == ["±1"] * 3
    assert summary[6:] == fit.only.summary[6:]


def test_one_quantity_alone_has_no_correlation_and_the_model_is_not_blamed():
    fit = ratings.fit(ratings.example("memory"))
    with pytest.raises(InputError, match="Name two quantities"):
        fit.correlations(parameter="mu")
    assert len(fit.correlations(parameter=["mu", "sigma"])) == 1
