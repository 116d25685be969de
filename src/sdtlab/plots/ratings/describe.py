"""The figures of ``ratings describe``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.interaction import INTERACTION
from sdtlab.plots.parameters import caterpillar
from sdtlab.plots.parts import frame_of, has, name_columns, percent_level, roc_intervals
from sdtlab.plots.ratings.shared import MOST_SERIES, rating_ticks, roc_axes
from sdtlab.plots.style import REFERENCE, legend, palette, series
from sdtlab.results import GroupResult, Result

_MOST_BARS = 25
_PERSONAL = {
    "auc": "Area under the ROC",
    "accuracy": "Accuracy",
    "dprime": "d′",
    "criterion": "Criterion c",
    "d_a": "d_a",
    "zroc_slope": "Slope of the zROC",
    "auc2": "Area under the type-2 ROC",
    "meta_dprime": "meta-d′",
    "m_ratio": "M-ratio",
}


def _has_roc(result: Result) -> bool:
    return any("auc" in group.estimates and "roc" in group.tables for group in result.results)


def _has_people(result: Result) -> bool:
    return "dprime" in result.estimates and bool(result.only.participants)


def roc(result: Result, axes: Sequence[Axes]) -> None:
    """Every group's ROC and zROC."""
    groups = [group for group in result.results if "auc" in group.estimates]
    for index, group in enumerate(groups):
        look = _curve(axes[0], groups, index, "roc")
        scores = group.tables["zroc"].frame
        axes[1].plot(scores["z_false_alarm"], scores["z_hit"], **look)
    _label_roc_and_zroc(axes)


