"""The figures of a fit to choices among m alternatives."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parameters import label
from sdtlab.plots.parts import against_truth, frame_of, has, intervals, name_rows, percent_level
from sdtlab.plots.style import REFERENCE, legend, palette
from sdtlab.results import Result


def _has_biases(result: Result) -> bool:
    return "bias1" in result.estimates


def _reference_of_biases(result: Result) -> str:
    """Where the biases differ by condition, the one whose biases are the main estimates."""
    if "conditions" not in result.only.tables:
        return ""
    rows = frame_of(result, "conditions").query("parameter == 'bias1'")
    same = rows["condition"][np.isclose(rows["estimate"], result.estimates["bias1"].estimate)]
    return str(same.iloc[0]) if len(same) == 1 else ""


def estimates(result: Result, axes: Sequence[Axes]) -> None:
    """μ in each condition, and the bias towards each position."""
    rows = result.table().set_index("name")
    if "conditions" in result.only.tables:
        conditions = frame_of(result, "conditions").query("parameter == 'mu'")
        intervals(axes[0], range(len(conditions)), conditions)
        name_rows(axes[0], conditions["condition"].tolist(), "Condition")
    else:
        intervals(axes[0], [0], rows.loc[["mu"]])
        axes[0].set(ylabel="Estimate and interval", yticks=[])
    axes[0].axvline(0, **REFERENCE)
    axes[0].set_xlabel(label(result, "mu"))
    if _has_biases(result):
        positions = frame_of(result, "choices")["target"].astype(str).unique().tolist()
        biases = rows.loc[[f"bias{number}" for number in range(1, len(positions) + 1)]]
        intervals(axes[1], range(len(positions)), biases)
        name_rows(axes[1], positions, "Position")
        axes[1].axvline(0, **REFERENCE)
        where = f"\nwhere {reference}" if (reference := _reference_of_biases(result)) else ""
        axes[1].set_xlabel(f"Bias towards the position{where}")


def check(result: Result, ax: Axes) -> None:
    """Expected against observed shares of each choice."""
    counts = frame_of(result, "choices")
    has_positions = "target" in counts
    is_right = counts["target"] == counts["chosen"] if has_positions else counts["response"] == "correct"
    tables = counts.groupby(["participant", "target"] if has_positions else "participant")
    trials = tables["observed"].transform("sum")
    shares = counts[["observed", "expected"]].div(trials.where(trials > 0), axis=0)
    size = float(np.clip(60 / np.sqrt(len(counts)), 1, 4))
    for rows, name, colour, marker in (
        (is_right, "Right choices", palette(0), "o"),
        (~is_right, "Errors", palette(1), "s"),
    ):
        x, y = shares[rows].to_numpy().T
        ax.plot(x, y, marker, color=colour, ms=size, mew=0, alpha=0.6, label=name, rasterized=len(x) > 5000)
    against_truth(ax, "Observed share of trials", "Expected share of trials")
    legend(ax, loc="upper left", markerscale=4 / size)


ESTIMATES = Chart(
    "estimates",
    estimates,
    lambda result: (
        f"Sensitivity in any conditions, and any bias towards each position, with {percent_level(result)} "
        "intervals. Predictors that a panel does not name are at their reference level or their mean."
    ),
    lambda result: f"A point and an interval for each parameter. {result.results[0].summary[0]}",
    applies=lambda result: has("choices")(result) and np.isfinite(result.estimates["mu"].estimate),
    panels=lambda result: 2 if _has_biases(result) else 1,
    size=(3.0, 2.6),
)
CHECK = Chart(
    "choices",
    check,
    "How often each choice was made, for each person and each position of the target, against what the model "
    "expects. A good fit scatters about the dotted line, more widely with few trials.",
    "Expected against observed shares of each choice.",
    applies=has("choices"),
    size=(3.3, 3.0),
)
