"""The figures of ``lineups compare``."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.interaction import INTERACTION
from sdtlab.plots.lineups.curves import CAC, FULL_ROC, ROC
from sdtlab.plots.parts import name_rows
from sdtlab.plots.style import BLACK, REFERENCE, bars, palette
from sdtlab.results import Result

_PANELS = {"pauc": "partial AUC", "dprime": "d′", "suspect_rate": "rate of suspect IDs"}


def _rows(result: Result) -> pd.DataFrame:
    """The differences to draw: the studies first, and the pooled means below them."""
    frames = [
        group.tables["differences"].frame.assign(
            study=", ".join(group.group.values()), pooled=not group.totals
        )
        for group in result.results
    ]
    frame = pd.concat(frames).sort_values("pooled", kind="stable")
    return frame[frame["measure"].isin(list(_PANELS))].assign(pair=lambda f: f["first"] + " − " + f["second"])


def forest(result: Result, axes: Sequence[Axes]) -> None:
    """A row for each study and pair of conditions, and a panel for each measure."""
    frame = _rows(result)
    pair_in_label = frame["pair"].nunique() > 1 or len(result.results) == 1
    frame["label"] = (frame["study"] + "  " + frame["pair"] if pair_in_label else frame["study"]).str.strip()
    places = {label: place for place, label in enumerate(frame["label"].unique())}
    for ax, (measure, rows) in zip(axes, frame.groupby("measure", sort=False), strict=True):
        for pooled, part in rows.groupby("pooled"):
            look: dict[str, Any] = (
                {"color": BLACK, "marker": "D"} if pooled else {"color": palette(0), "marker": "s"}
            )
            y = part["label"].map(places)
            ax.errorbar(part["difference"], y, xerr=bars(part, "difference"), linestyle="none", **look)
        ax.axvline(0, **REFERENCE)
        pair = "" if pair_in_label else "\n" + rows["pair"].iloc[0]
        ax.set_xlabel(f"Difference in {_PANELS[measure]}{pair}")
        ax.locator_params(axis="x", nbins=5)
        name_rows(ax, list(places), "Study" if len(result.results) > 1 else "Comparison", named=ax is axes[0])


def _caption(result: Result) -> str:
    is_pooled = not all(group.totals for group in result.results)
    return (
        "Each difference with its interval. One that does not cross the dotted line is clearly not zero, "
        "before any adjustment for the number of pairs."
        + (" A diamond is a mean over studies." if is_pooled else "")
    )


def _alt(result: Result) -> str:
    return f"Differences with their intervals, against a line at zero. {result.results[0].summary[0]}"


CHARTS = [
    Chart(
        "forest",
        forest,
        _caption,
        _alt,
        per_group=False,
        panels=lambda result: _rows(result)["measure"].nunique(),
        size=lambda result: (3.5, max(1.6, 0.9 + 0.3 * _rows(result).groupby(["study", "pair"]).ngroups)),
    ),
    ROC,
    CAC,
    FULL_ROC,
    INTERACTION,
]
