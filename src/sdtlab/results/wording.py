"""Numbers and labels as a reader sees them."""

import math
import numbers
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.results.headings import heading
from sdtlab.results.records import Estimate

MISSING = "–"
LARGEST_RATIO = 1e6  # that is written as a number
P_IS_BOUND = "p_is_bound"  # the column that marks p-values which are only upper bounds
_HUGE = 1e12
_ROUNDING_ERROR = 1e-12


def number(value: float) -> str:
    """Three decimals; fewer for a large number, and up to three digits of a small one.

    >>> [number(x) for x in (0.36021, 1234.56, 0.03, 0.020813, 0.0002, 0.00002, float("inf"))]
    ['0.360', '1,234.6', '0.030', '0.0208', '0.0002', '2.0e-05', '∞']
    """
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 0 < abs(value) < 0.0001 or abs(value) >= _HUGE:
        return f"{value:.1e}"
    if 0 < abs(value) < 0.1:
        digits = f"{value:.{4 if abs(value) >= 0.01 else 5}f}"
        return re.sub(r"(\.\d{3}\d*?)0+$", r"\1", digits)
    return f"{value + 0.0:,.{1 if abs(value) >= 1000 else 3}f}"


def percent(share: float, decimals: int = 0) -> str:
    """A percentage that never rounds to certainty.

    >>> [percent(x) for x in (0.3602, 0.998, 0.001, 1.0, -0.0)]
    ['36%', 'over 99%', 'under 1%', '100%', '0%']
    """
    if math.isnan(share):
        return MISSING
    step = 10.0**-decimals
    if 0 < share <= step / 200:
        return f"under {step:g}%"
    return f"over {100 - step:g}%" if 1 - step / 200 <= share < 1 else f"{share + 0.0:.{decimals}%}"


def rough_ratio(ratio: float) -> str:
    """Two digits of a ratio, which is all that it is known to.

    >>> [rough_ratio(x) for x in (4.249, 1234.5, 0.03149, 0.996, 3e7, 2e-9)]
    ['4.2', '1,200', '0.031', '1.0', 'over a million', 'under one millionth']
    """
    rounded = float(f"{ratio:.2g}")
    if rounded > LARGEST_RATIO:
        return "over a million"
    if rounded < 1 / LARGEST_RATIO:
        return "under one millionth"
    return f"{rounded:,.{max(0, 1 - math.floor(math.log10(rounded)))}f}"


def p_words(p: float) -> str:
    """A p-value for a sentence.

    >>> [p_words(p) for p in (0.0412, 0.0002, 0.9999)]
    ['p = 0.041', 'p < 0.001', 'p > 0.999']
    """
    if math.isnan(p):
        return "no p-value"
    return "p < 0.001" if p < 0.001 else "p > 0.999" if p > 0.999 else f"p = {p:.3f}"


def interval(value: Estimate, level: float, *, as_percent: bool = False) -> str:
    """An estimate with its interval, if it has one.

    >>> interval(Estimate(0.36, 0.266, 0.491), 0.95, as_percent=True)
    '36% (95% interval 27% to 49%)'
    """
    show = percent if as_percent else number
    if math.isnan(value.lower) and math.isnan(value.upper):
        return show(value.estimate)
    return f"{show(value.estimate)} ({100 * level:g}% interval {show(value.lower)} to {show(value.upper)})"


def cell(value: Any) -> str:
    """Any value of a table, on one line."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, numbers.Integral):
        return f"{value:,}"
    if isinstance(value, numbers.Real):
        return number(float(value))
    if isinstance(value, dict):
        return ", ".join(f"{cell(key)} {cell(item)}" for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(cell, value))
    return MISSING if pd.isna(value) else one_line(str(value))


def one_line(text: str) -> str:
    """Text without line breaks or the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def cells(frame: pd.DataFrame) -> pd.DataFrame:
    """A table as text, under headings, with one precision in each column."""
    columns = {place: column(frame, place) for place in range(frame.shape[1])}
    return pd.DataFrame(columns, dtype=object).set_axis([heading(one_line(str(n))) for n in frame], axis=1)


def column(frame: pd.DataFrame, place: int) -> list[str]:
    """One column as text. A p-value or a posterior probability is never rounded to 0 or to certainty."""
    name = str(frame.columns[place])
    values = frame.iloc[:, place]
    if values.dtype.kind != "f":
        return [cell(value) for value in values]
    if re.fullmatch(r"p(_[a-z]+)?|tail_probability", name):
        bounds = frame.get(P_IS_BOUND, [False] * len(frame))
        return [_p_value(p, is_bound is True) for p, is_bound in zip(values, bounds, strict=True)]
    if name.startswith("probability_"):
        return ["> 0.999" if value > 0.999 else _p_value(value, False) for value in values]
    if name.startswith("bayes_factor"):
        return list(map(_bayes_factor, values))
    return list(map(one_precision(values.to_numpy(dtype=float, na_value=np.nan)), values))


def _bayes_factor(ratio: float) -> str:
    """Beyond 1,000 either way, a posterior's draws give little more than the direction."""
    if pd.isna(ratio):
        return MISSING
    return "> 1,000" if ratio > 1000 else "< 0.001" if ratio < 0.001 else rough_ratio(ratio)


def _p_value(p: float, is_bound: bool) -> str:
    if pd.isna(p):
        return MISSING
    if p < 0.001 or (is_bound and p < 1):
        return f"< {max(math.ceil(1000 * p), 1) / 1000:.3f}"
    return f"{p:.3f}"


def one_precision(values: np.ndarray, decimals: int | None = None) -> Callable[[float], str]:
    """How to write each of some numbers: none has decimals if all are whole, and otherwise all have as many.

    >>> show = one_precision(np.array([0.417, -0.0125, 0.0002, 12.0]))
    >>> [show(x) for x in (0.417, -0.0126, 0.0002, 12.0)]
    ['0.417', '-0.013', '< 0.001', '12.000']
    """
    sizes = np.abs(values[np.isfinite(values) & (np.abs(values) < _HUGE)])
    sizes = sizes[sizes > _ROUNDING_ERROR]
    if (sizes % 1 == 0).all():
        decimals = 0
    elif decimals is None:
        decimals = 1 if sizes.min() >= 100 else 3 if sizes.max() >= 0.1 else 4 if sizes.max() >= 0.01 else 5
    step = 10.0**-decimals

    def show(value: float) -> str:
        if pd.isna(value):
            return MISSING
        if abs(value) >= _HUGE:
            return number(value)
        if _ROUNDING_ERROR < abs(value) <= step / 2:
            return f"< {step:.{decimals}f}" if value > 0 else f"> -{step:.{decimals}f}"
        return f"{value:z,.{decimals}f}"

    return show
