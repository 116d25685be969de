"""A table laid out in the columns of a terminal."""

import unicodedata
from itertools import zip_longest

from sdtlab.results.grids import Grid

WIDTH = 100
_NARROWEST_TEXT = 10  # to which a column of words is wrapped


def aligned(table: Grid) -> str:
    """The heading and the rows, without the title."""
    widths = _widths(table)
    lines = []
    for row in [table.header, *table.rows]:
        wrapped = [_wrapped(text, width) for text, width in zip(row, widths, strict=True)]
        height = max(map(len, wrapped), default=0)
        if row is table.header:  # a heading stands on its column
            wrapped = [[""] * (height - len(own)) + own for own in wrapped]
        for parts in zip_longest(*wrapped, fillvalue=""):
            pads = zip(parts, widths, table.numeric, strict=True)
            lines.append("".join(f"  {padded(*own)}" for own in pads))
    return "\n".join(line.rstrip() for line in lines)


def width_of(text: str) -> int:
    """In a terminal, an East Asian character takes two places and a combining mark none."""
    wide = sum(unicodedata.east_asian_width(own) in "WF" for own in text)
    return len(text) + wide - sum(unicodedata.category(own) == "Mn" for own in text)


def _wrapped(text: str, width: int) -> list[str]:
    if width_of(text) <= width:
        return [text]
    lines = [""]
    for word in text.split():
        if lines[-1] and width_of(f"{lines[-1]} {word}") > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines


def padded(text: str, width: int, to_the_right: bool) -> str:
    """With spaces on one side, to fill a column."""
    gap = " " * (width - width_of(text))
    return gap + text if to_the_right else text + gap


def _widths(table: Grid) -> list[int]:
    """Each column's width. To fit the screen, the widest headings and words are wrapped, but no number."""
    widths, least = [], []
    for place, name in enumerate(table.header):
        texts = [row[place] for row in table.rows]
        longest = max(map(width_of, texts), default=1)
        words = name.split() + ([] if table.numeric[place] else " ".join(texts).split())
        widths.append(max(longest, width_of(name), 1))
        floor = longest if table.numeric[place] else min(longest, _NARROWEST_TEXT)
        least.append(max(floor, *map(width_of, words), 1))
    for _ in range(sum(widths) + 2 * len(widths) - WIDTH):
        slack = [width - floor for width, floor in zip(widths, least, strict=True)]
        if max(slack) > 0:
            widths[slack.index(max(slack))] -= 1
    return widths
