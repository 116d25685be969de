"""``lineups fit --method bayes``."""

import numpy as np
import pandas as pd
import pytest
from lineup_calibration import PRIORS, TERMS, simulate

from sdtlab import lineups
from sdtlab.errors import InputError
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.lineups.bins import choose_bins
from sdtlab.lineups.data import RESPONSES
from sdtlab.lineups.fitting.formulas.model import FormulaModel, Statement
from sdtlab.lineups.models.parameters import Structure
from sdtlab.lineups.rules.witnesses import simulate_witnesses

QUICK = {"method": "bayes", "chains": 2, "draws": 250}


def witnesses(rng, rule, mu, each, criteria=(1.2, 1.7, 2.3), size=6, **columns):
    parts = []
    for target, mean in (("present", mu), ("absent", 0)):
        response, level, place = simulate_witnesses(rule, size, each, rng, criteria=criteria, mu=mean)
        own = {
            "response": np.take(RESPONSES, response),
            "confidence": np.maximum(level, 1),
            "suspect_position": place,
        }
        parts.append(pd.DataFrame(own | {"target": target, "lineup_size": size} | columns))
    return pd.concat(parts)


def test_the_example_gives_back_what_it_was_made_from():
    result = lineups.fit(lineups.example("repeated", bins=[50, 70]), "mu ~ condition", method="bayes")
    truth = {
        "mu": 2,
        "mu:condition[short]": -0.6,
        "sigma": 1,
        "c1": 1.3,
        "c2": 1.85,
        "c3": 2.3,
        "sd_c1": 0.25,
    }
    for name, value in truth.items():
        assert result.estimates[name].lower < value < result.estimates[name].upper, name
    found = result.only
    assert found.diagnostics["max_rhat"] < 1.01
    assert found.diagnostics["divergences"] == 0
    assert result.table("contrasts").query("parameter == 'mu'")["estimate"].item() == pytest.approx(
        result.estimates["mu:condition[short]"].estimate
    )
    sums = result.table("responses").groupby(["condition", "target"])[["observed", "expected"]].sum()
    assert sums.to_numpy() == pytest.approx(600)
    assert found.fit["p"] > 0.01
    assert len(found.participants) == 60


def test_each_person_keeps_their_own_estimate():
    rng, truth = np.random.default_rng(1), {"zed": 0.5, "amy": 3.0, "max": 1.2, "bo": 2.1}
    trials = pd.concat(witnesses(rng, "max", mu, 300, participant=name) for name, mu in truth.items())
    people = lineups.fit(lineups.read(trials), variance="equal", **QUICK).only.participants
    assert {name: own["mu"].estimate for name, own in people.items()} == pytest.approx(truth, abs=0.3)


@pytest.mark.parametrize(
    ("rule", "criteria"),
    [("max", "linear"), *((rule, "free") for rule in ("ensemble", "best-rest", "integration", "sequential"))],
)
def test_with_one_lineup_each_it_agrees_with_maximum_likelihood(rule, criteria):
    data = lineups.read(witnesses(np.random.default_rng(2), rule, 1.8, 3000, (1.2, 1.7, 2.2)))
    options = {"rule": rule, "thresholds": criteria}
    bayes = lineups.fit(data, **options, **QUICK)
    for name, ml in lineups.fit(data, **options).estimates.items():
        ours = bayes.estimates[name]
        assert [ours.estimate, ours.lower, ours.upper] == pytest.approx(
            [ml.estimate, ml.lower, ml.upper], abs=0.7 * ours.sd
        ), name
    assert not bayes.only.participants


def test_a_formula_is_a_regression():
    rng = np.random.default_rng(3)
    trials = pd.concat(
        witnesses(rng, "max", 2.4 - 0.05 * metres, 150, distance=metres) for metres in range(0, 40, 4)
    )
    slope = lineups.fit(lineups.read(trials), "mu ~ distance", **QUICK).estimates["mu:distance"]
    assert slope.lower < -0.05 < slope.upper < -0.035


def test_stated_priors_are_obeyed():
    data = lineups.read(witnesses(np.random.default_rng(4), "max", 1.8, 100))
    result = lineups.fit(data, prior={"sigma": 1.25, "mu": "normal(0.5, 0.001)"}, **QUICK)
    assert result.estimates["sigma"].estimate == pytest.approx(1.25)
    assert result.estimates["mu"].estimate == pytest.approx(0.5, abs=0.002)
    assert result.table("priors").set_index("parameter")["prior"]["mu"] == "normal(0.5, 0.001)"


def test_the_check_notices_criteria_that_differ_by_size_until_a_formula_allows_it():
    rng, criteria = np.random.default_rng(5), np.array([0.6, 1.1, 1.7])
    trials = pd.concat(
        witnesses(rng, "max", 1.8, 1000, criteria + shift, size) for size, shift in ((2, 0), (8, 0.7))
    )
    data = lineups.read(trials)
    assert any("lineup size" in warning for warning in lineups.fit(data, "c1 ~ 1", **QUICK).warnings)
    allowed = lineups.fit(data, "c1 ~ factor(lineup_size)", **QUICK)
    assert allowed.only.fit["p"] > 0.01
    assert allowed.estimates["c1:lineup_size[8]"].estimate == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        ("repeated", {"rule": "2ht"}, "no memory signals or criteria"),
        ("repeated", {"fix": {"c2": 1}}, "use one of: mu, sigma, c1, a"),
        ("repeated", {"test": "mu"}, "only one"),
        (
            "repeated",
            {"formula": "mu ~ condition", "by": "condition", "joint": True},
            "--joint does not apply",
        ),
        ("repeated", {"bootstrap": 100}, "--bootstrap does not apply"),
        ("repeated", {"formula": "b ~ condition"}, "on c1"),
        ("repeated", {"formula": "sigma ~ condition", "variance": "equal"}, "no free parameter 'sigma'"),
        ("repeated", {"formula": "mu ~ target"}, "target-absent"),
        ("repeated", {"prior": {"innocent_mu": 0.5}}, "no 'innocent_mu'"),
        (
            "repeated",
            {"method": "ml", "formula": "mu ~ condition", "resample": "lineups"},
            "--resample model",
        ),
        ("lab", {"formula": "mu ~ (1 | participant)"}, "only one lineup"),
        ("departments", {}, "--pool"),
    ],
)
def test_refusals(example, options, message):
    with pytest.raises(InputError, match=message):
        lineups.fit(lineups.example(example), **{"method": "bayes"} | options)


def test_the_search_for_the_mode_does_not_leap_to_where_a_response_has_no_probability():
    """One of these people nearly always picks the culprit, which pulls a full Newton step to a tiny σ."""
    trials = simulate(np.random.default_rng(6))[1]
    data = lineups.read(trials, size=6, scale=(1, 3))
    model = FormulaModel(data, choose_bins(data), Statement(Structure(free=("sigma",)), TERMS, PRIORS))
    target = whiten_at_mode(model.target())
    assert target.evaluate(np.zeros((1, target.size)), log_p=True).log_p.min() > np.log(1e-4)
