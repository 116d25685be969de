"""Delimited text as people and their programs save it."""

import gzip
import hashlib

import pytest
from tables.helpers import cells, totals, write

from sdtlab import InputError, lineups
from sdtlab.tables import limits
from sdtlab.tables.preparation import preview
from sdtlab.tables.sources import load_table

TEXT = """city,response,confidence,count
Montréal,suspect,0.9,1200
Zürich,filler,0.25,24
Zürich,reject,,71
Montréal,suspect,0.5,6
"""
CELLS = {
    ("unknown", "suspect", 0.5): 6,
    ("unknown", "suspect", 0.9): 1200,
    ("unknown", "filler", 0.25): 24,
    ("unknown", "reject", -1): 71,
}
HEADER, BODY = TEXT.split("\n", 1)
SEMICOLONS = TEXT.replace(",", ";")
SAME_TABLE = {
    "plain": TEXT,
    "semicolons": SEMICOLONS,
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "single spaces": TEXT.replace(",", " "),
    "aligned": TEXT.replace(",,", ",NA,").replace(",0", "     0").replace(",", "   "),
    "row names from R": HEADER.replace(",", " ")
    + "\n"
    + "".join(
        f'"{i}" {row}\n' for i, row in enumerate(BODY.replace(",,", ",NA,").replace(",", " ").splitlines())
    ),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": TEXT.replace("0.9", '"0,9"').replace("0.25", '"0,25"').replace("0.5", '"0,5"'),
    "thousands commas": TEXT.replace("1200", '"1,200"'),
    "thousands spaces": TEXT.replace("1200", "1\u202f200"),
    "whole numbers with points": TEXT.replace("1200", "1200.0").replace("24", "2.4E+01"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.replace(",", "\t").encode("utf-16"),
    "Windows code page": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last newline": TEXT.rstrip(),
    "titles": "Lineups, 2024\nExported by the records unit,,,\n\n" + TEXT,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows and columns": "".join(f",{row},,\n,,,,,,\n \n" for row in TEXT.splitlines()),
    "trailing delimiters": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "case and padding": TEXT.replace("response", "RESPONSE").replace("filler", "Filler").replace(",", " , "),
    "decomposed accent": TEXT.replace("é", "e\u0301", 1),
    "full-width characters": TEXT.replace("24", "２４").replace("filler", "ｆｉｌｌｅｒ"),
    "units": f"{HEADER}\n,,(0-1),-\n{BODY}",
    "total and note": TEXT + "Total,,,1301\n\nSource: the records unit\n",
    "joined files": TEXT.replace("Zürich,reject", f"{HEADER}\nZürich,reject"),
    "Qualtrics": f'{HEADER}\nWhere?,"Who, if\nanyone?",How sure?,N\n'
    + ",".join(['"{""ImportId"":""Q""}"'] * 4)
    + f"\n{BODY}",
    "the same column twice": "".join(f"{row},{row.split(',')[1]}\n" for row in TEXT.splitlines()),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_of_a_table_reads_alike(tmp_path, form):
    data = lineups.read(write(tmp_path, SAME_TABLE[form]), size=6)
    assert cells(data) == CELLS
    assert data.column("City").tolist() == ["Montréal", "Zürich", "Zürich", "Montréal"]


REFUSED = {
    "empty": ("", "is empty"),
    "only a header": (HEADER, "is empty"),
    "binary": (bytes(range(256)), "cannot be read as text"),
    "misspelt label": ("A title\n\n" + TEXT.replace("filler", "fillre"), "row 5 .* 'fillre'"),
    "unquoted decimal comma": (TEXT.replace("0.25", "0,25"), "Row 3 .* more cells than the header"),
    "a long row far down": (TEXT + BODY * 100 + "a,filler,0,25,1,2,3\n", "Row 406 .* more cells"),
    "cut short": (TEXT[:-8], "ends in the middle of row 5"),
    "cut gzip": (gzip.compress(TEXT.encode())[:-9], "damaged gzip"),
    "open quote": (TEXT.replace("Zürich,filler", '"Zürich,filler'), "from row 3.*quotation mark"),
    "two stray quotes": (TEXT.replace("Zürich", '"Zürich'), "row 3 .* runs over other rows"),
    "a gap in aligned columns": (TEXT.replace(",", "  "), "Row 4 .* fewer cells"),
    "different columns of one name": (TEXT.replace("city", "Count"), "two different columns named"),
    "thousands or a fraction": (SEMICOLONS.replace("1200", "1.200"), "'1.200'.*--decimal"),
    "a comma among semicolons": (SEMICOLONS.replace("1200", "1,200"), "'1,200'.*--decimal"),
    "negative count": (TEXT.replace("24", "-24"), "row 3 .* whole number"),
    "fractional count": (TEXT.replace("24", "2.4"), "row 3 .* whole number"),
    "blank count": (TEXT.replace("24", ""), "row 3 .* must be known"),
    "counts under another name": (TEXT.replace("count", "Freq"), '--count "Freq"'),
    "misspelt count": (TEXT.replace("count", "cuont"), '--count "cuont"'),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, fault):
    content, message = REFUSED[fault]
    with pytest.raises(InputError, match=message):
        lineups.read(write(tmp_path, content), size=6)


def test_a_stated_decimal_mark_settles_thousands(tmp_path):
    path = write(tmp_path, SEMICOLONS.replace(".", ",").replace("1200", "1.200"))
    assert cells(lineups.read(path, size=6, decimal=",")) == CELLS


def test_times_that_read_two_ways_are_not_guessed(tmp_path):
    path = write(tmp_path, "response;rt\nsuspect;1,234\nfiller;2,500\n")
    with pytest.raises(InputError, match="two ways"):
        lineups.read(path, size=6, response_time="rt")
    for decimal, times in ((",", [1.234, 2.5]), (".", [1234, 2500])):
        data = lineups.read(path, size=6, response_time="rt", decimal=decimal)
        assert data.rows["response_time"].tolist() == times


def test_labels_stay_as_written(tmp_path):
    table = load_table(write(tmp_path, "a,b,c\nNone,007,p10\nNA,7,p2\n=1+1,7.0,P2\nnone,NA,p2\nNone,,$x$\n"))
    assert table.labels("a") == ["=1+1", "NA", "None"]
    assert table.labels("b") == ["007", "7"]
    assert table.labels("c") == ["$x$", "p2", "p10"]


def test_a_long_repetitive_file_keeps_its_codes_and_line_breaks(tmp_path):
    path = write(tmp_path, "code,note\n" + "007,\n7,\n" * 500 + '7,"two\nlines"\n')
    assert preview(path, (), {}) == {"code": {"007": 500, "7": 501}, "note": {"two lines": 1}}


def test_an_accent_far_down_a_file_is_decoded(tmp_path):
    path = write(tmp_path, "response,city\n" + "filler,Leeds\n" * 20_000 + "suspect,Malmö\n")
    assert preview(path, (), {})["city"] == {"Leeds": 20_000, "Malmö": 1}


def test_left_off_cells_are_blank(tmp_path):
    data = lineups.read(write(tmp_path, "response,confidence\nreject\nsuspect,90\nfiller,40\n"), size=6)
    assert totals(data) == {"unknown": [1, 1, 1]}


def test_a_numbered_case_in_the_last_row_is_not_a_footnote(tmp_path):
    data = lineups.read(write(tmp_path, "case,response,confidence\n#1,suspect,90\n#2,reject,\n"), size=6)
    assert totals(data) == {"unknown": [1, 0, 1]}


def test_the_layout_can_be_stated(tmp_path):
    path = write(tmp_path, ("response:count\n" + TEXT.replace(",", ":")).encode("mac_roman"))
    data = lineups.read(path, size=6, delimiter=":", header_row=2, encoding="mac_roman")
    assert cells(data) == CELLS
    assert data.column("city")[0] == "Montréal"


def test_the_source_records_the_file(tmp_path):
    source = lineups.read(write(tmp_path, TEXT), size="6", drop="response=filler").source
    assert source.sha256 == hashlib.sha256(TEXT.encode()).hexdigest()
    assert (source.name, source.rows_read, source.rows_used) == ("data.csv", 4, 3)
    assert source.options == {"drop": ["response=filler"], "size": 6}


def test_a_missing_file_names_a_near_one(tmp_path):
    write(tmp_path, TEXT, "records.csv")
    with pytest.raises(InputError, match=r"no file .* Did you mean 'records.csv'"):
        lineups.read(tmp_path / "record.csv", size=6)


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("MAX_ROWS", 3, TEXT),
        ("MAX_COLUMNS", 3, TEXT),
        ("MAX_CELLS", 15, TEXT),
        ("MAX_BYTES", 50, TEXT),
        ("MAX_BYTES", 1000, gzip.compress(TEXT.encode() * 100)),
    ],
    ids=["rows", "columns", "cells", "bytes", "expanded bytes"],
)
def test_limits(tmp_path, monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"more than {value:,} "):
        load_table(write(tmp_path, content))
