"""A posterior density, as Python sees it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from sdtlab.inference.bayes.density import (
    Density,
    DesignMatrix,
    Preconditioner,
    Work,
    evaluate_each,
    log_density,
)
from sdtlab.inference.bayes.effects import Blocks, make_blocks
from sdtlab.inference.design.design import Design, Term
from sdtlab.inference.likelihood import Likelihood
from sdtlab.inference.parallel import share_out
from sdtlab.inference.priors import PRIOR_RECORD, Prior
from sdtlab.numerics.compiler import Floats, Integers

_CELLS_A_CALL = 2_000_000  # keeps each compiled call short enough for Ctrl-C
_MOST_ROWS_A_CALL = 1000


class Evaluation(NamedTuple):
    log_density: Floats
    gradient: Floats
    values: Floats
    log_p: Floats


@dataclass(frozen=True)
class Target:
    """A likelihood with its design, its priors, and the preconditioner that maps positions to values.

    ``priors`` are those of the group parameters, and ``units`` says how large a change in each of their
    free coordinates is a substantial one.
    """

    likelihood: Likelihood
    parameters: int  # rows of eta
    matrix: DesignMatrix
    blocks: Blocks
    priors: tuple[Prior, ...]
    units: Floats
    constants: Floats  # the values that are not estimated
    preconditioner: Preconditioner
    shift_matrix: DesignMatrix  # the terms that ``with_shifts`` took out of the units
    local: tuple[bool, ...]  # whether each block is of local parameters

    @property
    def size(self) -> int:
        return len(self.preconditioner.centre)

    @property
    def groups(self) -> int:
        return len(self.priors)

    @property
    def coefficients(self) -> list[int]:
        """The value of each fixed effect, once. A term that repeats a value comes after all the others."""
        return list(dict.fromkeys(self.matrix.fixed_value.tolist()))

    @property
    def eta_shape(self) -> tuple[int, int]:
        return self.parameters, self.matrix.fixed_covariate.shape[1]

    def preconditioned(self, **fields: np.ndarray) -> Self:
        contiguous = {name: np.ascontiguousarray(value) for name, value in fields.items()}
        return replace(self, preconditioner=self.preconditioner._replace(**contiguous))

    def log_jacobian(self) -> float:
        """The constant that the compiled density leaves out."""
        return float(
            np.linalg.slogdet(self.preconditioner.mixing)[1]
            + np.log(self.preconditioner.scale[self.groups :]).sum()
        )

    def model(self) -> Density:
        """The compiled form, with scratch space of its own."""
        values = np.concatenate([np.zeros(self.size), self.constants])
        free, linear, d_free, jacobian = np.zeros((4, self.size))
        eta, d_eta = np.zeros((2, *self.eta_shape))
        work = Work(free, linear, values, np.zeros_like(values), d_free, jacobian, eta, d_eta)
        scratch = ("inverse_factor", "small", "vectors")
        blocks = self.blocks._replace(
            **{name: np.zeros(getattr(self.blocks, name).shape) for name in scratch}
        )
        priors = np.array([prior.record() for prior in self.priors], dtype=PRIOR_RECORD)
        return Density(priors, self.matrix, self.shift_matrix, blocks, self.preconditioner, work)

    def evaluate(self, positions: Floats, *, values: bool = False, log_p: bool = False) -> Evaluation:
        """The log density and gradient at each row of ``positions``, and more on request."""
        return self._run(positions, self.size, values * (self.size + len(self.constants)), log_p)

    def values(self, positions: Floats, jobs: int = 1, label: str = "") -> Floats:
        """The model's values at positions of any shape. Work with a ``label`` reports its progress."""
        evaluation = self._run(
            positions.reshape(-1, self.size), 0, self.size + len(self.constants), False, jobs, label
        )
        return evaluation.values.reshape(*positions.shape[:-1], -1)

    def _run(
        self, positions: Floats, gradients: int, values: int, log_p: bool, jobs: int = 1, label: str = ""
    ) -> Evaluation:
        cells = len(self.likelihood.cells.unit)
        widths = (gradients, values, log_p * cells)
        out = Evaluation(np.empty(len(positions)), *(np.empty((len(positions), width)) for width in widths))
        at_once = min(_CELLS_A_CALL // (cells + self.size) + 1, _MOST_ROWS_A_CALL)

        def fill_from(first: int) -> None:
            some = [
                np.ascontiguousarray(array[first : first + at_once], float) for array in (positions, *out)
            ]
            likelihood = self.likelihood
            evaluate_each(log_density, likelihood.kernel, likelihood.private_cells(), self.model(), *some)

        share_out(fill_from, range(0, len(positions), at_once), jobs, label)
        return out


def target_of(design: Design, likelihood: Likelihood) -> Target:
    """The posterior, for a likelihood whose units are those of ``cases.unit_of_row``."""
    units, random = design.cases.units, design.random_terms()
    zero = {value.name for value in design.fixed if value.start == 0}
    fixed = [term for term in design.fixed_terms() if term.name not in zero] or design.fixed_terms()[:1]
    levels_of_units = [start + grouping.codes for _, grouping, start in random]
    matrix = DesignMatrix(
        np.array([term.parameter for term in fixed], dtype=np.int64),
        np.array([design.index[term.name] for term in fixed], dtype=np.int64),
        np.array([term.covariate[units] for term in fixed]),
        np.array([term.parameter for term, _, _ in random], dtype=np.int64),
        np.array(levels_of_units, np.uint32).reshape(-1, units.stop),
        np.array([term.covariate[units] for term, _, _ in random]).reshape(-1, units.stop),
    )
    # Local effects are sampled as if each were a level of its own.
    widths = [1 if block.is_local else len(block.effects) for block in design.blocks]
    blocks = make_blocks(
        [block.start for block in design.blocks],
        [
            len(block.grouping.labels) * (len(block.effects) if block.is_local else 1)
            for block in design.blocks
        ],
        [
            design.covariance_index(block)[:width, :width]
            for block, width in zip(design.blocks, widths, strict=True)
        ],
    )
    centre, scale, linear = np.zeros((3, design.size))
    centre[: len(design.free)] = [value.start for value in design.free]
    scale[len(design.free) :] = 1
    sizes = np.array([value.unit for value in design.free], dtype=float)
    preconditioner = Preconditioner(
        centre, scale, np.diag(sizes), linear, np.zeros((0, design.size)), _reach(design, fixed)
    )
    priors = tuple(value.prior for value in design.free)
    numbers = np.array([value.start for value in design.fixed], dtype=float)
    local = tuple(block.is_local for block in design.blocks)
    no_terms = DesignMatrix._make(np.empty((0,) * own.ndim, own.dtype) for own in matrix)
    return Target(
        likelihood,
        len(design.parameters),
        matrix,
        blocks,
        priors,
        sizes,
        numbers,
        preconditioner,
        no_terms,
        local,
    )


def _reach(design: Design, fixed: list[Term]) -> Integers:
    """The effects that follow each fixed term: all of them, or for a local parameter its own."""
    own = {
        term.parameter: (start, start + len(grouping.labels))
        for term, grouping, start in design.random_terms()
        if design.parameters[term.parameter].is_local
    }
    return np.array([own.get(term.parameter, (len(design.free), design.size)) for term in fixed], np.int64)
