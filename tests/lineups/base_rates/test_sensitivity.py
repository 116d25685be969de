"""The table of how the answer moves, each row against an audit that makes that choice outright."""

import numpy as np
import pandas as pd
import pytest
from lineups.base_rates.records import expected, field, frame, three
from pytest import approx

from sdtlab import lineups
from sdtlab.plots.lineups.hundred import HUNDRED

RATE = ["base_rate", "lower", "upper"]
PPG = ["ppg", "ppg_lower", "ppg_upper"]
COUNTS = expected(1200, 0.4, 1.9, [1.3, 1.85, 2.4])


def assert_row_is(row, result):
    assert row[RATE].tolist() == approx(three(result.estimates["base_rate"]), abs=0.002)
    assert row[PPG].tolist() == approx(three(result.estimates["ppg"]), abs=0.015)
    surest = result.table("ppg").iloc[1]
    assert row[["surest_ppg", "surest_lower", "surest_upper"]].tolist() == approx(
        surest[["ppg", "lower", "upper"]].tolist(), abs=0.015
    )


@pytest.mark.parametrize("method", ["calibrated", "classic"])
def test_each_row_is_the_audit_under_that_choice(method):
    result = lineups.base_rate(field(COUNTS), method=method)
    table = result.table("sensitivity").set_index("setting")
    assert np.isfinite(table.drop(columns="choice")).all(axis=None)
    assert_row_is(table.loc[""], result)
    assert_row_is(table.loc["+0.50 SD"], lineups.base_rate(field(COUNTS), method=method, bias=0.5))
    assert_row_is(table.loc["surest and the rest"], lineups.base_rate(field(COUNTS, bins=[2]), method=method))
    fillers = np.array(COUNTS[3:6])
    restored = field([*COUNTS[:3], *2 * fillers, COUNTS[6] - fillers.sum()])
    assert_row_is(table.loc["50% filed as rejections"], lineups.base_rate(restored, method=method))
    assert "missing confidence" not in set(table["choice"])


def test_a_fine_scale_is_cut_in_other_ways():
    rows = frame(expected(1500, 0.4, 1.9, np.linspace(1.3, 2.8, 11)), levels=range(0, 101, 10))
    table = lineups.base_rate(lineups.read(rows)).table("sensitivity").set_index("setting")
    assert table.index[table["choice"] == "bins"].tolist() == [
        "surest and the rest", "three equal parts", "five equal parts",
    ]  # fmt: skip
    assert_row_is(table.loc["five equal parts"], lineups.base_rate(lineups.read(rows, bins=[20, 40, 60, 80])))


def test_the_true_reason_for_missing_confidence_gives_back_the_complete_answer():
    rows = frame(COUNTS)
    lost = rows.assign(confidence=None, count=rows["count"] * [1, 0, 0, 0, 0, 0, 0] // 2)
    data = lineups.read(pd.concat([rows.assign(count=rows["count"] - lost["count"]), lost]), scale=(1, 3))
    rates = lineups.base_rate(data, method="classic").table("sensitivity").set_index("setting")["base_rate"]
    assert rates["the weakest picks"] == approx(0.4, abs=0.01)
    assert abs(rates["lost by chance"] - 0.4) > 0.04


def test_more_picks_than_rejections_are_not_put_back():
    table = lineups.base_rate(field([60, 70, 150, 200, 90, 40, 150])).table("sensitivity")
    assert table.query("choice == 'filler picks'")["setting"].tolist() == ["25% filed as rejections"]


def test_the_assumption_about_misfiled_picks_agrees_with_the_table():
    result = lineups.base_rate(lineups.example("police"))
    rows = result.table("sensitivity").set_index("choice")
    moved = rows.loc["filler picks", ["base_rate", "ppg"]] - rows.loc["as reported", ["base_rate", "ppg"]]
    assert moved["base_rate"].min() < 0 < moved["base_rate"].max()
    assert moved["ppg"].max() < 0
    assert "PPG is usually lower than estimated, and the base rate may be lower or higher" in " ".join(
        result.assumptions
    )


@pytest.mark.parametrize(
    ("stated", "is_fair"),
    [
        ({}, False),
        ({"bias": -0.2}, False),
        ({"mock_share": 0.18}, False),
        ({"absent_share": 0.18}, False),
        ({"bias": 0.4}, True),
        ({"mock_share": 0.3}, True),
        ({"absent_share": 0.4}, True),
    ],
)
def test_the_sentence_and_the_figure_suppose_the_same_other_bias(stated, is_fair):
    result = lineups.base_rate(lineups.example("police"), **stated)
    supposed = "Had the lineups been fair" if is_fair else "If the suspect stood out"
    assert supposed in " ".join(result.only.summary)
    assert supposed in HUNDRED.alt(result)
