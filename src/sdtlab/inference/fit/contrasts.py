"""Weighted sums of marginal means: main and simple effects, interactions, trends and custom contrasts."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from sdtlab.errors import InputError
from sdtlab.inference.design.statement import in_words
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.phrases import Named
from sdtlab.inference.fit.questions import Questions, beside
from sdtlab.inference.multiplicity import holm
from sdtlab.numerics.compiler import Floats
from sdtlab.results.fitted import FittedModel, FittedPredictor
from sdtlab.tables.labels import cell_text, listing

MAIN, SIMPLE, INTERACTION = "main effect", "simple effect", "interaction"
TREND, CUSTOM = "trend", "custom contrast"
_SLOPE_STEP = 1e-3  # in SDs of the covariate
_HELD_EQUAL = 1e-9
_MOST_CONTRASTS = 2000


class Axis(NamedTuple):
    """Contrasts of one predictor, as rows of ``weights`` on its ``values``."""

    name: str
    values: Sequence[Any]
    weights: Floats
    labels: Sequence[str]
    kind: str = MAIN


class Contrast:
    """The product of some predictors' contrasts, at each level of the predictors ``by``."""

    def __init__(
        self,
        questions: Questions,
        phrase: str,
        by: Sequence[str] = (),
        at: Mapping[str, Any] | None = None,
        weights: Mapping[Any, float] | None = None,
    ) -> None:
        self.questions = questions
        named, after = questions.read(phrase)
        after += [own for text in by for side in questions.read(text) for own in side]
        if any(own.weights or own.is_trend for own in after):
            raise InputError(f"In {phrase!r}, weights and trends belong before the bar.")
        if weights is not None:
            if len(named) > 1 or not isinstance(weights, Mapping):
                raise InputError(
                    "weights= takes a dict that gives each level of one factor a number. In an interaction, "
                    "write them beside their factor, as in 'cue:dose(low=-1, high=1)'."
                )
            named = [named[0]._replace(weights=weights)]
        self.by = [own.name for own in after]
        self.held = questions.held(at or {}, [*named, *after])
        self.axes = [self._axis(own) for own in named]
        self.names = [axis.name for axis in self.axes]
        self._refuse_unestimable()
        self.weights = np.ones((1, 1))
        for axis in self.axes:
            self.weights = np.kron(self.weights, axis.weights).astype(float)
        self.held |= {axis.name: list(axis.values) for axis in self.axes}

    @property
    def labels(self) -> list[str]:
        """Each contrast in words, with the values at which any other predictors are held."""
        rows = product(*(axis.labels for axis in self.axes))
        labels = [own[0] if len(own) == 1 else " × ".join(f"({part})" for part in own) for own in rows]
        where = ", ".join(f"{name} = {' or '.join(map(cell_text, own))}" for name, own in self._at.items())
        return [f"{label}, where {where}" if where else label for label in labels]

    @property
    def _at(self) -> dict[str, list[Any]]:
        return {name: own for name, own in self.held.items() if name not in (*self.names, *self.by)}

    @property
    def kind(self) -> str:
        """An effect at some levels of another predictor is simple, whatever else it is."""
        kind = self.axes[0].kind if len(self.axes) == 1 else INTERACTION
        if not (self.by or self._at):
            return kind
        return SIMPLE if kind == MAIN else f"simple {kind}"

    def draws(self) -> tuple[pd.DataFrame, Quantities, Intervals]:
        """Each contrast's labels, and its draws for every quantity that can differ."""
        questions = self.questions
        labels, means, intervals = questions.margins([*self.by, *self.names], self.held)
        contrasts, cells = self.weights.shape
        rows = labels.iloc[np.repeat(np.arange(0, len(labels), cells), contrasts), : len(self.by)]
        rows = rows.rename(columns={"contrast": "predictor_contrast"})
        rows = rows.assign(contrast=self.labels * (len(labels) // cells))
        differences = {}
        for name, draws in means.items():
            by_cell = draws.reshape(-1, cells, draws.shape[1])
            own = self.weights @ np.nan_to_num(by_cell)
            own[(self.weights != 0) @ np.isnan(by_cell)] = np.nan
            if not (np.abs(own) < _HELD_EQUAL * np.abs(self.weights).max()).all():
                differences[name] = own.reshape(len(rows), -1)
            elif questions.wanted:
                raise InputError(
                    f"The model holds this contrast of {name} at zero, so the fit says nothing of it. Give "
                    f'{name} a formula, as in "{name} ~ {self._formula}", or leave it out.'
                )
        if all(np.isnan(own).all() for own in differences.values()):
            raise InputError(
                f"The contrast of {in_words(self.names)} cannot be estimated. The model holds it at zero, a "
                "combination of the levels has no data, or the counts give no finite estimate. Ask for "
                "simple effects, as in 'time | age', or use --method bayes."
            )
        return rows, differences, intervals

    def table(self, with_tests: bool = False, bounds: Mapping[str, float] | None = None) -> pd.DataFrame:
        """``bounds`` give, by quantity, the least difference that would matter."""
        if bounds and (slopes := [axis.name for axis in self.axes if axis.kind == TREND]):
            raise InputError(
                f"A slope depends on the units of {slopes[0]}, so a bound on it would mean little. Test the "
                f"difference between two values, as in '{slopes[0]}(1, 5)'.",
                "equivalence",
            )
        rows, differences, intervals = self.draws()
        table = self.questions.table(differences, intervals, is_bounded=False).reset_index(drop=True)
        labels = rows.iloc[np.tile(np.arange(len(rows)), len(differences))]
        tails = _Tails(self.questions.fitted, table, np.vstack(list(differences.values())), intervals)
        if with_tests and intervals.maximum:
            table["p"] = 2 * np.minimum(tails.below(0), tails.above(0))
            table["p_holm"] = table["p"].dropna().groupby(table["parameter"]).transform(_holm)
        elif with_tests:
            table["probability_positive"] = [intervals.above_zero(own) for own in tails.draws]
        if bounds:
            table = table.assign(**_equivalence(table, bounds, tails))
        if with_tests:
            table["kind"] = self.kind
        return beside(labels, table)

    @property
    def _formula(self) -> str:
        """The predictors' product, as a formula must spell it."""
        questions = self.questions
        coded = [
            name
            for name in self.names
            if not questions.covariate(name) and _is_number(questions.levels[name][0])
        ]
        return " * ".join(f"factor({name})" if name in coded else name for name in self.names)

    def _axis(self, named: Named) -> Axis:
        questions, name = self.questions, named.name
        if name == questions.fitted.member:
            raise InputError(f"To give each {name}'s own effect, put them after a bar: 'time | {name}'.")
        if named.weights is not None:
            return _weighted(name, questions.held({name: list(named.weights)})[name], named.weights)
        values = self.held.get(name, questions.levels[name])
        if (covariate := questions.covariate(name)) and len(values) < 2:
            return _slope(covariate, values)
        if len(values) < 2:
            raise InputError(f"A contrast needs two or more values of {name}. Choose more, or none.")
        return _trend(name, values, name in self.held) if named.is_trend else _pairs(name, values)

    def _refuse_unestimable(self) -> None:
        fitted = self.questions.fitted
        if len(set(self.names + self.by)) < len(self.names + self.by):
            raise InputError("A predictor is named twice. Name each once.")
        if math.prod(len(axis.labels) for axis in self.axes) > _MOST_CONTRASTS:
            raise InputError(
                f"That makes over {_MOST_CONTRASTS:,} contrasts. Choose some levels, as in 'time(1, 2)'."
            )
        term = self._formula
        if not has_term(fitted, self.names):
            raise InputError(
                f"The model has no {':'.join(self.names)} term, so it holds that contrast at zero. Fit "
                f'"{fitted.parameters[0]} ~ {term}" to estimate it.'
            )
        is_within = not set(self.names) & set(fitted.between)
        if fitted.member in self.by and is_within and not has_term(fitted, self.names, fitted.member):
            raise InputError(
                f"The model gives every {fitted.member} the same effect of {term}. Add (1 + {term} | "
                f"{fitted.member}) to the formula."
            )


def has_term(fitted: FittedModel, names: Sequence[str], grouping: str = "") -> bool:
    """Whether any fixed term, or any random term of a grouping, holds all of these predictors."""
    return any(
        term.grouping == grouping and set(names) <= {fitted.predictors[own].column for own in term.predictors}
        for term in fitted.terms
    )


def _pairs(name: str, values: Sequence[Any]) -> Axis:
    """Each later level less each earlier one."""
    earlier, later = np.array(list(combinations(range(len(values)), 2))).T
    words = np.array(list(map(cell_text, values)), dtype=object)
    identity = np.eye(len(values))
    labels = f"{name}: " + words[later] + " − " + words[earlier]
    return Axis(name, values, identity[later] - identity[earlier], labels.tolist())


def _slope(covariate: FittedPredictor, chosen: Sequence[float]) -> Axis:
    """The derivative at the covariate's mean or at a chosen value, on the scale that the formula gave it."""
    name = covariate.column
    centre = covariate.mean
    if chosen:
        centre = math.log(chosen[0]) if covariate.is_logged else chosen[0]
    step = _SLOPE_STEP * covariate.sd
    values = centre + np.array([-step, step])
    label = f"log({name}): slope" if covariate.is_logged else f"{name}: slope"
    label += f" at {name} = {cell_text(chosen[0])}" if chosen else ""
    weights = np.array([[-1, 1]]) / (2 * step)
    return Axis(name, (np.exp(values) if covariate.is_logged else values).tolist(), weights, [label], TREND)


def _trend(name: str, values: Sequence[Any], is_ordered: bool) -> Axis:
    """The slope of the least-squares line through the means, and the x² coefficient of their parabola."""
    scores = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(float)
    unit = "unit"
    if not np.isfinite(scores).all():
        if not is_ordered:
            raise InputError(
                f"A trend needs the order of the levels of {name}, which are {listing(values)}. List them "
                f"from least to most, as in 'trend({name}, low, medium, high)'."
            )
        scores = np.arange(len(values), dtype=float)
        unit = "level"
    degrees = range(1, min(len(values), 3))
    centred = (scores - scores.mean()) / scores.std()
    weights = [np.linalg.pinv(np.vander(centred, own + 1))[0] / scores.std() ** own for own in degrees]
    labels = [f"{name}: linear trend per {unit}", f"{name}: quadratic trend"]
    return Axis(name, values, np.array(weights), labels[: len(weights)], TREND)


def _weighted(name: str, values: Sequence[Any], stated: Mapping[Any, float]) -> Axis:
    weights = pd.to_numeric(pd.Series(list(stated.values())), errors="coerce").to_numpy(float)
    if len(values) < len(weights) or not np.isfinite(weights).all() or not weights.any():
        raise InputError(f"Give each level of {name} one number as its weight, and not all of them zero.")
    if abs(weights.sum()) > 1e-6 * np.abs(weights).sum():
        raise InputError(
            f"The weights on {name} sum to {weights.sum():.3g}, but a contrast's sum to zero. Correct them; "
            "a third can be written 1/3."
        )
    words = [f"[{cell_text(value)}]" if _is_number(value) else cell_text(value) for value in values]
    parts = [
        f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.3g} '}{word}"
        for weight, word in sorted(zip(weights, words, strict=True), key=lambda pair: pair[0] < 0)
        if weight
    ]
    return Axis(name, values, weights[None], [f"{name}: {' '.join(parts).removeprefix('+ ')}"], CUSTOM)


def _is_number(level: Any) -> bool:
    return bool(pd.notna(pd.to_numeric(level, errors="coerce")))


def _holm(p: pd.Series) -> Floats:
    return holm(p.to_numpy())


class _Tails(NamedTuple):
    """One-sided tail areas of contrasts: posterior probabilities, or p-values that agree with the limits."""

    fitted: FittedModel
    table: pd.DataFrame
    draws: Floats
    intervals: Intervals

    def below(self, value: Any) -> Floats:
        return self._beyond(value, "lower", -1)

    def above(self, value: Any) -> Floats:
        return self._beyond(value, "upper", 1)

    def _beyond(self, value: Any, limit: str, sign: int) -> Floats:
        if not self.intervals.maximum:
            return np.mean(sign * (self.draws - np.reshape(value, (-1, 1))) > 0, axis=1)
        people = self.fitted.people or min(map(len, self.fitted.groupings.values()), default=math.inf)
        estimate = self.table["estimate"].to_numpy(float)
        reach = self.table[limit].to_numpy(float) - estimate
        error = reach / special.stdtrit(people - 1, (1 + self.intervals.level) / 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            return special.stdtr(people - 1, (estimate - value) / error)


def _equivalence(table: pd.DataFrame, bounds: Mapping[str, float], tails: _Tails) -> dict[str, Any]:
    """Two one-sided tests (Schuirmann 1987), or the posterior probability within the bounds."""
    bound = table["parameter"].map(bounds).to_numpy(float)
    outside = np.array([tails.below(-bound), tails.above(bound)])
    is_asked = np.where(np.isnan(bound), np.nan, 1)
    if tails.intervals.maximum:
        return {"bound": bound, "p_equivalence": outside.max(axis=0) * is_asked}
    return {"bound": bound, "probability_within": (1 - outside.sum(axis=0)) * is_asked}
