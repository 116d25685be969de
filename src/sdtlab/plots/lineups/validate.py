"""Figures of a validation (Cohen et al. 2020, Figs. 3 to 12)."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.lineups import base_rate, diagnosis
from sdtlab.plots.lineups.shared import CLOUD, ppg_by_confidence
from sdtlab.plots.parts import SLANTED, against_truth, has
from sdtlab.plots.style import GREY, REFERENCE, TRUTH, legend, palette, series
from sdtlab.results import Result
from sdtlab.results.wording import percent

_AUDIT = {chart.name: chart for chart in base_rate.CHARTS}
_MOST_POINTS = 1000  # at each base rate
_MARKED: dict[str, Any] = {
    "markersize": 5.5,
    "markeredgecolor": "white",
    "markeredgewidth": 0.6,
    "zorder": 4,
    "clip_on": False,
}


def estimates(result: Result, ax: Axes) -> None:
    """Every set's estimate at each true base rate (Figs. 3 and 10, left; Figs. 6 to 8)."""
    sets = result.table("sets").groupby("true_base_rate").head(_MOST_POINTS)
    table = result.table("validation")
    x = table["true_base_rate"]
    half = min(0.035, 0.3 * np.diff(x).min(initial=1))
    jitter = np.random.default_rng(0).uniform(-half, half, len(sets))
    ax.plot(
        sets["true_base_rate"] + jitter,
        sets["estimated_base_rate"],
        color=GREY,
        marker="o",
        linestyle="none",
        alpha=0.15,
        **CLOUD,
    )
    for end in ("percentile_10", "percentile_90"):
        ax.hlines(table[end], x - half, x + half, color=palette(0), linestyle="-", zorder=3, clip_on=False)
    ax.plot(x, table["median"], label="Median", **_MARKED, **series(0, line=False))
    if "classic_median" in table:
        look = series(1, line=False)
        look.update(markersize=7, fillstyle="none", markeredgewidth=1.2, zorder=3, clip_on=False)
        ax.plot(x, table["classic_median"], label="Classic median", **look)
    own = [result.estimates[name].estimate for name in ("true_base_rate", "base_rate")]
    ax.plot(*own, label="Data as they are", **_MARKED, **series(2, line=False))
    lineups = sum(sum(totals.values()) for totals in result.only.totals.values())
    against_truth(ax, "True base rate", "Estimated base rate")
    ax.set_xticks(np.linspace(0, 1, 6))
    legend(
        ax, loc="lower right", title=f"N = {lineups:,}", borderaxespad=0, handletextpad=0, labelspacing=0.3
    )


def bootstrap(result: Result, ax: Axes) -> None:
    """Estimates from the classic model at the true base rate (Figs. 3 and 10, lower right)."""
    simulated = result.table("bootstrap")["estimated_base_rate"].dropna()
    narrow = simulated.max() - simulated.min() < 0.2
    ax.hist(simulated, bins=np.linspace(0, 1, 201 if narrow else 51).tolist(), color=GREY, alpha=0.5)
    ax.axvline(
        result.estimates["base_rate"].estimate, color=palette(1), linestyle="--", label="From the data"
    )
    ax.axvline(result.estimates["true_base_rate"].estimate, label="True", **TRUTH)
    ax.set(xlim=(0, 1), xlabel="Estimated base rate", ylabel="Simulated sets")
    legend(ax, loc="upper right" if simulated.median() < 0.5 else "upper left")


def calibration(result: Result, axes: list[Axes]) -> None:
    """Accuracy, and the suspect's share of picks, by confidence (Figs. 4 and 11)."""
    curves = {"accuracy": "Proportion correct", "suspect's share": "Suspect's share of picks"}
    table = result.table("calibration")
    for ax, (curve, ylabel) in zip(axes, curves.items(), strict=True):
        _side_by_side(table[table["curve"] == curve], ax)
        ax.set(ylim=(0, 1), ylabel=ylabel)
    axes[0].set_xlabel("Rejections, and suspect IDs by confidence")
    axes[1].set_xlabel("Picks of anybody, by confidence")
    legend(axes[1], loc="upper left")


def _side_by_side(table: pd.DataFrame, ax: Axes) -> None:
    """One small curve for each base rate. A rejection is not a level of confidence, so no line joins it."""
    ticks: dict[int, str] = {}
    for number, (rate, rows) in enumerate(table.groupby("true_base_rate")):
        x = number * (len(rows) + 1) + np.arange(len(rows))
        picked = (rows["response"] != "reject").to_numpy()
        for index, column in enumerate(("observed", "expected")):
            look = series(index)
            look.update(clip_on=False, fillstyle="none" if index else "full")
            ax.plot(x[picked], rows[column][picked], label=None if number else column.capitalize(), **look)
            ax.plot(x[~picked], rows[column][~picked], **look)
        ticks |= zip(x, rows["confidence"].where(picked, "reject"), strict=True)
        ax.text(x.mean(), 0.03, f"Base rate {rate:g}", ha="center")
        if number:
            ax.axvline(x[0] - 1, **REFERENCE)
    ax.set_xticks(list(ticks), list(ticks.values()), **SLANTED)


def guilt(result: Result, axes: list[Axes]) -> None:
    """Estimated against actual PPG in every set (Figs. 5 and 12)."""
    for ax, (rate, sets) in zip(axes, result.table("set_ppg").groupby("true_base_rate"), strict=True):
        ppg_by_confidence(sets.groupby("confidence").head(_MOST_POINTS), ax, with_legend=ax is axes[-1])
        ax.set_title(f"Base rate {rate:g}", loc="left")


def _medians(result: Result) -> str:
    pairs = result.table("validation")[["true_base_rate", "median"]].itertuples(index=False)
    said = ", ".join(f"{percent(median)} at a true {percent(rate)}" for rate, median in pairs)
    return f"Estimated against true base rates. The median estimate is {said}."


CHARTS = [
    Chart(
        "estimates",
        estimates,
        "Each grey point is the estimate from one resampled set, moved sideways to be seen. Bars mark the "
        "10th and 90th percentiles, and the diagonal is the truth.",
        _medians,
        applies=has("validation"),
    ),
    *diagnosis.CHARTS,
    _AUDIT["responses"],
    _AUDIT["profile"],
    Chart(
        "bootstrap",
        bootstrap,
        "Estimates from lineups simulated by the classic model, with the base rate held at the truth. If the "
        "data's own estimate lies far outside them, the model is wrong for these data.",
        "A histogram of estimated base rates, with the true one and the data's own estimate marked.",
        applies=has("bootstrap"),
    ),
    Chart(
        "calibration",
        calibration,
        "Observed and predicted calibration at each true base rate, averaged over the sets. Above: how "
        "often a rejection or a suspect ID was correct. Below: how often a pick was of the suspect.",
        "Two rows of small curves over confidence, observed beside predicted, one for each base rate.",
        applies=has("validation"),
        panels=2,
        columns=1,
        size=(7.0, 2.4),
    ),
    Chart(
        "ppg",
        guilt,
        "The estimated probability of guilt after a suspect ID against the actual one, in each set and at "
        "each confidence. Points above the diagonal overstate guilt.",
        "Estimated against actual probability of guilt, with a panel for each true base rate.",
        applies=has("validation"),
        panels=lambda result: len(result.table("validation")),
        columns=3,
        size=(2.35, 2.3),
    ),
]
