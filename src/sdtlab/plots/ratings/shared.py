"""What the figures of ratings have in common."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from sdtlab.plots.style import REFERENCE

MOST_SERIES = 8  # more would not be told apart
SYMBOLS = {
    "mu": "μ, mean of the signal",
    "sigma": "σ, SD of the signal",
    "a": "a, spread of the thresholds",
    "b": "b, mean of the thresholds",
    "recollection": "R, recollection",
    "attention": "π, attention",
    "auc": "Area under the ROC",
    "d_a": "dₐ, sensitivity",
    "criterion": "c, bias",
}
MEASURES = ("auc", "d_a", "criterion")  # these follow from the parameters


def roc_axes(ax: Axes) -> None:
    """The unit square, with the line of chance."""
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xlabel="False-alarm rate", ylabel="Hit rate")


def rating_ticks(ax: Axes, labels: Sequence[str]) -> None:
    """Name as many points of the scale as will fit."""
    step = -(-(len(labels) - 1) // 10)
    slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if len(" ".join(labels[::step])) > 36 else {}
    ax.set_xticks(range(0, len(labels), step), labels[::step], **slant)
    ax.set_xlabel("Rating")
