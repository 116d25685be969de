"""Curves that ``describe`` and ``compare`` both draw, with every group or condition on the same axes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.lineups.bins import NOT_GIVEN
from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parts import has, name_columns, roc_intervals
from sdtlab.plots.style import GREY, REFERENCE, bars, legend, series
from sdtlab.results import Result
from sdtlab.results.headings import heading

FEW_SERIES = 4  # a longer legend would hide the curves, and goes beside them
MOST_SERIES = 16  # more could not be told apart, and get no legend


def curves(result: Result, table: str) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each group's or condition's rows of a table, with the keywords that draw and name them."""
    parts = []
    for group in result.results:
        frame = group.tables[table].frame if table in group.tables else pd.DataFrame()
        if "condition" in frame:
            parts += list(frame.groupby("condition", sort=False))
        else:
            parts.append((", ".join(group.group.values()), frame))
    for index, (label, frame) in enumerate(parts):
        if len(frame):
            named = 1 < len(parts) <= MOST_SERIES
            yield frame, series(index) | {"label": label if named else None}


def name_series(ax: Axes, corner: str) -> None:
    """A legend in this corner, or beside the panel if it is long."""
    if len(ax.get_legend_handles_labels()[1]) > FEW_SERIES:
        legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    else:
        legend(ax, loc=corner)


def size(result: Result) -> tuple[float, float]:
    """A panel's size, with room for a long legend."""
    return (5.0, 3.2) if FEW_SERIES < _series(result) <= MOST_SERIES else (3.5, 2.8)


def _series(result: Result) -> int:
    return len(list(curves(result, "counts")))


def roc(result: Result, ax: Axes) -> None:
    """The ROC of suspect IDs, with the area's limit."""
    for frame, look in curves(result, "roc"):
        marked = np.arange(len(frame))[:: -(len(frame) // 12 + 1)]  # a fine scale has too many to mark all
        ax.plot(
            [0, *frame["false_id_rate"]], [0, *frame["hit_rate"]], markevery=(marked + 1).tolist(), **look
        )
        roc_intervals(ax, frame.iloc[marked], "false_id", look["color"])
    limit = next(g.estimates["pauc_limit"].estimate for g in result.results if "pauc_limit" in g.estimates)
    ax.axvline(limit, color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    ax.set(xlim=(0, None), ylim=(0, None), xlabel="False-ID rate", ylabel="Hit rate")
    ax.axline((0, 0), slope=1, **REFERENCE)
    name_series(ax, "best")


def full_roc(result: Result, ax: Axes) -> None:
    """Every response as a step to (1, 1), marked where one kind of response ends."""
    for frame, look in curves(result, "full_roc"):
        ends = np.flatnonzero(~frame["response"].duplicated(keep="last"))[:-1] + 1
        ax.plot([0, *frame["innocent"]], [0, *frame["guilty"]], markevery=ends.tolist(), **look)
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(
        xlim=(0, 1), ylim=(0, 1.01), xlabel="Share of innocent suspects", ylabel="Share of guilty suspects"
    )
    name_series(ax, "lower right")


def by_bin(ax: Axes, parts: Sequence[tuple[pd.DataFrame, dict[str, Any]]], value: str, binned: str) -> None:
    """A value with its interval in each bin, the series set a little apart."""
    for index, (frame, look) in enumerate(parts):
        x = frame["bin"] + (index - (len(parts) - 1) / 2) * 0.3 / len(parts)
        rated = frame[binned] != NOT_GIVEN  # the rest are not the top of the scale, so no line leads to them
        for rows, style in (rated, look), (~rated, look | {"label": None}):
            if rows.any():
                ax.errorbar(x[rows], frame[value][rows], bars(frame[rows], value), elinewidth=0.7, **style)
    names = dict(sorted(pair for frame, _ in parts for pair in zip(frame["bin"], frame[binned], strict=True)))
    shown = list(names)[:: len(names) // 13 + 1]
    name_columns(ax, shown, [names[b] for b in shown])
    ax.set(xlabel=heading(binned).capitalize(), ylim=(None, 1.02))
    ax.set_ylim(bottom=max(ax.get_ylim()[0], 0))


def accuracy(result: Result, axes: Sequence[Axes], table: str, binned: str) -> None:
    """The accuracy of suspect IDs and of rejections, by confidence or by response time."""
    for ax, response, title in zip(axes, ["suspect", "reject"], ["Suspect IDs", "Rejections"], strict=True):
        parts = [(frame[frame["response"] == response], look) for frame, look in curves(result, table)]
        by_bin(ax, parts, "accuracy", binned)
        ax.set(title=title, ylabel=f"Accuracy at a base rate of {result.settings['base_rate']:g}")
    name_series(axes[1] if _series(result) > FEW_SERIES else axes[0], "lower right")


ROC = Chart(
    "roc",
    roc,
    "Suspect IDs of the guilty against those of the innocent, cumulated from the highest confidence down, "
    "with intervals. A higher curve sorts guilty from innocent better. The partial AUC stops at the dashed "
    "line; the dotted line is chance.",
    "Hit rate against false-ID rate, rising from the origin as less confident IDs are added.",
    applies=has("roc"),
    size=size,
)
FULL_ROC = Chart(
    "full-roc",
    full_roc,
    "Suspect IDs, then filler picks, then rejections, as steps to (1, 1). A marker ends each kind of "
    "response. The dotted line is chance.",
    "The share of guilty against the share of innocent suspects, from (0, 0) to (1, 1).",
    applies=has("full_roc"),
    size=size,
)
CAC = Chart(
    "cac",
    partial(accuracy, table="cac", binned="confidence"),
    "How often a suspect ID or a rejection is right at each confidence, with intervals.",
    "Accuracy against confidence, for suspect IDs and for rejections.",
    applies=has("cac"),
    panels=2,
    shares_axes=True,
    size=size,
)
