"""A result in a terminal and in a notebook: one screen that leads with the answer, or all of it."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from sdtlab.results.alignment import WIDTH, aligned
from sdtlab.results.briefs import ANSWER
from sdtlab.results.checks import checks
from sdtlab.results.first_screen import MOST_ROWS, first_screen
from sdtlab.results.grids import Grid, Style, checks_grid, estimates_grid, grid
from sdtlab.results.records import SIMULATED, GroupResult, ResultData, Source
from sdtlab.results.wording import cell, one_line
from sdtlab.spelling import shows_flags, spelt

MOST_LISTED = 12
_MOST_TOTALS = 21  # a longer scale is summed on the first screen
Block = tuple[str, Any]  # a heading, a gap, some text, an item of a list or a table
_GAP: Block = ("gap", "")


def as_text(result: ResultData, *, warnings: bool = True, details: bool = False) -> str:
    """The result's first screen as plain text or, with ``details``, all of it."""
    return _plain((_details if details else _screen)(result, warnings))


def reading_as_text(title: str, source: Source) -> str:
    """The record of a reading as plain text, with every value in a table."""
    blocks: list[Block] = [("heading", title), ("text", rows_used(source))]
    blocks += _assumed([source], spelt)
    blocks += [("text", f"Warning: {spelt(warning)}") for warning in source.warnings]
    blocks += [("text", spelt(note)) for note in source.notes]
    if source.classes:
        classes = pd.DataFrame(list(source.classes))[["column", "value", "meaning", "responses"]]
        table = grid("How each value is counted", classes.rename(columns={"meaning": "read as"}), Style())
        blocks.append(("table", table))
    return _plain(blocks)


def as_html(result: ResultData) -> str:
    """The first screen as a fragment of HTML."""
    tags = {"heading": "h4", "text": "p", "item": "p"}
    parts = []
    for kind, content in _screen(result, True):
        if kind in tags:
            parts.append(f"<{tags[kind]}>{html.escape(content)}</{tags[kind]}>")
        elif kind == "table":
            frame = pd.DataFrame(content.rows, columns=content.header)
            parts.append(f"<h5>{html.escape(content.title)}</h5>{frame.to_html(index=False, border=0)}")
    # These classes stop a notebook from setting $x$ as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def rows_used(source: Source) -> str:
    """One sentence on how much of a file was analysed."""
    left_out = "; ".join(f"{reason} ({rows:,})" for reason, rows in source.left_out.items())
    used = f"{source.name}: {source.rows_used:,} of {source.rows_read:,} rows used."
    return f"{used} Left out: {left_out}." if left_out else used


def _screen(result: ResultData, warnings: bool) -> Iterator[Block]:
    screen = first_screen(result, result.spelt)
    yield "heading", result.title
    if screen.simulated:
        yield "text", screen.simulated
    yield from (("text", sentence) for sentence in screen.answer)
    yield _GAP
    yield from (("item", sentence) for sentence in screen.further)
    yield from (("item", f"Assumed: {assumption}") for assumption in screen.assumed)
    yield from (("item", f"Failed check: {failure}") for failure in screen.failed_checks)
    yield from (("item", f"Warning: {warning}") for warning in screen.warnings if warnings)
    if result.caution:
        yield "item", result.caution
    for table in screen.tables:
        yield from _table(table)
    yield _GAP
    yield from _sources_in_brief(result)
    each = "each group in full" if len(result.results) > 1 else "every table and check"
    if shows_flags():
        yield "text", f"For {each}, add --details. For a page with figures, add --report FILE.html."
    else:
        yield "text", f'For {each}, print(result.details()). For figures, sdtlab.report(result, "r.html").'


def _sources_in_brief(result: ResultData) -> Iterator[Block]:
    """The totals and the notes are here because they are what shows a file to have been misread."""
    totals = result.results[0].totals if len(result.results) == 1 else {}
    totals = {
        name: sum(own) if isinstance(own, list) and len(own) > _MOST_TOTALS else own
        for name, own in totals.items()
    }
    for source in result.sources[:MOST_LISTED]:
        notes = [f"Totals: {_listed(totals)}."] if totals else []
        notes += [note for note in source.notes if note != SIMULATED]
        yield (
            "text",
            result.spelt(
                " ".join([f"Data from {rows_used(source)}", *(notes if len(result.sources) == 1 else [])])
            ),
        )
    yield from _more_sources(result)


