"""Which figures a result has. Those of "lineups base-rate" are ``CHARTS`` in lineups/base_rate.py."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeVar

from sdtlab.results import Result

T = TypeVar("T")
Size = tuple[float, float]  # inches


@dataclass(frozen=True)
class Chart:
    """One named figure.

    ``draw(result, ax)`` is called once for each group, with a result that holds only that group,
    unless ``per_group`` is false. With ``panels`` it gets a list of that many Axes. The caption,
    the alt text, the size and the number of panels may each be a function of the same result.
    """

    name: str
    draw: Callable[[Result, Any], object]
    caption: str | Callable[[Result], str]
    alt: str | Callable[[Result], str]
    applies: Callable[[Result], object] = lambda _: True
    per_group: bool = True
    panels: int | Callable[[Result], int] | None = None
    columns: int = 2  # of panels
    size: Size | Callable[[Result], Size] = (3.5, 2.8)  # of one panel: a journal's column
    shares_axes: bool = False  # between panels of different titles; those of one title always do

    def parts(self, result: Result) -> list[Result]:
        """The results to draw, one after another."""
        return [part for part in (result.split() if self.per_group else [result]) if self.applies(part)]


def settled(value: T | Callable[[Result], T], result: Result) -> T:
    """A chart's caption, alt text, size or number of panels for this result."""
    return value(result) if callable(value) else value


def charts(result: Result) -> dict[str, Chart]:
    """The figures that apply to a result, by name, the main one first."""
    if not re.fullmatch(r"(lineups|ratings) [a-z]+(-[a-z]+)*", result.analysis):
        return {}
    module = "sdtlab.plots." + result.analysis.replace(" ", ".").replace("-", "_")
    listed = getattr(importlib.import_module(module), "CHARTS", ()) if find_spec(module) else ()
    return {chart.name: chart for chart in listed if chart.parts(result)}
