"""The joint probability of responses, against simulated witnesses and direct integration."""

import numpy as np
import pytest
from scipy import integrate, stats

from sdtlab.lineups.dependence.joint import SharedSuspect, response_rates
from sdtlab.lineups.rules.probabilities import response_probabilities

CRITERIA = np.array([1.3, 1.8, 2.4])


def exact_rates(size, criteria, mu, sigma):
    suspect, filler, reject = response_probabilities("max", size, criteria, mu=mu, sigma=sigma)
    return np.maximum(np.concatenate([suspect, filler, reject[..., None]], axis=-1), 1e-14)


def simulated_responses(mu, sigma, correlation, *, cases, witnesses, same_fillers=False):
    rng = np.random.default_rng(1)
    faces = rng.normal(size=(cases, 1, 6))
    signals = rng.normal(size=(cases, witnesses, 6))
    shared = slice(None) if same_fillers else slice(1)
    signals[..., shared] = (
        correlation**0.5 * faces[..., shared] + (1 - correlation) ** 0.5 * signals[..., shared]
    )
    signals[..., 0] = mu + sigma * signals[..., 0]
    level = np.searchsorted(CRITERIA, signals.max(axis=-1))
    return np.where(level == 0, 6, level - 1 + 3 * (signals.argmax(axis=-1) > 0))


@pytest.mark.parametrize(("mu", "sigma", "correlation"), [(0, 1, 0.2), (1.6, 1.2, 0.4)])
def test_every_pair_of_responses_is_as_common_as_among_simulated_witnesses(mu, sigma, correlation):
    cases = 200_000
    responses = simulated_responses(mu, sigma, correlation, cases=cases, witnesses=2)
    observed = np.bincount(responses @ [7, 1], minlength=49)
    pairs = (np.eye(7)[:, None] + np.eye(7)).reshape(49, 7)
    suspect = SharedSuspect.of(6, CRITERIA, mu=mu, sigma=sigma, correlation=correlation, witnesses=2)
    expected = cases * np.exp(suspect.log_probability(pairs))
    assert expected.sum() == pytest.approx(cases)
    assert ((observed - expected) ** 2 / expected).sum() < stats.chi2.ppf(0.999, 48)


def test_showing_every_witness_the_same_fillers_hardly_changes_two_identifications():
    responses = simulated_responses(0, 1, 0.2, cases=600_000, witnesses=2, same_fillers=True)
    suspect = SharedSuspect.of(6, CRITERIA, mu=0, correlation=0.2, witnesses=2)
    both = np.exp(suspect.log_probability([[0] * 7 + [2, 0]])).item()
    assert (responses < 3).all(axis=1).mean() == pytest.approx(both, rel=0.05)


def test_one_witness_is_as_in_the_ordinary_model():
    suspect = SharedSuspect.of(8, CRITERIA, mu=[0, 2], sigma=[1, 0.8], correlation=[0.3, 0.1], witnesses=1)
    assert suspect.marginal == pytest.approx(exact_rates(8, CRITERIA, [0, 2], [1, 0.8]), rel=1e-4)


@pytest.mark.parametrize(("size", "bins"), [(2, 3), (6, 1), (6, 3), (12, 10), (50, 3)])
def test_any_conditions_give_the_probabilities_of_the_general_rule_on_a_fine_grid(size, bins):
    rng = np.random.default_rng(size)
    u = np.linspace(-9, 9, 181)
    cases = rng.multinomial(5, np.full(2 * bins + 1, 1 / (2 * bins + 1)), 20)
    for _ in range(20):
        criteria = np.cumsum(
            [rng.normal(0.5 + 0.4 * np.log(size), 0.3), *rng.lognormal(0.5, 0.5, bins - 1) / bins]
        )
        mu, sigma, rho = rng.uniform([-0.5, 0.55, 0], [3.5, 1.6, 0.8])
        assert response_rates(size, criteria, mu, sigma) == pytest.approx(
            exact_rates(size, criteria, mu, sigma), rel=1e-3, abs=2e-5
        )
        rates = exact_rates(size, criteria, mu + sigma * rho**0.5 * u, sigma * (1 - rho) ** 0.5)
        direct = 0.1 * stats.norm.pdf(u) @ np.exp(np.log(rates) @ cases.T)
        suspect = SharedSuspect.of(size, criteria, mu=mu, sigma=sigma, correlation=rho, witnesses=5)
        assert np.exp(suspect.log_probability(cases)) == pytest.approx(direct, rel=0.01, abs=1e-12)


@pytest.mark.parametrize("correlation", [0.02, 0.2, 0.6])
@pytest.mark.parametrize("case", [[0, 0, 50, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 50], [9, 6, 5, 9, 6, 5, 10]])
def test_fifty_witnesses_agree_with_a_very_fine_integral(correlation, case):
    u = np.linspace(-25, 25, 20_001)
    rates = exact_rates(6, CRITERIA, correlation**0.5 * u, (1 - correlation) ** 0.5)
    direct = integrate.simpson(np.exp(np.log(rates) @ case) * stats.norm.pdf(u), x=u)
    suspect = SharedSuspect.of(6, CRITERIA, mu=0, correlation=correlation, witnesses=50)
    assert suspect.log_probability([case]).item() == pytest.approx(np.log(direct), abs=0.005)


def test_moving_the_marginal_reaches_it_and_keeps_the_dependence():
    suspect = SharedSuspect.of(6, CRITERIA, mu=0, correlation=0.2, witnesses=2)
    wanted = np.array([0.06, 0.02, 0.01, 0.2, 0.08, 0.03, 0.6])
    moved = suspect.with_marginal(wanted)
    assert moved.marginal == pytest.approx(wanted, rel=1e-5)

    def agreement(model):
        one, both = model.log_probability([[0] * 7 + [1, 0], [0] * 7 + [2, 0]])
        return np.exp(both - 2 * one)

    assert agreement(moved) == pytest.approx(agreement(suspect), rel=0.1)
