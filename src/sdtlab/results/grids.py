"""Tables as a reader sees them, in a terminal, a notebook or a report: each interval beside its estimate."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.results.briefs import brief_of
from sdtlab.results.checks import Check
from sdtlab.results.headings import heading, label, with_symbols
from sdtlab.results.records import NAMING_COLUMNS, Estimate, ResultData
from sdtlab.results.wording import MISSING, P_IS_BOUND, column, one_line, one_precision, percent

_SHARE = r"(\w+_)?(base_rate|ppg|share|coverage)(_needed|_if_fair)?|probability_above_rest"
_SMALL_SHARE = r"hit_rate|false_id_rate"
_POINTS = r"(ppg_)?error|width"
_COUNTS = r"(\w+_)?expected|observed|present|absent"


class Grid(NamedTuple):
    """A table as text. ``omitted`` counts the rows that were cut from the table ``name``."""

    title: str
    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    name: str = ""
    omitted: int = 0
    note: str = ""


class Style(NamedTuple):
    """How one result's tables are worded."""

    interval: str = "interval"
    in_percent: bool = False
    headings: Mapping[str, str] = {}
    most_rows: int | None = None

    @classmethod
    def of(cls, result: ResultData, most_rows: int | None = None) -> "Style":
        brief = brief_of(result)
        level = result.settings.get("level")
        interval = f"{100 * level:g}% interval" if isinstance(level, float) else "interval"
        return cls(interval, brief.for_court, brief.headings, most_rows)

    def is_share(self, name: str) -> bool:
        """Whether a column or an estimate of this name is written as a percentage."""
        return (
            self.in_percent
            and not name.startswith("sd_")
            and bool(re.fullmatch(f"{_SHARE}|{_SMALL_SHARE}", name))
        )


def grid(title: str, frame: pd.DataFrame, style: Style, name: str = "", holds: Collection[str] = ()) -> Grid:
    """A table as text. ``holds`` names the estimates in its rows, if they are not named by its columns."""
    shown = frame.iloc[: style.most_rows]
    names = [str(own) for own in shown]
    limits = [place for place in range(1, len(names) - 1) if _begins_interval(shown, place)]
    header, numeric, columns = [], [], []
    for place, own in enumerate(names):
        values = shown.iloc[:, place]
        if own == P_IS_BOUND or place in limits or place - 1 in limits:
            continue
        header.append(style.headings.get(own) or heading(one_line(own)))
        numeric.append(values.dtype.kind in "fiu")
        numbers = shown.iloc[:, place : place + (3 if place + 1 in limits else 1)]
        if numbers.shape[1] == 1 and not (values.dtype.kind == "f" and _has_own_format(own, style)):
            texts = column(shown, place)
            columns.append([_in_words(text, own) for text in texts])
            continue
        array = numbers.to_numpy(dtype=float, na_value=np.nan)
        show = _format(holds or [own], array, style)
        columns.append([show(value) for value in array[:, 0]])
        if not np.isnan(array[:, 1:]).all():
            header.append(style.interval)
            numeric.append(True)
            columns.append(_intervals(array[:, 1:], show))
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Grid(title, header, numeric, rows, name, len(frame) - len(shown))


def _begins_interval(frame: pd.DataFrame, place: int) -> bool:
    """Whether this column and the next are the limits of the one before."""
    lower, upper = map(str, frame.columns[place : place + 2])
    are_numbers = all(dtype.kind in "fiu" for dtype in frame.dtypes.iloc[place - 1 : place + 2])
    return are_numbers and lower.endswith("lower") and upper == lower.removesuffix("lower") + "upper"


def _in_words(text: str, column_name: str) -> str:
    if column_name not in NAMING_COLUMNS:
        return text.replace(":", " × ") if column_name == "term" else text
    return with_symbols(text) if " " in text and not re.search(r"[\[(]", text) else label(text)


def _has_own_format(name: str, style: Style) -> bool:
    is_points = style.in_percent and re.fullmatch(_POINTS, name)
    return bool(style.is_share(name) or is_points or re.fullmatch(_COUNTS, name))


def _format(names: Collection[str], values: np.ndarray, style: Style) -> Callable[[float], str]:
    def all_are(pattern: str) -> bool:
        return all(re.fullmatch(pattern, name) for name in names)

    if all(map(style.is_share, names)):
        decimals = int(any(re.fullmatch(_SMALL_SHARE, name) for name in names))
        return lambda share: percent(share, decimals)
    if style.in_percent and all_are(_POINTS):
        return lambda share: f"{100 * share:.0f} points"
    return one_precision(values, 1 if all_are(_COUNTS) else None)


def _intervals(limits: np.ndarray, show: Callable[[float], str]) -> list[str]:
    forms = {(True, True): "{} to {}", (True, False): "from {}", (False, True): "up to {1}"}
    return [forms.get(tuple(~np.isnan(ends)), MISSING).format(*map(show, ends)) for ends in limits]


def side_by_side(columns: Mapping[str, Sequence[Estimate | None]]) -> pd.DataFrame:
    """Each list of estimates as a column, followed by its limits."""
    unknown = Estimate(np.nan)
    return pd.DataFrame(
        {
            name + suffix: [float(getattr(own or unknown, part)) for own in estimates]
            for name, estimates in columns.items()
            for suffix, part in (("", "estimate"), ("_lower", "lower"), ("_upper", "upper"))
        }
    )


def estimates_grid(
    title: str,
    estimates: Mapping[str, Estimate],
    meanings: Mapping[str, str],
    style: Style,
    *,
    raw: bool = False,
) -> Grid:
    """Some estimates with their meanings, under their printed names or their ``raw`` ones."""
    frame = side_by_side({"estimate": list(estimates.values())})
    frame.insert(0, "name" if raw else "measure", list(estimates))
    if any(meanings.get(name) for name in estimates):
        frame["meaning"] = [
            meanings.get(name, "").removeprefix("" if raw else f"{label(name)}, ") for name in estimates
        ]
    return grid(title, frame, style, "estimates", holds=list(estimates))


def checks_grid(checks: Sequence[Check]) -> Grid:
    """Each check with its verdict, and with what it is or what its failure means."""
    verdicts = {True: "passed", False: "FAILED", None: ""}
    rows = [[own.title, own.value, verdicts[own.passed], own.meaning] for own in checks]
    return Grid("Checks", ["check", "value", "verdict", "meaning"], [False, True, False, False], rows)
