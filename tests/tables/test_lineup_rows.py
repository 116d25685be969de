"""How the rows of a lineup table are classed, and which tables are refused."""

import numpy as np
import pandas as pd
import pytest
from tables.helpers import cells, frame, totals

from sdtlab import InputError, lineups

OWN = {"reject": "pick=none", "suspect": "pick=S", "size": 6}


def responses(text, **options):
    return lineups.read(frame(text), **options).rows["response"].tolist()


@pytest.mark.parametrize(
    ("test", "kept"),
    [
        ("a b=X", [1, 2]),
        (" A_B = x | y ", [1, 2, 3]),
        ("a b=", [4]),
        ("k (1=no)=1.0", [1, 4]),
        ("k (1=no)=@id", [1, 2]),
        ("flag=1", [1, 3]),
        ("code=007", [1]),
    ],
)
def test_row_tests(test, kept):
    rows = "id,a b,k (1=no),flag,code;1,x,1,TRUE,007;2, X,2,FALSE,7;3,y,,TRUE,7;4,,1,FALSE,8"
    data = lineups.read(frame(rows).assign(response="suspect"), size=6, keep=test)
    assert data.column("id").astype(int).tolist() == kept


def test_a_header_may_end_like_a_comparison():
    rows = "<b>Pick</b>,Right!;none,0;4,1"
    assert responses(rows, reject="<b>Pick</b>=none", suspect="Right!=1", size=6) == ["reject", "suspect"]


def test_rejections_are_tried_first_and_other_picks_are_fillers():
    rows = "pick,right;none,1;3,1;4,0"
    assert responses(rows, reject="pick=none", suspect="right=1", size=6) == ["reject", "suspect", "filler"]


@pytest.mark.parametrize("blank", ["", "NA", "#N/A", "-99"])
def test_a_blank_response_is_never_a_filler(blank):
    data = lineups.read(frame(f"pick,x;S,1;none,1;F,1;{blank},1"), **OWN, missing=-99)
    assert (totals(data), data.source.left_out) == ({"unknown": [1, 1, 1]}, {"no response": 1})


def test_a_blank_may_be_named_as_the_rejection():
    assert responses("pick,x;S,1;,1;F,1", **OWN | {"reject": "pick="}) == ["suspect", "reject", "filler"]


def test_a_ticked_column_is_blank_for_no():
    rows = "refused,pick,x;yes,,1;,S,1;,F,1;,,1"
    assert responses(rows, reject="refused=yes", suspect="pick=S", size=6) == ["reject", "suspect", "filler"]


def test_a_pick_is_not_classed_without_the_suspects_place():
    rows = "pick,place;0,;2,2;3,2;3,"
    assert responses(rows, reject="pick=0", suspect="pick=@place", size=6) == ["reject", "suspect", "filler"]


def test_innocent_suspects_count_only_when_named_or_shown_alone():
    rows = frame("tp,pick,n faces;1,S,6;0,S,6;0,F,6;0,none,6;0,S,1")
    options = OWN | {"present": "tp=1", "size": "n faces"}
    with pytest.raises(InputError, match=r'--innocent "pick=S".*--designated no'):
        lineups.read(rows, **options)
    assert totals(lineups.read(rows, **options, designated=False))["absent"] == [1, 2, 1]
    data = lineups.read(rows, **options, innocent="pick=S")
    assert totals(data)["absent"] == [2, 1, 1]
    assert data.rows["designated"].all()


def test_a_missing_code_spares_participants_and_counts():
    data = lineups.read(
        frame("participant,response,confidence,count;99,suspect,99,99;1,filler,3,1"), size=6, missing=99
    )
    assert cells(data) == {("unknown", "suspect", -1): 99, ("unknown", "filler", 3): 1}
    assert data.rows["participant"].tolist() == ["99", "1"]


def test_a_row_with_no_count_sets_the_scale_and_nothing_else():
    rows = lineups.read(frame("response,confidence,count;suspect,1,0;suspect,2,4;filler,3,1"), size=6).rows
    assert (len(rows), rows["scale_least"][0]) == (2, 1)


@pytest.mark.parametrize("placeholder", ["0", "-1", "None", "not recorded"])
def test_a_placeholder_for_rejections_is_not_a_level(placeholder):
    data = lineups.read(
        frame(f"response,confidence,count;suspect,7,9;filler,1,4;reject,{placeholder},12"), size=6
    )
    assert (cells(data)["unknown", "reject", -1], data.rows["scale_least"][0]) == (12, 1)


