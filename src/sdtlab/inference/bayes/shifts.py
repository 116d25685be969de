"""Terms that change from trial to trial, taken out of the units and added to the evidence itself.

With item effects every trial is a unit, and a kernel would work out each one's thresholds anew. Where those
terms only move the evidence, the units can stay as few as they were without them.
"""

from dataclasses import replace

import numpy as np

from sdtlab.inference.bayes.density import DesignMatrix
from sdtlab.inference.bayes.target import Target
from sdtlab.inference.design.predictors import number_rows
from sdtlab.inference.family import Shifting
from sdtlab.inference.likelihood import CELLS_AT_ONCE, Likelihood
from sdtlab.numerics.compiler import Floats, Integers

_LEAST_GAIN = 4  # how many times fewer the units must become


def with_shifts(target: Target, shifting: Shifting) -> Target:
    """The same posterior, in this form if that is quicker."""
    matrix, cells = target.matrix, target.likelihood.cells
    split = _split_terms(matrix, shifting)
    if split is None:
        return target
    first, coarse, is_shift = split
    order = np.lexsort((cells.outcome, cells.table, coarse[cells.unit]))
    unit, table = cells.unit[order], cells.table[order]
    fixed, random = np.split(is_shift, [len(matrix.fixed_parameter)])

    def on_evidence(parameters: Integers, covariates: Floats) -> Floats:
        weights = np.array([shifting.weights[row] for row in parameters]).reshape(-1, len(shifting.records))
        return weights[:, table] * covariates[:, unit]

    fixed_value, fixed_covariate = _merged(
        matrix.fixed_value[fixed], on_evidence(matrix.fixed_parameter[fixed], matrix.fixed_covariate[fixed])
    )
    random_value, random_covariate = _merged(
        matrix.random_value[random][:, unit],
        on_evidence(matrix.random_parameter[random], matrix.random_covariate[random]),
    )
    fixed_rows, random_rows = (np.zeros(len(own), np.int64) for own in (fixed_value, random_value))
    shifts = DesignMatrix(
        fixed_rows, fixed_value, fixed_covariate, random_rows, random_value, random_covariate
    )
    # A fixed effect keeps its place among the units' terms, by which the preconditioner knows it.
    of_units = matrix._replace(
        fixed_covariate=matrix.fixed_covariate.take(first, axis=1) * ~fixed[:, None],
        random_parameter=matrix.random_parameter[~random],
        random_value=matrix.random_value[~random].take(first, axis=1),
        random_covariate=matrix.random_covariate[~random].take(first, axis=1),
    )
    likelihood = _in_runs(target.likelihood, shifting, coarse, order)
    return replace(target, matrix=of_units, shift_matrix=shifts, likelihood=likelihood)


def _split_terms(matrix: DesignMatrix, shifting: Shifting) -> tuple[Integers, Integers, np.ndarray] | None:
    """The first old unit of each new one, each old unit's new one, and which terms become shifts."""
    units = matrix.fixed_covariate.shape[1]
    parameters = [*matrix.fixed_parameter, *matrix.random_parameter]
    columns = [[own] for own in matrix.fixed_covariate]
    columns += map(list, zip(matrix.random_value, matrix.random_covariate, strict=True))
    first, coarse = number_rows([], units)
    is_shift = np.zeros(len(parameters), bool)
    for term in sorted(range(len(parameters)), key=lambda term: parameters[term] in shifting.weights):
        varying = [own for own in columns[term] if (own != own[first][coarse]).any()]
        if not varying:
            continue
        finer = number_rows([coarse, *(np.unique(own, return_inverse=True)[1] for own in varying)], units)
        if len(finer[0]) * _LEAST_GAIN <= units:
            first, coarse = finer
        elif parameters[term] in shifting.weights:
            is_shift[term] = True
        else:
            return None
    return (first, coarse, is_shift) if is_shift.any() else None


def _merged(values: np.ndarray, covariates: Floats) -> tuple[np.ndarray, Floats]:
    """One term in place of those that have the same values."""
    same: dict[bytes, list[int]] = {}
    for term, own in enumerate(values):
        same.setdefault(own.tobytes(), []).append(term)
    sums = np.array([covariates[terms].sum(axis=0) for terms in same.values()])
    kept = np.ascontiguousarray(values[[terms[0] for terms in same.values()]])
    return kept, sums.reshape(len(same), covariates.shape[1])


def _in_runs(likelihood: Likelihood, shifting: Shifting, coarse: Integers, order: Integers) -> Likelihood:
    cells = likelihood.cells
    codes = np.array([coarse[cells.unit], cells.table, cells.outcome], np.uint32).take(order, axis=1)
    begins = np.count_nonzero(np.diff(codes, prepend=-1), axis=0) > 0
    begins[::CELLS_AT_ONCE] = True
    in_runs = cells._replace(
        unit=codes[0],
        table=codes[1],
        outcome=codes[2],
        trials=cells.trials[order],
        records=shifting.records.view(np.uint8),
        unit_work=np.zeros((len(cells.unit_work), coarse.max() + 1)),
        cell_work=np.zeros((len(cells.cell_work), CELLS_AT_ONCE)),
        runs=np.append(np.flatnonzero(begins), len(order)),
        shifts=np.zeros((2, len(order))),
    )
    return Likelihood(shifting.kernel, in_runs, np.argsort(order)[likelihood.cell_of_row])
