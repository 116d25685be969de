"""The people and items of a planned study, from stated parameters or from a pilot fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sdtlab import results
from sdtlab.errors import InputError, suggest
from sdtlab.files import PathLike
from sdtlab.inference.fit.prediction import Prediction, codes_of
from sdtlab.inference.parameters import RANGES
from sdtlab.inference.planning.information import Layout, Truth
from sdtlab.inference.priors import apply_link, undo_link
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.models.evidence import EvidenceModel
from sdtlab.ratings.models.kernel import CRITERION, LOG_A, LOG_SIGMA, OWN, SENSITIVITY
from sdtlab.ratings.models.process import Population, Spreads, parameters_of
from sdtlab.ratings.models.readout import RatingReadout
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.models.thresholds import gap_table, shape_count, shapes_of
from sdtlab.ratings.planning.layout import pilot_layout
from sdtlab.results import Result
from sdtlab.results.fitted import FittedModel, FittedPredictor
from sdtlab.tables.labels import key

MOST_RATINGS = 21
_MOST_COMBINATIONS = 200
_PEOPLE = "participant"
_SHARES = (0.05, 0.95)


@dataclass(frozen=True)
class Pilot:
    """What a pilot fit says of the design. Its ``others`` are the predictors that are averaged over."""

    factor: str
    conditions: list[str]
    others: list[str]
    people: int
    layout: Layout
    between: bool
    nested_items: bool


@dataclass(frozen=True)
class Planned:
    """Two conditions of a model on a scale of so many ratings."""

    specification: Specification
    ratings: int
    truth: Truth

    @property
    def evidence(self) -> EvidenceModel:
        return self.specification.evidence

    @property
    def differing(self) -> list[str]:
        """The parameters that differ between the conditions."""
        differs = np.ptp(self.truth.eta, axis=1).max(axis=0) > 1e-9
        return [name for name, row in rows_of(self.evidence).items() if differs[row]]

    def with_difference(self, name: str, difference: float) -> "Planned":
        """With one parameter of the second condition set that far above the first's."""
        parameters = parameters_of(self.evidence)
        if name not in parameters:
            raise InputError(
                f"--difference sets a parameter, and {name} follows from several. Choose one with --measure: "
                f"{', '.join(parameters)}.",
                "difference",
            )
        link = parameters[name].link
        row = rows_of(self.evidence)[name]
        eta = self.truth.eta.copy()
        second = undo_link(link, eta[:, 0, row]) + difference
        lower, upper = RANGES[link]
        if not np.all((lower < second) & (second < upper)) or not _is_in_range(link, np.median(second)):
            raise InputError(
                f"A difference of {difference:g} can take {name} out of its range. Try a smaller one.",
                "difference",
            )
        eta[:, 1, row] = apply_link(link, second)
        return replace(self, truth=self.truth._replace(eta=eta))


def _is_in_range(link: str, values: Floats | np.floating) -> bool:
    """Near 0 or 1, the estimate of a share is far from normal on the logit scale."""
    return link != "logit" or bool(np.all((_SHARES[0] <= values) & (values <= _SHARES[1])))


def rows_of(evidence: EvidenceModel) -> dict[str, int]:
    """The row of eta of each parameter that a simulation takes."""
    rows = {
        evidence.sensitivity.name: SENSITIVITY,
        "sigma": LOG_SIGMA,
        "a": LOG_A,
        evidence.criterion.name: CRITERION,
    }
    rows |= {own.name: row for row, own in enumerate(evidence.parameters, OWN)}
    return {name: rows[name] for name in parameters_of(evidence)}


def from_parameters(
    specification: Specification, population: Population, slopes: Spreads, items: Spreads
) -> Planned:
    """The population that ``ratings.simulate`` draws from, in which the slopes move the second condition."""
    evidence = population.model
    ratings = len(population.pattern) + 1
    if ratings > MOST_RATINGS:
        raise InputError(
            f"Power takes up to {MOST_RATINGS} ratings, and more add little. Use fewer.", "points"
        )
    rows = rows_of(evidence)
    first_shape = OWN + len(evidence.parameters)
    shapes = shape_count(specification.thresholds, ratings)
    eta = np.zeros((2, first_shape + shapes))
    for name, own in parameters_of(evidence).items():
        values = population.typical[name]
        if len(values) > 2:
            raise InputError(
                f"Power is for two conditions, and {name} has {len(values)} values. Give two.", name
            )
        if not _is_in_range(own.link, values):
            raise InputError(
                f"Power takes {name} from {_SHARES[0]} to {_SHARES[1]}, since its approximation fails nearer "
                "the ends. Choose a value in that range, or a model without it.",
                name,
            )
        eta[:, rows[name]] = apply_link(own.link, values)
    if ratings > 2:
        stretch = np.log(np.diff(population.pattern) / gap_table(ratings, 0)[0])
        eta[:, LOG_A] += stretch.mean()
        eta[:, first_shape:] = shapes_of(stretch)[:shapes]
    else:
        eta[:, LOG_A] = 0

    def loadings(sds: Mapping[str, float], conditions: list[int]) -> Floats:
        by_row = np.zeros(eta.shape[1])
        for name, sd in sds.items():
            by_row[slice(first_shape, None) if name == "delta" else rows[name]] = sd
        return np.multiply.outer(conditions, np.diag(by_row)[:, by_row > 0])

    members = np.concatenate([loadings(population.sd, [1, 1]), loadings(slopes, [0, 1])], axis=2)
    return Planned(specification, ratings, Truth(eta[None], members[None], loadings(items, [1, 1])[None]))


