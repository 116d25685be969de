"""Predictions and marginal means of one group's fit."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, suggest
from sdtlab.inference.family import Quantities, Readout
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.phrases import Named, read_phrase
from sdtlab.inference.fit.prediction import Prediction, codes_of, numbers_of
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Estimate
from sdtlab.results.fitted import FittedModel, FittedPredictor
from sdtlab.tables.labels import key

_MOST_COMBINATIONS = 5000
_SAME = 1e-10
_LIMITS = ["estimate", "lower", "upper"]


class Margins(NamedTuple):
    """Draws of each quantity's mean in each row of ``labels``, whose last column changes fastest."""

    labels: pd.DataFrame
    draws: Quantities
    intervals: Intervals


class Questions:
    """What can be asked of a fit. ``wanted`` names the quantities to give, in place of the usual ones.

    Under maximum likelihood, an answer that is one of the fit's ``estimates`` takes its profile interval.
    """

    def __init__(
        self,
        fitted: FittedModel,
        readout: Readout,
        wanted: Sequence[str],
        estimates: Mapping[str, Estimate] = {},
    ) -> None:
        self._estimates = estimates if fitted.maximum else {}
        self.fitted = fitted
        self.readout = readout
        self.wanted = wanted
        self.levels: dict[str, Sequence[Any]] = {own.column: [] for own in fitted.predictors}
        self.levels |= {own.column: own.levels for own in fitted.predictors if own.levels}

    def predict(self, rows: pd.DataFrame, responses: bool) -> pd.DataFrame:
        """Each row's quantities, or the probability of each of its responses."""
        headers = {key(name): name for name in (*self.levels, *self.fitted.groupings)}
        given = {key(str(name)) for name in rows}
        for alias, name in self.fitted.aliases.items():
            if key(name) not in given:
                headers.setdefault(key(alias), name)
        used = rows[[name for name in rows if key(str(name)) in headers]]
        used = used.rename(columns=lambda name: headers[key(str(name))]).reset_index(drop=True)
        if missing := [name for name in self.levels if name not in used]:
            raise InputError(
                f"The rows have no column {missing[0]!r}, which the fit needs. Add it, or use means() to "
                "average over it."
            )
        if not len(used) or used.columns.has_duplicates:
            raise InputError("Give at least one row, and name each column once.")
        pattern = (
            used.assign(_one=0).groupby([*used, "_one"], dropna=False, observed=True).ngroup().to_numpy()
        )
        distinct = used.iloc[np.unique(pattern, True)[1]].astype(object)
        prediction = Prediction(self.fitted, self.readout, distinct)
        answers = []
        for some, quantities in prediction.batches():
            for row in range(some.stop - some.start):
                own = {name: draws[row] for name, draws in quantities.items()}
                if responses:
                    labels, chances = self.readout.responses(own, distinct.iloc[some.start + row])
                    answers.append(labels.join(_limits(chances, prediction.intervals).clip(0, 1)))
                else:
                    chosen = {name: draws[None] for name, draws in self.chosen(own).items()}
                    answers.append(self.table(chosen, prediction.intervals))
        lengths = np.array([len(answer) for answer in answers])
        places = np.split(np.arange(lengths.sum()), np.cumsum(lengths)[:-1])
        whole = pd.concat(answers).iloc[np.concatenate([places[own] for own in pattern])]
        return beside(used.set_axis(rows.index).rename_axis("row"), whole, lengths[pattern], index=True)

    def means(self, factors: Sequence[str], at: Mapping[str, Any]) -> pd.DataFrame:
        """Each quantity at each combination of the factors' levels, averaged over the other factors'."""
        named = [own for text in factors for side in self.read(text) for own in side]
        if any(own.weights or own.is_trend for own in named):
            raise InputError("Weights and trends make a contrast, not a mean. Ask for a contrast instead.")
        labels, means, intervals = self.margins([own.name for own in named], self.held(at, named))
        return beside(labels.iloc[np.tile(np.arange(len(labels)), len(means))], self.table(means, intervals))

    def read(self, text: str) -> tuple[list[Named], list[Named]]:
        """The predictors that a phrase names, under the fit's own headers."""
        first, second = (
            [own._replace(name=self.header(own.name)) for own in side]
            for side in read_phrase(str(text), lambda name: key(name) in self._headers)
        )
        return first, second

    def held(self, at: Mapping[str, Any], named: Iterable[Named] = ()) -> dict[str, list[Any]]:
        """The values that the user chose for each predictor, with a factor's as the data spell them."""
        given = {self.header(name): values for name, values in at.items()}
        given |= {own.name: own.values for own in named if own.values}
        return {name: self._values(name, values) for name, values in given.items()}

    def grid(self, named: Sequence[str], held: Mapping[str, Sequence[Any]]) -> tuple[pd.DataFrame, int]:
        """Every combination of the factors, and how many rows in turn share their ``named`` values.

        Members have their own value of each predictor that differs only between them.
        """
        if len(set(named)) < len(named):
            raise InputError("A predictor is named twice. Name each once.")
        member = self.fitted.member
        levels = self.levels | dict(held)
        own_values = self.fitted.between if member in (*named, *held) else {}
        for name in own_values:
            if name in (*named, *held):
                raise InputError(
                    f"{name} does not change within a {member}, so each has their own. Leave out one of "
                    "the two."
                )
            del levels[name]
        if member in named:
            levels.setdefault(member, self.fitted.groupings[member])
        for name in named:
            if not len(levels[name]):
                raise InputError(
                    f"{name} is a covariate, so it has no levels. Choose its values, as in '{name}(1, 2)'."
                )
        others = {name: own for name, own in levels.items() if len(own) and name not in named}
        levels = {name: levels[name] for name in named} | others
        size = math.prod(len(own) for name, own in levels.items() if name != member)
        if size > _MOST_COMBINATIONS:
            raise InputError(
                f"The factors have {size:,} combinations, and the most is {_MOST_COMBINATIONS:,}. Hold some "
                "at one level with at=."
            )
        grid = pd.DataFrame(index=[0])
        if levels:
            grid = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
        for name, values in own_values.items():
            grid[name] = grid[member].map(dict(zip(self.fitted.groupings[member], values, strict=True)))
        return grid, math.prod(map(len, others.values()))

    def margins(self, named: Sequence[str], held: Mapping[str, Sequence[Any]]) -> Margins:
        """The means at each combination of the ``named`` predictors, with equal weights on the rest."""
        grid, each = self.grid(named, held)
        prediction = Prediction(self.fitted, self.readout, grid)
        means: Quantities = {}
        for some, quantities in prediction.batches():
            for name, draws in self.chosen(quantities).items():
                if name not in means:
                    means[name] = np.zeros((len(grid) // each, draws.shape[1]))
                np.add.at(means[name], np.arange(some.start, some.stop) // each, draws / each)
        return Margins(grid.loc[::each, list(named)], means, prediction.intervals)

    def _values(self, name: str, given: Any) -> list[Any]:
        values = pd.Series(np.ravel(np.array(given, dtype=object))).drop_duplicates()
        if not len(values):
            raise InputError(f"at= gives no value of {name}. Give one or more.")
        if covariate := self.covariate(name):
            numbers_of(values, covariate)
            return pd.to_numeric(values).drop_duplicates().tolist()
        levels = self.levels.get(name) or self.fitted.groupings[name]
        return [levels[code] for code in dict.fromkeys(codes_of(values, name, levels))]

    def covariate(self, name: str) -> FittedPredictor | None:
        """The predictor of this name, if every formula takes it as a number."""
        alike = [own for own in self.fitted.predictors if own.column == name]
        return alike[0] if alike and all(own.is_covariate for own in alike) else None

    @cached_property
    def _headers(self) -> dict[str, str]:
        member = self.fitted.member
        headers = {key(alias): name for alias, name in self.fitted.aliases.items() if name == member}
        return headers | {key(name): name for name in (member, *self.levels) if name}

    def header(self, name: str) -> str:
        """The fit's own name for a predictor, or for its members."""
        if key(str(name)) in self._headers:
            return self._headers[key(str(name))]
        known = f" It has: {', '.join(self.levels)}." if self.levels else ""
        raise InputError(
            f"The fit has no predictor {name!r}.{suggest(name, self.levels)}{known} To ask about a column, "
            f'name it in a formula, as in "mu ~ {name}". Groups that were fitted apart are not compared.'
        )

    def chosen(self, quantities: Quantities) -> Quantities:
        """Those that were asked for."""
        for name in self.wanted:
            if name not in quantities:
                raise InputError(
                    f"The fit has no parameter {name!r}.{suggest(name, quantities)} It has: "
                    f"{', '.join(quantities)}."
                )
        return {name: quantities[name] for name in self.wanted or self.fitted.reported}

    def table(self, quantities: Quantities, intervals: Intervals, is_bounded: bool = True) -> pd.DataFrame:
        """A row for each row of each quantity's draws."""
        parts = []
        for name, draws in quantities.items():
            bounds = self.fitted.ranges.get(name, (None, None)) if is_bounded else (None, None)
            limits = _limits(draws, intervals).clip(*bounds)
            for known, own in self._estimates.items():
                if known.partition(":")[0] == name and abs(own.estimate) > _SAME:
                    limits.loc[(limits["estimate"] - own.estimate).abs() < _SAME] = (
                        own.estimate,
                        own.lower,
                        own.upper,
                    )
            parts.append(limits.assign(parameter=name))
        return pd.concat(parts or [pd.DataFrame(columns=["parameter", *_LIMITS])])[["parameter", *_LIMITS]]


def _limits(draws: Floats, intervals: Intervals) -> pd.DataFrame:
    rows = [(own.estimate, own.lower, own.upper) for own in intervals.summarise(draws)]
    return pd.DataFrame(rows, columns=_LIMITS)


def beside(
    labels: pd.DataFrame, answers: pd.DataFrame, repeats: Any = 1, index: bool = False
) -> pd.DataFrame:
    """The labels and then the answers. A predictor that shares a column's name gains a prefix."""
    taken: Iterable[str] = [*answers, "row"] if index else list(answers)
    labels = labels.rename(columns={name: f"predictor_{name}" for name in taken})
    labels = labels.iloc[np.repeat(np.arange(len(labels)), repeats)].reset_index(drop=not index)
    return pd.concat([labels, answers.reset_index(drop=True)], axis=1)
