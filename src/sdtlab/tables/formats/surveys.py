"""What calamine does not report of a sheet: its extent, percent cells, formulas, and ODS's merged cells.

calamine holds every cell up to the last one in memory, so the extent must be known before it starts.
"""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import numpy as np

from sdtlab.errors import InputError
from sdtlab.tables import limits
from sdtlab.tables.numerals import written

UNCALCULATED = "#UNCALCULATED!"
_SURVEYED_CELLS = 30_000
_LITERAL = re.compile(r'"[^"]*"|\\.')  # a percent sign in quotation marks does not scale the number
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Survey:
    """Cells as (row, column) from 0. Below the ``rows`` surveyed, a column keeps its last format."""

    rows: int = 0
    percents: list[tuple[int, int]] = field(default_factory=list)
    ends_in_percent: dict[int, bool] = field(default_factory=dict)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)

    def applied_to(self, cells: np.ndarray) -> np.ndarray:
        """The cells with 0.9 as 90% where the sheet shows it so, and formulas without a value marked."""
        if self.uncalculated:
            lacking = np.maximum(np.max(self.uncalculated, axis=0) + 1 - cells.shape, 0)
            cells = np.pad(cells, [(0, lacking[0]), (0, lacking[1])], constant_values="")
            cells[tuple(np.transpose(self.uncalculated))] = UNCALCULATED
        columns = [place for place, is_percent in self.ends_in_percent.items() if is_percent]
        for row, place in [*self.percents, *((r, p) for p in columns for r in range(self.rows, len(cells)))]:
            if row < len(cells) and place < cells.shape[1] and type(cells[row, place]) in (int, float):
                cells[row, place] = f"{written(round(100 * cells[row, place], 10))}%"
        return cells


def survey(data: bytes, name: str, title: str | None, is_ods: bool) -> Survey:
    """Look over a sheet, or without a title over each of an ODS file, and refuse one that is too large."""
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of each feature that it passes over
            return (_of_ods if is_ods else _of_xlsx)(data, name, title)
    except InputError:
        raise
    except Exception as error:  # on a damaged file, the parsers let errors of every kind through
        raise ValueError(str(error)) from error


def _of_ods(data: bytes, name: str, title: str | None) -> Survey:
    """ODS writes a run of like cells or rows once, with their number."""
    surveyed = Survey()
    width = 0
    is_wanted = False
    for event, element in _ods_elements(data):
        if event == "start" and element.tag == f"{_TABLE}table":
            is_wanted = title in (None, element.get(f"{_TABLE}name"))
            if is_wanted:
                surveyed = Survey()
                width = 0
        if event == "start" or element.tag != f"{_TABLE}table-row" or not is_wanted:
            continue
        rows = range(surveyed.rows, surveyed.rows + _number(element, "rows-repeated"))
        surveyed.rows = rows.stop
        places = range(0)
        for cell in element:
            places = range(places.stop, places.stop + _number(cell, "columns-repeated"))
            if cell.get(_VALUE_TYPE) is None:
                continue
            width = max(width, places.stop)
            limits.check_extent(name, rows.stop, width)
            if cell.get(_VALUE_TYPE) == "percentage":
                surveyed.percents += itertools.product(rows, places)
            spans = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
            if spans != (1, 1):
                last = (rows.start + spans[0] - 1, places.start + spans[1] - 1)
                surveyed.merged.append(((rows.start, places.start), last))
        element.clear()
    return surveyed


def _ods_elements(data: bytes) -> Iterator[tuple[str, Any]]:
    with zipfile.ZipFile(io.BytesIO(data)).open("content.xml") as content:
        yield from ElementTree.iterparse(content, ("start", "end"))


def _number(element: ElementTree.Element, of_what: str) -> int:
    return int(element.get(f"{_TABLE}number-{of_what}", 1))


def _of_xlsx(data: bytes, name: str, title: str | None) -> Survey:
    """openpyxl is ten times slower than calamine, so it reads only the first rows of a long sheet."""
    sheet = _open(data, title, values=True)
    declared = (sheet.max_row or np.inf) * (sheet.max_column or np.inf)
    sheet.reset_dimensions()
    surveyed = Survey()
    valueless = []
    n_cells = width = 0
    for surveyed.rows, row in enumerate(sheet.iter_rows(), 1):
        for place, cell in enumerate(row):
            if cell.value is None:
                if hasattr(cell, "row") and cell.data_type == "n":  # formatted, or a formula without a value
                    valueless.append((surveyed.rows - 1, place))
                continue
            n_cells += 1
            width = max(width, place + 1)
            limits.check_extent(name, surveyed.rows, width)
            if cell.data_type == "n":
                surveyed.ends_in_percent[place] = "%" in _LITERAL.sub("", cell.number_format)
                if surveyed.ends_in_percent[place]:
                    surveyed.percents.append((surveyed.rows - 1, place))
        if n_cells > _SURVEYED_CELLS and declared <= limits.MAX_SHEET_CELLS:
            break
    if valueless:
        sheet = _open(data, title, values=False)
        sheet.reset_dimensions()
        rows = sheet.iter_rows(max_row=valueless[-1][0] + 1, max_col=max(place for _, place in valueless) + 1)
        formulas = {(cell.row - 1, cell.column - 1) for row in rows for cell in row if cell.data_type == "f"}
        surveyed.uncalculated = sorted(formulas.intersection(valueless))
        for row_index, place in surveyed.uncalculated:
            limits.check_extent(name, row_index + 1, max(width, place + 1))
    return surveyed


def _open(data: bytes, title: str | None, values: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)[title]
