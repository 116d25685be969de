"""The figure of ``lineups fairness``."""

from matplotlib.axes import Axes

from sdtlab.plots.catalogue import Chart
from sdtlab.plots.parts import name_columns
from sdtlab.plots.style import BLACK, bars, legend, palette
from sdtlab.results import Result


def members(result: Result, ax: Axes) -> None:
    """Each member's share of picks, against the share in a fair lineup."""
    frame = result.only.tables["members"].frame
    for role, colour, hatch in ("suspect", palette(1), "//"), ("filler", palette(0), ""):
        rows = frame[frame["role"] == role]
        ax.bar(rows.index, rows["share"], label=role.capitalize(), color=colour, hatch=hatch)
    ax.errorbar(
        frame.index, frame["share"], bars(frame, "share"), color=BLACK, linestyle="none", elinewidth=0.8
    )
    ax.axhline(1 / len(frame), label="Fair share", color=BLACK, linewidth=0.8, linestyle=":")
    name_columns(ax, frame.index, frame["member"].tolist())
    ax.set(xlabel="Member", ylabel="Share of mock witnesses' picks")
    ax.margins(y=0.2)
    legend(ax, loc="upper center", ncols=3)


CHARTS = [
    Chart(
        "members",
        members,
        "Each member's share of the picks, with its interval. In a fair lineup all would be near the line.",
        lambda result: f"A bar for each member. {result.only.summary[0]}",
    )
]