def _more_sources(result: ResultData) -> Iterator[Block]:
    if len(result.sources) > MOST_LISTED:
        yield "text", f"... and {len(result.sources) - MOST_LISTED:,} more files, which the report lists."


def _assumed(sources: Sequence[Source], spell: Callable[[str], str]) -> list[Block]:
    assumed = dict.fromkeys(own for source in sources for own in source.assumed)
    return [("text", f"Assumed: {spell(own)}") for own in assumed]


def _details(result: ResultData, warnings: bool) -> Iterator[Block]:
    yield "heading", result.title
    yield from (("text", result.spelt(sentence)) for sentence in result.overview)
    for group in result.results:
        if group.group:
            yield "heading", group.label
        yield from (("item", result.spelt(sentence)) for sentence in group.summary)
        yield from (("item", f"Warning: {result.spelt(warning)}") for warning in group.warnings if warnings)
        yield from _group_tables(result, group)
    if result.caution or result.assumptions:
        yield "heading", "Assumptions"
        yield from (("item", result.spelt(own)) for own in [result.caution, *result.assumptions] if own)
    if result.sources:
        yield "heading", "What was read"
    yield from _assumed(result.sources, result.spelt)
    for source in result.sources[:MOST_LISTED]:
        yield from (("text", f"Warning: {result.spelt(warning)}") for warning in source.warnings if warnings)
        yield from (("text", result.spelt(text)) for text in _source(source, len(result.sources) == 1))
    yield from _more_sources(result)
    yield _GAP
    how = "--table NAME --export FILE.csv" if shows_flags() else "result.table(NAME)"
    yield "text", f"{how} gives any of these tables: {', '.join(result.table_names)}."


def _group_tables(result: ResultData, group: GroupResult) -> Iterator[Block]:
    style = Style.of(result)._replace(in_percent=False, headings={})
    if group.estimates and ANSWER not in group.tables:
        yield "table", estimates_grid("Estimates", group.estimates, result.meanings, style, raw=True)
    for name, table in group.tables.items():
        if table.shown:
            yield from _table(grid(table.title, table.frame, style._replace(most_rows=10 * MOST_ROWS), name))
    if listed := list(checks(group, result.settings.get("method"))):
        yield "table", checks_grid(listed)
    if group.totals:
        yield _GAP
        yield "text", f"Totals: {_listed(group.totals)}"


def _table(table: Grid) -> Iterator[Block]:
    yield "table", table
    if table.omitted:
        name = table.name
        how = f"--table {name} --export FILE.csv" if shows_flags() else f'result.table("{name}")'
        yield "text", f'... and {table.omitted:,} more rows in the table "{name}". For all, use {how}.'


def _source(source: Source, in_full: bool) -> Iterator[str]:
    yield rows_used(source)
    if not in_full:
        return
    by_column: dict[str, list[str]] = {}
    for entry in source.classes:
        value, meaning, responses = (cell(entry.get(key)) for key in ("value", "meaning", "responses"))
        classed = value if value == meaning else f"{value} as {meaning}"
        by_column.setdefault(cell(entry.get("column")), []).append(f"{classed} ({responses})")
    for column, values in by_column.items():
        more = f"; and {len(values) - MOST_LISTED:,} more" if len(values) > MOST_LISTED else ""
        yield f"{column}: {'; '.join(values[:MOST_LISTED])}{more}"
    yield from source.notes


def _listed(values: Mapping[str, Any]) -> str:
    parts = {name: f"({cell(v)})" if isinstance(v, dict) else cell(v) for name, v in values.items()}
    return "; ".join(f"{name} {text}" for name, text in parts.items())


def _plain(blocks: Iterable[Block]) -> str:
    styles: dict[str, Callable[[Any], str]] = {
        "heading": lambda text: f"\n{_filled(text)}\n{'-' * min(len(text), WIDTH)}",
        "gap": str,
        "text": _filled,
        "item": lambda text: _filled(text, "- "),
        "table": lambda table: f"\n{_filled(table.title)}\n{aligned(table)}",
    }
    return re.sub("\n{3,}", "\n\n", "\n".join(styles[kind](content) for kind, content in blocks)).strip()


def _filled(text: str, mark: str = "") -> str:
    indents: dict[str, Any] = {"initial_indent": mark, "subsequent_indent": " " * len(mark)}
    return textwrap.fill(one_line(text), WIDTH, break_on_hyphens=False, **indents)
