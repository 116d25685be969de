"""Figures of a recovery study (Cohen et al. 2020, Figs. 2 and 13 to 15)."""

from itertools import pairwise, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.lineups.shared import CLOUD, ppg_by_confidence, response_names
from sdtlab.plots.parts import SLANTED, against_truth, densities
from sdtlab.plots.style import GREY, REFERENCE, legend, series
from sdtlab.results import Result
from sdtlab.results.headings import heading

_PARAMETERS = {"mu": "μ", "c1": "c1", "base_rate": "base rate"}
_MOST_POINTS = 2000  # in a panel
_UNEQUAL_SIGMA = 1.5


def parameters(result: Result, axes: list[Axes]) -> None:
    """Estimated against true μ, c1 and base rate, with a row for each sample size (Fig. 13)."""
    table = result.table("sets")
    for ax, ((lineups, sets), name) in zip(axes, product(table.groupby("lineups"), _PARAMETERS), strict=True):
        columns = [f"true_{name}", f"estimated_{name}"]
        shown = sets.head(_MOST_POINTS)
        ax.plot(*(shown[column] for column in columns), alpha=0.5, **series(0, line=False), **CLOUD)
        low, high = table[columns].min().min() - 0.1, table[columns].max().max() + 0.1
        label = _PARAMETERS[name]
        against_truth(
            ax, f"True {label}", f"Estimated {label}", (0, 1) if name == "base_rate" else (low, high)
        )
        ax.set_title(f"N = {lineups:,}", loc="left")


def guilt(result: Result, axes: list[Axes]) -> None:
    """Estimated against actual PPG at the largest sample size (Fig. 15), overall and by confidence."""
    lineups = result.settings["lineups"][-1]
    table = result.table("sets")
    sets = table[table["lineups"] == lineups].head(_MOST_POINTS)
    axes[0].plot(
        sets["true_ppg"], sets["estimated_ppg"], "o", color=GREY, linestyle="none", alpha=0.6, **CLOUD
    )
    against_truth(axes[0], "Actual PPG", "Estimated PPG")
    by_confidence = result.table("set_ppg").query("lineups == @lineups").groupby("confidence")
    ppg_by_confidence(by_confidence.head(_MOST_POINTS), axes[1], with_legend=True, alpha=0.6)
    for ax, title in zip(axes, ("Any suspect ID", "By confidence"), strict=True):
        ax.set_title(f"{title}, N = {lineups:,}", loc="left")


def model(result: Result, axes: list[Axes]) -> None:
    """Memory signals and criteria at the middle of the study's ranges (Fig. 2)."""
    settings = result.settings
    mu, *steps = (np.mean(settings[f"{name}_range"]) for name in ("mu", "c1", "c2_gap", "c3_gap"))
    unequal = _UNEQUAL_SIGMA if settings["sigma"] == 1 else settings["sigma"]
    left = min(-3.5, steps[0] - 2)
    right = max(mu + 3 * max(unequal, 1), sum(steps) + 2)
    top = 0.5 / min(unequal, 1)
    for ax, sigma in zip(axes, (unequal, 1), strict=True):
        densities(ax, {"Filler": (0, 1), "Guilty suspect": (mu, sigma)})
        _criteria(ax, [left, *np.cumsum(steps), right], top)
        ax.set(xlim=(left, right), ylim=(0, 1.15 * top), xlabel="Memory strength")
        ax.set_title(
            f"{'Equal' if sigma == 1 else 'Unequal'} variance: μ = {mu:g}, σ = {sigma:g}", loc="left"
        )
    legend(axes[1], loc="center right", bbox_to_anchor=(1.05, 0.74), handlelength=1.5)


def _criteria(ax: Axes, edges: list[float], top: float) -> None:
    for edge in edges[1:-1]:
        ax.axvline(edge, **REFERENCE)
    for name, (low, high) in zip(("No ID", "low", "medium", "ID: high"), pairwise(edges), strict=True):
        look: dict[str, Any] = {"rotation": 90, "fontsize": "x-small"} if name in ("low", "medium") else {}
        ax.text((low + high) / 2, 1.13 * top, name, ha="center", va="top", **look)


def contrast(result: Result, ax: Axes) -> None:
    """The same rise in suspect IDs, from better memory or from more guilty suspects (Fig. 14)."""
    table = result.table("contrast")
    x = np.array([0, 1, 2, 3.5, 4.5, 5.5, 7])
    for index, column in enumerate(table.columns[2:]):
        for part in (slice(0, 3), slice(3, 6), slice(6, 7)):
            label = None if part.start else heading(column).capitalize()
            ax.plot(x[part], table[column][part], label=label, fillstyle="none", **series(index))
    ax.set_xticks(x, response_names(table), **SLANTED)
    ax.set(ylim=(0, None), xlabel="Response and confidence", ylabel="Share of lineups")
    legend(ax, loc="upper right")


CHARTS = [
    Chart(
        "parameters",
        parameters,
        "Each point is one simulated set. On the diagonal, the estimate equals the value that made the data.",
        "Estimated against true memory strength, criterion and base rate, with a row for each sample size.",
        panels=lambda result: 3 * len(result.settings["lineups"]),
        columns=3,
        size=(2.35, 2.2),
    ),
    Chart(
        "ppg",
        guilt,
        "The estimated probability of guilt after a suspect ID against the actual one, in each simulated "
        "set.",
        "Estimated against actual probability of guilt, overall and at each confidence.",
        panels=2,
    ),
    Chart(
        "model",
        model,
        "The signal detection model of a lineup. Under the max rule the witness picks the member with the "
        "strongest signal if it passes the first criterion, and is surer for each further one that it "
        "passes.",
        "Two bell curves, for fillers and for a guilty suspect, cut by three criteria.",
        panels=2,
    ),
    Chart(
        "contrast",
        contrast,
        "Why the base rate can be estimated. From one baseline (max rule, six members, μ = 2, base rate 0.5, "
        "criteria 1, 1.5 and 2), better memory (μ = 3) and a higher base rate add equally many suspect IDs. "
        "Only better memory moves them from lower confidence to the highest.",
        "Shares of each response with guilt hidden, at a baseline, with better memory and with a higher "
        "base rate.",
        size=(3.5, 3.2),
    ),
]
