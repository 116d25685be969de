import numpy as np
import pandas as pd
import pytest
from lineups.measures.tallies import ABSENT, PRESENT, area, frame, people, read, roc, slow_measures
from scipy import stats

from sdtlab import InputError, lineups
from sdtlab.inference.multiplicity import holm
from sdtlab.lineups.measures.differences.meta_analysis import random_effects

WEAK = [[35, 40, 40], [35, 25, 15], [50, 35, 25]]
CAUTIOUS = [[14, 10, 11], *ABSENT[1:]]


def differences(*frames, **options):
    result = lineups.compare(read(*frames), **{"by": "g", "bootstrap": 4000, **options})
    return result.table("differences").set_index("measure")


def hit_rates(rows):
    return (
        rows.query("target == 'present' and response == 'suspect'").groupby("participant")["count"].sum() / 40
    )


def test_differences_are_first_minus_second_at_the_shared_limit():
    found = differences(frame(g="a"), frame(WEAK, CAUTIOUS, g="b"))["difference"]
    a, b, limit = slow_measures(PRESENT, ABSENT, 0.5), slow_measures(WEAK, CAUTIOUS, 0.5), roc(CAUTIOUS)[-1]
    expected = {name: a[name] - b[name] for name in a if name != "pauc_limit"}
    expected["pauc"] = area(roc(PRESENT), roc(ABSENT), limit) - b["pauc"]
    assert found.to_dict() == pytest.approx(expected)


def test_a_difference_in_rates_agrees_with_the_two_proportion_test():
    slightly = [[20, 40, 70], [35, 20, 15], [50, 30, 20]]
    found = differences(frame(g="a"), frame(slightly, g="b"), bootstrap=40_000).loc["hit_rate"]
    assert found["p"] == pytest.approx(
        stats.chi2_contingency([[155, 145], [130, 170]], False).pvalue, abs=0.008
    )
    assert found["se"] == pytest.approx(np.sqrt((155 * 145 + 130 * 170) / 300**3), rel=0.02)


def test_p_and_the_interval_agree():
    for seed in range(3):
        found = differences(frame(g="a"), frame(WEAK, [[5, 2, 0], *ABSENT[1:]], g="b"), seed=seed)
        assert ((found["p"] <= 0.05) == (found["lower"] * found["upper"] > 0)).all()


def test_no_false_ids_against_three_is_no_clear_difference():
    none, three = (frame(absent=[[n, 0, 0], *ABSENT[1:]], g=n, designated_innocent="yes") for n in (0, 3))
    assert (differences(none, three).loc[["false_id_rate", "dprime", "ppg"], "p"] > 0.05).all()
    assert "pauc" not in differences(none, three).index


def test_people_in_both_conditions_are_paired():
    ability = np.linspace(0.1, 0.8, 20)
    a, b = people(ability + 0.1, g="a"), people(ability, seed=1, g="b")
    paired = differences(a, b, bootstrap=20_000).loc["hit_rate"]
    expected = stats.ttest_rel(hit_rates(a), hit_rates(b)).confidence_interval()
    assert paired[["lower", "upper"]].tolist() == pytest.approx(expected, abs=0.005)
    apart = differences(a, b.assign(participant=b["participant"] + 100), bootstrap=20_000).loc["hit_rate"]
    expected = stats.ttest_ind(hit_rates(a), hit_rates(b)).confidence_interval()
    assert apart[["lower", "upper"]].tolist() == pytest.approx(expected, abs=0.012)


def test_somebody_in_only_one_condition_still_counts():
    a, b = people(np.linspace(0.2, 0.8, 12), g="a"), people(np.linspace(0.2, 0.8, 8), seed=1, g="b")
    assert differences(a, b).loc["hit_rate", "difference"] == pytest.approx(
        hit_rates(a).mean() - hit_rates(b).mean()
    )


def test_against_chance():
    above, at, below = (differences(frame(*t), by=None) for t in ((), (ABSENT, ABSENT), (ABSENT, PRESENT)))
    slow = slow_measures(PRESENT, ABSENT, 0.5)
    expected = [slow["pauc"] - slow["pauc_limit"] ** 2 / 2, slow["full_auc"] - 0.5, slow["dprime"]]
    assert above["difference"].tolist() == pytest.approx(expected)
    assert (above["lower"] > 0).all()
    assert (at["p"] > 0.5).all()
    assert (below["upper"] < 0).all()


