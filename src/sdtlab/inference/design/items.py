"""Whether a formula tests a property of the items, such as word frequency (Clark 1973)."""

import re
from collections.abc import Sequence

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.design.formulas import Variable
from sdtlab.inference.design.predictors import OPEN, Column, values_by_level
from sdtlab.tables.dataset import Dataset
from sdtlab.tables.labels import key

_ITEM = "item"
_USUAL_HEADER = re.compile(
    r"(?i)((test|target|probe)[ _.-]?)?"
    r"(item|word|stim|stimulus|probe|face|picture|pic|image|img|photo|scene|object|sentence|video|sound|case)"
    r"s?[ _.-]?(id|no|nr|num|number|name|code|idx|index|file)?"
)
_FEWEST_UNNAMED = 8  # a column with fewer values more likely holds kinds of item


def tested_items(data: Dataset, tested: Sequence[Column], members: Column | None) -> Variable | None:
    """The column of items, if they recur and one of the ``tested`` predictors is their property."""
    for name in _item_columns(data):
        series = data.column(name)
        item = series.cat.remove_unused_categories().cat.codes.to_numpy(np.int64)
        properties = [column.name for column in tested if _is_property(column, item)]
        if not properties or not _recurs(data, item, members):
            continue
        if blanks := int(series.isna().sum()):
            raise InputError(
                f"{properties[0]} is a property of the items, so the model needs their effects, but the "
                f"{name} is blank in {blanks:,} rows. Name every item, or do without their effects by "
                "--no-items.",
                "no_items",
            )
        return Variable(name.casefold())
    return None


def _item_columns(data: Dataset) -> list[str]:
    """The column that was named as the items, or else those whose headers usually mean them."""
    if _ITEM in (*data.rows, *map(key, data.columns)):
        return [_ITEM]
    return [
        header
        for header in data.columns
        if _USUAL_HEADER.fullmatch(header) and data.columns[header].nunique() >= _FEWEST_UNNAMED
    ]


def _recurs(data: Dataset, item: np.ndarray, members: Column | None) -> bool:
    named = item != OPEN
    if members:
        return bool(values_by_level(members.codes[named], item[named]).max() > 1)
    return bool(np.bincount(item[named], data.rows["count"][named]).max() > 1)


def _is_property(column: Column, item: np.ndarray) -> bool:
    """Whether each item keeps one value, and the values do not merely name the items."""
    known = (item != OPEN) & (column.codes != OPEN)
    if not known.any():
        return False
    values = values_by_level(column.codes[known], item[known])
    return bool(values.max() == 1 and values.sum() > column.width + 1)
