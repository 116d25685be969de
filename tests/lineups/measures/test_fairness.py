import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdtlab import InputError, lineups

PICKS = [40, 20, 20, 10, 10, 0]
WITNESSES = pd.DataFrame({"pick": np.repeat(list("ABCDEF"), PICKS)})


def test_the_measures_and_their_intervals():
    found = lineups.fairness(counts=PICKS, suspect=1).estimates
    wilson = stats.binomtest(40, 100).proportion_ci(method="wilson")
    share, functional, effective = ((e.estimate, e.lower, e.upper) for e in found.values())
    assert share == pytest.approx((0.4, *wilson))
    assert functional == pytest.approx((2.5, 1 / wilson.high, 1 / wilson.low))
    half = 1.959964 * np.sqrt(4 / 100 * (0.082 - 0.26**2))
    assert effective == pytest.approx((1 / 0.26, 1 / (0.26 + half), 1 / (0.26 - half)))


@pytest.mark.parametrize(("counts", "estimate"), [([5] * 6, 6), ([30, 0, 0, 0, 0, 0], 1), ([1, 0], 1)])
def test_equal_and_unanimous_picks_leave_doubt(counts, estimate):
    found = lineups.fairness(counts=counts, suspect=1).estimates["effective_size"]
    assert found.estimate == pytest.approx(estimate)
    assert 1 <= found.lower < found.upper - 0.2 < len(counts)


def test_a_file_gives_the_same_as_counts(run, tmp_path):
    pd.concat([WITNESSES, pd.DataFrame({"pick": [None]})]).assign(n2=1).to_csv(
        tmp_path / "mock.csv", index=False
    )
    read = run("lineups", "fairness", tmp_path / "mock.csv", "--suspect", "b", "--size", 6, "--json").json
    typed = run("lineups", "fairness", "--counts", "40,20,20,10,10,0", "--suspect", 2, "--json").json
    assert read["results"][0]["estimates"] == typed["results"][0]["estimates"]
    assert read["sources"][0]["left_out"] == {"no pick": 1}


def test_each_lineup_has_its_own_suspect():
    rows = pd.concat([WITNESSES.assign(lineup=1, accused="A"), WITNESSES.assign(lineup=2, accused="F")])
    result = lineups.fairness(rows, suspect="@accused", size=6, by="lineup")
    assert [group.estimates["suspect_share"].estimate for group in result.results] == [0.4, 0]
    assert ["against" in result.results[0].summary[0], "in favour" in result.results[1].summary[0]] == [
        True
    ] * 2


def test_the_suggested_option_lowers_a_base_rate(run):
    option = lineups.fairness(counts=PICKS, suspect=1).only.summary[-1].split()[-2:]
    command = "lineups", "base-rate", "--example", "police", "--method", "classic", "--json"
    fair, biased = (
        run(*command, *more).json["results"][0]["estimates"]["base_rate"] for more in ([], option)
    )
    assert option[1] == "0.4"
    assert biased["estimate"] < fair["estimate"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name a file"),
        ({"counts": [3, -1]}, "whole number"),
        ({"counts": [0.5, 0.5]}, "whole number"),
        ({"counts": [0, 0]}, "zero"),
        ({"counts": PICKS, "suspect": 7}, "from 1 to 6"),
        ({"counts": PICKS, "size": 6}, "does not apply"),
        ({"file": WITNESSES}, "--size"),
        ({"file": WITNESSES.replace("E", "Not present"), "size": 6, "suspect": "A"}, "not one member"),
        ({"file": pd.DataFrame({"pick": ["suspect", "filler"]}), "size": 6}, "not one member"),
        ({"file": WITNESSES, "size": 6, "suspect": "G"}, "the picks in 'pick' are"),
        ({"file": WITNESSES, "size": 4, "suspect": "A"}, "name 5 members"),
        ({"file": WITNESSES.rename(columns={"pick": "face"}), "size": 6}, "--pick"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        lineups.fairness(**{"suspect": 1, **options})


def test_a_table_of_picks_is_not_read_as_one_witness_each():
    table = pd.DataFrame({"pick": [*"ABCDEF"], "votes": PICKS})
    with pytest.raises(InputError, match='--count "votes"'):
        lineups.fairness(table, suspect="A", size=6)
