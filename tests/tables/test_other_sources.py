"""Workbooks, SPSS files, DataFrames, pooled files and files of options."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from tables.helpers import cells, frame, rating_counts, totals, write, write_workbook

from sdtlab import InputError, lineups, ratings
from sdtlab.tables.sources import sheet_names

DATA = [["response", "confidence", "count"], ["suspect", 90, 12], ["filler", 40, 5], ["reject", None, 8]]
CODEBOOK = [["variable", "meaning"], ["response", "suspect, filler or reject"], ["count", "lineups"]]
TOTALS = {"unknown": [12, 5, 8]}


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_the_data_sheet_is_found_behind_a_codebook(tmp_path, suffix):
    path = write_workbook(tmp_path / f"book.{suffix}", Key=CODEBOOK, Data=[["A title"], [], *DATA])
    assert totals(lineups.read(path, size=6)) == TOTALS
    assert sheet_names(path) == ["Key", "Data"]


def test_an_old_excel_file():
    data = lineups.read(Path(__file__).with_name("counts.xls"), size=6)
    assert totals(data) == TOTALS
    assert [entry["responses"] for entry in data.source.classes] == [12, 5, 8]


def test_two_sheets_that_fit_are_listed(tmp_path):
    path = write_workbook(tmp_path / "book.xlsx", E1=DATA, E2=[row[::2] for row in DATA[:3]])
    with pytest.raises(InputError, match=r"'E1', 'E2'.*--sheet"):
        lineups.read(path, size=6)
    assert totals(lineups.read(path, size=6, sheet="e2")) == {"unknown": [12, 5, 0]}
    with pytest.raises(InputError, match="no sheet 'E3'"):
        lineups.read(path, size=6, sheet="E3")


def test_merged_cells_label_every_row_that_they_cover(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["response", "confidence", "count"],
        ["suspect", "low", 1],
        [None, "high", 2],
        ["filler", "low", 4],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    assert totals(lineups.read(tmp_path / "book.xlsx", size=6)) == {"unknown": [3, 4, 0]}


def test_a_qualtrics_workbook_has_one_further_header(tmp_path):
    rows = [["StartDate", "Q1"], ["Start Date", "Who was it?"], ["2024-01-02", "A"], ["2024-01-03", "nobody"]]
    data = lineups.read(
        write_workbook(tmp_path / "q.xlsx", S=rows), reject="Q1=nobody", suspect="Q1=A", size=6
    )
    assert totals(data) == {"unknown": [1, 0, 1]}


def test_a_stored_number_ignores_the_stated_decimal_mark(tmp_path):
    rows = [["response", "response_time"], ["suspect", 1.234], ["filler", "2,500"]]
    data = lineups.read(write_workbook(tmp_path / "t.xlsx", S=rows), size=6, decimal=",")
    assert data.rows["response_time"].tolist() == [1.234, 2.5]


def test_a_cut_workbook_is_refused(tmp_path):
    whole = write_workbook(tmp_path / "book.xlsx", S=DATA).read_bytes()
    with pytest.raises(InputError, match="cannot be opened as a workbook"):
        lineups.read(write(tmp_path, whole[:-200], "cut.xlsx"), size=6)


def test_file_options_that_do_not_apply_are_refused(tmp_path):
    for source, option in (
        (write(tmp_path, "response\nsuspect\n"), {"sheet": "S"}),
        (write_workbook(tmp_path / "book.xlsx", S=DATA), {"encoding": "utf-8"}),
        (frame("response;suspect"), {"header_row": 2}),
    ):
        with pytest.raises(InputError, match="does not apply"):
            lineups.read(source, size=6, **option)


@pytest.fixture
def spss_file(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    pyreadstat.write_sav(
        pd.DataFrame({"response": [1.0, 2, 3, 9], "confidence": [1.0, 3, 2, 1], "group": [2.0, 1, 1, 2]}),
        tmp_path / "data.sav",
        variable_value_labels={
            "response": {1: "Suspect", 2: "Filler", 3: "Reject", 9: "Skipped"},
            "confidence": {1: "High", 2: "Medium", 3: "Low"},
            "group": {1: "young", 2: "old"},
        },
        missing_ranges={"response": [9]},
    )
    return tmp_path / "data.sav"


@pytest.mark.parametrize("tests", [{}, {"reject": "response=3", "suspect": "response=suspect"}])
def test_spss_labels_and_codes_both_class_rows(spss_file, tests):
    data = lineups.read(spss_file, size=6, **tests)
    assert cells(data) == {
        ("unknown", "suspect", 3): 1,
        ("unknown", "filler", 1): 1,
        ("unknown", "reject", 2): 1,
    }
    assert [group["group"] for group, _ in data.groups("group")] == ["young", "old"]


def test_a_stated_scale_is_in_spss_codes(spss_file):
    rows = lineups.read(spss_file, size=6, scale=(3, 1)).rows
    assert (rows["confidence"].tolist(), rows["scale_most"][0]) == ([1, 3, 2], 1)


def test_a_dataframe_of_any_types_is_read_and_left_unchanged():
    trials = pd.DataFrame(
        {
            "culprit_present": [True, False, True],
            "response": pd.Categorical(["suspect", "filler", None]),
            "confidence": pd.array([0.1, 0.7, 0.7], dtype="float32"),
            "lineup_size": pd.array([6, 8, None], dtype="Int64"),
            "day": pd.to_datetime(["2024-01-02", None, "2024-01-03"]),
        },
        index=pd.Index([5.0, 5.0, 7.0], name="participant"),
    )
    before = trials.copy()
    data = lineups.read(trials)
    assert cells(data) == {("present", "suspect", 0.1): 1, ("absent", "filler", 0.7): 1}
    assert data.rows["participant"].tolist() == ["5", "5"]
    pd.testing.assert_frame_equal(trials, before)
    assert (
        data.source.sha256
        == lineups.read(before).source.sha256
        != lineups.read(before.iloc[:2]).source.sha256
    )


def test_pooled_files_keep_their_own_scales_and_designs(tmp_path):
    write(
        tmp_path, "target,response,confidence,lineup_size\nabsent,suspect,1,6\npresent,suspect,7,6\n", "a.csv"
    )
    write(
        tmp_path,
        "Lineup Size;Target;Response;Confidence\n6;absent;filler;0\n6;present;suspect;100\n",
        "b.csv",
    )
    data = lineups.read(tmp_path)
    assert data.source.files == (str(tmp_path / "a.csv"), str(tmp_path / "b.csv"))
    assert data.rows["scale_most"].tolist() == [7, 7, 100, 100]
    assert data.rows["designated"][::2].tolist() == [True, False]
    assert totals(lineups.read(tmp_path, keep="file=b.csv")) == {"present": [1, 0, 0], "absent": [0, 1, 0]}


def test_pooling_refuses_a_copy_and_a_file_of_another_layout(tmp_path):
    first = write(tmp_path, "response,confidence\nsuspect,1\nfiller,2\n", "a.csv")
    with pytest.raises(InputError, match="count twice"):
        lineups.read([first, write(tmp_path, first.read_bytes(), "copy.csv")], size=6)
    with pytest.raises(InputError, match=r"b.csv.*same columns"):
        lineups.read([first, write(tmp_path, "pick,confidence\nsuspect,1\n", "b.csv")], size=6)


def test_a_folder_may_hold_a_file_for_each_participant(tmp_path):
    write(tmp_path, "stimulus,rating\nold,3\nnew,1\n", "p1.csv")
    write(tmp_path, "stimulus,rating\nold,2\nnew,1\n", "p2.csv")
    data = ratings.read(tmp_path, participant="file")
    assert (data.rows["participant"].nunique(), rating_counts(data)) == (2, [[2, 0, 0], [0, 1, 1]])


def test_options_are_kept_in_toml_and_keywords_win(tmp_path):
    records = frame("pick,sure,rt;S,1,2;F,5,3;none,,4")
    kept = 'reject = "pick=none"\nsuspect = "pick=S"\nconfidence = "sure"\nscale = [5, 1]\nsize = 6\n'
    data = lineups.read(records, options=write(tmp_path, kept + 'response-time = "rt"', "o.toml"), size=8)
    assert (totals(data), data.rows["size"][0], data.rows["scale_most"][0]) == ({"unknown": [1, 1, 1]}, 8, 1)
    pd.testing.assert_frame_equal(lineups.read(records, **data.source.options).rows, data.rows)


@pytest.mark.parametrize(
    ("kept", "message"),
    [
        ("szie = 6", "Did you mean 'size'"),
        ("size = ", "TOML"),
        ("scale = [1]", "two different numbers"),
        ("[keep]\na = 1", "as text"),
        ('signal = "a=1"', "not an option"),
    ],
)
def test_a_bad_file_of_options_is_refused(tmp_path, kept, message):
    with pytest.raises(InputError, match=message):
        lineups.read(frame("response;suspect"), options=write(tmp_path, kept, "o.toml"))
