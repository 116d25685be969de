import pandas as pd
import pytest

import sdtlab
from sdtlab import lineups


def table(present, absent, **extra):
    """Rows from counts by response, each from low confidence to high."""
    return [
        {
            "target": target,
            "response": response,
            "confidence": level + 1,
            "count": n,
            "lineup_size": 6,
            **extra,
        }
        for target, responses in (("present", present), ("absent", absent))
        for response, counts in zip(("suspect", "filler", "reject"), responses, strict=True)
        for level, n in enumerate(counts)
    ]


def values(result):
    return [estimate.estimate for estimate in result.estimates.values()]


def test_palmer_short_delay(data_dir):
    result = lineups.fit(lineups.read(data_dir / "lineups" / "palmer_short_delay.csv", scale=(5, 1)))
    expected = [1.9159, 0.8755, 1.5367, 1.6394, 1.7597, 2.1057, 2.6259]
    assert values(result) == pytest.approx(expected, abs=5.1e-5)
    assert result.only.fit["g2"] == pytest.approx(10.124, abs=5e-4)


@pytest.mark.parametrize(
    ("rule", "expected", "g2"),
    [
        ("max", [1.970, 0.751, 1.660, 2.091, 2.681], 8.851),
        ("ensemble", [2.054, 0.631, 1.468, 1.821, 2.324], 8.189),
        ("integration", [2.745, 1.439, 1.325, 2.928, 5.070], 7.996),
    ],
)
def test_pywitness_trials(run, data_dir, rule, expected, g2):
    path = data_dir / "lineups" / "pywitness_trials.csv"
    (found,) = run("lineups", "fit", path, "--bins", "60,80", "--rule", rule, "--json").json["results"]
    assert [round(e["estimate"], 3) for e in found["estimates"].values()] == expected
    assert (round(found["fit"]["g2"], 3), found["fit"]["df"]) == (g2, 6 + 3 - 5)


def test_pywitness_correlated_fit_nearly(data_dir):
    data = lineups.read(data_dir / "lineups" / "pywitness_trials.csv", bins=[60, 80])
    result = lineups.fit(data, rule="correlated", variance="equal", objective="chi2")
    assert values(result) == pytest.approx([1.798, 0.605, 1.402, 1.935, 2.677], abs=0.01)


KAESLER = [
    ("max", ([11, 9, 30, 25, 24], [11, 4, 5, 1, 0], [19]), ([], [24, 16, 25, 11, 4], [61]),
     [1.83, 0.94, 1.16, 1.49, 1.69, 2.20, 2.72], 13.44),
    ("sequential", ([6, 13, 21, 22, 32], [7, 9, 7, 3, 0], [41]), ([], [14, 11, 31, 5, 3], [84]),
     [1.89, 1.12, 1.41, 1.54, 1.74, 2.27, 2.74], 15.39),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "present", "absent", "expected", "chi2"), KAESLER)
def test_kaesler_2020_table_5(rule, present, absent, expected, chi2):
    result = lineups.fit(lineups.read(pd.DataFrame(table(present, absent))), rule=rule, objective="chi2")
    assert values(result) == pytest.approx(expected, abs=0.0056)  # two lie just across a rounding edge
    assert (round(result.only.fit["chi2"], 2), result.only.fit["df"]) == (chi2, 8)


def test_winter_2022_experiment_1():
    published = {
        "simultaneous, long": ((147, 94, 141), (38, 138, 206), 0.315, 0.452),
        "simultaneous, short": ((64, 152, 166), (44, 157, 181), 0.061, 0.525),
        "sequential, long": ((140, 164, 58), (46, 212, 104), 0.279, 0.745),
        "sequential, short": ((80, 193, 85), (57, 213, 88), 0.086, 0.750),
    }
    rows = [
        r
        for name, v in published.items()
        for r in table(*([[n] for n in side] for side in v[:2]), condition=name)
    ]
    result = lineups.fit(lineups.read(pd.DataFrame(rows)), rule="2ht", by="condition", share="b,dA")
    found = {name: round(estimate.estimate, 3) for name, estimate in result.estimates.items()}
    assert (found["b"], found["dA"], round(result.only.fit["g2"], 2), result.only.fit["df"]) == (
        0.029,
        0.026,
        3.91,
        6,
    )
    for name, (_, _, detection, guessing) in published.items():
        assert (found[f"dP[{name}]"], found[f"g[{name}]"]) == (detection, guessing)


@pytest.fixture(scope="module")
def kaesler():
    rows = [row for rule, present, absent, *_ in KAESLER for row in table(present, absent, procedure=rule)]
    return lineups.read(pd.DataFrame(rows), by="procedure")


def test_kaesler_2020_in_one_fit_with_a_rule_for_each_procedure(kaesler, tmp_path):
    fit = lineups.fit(kaesler, rule={"sequential": "sequential"}, objective="chi2")
    assert (fit.only.fit["chi2"], fit.only.fit["df"]) == pytest.approx((13.44 + 15.39, 16), abs=0.01)
    fit.save(tmp_path / "fit.json")
    loaded = sdtlab.load(tmp_path / "fit.json")
    for rule, _, _, expected, _ in KAESLER:
        means = loaded.means("procedure").query("procedure == @rule")
        assert means["estimate"].tolist() == pytest.approx(expected[:3], abs=0.0056)
        rejections = loaded.predict({"procedure": rule}, responses=True).query("response == 'reject'")
        fitted = fit.table("responses").query("condition == @rule").groupby("target", sort=False)["expected"]
        assert rejections["estimate"].tolist() == pytest.approx((fitted.last() / fitted.sum()).tolist())
    assert loaded.contrasts("procedure")["estimate"][0] == pytest.approx(1.89 - 1.83, abs=0.01)


def test_a_shared_mu_is_the_best_of_the_two_rules_fitted_apart(kaesler):
    fit = lineups.fit(kaesler, rule={"sequential": "sequential", "max": "max"}, share="mu")

    def misfit(mu):
        parts = [(group["procedure"], rows) for group, rows in kaesler.groups()]
        return sum(lineups.fit(rows, rule=rule, fix={"mu": mu}).only.fit["g2"] for rule, rows in parts)

    mu = fit.estimates["mu"].estimate
    assert misfit(mu) == pytest.approx(fit.only.fit["g2"], abs=1e-4)
    assert min(misfit(mu - 0.01), misfit(mu + 0.01)) > fit.only.fit["g2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": {"sequentail": "sequential"}}, "Did you mean 'sequential'"),
        ({"rule": {"max": "2ht"}}, "memory signals"),
        ({"rule": {"max": "ensemble"}, "share": "criteria"}, "different scales"),
        ({"rule": {"max": "ensemble"}, "method": "bayes"}, "without formulas"),
        ({"rule": {"max": "ensemble"}, "by": []}, "only one"),
    ],
)
def test_rules_that_conditions_cannot_have_are_explained(kaesler, options, message):
    with pytest.raises(sdtlab.InputError, match=message):
        lineups.fit(kaesler, **options)
