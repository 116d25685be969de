"""Maximum likelihood for any family with fixed effects alone, by Fisher scoring."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import typeof_impl

from sdtlab.inference.design.design import Term
from sdtlab.inference.family import Family
from sdtlab.inference.fit.intervals import MOVES, PINNED, PROBE_STEP, Intervals, with_sound_interval
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.fit.terms import NullFit
from sdtlab.inference.likelihood import CELLS, KERNEL_POINTER, Cells, Likelihood
from sdtlab.inference.ml import bootstrap, optima, thin_cells
from sdtlab.inference.ml.model import CountModel, cells_signature
from sdtlab.inference.ml.profile import profile_intervals
from sdtlab.inference.parameters import RANGES
from sdtlab.inference.priors import undo_link
from sdtlab.inference.resampling import People, PeopleResampler
from sdtlab.numerics.compiler import INDICES, MATRIX, Floats, Integers, entry
from sdtlab.numerics.elementary import exp
from sdtlab.numerics.rows import add_product, add_scaled, fill
from sdtlab.results import Estimate

_WITHHELD = (
    "These counts leave some quantities without a finite estimate, as happens when a possible response "
    "goes unused or there are no errors. Those estimates are withheld. Use --method bayes to estimate them."
)
_NORMAL_DRAWS = 4000
_FLAT = 1e-2  # information, with each parameter's limit as its unit: a standard error of ten limits


class _Constants(NamedTuple):
    """Each term adds its coefficient times its ``covariate`` in each cell to one ``parameter``."""

    kernel: Any
    cells: Cells
    parameter: Integers
    covariate: Floats


_CONSTANTS = types.NamedTuple((KERNEL_POINTER, CELLS, INDICES, MATRIX), _Constants)
typeof_impl.register(_Constants, lambda *_: _CONSTANTS)  # to work it out would take longer than a fit


@entry(cells_signature(_CONSTANTS))
def _cells(theta: Floats, constants: _Constants, work: Floats, p: Floats, jacobian: Floats) -> None:
    """Every cell is a unit with one trial, so the kernel's derivative is that cell's gradient of log p."""
    n = len(p)
    eta, d_eta = work[: len(work) // 2], work[len(work) // 2 :]
    for row in range(len(eta)):
        fill(eta[row], 0.0, n)
    for t, row in enumerate(constants.parameter):
        add_scaled(eta[row], theta[t], constants.covariate[t], n)
    constants.kernel(eta, constants.cells, d_eta)
    for cell in range(n):
        p[cell] = exp(constants.cells.log_p[cell])
    for t, row in enumerate(constants.parameter):
        fill(jacobian[t], 0.0, n)
        add_product(jacobian[t], 1.0, d_eta[row], constants.covariate[t], n)
        for cell in range(n):
            jacobian[t, cell] *= p[cell]


class _FamilyCounts(CountModel):
    """Its constants are a likelihood, and the terms' parameters and covariates."""

    def private_constants(self) -> _Constants:
        likelihood: Likelihood = self.constants[0]
        return _Constants(likelihood.kernel.pointer, likelihood.private_cells(), *self.constants[1:])


