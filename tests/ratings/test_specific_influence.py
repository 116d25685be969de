"""The tutorial's claim: a change in bias lands on b and not on μ, and a change in memory the other way."""

import pytest

from sdtlab import ratings

FORMULAS = [f"{name} ~ condition + (1 + condition | participant)" for name in ("mu", "b")]


@pytest.mark.parametrize(
    ("truth", "mu", "b"), [({"b": [0.2, 1.0]}, 0, 0.8), ({"mu": [1.0, 1.6]}, 0.6, 0)], ids=["bias", "memory"]
)
def test_a_manipulation_moves_only_its_own_parameter(truth, mu, b):
    trials = ratings.simulate(participants=30, trials=400, condition_sd={"mu": 0.1, "b": 0.1}, **truth)
    found = ratings.fit(ratings.read(trials), FORMULAS, chains=2, draws=300).estimates
    for name, true in ("mu", mu), ("b", b):
        effect = found[f"{name}:condition[B]"]
        assert abs(effect.mean - true) < 3 * effect.sd < 0.15


def test_dprime_mistakes_the_change_in_bias_for_one_in_memory():
    trials = ratings.simulate(trials=300_000, sigma=1.25, b=[0.2, 1.0])
    lax, strict = (
        group.estimates for group in ratings.describe(ratings.read(trials), by="condition").results
    )
    assert strict["dprime"].estimate - lax["dprime"].estimate == pytest.approx(0.8 * (1 - 1 / 1.25), abs=0.02)
    assert strict["d_a"].estimate == pytest.approx(lax["d_a"].estimate, abs=0.02)
