import numpy as np
import pandas as pd
import pytest
from lineups.measures.tallies import ABSENT, PRESENT, area, frame, read, roc
from scipy import stats

from sdtlab import InputError, lineups

WEAK = [[20, 35, 60], [35, 25, 15], [50, 35, 25]]
BY = {"by": ["a", "b"], "bootstrap": 400}
PRECISELY = BY | {"bootstrap": 5000}


def crossed(*cells):
    """A 2 by 2 design, from each cell's target-present and target-absent counts."""
    return [frame(*cell, a=a, b=b) for cell, (a, b) in zip(cells, ["xp", "xq", "yp", "yq"], strict=True)]


def rows(result, table, parameter):
    return result.table(table).query("parameter == @parameter")


def test_unbalanced_cells_count_equally_and_dprime_follows_the_delta_method():
    cells = [
        (PRESENT, ABSENT),
        (np.multiply(WEAK, 5), np.multiply(ABSENT, 5)),
        (WEAK, ABSENT),
        (WEAK, ABSENT),
    ]
    result = lineups.compare(read(*crossed(*cells)), **PRECISELY)
    trials = np.sum(cells, axis=(2, 3))
    rates = np.array(cells)[:, :, 0].sum(axis=-1) / trials
    scores = stats.norm.ppf(rates)
    variance = (rates * (1 - rates) / trials / stats.norm.pdf(scores) ** 2).sum()
    sums = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1], [1, -1, -1, 1]]) @ (scores[:, 0] - scores[:, 1])
    terms = rows(result, "terms", "dprime")
    assert terms["term"].tolist() == ["a", "b", "a:b"]
    assert terms["statistic"].tolist() == pytest.approx(sums**2 / variance, rel=0.06)
    assert terms["p"].tolist() == pytest.approx(stats.chi2.sf(terms["statistic"], 1))
    assert result.estimates["dprime_main_effect[a: y - x]"].estimate == pytest.approx(sums[0] / 2)
    areas = [area(roc(present), roc(absent), roc(ABSENT)[-1]) for present, absent in cells]
    assert rows(result, "means", "pauc")["estimate"].tolist()[:2] == pytest.approx(
        np.reshape(areas, (2, 2)).mean(1)
    )
    contrasts = result.table("contrasts")
    assert ((contrasts["p"] <= 0.05) == (contrasts["lower"] * contrasts["upper"] > 0)).all()


def test_simple_effects_that_cancel_are_no_main_effect():
    result = lineups.compare(read(*crossed((PRESENT,), (WEAK,), (WEAK,), (PRESENT,))), **BY)
    verdict, sizes = result.only.summary[:2]
    assert verdict.endswith("there is an interaction of a with b; no other effect is clear.")
    assert "difference y − x is -" in sizes
    assert "where b = p" in sizes
    assert len(str(result).splitlines()) <= 40
    assert not any("higher for" in own or "lower for" in own for own in result.only.summary)


def test_a_main_effect_is_given_with_its_direction():
    result = lineups.compare(read(*crossed((PRESENT,), (PRESENT,), (WEAK,), (WEAK,))), **BY)
    assert "a main effect of a (higher for x); no other" in result.only.summary[0]
    assert "difference y − x, averaged over b, is -" in result.only.summary[1]


def test_several_conditions_lead_with_the_overall_test_and_the_pairs_that_differ():
    cells = crossed(*(np.multiply((own, ABSENT), 5) for own in (PRESENT, PRESENT, PRESENT, WEAK)))
    result = lineups.compare(read(*cells, define="cell={a}{b}"), by="cell", bootstrap=2000)
    overall, pairs = result.only.summary[:2]
    assert overall.startswith("On the partial AUC, the conditions differ: χ²(3) = ")
    assert "higher for xp, xq and yp than for yq; no other pair" in pairs
    assert len(str(result).splitlines()) <= 40


