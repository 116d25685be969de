"""What figures of lineups and of ratings have in common."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike
from scipy import special

from sdtlab.plots.lettering import width
from sdtlab.plots.style import BAND, BLACK, GREY, REFERENCE, bars, legend, series
from sdtlab.results import Estimate, Result

MOST_NAMED_ROWS = 40
SLANTED: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}  # of tick labels


def has(table: str) -> Callable[[Result], bool]:
    """A test of whether any group has rows in this table."""
    return lambda result: any(len(g.tables[table].frame) for g in result.results if table in g.tables)


def frame_of(result: Result, table: str) -> pd.DataFrame:
    """A table of a result with one group; empty if it has none."""
    tables = result.only.tables
    return tables[table].frame if table in tables else pd.DataFrame()


def percent_level(result: Result) -> str:
    """The coverage of the intervals, for a caption."""
    return f"{100 * result.settings['level']:g}%"


def intervals(
    ax: Axes,
    y: ArrayLike,
    rows: pd.DataFrame,
    columns: Sequence[str] = ("estimate", "lower", "upper"),
    index: int = 0,
    label: str = "",
) -> None:
    """A forest plot's points and intervals, at heights ``y``. Series after the first are lighter."""
    middle, lower, upper = (rows[column] for column in columns)
    look = series(index, line=False)
    weight = 0.4 if len(rows) > MOST_NAMED_ROWS else 0.7 if index else 1
    ax.hlines(y, lower, upper, color=look["color"], linestyle="-", linewidth=1.4 * weight)
    ax.plot(middle, y, label=label, clip_on=False, markersize=1 + 3 * weight, **look)


def name_rows(ax: Axes, labels: Sequence[str], title: str, *, named: bool = True) -> None:
    """A row for each label, from the top down. A panel beside one with the same rows need not be named."""
    ax.set(ylim=(len(labels) - 0.4, -0.6), yticks=[])
    ax.set_ylabel(title, visible=named)
    if len(labels) <= MOST_NAMED_ROWS:
        ax.set_yticks(range(len(labels)), labels)
    ax.tick_params(labelleft=named)


def name_columns(ax: Axes, places: ArrayLike, labels: Sequence[str]) -> None:
    """Ticks along the bottom, slanted if they would not fit side by side."""
    ax.set_xticks(
        places, labels, **(SLANTED if len(labels) * (max(map(width, labels), default=0) + 1) > 50 else {})
    )


def mark_estimate(ax: Axes, estimate: Estimate, label: str = "") -> None:
    """A group's estimate as a dashed vertical line, in the band of its interval."""
    ax.axvline(estimate.estimate, color=BLACK, linewidth=0.9, linestyle="--", label=label, zorder=1)
    if np.isfinite([estimate.lower, estimate.upper]).all():
        ax.axvspan(estimate.lower, estimate.upper, color=BLACK, zorder=0, **BAND | {"alpha": 0.12})


def band(ax: Axes, x: ArrayLike, rows: pd.DataFrame, colour: str) -> None:
    """The interval around a curve."""
    ax.fill_between(x, rows["lower"], rows["upper"], color=colour, **BAND)


def roc_intervals(ax: Axes, points: pd.DataFrame, error: str, colour: str) -> None:
    """A cross on each point of an ROC. ``error`` is ``"false_id"`` or ``"false_alarm"``."""
    across = bars(points, f"{error}_rate", f"{error}_lower", f"{error}_upper")
    up = bars(points, "hit_rate", "hit_lower", "hit_upper")
    x, y = points[f"{error}_rate"], points["hit_rate"]
    ax.errorbar(x, y, up, across, fmt="none", color=colour, elinewidth=0.6, alpha=0.6)


def z_scores(rates: ArrayLike) -> np.ndarray:
    """Rates as z scores. One of 0 or 1 has none, and is not drawn."""
    values = np.asarray(rates, dtype=float)
    return np.asarray(special.ndtri(np.where((values > 0) & (values < 1 - 1e-12), values, np.nan)))


def z_axes(ax: Axes, error: str) -> None:
    """The axes of a zROC, and as much of the line of chance as falls within them."""
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim(), xlabel=f"z({error} rate)", ylabel="z(hit rate)")
    ax.axline((0, 0), slope=1, **REFERENCE)


def against_truth(ax: Axes, xlabel: str, ylabel: str, limits: tuple[float, float] = (0, 1)) -> None:
    """Equal axes, and the diagonal on which an estimate is right."""
    ax.plot(limits, limits, color=GREY, linewidth=0.8, linestyle=":")
    ax.set(xlim=limits, ylim=limits, xlabel=xlabel, ylabel=ylabel)


def legend_below(ax: Axes) -> None:
    """A legend under the axis label, for a figure in which no corner is sure to be free."""
    under_label = ax.transAxes + ScaledTranslation(0, -0.42, ax.figure.dpi_scale_trans)
    legend(ax, loc="upper right", bbox_to_anchor=(1, 0), bbox_transform=under_label, ncols=2, borderaxespad=0)


def densities(ax: Axes, normals: dict[str, tuple[float, float]]) -> None:
    """A labelled normal curve for each mean and SD."""
    for index, (label, (mean, sd)) in enumerate(normals.items()):
        x = mean + sd * np.linspace(-3.5, 3.5, 201)
        ax.plot(x, bell(x, mean, sd), label=label, **series(index, marker=False))
    ax.set_ylabel("Probability density")


def bell(x: np.ndarray, mean: float = 0, sd: float = 1) -> np.ndarray:
    """The density of a normal distribution."""
    return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
