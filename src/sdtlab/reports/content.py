"""The figures and tables of a report, ready to be set."""

import base64
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from sdtlab import progress
from sdtlab.plots.catalogue import Chart, charts, settled
from sdtlab.plots.drawing import draw
from sdtlab.results import GroupResult, Result, Source, grids
from sdtlab.results.briefs import ANSWER, brief_of
from sdtlab.results.checks import checks
from sdtlab.results.conditions import factors, in_order
from sdtlab.results.grids import Grid, Style, checks_grid, estimates_grid, side_by_side
from sdtlab.results.headings import label

MOST_FIGURES = 16
MOST_ROWS = 300
LARGEST_SVG = 250_000  # bytes; a figure of thousands of points is smaller as a bitmap
_WORDED_COLUMNS = ("meaning", "formula", "added", "model")  # these hold our own sentences and identifiers


class Picture(NamedTuple):
    address: str  # a data: address, so that the page needs no other file
    caption: str
    alt: str
    wide: bool


class Pictures(NamedTuple):
    """The picture beside the answer, the others that fit in a page, and the names of those left out."""

    lead: Picture | None
    others: list[Picture]
    left_out: list[str]


def pictures(result: Result) -> Pictures:
    """A result's figures, each drawn once."""
    result = in_order(result)
    known = charts(result)
    leading = [name for name in brief_of(result).figures if name in known]
    is_factorial = sum(len(levels) > 1 for levels in factors(result).values()) > 1
    if "interaction" in known and (is_factorial or result.settings.get("formula")):
        leading.append("interaction")
    if len(result.results) > 1:  # a picture of one group is no picture of the answer
        leading = [name for name in (*leading, *known) if not known[name].per_group]
    chosen: list[tuple[Chart, Result]] = []
    left_out = []
    for name in dict.fromkeys([*leading[:1], *known]):
        parts = known[name].parts(result)
        if len(chosen) + len(parts) > MOST_FIGURES:
            left_out.append(name)
            parts = [] if chosen else parts[:MOST_FIGURES]
        chosen += [(known[name], part) for part in parts]
    drawn: list[Picture] = []
    for chart, part in chosen:
        progress.advance("Drawing figures", len(drawn), len(chosen))
        drawn.append(_picture(chart, part))
    # Narrow figures go two to a line, so keep them together.
    return Pictures(next(iter(drawn), None), sorted(drawn[1:], key=lambda own: own.wide), left_out)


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


def grid(title: str, frame: pd.DataFrame) -> Grid:
    """A table of counts or labels as text. A very long one is cut."""
    return grids.grid(title, frame, Style(most_rows=MOST_ROWS))


class Tables:
    """Each table of a report once: the ``main`` ones, the ``error_rates``, and each group's ``others``."""

    def __init__(self, result: Result, words: Callable[[str], str], main: Sequence[Grid]) -> None:
        self._result = result
        self._words = words
        self._brief = brief_of(result)
        self._style = Style.of(result, MOST_ROWS)
        self._names = {name for group in result.results for name in group.estimates}
        self.main = [self._worded(table) for table in main]
        own = [[self._worded(table) for table in self._of_group(group)] for group in result.results]
        rates = [table for tables in own for table in tables if table.name == self._brief.error_rates]
        self.error_rates = rates[:1] if all(table == rates[0] for table in rates) else []
        earlier = [table.rows for table in (*self.main, *self.error_rates)]
        self.others = [[table for table in tables if table.rows not in earlier] for tables in own]
        listed = [list(checks(group, result.settings.get("method"))) for group in result.results]
        self.checks = [checks_grid(own) for own in listed]
        verdicts = [check.passed for own in listed for check in own if check.passed is not None]
        self.verdict = _verdict(verdicts, bool(result.warnings))

    def _of_group(self, group: GroupResult) -> Iterator[Grid]:
        if ANSWER not in group.tables:
            shares = {name: own for name, own in group.estimates.items() if self._style.is_share(name)}
            others = {name: own for name, own in group.estimates.items() if name not in shares}
            titled = {"Estimated shares": shares, "Other estimates" if shares else "All estimates": others}
            for title, estimates in titled.items():
                if estimates:
                    yield estimates_grid(title, estimates, self._result.meanings, self._style)
        said = [*group.summary, self._result.methods]
        for name, table in group.tables.items():
            if table.shown or any(f'table "{name}"' in sentence for sentence in said):
                yield grids.grid(table.title, table.frame, self._style, name)
        if group.participants and "participants" not in group.tables:
            yield self._people(group)

    def _people(self, group: GroupResult) -> Grid:
        """Without numbered estimates, since every threshold of every person would not fit a page."""
        people = group.participants
        names = dict.fromkeys(name for own in people.values() for name in own if not name[-1:].isdigit())
        shown = list(people.values())[:MOST_ROWS]
        columns = [[str(person) for person in list(people)[:MOST_ROWS]]]
        for name in names:
            own = grids.grid("", side_by_side({name: [own.get(name) for own in shown]}), self._style)
            columns.append(["\n".join(row) for row in own.rows])
        rows = [list(row) for row in zip(*columns, strict=True)]
        has_intervals = any("\n" in text for row in rows for text in row[1:])
        title = "Each participant's estimates" + (", above their intervals" if has_intervals else "")
        header = ["participant", *map(label, names)]
        return Grid(
            title, header, [False] + [True] * len(names), rows, "participants", len(people) - len(rows)
        )

    def _cell(self, column: str, text: str) -> str:
        if column in _WORDED_COLUMNS:
            return self._words(text)
        first, comma, rest = text.partition(",")
        return self._words(first) + comma + rest if first in self._names else text

    def _worded(self, table: Grid) -> Grid:
        rows = [list(map(self._cell, table.header, row)) for row in table.rows]
        header = [self._words(name) if name == "d_a" else name for name in table.header]
        note = self._brief.notes.get(table.name, "")
        return table._replace(title=self._words(table.title), header=header, rows=rows, note=note)


def _verdict(passed: Sequence[bool], has_warnings: bool) -> str:
    """The state of the checks and the warnings together, so that neither is read without the other."""
    failures = len(passed) - sum(passed)
    warnings = "The analysis raised warnings, which stand beside the answer."
    if failures:
        failed = f"Of {len(passed)} checks, {failures} failed." if len(passed) > 1 else "The check failed."
        return f"{failed} {warnings}" if has_warnings else f"{failed} What that means is said beside it."
    if has_warnings:
        return warnings
    return (
        "Every check passed, and the analysis raised no warning."
        if passed
        else "The analysis raised no warning."
    )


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