def _curve(ax: Axes, groups: Sequence[GroupResult], index: int, table: str) -> dict[str, Any]:
    """Draw one group's ROC with its intervals, and return its look."""
    rows = groups[index].tables[table].frame
    x, y = rows["false_alarm_rate"], rows["hit_rate"]
    look = series(index, marker=len(rows) < 12)
    label = ", ".join(groups[index].group.values()) if 1 < len(groups) <= MOST_SERIES else None
    ax.plot([1, *x, 0], [1, *y, 0], markevery=slice(1, -1), label=label, **look)
    roc_intervals(ax, rows.iloc[:: len(rows) // 12 + 1], "false_alarm", look["color"])
    return look


def type2_roc(result: Result, ax: Axes) -> None:
    """Every group's type-2 ROC."""
    groups = [group for group in result.results if "type_2_roc" in group.tables]
    for index in range(len(groups)):
        _curve(ax, groups, index, "type_2_roc")
    roc_axes(ax)
    ax.set(xlabel="Share of errors that are this sure", ylabel="Share of right answers that are this sure")
    legend(ax, loc="lower right")


def positions(result: Result, ax: Axes) -> None:
    """How often each position was chosen, against how often it held the target."""
    rows = frame_of(result, "positions")
    x = np.arange(len(rows))
    ax.bar(x, rows["target_share"], 0.6, color=palette(0), alpha=0.25, label="Held the target")
    ax.plot(x, rows["chosen_share"], "o", color=palette(1), label="Was chosen")
    ax.vlines(x, rows["chosen_lower"], rows["chosen_upper"], palette(1))
    name_columns(ax, x, rows["position"].astype(str).tolist())
    ax.set(xlabel="Position", ylabel="Share of trials", ylim=(0, 1.25 * ax.get_ylim()[1]))
    legend(ax, loc="upper center", ncols=2)


def _averaged(result: Result) -> str:
    return ", averaged over people" if any(group.participants for group in result.results) else ""


def _label_roc_and_zroc(axes: Sequence[Axes]) -> None:
    roc_axes(axes[0])
    legend(axes[0], loc="lower right")
    axes[1].axline((0, 0), slope=1, **REFERENCE)
    axes[1].set(xlabel="z(false-alarm rate)", ylabel="z(hit rate)")


def _roc_caption(result: Result) -> str:
    return (
        f"Left, the observed ROC{_averaged(result)}, with {percent_level(result)} intervals. Right, the "
        "same points as z scores, where one observer's normal evidence gives a line whose slope is 1/σ. The "
        "dotted lines are chance."
    )


def rocs(result: Result, axes: Sequence[Axes]) -> None:
    """Each person's ROC and zROC, with the flagged people picked out."""
    rows = frame_of(result, "rocs")
    people = list(result.only.participants)
    flagged = np.isin(people, frame_of(result, "flagged")["participant"].tolist())
    rates, scores = (
        rows[columns].to_numpy(float).reshape(len(people), -1, 2)
        for columns in (["false_alarm_rate", "hit_rate"], ["z_false_alarm", "z_hit"])
    )
    rates = np.pad(rates, ((0, 0), (1, 1), (0, 0)), constant_values=(1, 0))
    faint = float(np.clip(4 / np.sqrt(len(people)), 0.1, 0.8))
    for ax, curves in zip(axes, (rates, scores), strict=True):
        for chosen, colour, line, alpha in (
            (~flagged, palette(0), "-", faint),
            (flagged, palette(1), "--", 0.9),
        ):
            look: dict[str, Any] = {"color": colour, "alpha": alpha, "rasterized": len(rows) > 5000}
            label = "Flagged" if chosen is flagged and chosen.any() else ""
            ax.add_collection(
                LineCollection(list(curves[chosen]), linewidth=0.7, linestyle=line, label=label, **look)
            )
            if curves.shape[1] == 1:
                ax.plot(*curves[chosen, 0].T, ".", **look)
    _label_roc_and_zroc(axes)
    axes[1].autoscale()


def _personal(result: Result) -> list[str]:
    return [name for name in _PERSONAL if name in result.estimates]


def people(result: Result, axes: Sequence[Axes]) -> None:
    """Each person's measures over the group's mean."""
    flagged = frame_of(result, "flagged")["participant"].tolist()
    for ax, name in zip(axes, _personal(result), strict=True):
        if name in ("auc", "auc2"):
            ax.axvline(0.5, **REFERENCE)
        caterpillar(result, ax, name, flagged)
        ax.set_xlabel(_PERSONAL[name])


def shares(result: Result, ax: Axes) -> None:
    """How often each rating was given to noise and to signal."""
    for index, (stimulus, counts) in enumerate(result.only.totals.items()):
        places = np.arange(len(counts))
        heights = np.divide(counts, sum(counts) or 1)
        look: dict[str, Any] = {"color": palette(1 - index), "label": stimulus.capitalize()}
        if len(counts) <= _MOST_BARS:
            ax.bar(places + 0.4 * index - 0.2, heights, 0.4, **look)
        else:
            ax.step(places, heights, where="mid", linewidth=1, **look)
    rating_ticks(ax, frame_of(result, "counts")["rating"].unique().tolist())
    ax.set_ylabel("Share of trials")
    ax.margins(y=0.2)
    legend(ax, loc="upper center", ncols=2)


CHARTS = [
    Chart(
        "roc",
        roc,
        _roc_caption,
        lambda result: f"The ROC as rates and as z scores. {result.results[0].summary[0]}",
        applies=_has_roc,
        per_group=False,
        panels=2,
        size=(3.3, 3.0),
    ),
    Chart(
        "rocs",
        rocs,
        "Each person's ROC and zROC. Dashed curves are the people who are at chance or whose keys "
        "seem reversed. The zROC leaves out rates of 0 and 1.",
        "One ROC for each person, and one zROC.",
        applies=lambda result: _has_roc(result) and _has_people(result),
        panels=2,
        size=(3.3, 3.0),
    ),
    Chart(
        "positions",
        positions,
        lambda result: (
            f"How often each position was chosen{_averaged(result)}, with {percent_level(result)} intervals. "
            "The bars show how often it held the target."
        ),
        "A bar and a point for each position.",
        applies=has("positions"),
    ),
    Chart(
        "type-2",
        type2_roc,
        lambda result: (
            f"The type-2 ROC{_averaged(result)}, with {percent_level(result)} intervals. Each point is a "
            "level of confidence, and shows how often errors and right answers reach it. On the dotted line, "
            "confidence does not tell them apart."
        ),
        "The share of right answers against the share of errors that reach each level of confidence.",
        applies=has("type_2_roc"),
        per_group=False,
        size=(3.5, 3.2),
    ),
    Chart(
        "people",
        people,
        lambda result: (
            f"Each person's measure with its {percent_level(result)} interval, sorted afresh in each panel. "
            "The dashed line and its band are the mean. Squares are the flagged people. An interval "
            "that reaches a panel's edge runs beyond it."
        ),
        "One point and interval for each person, rising past a vertical band for the mean.",
        applies=_has_people,
        panels=lambda result: len(_personal(result)),
        columns=3,
        size=(2.4, 3.2),
    ),
    Chart(
        "ratings",
        shares,
        "How often each rating was given, over all trials.",
        "The shares of noise trials and of signal trials at each rating.",
        applies=lambda result: "rating" in frame_of(result, "counts"),
    ),
    INTERACTION,
]
