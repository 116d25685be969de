"""Layouts that need reshaping or new columns, and the formats of statistics packages."""

import datetime

import pandas as pd
import pytest
from tables.helpers import cells, frame, rating_counts, totals, write, write_r, write_workbook

from sdtlab import InputError, lineups, ratings
from sdtlab.tables.preparation import preview

TRIALS = pd.DataFrame({"stimulus": pd.Categorical(["new", "new", "old", "old"]), "rating": [1, 2, 2, 3]})
COUNTS = [[1, 1, 0], [0, 1, 1]]


def made(rows, name, **options):
    return lineups.read(frame(rows).assign(response="suspect"), size=6, **options).column(name).tolist()


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_r_files(tmp_path, compression):
    for name, saved in ("one.rds", TRIALS), ("all.RData", {"trials": TRIALS, "alpha": 0.05}):
        assert rating_counts(ratings.read(write_r(tmp_path / name, saved, compression=compression))) == COUNTS


def test_a_workspace_with_several_data_frames_needs_a_choice(tmp_path):
    path = write_r(tmp_path / "all.rda", {"pilot": TRIALS[1:3], "main": TRIALS})
    with pytest.raises(InputError, match=r"'pilot', 'main'.*--sheet"):
        ratings.read(path)
    assert rating_counts(ratings.read(path, sheet="main")) == COUNTS


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_files_keep_their_value_labels(tmp_path, version):
    pytest.importorskip("pyreadstat")
    TRIALS.to_stata(tmp_path / "trials.dta", write_index=False, version=version)
    for options in ({}, {"signal": "stimulus=1"}):
        assert rating_counts(ratings.read(tmp_path / "trials.dta", **options)) == COUNTS


def test_a_matlab_file_is_named(tmp_path):
    from scipy.io import savemat

    savemat(tmp_path / "trials.mat", {"rating": [1, 2]})
    with pytest.raises(InputError, match=r"MATLAB file.*writetable"):
        ratings.read(tmp_path / "trials.mat")


def test_a_row_for_each_person_and_a_column_for_each_item():
    data = ratings.read(
        frame("old1,old2,new1,new2;3,2,1,2;3,,1,1"), stack="rating=old1..new2", signal="item=old*"
    )
    assert rating_counts(data) == [[3, 1, 0], [0, 1, 2]]
    assert data.rows["participant"].tolist() == list("1111222")
    assert data.rows["item"].tolist() == ["old1", "old2", "new1", "new2", "old1", "new1", "new2"]


def test_an_answer_and_its_confidence_are_stacked_in_pairs():
    survey = frame("id,TP_pick,TP_conf,TA_pick,TA_conf;a,suspect,3,reject,2;b,filler,1,filler,2")
    stack = ["response=*_pick", "confidence=*_conf"]
    data = lineups.read(survey, stack=stack, split="item={target}_pick", participant="id", size=6)
    expected = [
        ("present", "suspect", 3),
        ("present", "filler", 1),
        ("absent", "filler", 2),
        ("absent", "reject", 2),
    ]
    assert cells(data) == dict.fromkeys(expected, 1)


def test_a_file_without_a_header(tmp_path):
    path = write(tmp_path, "1,0,1\n2,0,2\n3,1,2\n4,1,3\n")
    with pytest.raises(InputError, match="--header-row 0"):
        ratings.read(path, signal="0=1", rating="1")
    assert rating_counts(ratings.read(path, header_row=0, signal="2=1", rating=3)) == COUNTS


def test_the_first_of_qualtricss_headers_names_the_columns(tmp_path):
    text = 'StartDate,Q1,Q2\nStart Date,Response,Confidence\n"{""ImportId"":1}",b,c\n'
    text += "2024-01-01,reject,1\n2024-01-02,A,2\n"
    data = lineups.read(write(tmp_path, text), reject="Q1=reject", suspect="Q1=A", size=6)
    assert totals(data) == {"unknown": [1, 0, 1]}


def test_the_data_sheet_is_found_behind_its_codebook_without_any_known_name(tmp_path):
    key = [["Variable", "Meaning"], ["Q1", "the pick"], ["Q2", "how sure"]]
    path = write_workbook(tmp_path / "book.xlsx", Key=key, Data=[["Q1", "Q2"], ["A", 1]])
    assert preview(path, (), {}) == {"Q1": {"A": 1}, "Q2": {"1": 1}}


def test_pywitnesss_processed_table(tmp_path):
    text = "confidence,0,50,100\ntargetAbsent fillerId,5,3,1\ntargetAbsent rejectId,2,,9\n"
    text += "targetPresent suspectId,1,4,8\n"
    assert totals(lineups.read(write(tmp_path, text), size=6)) == {
        "present": [13, 0, 0],
        "absent": [0, 9, 11],
    }


def test_the_advice_for_true_and_false_flags_works():
    flags = frame(
        "suspect_id,filler_id,no_id,score;TRUE,FALSE,FALSE,71;FALSE,TRUE,FALSE,64;FALSE,FALSE,TRUE,80"
    )
    with pytest.raises(InputError, match='--reject "no_id=TRUE" --suspect "suspect_id=TRUE"'):
        lineups.read(flags, size=6)
    assert totals(lineups.read(flags, size=6, reject="no_id=TRUE", suspect="suspect_id=TRUE")) == {
        "unknown": [1, 1, 1]
    }


