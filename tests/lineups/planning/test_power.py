import pickle

import numpy as np
import pandas as pd
import pytest
from lineups.measures.tallies import ABSENT, PRESENT, area, frame, people, read, roc
from scipy import stats

from sdtlab import InputError, lineups
from sdtlab.inference.parallel import run_tasks
from sdtlab.inference.planning import curve
from sdtlab.lineups.planning.resampled_rocs import resample_cumulated

WEAK = [[30, 45, 55], [35, 20, 15], [50, 30, 20]]
RULE = {"size": 6, "criteria": [1.5, 2, 2.5]}


def powers(*data, **options):
    return lineups.power(*data, **options).table("power")["power"].tolist()


def test_shared_places_give_each_study_its_own_multinomial():
    cumulated = np.array([[0, 10], [30, 10], [100, 70]])
    draws = resample_cumulated(cumulated, 100, 40_000, np.random.default_rng(0))
    for study, shares in enumerate(cumulated.T / 100):
        covariance = 100 * (np.minimum.outer(shares, shares) - np.outer(shares, shares))
        assert draws[:, study].mean(axis=1) == pytest.approx(100 * shares, abs=0.1)
        assert np.cov(draws[:, study]) == pytest.approx(covariance, abs=0.6)


def test_partial_auc_power_follows_from_the_spread_of_simulated_differences():
    rng, heights = np.random.default_rng(0), []
    for _ in range(1500):
        tables = [
            rng.multinomial(np.sum(t), np.ravel(t) / np.sum(t)).reshape(3, 3)
            for t in (PRESENT, ABSENT, WEAK, ABSENT)
        ]
        hits, false_ids, weak_hits, weak_false_ids = map(roc, tables)
        limit = min(false_ids[-1], weak_false_ids[-1])
        heights.append((area(hits, false_ids, limit) - area(weak_hits, weak_false_ids, limit)) / limit)
    (found,) = powers(read(frame(g="a"), frame(WEAK, g="b")), by="g", n=[700], sets=2000)
    assert found == pytest.approx(stats.norm.cdf(np.mean(heights) / np.std(heights) - 1.96), abs=0.05)


@pytest.mark.parametrize("options", [{}, {"measure": "mu"}, {"measure": "sigma"}])
def test_without_a_difference_power_is_the_tests_level(options):
    assert powers(**RULE, mu=1.8, n=[1000], sets=2000, **options) == pytest.approx([0.05], abs=0.015)


def test_power_for_a_showups_mu_matches_the_variance_of_dprime():
    rates = stats.norm.sf(0.8 - np.array([1.5, 0, 1.2, 0]))
    variance = (rates * (1 - rates) / (400 * stats.norm.pdf(stats.norm.ppf(rates)) ** 2)).sum()
    found = powers(measure="mu", variance="equal", size=1, mu=[1.5, 1.2], criteria=0.8, n=[800], sets=2000)
    assert found == pytest.approx([stats.norm.cdf(0.3 / np.sqrt(variance) - 1.96)], abs=0.035)


@pytest.mark.parametrize(
    ("options", "hypothesis"),
    [
        ({"hit_rate": [0.5, 0.62], "size": [6, 1], "false_id_rate": [0.1, 0.22]}, [[1, -1]]),
        ({"hit_rate": [0.6, 0.55, 0.5], "false_id_rate": 0.2}, [[1, -1, 0], [0, 1, -1]]),
        ({"hit_rate": [0.65, 0.5, 0.5, 0.5], "false_id_rate": 0.2, "design": "2x2"}, [[1, -1, -1, 1]]),
        (
            {"hit_rate": [0.6, 0.5, 0.55, 0.45], "false_id_rate": 0.2, "design": "2x2", "term": "B"},
            [[1, -1, 1, -1]],
        ),
    ],
)
def test_power_from_rates_is_that_of_a_noncentral_chi_squared(options, hypothesis):
    hits, false_ids, sizes = np.broadcast_arrays(
        options["hit_rate"], options["false_id_rate"], options.get("size", 1)
    )
    scores = stats.norm.ppf([hits, false_ids])
    spreads = np.array([hits * (1 - hits), false_ids * (1 / sizes - false_ids)])
    variances = (spreads / (500 * stats.norm.pdf(scores) ** 2)).sum(axis=0)
    sums = hypothesis @ (scores[0] - scores[1])
    noncentrality = sums @ np.linalg.solve(hypothesis * variances @ np.transpose(hypothesis), sums)
    expected = stats.ncx2.sf(stats.chi2.isf(0.05, len(sums)), len(sums), noncentrality)
    assert powers(**options, n=1000, sets=1000) == pytest.approx([expected], abs=0.05)


