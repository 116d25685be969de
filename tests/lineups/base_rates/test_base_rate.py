"""What holds for both methods."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lineups.base_rates.records import POLICE, expected, field, frame, three
from pytest import approx

import sdtlab
from sdtlab import InputError, lineups
from sdtlab.plots.catalogue import charts

METHODS = ["calibrated", "classic"]


def test_the_default_is_calibrated_with_classic_beside_it(run):
    out = run("lineups", "base-rate", "--example", "police")
    text = " ".join(out.out.split())
    for words in (
        "calibrated method",
        "gives 36% (95% interval 27% to 49%)",
        "Of 100 high-confidence",
        "Biased lineups change this",
        "laboratory conditions",
        "particular defendant",
    ):
        assert words in text


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("counts", "size", "words"),
    [
        ([68, 48, 71], 6, "fewer than two levels"),
        ([0, 0, 49, 0, 0, 9, 71], 6, "fewer than two levels"),
        ([6, 13, 49, 0, 0, 0, 71], 1, "all showups"),
        ([0, 0, 0, 0, 0, 0, 71], 6, "No witness picked"),
        ([6, 13, 49, 0, 0, 0, 119], 6, "filed as rejections"),
        ([6, 13, 49, 24, 15, 9, 0], 6, "rejections seem to have been left out"),
    ],
)
def test_records_that_cannot_identify_it_get_no_estimate(method, counts, size, words):
    result = lineups.base_rate(field(counts, size), method=method)
    assert not result.estimates
    assert words in result.warnings[0]


def test_showups_with_criteria_of_their_own_do_not_move_the_calibrated_estimate():
    proper, showups = expected(400, 0.35, 1.8, [1.3, 1.8, 2.4]), expected(400, 0.35, 1.8, [0.6, 1.1, 1.7], 1)
    data = lineups.read(pd.concat([frame(proper), frame(showups, size=1)]))
    mixed, alone = lineups.base_rate(data), lineups.base_rate(field(proper))
    assert mixed.estimates["base_rate"].lower < 0.35 < mixed.estimates["base_rate"].upper
    assert three(mixed.estimates["base_rate"]) == three(alone.estimates["base_rate"])
    assert f"The {sum(showups)} showups are left out" in mixed.warnings[-1]
    assert lineups.base_rate(data, method="classic").table("ppg_by_size")["size"].tolist() == [1, 6]


def test_each_group_is_estimated_alone():
    parts = {"north": POLICE, "south": [30, 45, 160, 60, 65, 95, 140], "west": [0, 0, 0, 0, 0, 0, 9]}
    data = lineups.read(pd.concat([frame(counts).assign(site=site) for site, counts in parts.items()]))
    north, _, west = lineups.base_rate(data, by="site").split()
    assert north.table().drop(columns="site").equals(lineups.base_rate(field(POLICE)).table())
    assert not west.estimates


@pytest.mark.parametrize("method", METHODS)
def test_known_guilt_never_reaches_the_estimator(method):
    present, absent = [30, 50, 90, 30, 15, 5, 80], [0, 0, 0, 120, 60, 24, 296]
    known = lineups.read(
        pd.concat([frame(present).assign(target="present"), frame(absent).assign(target="absent")])
    )
    found = lineups.base_rate(known, method=method).estimates
    hidden = lineups.base_rate(field([50, 60, 94, 130, 65, 25, 376]), method=method).estimates
    assert three(found["base_rate"]) == approx(three(hidden["base_rate"]), abs=1e-6)
    assert (found["true_base_rate"].estimate, found["true_ppg"].estimate) == approx((300 / 800, 170 / 204))


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from([0, 0, 1, 3, 20, 400, 10**7]), min_size=7, max_size=7).filter(any),
    st.sampled_from(METHODS),
    st.sampled_from([2, 6, 12]),
)
def test_any_table_gives_ordered_probabilities_or_an_explanation(counts, method, size):
    result = lineups.base_rate(field(counts, size), method=method)
    if result.estimates:
        rows = result.table("ppg")[["lower", "ppg", "upper"]].to_numpy()
        found = result.estimates["base_rate"]
        rows = np.vstack([rows, [found.lower, found.estimate, found.upper]])
        assert (np.diff(rows, prepend=0, append=1) > -1e-3).all()
    else:
        assert result.warnings


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ({"rule": "ensemble"}, "rule"),
        ({"bootstrap": 100}, "bootstrap"),
        ({"method": "classic", "base_rate_prior": [2, 2]}, "base_rate_prior"),
        ({"method": "classic", "rule": "2ht"}, "rule"),
        ({"method": "classic", "bootstrap": 0}, "bootstrap"),
        ({"base_rate_prior": [0.2, 0.6]}, "base_rate_prior"),
        ({"bias": 0.5, "mock_share": 0.3}, "mock_share"),
        ({"mock_share": 30}, "mock_share"),
        ({"absent_share": 1.0}, "absent_share"),
        ({"bias": float("nan")}, "bias"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, option):
    with pytest.raises(InputError) as refusal:
        lineups.base_rate(field(POLICE), **options)
    assert refusal.value.option == option


def test_every_figure_draws_from_a_saved_result(tmp_path):
    lineups.base_rate(lineups.example("lab"), by="condition").save(tmp_path / "saved.json")
    result = sdtlab.load(tmp_path / "saved.json")
    assert list(charts(result)) == [
        "groups",
        "posterior",
        "ppg",
        "sensitivity",
        "bias",
        "profile",
        "responses",
        "hundred",
    ]
    sdtlab.report(result, tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("<figure") >= 6


def test_records_that_say_little_are_headlined_by_their_interval():
    weak = lineups.base_rate(field(expected(400, 0.5, 0.3, [1.3, 1.8, 2.3])))
    rate = weak.estimates["base_rate"]
    assert weak.only.summary[0].startswith("Anywhere from ")
    assert f" to {rate.upper:.0%} (95% interval)" in weak.only.summary[0]
    assert lineups.base_rate(field(POLICE)).only.summary[0].startswith("An estimated 42%")


def test_the_accuracy_of_larger_lineups_is_not_quoted_for_small_ones():
    small = lineups.base_rate(field(expected(800, 0.5, 1.6, [0.8, 1.3, 1.9], 3), size=3), method="classic")
    assert "laboratory conditions" not in " ".join(small.only.summary)
    assert "fewer than 5 members" in small.warnings[0]
    assert "laboratory conditions" in " ".join(
        lineups.base_rate(field(POLICE), method="classic").only.summary
    )
