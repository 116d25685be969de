"""A document as Word, laid out as APA 7 asks: double-spaced text, and tables with three rules."""

import io
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import docx
import numpy as np
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

from sdtlab.results.document import ITALIC, Block, Heading, numbered, plain
from sdtlab.results.grids import Grid

_FONT = "Times New Roman"
_RAISED_OR_LOWERED = re.compile("([²]+|[₀-₉ₐ]+)")
_NOT_IN_XML = re.compile("[\x00\x01\x03-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_CELL_MARGINS = 0.17  # inches
_UPRIGHT_WIDTH = 7.5  # inches of table that can be wrapped onto an upright page
_MOST_LETTERS = 40  # a longer cell takes several lines


def as_word(blocks: Iterable[Block]) -> bytes:
    """The bytes of a .docx file. A wide table gets a page that is turned sideways."""
    document = _blank()
    is_reference = False
    for block, name in numbered(blocks):
        if isinstance(block, Grid):
            _add_table(document, block, name)
        elif isinstance(block, Heading):
            _write(document.add_heading(), block.text)
            is_reference = block.text == "References"
        else:
            _write(document.add_paragraph(style="Reference" if is_reference else "Body Text"), block)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _blank() -> Any:
    document: Any = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    for name, points, spacing, indent in [
        ("Normal", 12, 2, 0),
        ("Body Text", 12, 2, 0.5),
        ("Reference", 12, 2, -0.5),
        ("Heading 1", 12, 2, 0),
        ("Table Text", 10, 1, 0),
        ("Table Note", 10, 1, 0),
    ]:
        style = document.styles[name] if name in document.styles else document.styles.add_style(name, 1)
        style.element.get_or_add_rPr().clear()  # the template's own fonts would come first
        style.font.name = _FONT
        style.font.size = Pt(points)
        style.font.color.rgb = RGBColor(0, 0, 0)
        layout = style.paragraph_format
        layout.line_spacing = spacing
        layout.space_before = layout.space_after = Pt(0 if spacing == 2 else 3)
        layout.first_line_indent = Inches(indent)
        layout.left_indent = Inches(max(0, -indent))
    heading = document.styles["Heading 1"]
    heading.font.bold = True
    heading.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    heading.paragraph_format.space_before = Pt(12)
    return document


def _turn_page(document: Any, sideways: bool) -> None:
    page = document.sections[-1]
    if sideways != (page.page_width > page.page_height):
        page = document.add_section() if document.paragraphs else page
        page.orientation = WD_ORIENT.LANDSCAPE if sideways else WD_ORIENT.PORTRAIT
        page.page_width, page.page_height = page.page_height, page.page_width


def _text_width(document: Any) -> float:
    return float(document.sections[-1].page_width.inches - 2)


def _write(paragraph: Any, text: str, *, bold: bool | None = None) -> None:
    for place, part in enumerate(_NOT_IN_XML.sub("", text).split(ITALIC)):
        for piece in filter(None, _RAISED_OR_LOWERED.split(part)):
            is_small = bool(_RAISED_OR_LOWERED.fullmatch(piece))
            run = paragraph.add_run(unicodedata.normalize("NFKC", piece) if is_small else piece)
            if place % 2:
                run.italic = True
            if bold:
                run.bold = True
            if is_small:
                setattr(run.font, "superscript" if piece[0] == "²" else "subscript", True)


def _inches(text: str) -> float:
    """About how wide a cell must be for this text in 10-point type."""
    letters = plain(text)[:_MOST_LETTERS]
    ems = (
        0.33 if own in " \xa0.,:[]()iltf" else 1 if own > "\u2e80" else 0.7 if own.isupper() else 0.53
        for own in letters
    )
    return _CELL_MARGINS + sum(ems) * 10 / 72


def _widths(grid: Grid) -> np.ndarray:
    """For each column, the inches that its longest word needs, and those at which only its heading wraps."""
    widths = []
    for head, *column in zip(grid.header, *grid.rows, strict=True):
        least = max(_inches(word) for text in {head, *column} for word in text.split(" "))
        widths.append((least, max([least, *map(_inches, set(column))])))
    return np.transpose(widths)


def _fitted(least: np.ndarray, wanted: np.ndarray, room: float) -> np.ndarray:
    """Widths that fill the page. Words are broken only if there is no other way."""
    if least.sum() < room < wanted.sum():
        return least + (wanted - least) * (room - least.sum()) / (wanted - least).sum()  # type: ignore[no-any-return]
    widths = wanted if wanted.sum() <= room else least
    return widths * room / widths.sum()  # type: ignore[no-any-return]


def _add_table(document: Any, grid: Grid, name: str) -> None:
    least, wanted = _widths(grid)
    _turn_page(document, wanted.sum() > _UPRIGHT_WIDTH)
    number, title = document.add_paragraph(), document.add_paragraph()
    _write(number, name, bold=True)
    _write(title, ITALIC + plain(grid.title))
    number.paragraph_format.space_before = Pt(18)
    number.paragraph_format.keep_with_next = title.paragraph_format.keep_with_next = True
    table = document.add_table(0, len(grid.header))
    table.autofit = False
    for column, width in zip(table.columns, _fitted(least, wanted, _text_width(document)), strict=True):
        column.width = Inches(width)
    style = document.styles["Table Text"].style_id
    last = len(grid.rows)
    for place, texts in enumerate([grid.header, *grid.rows]):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        if place == 0:  # it is repeated on each page
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
        for cell, text, is_numeric in zip(row.cells, texts, grid.numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by its name, the style would be sought anew for every cell
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_numeric else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.keep_with_next = last < 25 if place < last else bool(grid.note)
            _write(paragraph, text)
            if place in (0, last):
                _rule(cell, ("top", "bottom") if place == 0 else ("bottom",))
    if grid.note:
        note = document.add_paragraph(style="Table Note")
        note.paragraph_format.keep_together = True
        _write(note, f"{ITALIC}Note.{ITALIC} {grid.note}")


def _rule(cell: Any, sides: Iterable[str]) -> None:
    lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))