def test_a_compound_code_is_split():
    rows = frame("cell,response;long_P,suspect;long_A,filler;very short_P,reject")
    data = lineups.read(rows, split="cell={delay}_{shown}", present="shown=P", by="delay", size=6)
    assert [(group["delay"], list(totals(part))) for group, part in data.groups()] == [
        ("long", ["present", "absent"]),
        ("very short", ["present"]),
    ]
    with pytest.raises(InputError, match=r"row 1 .*does not fit"):
        lineups.read(rows, split="cell={delay}-{shown}", size=6)


@pytest.mark.parametrize(
    ("define", "expected"),
    [
        (["x=1 if a=p|q", "x=2"], ["1", "1", "2"]),
        (["x=early if n<2", "x=late if n>=2"], ["early", "late", "late"]),
        (["x=both if a=r and s and n=10", "x={a}"], ["p", "q", "both"]),
        ("x={a}-{n}", ["p-1", "q-2", "r and s-10"]),
        (["a=p if a=q", "x={a}"], ["p", "p", "r and s"]),
    ],
)
def test_rules_for_a_new_column(define, expected):
    assert made("a,n;p,1;q,2;r and s,10", "x", define=define) == expected


def test_a_value_that_no_rule_covers_is_not_lost():
    rows = frame("arm,response;small,suspect;large,filler;pilot,reject")
    define = ["lineup_size=4 if arm=small", "lineup_size=8 if arm=large"]
    with pytest.raises(InputError, match=r"'pilot', but no rule"):
        lineups.read(rows, define=define)
    assert lineups.read(rows, define=define, drop="arm=pilot").rows["size"].tolist() == [4, 8]


def test_several_phrases_become_one_level():
    rows = frame("response,said;suspect,I am certain;suspect,positive;filler,maybe;reject,")
    data = lineups.read(
        rows, size=6, define=["confidence=high if said=*certain|positive", "confidence=low if said=maybe"]
    )
    assert cells(data) == {
        ("unknown", "suspect", 3): 2,
        ("unknown", "filler", 1): 1,
        ("unknown", "reject", -1): 1,
    }


def test_columns_from_the_names_of_files(tmp_path):
    for name, rating in ("p1_easy.csv", 3), ("p2_hard.csv", 2):
        write(tmp_path, f"stimulus,rating\nold,{rating}\nnew,1\n", name)
    for source, conditions in (tmp_path, ["easy", "hard"]), (tmp_path / "p1_easy.csv", ["easy"]):
        data = ratings.read(source, split="file={participant}_{condition}.csv")
        assert [group["condition"] for group, _ in data.groups("condition")] == conditions


DAYS = [datetime.date(2021, 12, 31), datetime.date(2022, 3, 4), datetime.date(2022, 4, 3)]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y 14:30", "%d-%b-%Y", "%B %d, %Y", None]
)
def test_dates(form):
    days = [day.strftime(form) for day in DAYS] if form else pd.to_datetime(DAYS)
    records = pd.DataFrame({"Date": days, "response": ["suspect", "filler", "reject"], "lineup_size": 6})
    assert totals(lineups.read(records, keep="Date>=2022-03-05")) == {"unknown": [0, 0, 1]}
    assert totals(lineups.read(records, keep="year(Date)<2022")) == {"unknown": [1, 0, 0]}
    for data, by in (lineups.read(records, by="year(date)"), None), (lineups.read(records), "year(date)"):
        assert [(group["year(Date)"], len(part.rows)) for group, part in data.groups(by)] == [
            ("2021", 1),
            ("2022", 2),
        ]


def test_a_date_that_reads_two_ways_is_not_guessed():
    rows = "id,Date;1,03/04/2022;2,04/03/2022"
    assert made(rows, "id", keep="year(Date)=2022") == ["1", "2"]
    with pytest.raises(InputError, match="--dates dmy"):
        made(rows, "id", keep="Date<2022-04-01")
    assert [made(rows, "id", keep="Date<2022-04-01", dates=order) for order in ("dmy", "mdy")] == [
        ["2"],
        ["1"],
    ]


@pytest.mark.parametrize(
    ("test", "kept"),
    [("n>2", "3"), ("n<=2", "12"), ("n!=2", "13"), ("n!=", "123"), ("n>=@id", "123"), ("n!=@id", "3")],
)
def test_comparisons_pass_no_blank(test, kept):
    assert made("id,n;1,1;2,2;3,10;4,", "id", keep=test) == list(kept)


def labelled_items(path, second):
    """Two people's answers to two items, one of them skipped. The second item has these value labels."""
    answers = pd.DataFrame({"old1": [2.0, None], "new1": [1.0, 2.0]})
    labels = {"old1": {1: "new", 2: "old"}, "new1": second}
    pytest.importorskip("pyreadstat").write_sav(answers, path, variable_value_labels=labels)
    return ratings.read(path, stack="rating=old1|new1", signal="item=old*")


def test_stacked_items_keep_their_labels_and_report_skipped_answers(tmp_path):
    data = labelled_items(tmp_path / "items.sav", {1: "New", 2: "Old"})
    assert rating_counts(data) == [[1, 1], [0, 1]]
    assert (data.source.rows_used, data.source.left_out) == (3, {"no rating": 1})


@pytest.mark.parametrize("second", [{1: "old", 2: "new"}, {3: "new", 4: "old"}])
def test_items_that_are_coded_differently_are_not_stacked(tmp_path, second):
    with pytest.raises(InputError, match="code their value labels differently"):
        labelled_items(tmp_path / "items.sav", second)


def test_a_second_stack_of_one_name_does_not_drop_the_first():
    survey = frame("id,old1,old2,new1,new2;a,4,3,1,2;b,3,4,2,1")
    with pytest.raises(InputError, match=r"'rating' is given as both old\* and new\*"):
        ratings.read(survey, stack=["rating=old*", "rating=new*"], participant="id")
