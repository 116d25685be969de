import numpy as np
import pytest
from scipy import sparse

from sdtlab.inference.bayes.factors import factorise

LEVELS = np.arange(12).reshape(2, 6).T


def crossed():
    """Six people with two effects each, crossed with five items."""
    person, item = np.indices((6, 5)).reshape(2, -1)
    covariate = np.random.default_rng(0).normal(size=(30, 1))
    design = np.hstack([np.eye(6)[person], np.eye(6)[person] * covariate, np.eye(5)[item]])
    return design.T @ design + np.eye(17)


@pytest.mark.parametrize("levels", [None, LEVELS])
def test_factors_are_those_of_dense_algebra(levels):
    matrix = crossed()
    factors = factorise(sparse.csr_array(matrix), levels)
    root = factors.inverse_root(np.eye(17))
    np.testing.assert_allclose(root @ root.T, np.linalg.inv(matrix), atol=1e-12)
    np.testing.assert_allclose(factors.solve(np.arange(17.0)), np.linalg.solve(matrix, np.arange(17)))
    assert factors.log_determinant == pytest.approx(np.linalg.slogdet(matrix)[1])
    assert (factors.pivots > 0).all()


@pytest.mark.parametrize("levels", [None, LEVELS])
def test_a_saddle_is_solved_and_known_for_one(levels):
    matrix = crossed() - 1.5 * np.eye(17)
    factors = factorise(sparse.csr_array(matrix), levels)
    np.testing.assert_allclose(matrix @ factors.solve(np.ones(17)), 1)
    assert factors.log_determinant == pytest.approx(np.linalg.slogdet(matrix)[1])
    assert not (factors.pivots > 0).all()