@dataclass(frozen=True)
class Regression:
    """The optimum's θ are the coefficients of ``terms``, and its cells hold the rows by ``cell_of_row``.

    ``outcome`` is each cell's place in its multinomial.
    """

    model: Model
    terms: list[Term]
    optimum: optima.Optimum
    cell_of_row: Integers
    outcome: Integers

    @cached_property
    def open_directions(self) -> Floats:
        """Rows of length 1 along which θ is not settled: the likelihood is flat, or a limit stopped it."""
        optimum = self.optimum
        free = optimum.model.free
        limit = (optimum.model.upper - optimum.model.lower)[free] / 2
        information, vectors = np.linalg.eigh(optimum.information[free][:, free] * np.outer(limit, limit))
        flat = (vectors.T * limit)[information < _FLAT] @ np.eye(len(free))[free]
        # A row of the covariance is how the other parameters follow when that one leaves its limit.
        directions = np.vstack([flat, optimum.covariance[optimum.on_bound]])
        return directions / np.linalg.norm(directions, axis=1, keepdims=True)

    @property
    def is_saturated(self) -> bool:
        """Whether there is a free parameter for every free cell, so that no counts could fail the model."""
        return self.optimum.model.df <= 0

    @property
    def warnings(self) -> list[str]:
        """The optimum's warnings, and why some numbers are missing."""
        withheld = [_WITHHELD] if len(self.open_directions) else []
        return self.optimum.worded(self.model.wording) + withheld

    def people(self, person: Integers) -> PeopleResampler:
        """Resamples people, given each row's, within any conditions that do not share them."""
        count = self.model.data.rows["count"].to_numpy(float)
        cases = self.model.design.cases
        by_person = np.zeros((person.max() + 1, len(self.optimum.counts)))
        np.add.at(by_person, (person, self.cell_of_row), count)
        condition = cases.patterns[1][cases.unit_of_row]
        people = People([np.unique(person[(condition == own) & (count > 0)]) for own in np.unique(condition)])
        return PeopleResampler.of(people, by_person, self.optimum.model.multinomial)

    def refitted(
        self,
        sets: int,
        level: float,
        seed: list[int],
        people: PeopleResampler | None = None,
        jobs: int = 1,
        by_group: Floats | None = None,
    ) -> tuple[Summary, Floats]:
        """The estimate followed by refits of resampled people or simulated data; and the G² of each.

        For a member of a group, ``by_group`` has the counts that the group's fit expects.
        """
        optimum = self.optimum
        thetas = optimum.theta[None]
        g2 = np.array([optimum.value])
        if sets:
            resampler = people or bootstrap.from_model(optimum)
            refits = bootstrap.refit(optimum.model, resampler, optimum.theta, sets, seed=seed, jobs=jobs)
            thetas = np.vstack([thetas, refits.theta])
            if people or self.is_saturated or not thin_cells.is_thin(optimum):
                null = refits.value
            elif by_group is not None:
                null = thin_cells.null_in_group(optimum, by_group, sets, seed)
            else:
                outcome = self.outcome if self.model.fits_totals else None
                null = thin_cells.null_alone(optimum, refits, outcome, seed, jobs)
            g2 = np.append(g2, null)
        intervals = Intervals(level, maximum=True, people=people.fewest if people else 0)
        return Summary(
            self.model.design, self.values(thetas), self.model.quantities, intervals, self._probes()
        ), g2

    def approximated(self, level: float, seed: list[int]) -> Summary:
        """The estimate followed by draws from its normal approximation, which costs no refits."""
        optimum = self.optimum
        sizes, directions = np.linalg.eigh(optimum.covariance)
        half = np.random.default_rng(seed).standard_normal((_NORMAL_DRAWS // 2, len(sizes)))
        half = half * np.sqrt(np.maximum(sizes, 0)) @ directions.T
        thetas = np.clip(
            optimum.theta + np.vstack([0 * half[0], half, -half]), optimum.model.lower, optimum.model.upper
        )
        intervals = Intervals(level, maximum=True)
        return Summary(
            self.model.design, self.values(thetas), self.model.quantities, intervals, self._probes()
        )

    def without(self, weights: Floats) -> NullFit:
        """The best fit in which each row of ``weights`` gives the design's values a sum of zero.

        Those sums take the place of as many free coefficients, and are fixed.
        """
        from scipy.linalg import qr

        optimum, model = self.optimum, self.optimum.model
        sums = weights @ self.values(np.eye(len(self.terms))).T
        places = qr(sums * model.free, pivoting=True)[2][: len(sums)]
        change = np.eye(len(self.terms))
        change[places] = sums
        back = np.linalg.inv(change)
        likelihood, parameters, covariates = model.constants
        model = replace(model, constants=(likelihood, parameters, np.ascontiguousarray(back.T @ covariates)))
        model = model.fix({model.names[place]: 0.0 for place in places})
        start = np.clip(change @ optimum.theta, model.lower, model.upper)
        null = optima.fit(model, optimum.counts, [start, np.clip(start / 4, model.lower, model.upper)])
        values = self.values((back @ null.theta)[None])[0]
        return NullFit(null.value - optimum.value, values, null.converged and optimum.converged, null)

    def values(self, thetas: Floats) -> Floats:
        """Rows of θ, laid out as the design's values."""
        design = self.model.design
        values = np.zeros((len(thetas), design.size + len(design.fixed)))
        values[:, [design.index[term.name] for term in self.terms]] = thetas
        return values

    def _probes(self) -> Floats | None:
        if not len(self.open_directions):
            return None
        theta = self.optimum.theta
        steps = PROBE_STEP * self.open_directions
        elsewhere = np.where(self.optimum.model.free, self.optimum.model.upper / 50, theta)
        return self.values(np.vstack([theta + steps, theta - steps, elsewhere]))

    def profiled(self, level: float) -> dict[str, Estimate]:
        """Each free coefficient but those of shapes, on its own scale, with its profile interval.

        An interval that reaches the limit of the search is open on that side.
        """
        optimum = self.optimum
        parameters = [self.model.design.parameters[term.parameter] for term in self.terms]
        wanted = [t for t, own in enumerate(parameters) if optimum.model.free[t] and not own.family]
        weights = np.eye(len(self.terms))[wanted]
        limits = profile_intervals(optimum, level, weights) if wanted else np.empty((0, 2))
        ends = np.column_stack([optimum.model.lower, optimum.model.upper])[wanted]
        is_open = np.isclose(limits, ends, rtol=PINNED)
        undetermined = optimum.on_bound | (np.abs(self.open_directions) > MOVES).any(axis=0)
        estimates = {}
        for t, (lower, upper), open_sides in zip(wanted, limits, is_open, strict=True):
            name = self.terms[t].name
            link = "identity"
            if name == parameters[t].on_linear_scale(parameters[t].name):
                name, link = parameters[t].name, parameters[t].link
            numbers = undo_link(
                link, np.array([np.nan if undetermined[t] else optimum.theta[t], lower, upper])
            )
            numbers[1:] = np.where(open_sides, RANGES[link], numbers[1:])
            estimates[name] = with_sound_interval(Estimate(*numbers.tolist()))
        return estimates


def count_model(
    family: Family, whole: Likelihood, terms: list[Term], lower: Floats, upper: Floats
) -> CountModel:
    """The model of a completed likelihood's cells. The terms have a covariate for each of its units."""
    cells = whole.cells
    size = len(cells.unit)
    one_by_one = family.likelihood(np.arange(size), family.cell_of(whole), np.ones(size))
    covariates = np.array([term.covariate[cells.unit] for term in terms], dtype=float)
    return _FamilyCounts(
        cells=_cells,
        constants=(one_by_one, np.array([term.parameter for term in terms], dtype=np.int64), covariates),
        names=tuple(term.name for term in terms),
        lower=lower,
        upper=upper,
        multinomial=np.cumsum(cells.outcome == 0) - 1,
        work_shape=(2 * len(family.parameters), size),
        nuisance=family.nuisance,
    )


def regress(model: Model, rows: Integers | slice = slice(None)) -> Regression:
    """Fit these rows alone. Random terms play no part, nor do terms that the rows cannot tell apart."""
    family, design = model.family, model.design
    units = design.cases.unit_of_row[rows]
    terms = _estimable(design.fixed_terms(), np.unique(units))
    covariates = np.array([term.covariate[units] for term in terms])
    patterns, pattern = np.unique(covariates, axis=1, return_inverse=True)
    tabulated = family.likelihood(
        pattern.ravel(), model.cell_of_row[rows], model.data.rows["count"].to_numpy()[rows]
    )
    whole = family.completed(tabulated)
    cells = whole.cells

    parameters = [design.parameters[term.parameter] for term in terms]
    starts = {value.name: value.start for value in (*design.free, *design.fixed)}
    start = np.array([starts[term.name] for term in terms])
    is_free = np.isin([term.name for term in terms], [value.name for value in design.free])
    largest = np.abs(patterns).max(axis=1)
    limit = np.array([own.limit for own in parameters]) / np.where(largest > 0, largest, 1)
    lower, upper = np.where(is_free, -limit, start), np.where(is_free, limit, start)
    counts = count_model(
        family,
        whole,
        [term._replace(covariate=own) for term, own in zip(terms, patterns, strict=True)],
        lower,
        upper,
    )
    # Criteria that start far apart can leave an observed response with no probability.
    narrower = start - (is_free & [term.name == "log_a" for term in terms])
    optimum = optima.fit(counts, cells.trials, [start, narrower])
    return Regression(
        model, terms, optimum, whole.cell_of_row[tabulated.cell_of_row], cells.outcome.astype(np.int64)
    )


def _estimable(terms: list[Term], units: Integers) -> list[Term]:
    kept: list[Term] = []
    for term in terms:
        columns = [other.covariate[units] for other in (*kept, term) if other.parameter == term.parameter]
        if len(columns) == 1 or np.linalg.matrix_rank(np.array(columns)) == len(columns):
            kept.append(term)
    return kept
