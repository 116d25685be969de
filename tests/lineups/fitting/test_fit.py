import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import ndtr
from scipy.stats import chi2

import sdtlab
from sdtlab import InputError, lineups
from sdtlab.lineups.rules.catalogue import RULES
from sdtlab.lineups.rules.probabilities import response_probabilities
from sdtlab.plots.catalogue import charts

CRITERIA = (1.3, 1.8, 2.4)


def exact(
    rule="max",
    size=6,
    criteria=CRITERIA,
    innocent=(0, 1),
    trials=10**6,
    shared_sd=0,
    position=None,
    **culprit,
):
    """Counts in a model's own proportions, which a fit must turn back into its parameters."""
    extra = {"shared_sd": shared_sd, "positions": None if position is None else np.eye(size)[position - 1]}
    sides = {
        "present": {"mu": 1.7, "sigma": 1.2} | culprit,
        "absent": {"mu": innocent[0], "sigma": innocent[1]},
    }
    rows = []
    for target, suspect in sides.items():
        p = response_probabilities(rule, size, criteria, **suspect, **extra)
        rows += [(target, r, k + 1, n) for r in ("suspect", "filler") for k, n in enumerate(getattr(p, r))]
        rows.append((target, "reject", np.nan, p.reject))
    frame = pd.DataFrame(rows, columns=["target", "response", "confidence", "count"])
    frame = frame.assign(count=np.rint(frame["count"] * trials), lineup_size=size).query("count > 0")
    return frame if position is None else frame.assign(suspect_position=position)


def fit(*frames, **options):
    frame = pd.concat(frames, ignore_index=True)
    return lineups.fit(lineups.read(frame, scale=(1, max(frame["confidence"].max(), 2))), **options)


def values(result):
    return {name: estimate.estimate for name, estimate in result.estimates.items()}


def near(tolerance=2e-3, criteria=CRITERIA, **expected):
    named = {f"c{k + 1}": c for k, c in enumerate(criteria)}
    return pytest.approx({"mu": 1.7, "sigma": 1.2} | named | expected, abs=tolerance)


@pytest.mark.parametrize("rule", [name for name, rule in RULES.items() if rule.uses_confidence])
def test_each_rule_recovers_itself_from_mixed_sizes_and_ranks_first(rule):
    shared = {"shared_sd": 0.5} if rule == "correlated" else {}
    frames = [exact(rule, size, **shared) for size in (3, 8)]
    ranks = fit(*frames, rule="all").table("rules")
    twins = {"ensemble", "best-rest"}  # one model with rescaled criteria
    assert set(ranks["rule"][ranks["aic_difference"] < 2]) == (twins if rule in twins else {rule})
    result = fit(*frames, rule=rule)
    by_size = {f"c{k + 1}[size {size}]": c for size in (3, 8) for k, c in enumerate(CRITERIA)}
    assert values(result) == near(criteria=(), **by_size, **shared)


def test_criteria_that_rise_with_size_do_not_move_mu():
    result = fit(showups(), exact(size=2, criteria=(1.0, 1.6, 2.2)), exact(size=8))
    estimates = values(result)
    names = ["mu", "sigma", "r1[size 1]", "c1[size 1]", "c1[size 2]", "c1[size 8]"]
    assert [estimates[name] for name in names] == pytest.approx([1.7, 1.2, 0.2, 0.9, 1.0, 1.3], abs=2e-3)
    assert result.only.fit["df"] == (10 + 12 + 12) - (2 + 5 + 3 + 3)
    assert result.meanings["c2[size 8]"] == "criterion for confidence 2"
    (ax,) = sdtlab.plot(result, "distributions").axes
    assert [len(lines.get_segments()) for lines in ax.collections] == [3, 3, 3]


def test_conditions_share_criteria_size_by_size():
    sizes = pd.concat([exact(size=2, criteria=(1.0, 1.6, 2.2)), exact(size=8)])
    frames = sizes.assign(g="a"), sizes.assign(g="b")
    shared = fit(*frames, by="g", share="criteria")
    assert [values(shared)[f"c1[size {n}]"] for n in (2, 8)] == pytest.approx([1.0, 1.3], abs=2e-3)
    assert shared.table("tests")["df"][0] == 6
    apart = values(fit(*frames, by="g", joint=True, fix={"c1[b, size 2]": 1.1}))
    assert apart["c1_difference[b - a, size 2]"] == pytest.approx(0.1, abs=2e-3)


