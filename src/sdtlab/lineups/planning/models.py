"""Simulated studies that are analysed with a model: a parameter's difference, or a base rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from sdtlab.errors import InputError
from sdtlab.inference.clustering import critical_t
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.identifiability import why_too_small, why_unidentified
from sdtlab.lineups.base_rates.records import Records
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.models.building import LineupModel, build
from sdtlab.lineups.models.estimation import fit_counts, fit_tables
from sdtlab.lineups.models.parameters import Structure
from sdtlab.lineups.models.slots import has_innocent_suspect
from sdtlab.lineups.planning.population import draw_cells
from sdtlab.lineups.planning.resampled_rocs import recruit, with_absentee
from sdtlab.numerics.compiler import Floats


@dataclass(frozen=True)
class ParameterStudies:
    """``simulate`` gives each study's likelihood ratio or, with repeated measures, its difference."""

    conditions: Sequence[Condition]
    parameter: str
    rule: str
    variance: str
    level: float

    @property
    def is_repeated(self) -> bool:
        return self.conditions[0].people is not None

    @property
    def method(self) -> str:
        test = "a likelihood-ratio test"
        if self.is_repeated:
            test = "a t test, whose standard error is the spread over the simulated studies,"
        model = f"the {self.rule} rule with {self.variance} variance"
        if "innocent_mu" in self._apart.kinds:
            model += " and a free mean for the innocent suspect"
        return f"{test} of equal {self.parameter} under {model}"

    def effect(self) -> float:
        """The difference in a fit to the population, if there are two conditions."""
        values = self.population[self.parameter]
        return float(values[0] - values[1]) if len(values) == 2 else np.nan

    @cached_property
    def population(self) -> dict[str, Floats]:
        """Each condition's parameter."""
        fit = fit_counts(self._apart)
        names = [quantity.name for quantity in self._apart.quantities]
        if not fit.identifies(self._apart.weights[[names.index(name) for name in self._names]]).all():
            raise InputError(
                f"These responses do not identify {self.parameter}. Use more levels of confidence"
                + (", or --variance equal." if self.parameter == "mu" else ".")
            )
        values = self._apart.values(fit.theta)
        return {self.parameter: np.array([values[name] for name in self._names])}

    def studies_at_once(self, size: int) -> int:
        return int(np.clip(600_000 / len(self._apart.counts) / len(self._apart.kinds), 5, 2000))

    def simulate(self, size: int, studies: int, rng: np.random.Generator) -> Floats:
        cells = self._draw(size, studies, rng)
        apart = fit_tables(self._apart, self._apart.gather(*cells))
        if self.is_repeated:
            return np.where(apart.converged, self._difference(apart.theta), np.nan)
        equal = fit_tables(self._equal, self._equal.gather(*cells))
        return np.where(apart.converged & equal.converged, equal.value - apart.value, np.nan)

    def successes(self, size: int, outcomes: Floats) -> np.ndarray:
        if self.is_repeated:
            return np.abs(outcomes) > critical_t(self.level, size) * np.nanstd(outcomes)
        return outcomes > chdtri(len(self.conditions) - 1, 1 - self.level)

    def _draw(self, size: int, studies: int, rng: np.random.Generator) -> list[Floats]:
        if not self.is_repeated:
            return [draw_cells(condition.counts, size, studies, rng) for condition in self.conditions]
        drawn = []
        for condition, chosen in zip(
            self.conditions, recruit(self.conditions, size, studies, rng), strict=True
        ):
            cells = np.zeros((studies, *condition.counts.cells.shape))
            people = with_absentee(condition)
            cells[:, condition.counts.cells > 0] = [people[own].sum(axis=0) for own in chosen]
            drawn.append(cells)
        return drawn

    @property
    def _names(self) -> list[str]:
        return [f"{self.parameter}[{label}]" for label in self._apart.conditions]

    def _difference(self, theta: Floats) -> Floats:
        first, second = map(self._apart.values(theta).__getitem__, self._names)
        return first - second

    @cached_property
    def _apart(self) -> LineupModel:
        return self._model(share=())

    @cached_property
    def _equal(self) -> LineupModel:
        return self._model(share=(self.parameter,))

    def _model(self, share: tuple[str, ...]) -> LineupModel:
        counts = {str(place): condition.counts for place, condition in enumerate(self.conditions)}
        free = ["sigma"] if self.variance == "unequal" else []
        free += ["innocent_mu"] if any(map(has_innocent_suspect, counts.values())) else []
        return build(
            counts,
            Structure(
                rule=self.rule, free=tuple(free), share=share, merge_unused=True, separate_criteria=True
            ),
        )


@dataclass(frozen=True)
class BaseRateStudies:
    """``simulate`` gives the width of each audit's interval."""

    records: Records
    options: BaseRateOptions
    width: float

    @property
    def method(self) -> str:
        estimator = f"the {self.options.method} estimator of the base rate"
        return f"{estimator}, with guilt hidden and lineups taken to be fair"

    def effect(self) -> float:
        """There is none, but the records must be able to give a base rate."""
        too_small = why_too_small(self.records, self.options.least_size)
        if reason := too_small or why_unidentified(self.records):
            message = f"No base rate can be estimated from such records. {reason}"
            raise InputError(message, "size" if too_small else None)
        return np.nan

    def studies_at_once(self, size: int) -> int:
        return 250

    def simulate(self, size: int, studies: int, rng: np.random.Generator) -> Floats:
        estimator = self.options.estimators(self.records)[self.options.method]
        estimates = estimator.estimate(
            draw_cells(self.records.counts, size, studies, rng), self.options.level
        )
        return estimates.upper - estimates.lower

    def successes(self, size: int, outcomes: Floats) -> np.ndarray:
        return outcomes <= self.width
