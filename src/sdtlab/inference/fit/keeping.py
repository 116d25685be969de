"""A fit made into the record from which it predicts, now or after it has been saved."""

import math
from typing import Any

import numpy as np

from sdtlab.inference.design.design import Effect
from sdtlab.inference.design.predictors import OPEN, Column, formula_column, values_by_level
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.parameters import RANGES
from sdtlab.numerics.compiler import Floats
from sdtlab.results.fitted import FittedModel, FittedPredictor, FittedTerm

_MOST_EFFECTS = 1_500_000  # random effects times draws, which make 8 MB of a saved file
_FEWEST_DRAWS = 250
_FACTOR_DRAWS = 1000


def kept(model: Model, summary: Summary) -> FittedModel:
    """The record of a fit."""
    design = model.design
    predictors, numbers = _predictors(model)
    values = summary.values if summary.probes is None else np.vstack([summary.values, summary.probes])
    effects = design.size - len(design.free)
    stride = max(min(math.ceil(effects * len(values) / _MOST_EFFECTS), len(values) // _FEWEST_DRAWS), 1)

    def term(effect: Effect, draws: np.ndarray, **random: Any) -> FittedTerm:
        places = [list(design.cases.predictors).index(variable) for variable in effect.column.effect]
        codings = [
            _coding(own, numbers[place]) for place, own in zip(places, effect.column.codings, strict=True)
        ]
        shares = {design.parameters[row].name: share for row, share in effect.shares.items()}
        return FittedTerm(shares, draws, places, codings, effect.column.offset, **random)

    terms = [
        term(effect, values[None, :, design.index[effect.name]].copy()) for effect in design.fixed_effects
    ]
    normals = sum(len(block.effects) for block in model.item_blocks)
    first = 0
    factor_stride = max(len(values) // _FACTOR_DRAWS, 1)
    for block in design.blocks:
        width = len(block.effects)
        loadings = np.zeros((width, 0, 0))
        if any(block is own for own in model.item_blocks):
            loadings = np.zeros((width, normals, len(values)))
            loadings[:, first : first + width] = design.factor(block, values)
            first += width
        factor = np.zeros((width, 0, 0), np.float32)
        if block.grouping is design.cases.member:
            # With two or three people, a few of Laplace's t draws of an SD are too large for 32 bits.
            factor = design.factor(block, values[::factor_stride]).clip(-1e30, 1e30).astype(np.float32)
        for place, effect in enumerate(block.effects):
            draws = values[::stride, block.first_level(place) : block.first_level(place + 1)]
            terms.append(
                term(
                    effect,
                    draws.T.astype(np.float32),
                    grouping=block.grouping.name,
                    loadings=loadings[place],
                    factor=factor[place, : place + 1],
                )
            )
    return FittedModel(
        readout=model.readout.settings(),
        parameters=[own.name for own in design.parameters],
        reported=model.reported,
        predictors=predictors,
        terms=terms,
        level=summary.level,
        ranges={own.name: RANGES[own.link] for own in design.parameters if own.link != "identity"},
        groupings={block.grouping.name: block.grouping.labels for block in design.blocks},
        aliases=_aliases(model),
        within={block.grouping.name: _within(model, block.grouping, predictors) for block in design.blocks},
        between=_between(model, predictors),
        stride=stride,
        factor_stride=factor_stride,
        maximum=summary.maximum,
        probes=len(values) - len(summary.values),
        people=summary.intervals.people,
        allowance=summary.intervals.allowance,
    )


def _within(model: Model, grouping: Column, predictors: list[FittedPredictor]) -> list[str]:
    """The predictors that take several values within some level of a grouping."""
    pairs = zip(predictors, model.design.cases.predictors.values(), strict=True)
    return [own.column for own, column in pairs if values_by_level(column.codes, grouping.codes).max() > 1]


def _between(model: Model, predictors: list[FittedPredictor]) -> dict[str, list[str]]:
    """Each member's value of the predictors that do not change within any member."""
    cases = model.design.cases
    if not any(block.grouping is cases.member for block in model.design.blocks):
        return {}
    codes = [cases.of_members(column.codes) for column in cases.predictors.values()]
    return {
        predictor.column: [column.labels[code] for code in own]
        for predictor, column, own in zip(predictors, cases.predictors.values(), codes, strict=True)
        if own.min() != OPEN
    }


def _aliases(model: Model) -> dict[str, str]:
    """The other names of each grouping: the file's own header, or its role, such as participant."""
    rows = model.data.rows
    columns = dict(model.data.columns.items()) | {
        role: rows[role] for role in ("participant", "item") if role in rows
    }
    aliases = {}
    for grouping in (block.grouping for block in model.design.blocks):
        codes = grouping.codes[model.design.cases.unit_of_row]
        firsts = np.unique(codes, return_index=True)[1]
        for name, values in columns.items():
            if name != grouping.name and list(map(str, values.iloc[firsts])) == grouping.labels:
                own = values.cat.codes.to_numpy()
                if np.array_equal(own[firsts][codes], own):
                    aliases[str(name)] = grouping.name
    return aliases


def _predictors(model: Model) -> tuple[list[FittedPredictor], list[Floats | None]]:
    """Each predictor, and a covariate's distinct values before any centring or scaling."""
    predictors = []
    numbers: list[Floats | None] = []
    for variable, column in model.design.cases.predictors.items():
        header = str(formula_column(model.data, variable.column).name)
        if column.numbers is None:
            predictors.append(FittedPredictor(header, column.labels))
            numbers.append(None)
            continue
        is_logged = variable.transform == "log"
        own = column.numbers if is_logged else np.array(column.labels, dtype=float)
        intercept, slope = _coding(own, column.numbers)
        levels = [] if column.continuous else column.labels
        mean = intercept + slope * column.mean
        predictors.append(FittedPredictor(header, levels, True, is_logged, mean, slope * column.sd))
        numbers.append(own)
    return predictors, numbers


def _coding(by_level: Floats, numbers: Floats | None) -> list[float]:
    """A factor's coding as it is, or the intercept and slope of a covariate's."""
    if numbers is None:
        return by_level.tolist()
    low, high = numbers.argmin(), numbers.argmax()
    slope = float((by_level[high] - by_level[low]) / ((numbers[high] - numbers[low]) or 1))
    return [float(by_level[low] - slope * numbers[low]), slope]
