"""An audit as natural frequencies: of 100 identifications, how many are of a guilty suspect."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.style import palette
from sdtlab.results import Estimate, Result
from sdtlab.results.briefs import other_bias
from sdtlab.results.wording import percent

_ACROSS = 25
_DOWN = 4


def _cases(result: Result) -> dict[str, Estimate]:
    """The share who are guilty after the surest, the least sure and any identification, and under bias."""
    table = result.table("ppg")
    rows = table[table["response"] == "suspect"].dropna(subset="ppg")
    shares = {row.confidence: Estimate(row.ppg, row.lower, row.upper) for row in rows.itertuples()}
    levels = [level for level in shares if level != "any"]
    cases = {_named(level).capitalize(): shares[level] for level in levels[:1] + levels[1:][-1:]}
    if "any" in shares:
        cases["Any confidence"] = shares["any"]
    row = other_bias(result, result.only)
    if row is not None and levels and not math.isnan(row["surest_ppg"]):
        supposed = "If the suspect stood out" if row["innocent_mu"] else "Had the lineups been fair"
        limits = (row.get(f"surest_{end}", math.nan) for end in ("lower", "upper"))  # 0.1.0 gave none
        cases[f"{supposed}\n{_named(levels[0]).capitalize()}"] = Estimate(row["surest_ppg"], *limits)
    return cases


def _named(level: str) -> str:
    return f"{level} confidence" if level.isalpha() else f"confidence {level}"


def _in_words(share: Estimate) -> str:
    said = f"{percent(share.estimate)} guilty"
    if not math.isnan(share.lower):
        said += f" ({percent(share.lower)} to {percent(share.upper)})"
    return said.replace("%", "")


def hundred(result: Result, axes: Sequence[Axes]) -> None:
    """A hundred marks for each kind of identification. Rounding never hides the last innocent suspect."""
    x, y = np.divmod(np.arange(100), _DOWN)
    for ax, (name, share) in zip(axes, _cases(result).items(), strict=True):
        guilty = min(max(round(100 * share.estimate), 1), 99)
        ax.plot(x[:guilty], y[:guilty], "o", color=palette(0), markersize=6, label="Guilty suspect")
        ax.plot(
            x[guilty:], y[guilty:], "X", color=palette(1), markersize=6.5, mew=0, label="Innocent suspect"
        )
        ax.set(xlim=(-0.6, _ACROSS - 0.4), ylim=(_DOWN - 0.4, -0.6), xticks=[], yticks=[])
        ax.set_title(f"{name}: {_in_words(share)}", fontsize=8, pad=3)
        ax.spines[:].set_visible(False)
    axes[-1].set_xlabel("100 identifications in each block", fontsize=8, labelpad=16)
    axes[-1].legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, borderaxespad=0.1, handletextpad=0)


def _caption(result: Result) -> str:
    said = "Of 100 suspect identifications in lineups like these, how many are of a guilty suspect."
    row = other_bias(result, result.only)
    if row is not None and row["innocent_mu"]:
        said += f" To stand out is here to draw {percent(row['mock_share'])} of mock witnesses' picks."
    return f"{said} Intervals are in brackets."


HUNDRED = Chart(
    "hundred",
    hundred,
    _caption,
    lambda result: (
        "Blocks of 100 marks. "
        + " ".join(f"{name}: {_in_words(share)}." for name, share in _cases(result).items()).replace(
            "\n", ". "
        )
    ),
    applies=lambda result: "ppg" in result.only.tables and _cases(result),
    panels=lambda result: len(_cases(result)),
    columns=1,
    size=(3.9, 0.85),
)
