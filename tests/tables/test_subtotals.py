"""Tables of counts as reports lay them out: subtotals, pivots, and labels that are written once."""

import pytest
from tables.helpers import frame, totals, write, write_cells

from sdtlab import InputError, lineups

TOTALS = {"unknown": [68, 48, 71]}
HEADER = ["District", "Confidence", "Suspect", "Filler", "Reject"]
NORTH = [["North", "low", 2, 9, 30], [None, "medium", 6, 7], [None, "high", 20, 5]]
SOUTH = [["South", "low", 4, 10, 41], [None, "medium", 7, 10], [None, "high", 29, 7]]
BY_SITE = "site,suspect,filler,reject;A,20,17,25;B,8,4,5;A and B total,28,21,30;C,30,20,31;D,10,7,10"


def test_subtotals_that_add_up_together_are_left_out(tmp_path):
    rows = [HEADER, *NORTH, ["North Total", None, 28, 21, 30], *SOUTH, ["South Total", None, 40, 27, 41]]
    rows.append(["State total", None, 68, 48, 71])
    path = write_cells(tmp_path / "report.xlsx", rows, ["A2:A4", "A6:A8", "E2:E4", "E6:E8"])
    data = lineups.read(path, size=6)
    assert (totals(data), data.source.left_out) == (TOTALS, {"a total of other rows": 3})


@pytest.mark.parametrize(
    ("rows", "label"),
    [
        (BY_SITE, "A and B total"),
        ("site,suspect,filler,reject;A,28,21,30;B,40,27,41;Average,34,24,36", "Average"),
    ],
)
def test_a_summary_of_some_rows_stops_and_each_remedy_works(rows, label):
    with pytest.raises(InputError, match=rf'row 3 of the DataFrame, .*--drop "site={label}".*"site=\*"'):
        lineups.read(frame(rows), size=6)
    assert totals(lineups.read(frame(rows), size=6, drop=f"site={label}")) == TOTALS
    assert lineups.read(frame(rows), size=6, keep="site=*").source.left_out == {}


def test_average_may_be_a_condition():
    rows = "view,suspect,filler,reject;good,40,10,20;average,20,18,25;poor,8,20,26"
    assert totals(lineups.read(frame(rows), size=6)) == TOTALS


def test_a_response_above_its_own_levels_is_not_counted_twice():
    rows = "response,confidence,count;suspect,,68;suspect,low,19;suspect,high,49;"
    rows += "filler,,48;filler,low,36;filler,high,12;reject,,71"
    # Dropping every row without a confidence would lose the rejections too.
    with pytest.raises(InputError, match="If so, delete the rows that are totals"):
        lineups.read(frame(rows), size=6)
    assert totals(lineups.read(frame(rows.replace(",68", ",5")), size=6)) == {"unknown": [73, 96, 71]}


@pytest.mark.parametrize("options", [{"by": "District"}, {"keep": "District=North"}])
def test_a_label_written_once_stops_where_it_is_used(tmp_path, options):
    lines = (",".join(str(cell or "") for cell in row) for row in (HEADER, *NORTH, *SOUTH))
    path = write(tmp_path, "\n".join([*lines, ""]))
    assert totals(lineups.read(path, size=6)) == TOTALS
    with pytest.raises(InputError, match=r"row 3 .*'District' is blank, as if the label above"):
        lineups.read(path, size=6, **options)


def test_a_confidence_written_once_is_not_lost():
    rows = (
        "confidence,response,count;low,suspect,19;,filler,36;,reject,30;high,suspect,49;,filler,12;,reject,41"
    )
    with pytest.raises(InputError, match="'confidence' is blank, as if the label above"):
        lineups.read(frame(rows), size=6)


def test_excels_pivot_table(tmp_path):
    rows = [
        ["Count of Case", "Column Labels"],
        ["Row Labels", "high", "low", "(blank)", "Grand Total"],
        ["filler", 12, 36, None, 48],
        ["reject", None, None, 71, 71],
        ["suspect", 49, 19, None, 68],
        ["Grand Total", 61, 55, 71, 187],
    ]
    data = lineups.read(write_cells(tmp_path / "pivot.xlsx", rows), size=6)
    assert totals(data) == TOTALS
    assert data.source.assumed == ("In the columns of counts, a cell that is empty or NA is 0 (4 in all).",)


def test_a_column_of_counts_under_an_unknown_name_is_not_passed_over():
    with pytest.raises(InputError, match="'Our man' may be one of its columns of counts"):
        lineups.read(frame("confidence,Our man,filler,reject;low,19,36,71;high,49,12,0"), size=6)
    assert totals(lineups.read(frame("year,suspect,filler,reject;2024,68,48,71"), size=6)) == TOTALS
