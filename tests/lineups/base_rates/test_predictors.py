"""``lineups base-rate --formula``, without departments."""

import numpy as np
import pandas as pd
import pytest
from lineups.base_rates.records import expected, frame
from pytest import approx

import sdtlab
from sdtlab import InputError, lineups
from sdtlab.plots import charts, drawing

CRITERIA = [1.3, 1.9, 2.4]
QUICK = {"chains": 2, "draws": 400}


def records(base_rate, mu=2.2, lineups_held=800, **columns):
    return frame(expected(lineups_held, base_rate, mu, CRITERIA)).assign(**columns)


def change(result, parameter):
    return result.table("changes").set_index("parameter").loc[parameter]


@pytest.fixture(scope="module")
def trend():
    years = [records(0.2 + 0.1 * k, lineups_held=400, Year=2018 + k) for k in range(6)]
    data = lineups.read(pd.concat(years))
    return data, lineups.base_rate(data, formula="base_rate ~ year", **QUICK)


def test_a_trend_is_recovered_around_the_overall_rate(trend):
    data, result = trend
    table = result.table("predictors")
    assert table["value"].tolist() == [str(year) for year in range(2018, 2024)]
    assert table["base_rate"].tolist() == approx(np.arange(2, 8) / 10, abs=0.06)
    assert change(result, "base_rate")["lower"] < 0.5 < change(result, "base_rate")["upper"]
    assert "so it rises with Year" in result.only.summary[1]
    assert result.estimates["base_rate"] == lineups.base_rate(data).estimates["base_rate"]


def test_a_saved_result_predicts_and_draws(trend, tmp_path):
    result = trend[1]
    result.save(tmp_path / "trend.json")
    loaded = sdtlab.load(tmp_path / "trend.json")
    rate = loaded.predict({"year": 2023}, parameter="base_rate")["estimate"].item()
    assert rate == approx(result.table("predictors")["base_rate"].iloc[-1], abs=1e-4)
    chances = loaded.predict({"year": 2023}, responses=True)["estimate"].tolist()
    assert chances == approx(np.divide(expected(10_000, 0.7, 2.2, CRITERIA), 10_000), abs=0.02)
    assert "predictors" in charts(loaded)
    drawing.plot(loaded, "predictors")


def test_a_factor_that_changes_the_base_rate_is_told_from_one_that_changes_memory():
    def fitted(armed):
        data = lineups.read(pd.concat([records(0.6, weapon="no"), armed.assign(weapon="yes")]))
        return lineups.base_rate(data, formula="base_rate ~ weapon", **QUICK)

    fewer_guilty, weaker = fitted(records(0.25)), fitted(records(0.6, mu=1.3))
    assert change(fewer_guilty, "base_rate")["estimate"] == approx(-0.35, abs=0.07)
    assert "so it is lower where weapon is yes" in fewer_guilty.only.summary[1]
    assert change(weaker, "base_rate")["lower"] < 0 < change(weaker, "base_rate")["upper"]
    assert "do not show that it differs. Witnesses remember the culprit worse" in weaker.only.summary[1]


def test_a_year_without_filler_picks_is_not_taken_for_a_trend():
    parts = [
        records(0.5, year=2020).query("response != 'filler'"),
        *(records(0.5, year=y) for y in (2021, 2022)),
    ]
    with pytest.raises(InputError, match=r"Where year is '2020'.*no filler pick"):
        lineups.base_rate(lineups.read(pd.concat(parts)), formula="base_rate ~ year")
