"""The figures and tables of a report, ready to be set."""

import base64
import io
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from sdtlab import progress
from sdtlab.plots.catalogue import Chart, charts, settled
from sdtlab.plots.drawing import draw
from sdtlab.results import GroupResult, Result, Source
from sdtlab.results.conditions import in_order
from sdtlab.results.display import ANSWER, estimates_table
from sdtlab.results.wording import cell, cells

MOST_FIGURES = 16
MOST_ROWS = 300
LARGEST_SVG = 250_000  # bytes; a figure of thousands of points is smaller as a bitmap

_CHECK_NAMES = {
    "g2": "Deviance, G²",
    "chi2": "Pearson’s χ²",
    "df": "Degrees of freedom",
    "p": "p (small means a poor fit)",
    "aic": "AIC",
    "bic": "BIC",
    "min_ess": "Fewest effective draws (above 400 is good)",
    "max_rhat": "Largest R-hat (under 1.01 is good)",
}


class Picture(NamedTuple):
    address: str  # a data: address, so that the page needs no other file
    caption: str
    alt: str
    wide: bool


class Grid(NamedTuple):
    title: str
    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    note: str


def pictures(result: Result) -> tuple[list[Picture], list[str]]:
    """The figures that fit in a page, and the names of those left out for some or all groups."""
    chosen: list[tuple[Chart, Result]] = []
    left_out = []
    result = in_order(result)
    for name, chart in charts(result).items():
        parts = chart.parts(result)
        if len(chosen) + len(parts) > MOST_FIGURES:
            left_out.append(name)
            parts = [] if chosen else parts[:MOST_FIGURES]
        chosen += [(chart, part) for part in parts]
    drawn: list[Picture] = []
    for chart, part in chosen:
        progress.advance("Drawing figures", len(drawn), len(chosen))
        drawn.append(_picture(chart, part))
    # Narrow figures go two to a line, so keep them together.
    return sorted(drawn, key=lambda picture: picture.wide != drawn[0].wide), left_out


def leading_figures(result: Result) -> int:
    """A result that words its whole answer is an exhibit, whose first figure stands beside that answer."""
    return int(any(ANSWER in group.tables for group in result.results))


def _picture(chart: Chart, part: Result) -> Picture:
    figure = draw(chart, [part])
    image = io.BytesIO()
    kind = "svg+xml"
    figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    if image.tell() > LARGEST_SVG:
        image = io.BytesIO()
        kind = "png"
        figure.set_layout_engine("none")  # it is laid out already
        figure.savefig(image, format="png", dpi=200)
    address = f"data:image/{kind};base64,{base64.b64encode(image.getvalue()).decode()}"
    group = f"{part.only.label}: " if chart.per_group and part.only.group else ""
    caption = settled(chart.caption, part)
    alt = group + settled(chart.alt, part)
    return Picture(address, caption, alt, wide=figure.get_figwidth() > 4.5)


def grid(title: str, frame: pd.DataFrame, name: str = "") -> Grid:
    """A table as text. A very long one is cut, with a note on how to get the rest."""
    text = cells(frame.head(MOST_ROWS), "\N{FIGURE SPACE}")
    note = ""
    if len(frame) > MOST_ROWS:
        remedy = f" For all of them, add: --table {name} --export FILE.csv" if name else ""
        note = f"The first {MOST_ROWS} of {len(frame):,} rows.{remedy}"
    numeric = [dtype.kind in "fiu" for dtype in frame.dtypes]
    return Grid(title, list(text.columns), numeric, text.to_numpy().tolist(), note)


def findings(result: Result, group: GroupResult) -> Iterator[Grid]:
    """A group's estimates and the tables that it shows."""
    if group.estimates and ANSWER not in group.tables:
        estimates = estimates_table(result, group)
        yield grid(estimates.title, estimates.frame, "estimates")
    yield from (grid(table.title, table.frame, name) for name, table in group.tables.items() if table.shown)
    if group.participants and "participants" not in group.tables:
        yield _people(group)


def _people(group: GroupResult) -> Grid:
    """Without numbered estimates, since every threshold of every person would not fit a page."""
    rows = [
        {"participant": person} | {name: e.estimate for name, e in own.items() if not name[-1:].isdigit()}
        for person, own in group.participants.items()
    ]
    frame = pd.DataFrame(rows)
    made = grid("Each participant's estimates, above their intervals", frame, "participants")
    for row, own in zip(made.rows, group.participants.values(), strict=False):
        for place, name in enumerate(frame.columns[1:], 1):
            if name in own and not pd.isna(own[name].lower):
                row[place] += f"\n{cell(own[name].lower)} to {cell(own[name].upper)}"
    return made._replace(note=made.note or "For every estimate, add: --table participants --export FILE.csv")


def checks(group: GroupResult) -> list[tuple[str, str]]:
    """The fit and the sampler's diagnostics, by their names in words."""
    values = {**group.fit, **group.diagnostics}
    return [(_CHECK_NAMES.get(n, n.replace("_", " ").capitalize()), cell(v)) for n, v in values.items()]


def totals(result: Result) -> Grid:
    """The responses that were analysed."""
    rows = []
    for group in result.results:
        label = {"group": group.label} if group.group else {}
        if all(isinstance(counts, Mapping) for counts in group.totals.values()):
            rows += [label | {"culprit": target, **counts} for target, counts in group.totals.items()]
        else:
            rows += [label | {"kind": kind, "responses": counts} for kind, counts in group.totals.items()]
    return grid("Responses analysed", pd.DataFrame(rows))


def classes(source: Source) -> Grid:
    """How each value in the file was understood."""
    frame = (
        pd.DataFrame(list(source.classes))
        .drop(columns="rows", errors="ignore")
        .rename(columns={"meaning": "read as"})
    )
    return grid("How the values were classed", frame)
