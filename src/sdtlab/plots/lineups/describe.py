"""The figures of ``lineups describe``."""

from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.interaction import INTERACTION
from sdtlab.plots.lineups.curves import CAC, FULL_ROC, ROC, accuracy, by_bin, curves, name_series, size
from sdtlab.plots.parts import band, has
from sdtlab.plots.style import REFERENCE, bars, legend, series
from sdtlab.results import Result

_RESPONSES = {"suspect": "Suspect ID", "filler": "Filler pick", "reject": "Rejection"}


def zroc(result: Result, ax: Axes) -> None:
    """The ROC's points as z scores."""
    for frame, look in curves(result, "roc"):
        ax.plot(frame["z_false_id"], frame["z_hit"], **look)
    ax.set(xlabel="z(false-ID rate)", ylabel="z(hit rate)")
    name_series(ax, "lower right")


def calibration(result: Result, ax: Axes) -> None:
    """Accuracy against mean confidence."""
    for frame, look in curves(result, "calibration_curve"):
        x, y = frame["mean_confidence"], frame["accuracy"]
        ax.errorbar(x, y, bars(frame, "accuracy"), elinewidth=0.7, **look)
    ax.plot([0, 1], [0, 1], **REFERENCE)
    ax.set(xlim=(-0.03, 1.03), ylim=(0, 1.03), xlabel="Mean confidence", ylabel="Accuracy of suspect IDs")
    name_series(ax, "lower right")


def information_gain(result: Result, ax: Axes) -> None:
    """How far each response moves the probability of guilt, at every base rate."""
    frame = result.only.tables["information_gain"].frame
    for index, (response, name) in enumerate(_RESPONSES.items()):
        rows = frame[frame["response"] == response]
        look = series(index, marker=False)
        if len(rows):
            ax.plot(rows["base_rate"], rows["information_gain"], label=name, **look)
            band(ax, rows["base_rate"], rows, look["color"])
    ax.axhline(0, **REFERENCE)
    ax.set(xlim=(0, 1), xlabel="Base rate of guilty suspects", ylabel="Change in the probability of guilt")
    legend(ax, loc="upper right")


def suspect_share(result: Result, ax: Axes) -> None:
    """The suspect's share of picks at each confidence, when guilt is unknown."""
    by_bin(ax, list(curves(result, "suspect_share")), "suspect_share", "confidence")
    ax.set(ylabel="Suspect's share of picks", ylim=(0, 1.02))
    name_series(ax, "upper left")


def responses(result: Result, ax: Axes) -> None:
    """The numbers of suspect IDs, filler picks and rejections."""
    totals = result.only.totals
    for index, (target, counts) in enumerate(totals.items()):
        places = [place + (index - (len(totals) - 1) / 2) * 0.4 for place in range(len(_RESPONSES))]
        label = f"Culprit {target}" if len(totals) > 1 else None
        ax.bar(places, [counts[r] for r in _RESPONSES], 0.38, color=series(index)["color"], label=label)
    ax.set_xticks(range(len(_RESPONSES)), list(_RESPONSES.values()))
    ax.set(xlabel="Response", ylabel="Lineups")
    ax.margins(y=0.25)
    legend(ax, loc="upper center", ncols=2)


_overlaid = partial(Chart, per_group=False, size=size)  # every group on the same axes
CHARTS = [
    replace(ROC, per_group=False),
    replace(CAC, per_group=False),
    _overlaid(
        "rac",
        partial(accuracy, table="rac", binned="response_time"),
        "How often a suspect ID or a rejection is right, from the slowest responses to the fastest, with "
        "intervals.",
        "Accuracy against response time, for suspect IDs and for rejections.",
        applies=has("rac"),
        panels=2,
        shares_axes=True,
    ),
    replace(FULL_ROC, per_group=False),
    _overlaid(
        "zroc",
        zroc,
        "The ROC as z scores, without points at a rate of 0 or 1. In a lineup its slope is not a ratio of "
        "standard deviations, because the suspect competes with the fillers.",
        "The z score of the hit rate against that of the false-ID rate.",
        applies=lambda result: any("zroc_slope" in group.estimates for group in result.results),
    ),
    _overlaid(
        "calibration",
        calibration,
        "The accuracy of suspect IDs against their mean confidence, with intervals. Points above the dotted "
        "line are underconfident, and points below it overconfident.",
        "Accuracy against mean confidence, beside the line of perfect calibration.",
        applies=has("calibration_curve"),
    ),
    Chart(
        "information-gain",
        information_gain,
        "How far each response raises or lowers the probability of guilt, at every base rate, with "
        "intervals.",
        "The change in the probability of guilt after each response, against the base rate.",
        applies=has("information_gain"),
    ),
    _overlaid(
        "suspect-share",
        suspect_share,
        "The share of picks that fell on the suspect at each confidence, with intervals. It is not accuracy: "
        "some of these suspects may be innocent.",
        "The suspect's share of picks against confidence.",
        applies=has("suspect_share"),
    ),
    Chart(
        "responses",
        responses,
        "How many lineups ended in each response. Without a designated innocent suspect, every pick from a "
        "target-absent lineup is a filler pick.",
        "Bars for suspect IDs, filler picks and rejections.",
    ),
    INTERACTION,
]
