"""Expected utility against the base rate, and the difference curves of Lampinen et al. (2019)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.lineups.expected_utility.procedures import ALL_IDS, EXPECTED_COST, NO_IDS
from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parts import SLANTED, band, frame_of, legend_below, percent_level
from sdtlab.plots.style import BAND, BLACK, GREY, REFERENCE, bars, legend, series
from sdtlab.results import Result

_BASE_RATE = "Base rate of guilty suspects"
_TITLES = {
    EXPECTED_COST: "Expected cost",
    ALL_IDS: "All IDs",
    "high_confidence": "The surest IDs alone",
    "average": "Mean over the cuts",
    "best_cut": "The best cut",
}
_MOST_NAMED = 8


def _measures(result: Result) -> list[str]:
    """The measures that were compared. The first gives the answer."""
    return list(frame_of(result, "differences")["measure"].unique())


def _quantity(measure: str) -> str:
    return "cost" if measure == EXPECTED_COST else "utility"


def _curve(ax: Axes, rows: pd.DataFrame, column: str, index: int, label: str) -> None:
    look = series(index, marker=False)
    ax.plot(rows["base_rate"], rows[column], label=label if index < _MOST_NAMED else "", **look)
    if "lower" in rows:
        band(ax, rows["base_rate"], rows, look["color"])


def _utilities(result: Result, ax: Axes, measure: str) -> None:
    curves = frame_of(result, "curves")
    curves = curves[curves["measure"] == measure]
    for index, (name, rows) in enumerate(curves.groupby("procedure", sort=False)):
        if name == NO_IDS:
            ax.plot(rows["base_rate"], rows["estimate"], label=name, **REFERENCE)
        else:
            _curve(ax, rows, "estimate", index, str(name))
    ax.set(xlim=(0, 1), xlabel=_BASE_RATE, ylabel=f"Expected {_quantity(measure)} per lineup")


def _differences(result: Result, ax: Axes, measure: str) -> None:
    curves, table = (frame_of(result, name) for name in ("difference_curves", "differences"))
    pairs = curves[curves["measure"] == measure].groupby(["first", "second"], sort=False)
    evens = table.loc[table["measure"] == measure, "break_even"]
    for index, (((first, second), rows), even) in enumerate(zip(pairs, evens, strict=True)):
        _curve(ax, rows, "difference", index, f"{first} minus {second}")
        ax.plot(even, 0, clip_on=False, **series(index, line=False))
    ax.axhline(0, **REFERENCE)
    ax.set(xlim=(0, 1), xlabel=_BASE_RATE, ylabel=f"Difference in expected {_quantity(measure)}")


def by_base_rate(result: Result, axes: Sequence[Axes]) -> None:
    """Each procedure's utility, and beside it the differences."""
    measure = _measures(result)[0]
    _utilities(result, axes[0], measure)
    _differences(result, axes[1], measure)
    for ax in axes:
        ax.axvline(result.settings["base_rate"], color=GREY, linewidth=0.6, linestyle="--", zorder=0)
        legend_below(ax)


def difference_curves(result: Result, axes: Sequence[Axes]) -> None:
    """The differences in each measure."""
    for ax, measure in zip(axes, _measures(result), strict=True):
        _differences(result, ax, measure)
        ax.set_title(_TITLES[measure])
    legend_below(axes[-1])


def _leads(result: Result) -> pd.DataFrame:
    """Where either of a lone pair is clearly better with all IDs."""
    differences = frame_of(result, "differences")
    leads = frame_of(result, "leads")
    if leads.empty or differences["measure"].duplicated().any():
        return pd.DataFrame()
    return leads[leads["measure"] == ALL_IDS]


def regions(result: Result, ax: Axes) -> None:
    """The better procedure at each base rate and cost ratio. The ratio scales a boundary's odds."""
    stated = result.only.diagnostics["cost_ratio"]
    ratios = np.geomspace(min(0.5, stated / 2), max(100, stated * 2), 100)
    names = list(frame_of(result, "curves")["procedure"].unique())
    for lead in _leads(result).itertuples():
        ends = np.array([[lead.from_base_rate], [lead.to_base_rate]])
        scaled = ends * ratios / stated
        start, end = scaled / (scaled + 1 - ends)
        place = names.index(lead.better)
        colour = GREY if lead.better == NO_IDS else series(place)["color"]
        look: dict[str, Any] = BAND | {"alpha": 0.4, "hatch": "///" if place else None, "facecolor": colour}
        ax.fill_betweenx(ratios, start, end, label=f"{lead.better} is better", **look)
    ax.plot(
        result.settings["base_rate"], stated, marker="o", linestyle="none", color=BLACK, label="As supposed"
    )
    ax.set(xlim=(0, 1), ylim=ratios[[0, -1]], yscale="log", xlabel=_BASE_RATE)
    ax.set_ylabel("Misses as bad as one false ID")
    ax.yaxis.set_major_formatter("{x:g}")
    legend_below(ax)


def by_cut(result: Result, ax: Axes) -> None:
    """Utility as less and less sure IDs are accepted."""
    procedures = frame_of(result, "cuts").groupby("procedure", sort=False)
    for index, (name, rows) in enumerate(procedures):
        places = np.arange(len(rows)) + 0.3 * (index - (len(procedures) - 1) / 2) / len(procedures)
        errors = bars(rows, "utility")
        ax.errorbar(places, rows["utility"], errors, elinewidth=0.6, label=str(name), **series(index))
    labels = [label.removesuffix(" or surer") for label in rows["accepted"]]
    named = np.unique(np.linspace(0, len(labels) - 1, min(len(labels), 12)).round().astype(int))
    ticks = [labels[place] for place in named]
    ax.set_xticks(named, ticks, **(SLANTED if len(" ".join(ticks)) > 30 else {}))
    ax.axhline(rows["utility"].iloc[0], **REFERENCE)
    ax.set(xlabel="IDs accepted, down to this confidence", ylabel="Expected utility per lineup")
    legend(ax)


def _has_confidence(result: Result) -> bool:
    return "average" in _measures(result)


def _bands(result: Result) -> str:
    if "lower" not in frame_of(result, "curves"):
        return ""
    return f" Bands are {percent_level(result)} intervals at each base rate."


CHARTS = [
    Chart(
        "utility",
        by_base_rate,
        lambda result: (
            f"Expected {_quantity(_measures(result)[0])} if every suspect ID is acted on, and the "
            "difference in it. The dashed line is the supposed base rate, and a point marks any "
            f"break-even.{_bands(result)}"
        ),
        lambda result: " ".join(result.only.summary),
        panels=2,
        shares_axes=True,
        size=(3.5, 3.2),
    ),
    Chart(
        "regions",
        regions,
        "Which is clearly better under other values, if every suspect ID is acted on and a filler pick "
        "is worth a rejection. In any blank part, the data cannot tell.",
        "The base rates and cost ratios at which each procedure is the better.",
        applies=lambda result: len(_leads(result)),
        size=(3.5, 3.2),
    ),
    Chart(
        "differences",
        difference_curves,
        lambda result: f"The difference under each way of using the IDs.{_bands(result)}",
        "The difference between procedures against the base rate, for each measure.",
        applies=_has_confidence,
        panels=lambda result: len(_measures(result)),
        shares_axes=True,
    ),
    Chart(
        "cuts",
        by_cut,
        "Expected utility at the supposed base rate, if only IDs of at least this confidence are acted on.",
        "Expected utility against the least confidence that is accepted.",
        applies=_has_confidence,
        size=(3.5, 3.2),
    ),
]