def test_three_conditions_and_a_reference():
    data = read(frame(g="a"), frame(WEAK, g="b"), frame(WEAK, g="Old way"))
    every, some = (lineups.compare(data, by="g", reference=r, bootstrap=400) for r in (None, " old WAY"))
    pairs = ["[a - b]", "[a - Old way]", "[b - Old way]"]
    assert [name for name in every.estimates if "dprime" in name] == [f"dprime_difference{p}" for p in pairs]
    assert some.table("differences")["second"].unique().tolist() == ["Old way"]
    assert holm(np.array([0.01, 0.04, 0.03, 0.5])).tolist() == pytest.approx([0.04, 0.09, 0.09, 0.5])


def test_field_data_compare_their_rates():
    counts = {"response": ["suspect", "filler", "reject"] * 2, "count": [30, 20, 50, 45, 25, 30]}
    data = lineups.read(pd.DataFrame(counts).assign(g=list("aaabbb")), size=6)
    assert lineups.compare(data, by="g").estimates["suspect_rate_difference"].estimate == pytest.approx(-0.15)


def test_equally_precise_studies_pool_as_a_t_test():
    effects = np.array([0.1, 0.5, 0.2, 0.9, 0.4])
    pooled, t_test = random_effects(effects, np.full(5, 0.1), 0.95), stats.ttest_1samp(effects, 0)
    assert (pooled.lower, pooled.upper, pooled.p) == pytest.approx(
        (*t_test.confidence_interval(), t_test.pvalue)
    )
    assert pooled.tau**2 == pytest.approx(effects.var(ddof=1) - 0.01)


def test_files_are_compared_one_by_one_and_pooled(run, tmp_path):
    for name, times in ("small", 1), ("large", 4):
        study = pd.concat([frame(g="a"), frame(WEAK, g="b")])
        study.assign(count=study["count"] * times).to_csv(tmp_path / f"{name}.csv", index=False)
    options = "--by", "g", "--study", "file", "--bootstrap", 2000, "--json"
    pooled, *studies = run("lineups", "compare", *sorted(tmp_path.iterdir()), *options).json["results"]
    expected = slow_measures(PRESENT, ABSENT, 0.5)["dprime"] - slow_measures(WEAK, ABSENT, 0.5)["dprime"]
    assert [g["estimates"]["dprime_difference"]["estimate"] for g in (pooled, *studies)] == pytest.approx(
        [expected] * 3
    )
    assert [g["totals"]["present"]["suspect"] for g in studies] == [4 * 270, 270]


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        ("lab", {"by": "lineup_size"}, "only one condition"),
        ("lab", {"by": "target"}, "both target-present and target-absent"),
        ("lab", {"by": "condition", "reference": "sequental"}, "Did you mean 'sequential'"),
        ("lab", {"reference": "sequential"}, "does not apply"),
        ("lab", {"by": "condition", "bootstrap": 0}, "needs resamples"),
        ("repeated", {"by": "participant"}, "too many pairs"),
        ("police", {}, "guilt unknown"),
    ],
)
def test_what_cannot_be_compared_is_explained(example, options, message):
    with pytest.raises(InputError, match=message):
        lineups.compare(lineups.example(example), **options)


def test_an_area_that_rests_on_no_point_is_withheld():
    data = read(frame(g="a"), frame(absent=[[0, 0, 120], *ABSENT[1:]], g="b"))
    result = lineups.compare(data, by="g", bootstrap=400)
    assert "pauc_difference" not in result.estimates
    assert "Partial areas" not in " ".join(result.only.summary)
    assert result.warnings[0].startswith("b: There is no partial AUC")
    described = lineups.describe(data, by="g", bootstrap=0)
    assert ["pauc" in group.estimates for group in described.results] == [True, False]
    with pytest.raises(InputError, match="cannot be compared"):
        lineups.power(data, by="g", n=[100], sets=100)
