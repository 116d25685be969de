"""How the rows of a rating table are classed, and which tables are refused."""

import pandas as pd
import pytest
from tables.helpers import frame, rating_counts

from sdtlab import InputError, ratings

COUNTS = [[40, 30, 20, 10], [5, 15, 30, 50]]


def trials():
    """The trials of COUNTS, in every way that they may be recorded."""
    rows = [(old, rating) for old in (0, 1) for rating in range(4) for _ in range(COUNTS[old][rating])]
    table = pd.DataFrame(rows, columns=["old", "point"])
    said = (table["point"] > 1).astype(int)
    return table.assign(said=said, right=said == table["old"], sure=table["point"].isin([0, 3]) + 1)


@pytest.mark.parametrize(
    "options",
    [
        {"rating": "point"},
        {"yes": "said=1", "confidence": "sure"},
        {"correct": "right=1", "confidence": "sure"},
    ],
)
def test_ratings_and_folded_answers_agree(options):
    assert rating_counts(ratings.read(trials(), signal="old=1", **options)) == COUNTS


def test_answers_in_words_need_no_options():
    words = trials()[["old", "said"]].replace({0: "New", 1: "Old"}).set_axis(["stimulus", "response"], axis=1)
    assert rating_counts(ratings.read(words.assign(confidence=trials()["sure"]))) == COUNTS
    assert rating_counts(ratings.read(words)) == [[70, 30], [20, 80]]


@pytest.mark.parametrize("codes", [(0, 1), (1, 2), (-1, 1)])
def test_the_confidence_database(codes):
    table = (
        trials()[["old", "said"]].replace(dict(enumerate(codes))).set_axis(["Stimulus", "Response"], axis=1)
    )
    missed = pd.DataFrame(
        {"Stimulus": codes[0], "Response": [-10, codes[1], -10], "Confidence": [-10, -10, 1]}
    )
    data = ratings.read(pd.concat([table.assign(Confidence=trials()["sure"]), missed]).assign(Subj_idx=1))
    assert rating_counts(data) == COUNTS
    assert data.source.left_out == {"no response": 2, "no confidence": 1}


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("stimulus,1,2,3,4;noise,40,30,20,10;signal,5,15,30,50", {}),
        (",1,2,3,4;new,40,30,20,10;old,5,15,30,50", {}),
        ("stimulus,d,c,b,a;noise,10,20,30,40;signal,50,30,15,5", {"count_columns": "a..d"}),
        (
            "n1,n2,n3,n4,s1,s2,s3,s4;40,30,20,,5,15,30,1;0,0,0,10,0,0,0,49",
            {"noise_counts": "n1..n4", "signal_counts": ["s1", "s2", "s3", "s4"]},
        ),
    ],
)
def test_wide_tables(rows, options):
    data = ratings.read(frame(rows), **options)
    assert (rating_counts(data), data.source.rows_used) == (COUNTS, 2)


@pytest.mark.parametrize(
    ("used", "options", "labels", "places"),
    [
        ([1, 3, 5], {}, "1,2,3,4,5", [0, 2, 4]),
        ([2, 3, 5], {"scale": (1, 6)}, "1,2,3,4,5,6", [1, 2, 4]),
        ([2, 3, 5], {"scale": (6, 1)}, "6,5,4,3,2,1", [4, 3, 1]),
        ([0, 20, 80, 100], {}, "0,20,40,60,80,100", [0, 1, 4, 5]),
        ([0.1, 0.2, 0.4], {}, "0.1,0.2,0.3,0.4", [0, 1, 3]),
        ([-2, -1, 1, 2], {}, "-2,-1,1,2", [0, 1, 2, 3]),
        ([0, 33, 67, 100] * 6, {}, "0,33,67,100", [0, 1, 2, 3] * 6),
        ([1, 2, 3, 4, 6], {"bins": [2, 5]}, "1 to 2,3 to 5,6", [0, 0, 1, 1, 2]),
        (["yes", "no"], {"words": "no|maybe|yes"}, "no,maybe,yes", [2, 0]),
    ],
)
def test_the_points_of_a_scale(used, options, labels, places):
    data = ratings.read(
        pd.DataFrame({"stimulus": ["old", "new"] * len(used), "rating": pd.Series(used).repeat(2)}), **options
    )
    assert (",".join(data.labels), data.rows["rating"][::2].tolist()) == (labels, places)