def test_a_mixed_pilot_recruits_each_group_and_keeps_its_pairs():
    ability = np.linspace(0.15, 0.7, 30)
    cells = [
        people(ability + 0.15 * a * b, 400, seed=2 * a + b, a=a, b=b, size=1).eval(
            f"participant = participant + {100 * a}"
        )
        for a in (0, 1)
        for b in (0, 1)
    ]
    pilot = read(*cells)
    within, between = (
        lineups.power(pilot, by=["a", "b"], term=term, n=12, sets=100) for term in ("b:a", "a")
    )
    assert within.only.diagnostics["unit"] == "participants in each group"
    assert within.table("power")["power"][0] > 0.9 > 0.35 > between.table("power")["power"][0]


@pytest.mark.parametrize("options", [{}, {"measure": "mu", "variance": "equal"}])
def test_pairing_people_gains_power(options):
    ability = np.linspace(0.15, 0.8, 40)
    a, b = people(ability + 0.12, 400, g="a", size=1), people(ability, 400, seed=1, g="b", size=1)
    apart = read(a, b.assign(participant=b["participant"] + 100))
    assert powers(read(a, b), by="g", n=[15], sets=200, **options)[0] > 0.9
    assert 0.1 < powers(apart, by="g", n=[15], sets=200, **options)[0] < 0.5


@pytest.mark.parametrize("method", ["classic", "calibrated"])
def test_an_audit_of_the_pilots_size_has_about_the_pilots_width(method):
    data = lineups.example("lab", keep=["condition=simultaneous"])
    own = lineups.base_rate(data, method=method).estimates["base_rate"]
    found = lineups.power(data, measure="base-rate", method=method, n=[1000], sets=200).table("power")
    assert found["median_width"][0] == pytest.approx(own.upper - own.lower, rel=0.2)


def test_the_size_needed_is_exact_for_a_z_test_and_never_extrapolated():
    sizes = np.array([100, 400, 1600])
    table = pd.DataFrame(
        {"n": sizes} | dict.fromkeys(["power", "lower", "upper"], stats.norm.cdf(0.1 * sizes**0.5 - 1.96))
    )
    assert curve.size_needed(table, 0.8, 1000).estimate == np.ceil(((1.96 + stats.norm.ppf(0.8)) / 0.1) ** 2)
    assert np.isnan([curve.size_needed(table, wanted, 1000).estimate for wanted in (0.1, 0.99)]).all()


@pytest.mark.parametrize(
    "options", [{"mu": [2, 1.6]}, {"mu": [2, 1.6], "measure": "mu"}, {"mu": 2, "measure": "base-rate"}]
)
def test_workers_change_nothing_and_studies_can_travel(options, monkeypatch):
    options = {**RULE, "n": [200, 400], "sets": 120, **options}
    expected = lineups.power(**options).table("power")
    monkeypatch.setattr(
        "sdtlab.inference.study.run_tasks",
        lambda f, *a, **k: run_tasks(pickle.loads(pickle.dumps(f)), *a, **k),
    )
    assert lineups.power(**options, jobs=2).table("power").equals(expected)


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        (None, {}, "give parameters"),
        (None, {**RULE, "mu": [1, 2, 3], "design": "2x2"}, "3 values"),
        (None, {**RULE, "mu": float("nan")}, "--mu"),
        (None, {**RULE, "mu": 2, "criteria": [2, 1]}, "must rise"),
        (None, {**RULE, "mu": 2, "criteria": 2, "measure": "sigma", "size": 1}, "do not identify"),
        (None, {**RULE, "mu": 2, "width": 0.2}, "does not apply"),
        (None, {**RULE, "mu": 2, "rule": "2ht"}, "--rule"),
        (None, {**RULE, "mu": 2, "n": [100.5]}, "whole number"),
        (None, {**RULE, "mu": 2, "power": 80}, "between 0 and 1"),
        (None, {**RULE, "mu": 2, "size": 1, "measure": "base-rate"}, "showups"),
        (None, {**RULE, "mu": 2, "design": "2 by 2"}, "as in 2x3"),
        (None, {**RULE, "mu": 2, "design": "2x2", "term": "c"}, "a, b, a:b"),
        (None, {**RULE, "mu": 2, "design": "2x2", "measure": "mu"}, "one factor"),
        (None, {**RULE, "mu": 2, "term": "a"}, "does not apply"),
        (None, {"hit_rate": [60, 50], "false_id_rate": 0.1}, "between 0 and 1"),
        (None, {"hit_rate": [0.6, 0.5]}, "--false-id-rate must be given"),
        (None, {"hit_rate": 0.6, "false_id_rate": 0.2, "size": 6}, "1/6 of the picks"),
        (None, {"hit_rate": 0.6, "false_id_rate": 0.2, "measure": "mu"}, "Two rates"),
        ("lab", {}, "two conditions"),
        ("lab", {"by": "condition", "mu": 2}, "does not apply"),
        ("lab", {"by": "condition", "rule": "max"}, "does not apply"),
        ("lab", {"by": "condition", "bootstrap": 20}, "--bootstrap"),
        ("police", {"measure": "base-rate", "base_rate": 0.3}, "does not apply"),
    ],
)
def test_what_cannot_be_planned_is_explained(example, options, message):
    with pytest.raises(InputError, match=message):
        lineups.power(example and lineups.example(example), **options)
