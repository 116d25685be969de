"""Factorising the precision of random effects, which is sparse unless they are crossed."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from sdtlab.numerics.compiler import Floats, Integers

_DENSE_SHARE = 0.1


class Factors(NamedTuple):
    """A factorised symmetric matrix.

    The pivots multiply to its determinant, but for the sign, and are all positive if it is positive definite.
    ``inverse_root`` multiplies by a square root of its inverse, which keeps unlinked rows apart.
    """

    solve: Callable[[Floats], Floats]
    inverse_root: Callable[[Floats], Floats]
    pivots: Floats

    @property
    def log_determinant(self) -> float:
        return float(np.log(np.abs(self.pivots)).sum())


def factorise(matrix: Any, levels: Integers | None = None) -> Factors:
    """``levels`` holds the rows of each level of one grouping, no two of which are linked."""
    others = 0 if levels is None else matrix.shape[0] - levels.size
    # Crossed effects fill in the other rows, and dense arithmetic is then many times quicker.
    if levels is None or not others or matrix.nnz < _DENSE_SHARE * others * matrix.shape[0]:
        return _sparsely(matrix)
    parts = _Partition.of(matrix, levels)
    with suppress(linalg.LinAlgError):
        return _by_cholesky(parts)
    solve, pivots = _by_elimination(parts)
    return Factors(solve, partial(_by_eigenvectors, matrix), -abs(pivots))


def _sparsely(matrix: Any) -> Factors:
    options = {"SymmetricMode": True}
    factors = splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    pivots = factors.U.diagonal()

    def inverse_root(columns: Floats) -> Floats:
        """The matrix is L·D·Lᵀ, with its rows and columns permuted alike."""
        permuted = columns[np.argsort(factors.perm_r)] * np.sqrt(abs(pivots))[:, None]
        return factors.solve((factors.L @ permuted)[factors.perm_r])

    return Factors(factors.solve, inverse_root, pivots)


class _Partition(NamedTuple):
    """A matrix's rows as ``first``, those of the unlinked levels, and the ``rest``; and its three parts."""

    first: Integers
    rest: Integers
    by_level: Floats
    cross: Floats  # first by rest
    among_rest: Floats

    @classmethod
    def of(cls, matrix: Any, levels: Integers) -> "_Partition":
        first = levels.ravel()
        rest = np.setdiff1d(np.arange(matrix.shape[0]), first)
        rows, columns = np.broadcast_arrays(levels[:, :, None], levels[:, None, :])
        by_level = matrix[rows.ravel(), columns.ravel()].reshape(rows.shape)
        of_rest = matrix[rest].toarray()
        return cls(first, rest, by_level, np.ascontiguousarray(of_rest[:, first].T), of_rest[:, rest])


def _inverse_of_each(blocks: np.ndarray) -> Any:
    return sparse.bsr_array((np.linalg.inv(blocks), np.arange(len(blocks)), np.arange(len(blocks) + 1)))


def _by_cholesky(parts: _Partition) -> Factors:
    """Level by level, and then densely for the Schur complement of the other rows."""
    first, rest = parts.first, parts.rest
    own = np.linalg.cholesky(parts.by_level)
    whiten = _inverse_of_each(own)
    cross = whiten @ parts.cross
    lower = np.linalg.cholesky(parts.among_rest - cross.T @ cross)
    by_lower = partial(linalg.solve_triangular, lower, lower=True, check_finite=False)

    def inverse_root(given: Floats) -> Floats:
        result = np.empty_like(given)
        result[rest] = by_lower(given[rest], trans="T")
        result[first] = whiten.T @ (given[first] - cross @ result[rest])
        return result

    def solve(given: Floats) -> Floats:
        half = np.empty_like(given)
        half[first] = whiten @ given[first]
        half[rest] = by_lower(given[rest] - cross.T @ half[first])
        return inverse_root(half)

    return Factors(solve, inverse_root, np.r_[own.diagonal(0, 1, 2).ravel(), lower.diagonal()] ** 2)


def _by_elimination(parts: _Partition) -> tuple[Callable[[Floats], Floats], Floats]:
    """A solver and pivots, in the same order, for a matrix that is not positive definite."""
    inverse = _inverse_of_each(parts.by_level)
    solved = inverse @ parts.cross
    schur = linalg.lu_factor(parts.among_rest - parts.cross.T @ solved, check_finite=False)

    def solve(given: Floats) -> Floats:
        result = np.empty_like(given)
        reduced = given[parts.rest] - solved.T @ given[parts.first]
        result[parts.rest] = linalg.lu_solve(schur, reduced, check_finite=False)
        result[parts.first] = inverse @ given[parts.first] - solved @ result[parts.rest]
        return result

    return solve, np.r_[np.linalg.det(parts.by_level), schur[0].diagonal()]


def _by_eigenvectors(matrix: Any, columns: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(matrix.toarray())
    return directions / np.sqrt(abs(sizes)) @ (directions.T @ columns)