def test_a_mixed_design_gives_welchs_t_and_hotellings_t_squared():
    rng = np.random.default_rng(0)
    sizes = {"x": 8, "y": 20}
    picks = {
        a: rng.binomial(40, rng.uniform(0.3, 0.6, (n, 1)) + np.array([0, 0.02, 0.06]))
        for a, n in sizes.items()
    }
    trials = pd.DataFrame(
        {"participant": f"{a}{person}", "a": a, "b": b, "response": response, "count": count}
        for a in sizes
        for (person, b), picked in np.ndenumerate(picks[a])
        for response, count in (("suspect", picked), ("reject", 40 - picked))
    )
    mixed = rows(lineups.compare(trials, size=6, **PRECISELY), "terms", "choosing_rate").set_index("term")
    welch = stats.ttest_ind(*(own.mean(axis=1) for own in picks.values()), equal_var=False)
    assert mixed.loc["a", ["statistic", "df_error"]].tolist() == pytest.approx(
        [welch.statistic**2, welch.df], rel=0.06
    )
    within = lineups.compare(trials.query("a == 'x'"), size=6, **PRECISELY)
    steps = np.diff(picks["x"])
    t_squared = 8 * steps.mean(axis=0) @ np.linalg.solve(np.cov(steps.T), steps.mean(axis=0))
    (found,) = rows(within, "terms", "choosing_rate")[["statistic", "df", "df_error"]].to_numpy()
    assert found == pytest.approx([t_squared * 6 / (2 * 7), 2, 6], rel=0.06)


def test_the_cac_ignores_how_often_each_confidence_is_used():
    def cell(use, odds):
        tables = np.array([PRESENT, ABSENT]) * 20
        tables[:, 0] = np.array([[odds], [1]]) * use * [[1000, 2000, 4000], [1000, 500, 200]]
        tables[:, 2, 0] += 100_000 - tables.sum(axis=(1, 2))
        return tuple(tables)

    cells = [cell(use, odds) for use in ([4, 1, 1], [1, 1, 3]) for odds in (1, 2)]
    result = lineups.compare(read(*crossed(*cells)), **BY)
    effects = rows(result, "contrasts", "cac").query("effect == 'main'")["estimate"]
    assert effects.tolist() == pytest.approx([0, np.log(2)], abs=0.005)
    assert rows(result, "contrasts", "cac[90]").query("effect == 'main'")[
        "estimate"
    ].tolist() == pytest.approx([0, np.log(2)], abs=0.005)


def test_weak_responses_that_lose_their_confidence_make_no_term():
    frames = crossed(*[(np.multiply(PRESENT, 30), np.multiply(ABSENT, 30))] * 4)
    for own in frames[:2]:
        own["confidence"] = own["confidence"].mask(own["confidence"] == 30)
        own.loc[len(own)] = own.iloc[0].to_dict() | {"confidence": 30, "count": 1}
    assert (lineups.compare(read(*frames), **BY).table("terms")["p"] > 0.05).all()


def test_an_empty_cell_is_named_and_its_remedy_works():
    trials = pd.concat(crossed(*[(PRESENT,)] * 4)[:3])
    with pytest.raises(InputError, match="empty cell: no lineups were run where a is 'y' and b is 'q'"):
        lineups.compare(trials, **BY)
    joined = lineups.compare(trials, define="cell={a}-{b}", by="cell", bootstrap=200)
    assert set(joined.table("terms")["df"]) == {2}


def test_a_blank_is_no_level_of_a_factor():
    trials = pd.concat([*crossed(*[(PRESENT,)] * 4), frame(a="x"), frame(a="y")])
    with pytest.raises(InputError, match="'b' is blank"):
        lineups.compare(trials, **BY)
    assert set(lineups.compare(trials, drop="b=", **BY).table("terms")["df"]) == {1}


def test_a_cell_without_a_false_id_leaves_what_can_be_tested():
    none = [[0, 0, 0], *ABSENT[1:]]
    frames = [own.assign(designated_innocent="yes") for own in crossed((PRESENT, none), *[(PRESENT,)] * 3)]
    result = lineups.compare(read(*frames), **BY)
    assert set(result.table("terms")["parameter"]) == {"dprime", "choosing_rate"}
    assert sum("terms are not tested" in warning for warning in result.warnings) == 2