def test_margins_of_a_count_table_are_left_out():
    rows = "site,response,count;A,suspect,3;A,filler,1;A,Total,4;Total,suspect,5;Total,filler,2;"
    rows += "Total,Total,7;B,Total,3;B,suspect,2;B,filler,1"
    data = lineups.read(frame(rows), size=6)
    assert (totals(data), data.source.left_out) == ({"unknown": [5, 2, 0]}, {"a total of other rows": 5})


def test_total_may_be_a_condition():
    rows = frame("disguise,response,count;total,suspect,3;total,filler,4;none,suspect,9")
    with pytest.raises(InputError, match="may be a total"):
        lineups.read(rows, size=6)
    assert totals(lineups.read(rows, size=6, keep="disguise=none|total")) == {"unknown": [12, 4, 0]}


@pytest.mark.parametrize(
    "rows",
    [
        "response,low,high,none;suspect,6,49,;filler,24,9,;reject,,,71",
        "Response,High,Low,None,Total;suspect,49,6,0,55;filler,9,24,0,33;reject,0,0,71,71;Total,58,30,71,159",
        ",low,high,none;suspect,6,49,;filler,24,9,;reject,,,71",
        "Response,Confidence,,;,low,high,none;suspect,6,49,;filler,24,9,;reject,,,71",
        "Site,Suspect,,Filler,,Reject;,low,high,low,high,;A,6,49,24,9,71",
        ",suspect,filler,reject;low,6,24,;high,49,9,;,,,71",
        "confidence,suspect,filler,reject;low,6,24,;high,49,9,;,,,71",
        "site,suspect_low,suspect_high,filler low,filler high,reject;A,6,40,24,9,70;B,0,9,0,0,1",
    ],
)
def test_wide_tables(rows):
    expected = {
        ("suspect", 1): 6,
        ("suspect", 3): 49,
        ("filler", 1): 24,
        ("filler", 3): 9,
        ("reject", -1): 71,
    }
    assert {cell[1:]: n for cell, n in cells(lineups.read(frame(rows), size=6)).items()} == expected


def test_a_wide_table_may_name_targets_or_words_of_its_own():
    both = frame("response,present,absent;suspect,9,2;filler,3,4;reject,1,7")
    assert totals(lineups.read(both, size=6)) == {"present": [9, 3, 1], "absent": [2, 4, 7]}
    data = lineups.read(
        frame("response,sure,guess;suspect,5,1"), size=6, count_columns="sure..guess", words="guess|sure"
    )
    assert cells(data) == {("unknown", "suspect", 1): 1, ("unknown", "suspect", 2): 5}


@pytest.mark.parametrize(
    ("written", "values", "labels"),
    [
        ("90%,0 %,50", [90, 0, 50], None),
        ("7 - certain,1 (guess),4", [7, 1, 4], None),
        ("High,moderate,High confidence", [3, 2, 3], ("low", "medium", "high")),
        ("90-100,0-60,70–80", [3, 1, 2], ("0-60", "70–80", "90-100")),
    ],
)
def test_ways_of_writing_confidence(written, values, labels):
    data = lineups.read(pd.DataFrame({"response": "suspect", "confidence": written.split(",")}), size=6)
    assert (data.rows["confidence"].tolist(), data.labels) == (values, labels)


@pytest.mark.parametrize(
    ("no", "yes", "options", "unfolded", "ends"),
    [
        ([1, 2, 3], [4, 5, 6], {}, [6, 5, 4], [4, 6]),
        ([1, 2], [4, 6], {"scale": (1, 6)}, [6, 5], [4, 6]),
        ([-100, -20], [0, 100], {}, [100, 20], [0, 100]),
        ([-100, -20], [0, 90], {"scale": (0, 100)}, [100, 20], [0, 100]),
        ([10, 90], [20, 80], {}, [10, 90], [0, 100]),
    ],
)
def test_pywitness_showup_rejections_become_confidence_in_the_rejection(no, yes, options, unfolded, ends):
    showups = pd.DataFrame(
        {
            "responseType": ["rejectId"] * len(no) + ["suspectId"] * len(yes),
            "confidence": no + yes,
            "lineupSize": 1,
            "targetLineup": "targetAbsent",
        }
    )
    rows = lineups.read(showups, **options).rows
    assert rows["confidence"].tolist() == unfolded + yes
    assert rows[["scale_least", "scale_most"]].drop_duplicates().to_numpy().tolist() == [ends]