def test_a_reversed_scale_stops_and_a_stated_one_is_never_mirrored():
    table = trials().assign(point=4 - trials()["point"], participant=[1, 2, 3, 4] * 50)
    options = {"signal": "old=1", "rating": "point"}
    with pytest.raises(InputError, match=r"probably reversed.*--scale 4 1"):
        ratings.read(table, **options)
    assert rating_counts(ratings.read(table, **options, scale=(4, 1))) == COUNTS
    assert rating_counts(ratings.read(table, **options, scale=(1, 4))) == [row[::-1] for row in COUNTS]


def test_columns_may_state_the_scale():
    table = trials().assign(scale_min=0, scale_max=4, participant=[1, 2, 3, 4] * 50)
    assert rating_counts(ratings.read(table, signal="old=0", rating="point")) == [
        [*row, 0] for row in COUNTS[::-1]
    ]


def test_one_person_below_chance_is_read_as_recorded():
    data = ratings.read(trials(), signal="old=0", rating="point")
    assert rating_counts(data) == COUNTS[::-1]
    assert "below chance" in data.source.warnings[-1]


def test_reversed_confidence_stops_but_answers_below_chance_do_not():
    with pytest.raises(InputError, match=r"accuracy falls.*--scale 2 1"):
        ratings.read(
            trials().assign(sure=3 - trials()["sure"]), signal="old=1", yes="said=1", confidence="sure"
        )
    assert (
        rating_counts(ratings.read(trials(), signal="old=0", yes="said=1", confidence="sure")) == COUNTS[::-1]
    )


def test_confidence_and_ratings_are_not_taken_for_each_other():
    with pytest.raises(InputError, match="already one scale"):
        ratings.read(trials(), signal="old=1", yes="said=1", confidence="point")
    unsigned = trials().assign(response=trials()["said"].map({0: "no", 1: "yes"}), rating=trials()["sure"])
    with pytest.raises(InputError, match='--confidence "rating"'):
        ratings.read(unsigned, signal="old=1")
    assert rating_counts(ratings.read(unsigned, signal="old=1", confidence="rating")) == COUNTS


REFUSED = [
    ("stimulus,rating;1,2;0,1", {}, '--signal "stimulus=VALUE"'),
    ("stimulus,rating;old,2;nwe,1", {}, "row 2 .*'nwe'"),
    ("stimulus,rating;old,2;old,1", {}, "both kinds are needed"),
    ("stimulus,rating;old,2;new,2", {}, "Every rating"),
    ("stimulus,rating;old,7;new,2", {"scale": (1, 6)}, "outside the scale"),
    ("stimulus,rating;old,3;new,2;new,1;old,-10", {}, "--missing=-10"),
    ("stimulus,key;old,j;new,f;new,f;old,timeout", {"yes": "key=j"}, "'timeout', a third answer"),
    ("stimulus,rating;old,2;new,1", {"yes": "rating=2", "rating": "rating"}, "does not apply"),
    ("stimulus,rating;old,2;new,1", {"yes": "rating=2", "correct": "rating=2"}, "does not apply"),
    ("kind,score;old,2;new,1", {}, "(?s)kind: 'new', 'old'.*ratings.read"),
    ("stimulus,rating;old,3 old;new,3 new", {}, "--words"),
    ("stimulus,rating,scale_min,scale_max;old,3,1,6;new,2,1,8", {}, "row 2 .*same scale"),
    ("a,b,c,d;1,2,3,4", {"signal_counts": "a..b"}, "go together"),
    ("a,b,c,d;1,2,3,4", {"signal_counts": "a..b", "noise_counts": "b..c"}, "its own columns"),
    ("Subj_idx,Stimulus,Response,Confidence;1,1,1,1;1,2,2,1;1,3,3,2", {}, "two codes"),
]


@pytest.mark.parametrize(("rows", "options", "message"), REFUSED)
def test_refusals_name_the_cause(rows, options, message):
    with pytest.raises(InputError, match=message):
        ratings.read(frame(rows), **options)


def test_groups_on_different_scales_are_not_read_as_one():
    rows = [
        (top, f"{top}-{person}", stimulus, rating, 5)
        for top in (6, 10)
        for person in range(3)
        for stimulus in ("old", "new")
        for rating in range(1, top + 1)
    ]
    both = pd.DataFrame(rows, columns=["study", "participant", "stimulus", "rating", "count"])
    with pytest.raises(InputError, match=r"study is '6'.*only from 1 to 6"):
        ratings.read(both, by="study")
    assert len(ratings.read(both, by="participant").labels) == 10
    assert len(ratings.read(both, by="study", scale=(1, 10)).labels) == 10
