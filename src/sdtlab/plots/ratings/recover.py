"""The figures of ``ratings recover`` (Selker et al. 2019, Fig. 15)."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parameters import label
from sdtlab.plots.parts import against_truth, frame_of, has, percent_level
from sdtlab.plots.style import BLACK, palette
from sdtlab.results import Result


def people(result: Result, axes: Sequence[Axes]) -> None:
    """Each person's estimate against the truth."""
    for ax, (name, rows) in zip(
        axes, frame_of(result, "people").groupby("parameter", sort=False), strict=True
    ):
        size = float(np.clip(40 / np.sqrt(len(rows)), 1, 4))
        many = len(rows) > 5000
        ax.plot(
            rows["true"], rows["estimate"], "o", color=palette(0), ms=size, mew=0, alpha=0.7, rasterized=many
        )
        limits = [*ax.get_xlim(), *ax.get_ylim()]
        against_truth(ax, "True", "Estimated", (min(limits), max(limits)))
        ax.set_title(label(result, name))
        if r := result.estimates.get(f"r_{name}"):
            ax.annotate(f"r = {r.estimate:.2f}", (0.05, 0.9), xycoords="axes fraction")


def group(result: Result, axes: Sequence[Axes]) -> None:
    """The typical participant's estimate in each set, against the truth."""
    for ax, (name, rows) in zip(
        axes, frame_of(result, "group").groupby("parameter", sort=False), strict=True
    ):
        ax.vlines(rows["set"], rows["lower"], rows["upper"], palette(0), linewidth=0.8)
        ax.plot(rows["set"], rows["estimate"], "o", color=palette(0), markersize=3)
        ax.axhline(rows["true"].iloc[0], color=BLACK, linewidth=0.9, linestyle="--")
        ax.set(
            xlabel="Simulated set",
            ylabel="Estimated",
            title=label(result, name),
            xlim=(0, rows["set"].max() + 1),
        )
        ax.locator_params(axis="x", integer=True)


def _panels(result: Result) -> int:
    return len(frame_of(result, "accuracy"))


CHARTS = [
    Chart(
        "people",
        people,
        "Each simulated person's posterior mean against the value that made the ratings, over all sets. "
        "Perfect recovery lies on the dotted line.",
        lambda result: f"Estimated against true values. {result.only.summary[0]}",
        panels=_panels,
        columns=3,
        size=(2.4, 2.4),
    ),
    Chart(
        "group",
        group,
        lambda result: (
            f"The typical participant's posterior mean and {percent_level(result)} interval in each "
            "set. The dashed line is the truth."
        ),
        "One estimate and interval for each simulated set, around a line at the true value.",
        applies=has("group"),
        panels=_panels,
        columns=3,
        size=(2.4, 2.2),
    ),
]
