"""``lineups base-rate --pool``."""

import numpy as np
import pandas as pd
import pytest

from sdtlab import lineups
from sdtlab.errors import FitError, InputError
from sdtlab.lineups.rules.probabilities import response_probabilities

QUICK = {"pool": "department", "chains": 2, "draws": 300}
GUILTY, INNOCENT = (np.hstack(response_probabilities("max", 6, [1.3, 1.9, 2.4], mu=mu)) for mu in (2.1, 0))
CELLS = {"response": ["suspect"] * 3 + ["filler"] * 3 + ["reject"], "confidence": [1, 2, 3, 1, 2, 3, 1]}


def records(base_rate, lineups_held, **columns):
    """The expected counts."""
    counts = np.rint(lineups_held * (base_rate * GUILTY + (1 - base_rate) * INNOCENT)).astype(int)
    return pd.DataFrame(CELLS | {"count": counts, "lineup_size": 6} | columns)


def true_ppg(base_rate, responses=slice(3)):
    guilty = base_rate * GUILTY[responses].sum()
    return guilty / (guilty + (1 - base_rate) * INNOCENT[responses].sum())


def test_the_example_gives_back_what_it_was_made_from():
    data = lineups.example("departments")
    result = lineups.base_rate(data, pool="department")
    table, truth = result.table("departments"), np.array([0.35, 0.55, 0.45, 0.7, 0.3, 0.5, 0.6, 0.4])
    assert ((table["lower"] < truth) & (truth < table["upper"])).all()
    assert abs(table["base_rate"] - truth).mean() < abs(table["alone_base_rate"] - truth).mean()
    assert result.estimates["base_rate"].sd > result.estimates["overall_base_rate"].sd
    assert result.only.diagnostics["max_rhat"] < 1.01
    assert result.only.diagnostics["divergences"] == 0
    separate = [
        group.estimates["base_rate"].estimate for group in lineups.base_rate(data, by="department").results
    ]
    assert table["alone_base_rate"].tolist() == pytest.approx(separate, abs=1e-3)
    assert table["base_rate"].argmax() == truth.argmax()
    assert not [name for name in result.estimates if name.startswith("sd_") and "base_rate" in name]
    assert "probability_above_rest" not in table
    assert "cannot show whether the true base rates differ" in " ".join(result.only.summary)
    assert "If 'department' says who answered" in data.source.assumed[0]
    assert not result.sources[0].assumed
    guilt = result.table("department_ppg")
    assert ((guilt["lower"] < true_ppg(truth)) & (true_ppg(truth) < guilt["upper"])).all()


def test_more_departments_do_not_remove_what_they_share():
    data = lineups.read(pd.concat(records(0.4, 2000, department=k) for k in range(20)))
    found = lineups.base_rate(data, **QUICK).only
    pooled, as_one = found.estimates, lineups.base_rate(data).estimates
    for name in ("base_rate", "sigma", "innocent_mu"):
        assert pooled[name].sd == pytest.approx(as_one[name].sd, rel=0.3), name
    assert np.quantile(found.draws["department_base_rate"].std(axis=-1, ddof=1), 0.975) < 0.02


def test_many_large_departments_keep_the_whole_doubt_about_their_common_level():
    truth = np.linspace(0.4, 0.8, 30)
    data = lineups.read(pd.concat(records(p, 500, department=k) for k, p in enumerate(truth)))
    result = lineups.base_rate(data, **QUICK)
    as_one = lineups.base_rate(data).estimates["base_rate"]
    overall = result.only.draws["overall_base_rate"]
    assert np.quantile(overall, [0.025, 0.975]) == pytest.approx([as_one.lower, as_one.upper], abs=0.01)
    assert len(np.unique(result.only.draws["sd_logit_base_rate"])) > 0.9 * overall.size
    table = result.table("departments")
    assert ((table["lower"] < truth) & (truth < table["upper"])).all()
    assert table["base_rate"].tolist() == pytest.approx(truth, abs=0.08)


def test_a_formula_splits_a_department_whose_estimate_is_still_of_all_its_lineups():
    eras = (("early", 0.2, 300), ("late", 0.7, 900))
    data = lineups.read(
        pd.concat(records(p, n, department=k, era=era) for k in range(5) for era, p, n in eras)
    )
    result = lineups.base_rate(data, formula="base_rate ~ era", **QUICK)
    rates = result.table("conditions").query("parameter == 'base_rate'")
    assert rates["estimate"].tolist() == pytest.approx([0.2, 0.7], abs=0.06)
    assert result.table("departments")["base_rate"].tolist() == pytest.approx([0.575] * 5, abs=0.06)
    guilt = result.table("department_ppg")
    assert guilt["ppg"].tolist() == pytest.approx([true_ppg(0.575)] * 5, abs=0.015)
    assert guilt["surest_ppg"].tolist() == pytest.approx([true_ppg(0.575, 2)] * 5, abs=0.005)
    assert result.table("contrasts").query("parameter == 'base_rate'")["lower"].item() > 0.35


def test_stated_bias_and_prior_move_it_as_they_move_one_estimate():
    data = lineups.read(pd.concat(records(0.5, 300, department=k) for k in range(6)))
    for options in ({"mock_share": 0.35}, {"base_rate_prior": [20, 80]}):
        alone = lineups.base_rate(data, **options).estimates["base_rate"].estimate
        assert alone < 0.42
        pooled = lineups.base_rate(data, **options, **QUICK).estimates["base_rate"].estimate
        assert pooled == pytest.approx(alone, abs=0.07)
    with pytest.raises(FitError, match="that the records contradict"):
        lineups.base_rate(data, base_rate_prior=[200, 800], **QUICK)