def test_sizes_can_still_be_made_to_share_criteria():
    frames = [exact(size=n).assign(members=n) for n in (3, 8)]
    assert values(fit(*frames, by="members", share="mu,sigma,criteria")) == near()


@pytest.mark.parametrize("options", [{"joint": True}, {"test": "criteria", "bootstrap": 20}])
def test_levels_that_a_condition_never_used_add_no_degrees_of_freedom(options):
    first = exact(trials=500).assign(g="a")
    second = exact(trials=300, mu=1.2).replace({"confidence": {2: 4, 3: 5}}).assign(g="b")
    joint = fit(first, second, by="g", **options)
    apart = fit(first, second, by="g").results
    for name in "g2", "df", "parameters":
        assert joint.only.fit[name] == pytest.approx(sum(group.fit[name] for group in apart), abs=1e-3)
    assert values(joint)["c4[b]"] == pytest.approx(apart[1].estimates["c2"].estimate, abs=1e-3)
    assert joint.meanings["c4[b]"] == "criterion for confidence 4"
    assert joint.table("tests")["df"].iloc[-1] == (3 + 5) - 5  # a has nothing to identify c4 and c5
    assert not [warning for warning in joint.warnings if "coincide" in warning or "identify" in warning]


def test_sequential_uses_each_position():
    result = fit(
        exact("sequential", position=2), exact("sequential", position=6, trials=10**5), rule="sequential"
    )
    assert values(result) == near()


def test_a_biased_lineup_gets_its_own_innocent_suspect_by_default():
    assert values(fit(exact(innocent=(0.8, 1)))) == near(innocent_mu=0.8)
    free = fit(exact(innocent=(0.8, 1.4)), innocent_distribution="free")
    assert values(free) == near(innocent_mu=0.8, innocent_sigma=1.4)
    assert "clearly unlike" in " ".join(
        fit(exact(innocent=(0.8, 1)), innocent_distribution="filler").warnings
    )


def test_linear_criteria():
    k = np.arange(1, 12)
    criteria = 0.3 * np.log(k / (12 - k)) + 1.9
    result = fit(exact(criteria=criteria), thresholds="linear")
    assert values(result) == near(criteria=criteria, a=0.3, b=1.9)
    assert result.only.fit["parameters"] == 4


