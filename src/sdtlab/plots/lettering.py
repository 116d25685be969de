"""The text of a drawn figure: the user's own names, factors in legends, line breaks, and fonts."""

import contextlib
import functools
import os
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from sdtlab.results import Result
from sdtlab.results.conditions import Renaming, factors

PLACES = ("xlabel", "ylabel", "title")  # labels that name a place, and not the text in it
_LINE = 30  # of a legend's entry or a tick's label, in Latin letters
_TITLE_LINE = 48
_WIDE_PANEL = 4  # inches, beside which a row's label can be as long as a title
_LEFT_TO_RIGHT = "\u200e"


def name_factors(ax: Axes, result: Result) -> None:
    """Head a legend of conditions with the columns that they come from."""
    legend = ax.get_legend()
    if legend is None or legend.get_title().get_text():
        return
    entries = [text.get_text() for text in legend.get_texts()]
    places = {}
    for name, levels in factors(result).items():
        starts = [f", {entry}, ".find(f", {level}, ") for entry in entries for level in levels]
        if len(found := [start for start in starts if start >= 0]) > 1:
            places[name] = sum(found) / len(found)
    if places:
        legend.set_title(", ".join(sorted(places, key=places.__getitem__)))
        legend.set_alignment("left")


def add_heading(ax: Axes, heading: str) -> None:
    """A line above any title."""
    ax.set_title("\n".join(filter(None, [heading, *(title.get_text() for title in titles(ax))])))


def letter(panels: Sequence[Axes], renamed: Renaming) -> set[str]:
    """Give the panels their final text. Returns the characters that no font has."""
    placed = {place: renamed(place) for place in PLACES if place in renamed.labels}
    for ax in panels:
        _reword(ax, renamed)
        ax.set(**{place: text for place, text in placed.items() if place != "title"})
    if "title" in placed:
        add_heading(panels[0], placed["title"])
    return {character for ax in panels for character in _finish(ax)}


def _reword(ax: Axes, renamed: Renaming) -> None:
    """Put in the user's names, and break long lines. Nothing is cut short."""
    for axis in ax.xaxis, ax.yaxis:
        axis.set_label_text(wrapped(renamed(axis.get_label_text()), _TITLE_LINE))
        if has_named_ticks(axis):
            has_room = axis is ax.yaxis and ax.bbox.width > _WIDE_PANEL * ax.figure.dpi
            most = _TITLE_LINE if has_room else _LINE
            axis.set_ticklabels([wrapped(renamed(label.get_text()), most) for label in axis.get_ticklabels()])
    for title in titles(ax):
        title.set_text(wrapped(renamed(title.get_text()), _TITLE_LINE))
    legend = ax.get_legend()
    for text in [legend.get_title(), *legend.get_texts()] if legend else []:
        text.set_text(wrapped(renamed(text.get_text())))


def titles(ax: Axes) -> list[Text]:
    """A panel's titles: on the left, in the centre and on the right."""
    return [text for text in ax.get_children() if isinstance(text, Text) and text not in ax.texts]


def has_named_ticks(axis: Axis) -> bool:
    """Whether an axis lists labels, in place of a scale of numbers."""
    formatter = axis.get_major_formatter()
    return isinstance(axis.get_major_locator(), ticker.FixedLocator) and isinstance(
        formatter, ticker.FuncFormatter | ticker.FixedFormatter
    )


def width(text: str) -> int:
    """About the length in Latin letters. Cyrillic is a little wider, and Chinese twice as wide."""
    widths = (
        2 if unicodedata.east_asian_width(own) in "WF" else 1.25 if "\u0400" <= own < "\u0530" else 1
        for own in text
        if unicodedata.category(own) != "Mn"
    )
    return round(sum(widths))


def wrapped(text: str, most: int = _LINE) -> str:
    """Text on as many lines as it needs."""
    lines = "\n".join(
        textwrap.fill(line, most * len(line) // width(line)) if width(line) > most else line
        for line in text.split("\n")
    )
    if "−" not in text or not {"R", "AL"} & set(map(unicodedata.bidirectional, text)):
        return lines
    # Among Arabic or Hebrew words, a − b would be shown as b − a.
    return re.sub("^|(?<=−)", _LEFT_TO_RIGHT, lines, flags=re.MULTILINE)


def _finish(ax: Axes) -> set[str]:
    """Make every text plain, in fonts that have its characters. Returns those that no font has.

    Ticks are made late and from the settings then in force, so they are made now.
    """
    for axis in ax.xaxis, ax.yaxis:
        if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            axis.set_major_formatter("{x:,g}")
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
            axis.set_minor_formatter(ticker.LogFormatter())
        axis.get_ticklabels()
    missing: set[str] = set()
    for text in ax.findobj(Text):
        if text.get_text():  # on the caller's Axes, titles and labels were made under other settings
            text.set(parse_math=False, usetex=False)
            missing |= set() if text.get_text().isascii() else _add_fonts(text)
    return missing


def _add_fonts(text: Text) -> set[str]:
    own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    needed = _lacking(own, (c for c in text.get_text() if unicodedata.category(c)[0] not in "CZ"))
    if not needed:
        return set()
    families, missing = _fonts_for(needed)
    text.set_fontfamily([*text.get_fontfamily(), *families])
    return set(missing)


def has_postscript_font(figure: Figure) -> bool:
    """Whether any text falls back on a font that a PDF cannot embed as TrueType."""
    families = {name for text in figure.findobj(Text) for name in text.get_fontfamily()[1:]}
    paths = [path for name, path in _installed() if name in families] if families else []
    return any(FT2Font(path).get_sfnt_table("maxp")["version"][0] == 0 for path in paths)  # type: ignore[index]


def _lacking(font: FT2Font, characters: Iterable[str]) -> frozenset[str]:
    return frozenset(own for own in characters if not font.get_char_index(ord(own)))


@functools.cache
def _fonts_for(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Installed families that have these characters, and the characters that are still lacking."""
    families = []
    for name, path in _installed():
        lacking = _lacking(FT2Font(path), characters)
        if lacking != characters:
            families.append(name)
        if not (characters := lacking):
            break
    return families, characters


@functools.cache
def _installed() -> list[tuple[str, str]]:
    """Each family's name and file: matplotlib's own first, and then those without serifs.

    matplotlib lists the fonts once, so any that were installed since then are added here.
    """
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # such as a bitmap font
            manager.addfont(path)
    usable = {
        font.name: font.fname
        for font in manager.ttflist
        if font.style == "normal" and font.weight in (400, "normal") and os.path.exists(font.fname)
        if not font.name.replace(" ", "").lstrip(".").startswith("LastResort")  # it has a box for everything
    }
    return sorted(usable.items(), key=lambda own: (own[0] != "DejaVu Sans", "Sans" not in own[0], own[0]))
