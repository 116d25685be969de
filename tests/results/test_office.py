"""Tables as Excel and as Word."""

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import sdtlab
from sdtlab.results import Estimate, GroupResult, Table

LABELS = ["=1+1", "#N/A", "007", "@x", "条件 <b>&"]


def result(rows=1):
    frame = pd.DataFrame({"label": LABELS, "value": [1 / 3, np.nan, np.inf, -2, 0], "count": range(5)})
    tables = {
        "own": Table("Own", frame),
        "curve": Table("Curve", pd.DataFrame({"x": range(rows)}), shown=False),
    }
    group = GroupResult({"=site": "a"}, estimates={"mu": Estimate(1.5, 1, 2)}, tables=tables)
    return sdtlab.Result("lineups fit", "A fit", [group])


def test_a_workbook_has_every_table_with_numbers_as_numbers_and_text_as_text(tmp_path):
    result().export(tmp_path / "all.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "all.xlsx")
    assert book.sheet_names == ["estimates", "own", "curve"]
    head, *rows = book.get_sheet_by_name("own").to_python()
    assert head == ["=site", "label", "value", "count"]
    assert [row[1] for row in rows] == LABELS
    assert [row[2] for row in rows] == [1 / 3, "", "∞", -2, 0]
    kinds = {cell.data_type for row in openpyxl.load_workbook(tmp_path / "all.xlsx")["own"] for cell in row}
    assert kinds == {"s", "n"}
    result().export(tmp_path / "one.xlsx", "own")
    assert CalamineWorkbook.from_path(tmp_path / "one.xlsx").sheet_names == ["own"]


def test_a_document_has_the_printed_tables(run, tmp_path):
    result().save(tmp_path / "r.json")
    assert run("report", tmp_path / "r.json", "--export", tmp_path / "t.docx").code == 0
    document = docx.Document(tmp_path / "t.docx")
    assert [own.text for own in document.paragraphs] == ["Table 1", "Estimates", "Table 2", "Own"]
    assert [cell.text for cell in document.tables[1].columns[1].cells] == ["label", *LABELS]
    assert document.tables[1].cell(1, 2).text == "0.333"


def test_a_table_too_long_for_its_format_is_refused(tmp_path):
    with pytest.raises(sdtlab.InputError, match=r"6,000 rows.*Write it as \.csv"):
        result(6000).export(tmp_path / "t.docx", "curve")