def upside_down(kind):
    wrong = {"field": ("unknown", "filler"), "lab": ("absent", "filler"), "showup": ("absent", "suspect")}[
        kind
    ]
    right = ("unknown" if kind == "field" else "present", "suspect")
    rows = [(*right, level, n) for level, n in ((1, 49), (2, 13), (3, 6))]
    rows += [(*wrong, level, n) for level, n in ((1, 9), (2, 15), (3, 24))]
    table = pd.DataFrame(rows, columns=["target", "response", "confidence", "count"])
    return table.assign(lineup_size=1 if kind == "showup" else 6)


@pytest.mark.parametrize("kind", ["field", "lab", "showup"])
def test_a_reversed_scale_stops_until_it_is_stated(kind):
    table = upside_down(kind)
    trials = table.loc[table.index.repeat(table["count"])]
    z = np.corrcoef(trials["confidence"], trials.index < 3)[0, 1] * np.sqrt(len(trials) - 1)
    with pytest.raises(InputError, match=f"trend z = {z:.1f}.*--scale 3 1"):
        lineups.read(table)
    for scale in ((3, 1), (1, 3)):
        assert lineups.read(table, scale=scale).rows["scale_most"][0] == scale[1]
    assert lineups.read(table.assign(confidence=["low", "medium", "high"] * 2)).labels is not None


def test_a_weak_downward_trend_is_not_taken_for_reversal():
    assert len(lineups.read(upside_down("field").assign(count=[12, 3, 2, 3, 4, 5])).rows) == 6


@pytest.mark.parametrize(("levels", "message"), [([3, 2, 1], "reversed"), ([100, 50, 10], "another scale")])
def test_one_group_on_its_own_scale_stops(levels, message):
    odd = upside_down("field")
    rest = odd.assign(confidence=levels * 2, count=odd["count"] * 9, site="A")
    with pytest.raises(InputError, match=f"site is 'B'.*{message}"):
        lineups.read(pd.concat([rest, odd.assign(site="B")]), by="site")


@pytest.mark.parametrize(
    ("levels", "stray"),
    [
        ([*range(1, 8)], 9),
        ([*range(11)], 99),
        ([*range(0, 101, 10)], -99),
        ([*range(0, 101, 10)], 999),
        ([*range(1, 8)], 55),
        ([*range(0, 101, 10)], 110),
        ([*range(0, 101, 10)], 0.9),
        ([*range(1, 6)], -1),
    ],
)
def test_a_stray_confidence_does_not_stretch_the_scale(levels, stray):
    table = pd.DataFrame({"response": "suspect", "confidence": [*levels, stray]})
    with pytest.raises(InputError, match=f"'{stray}', which lies apart"):
        lineups.read(table, size=6)
    rows = lineups.read(table, size=6, missing=stray).rows
    assert (rows["scale_least"][0], rows["scale_most"][0]) == (levels[0], levels[-1])


@pytest.mark.parametrize(
    ("levels", "ends"),
    [
        (range(1, 10), (1, 9)),
        (range(100), (0, 100)),
        (range(-3, 4), (-3, 3)),
        ([0, 10, 20, 100], (0, 100)),
        ([50, 75, 99], (0, 100)),
        ([2, 3, 5, 7], (1, 7)),
        ([3, 4, 5, 8, 9], (1, 9)),
        ([0.3, 0.5, 0.9], (0, 1)),
        ([100, 200, 300], (100, 300)),
    ],
)
def test_a_scale_is_the_narrowest_customary_range_that_holds_its_values(levels, ends):
    data = lineups.read(pd.DataFrame({"response": "suspect", "confidence": levels}), size=6)
    assert (data.rows["scale_least"][0], data.rows["scale_most"][0]) == ends
    assert bool(data.source.assumed) == (ends != (levels[0], levels[-1]) or ends == (100, 300))


