"""Figures of one case: its likelihood ratio, the probability of guilt, and the method's test."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parts import band, percent_level
from sdtlab.plots.style import BAND, BLACK, GREY, REFERENCE, TRUTH, legend, palette, series
from sdtlab.results import Result
from sdtlab.results.wording import LARGEST_RATIO, rough_ratio

_ACTS = {"suspect": "picked the suspect", "filler": "picked a filler", "reject": "picked nobody"}
_MOST_TICKS = 7
_MARGIN = 2.5  # the factor by which the axis goes beyond the ranges


def _own_data(result: Result) -> str | None:
    """What the case rests on, if not on many experiments."""
    if "across_experiments" not in result.estimates:
        return None
    return "this audit" if result.settings.get("audit") else "this experiment"


def _rows(result: Result) -> pd.DataFrame:
    """The answer, then each kind of response alone, then any product."""
    witnesses = result.table("witnesses")
    estimates = result.estimates
    several = len(witnesses) > 1
    ratio = estimates["likelihood_ratio"]
    name = "All the witnesses together" if several else "The witness's response"
    rows = [(name, ratio.estimate, ratio.lower, ratio.upper, palette(0))]
    if across := estimates.get("across_experiments"):
        rows.append(("The same, from many experiments", across.estimate, across.lower, across.upper, BLACK))
    if several:
        for _, alike in witnesses.groupby(["response", "confidence"], sort=False):
            first = alike.iloc[0]
            rows.append((_who(alike), first["alone"], first["lower"], first["upper"], GREY))
        product = estimates["naive_product"].estimate
        rows.append(("If their ratios were just multiplied", product, np.nan, np.nan, palette(1)))
    return pd.DataFrame(rows, columns=["label", "ratio", "lower", "upper", "colour"])


def _who(alike: pd.DataFrame) -> str:
    number, response, confidence = alike.iloc[0][["witness", "response", "confidence"]]
    who = f"Witness {number}" if len(alike) == 1 else f"Each of {len(alike)} who"
    sure = "" if confidence == "any" or response == "reject" else f", {confidence} confidence"
    return f"{who} {_ACTS[response]}{sure}"


def _ratio_axis(ax: Axes, low: float, high: float) -> None:
    ax.set(xscale="log", xlim=(low, high))
    step = int(np.log10(high / low) // _MOST_TICKS) + 1
    powers = step * np.arange(np.ceil(np.log10(low) / step), np.floor(np.log10(high) / step) + 1)
    ax.set_xticks(10**powers, [f"{10**power:,.{max(0, -int(power))}f}" for power in powers])
    ax.xaxis.set_minor_locator(ticker.NullLocator())


def weight(result: Result, ax: Axes) -> None:
    """Each ratio and its range, on a scale whose middle line favours neither side."""
    rows = _rows(result)
    values = rows[["ratio", "lower", "upper"]].to_numpy().clip(1 / LARGEST_RATIO, LARGEST_RATIO)
    for place, ((ratio, lower, upper), colour) in enumerate(zip(values, rows["colour"], strict=True)):
        is_answer = place == 0
        ax.hlines(
            place, lower, upper, color=colour, linestyle="-", linewidth=4 if is_answer else 1.5, alpha=0.45
        )
        ax.plot(ratio, place, "D" if np.isnan(lower) else "o", color=colour, markersize=8 if is_answer else 5)
        ax.annotate(
            rough_ratio(rows["ratio"][place]),
            (ratio, place),
            (0, 7 if is_answer else 5),
            textcoords="offset points",
            ha="center",
            weight="bold" if is_answer else "normal",
            bbox={"color": "white", "pad": 0},
            zorder=1,
        )
    high = max(np.nanmax(values) * _MARGIN, 12)
    low = min(np.nanmin(values) / _MARGIN, 1 / 12)
    _ratio_axis(ax, min(low, high**-0.5), max(high, low**-0.5))
    ax.axvline(1, color=BLACK, linewidth=0.8, linestyle="-", zorder=0)
    for side, words in ((-1, "← toward innocence"), (1, "toward guilt →")):
        ax.annotate(
            words, (1, 1), (5 * side, 2), ax.get_xaxis_transform(), "offset points",
            ha="right" if side < 0 else "left",
        )  # fmt: skip
    ax.set(ylim=(len(rows) - 0.5, -0.9), xlabel="Likelihood ratio")
    ax.set_yticks(range(len(rows)), rows["label"])
    ax.get_yticklabels()[0].set_fontweight("bold")
    ax.tick_params(left=False)
    ax.spines["left"].set_visible(False)


def curve(result: Result, ax: Axes) -> None:
    """The probability of guilt after the lineup, against that before it."""
    rows = result.table("curve")
    ax.plot(rows["prior_probability"], rows["ppg"], label="With the lineup", **series(0, marker=False))
    if _own_data(result):
        across = rows["lower_across_experiments"], rows["upper_across_experiments"]
        ax.fill_between(rows["prior_probability"], *across, color=GREY, **BAND)
    band(ax, rows["prior_probability"], rows, palette(0))
    ax.plot([0, 1], [0, 1], label="If it showed nothing", **REFERENCE)
    if guilt := result.estimates.get("ppg"):
        ax.plot(result.settings["prior_probability"], guilt.estimate, clip_on=False, **series(0, line=False))
    ax.set(xlim=(0, 1), ylim=(0, 1.02))
    ax.set(
        xlabel="Probability of guilt from the other evidence", ylabel="Probability of guilt with the lineup"
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(ticker.PercentFormatter(1))
    legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)


def _tested_witnesses(result: Result) -> int:
    return int(min(len(result.table("witnesses")), result.table("tippett")["witnesses"].max()))


def tippett(result: Result, ax: Axes) -> None:
    """The shares of culprits and of innocent suspects who reached each ratio in the test."""
    rows = result.table("tippett")
    rows = rows[rows["witnesses"] == _tested_witnesses(result)]
    for index, (suspect, label) in enumerate({"guilty": "Culprits", "innocent": "Innocent"}.items()):
        ax.plot(rows["ratio"], rows[suspect], label=label, **series(index, marker=False))
    ax.axvline(1, **REFERENCE)
    ratio = result.estimates["likelihood_ratio"].estimate
    shown = float(np.clip(ratio, 1 / LARGEST_RATIO, LARGEST_RATIO))
    ax.axvline(shown, label="This case" if shown == ratio else f"This case: {rough_ratio(ratio)}", **TRUTH)
    _ratio_axis(ax, min(rows["ratio"].min(), shown / _MARGIN), max(rows["ratio"].max(), shown * _MARGIN))
    ax.set(ylim=(0, 1.02), xlabel="Likelihood ratio", ylabel="Suspects with this ratio or more")
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, columnspacing=1)


def _tippett_caption(result: Result) -> str:
    witnesses = ("one real witness", "two real witnesses", "three real witnesses")[
        _tested_witnesses(result) - 1
    ]
    return (
        f"How the method fared with {witnesses}, in experiments where the truth was known (a Tippett plot). "
        "The further apart the curves, the better it tells culprits from innocent suspects."
    )


def _weight_caption(result: Result) -> str:
    level = percent_level(result)
    bars = f"Each bar holds the ratio in {level} of conditions."
    if own := _own_data(result):
        bars = (
            f"The bar from many experiments holds the ratio in {level} of conditions. The others are only "
            f"{level} limits of the uncertainty within {own}."
        )
    return f"The weight of the responses. A ratio of 1 favours neither side. {bars}"


def _curve_caption(result: Result) -> str:
    across = f"band holds {percent_level(result)} of conditions"
    bands = f"The {across}."
    if own := _own_data(result):
        bands = (
            f"The coloured band is the uncertainty within {own}. The grey {across}, from many experiments."
        )
    return (
        "Find the probability of guilt that the other evidence gives along the bottom, and read from the "
        f"curve what it becomes with the lineup. {bands}"
    )


def _weight_alt(result: Result) -> str:
    ratio = result.estimates["likelihood_ratio"]
    own = _own_data(result)
    kind = f"uncertainty within {own}" if own else "range across conditions"
    return (
        f"The likelihood ratio is {rough_ratio(ratio.estimate)}, and its {kind} is from "
        f"{rough_ratio(ratio.lower)} to {rough_ratio(ratio.upper)}."
    )


CHARTS = [
    Chart(
        "weight",
        weight,
        _weight_caption,
        _weight_alt,
        size=lambda result: (7.0, 0.85 + 0.29 * len(_rows(result))),
    ),
    Chart(
        "curve",
        curve,
        _curve_caption,
        "A curve of the probability of guilt with the lineup, against that from the other evidence.",
    ),
    Chart(
        "tippett",
        tippett,
        _tippett_caption,
        "Two falling curves, of which that of culprits lies above that of innocent suspects.",
    ),
]
