"""Predictors that a file gives only for signal trials, such as the strength or the study lag of targets."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from sdtlab.inference.design.formulas import Variable
from sdtlab.inference.design.predictors import OPEN, Column, formula_column, is_covariate, values_by_level
from sdtlab.tables.dataset import Dataset


def is_signal_only(data: Dataset, variable: Variable, signal: np.ndarray) -> bool:
    """Whether it varies among signal trials, while noise trials are blank or have a label of their own."""
    series = formula_column(data, variable.column)
    of_noise = series[~signal].dropna().unique()
    if is_covariate(data, variable, series[signal]):
        absent = len(of_noise) <= 1
    else:
        absent = not series[signal].isin(of_noise).any()
    return absent and not signal.all() and series[signal].nunique() > 1


def with_members_own_values(
    data: Dataset, variables: Iterable[Variable], signal: np.ndarray, members: Column
) -> tuple[Dataset, list[str]]:
    """Give noise trials their member's value of each signal-only predictor that differs only between members.

    Such groups share no noise trials, and their criteria may differ. Also returns the columns that changed.
    """
    filled = {}
    for variable in (own for own in variables if is_signal_only(data, own, signal)):
        series = formula_column(data, variable.column)
        codes = series.cat.codes.to_numpy(np.int64)
        of_signal = np.where(signal, codes, OPEN)
        if (values_by_level(of_signal, members.codes) == 1).all():
            own = np.full(len(members.labels), OPEN)
            np.maximum.at(own, members.codes, of_signal)
            codes = np.where(signal, codes, own[members.codes])
            filled[str(series.name)] = pd.Categorical.from_codes(codes, dtype=series.dtype)
    return replace(data, columns=data.columns.assign(**filled)), list(filled)