REFUSED = [
    ("response;suspect;suspcet", {"size": 6}, "row 2 .*'suspcet'"),
    ("response;suspect", {}, "never assumed"),
    ("response;suspect", {"size": 101}, "from 1 .* to 100"),
    ("response;suspect", {"size": 2.5}, "whole number"),
    ("response,lineup_size;suspect,8", {"size": 6}, "but --size is 6"),
    ("response,lineup_size;suspect,8;filler,", {}, "row 2 .*never assumed"),
    ("response,confidence;suspect,7", {"size": 6, "scale": (1, 5)}, "outside the scale from 1 to 5"),
    ("response,confidence;suspect,sure", {"size": 6}, "--words"),
    ("response,confidence;suspect,90%;filler,0.5", {"size": 6}, "percentages"),
    ("response,confidence;suspect,1;filler,7", {"size": 6, "bins": "60,80"}, "run from 1 to 7"),
    ("response,confidence;suspect,0;filler,100", {"size": 6, "bins": [0.6, 0.8]}, "run from 0 to 100"),
    ("response,confidence;suspect,high", {"size": 6, "scale": (3, 1)}, "does not apply"),
    ("response,sureness;suspect,3", {"size": 6, "confidence": "surenes"}, "Did you mean 'sureness'"),
    ("response;suspect", {"size": 6, "bins": [60]}, "does not apply"),
    ("response;suspect", {"size": 6, "innocent": "response=suspect"}, "does not apply"),
    ("response;suspect", {"size": 6, "by": "site"}, "no column 'site'"),
    ("response;suspect", {"size": 6, "keep": "response"}, "is not a test"),
    ("response;suspect", {"size": 6, "keep": "response>filler"}, "Give a number, or a date"),
    ("response;suspect", {"size": 6, "drop": "response=suspect"}, "No rows"),
    ("response,count;suspect,0", {"size": 6}, "every count is zero"),
    ("target,response;1,suspect;0,filler", {"size": 6}, '--present "target=VALUE"'),
    ("target,response;present,suspect;unknown,filler", {"size": 6}, "guilt is known in other rows"),
    ("culprit,response;present,suspect;absent,filler", {"size": 6}, '--present "culprit=present"'),
    ("target,response,designated_innocent;absent,suspect,no", {"size": 6}, "Call it a filler"),
    ("response,suspect_position;suspect,7", {"size": 6}, "not a place"),
    ("response,suspect_position;suspect,0;filler,5", {"size": 6}, "count from 0"),
    ("response,participant;suspect,1;filler,", {"size": 6}, "who answered"),
    ("response,confidence,count;suspect,low,1;,high,2;filler,low,3;,high,4", {"size": 6}, "label above"),
    ("site,response,count;All,suspect,5;A,suspect,2;B,suspect,3", {"size": 6}, '--drop "site=All"'),
    ("response,low,high,total;suspect,6,49,55;reject,,,71", {"size": 6}, "not the sum"),
    ("response,low,high,other;suspect,6,49,3", {"size": 6}, "--count-columns"),
    ("pick,sure;S,90;none,10", {"size": 6}, "(?s)pick: 'none', 'S'.*lineups.read"),
    ("pick;S;None of them", OWN, "matches no row.*'None of them'"),
    ("pick;S;none;Don't know", OWN, "would count as a pick"),
    ("pick;S;none;F;-99", OWN, "code for no answer"),
    ("pick;S;none;nobody", OWN | {"reject": "pick=none|nobdy"}, "Did you mean 'nobody'"),
    ("pick;S;none", {"reject": "pick=none", "size": 6}, "needs --suspect"),
    ("pick,t;S,TP;none,TA;F,present", OWN | {"present": "t=TP"}, "would count as target absent"),
]


@pytest.mark.parametrize(("rows", "options", "message"), REFUSED)
def test_refusals_name_the_cause(rows, options, message):
    with pytest.raises(InputError, match=message):
        lineups.read(frame(rows), **options)


def test_continuous_confidence_needs_bins():
    table = pd.DataFrame({"response": "suspect", "confidence": np.linspace(0, 100, 1500)})
    with pytest.raises(InputError, match=r"more than 1,001 levels.*--bins"):
        lineups.read(table, size=6)
    assert lineups.read(table, size=6, bins="80,60").bins == (60, 80)


def test_field_outcomes_beside_a_named_filler_pick_must_be_classed():
    rows, tests = "pick;S;Filler ID;none;Tentative ID", {"reject": "pick=none", "size": 6}
    with pytest.raises(InputError, match=r"row 4.*'Tentative ID'"):
        responses(rows, suspect="pick=S", **tests)
    assert responses(rows, suspect="pick=S|Tentative ID", **tests) == [
        "suspect",
        "filler",
        "reject",
        "suspect",
    ]


@pytest.mark.parametrize("options", [{"keep": "confidence=3"}, {"drop": "confidence="}, {"by": "Confidence"}])
def test_lineups_cannot_be_chosen_by_their_confidence(options):
    rows = "response,confidence;suspect,3;suspect,2;filler,1;reject,;reject,"
    with pytest.raises(InputError, match="shares of all lineups"):
        responses(rows, size=6, **options)
    assert len(responses(rows, size=6, drop="confidence=1")) == 4
