import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from sdtlab.inference.bayes.diagnostics import rhat_and_ess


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