def test_known_guilt_is_hidden_and_shown_beside():
    rows = lineups.example("lab").columns.astype(str).assign(department=np.arange(2000) % 3)
    rows = rows[(rows["department"] > 0) | (rows["target"] == "present") | (np.arange(2000) % 2 == 0)]
    table = lineups.base_rate(lineups.read(rows), **QUICK).table("departments")
    assert table["true_base_rate"].tolist() == pytest.approx(
        (rows["target"] == "present").groupby(rows["department"]).mean().tolist()
    )


def test_a_department_that_cannot_stand_alone_borrows_from_the_rest():
    tiny = pd.DataFrame(
        {"response": ["reject"], "confidence": 1, "count": 2, "lineup_size": 6, "department": "z"}
    )
    data = lineups.read(pd.concat([*(records(0.5, 400, department=k) for k in "abcd"), tiny]))
    last = lineups.base_rate(data, **QUICK).table("departments").iloc[-1]
    assert np.isnan(last["alone_base_rate"])
    assert last["lower"] < 0.5 < last["upper"]


def test_showups_alone_give_no_estimate():
    rows = pd.concat(records(0.5, 400, department=k) for k in "ab").query("response != 'filler'")
    found = lineups.base_rate(lineups.read(rows.assign(lineup_size=1)), **QUICK).only
    assert not found.estimates
    assert "all showups" in found.summary[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pool": "departmnt"}, "Did you mean 'department'"),
        ({"pool": "lineup_size"}, "nothing to pool"),
        ({"pool": "confidence"}, "is blank in 8 rows"),
        ({"pool": "department", "by": "department"}, "Leave out --by or --pool"),
        ({"pool": "department", "method": "classic"}, "--pool does not apply"),
        ({"pool": "department", "formula": "a ~ 1"}, "mu, innocent_mu, sigma, c1, base_rate"),
        ({"draws": 500}, "without --pool or --formula"),
        ({"formula": "base_rate ~ department", "method": "classic"}, "--formula does not apply"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        lineups.base_rate(lineups.example("departments"), **options)


def test_a_department_that_records_no_filler_picks_is_not_pooled():
    parts = [
        records(0.5, 400, department="a"),
        records(0.5, 400, department="b").query("response != 'filler'"),
    ]
    with pytest.raises(InputError, match=r"no filler pick.*department=b"):
        lineups.base_rate(lineups.read(pd.concat(parts)), **QUICK)


def test_one_overall_rate_whatever_the_formulas_and_the_reference_level():
    rng = np.random.default_rng(4)
    weak = np.hstack(response_probabilities("max", 6, [1.3, 1.9, 2.4], mu=1.3))
    parts = []
    for department in "abcde":
        for weapon, guilty in (("no", GUILTY), ("yes", weak)):
            chances = 0.4 * guilty + 0.6 * INNOCENT
            counts = rng.multinomial(120, chances / chances.sum())
            parts.append(records(0, 0, department=department, weapon=weapon).assign(count=counts))
    rows = pd.concat(parts)
    as_one = lineups.base_rate(lineups.read(rows)).estimates["base_rate"]
    for names in ({}, {"no": "z"}):
        data = lineups.read(rows.replace({"weapon": names}))
        result = lineups.base_rate(data, formula=["base_rate ~ weapon", "mu ~ weapon"], **QUICK)
        assert result.estimates["overall_base_rate"] == as_one
        assert np.median(result.only.draws["overall_base_rate"]) == pytest.approx(as_one.estimate, abs=0.005)
        assert result.table("departments")["base_rate"].mean() == pytest.approx(as_one.estimate, abs=0.02)


def test_a_department_whose_weak_ids_go_unrecorded_is_not_set_apart():
    careless = records(0.5, 1500, department="z")
    lost = np.rint(careless["count"] * [0.9, 0.5, 0, 0, 0, 0, 0]).astype(int)
    unrated = careless.iloc[:1].assign(confidence=np.nan, count=lost.sum())
    parts = [records(0.5, 1500, department=k) for k in "abcd"]
    data = lineups.read(pd.concat([*parts, careless.assign(count=careless["count"] - lost), unrated]))
    result = lineups.base_rate(data, **QUICK)
    rates = result.only.draws["department_base_rate"]
    assert 0.1 < (rates[..., -1] > rates[..., :-1].mean(axis=-1)).mean() < 0.9
    last = result.table("departments").iloc[-1]
    assert last["lower"] < 0.5 < last["upper"]


def test_a_predictor_of_memory_alone_is_not_put_down_to_the_base_rate():
    weak = np.hstack(response_probabilities("max", 6, [1.3, 1.9, 2.4], mu=1.4))
    armed = np.rint(600 * (weak + INNOCENT) / 2).astype(int)
    parts = [records(0.5, 600, department=k, weapon="no") for k in range(5)]
    parts += [records(0, 0, department=k, weapon="yes").assign(count=armed) for k in range(5)]
    result = lineups.base_rate(lineups.read(pd.concat(parts)), formula="base_rate ~ weapon", **QUICK)
    contrasts = result.table("contrasts").set_index("parameter")
    assert contrasts.loc["base_rate", "lower"] < 0 < contrasts.loc["base_rate", "upper"]
    assert contrasts.loc["mu", "upper"] < 0


def test_lineups_that_count_for_a_fraction_are_expected_in_the_same_total():
    lost = records(0.5, 333, department="a").assign(confidence=[None, 2, 3, None, 2, 3, 1])
    data = lineups.read(pd.concat([lost, *(records(0.4, 301, department=k) for k in "abc")]))
    result = lineups.base_rate(data, **QUICK)
    observed, expected = result.table("check")[["observed", "expected"]].sum()
    assert observed != pytest.approx(round(observed), abs=0.01)
    assert expected == pytest.approx(observed)
    assert result.only.fit["g2"] >= 0
