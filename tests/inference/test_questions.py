"""Predictions, marginal means and contrasts, against the simulated truth and the fit's own coefficients."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import sdtlab
from sdtlab import InputError, lineups, ratings


def yes_no(cells, trials, seed=0):
    """Counts of a probit observer, whose d′ and criterion are columns of ``cells``."""
    rng = np.random.default_rng(seed)
    rows = cells.merge(pd.DataFrame({"stimulus": ["noise", "signal"]}), how="cross")
    yes = rng.binomial(trials, stats.norm.cdf(rows["d"] * (rows["stimulus"] == "signal") - rows["threshold"]))
    frame = pd.concat([rows.assign(rating=2, n=yes), rows.assign(rating=1, n=trials - yes)])
    return ratings.read(frame, count="n")


@pytest.fixture(scope="module")
def cells():
    frame = pd.MultiIndex.from_product(
        [["old", "young"], ["t1", "t2", "t3"]], names=["Age", "time"]
    ).to_frame(False)
    return frame.assign(d=[1.0, 1.2, 1.1, 1.5, 2.1, 1.8], threshold=[0.5, 0.6, 0.4, 0.7, 0.9, 0.8])


@pytest.fixture(scope="module", params=["ml", "bayes"])
def factorial(request, cells):
    return ratings.fit(yes_no(cells, 20_000), "mu ~ age * time", method=request.param)


def test_means_and_contrasts_are_those_of_the_cells(factorial, cells):
    means = factorial.means("time", parameter="mu")
    assert list(means) == ["time", "parameter", "estimate", "lower", "upper"]
    assert means["estimate"].tolist() == approx([1.25, 1.65, 1.45], abs=0.03)
    main = factorial.contrasts("age", parameter="mu")
    assert list(main) == ["contrast", "parameter", "estimate", "lower", "upper"]
    assert (main["contrast"].item(), main["estimate"].item()) == ("Age: young − old", approx(0.7, abs=0.03))
    simple = factorial.contrasts("age", by="time", parameter="mu")
    assert simple["estimate"].tolist() == approx([0.5, 0.9, 0.7], abs=0.05)
    coefficient = factorial.estimates["mu:Age[young]"]
    assert simple.iloc[0, -3:].tolist() == approx(
        [coefficient.estimate, coefficient.lower, coefficient.upper], abs=0.006
    )
    areas = stats.norm.cdf(cells["d"] / np.sqrt(2))
    assert factorial.means(parameter="auc")["estimate"].item() == approx(areas.mean(), abs=0.003)


def test_the_interval_of_a_main_effect_is_that_of_the_delta_method(factorial, cells):
    z = np.array([cells["d"] - cells["threshold"], -cells["threshold"]])
    variance = (stats.norm.cdf(z) * stats.norm.sf(z) / 20_000 / stats.norm.pdf(z) ** 2).sum() / 3**2
    main = factorial.contrasts("age", parameter="mu")
    assert (main["upper"] - main["lower"]).item() == approx(2 * 1.96 * np.sqrt(variance), rel=0.12)


def test_predicted_responses_are_the_rates(factorial, cells):
    predicted = factorial.predict(cells.iloc[[4, 0, 4]], responses=True)
    hits = predicted[(predicted["stimulus"] == "signal") & (predicted["rating"] == "2")]
    assert hits["row"].tolist() == [4, 0, 4]
    assert hits["estimate"].tolist() == approx(stats.norm.cdf([1.2, 0.5, 1.2]), abs=0.01)


@pytest.mark.parametrize("term", ["log(lag)", "scale(lag)", "lag", "center(lag) * group", "group / lag"])
def test_a_covariate_is_coded_for_new_rows_as_for_the_old(term):
    frame = pd.MultiIndex.from_product([["a", "b"], [1, 2, 4, 9]], names=["group", "lag"]).to_frame(False)
    slope = np.log(frame["lag"]) if "log" in term else frame["lag"] / 4
    fit = ratings.fit(
        yes_no(frame.assign(d=2 - slope / 2, threshold=0.5), 200_000), f"mu ~ {term}", method="ml"
    )
    new = np.array([3.0, 12.0])
    truth = 2 - (np.log(new) if "log" in term else new / 4) / 2
    assert fit.predict({"lag": new, "group": "b"}, parameter="mu")["estimate"].tolist() == approx(
        truth, abs=0.02
    )
    assert fit.contrasts("lag", at={"lag": new}, parameter="mu")["estimate"].item() == approx(
        np.diff(truth)[0], abs=0.02
    )
    at_mean = fit.means(at={"group": "a"} if "group" in term else None, parameter="mu")
    assert at_mean["estimate"].item() == approx(fit.estimates["mu"].estimate)


@pytest.fixture(scope="module")
def crossed():
    trials = ratings.simulate(participants=12, trials=15, mu=[1, 2], item_sd={"b": 0.8}, points=3)
    return ratings.fit(trials, "mu ~ condition + (1 | item)", draws=250)


def test_rows_are_for_the_typical_person_over_all_items_unless_they_name_one(crossed):
    conditions = crossed.table("conditions")
    means = crossed.means("condition")
    assert means.iloc[:, 2:].to_numpy() == approx(conditions[["estimate", "lower", "upper"]].to_numpy())
    own = crossed.predict({"condition": "A", "participant": 7}, parameter=["mu", "auc"])
    assert own["estimate"].tolist() == approx(
        [crossed.only.participants["7"][name].estimate for name in ("mu", "auc")]
    )
    effects = crossed.table("effects").query("parameter == 'b'").set_index("level")["estimate"]
    items = crossed.predict({"condition": "A", "item": effects.index}, parameter="b")
    assert (items["estimate"] - crossed.estimates["b"].estimate).tolist() == approx(effects.tolist(), abs=0.1)


def test_a_saved_fit_gives_the_same_answers(crossed, tmp_path):
    crossed.save(tmp_path / "fit.json")
    again = sdtlab.load(tmp_path / "fit.json")
    assert isinstance(again, sdtlab.Fit)
    assert again == crossed
    rows = {"condition": ["A", "B"], "participant": [1, 2]}
    pd.testing.assert_frame_equal(again.predict(rows, responses=True), crossed.predict(rows, responses=True))
    saved = crossed.to_dict()
    saved["results"][0]["fitted"]["terms"][1]["codings"] = []
    (tmp_path / "fit.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="damaged"):
        sdtlab.load(tmp_path / "fit.json")


def test_what_the_counts_leave_open_is_withheld():
    frame = pd.DataFrame({"group": ["easy", "hard"], "d": [20, 1.0], "threshold": 0.5})
    fit = ratings.fit(yes_no(frame, 100), "mu ~ group", method="ml")
    assert fit.means("group", parameter="mu")["estimate"].isna().tolist() == [True, False]
    with pytest.raises(InputError, match="cannot be estimated"):
        fit.contrasts("group", parameter="mu")


@pytest.fixture(scope="module")
def lab():
    return lineups.example("lab", bins=[60, 80])


def test_a_joint_lineup_fit_answers_as_its_profiles_do(lab):
    fit = lineups.fit(lab, by="condition", share="sigma")
    means = fit.means("condition", parameter="mu")
    for row in means.itertuples():
        own = fit.estimates[f"mu[{row.condition}]"]
        assert (row.estimate, row.lower, row.upper) == approx((own.estimate, own.lower, own.upper), abs=2e-4)
    contrasts = fit.contrasts("condition").set_index("parameter")
    assert list(contrasts.index) == ["mu", "c1"]
    own = fit.estimates["mu_difference[simultaneous - sequential]"]
    assert contrasts.loc["mu"].tolist()[1:] == approx([own.estimate, own.lower, own.upper], abs=0.006)


@pytest.fixture(scope="module")
def unlike_arms():
    """They differ in the lineup's size, in the suspect's position, and in having a designated suspect."""
    arms = {
        "early": {"positions": [1, 0, 0, 0], "size": 4, "innocent_mu": 1.0},
        "late": {"positions": [0, 0, 1, 1], "size": 4},
        "large": {"positions": [1, 1, 1, 1, 0, 0], "size": 6, "innocent_mu": 1.0},
    }
    frames = [
        lineups.simulate(rule="sequential", lineups=3000, **own).assign(arm=arm) for arm, own in arms.items()
    ]
    frame = pd.concat(frames, ignore_index=True)
    undesignated = (frame["arm"] == "late") & (frame["target"] == "absent")
    frame.loc[frame["arm"] == "late", "designated_innocent"] = "no"
    frame.loc[undesignated & (frame["response"] == "suspect"), "response"] = "filler"
    return lineups.read(frame)


@pytest.mark.parametrize("rule", ["max", "sequential", "correlated"])
@pytest.mark.parametrize(
    "options",
    [
        {"by": "arm", "joint": True},
        {"by": "arm", "share": "innocent_mu"},
        {"formula": ["mu ~ arm", "innocent_mu ~ 1"], "bootstrap": 20},
    ],
)
def test_predicted_responses_of_lineups_are_the_expected_counts(unlike_arms, rule, options):
    fit = lineups.fit(unlike_arms, rule=rule, **options)
    table = fit.table("responses").assign(arm=lambda own: own["condition"].str.removeprefix("arm = "))
    table["share"] = table["expected"] / table.groupby(["arm", "target"])["observed"].transform("sum")
    keys = ["arm", "size", "target", "response"]
    expected = table.query("response != 'pick'").groupby(keys)["share"].sum()
    predicted = (
        fit.predict({"arm": ["early", "late", "large"]}, responses=True).groupby(keys)["estimate"].first()
    )
    assert predicted[expected.index].tolist() == approx(expected.tolist(), abs=1e-6)
    assert predicted.reset_index().groupby("arm")["size"].nunique().max() == 1


def test_people_are_known_under_the_file_s_own_header():
    frame = ratings.simulate(participants=5, trials=60).rename(columns={"participant": "Subj_idx"})
    fit = ratings.fit(frame, draws=200)
    predicted = fit.predict(frame.groupby("Subj_idx").head(1), parameter="mu")["estimate"]
    assert predicted.tolist() == approx([own["mu"].estimate for own in fit.only.participants.values()])


def test_a_column_may_be_a_covariate_in_one_formula_and_a_factor_in_another():
    frame = pd.DataFrame({"dose": [1, 2, 8], "d": [1.0, 1.1, 1.7], "threshold": [0.2, 0.9, 0.5]})
    fit = ratings.fit(yes_no(frame, 50_000), ["mu ~ dose", "b ~ factor(dose)"], method="ml")
    conditions = fit.table("conditions").query("parameter == 'mu'")["estimate"].tolist()
    assert conditions == approx(frame["d"].tolist(), abs=0.02)
    assert fit.means("dose", parameter="mu")["estimate"].tolist() == approx(conditions)
    assert fit.estimates["mu"].estimate == approx(conditions[0])


def test_a_combination_that_was_not_run_has_no_mean():
    frames = [
        lineups.simulate(seed=seed).assign(delay=delay, weapon=weapon)
        for seed, (delay, weapon) in enumerate([("long", "no"), ("long", "yes"), ("short", "no")])
    ]
    fit = lineups.fit(pd.concat(frames), by=["delay", "weapon"], joint=True)
    assert fit.means("delay", parameter="mu")["estimate"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda fit: fit.means("conditon"), "Did you mean 'condition'"),
        (lambda fit: fit.means("condition", parameter="mew"), "no parameter 'mew'"),
        (lambda fit: fit.predict({"participant": 1}), "no column 'condition'"),
        (lambda fit: fit.predict({"condition": "C"}), "It has: A, B"),
        (lambda fit: fit.predict({"condition": "A", "participant": 99}), "Leave that column out"),
        (lambda fit: fit.predict({"condition": ["A", "B"], "item": [1, 2, 3]}), "differ in length"),
        (lambda fit: fit.contrasts("condition", at={"condition": "A"}), "two or more"),
        (lambda fit: fit.contrasts("condition", by="condition"), "named twice"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(crossed, ask, message):
    with pytest.raises(InputError, match=message):
        ask(crossed)
