"""Draws of a kept fit's quantities, in new rows of predictors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from sdtlab.errors import InputError, suggest
from sdtlab.inference.family import Quantities, Readout
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.numerics.normal import critical_z
from sdtlab.results.fitted import FittedModel, FittedPredictor, FittedTerm
from sdtlab.tables.labels import cell_text, key

_NUMBERS_AT_ONCE = 3_000_000
_DRAWS_FROM_LIMITS = 20_000
_MOST_LISTED = 20


class Prediction:
    """``rows`` are under the fit's own headers. A covariate that they lack is at its mean, and a grouping
    that they lack is at zero: the typical person, over all items."""

    def __init__(self, fitted: FittedModel, readout: Readout, rows: pd.DataFrame) -> None:
        self.fitted = _with_draws(fitted) if fitted.correlation.size else fitted
        self.readout = readout
        self.size = len(rows)
        self._inputs = [_input(predictor, rows) for predictor in fitted.predictors]
        self._levels = {
            name: codes_of(rows[name], name, levels, " Leave that column out for a typical one.")
            for name, levels in fitted.groupings.items()
            if name in rows
        }
        self._stride = fitted.stride if self._levels else 1
        self._draws = len(range(0, self.fitted.terms[0].draws.shape[1], self._stride))
        intervals = Intervals(fitted.level, fitted.maximum, fitted.people, fitted.allowance)
        self.intervals = intervals.at_every(self._stride)

    def batches(self) -> Iterator[tuple[slice, Quantities]]:
        """The quantities by row and draw, for a few rows at a time."""
        at_once = _NUMBERS_AT_ONCE // (self._draws * len(self.fitted.parameters)) + 1
        for first in range(0, self.size, at_once):
            rows = slice(first, min(first + at_once, self.size))
            yield rows, self._determined(self.readout.quantities(*self._eta(rows)))

    def population(self) -> tuple[Floats, Floats, Floats]:
        """Eta by parameter, row and draw, and how each standard normal of a new member and of a new item
        moves it, by parameter, row, normal and draw. The draws are those at which members' factors were kept.
        """
        rows = slice(0, self.size)
        eta, items = self._eta(rows)
        kept = slice(None, None, self.fitted.factor_stride)
        eta = eta[..., kept]
        terms = [term for term in self.fitted.terms if term.factor.size]
        members = np.zeros((*eta.shape[:2], len(terms), eta.shape[2]))
        for place, term in enumerate(terms, 1):
            moves = self.column(term, rows)[:, None, None] * term.factor
            for name, share in term.shares.items():
                members[self.fitted.parameters.index(name), :, place - len(term.factor) : place] += (
                    share * moves
                )
        return eta, members, members[:, :, :0] if items is None else items[..., kept]

    def column(self, term: FittedTerm, rows: slice) -> Floats:
        """A term's column of the design matrix."""
        column = np.ones(rows.stop - rows.start)
        for place, coding in zip(term.predictors, term.codings, strict=True):
            own = self._inputs[place][rows]
            is_covariate = self.fitted.predictors[place].is_covariate
            column *= coding[0] + coding[1] * own if is_covariate else np.take(coding, own)
        return column - term.offset

    def _eta(self, rows: slice) -> tuple[Floats, Floats | None]:
        """Eta, and how a new item moves it. Where no term gives a parameter a value, it is NaN."""
        fitted = self.fitted
        shape = (len(fitted.parameters), rows.stop - rows.start)
        eta = np.zeros((*shape, self._draws))
        has_value = np.full(shape, not fitted.correlation.size)
        normals = max(len(term.loadings) for term in fitted.terms)
        items = np.zeros((*shape, normals, self._draws))
        for term in fitted.terms:
            column = self.column(term, rows)
            used = np.flatnonzero(column)
            for name, share in term.shares.items():
                row = fitted.parameters.index(name)
                weights = share * column[used, None]
                has_value[row, used] = True
                if not term.grouping:
                    eta[row, used] += weights * term.draws[:, :: self._stride]
                elif term.grouping in self._levels:
                    eta[row, used] += weights * term.draws[self._levels[term.grouping][rows][used]]
                elif term.loadings.size:
                    items[row, used] += weights[..., None] * term.loadings[:, :: self._stride]
        eta[~has_value] = np.nan
        return eta, items if normals else None

    def _determined(self, quantities: Quantities) -> Quantities:
        if not self.fitted.probes:
            return quantities
        shares = [name for name, (_, upper) in self.fitted.ranges.items() if upper == 1]
        first = -self.fitted.probes
        return {
            name: self.intervals.determined(draws[:, :first], draws[:, first:], name in shares)
            for name, draws in quantities.items()
        }


def codes_of(values: pd.Series, name: str, levels: Sequence[str], remedy: str = "") -> Integers:
    """Each value's place among the levels."""
    places = {key(level): place for place, level in enumerate(levels)}
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    labels = [cell_text(value) for value in distinct]
    for label in labels:
        if key(label) not in places:
            raise InputError(
                f"The fit has no {name} {label!r}.{suggest(label, levels)} It has: "
                f"{', '.join(levels[:_MOST_LISTED])}.{remedy}"
            )
    return np.array([places[key(label)] for label in labels], dtype=np.int64)[codes]


def _input(predictor: FittedPredictor, rows: pd.DataFrame) -> np.ndarray:
    """A factor's codes, or a covariate's numbers."""
    if predictor.column not in rows:
        return np.full(len(rows), predictor.mean)
    values = rows[predictor.column]
    if not predictor.is_covariate:
        return codes_of(
            values, predictor.column, predictor.levels, " Leave out any rows of lures that they share."
        )
    return numbers_of(values, predictor)


def numbers_of(values: pd.Series, predictor: FittedPredictor) -> Floats:
    """A covariate's values, on the scale where the model is linear in them."""
    numbers = pd.to_numeric(values.astype(object), errors="coerce").to_numpy(float)
    usable = np.isfinite(numbers) & (numbers > 0 if predictor.is_logged else True)
    if not usable.all():
        raise InputError(
            f"The fit takes {predictor.column} as {'a positive' if predictor.is_logged else 'a'} number, so "
            f"it cannot be {cell_text(values.iloc[usable.argmin()])!r}. Correct that value."
        )
    return np.log(numbers) if predictor.is_logged else numbers


def _with_draws(fitted: FittedModel) -> FittedModel:
    """Draws with the terms' correlations, whose own percentiles are each term's limits.

    A difference then has the interval of Zou and Donner (2008), nearly, and keeps the skew of a profile.
    """
    sizes, directions = np.linalg.eigh(fitted.correlation)
    normals = np.random.default_rng(0).standard_normal((len(sizes), _DRAWS_FROM_LIMITS))
    ranks = (directions * np.sqrt(np.maximum(sizes, 0)) @ normals).argsort(axis=1).argsort(axis=1)
    scores = special.ndtri((ranks + 0.5) / _DRAWS_FROM_LIMITS) / critical_z(fitted.level)
    terms = []
    for term, z in zip(fitted.terms, scores, strict=True):
        estimate, lower, upper = term.draws[0]
        if np.isnan(lower):  # it was fixed
            lower = upper = estimate
        reach = np.where(z < 0, estimate - lower, upper - estimate) if np.isfinite(upper - lower) else np.nan
        least, most = fitted.ranges.get(next(iter(term.shares)), (-np.inf, np.inf))
        draws = np.clip(estimate + z * reach, least, most)
        terms.append(replace(term, draws=np.append(estimate, draws)[None]))
    return replace(fitted, terms=terms)
