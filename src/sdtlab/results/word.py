"""A document as Word, laid out as APA 7 asks: double-spaced text, and tables with three rules."""

import io
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

from sdtlab.results.document import ITALIC, Block, Grid, Heading, numbered, plain

_FONT = "Times New Roman"
_RAISED_OR_LOWERED = re.compile("([²]+|[₀-₉ₐ]+)")
_NOT_IN_XML = re.compile("[\x00\x01\x03-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LETTERS_IN_AN_INCH = 16  # of a table, in 10-point type
_CELL_MARGINS = 3  # in letters
_UPRIGHT_WIDTH = 7.5  # inches of table that can be squeezed onto an upright page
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


def _widths(grid: Grid) -> list[float]:
    """The inches that each column would like. A heading can break between its words."""
    letters = [
        max(
            *map(len, plain(head).split() or [""]),
            *(min(len(plain(own)), _MOST_LETTERS) for own in column),
            1,
        )
        for head, *column in zip(grid.header, *grid.rows, strict=True)
    ]
    return [(count + _CELL_MARGINS) / _LETTERS_IN_AN_INCH for count in letters]


def _add_table(document: Any, grid: Grid, name: str) -> None:
    widths = _widths(grid)
    _turn_page(document, sum(widths) > _UPRIGHT_WIDTH)
    number, title = document.add_paragraph(), document.add_paragraph()
    _write(number, name, bold=True)
    _write(title, ITALIC + plain(grid.title))
    number.paragraph_format.space_before = Pt(18)
    number.paragraph_format.keep_with_next = title.paragraph_format.keep_with_next = True
    table = document.add_table(0, len(grid.header))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(width * _text_width(document) / sum(widths))
    style = document.styles["Table Text"].style_id
    last = len(grid.rows)
    for place, texts in enumerate([grid.header, *grid.rows]):
        row = table.add_row()
        if place == 0:  # it is repeated on each page
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
        for cell, text, is_numeric in zip(row.cells, texts, grid.numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by its name, the style would be sought anew for every cell
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_numeric else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.keep_with_next = last < 25 and (place < last or bool(grid.note))
            _write(paragraph, text)
            if place in (0, last):
                _rule(cell, ("top", "bottom") if place == 0 else ("bottom",))
    if grid.note:
        _write(document.add_paragraph(style="Table Note"), f"{ITALIC}Note.{ITALIC} {grid.note}")


def _rule(cell: Any, sides: Iterable[str]) -> None:
    lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))