def showups():
    edges = np.array([-np.inf, -0.5, 0.2, 0.9, 1.5, 2.1, np.inf])
    answers = [("reject", 3), ("reject", 2), ("reject", 1), ("suspect", 1), ("suspect", 2), ("suspect", 3)]
    rows = [
        (target, *answer, round(1e6 * p), 1)
        for target, mu, sigma in (("present", 1.7, 1.2), ("absent", 0, 1))
        for answer, p in zip(answers, np.diff(ndtr((edges - mu) / sigma)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["target", "response", "confidence", "count", "lineup_size"])


@pytest.mark.parametrize("rule", ["max", "correlated", "ensemble"])
def test_showups_use_confidence_in_rejections_and_pay_only_for_what_they_use(rule):
    result = fit(showups(), rule=rule)
    assert values(result) == near(criteria=(0.9, 1.5, 2.1), r1=0.2, r2=-0.5)
    assert result.only.fit["df"] == 10 - 7


def test_showups_beside_lineups():
    found = values(
        fit(showups().assign(kind="showup"), exact().assign(kind="six"), by="kind", share="mu,sigma")
    )
    assert (found["mu"], found["c1[six]"], found["r2[showup]"]) == pytest.approx((1.7, 1.3, -0.5), abs=2e-3)
    assert "r1[six]" not in found


def test_yes_or_no_showups_cannot_give_sigma():
    frame = showups().assign(confidence=1)
    assert values(fit(frame))["mu"] == pytest.approx((1.7 - 0.9) / 1.2 + 0.9, abs=1e-3)
    unequal = fit(frame, variance="unequal")
    assert math.isnan(values(unequal)["sigma"])
    assert "do not identify mu, sigma" in unequal.warnings[0]
    assert "Showups give two rates" in fit(frame, rule="2ht").warnings[1]
    hits, false_ids = ndtr((1.7 - 0.9) / 1.2), ndtr(-0.9)
    detection = values(fit(frame, rule="2ht", fix={"dA": 0}))["dP"]
    assert detection == pytest.approx((hits - false_ids) / (1 - false_ids), abs=1e-4)


def test_a_pick_without_confidence_adds_its_summed_probability():
    rated = exact(trials=200)
    blank = pd.DataFrame(
        {"target": "present", "response": ["suspect", "filler"], "count": [40, 9], "lineup_size": 6}
    )
    counts = {key: rows["count"].to_numpy() for key, rows in rated.groupby(["target", "response"])}

    def deviance(theta):
        guilty = response_probabilities("max", 6, theta[2:], mu=theta[0], sigma=theta[1])
        sides = {"present": guilty, "absent": response_probabilities("max", 6, theta[2:])}
        total = sum(counts[t, r] @ np.log(np.ravel(getattr(sides[t], r))) for t, r in counts)
        return -2 * (total + 40 * np.log(guilty.suspect.sum()) + 9 * np.log(guilty.filler.sum()))

    slow = minimize(deviance, [1.7, 1.2, *CRITERIA], method="Nelder-Mead", tol=1e-6)
    result = fit(rated, blank)
    assert list(values(result).values()) == pytest.approx(slow.x, abs=1e-4)
    assert result.only.fit["df"] == fit(rated).only.fit["df"] == 7


def test_an_unused_level_gets_no_criterion_and_many_levels_work():
    frame = exact()
    assert values(fit(frame.assign(confidence=frame["confidence"] * 2))) == near()
    criteria = np.linspace(1.2, 2.8, 70)
    result = fit(exact(criteria=criteria, trials=10**7))
    assert values(result) == near(criteria=criteria)
    c1, c2 = result.estimates["c1"], result.estimates["c2"]
    assert c2.upper - c2.lower == pytest.approx(c1.upper - c1.lower, rel=0.05)


@pytest.fixture(scope="module")
def two():
    return exact(trials=400).assign(délai="très long"), exact(trials=700, mu=1.3).assign(délai="court")


def test_likelihood_ratio_agrees_with_separate_fits_and_with_the_profile(two):
    joint, apart = fit(*two, by="délai", joint=True), fit(*two, by="délai")
    assert joint.only.fit["g2"] == pytest.approx(sum(r.fit["g2"] for r in apart.results), abs=1e-6)
    test = joint.table("tests").set_index("hypothesis").loc["same mu"]
    rise = fit(*two, by="délai", share="mu").only.fit["g2"] - joint.only.fit["g2"]
    assert tuple(test) == pytest.approx((rise, 1, chi2.sf(rise, 1)))
    edge = fit(*two, by="délai", joint=True, level=1 - test["p"]).estimates[
        "mu_difference[très long - court]"
    ]
    assert edge.lower == pytest.approx(0, abs=1e-4)
    limit = joint.estimates["mu[court]"].upper
    held = fit(*two, by="délai", fix={"mu[court]": limit})
    assert held.table("tests")["p"][0] == pytest.approx(0.05, abs=1e-4)
    assert math.isnan(held.estimates["mu[court]"].upper)


@pytest.mark.parametrize("resample", [None, "model"])
def test_each_condition_bootstraps_its_own_rows(two, resample):
    profiled, resampled = fit(*two, by="délai"), fit(*two, by="délai", bootstrap=2000, resample=resample)
    for one, other in zip(profiled.results, resampled.results, strict=True):
        a, b = one.estimates["mu"], other.estimates["mu"]
        assert (b.estimate, b.lower, b.upper) == pytest.approx((a.estimate, a.lower, a.upper), abs=0.02)


def test_a_reversed_scale_is_the_same_as_recoding():
    frame = exact(trials=500)
    flipped = lineups.fit(lineups.read(frame.assign(confidence=4 - frame["confidence"]), scale=(3, 1)))
    assert values(flipped) == values(fit(frame))


def test_below_chance_and_perfect_accuracy_are_reported_as_they_are():
    assert values(fit(exact(mu=-0.6))) == near(mu=-0.6, tolerance=0.01)
    perfect = fit(exact(trials=40, mu=9), variance="equal")
    assert math.isnan(perfect.estimates["mu"].estimate) or perfect.estimates["mu"].upper == 10
    assert "mu" in " ".join(perfect.warnings)


def test_a_group_that_cannot_be_fitted_says_why_and_spares_the_rest():
    frame = exact(trials=300)
    result = fit(frame.assign(g="a"), frame.query("response == 'reject'").assign(g="b"), by="g")
    assert [bool(r.estimates) for r in result.results] == [True, False]
    assert "Nobody picked" in result.results[1].summary[0]


def test_people_who_differ_widen_the_intervals_and_tests():
    rng = np.random.default_rng(0)
    people = [
        exact(trials=60, mu=mu).assign(participant=i, half=i % 2)
        for i, mu in enumerate(rng.normal(1.5, 0.7, 40))
    ]
    options = {"by": "half", "test": "mu", "variance": "equal"}
    default, naive = fit(*people, **options), fit(*people, resample="lineups", **options)
    means = [[values(fit(p, variance="equal"))["mu"] for p in people[half::2]] for half in (0, 1)]
    error = math.sqrt(sum(np.var(m, ddof=1) / 20 for m in means))
    found = default.estimates["mu_difference[1 - 0]"]
    assert found.upper - found.lower == pytest.approx(2 * 2.02 * error, rel=0.2)
    assert default.table("tests")["p"][0] > naive.table("tests")["p"][0]
    assert math.isnan(default.only.fit["p"])
    assert "treated as independent" in naive.warnings[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "maximum"}, "Use one of"),
        ({"rule": "2ht", "variance": "equal"}, "--variance does not apply"),
        ({"rule": "2ht,max"}, "cannot be ranked"),
        ({"share": "mu"}, "--share does not apply"),
        ({"by": "délai", "share": "sigam"}, "Did you mean 'sigma'"),
        ({"fix": {"shared_sd": 0.3}}, "does not have"),
        ({"fix": {"sigma": 1.1}, "variance": "equal"}, "does not have"),
        ({"fix": {"sigma": -1}}, "from 0.1 to 6"),
        ({"fix": {"mu": "high"}}, "gives each name a number"),
        ({"fix": {"c2": 2}}, "fix c1 too"),
        ({"by": "délai", "share": "mu", "fix": {"mu[court]": 1}}, "does not have"),
        ({"by": "délai", "share": "mu", "test": "mu"}, "constrains nothing"),
        ({"test": "mu"}, "only one"),
        ({"objective": "cohen2020", "bootstrap": 100}, "not a likelihood"),
        ({"resample": "participants"}, "--participant"),
        ({"bootstrap": 0}, "between 20"),
        ({"level": 95}, "between 0 and 1"),
    ],
)
def test_bad_options_are_refused(two, options, message):
    with pytest.raises(InputError, match=message):
        fit(*two, **options)


