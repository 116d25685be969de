"""Dates in a column of labels. 03/04/2024 is read only when the column or an option settles its order."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.tables.labels import NOT_AVAILABLE, listing

ORDERS = {"ymd": ("%Y {} %d",), "dmy": ("%d {} %Y", "%d {} %y"), "mdy": ("{} %d %Y", "{} %d %y")}
YEAR_OF = re.compile(r"(?i)year\((.+)\)")
_TIME_OF_DAY = re.compile(r"[ T]\d{1,2}:\d\d.*")


def days(labels: Sequence[str], header: str, order: str | None) -> np.ndarray:
    """Each label's day, without the time of day."""
    return _agreed(_readings(labels, header, order), header)


def years(labels: Sequence[str], header: str, order: str | None) -> list[str]:
    """Each label's year, which seldom depends on the order of day and month."""
    readings = [reading.astype("datetime64[Y]") for reading in _readings(labels, header, order)]
    return [str(year).replace("NaT", "") for year in _agreed(readings, header)]


def are_dates(labels: Sequence[str]) -> bool:
    """Whether some order of day, month and year suits every label."""
    try:
        return not np.isnat(_readings(labels, "", None)[0]).all()
    except InputError:
        return False


def _readings(labels: Sequence[str], header: str, order: str | None) -> list[np.ndarray]:
    """The days under each order of day, month and year that suits every label."""
    plain = [" ".join(re.findall(r"\d+|[^\W\d]+", _TIME_OF_DAY.sub("", label))) for label in labels]
    absent = np.array([label.casefold() in NOT_AVAILABLE for label in labels], dtype=bool)
    readings = []
    for name in [order] if order else ORDERS:
        reading = pd.Series(pd.NaT, index=range(len(plain)), dtype="datetime64[s]")
        for form in dict.fromkeys((*ORDERS[name], *ORDERS["ymd"])):
            for month in ("%m", "%b", "%B"):
                reading = reading.fillna(
                    pd.to_datetime(pd.Series(plain), format=form.format(month), errors="coerce")
                )
        readings.append(reading.to_numpy().astype("datetime64[D]"))
    unread = min((np.isnat(reading) & ~absent for reading in readings), key=np.count_nonzero)
    if unread.any():
        raise InputError(
            f"Column {header!r} holds {listing(np.array(labels, dtype=object)[unread], 3)}, which cannot be "
            "read as a date like the others. Write dates as 2024-03-31, or name the value with --missing."
        )
    return [reading for reading in readings if (np.isnat(reading) == absent).all()]


def _agreed(readings: list[np.ndarray], header: str) -> np.ndarray:
    if not all(np.array_equal(reading, readings[0], equal_nan=True) for reading in readings):
        raise InputError(
            f"The dates in column {header!r} can be read with the day first or with the month first. "
            "Add --dates dmy or --dates mdy.",
            "dates",
        )
    return readings[0]
