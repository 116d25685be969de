"""Predictors that a file gives only for signal trials, such as the strength or the study lag of targets."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlab.inference.design.formulas import Variable
from sdtlab.inference.design.predictors import (
    OPEN,
    formula_column,
    is_covariate,
    read_grouping,
    values_by_level,
)
from sdtlab.tables.dataset import Dataset

_BLOCK = re.compile(
    r"(?i)((test|study)[ _.-]?)?(block|list|session|run|cycle)[ _.-]?(id|no|nr|num|number|type)?"
)


def is_signal_only(data: Dataset, variable: Variable, signal: np.ndarray) -> bool:
    """Whether it varies among signal trials, while noise trials are blank or have a label of their own."""
    series = formula_column(data, variable.column)
    of_noise = series[~signal].dropna().unique()
    if is_covariate(data, variable, series[signal]):
        absent = len(of_noise) <= 1
    else:
        absent = not series[signal].isin(of_noise).any()
    return absent and not signal.all() and series[signal].nunique() > 1


def with_noise_trials_placed(
    data: Dataset, variables: Iterable[Variable], signal: np.ndarray, member: Variable | None
) -> tuple[Dataset, dict[str, list[str]]]:
    """Give noise trials the value of each signal-only predictor that is constant in their person or block.

    Such conditions share no noise trials, and their criteria may differ. Also returns, for each column that
    was filled in, the columns that settled it.
    """
    person = [member] if member else []
    blocks = [name for name in data.columns if _BLOCK.fullmatch(name) and data.columns[name].notna().all()]
    groupings = [own for own in (person, *([*person, Variable(name)] for name in blocks)) if own]
    filled, settled_by = {}, {}
    for variable in (own for own in variables if is_signal_only(data, own, signal)):
        series = formula_column(data, variable.column)
        name = str(series.name)
        of_signal = np.where(signal, series.cat.codes.to_numpy(np.int64), OPEN)
        for grouping in groupings:
            levels = read_grouping(data, grouping).codes
            if (values_by_level(of_signal, levels) == 1).all():
                own = np.full(levels.max() + 1, OPEN)
                np.maximum.at(own, levels, of_signal)
                codes = np.where(signal, of_signal, own[levels])
                filled[name] = pd.Categorical.from_codes(codes, dtype=series.dtype)
                settled_by[name] = [column.column for column in grouping]
                break
    return replace(data, columns=data.columns.assign(**filled)), settled_by