def test_field_data_are_sent_to_base_rate(run):
    outcome = run("lineups", "fit", "--example", "police")
    assert outcome.code == 2
    assert "base-rate" in outcome.err


def test_the_roc_figure_shows_the_observed_rates():
    result = fit(exact(trials=1000), rule="max,ensemble")
    assert list(charts(result)) == ["responses", "roc", "zroc", "distributions", "estimates", "rules"]
    points = sdtlab.plot(result, "roc").axes[0].lines[1].get_ydata()
    hits = response_probabilities("max", 6, CRITERIA, mu=1.7, sigma=1.2).suspect
    assert points[:3] == pytest.approx(np.cumsum(hits[::-1]), abs=2e-3)


def test_showups_and_correlated_lineups_can_have_one_sigma():
    rows = [
        pd.DataFrame(exact("correlated", size, mu=1.8, sigma=sigma, shared_sd=0.5)).assign(g=size)
        for size, sigma in ((1, 1.6), (6, 1.1))
    ]
    data = lineups.read(pd.concat(rows))
    apart = lineups.fit(data, rule="correlated", by="g", joint=True, test="mu")
    together = lineups.fit(data, rule="correlated", by="g", share="sigma", test="mu")
    assert together.only.fit["df"] == apart.only.fit["df"] + 1
    assert together.only.fit["g2"] > 1000 * apart.only.fit["g2"]
    assert 1.1 < together.estimates["sigma"].estimate < 1.6