def from_pilot(
    pilot: Result | PathLike, by: str | None, conditions: list[str] | None
) -> tuple[Planned, Pilot]:
    """Draws of the population in two levels of a factor. Other factors are averaged on the linear scale."""
    fit = pilot if isinstance(pilot, Result) else results.load(pilot)
    fitted = _fitted(fit)
    readout = RatingReadout.of(fitted.readout)
    factor = _factor(fitted, by)
    levels = _levels(factor, conditions)
    others = {own.column: own.levels for own in fitted.predictors if own is not factor and own.levels}
    combinations = math.prod(map(len, others.values()))
    if combinations > _MOST_COMBINATIONS:
        raise InputError(
            f"The pilot's other factors have {combinations:,} combinations. Fit it with fewer.", "pilot"
        )
    grid = pd.MultiIndex.from_product([levels, *others.values()], names=[factor.column, *others])
    averaged = [
        np.moveaxis(own.reshape(len(own), 2, combinations, *own.shape[2:]).mean(axis=2).swapaxes(0, 1), -1, 0)
        for own in Prediction(fitted, readout, grid.to_frame(index=False)).population()
    ]
    truth = Truth(*averaged)
    if len(readout.labels) > MOST_RATINGS:
        raise InputError(f"Power takes up to {MOST_RATINGS} ratings. Fit the pilot with --bins.", "pilot")
    if len(readout.labels) == 2 and (truth.eta[..., LOG_SIGMA].any() or readout.model.parameters):
        raise InputError(
            "This pilot traces an ROC across conditions of bias, which a study of two conditions cannot. "
            "Fit it with --model equal-variance.",
            "pilot",
        )
    between = factor.column not in fitted.within[_PEOPLE]
    people = len(fitted.groupings[_PEOPLE])
    layout = pilot_layout(fit.only.tables["design"].frame, factor.column, levels)
    nested = [factor.column not in changing for name, changing in fitted.within.items() if name != _PEOPLE]
    specification = Specification(fit.settings["thresholds"], readout.model.name, task=readout.task)
    other_names = [own.column for own in fitted.predictors if own is not factor]
    design = Pilot(factor.column, levels, other_names, people, layout, between, any(nested))
    return Planned(specification, len(readout.labels), truth), design


def _fitted(fit: Result) -> FittedModel:
    def refusal(message: str) -> InputError:
        return InputError(message, "pilot")

    if fit.analysis != "ratings fit":
        raise refusal(
            f"The pilot is a result of {fit.analysis}. Give one of ratings fit, as --save keeps it."
        )
    if len(fit.results) > 1:
        raise refusal('The pilot\'s groups were fitted apart. Fit them together, with --formula "mu ~ COL".')
    fitted = fit.only.fitted
    if fitted is None:
        raise refusal("The pilot holds no fitted model. Fit it again, and keep it with --save.")
    if "alternatives" in fitted.readout:
        raise refusal("Power needs ratings of two stimuli, so it cannot plan from a pilot of such choices.")
    if "design" not in fit.only.tables:
        raise refusal(
            'The pilot has no conditions, or no record of their trials. Fit it with --formula "mu ~ COL".'
        )
    if fitted.readout["bounds"]:
        raise refusal("The pilot's priors keep its people within bounds. Fit it with the default priors.")
    if not any(term.factor.size for term in fitted.terms):
        raise refusal(
            "The pilot does not show how people differ. Fit several participants, or state the parameters."
        )
    further = {term.grouping for term in fitted.terms} - {"", _PEOPLE}
    if len(further) > 1 or any(term.grouping in further and not term.loadings.size for term in fitted.terms):
        raise refusal(
            f"Power allows for people and one set of items, and the pilot has effects of "
            f"{' and '.join(sorted(further))}. Fit it without the others."
        )
    return fitted


def _factor(fitted: FittedModel, by: str | None) -> FittedPredictor:
    factors = {own.column: own for own in fitted.predictors if own.levels}
    named = [own for name, own in factors.items() if by is None or key(name) == key(by)]
    if len(named) != 1:
        problem = f"no factor {by!r}.{suggest(by, factors)}" if by else "several factors."
        raise InputError(f"The pilot has {problem} Choose with --by from: {', '.join(factors)}.", "by")
    return named[0]


def _levels(factor: FittedPredictor, conditions: list[str] | None) -> list[str]:
    levels = list(factor.levels)
    if conditions:
        levels = [
            levels[code] for code in dict.fromkeys(codes_of(pd.Series(conditions), factor.column, levels))
        ]
    if len(levels) != 2:
        raise InputError(
            f"A difference needs two levels of {factor.column}. Name each with --conditions, from: "
            f"{', '.join(factor.levels)}.",
            "conditions",
        )
    return levels
