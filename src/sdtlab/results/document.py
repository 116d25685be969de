"""Headings, paragraphs and tables, from which plain text, Markdown and Word are all written."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from sdtlab.results.alignment import padded, width_of
from sdtlab.results.grids import Grid
from sdtlab.results.wording import cells

ITALIC = "\x02"  # begins and ends italics. No label holds it, since ``one_line`` removes control codes


class Heading(NamedTuple):
    text: str


Block = Heading | Grid | str


def printed(title: str, frame: pd.DataFrame) -> Grid:
    """A table with all its columns, rounded as it is printed."""
    text = cells(frame)
    return Grid(
        title, list(text.columns), [dtype.kind in "fiu" for dtype in frame.dtypes], text.to_numpy().tolist()
    )


def italic(text: str) -> str:
    return f"{ITALIC}{text}{ITALIC}"


def plain(text: str) -> str:
    return text.replace(ITALIC, "")


def numbered(blocks: Iterable[Block]) -> Iterator[tuple[Block, str]]:
    """Each block, with the name that it has if it is a table."""
    tables = 0
    for block in blocks:
        tables += isinstance(block, Grid)
        yield block, f"Table {tables}"


def as_text(blocks: Iterable[Block]) -> str:
    """Plain text. A paragraph is one line, so that it can be pasted."""
    parts = []
    for block, name in numbered(blocks):
        if isinstance(block, Grid):
            note = [f"Note. {block.note}"] if block.note else []
            parts.append("\n".join([name, block.title, *_ruled(block), *note]))
        else:
            parts.append(block.text if isinstance(block, Heading) else block)
    return plain("\n\n".join(parts)) + "\n"


def _ruled(grid: Grid) -> list[str]:
    rows = [[plain(text) for text in row] for row in (grid.header, *grid.rows)]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(padded, row, widths, grid.numeric)).rstrip() for row in rows]
    rule = "─" * (sum(widths) + 2 * len(widths) - 2)
    return [rule, lines[0], rule, *lines[1:], rule]


def as_markdown(blocks: Iterable[Block]) -> str:
    """Markdown, in which a label is never markup."""
    parts = []
    for block, name in numbered(blocks):
        if isinstance(block, Grid):
            parts += [f"**{name}**", _escaped(italic(plain(block.title))), pipe_table(block).rstrip()]
            parts += [f"*Note.* {_escaped(block.note)}"] if block.note else []
        else:
            parts.append(f"## {_escaped(block.text)}" if isinstance(block, Heading) else _escaped(block))
    return "\n\n".join(parts) + "\n"


def pipe_table(grid: Grid) -> str:
    """A table in Markdown."""
    head, *rows = [[_escaped(text) for text in row] for row in (grid.header, *grid.rows)]
    rule = ["---:" if numeric else ":---" for numeric in grid.numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~&])", r"\\\1", text).replace(ITALIC, "*")
