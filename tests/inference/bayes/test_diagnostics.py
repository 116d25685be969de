import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import special
from scipy.signal import lfilter

from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.inference.bayes.importance import smoothed


@pytest.mark.parametrize("length", [400, 401])
def test_diagnostics_are_those_of_arviz(length):
    noise = np.random.default_rng(length).normal(size=(4, length))
    cases = [lfilter([1], [1, -rho], noise) for rho in (-0.6, 0, 0.5, 0.9)]
    cases += [noise * [[1], [1], [1], [3]], np.exp(3 * noise), np.repeat(noise, 2, axis=1)[:, :length]]
    rhat, ess = rhat_and_ess(np.stack(cases, axis=-1))
    np.testing.assert_allclose(rhat, array_stats.rhat(np.array(cases)), rtol=1e-4)
    np.testing.assert_allclose(ess, array_stats.ess(np.array(cases), method="bulk"), rtol=0.01)


def test_chains_in_different_places_are_caught():
    draws = np.random.default_rng(0).normal(size=(4, 500, 1)) + np.arange(4)[:, None, None]
    rhat, ess = rhat_and_ess(draws)
    assert rhat[0] > 1.3
    assert ess[0] < 20


@pytest.mark.parametrize("draws", [100, 1000])
def test_smoothed_weights_are_those_of_arviz(draws):
    log_weights = np.sort(np.random.default_rng(draws).exponential([[0.01], [0.3], [0.9], [2]], (4, draws)))
    ours, k = smoothed(log_weights)
    theirs, their_k = array_stats.psislw(-log_weights)
    np.testing.assert_allclose(ours - special.logsumexp(ours, axis=1, keepdims=True), theirs, atol=1e-8)
    np.testing.assert_allclose(k, their_k, atol=1e-8)


def test_equal_weights_are_sound_and_one_that_holds_them_all_is_not():
    log_weights = np.array([np.zeros(200), np.r_[np.full(199, -900.0), 0]])
    ours, k = smoothed(log_weights)
    assert (ours == log_weights).all()
    assert list(k) == [0, np.inf]
