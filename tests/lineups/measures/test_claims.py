"""Each sentence says what its number is, and each interval holds what it claims to."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lineups.measures.tallies import ABSENT, PRESENT, frame, people, read, slow_measures
from scipy import stats
from scipy.integrate import quad

from sdtlab import InputError, lineups
from sdtlab.lineups.measures.definitions import chance_nri
from sdtlab.lineups.measures.partial_auc import bowed_area, partial_auc
from sdtlab.lineups.rules.probabilities import response_probabilities


def witnesses(size, mu, criteria, each=3000, **columns):
    """The counts that the max rule expects, with every rejection at one confidence."""
    tables = []
    for mean in (mu, 0):
        suspect, filler, reject = response_probabilities("max", size, criteria, mu=mean)
        tables.append(np.rint(each * np.array([suspect, filler, [reject, 0, 0]])).astype(int))
    return frame(*tables, size=size, **columns)


def at_every_level(kinds):
    rows = [(*kind, level) for kind in kinds for level in range(0, 101, 10)]
    return pd.DataFrame(rows, columns=["target", "response", "confidence"])


def said(result):
    return " ".join(result.only.summary)


def test_the_sentence_against_chance_gives_the_area_itself():
    area = slow_measures(PRESENT, ABSENT, 0.5)["full_auc"]
    text = said(lineups.compare(read(frame()), bootstrap=400))
    assert (
        f"The full AUC is {area:.3f}, which is higher than chance: the difference is {area - 0.5:.3f}" in text
    )


def test_caution_is_judged_by_choosing_and_not_by_c():
    data = read(witnesses(9, 1.5, [1.35, 1.9, 2.4], g="nine"), witnesses(4, 1.5, [1.2, 1.8, 2.3], g="four"))
    result = lineups.compare(data, by="g", reference="four", bootstrap=400)
    assert result.estimates["criterion_difference"].lower > 0
    assert result.estimates["choosing_rate_difference"].lower > 0
    assert "less cautious for nine than for four" in said(result)


def test_better_memory_alone_is_not_called_less_caution():
    data = read(*(witnesses(6, mu, [1.4, 1.9, 2.4], g=g) for g, mu in (("a", 2.5), ("b", 1))))
    text = said(lineups.compare(data, by="g", bootstrap=400))
    assert "The rate of choosing is higher for a" in text
    assert "cautious" not in text


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([1.0, 1.5, 1.9], [1.7, 2.1, 2.6]),  # more cautious
        ([1.2, 1.7, 2.6], [1.2, 1.7, 9.0]),  # never uses the top level
        ([1.3, 8.0, 9.0], [1.5, 8.0, 9.0]),  # one point each
    ],
)
def test_the_same_memory_is_no_difference_in_area_wherever_the_points_lie(first, second):
    data = read(witnesses(6, 1.6, first, 15_000, g="a"), witnesses(6, 1.6, second, 15_000, g="b"))
    area = lineups.compare(data, by="g", bootstrap=400).table("differences").iloc[0]
    assert abs(area["difference"]) > 2.5 * area["se"]  # which straight lines alone would call clear
    assert area["lower"] < 0 < area["upper"]
    assert area["p"] > 0.2
    assert lineups.power(data, by="g", n=[4000], sets=200).table("power")["power"][0] < 0.1


def test_trapezoids_and_their_bows_add_up_to_the_area_under_an_equal_variance_curve():
    def curve(false_id):
        return stats.norm.cdf(1.5 + stats.norm.ppf(false_id))

    false_ids = np.array([0.02, 0.05, 0.2])
    points = curve(false_ids), false_ids, 0.12
    assert partial_auc(*points) + bowed_area(*points) == pytest.approx(quad(curve, 0, 0.12)[0], rel=1e-3)


@pytest.mark.parametrize(("resamples", "words"), [(2000, "pairs clearly differ"), (400, "in every resample")])
def test_the_least_p_that_resampling_can_show_is_given_as_a_bound(resamples, words):
    data = read(*(witnesses(6, 0.5 + k / 2, [1.4, 1.9, 2.4], g=k) for k in range(6)))
    result = lineups.compare(data, by="g", bootstrap=resamples)
    assert words in result.only.summary[1]
    assert f"< {15 * 2 / resamples:.3f}" in str(result)
    table = result.table("differences")
    assert table["p_is_bound"].equals(table["p"] == 2 / (resamples + 1))


def test_andi_is_centred_on_zero_when_confidence_is_unrelated_to_accuracy():
    rng, estimates = np.random.default_rng(0), []
    cells = [("present", "suspect"), ("present", "reject"), ("absent", "filler"), ("absent", "reject")]
    read_once = lineups.read(at_every_level(cells).assign(count=1), size=6, scale=(0, 100))
    for _ in range(120):
        counts = rng.multinomial(150, np.full(22, 1 / 22), 2).ravel()
        data = replace(read_once, rows=read_once.rows.assign(count=counts))
        estimates.append(lineups.describe(data, bootstrap=200).estimates["andi"])
    assert np.mean([e.estimate for e in estimates]) == pytest.approx(0, abs=0.008)
    assert 2 <= sum(not e.lower <= 0 <= e.upper for e in estimates) <= 11  # 6 are expected


def test_with_equal_weights_the_adjustment_is_the_published_one():
    right, wrong = np.array([20.0, 45, 90, 1]), np.array([22.0, 14, 11, 0])
    assert chance_nri(right, wrong, 156 / 203) == pytest.approx((4 - 1) / 203)


def test_confidence_adds_no_information_when_many_cells_hold_only_noise():
    rng, gains = np.random.default_rng(0), []
    kinds = [(t, r) for t in ("present", "absent") for r in ("suspect", "filler", "reject")]
    rows = at_every_level(kinds)
    for _ in range(30):
        shares = np.repeat([[0.6, 0.2, 0.2], [0.15, 0.35, 0.5]], 11, axis=1) / 11
        data = lineups.read(rows.assign(count=rng.multinomial(60, shares).ravel()), size=6, scale=(0, 100))
        estimates = lineups.describe(data, bootstrap=0).estimates
        gains.append(estimates["eig_confidence"].estimate - estimates["eig"].estimate)
    assert np.mean(gains) == pytest.approx(0, abs=0.02)  # noise alone adds 0.2 bits to these counts


def test_a_mean_over_other_points_of_the_roc_is_not_compared():
    coarse = frame(g="b").replace({"confidence": {90: 60}})
    result = lineups.compare(read(frame(g="a"), coarse), by="g", bootstrap=400)
    assert "dpp" not in result.table("differences")["measure"].tolist()


@pytest.mark.parametrize("analysis", [lineups.describe, lineups.compare, lineups.ppg])
def test_hits_and_false_ids_from_different_sizes_are_refused(analysis):
    small, large = frame(np.multiply(PRESENT, 4), size=2), frame(absent=np.multiply(ABSENT, 4), size=8)
    data = read(small, large)
    with pytest.raises(InputError, match="give the column of sizes to --by"):
        analysis(data)
    assert analysis(data, by="lineup_size").results


def test_ppg_allows_for_people_as_describe_does():
    data = read(people(np.linspace(0.1, 0.9, 20)))
    counted = lineups.ppg(data).estimates["hit_rate"]
    resampled = lineups.describe(data, bootstrap=10_000).estimates["hit_rate"]
    assert (counted.lower, counted.upper) == pytest.approx((resampled.lower, resampled.upper), abs=0.01)


def test_no_false_id_in_a_study_is_no_proof_of_guilt():
    rows = frame(absent=[[0, 0, 0], *ABSENT[1:]], designated_innocent="yes")
    estimates = lineups.ppg(read(rows), base_rate=0.5).estimates
    assert estimates["diagnosticity"].estimate == pytest.approx((155.5 / 301) / (0.5 / 354))
    assert estimates["ppg"].estimate < 1
