"""The defaults of ``ratings.fit`` on designs where a simpler model gives a confident wrong answer."""

import numpy as np
import pandas as pd
import pytest
from rating_defaults import CELLS, run_study
from rating_oracle import from_counts, linear_thresholds, probabilities
from scipy.special import ndtr, ndtri

from sdtlab import FitError, InputError, ratings
from sdtlab.inference.design.statement import model_table
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification

WITHIN = "mu ~ {0} + (1 + {0} | participant)"


def conditions(tables, trials=10**5, **columns):
    """One observer's expected counts, from probabilities by condition, stimulus and rating."""
    condition, signal, rating = np.indices(np.shape(tables)).reshape(3, -1)
    frame = pd.DataFrame({name: np.asarray(values)[condition] for name, values in columns.items()})
    count = np.round(trials * np.ravel(tables)).astype(int)
    return frame.assign(stimulus=np.where(signal, "old", "new"), rating=rating + 1, count=count)


def two_conditions(second, levels=6, **options):
    first = probabilities(linear_thresholds(0.6, 0.6, levels), 1.2, 1.25 if levels > 2 else 1)
    return conditions([first, second], condition=["first", "second"], **options)


def value(result, table, name):
    return result.table(table).query("parameter == @name")["estimate"].tolist()


@pytest.mark.parametrize(
    "second",
    [
        probabilities(linear_thresholds(0.6, 1.1, 6), 1.2, 1.25),
        probabilities(linear_thresholds(1.0, 0.6, 6), 1.2, 1.25),
        probabilities(linear_thresholds(0.6, 0.6, 6), 1.2, 1.7),
        probabilities(np.array([-0.9, 0.4, 0.6, 0.7, 1.3]), 1.2, 1.25),
    ],
    ids=["shift", "spread", "sigma", "spacing"],
)
@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_a_change_of_thresholds_or_sigma_is_no_change_of_mu(second, method):
    result = ratings.fit(two_conditions(second), "mu ~ condition", method=method)
    assert result.estimates["mu:condition[second]"].estimate == pytest.approx(0, abs=0.005)


def test_shared_thresholds_can_be_asked_for_and_the_check_says_where_they_fail():
    frame = two_conditions(probabilities(linear_thresholds(0.6, 1.1, 6), 1.2, 1.25), trials=2000)
    result = ratings.fit(frame, ["mu ~ condition", "b ~ 1", "sigma ~ 1"])
    assert result.estimates["mu:condition[second]"].upper < -0.3
    assert result.table("model")["parameter"].tolist() == ["mu"]
    check = result.table("check").set_index(["condition", "stimulus"])
    assert check.loc[("condition = second", "noise"), "p"] == 0
    assert check.loc[("condition = second", "noise"), "observed_share"] == pytest.approx(
        ndtr(1.1 + 0.6 * np.log(1 / 5)), abs=0.001
    )
    assert "greatest in noise trials where condition" in result.warnings[0]


def test_d_a_and_c_are_those_of_the_rates():
    second = probabilities(linear_thresholds(0.6, 1.4, 6), 2.8, 1.5)
    result = ratings.fit(two_conditions(second), "mu ~ condition")
    z_false_alarms, z_hits = ndtri(second[:, 3:].sum(axis=1))
    assert value(result, "conditions", "criterion")[1] == pytest.approx(
        -(z_hits + z_false_alarms) / 2, abs=0.003
    )
    assert value(result, "conditions", "d_a")[1] == pytest.approx(2.8 * np.sqrt(2 / (1 + 1.5**2)), abs=0.003)


@pytest.mark.parametrize("labels", [["brief", "long"], ["z", "long"]])
def test_a_large_effect_is_not_shrunk_whichever_level_is_the_reference(labels):
    tables = [probabilities(np.array([mu / 2]), mu) for mu in (0, 3.6)]
    result = ratings.fit(conditions(tables, trials=200, soa=labels), "mu ~ soa")
    assert abs(value(result, "contrasts", "mu")[0]) == pytest.approx(3.6, abs=0.08)
    assert min(value(result, "conditions", "auc")) == pytest.approx(0.5, abs=0.005)
    assert not result.warnings


def test_a_prior_that_the_data_contradict_is_reported():
    tables = [probabilities(np.array([mu / 2]), mu) for mu in (0, 3.6)]
    frame = conditions(tables, trials=200, soa=["brief", "long"])
    (warning,) = ratings.fit(frame, "mu ~ soa", prior_set="narrow").warnings
    assert "contradict the prior mu:soa ~ normal(0, 0.5): they call for a higher" in warning


def test_every_cell_of_an_interaction_gets_its_own_value():
    mu = [2, 1, 0.5, 1.5, 0.5, 1.5, 1, 2]
    factors = dict(zip("abc", np.array(["p", "q"])[np.indices((2, 2, 2)).reshape(3, -1)], strict=True))
    frame = conditions([probabilities(np.array([0.5]), own) for own in mu], **factors)
    assert value(ratings.fit(frame, "mu ~ a:b:c", draws=300), "conditions", "mu") == pytest.approx(
        mu, abs=0.005
    )
    cells = ratings.fit(frame, "mu ~ 0 + a:b:c", draws=300)
    assert cells.estimates["mu:a[q]:b[p]:c[p]"].estimate == pytest.approx(0.5, abs=0.005)
    crossed = ratings.fit(frame, "mu ~ a * b * c", draws=300)
    assert crossed.meanings["mu:a[q]"] == "effect of a[q] on mu where b = p and c = p"
    assert crossed.estimates["mu:a[q]"].estimate == pytest.approx(-1.5, abs=0.005)
    summed = ratings.fit(frame, "mu ~ C(a, sum) * C(b, sum) * C(c, sum)", draws=300).estimates
    assert [summed[name].estimate for name in ("mu", "mu:a[p - mean]")] == pytest.approx([1.25, 0], abs=0.005)


def test_people_with_independent_d_prime_and_c_keep_their_spread_and_correlation():
    rng = np.random.default_rng(3)
    mu, c = rng.normal([[1.2], [0]], [[0.5], [0.2]], (2, 300))
    b = c + mu / 2
    counts = rng.multinomial(30, [probabilities(np.array([own]), m) for m, own in zip(mu, b, strict=True)])
    estimates = ratings.fit(from_counts(counts), draws=300).estimates
    for name, truth in {"sd_mu": mu.std(), "sd_b": b.std(), "cor(mu, b)": np.corrcoef(mu, b)[0, 1]}.items():
        assert estimates[name].estimate == pytest.approx(truth, abs=0.05)
    independent = ratings.fit(from_counts(counts), draws=300, independent=True).estimates
    assert "cor(mu, b)" not in independent
    assert independent["sd_mu"].upper < mu.std()


def word_study(people, items, seed):
    """Each word is rare or common, and old for half of the people."""
    rng = np.random.default_rng(seed)
    person, item = np.indices((people, items)).reshape(2, -1)
    old = (person + item // 2) % 2 == 1
    familiarity, strength = rng.normal([[0], [1.8]], 0.8, (2, items))
    evidence = familiarity[item] + old * strength[item] + rng.normal(size=len(item))
    frame = pd.DataFrame({"participant": person, "item": item, "kind": np.where(item % 2, "rare", "common")})
    return frame.assign(
        stimulus=np.where(old, "old", "new"), rating=1 + np.digitize(evidence, [0, 0.9, 1.8])
    ), evidence


def test_the_area_and_the_roc_include_the_variance_of_items():
    frame, evidence = word_study(12, 80, seed=1)
    old = (frame["stimulus"] == "old").to_numpy()
    result = ratings.fit(frame, "mu ~ (1 | item)", thresholds="linear", draws=300)
    auc = np.greater.outer(evidence[old], evidence[~old]).mean()
    assert result.estimates["auc"].estimate == pytest.approx(auc, abs=0.02)
    assert (
        ndtr(result.estimates["mu"].estimate / np.hypot(1, result.estimates["sigma"].estimate)) > auc + 0.04
    )
    roc = result.table("roc")
    assert np.trapezoid(roc["hit_rate"], roc["false_alarm_rate"]) == pytest.approx(auc, abs=0.02)
    assert result.estimates["d_a"].estimate == pytest.approx(
        np.sqrt(2) * ndtri(result.estimates["auc"].estimate)
    )


def whole_model(frame, formula, **options):
    options = {"independent": False} | options
    specification = Specification.of(formula, "linear", "equal-variance", None, "default", **options)
    table = model_table(RatingModel(ratings.read(frame), specification).design)["model"].frame
    return dict(zip(table["parameter"], table["formula"], strict=True))


def test_items_get_effects_when_a_formula_tests_their_property():
    frame = word_study(6, 24, seed=2)[0]
    frame["block"] = np.where((frame["item"] // 4 + frame["participant"]) % 2, "early", "late")
    frame["group"] = np.where(frame["participant"] < 3, "young", "old")
    assert whole_model(frame, "mu ~ kind") == {
        "mu": "1 + kind + (1 + kind | participant) + (1 | item)",
        "a": "1 + kind + (1 + kind | participant, independent slopes)",
        "b": "1 + kind + (1 + kind | participant, independent slopes) + (1 | item)",
    }
    frame["list"] = np.where(frame["item"] // 2 % 2, "A", "B")  # all old for one person, and new for the next
    assert whole_model(frame, "mu ~ list")["mu"] == "1 + list + (1 | participant) + (1 | item)"
    own_words = frame.assign(item=np.arange(len(frame)))
    for model in (whole_model(frame, "mu ~ kind", no_items=True), whole_model(own_words, "mu ~ kind")):
        assert model["mu"] == "1 + kind + (1 + kind | participant)"
    assert whole_model(frame, ["mu ~ group * block", "b ~ group"]) == {
        "mu": "1 + group + block + group:block + (1 + block | participant)",
        "a": "1 + group + (1 | participant)",
        "b": "1 + group + (1 | participant)",
    }


def test_a_level_without_noise_trials_is_refused_unless_the_thresholds_are_shared():
    frame = two_conditions(probabilities(linear_thresholds(0.6, 0.6, 6), 2.0, 1.25))
    frame = frame.query("condition == 'first' or stimulus == 'old'")
    with pytest.raises(InputError, match=r"no noise trials.*b ~ 1"):
        ratings.fit(frame, "mu ~ condition")
    shared = ratings.fit(frame, ["mu ~ condition", "b ~ 1"])
    assert shared.estimates["mu:condition[second]"].estimate == pytest.approx(0.8, abs=0.01)


def test_a_stimulus_that_nothing_names_as_the_signal_has_no_sd_of_its_own():
    frame = conditions([probabilities(linear_thresholds(0.6, 0.6, 4), 1.2, 1.4)], task=["only"])
    sides = pd.DataFrame(
        {
            "Stimulus": np.where(frame["stimulus"] == "old", 2, 1),
            "Response": np.where(frame["rating"] > 2, 2, 1),
            "Confidence": np.where(frame["rating"].isin([1, 4]), 2, 1),
        }
    ).loc[lambda rows: rows.index.repeat(frame["count"] // 100)]
    swapped = sides.assign(Stimulus=3 - sides["Stimulus"], Response=3 - sides["Response"])
    one, other = (ratings.fit(rows.assign(Subj_idx=1), method="ml").estimates for rows in (sides, swapped))
    assert one["mu"].estimate == pytest.approx(other["mu"].estimate, abs=1e-4)
    assert one["criterion"].estimate == pytest.approx(-other["criterion"].estimate, abs=1e-4)
    with pytest.raises(InputError, match="nothing says which stimulus is the signal"):
        ratings.fit(sides.assign(Subj_idx=1), model="dual-process")


def test_a_group_without_errors_gets_no_maximum_likelihood_estimate():
    with pytest.raises(FitError, match="no finite maximum-likelihood estimate"):
        ratings.fit(from_counts([[[15, 5, 3, 0], [0, 0, 2, 19]]] * 5), method="ml")


def test_a_pure_shift_of_criterion_is_no_evidence_for_an_effect_on_mu():
    frame = two_conditions(probabilities(linear_thresholds(0.6, 1.1, 6), 1.2, 1.25), trials=2000)
    for options in ({"formula": "mu ~ condition"}, {"candidate": "mu ~ condition"}):
        result = ratings.compare(frame, thresholds="linear", **options)
        assert result.table("models")["model"][0] in ("no effects on mu", "base")
        assert 1.5 < result.estimates["log_bayes_factor"].estimate < 3


def test_the_quickest_simulated_designs_are_covered_without_bias():
    """Twenty-four studies have 72 intervals, of which 3.6 should miss. Ten or more would at p = 0.003."""
    cells = [CELLS[number] for number in (1, 2, 4, 15)]
    studies = [(cell, run_study((cell, number))) for cell in cells for number in range(6)]
    limits = [(study[name], truth) for cell, study in studies for name, truth in cell.truth.items()]
    assert sum(not lower <= truth <= upper for (_, lower, upper), truth in limits) < 10
    assert np.mean([study["effect"][0] - study["drawn_effect"] for _, study in studies]) == pytest.approx(
        0, abs=0.05
    )


def test_published_effects_are_found(data_dir):
    folder = data_dir / "ratings"
    faces = ratings.fit(folder / "horry_wright_counts.csv", WITHIN.format("face"), draws=500).estimates
    assert 0.40 < faces["mu:face[white]"].estimate < 0.45
    masking = ratings.fit(folder / "masking_two_soas.csv", WITHIN.format("soa"), draws=500).estimates
    assert masking["auc"].estimate == pytest.approx(0.5, abs=0.01)
    assert masking["mu:soa[long]"].estimate == pytest.approx(3.6, abs=0.1)
    readers = ratings.read(folder / "van_dyke.csv", signal="truth=1", rating="rating", participant="reader")
    cases = ratings.fit(readers, [f"{name} ~ treatment + (1 | case)" for name in ("mu", "b")], draws=500)
    assert cases.estimates["auc"].estimate == pytest.approx(0.91, abs=0.01 + 0.005)  # with Monte Carlo error
    memory = ratings.read(folder / "confcontr.csv", signal="isold=1", yes="sayold=1", participant="subno")
    assert ratings.fit(memory).estimates["sd_mu"].estimate == pytest.approx(0.38, abs=0.02)


def groups_with_a_stricter_criterion(of_lures, levels):
    """Exact counts of 16 people with one μ. Only the targets say whose lists were strong."""
    offsets = np.tile(np.linspace(-0.3, 0.3, 8), 2)
    tables = [probabilities(np.array([b]), 1.0) for b in np.repeat([0.4, 1.1], 8) + offsets]
    frame = conditions(tables, trials=60, participant=range(16), strength=np.repeat(levels, 8))
    return frame.assign(strength=frame["strength"].astype(object).where(frame["stimulus"] == "old", of_lures))


@pytest.mark.parametrize(
    ("of_lures", "levels"), [(None, ["a", "b"]), ("lure", ["a", "b"]), (0, [1, 2])], ids=str
)
def test_lures_belong_to_their_person_when_strength_differs_between_people(of_lures, levels):
    result = ratings.fit(groups_with_a_stricter_criterion(of_lures, levels), "mu ~ strength", draws=300)
    assert value(result, "contrasts", "mu") == pytest.approx([0], abs=0.04)
    assert value(result, "contrasts", "b") == pytest.approx([0.7], abs=0.05)
    assert "Noise trials were given the strength of their own participant." in result.only.summary


def test_lures_belong_to_their_block_when_strength_differs_between_blocks():
    frame = groups_with_a_stricter_criterion(None, ["a", "b"])
    block, person = np.divmod(frame["participant"], 8)
    frame = frame.assign(participant=person, Block=(block + person) % 2)
    result = ratings.fit(frame, "mu ~ strength", draws=300)
    assert value(result, "contrasts", "mu") == pytest.approx([0], abs=0.04)
    assert "Noise trials were given the strength of their own participant and Block." in result.only.summary


@pytest.mark.parametrize("formula", ["b ~ condition", "sigma ~ condition", "a ~ condition"])
def test_a_change_of_mu_is_no_change_of_another_parameter(formula):
    frame = two_conditions(probabilities(linear_thresholds(0.6, 0.6, 6), 2.0, 1.25))
    estimates = ratings.fit(frame, formula, draws=300).estimates
    assert estimates[f"{formula.split()[0]}:condition[second]"].estimate == pytest.approx(0, abs=0.005)
    assert estimates["mu:condition[second]"].estimate == pytest.approx(0.8, abs=0.005)


def test_a_candidate_with_an_effect_is_compared_with_a_model_without_it():
    frame = two_conditions(probabilities(linear_thresholds(0.6, 1.1, 6), 1.2, 1.25), trials=500)
    options = {"thresholds": "linear", "method": "ml"}
    added = ratings.compare(frame, "b ~ condition", formula="mu ~ condition", **options)
    assert added.table("models")[["model", "parameters"]].to_numpy().tolist() == [
        ["b ~ condition", 8],
        ["base", 7],
    ]
    assert added.estimates["aic_difference"].estimate > 20
    assert added.table("formulas").query("parameter == 'b'")["model"].tolist() == ["b ~ condition"]
    texts = ["b ~ condition", "mu ~ condition; b ~ condition", "mu ~ condition"]
    ranked = ratings.compare(frame, texts, **options).table("models")
    assert ranked[["model", "parameters"]].to_numpy().tolist() == [
        *map(list, zip(texts, [7, 8, 7], strict=True))
    ]


@pytest.mark.parametrize(("header", "found"), [("Word", True), ("stim_id", True), ("trial", False)])
def test_items_are_found_under_their_usual_headers(header, found):
    frame = word_study(6, 24, seed=2)[0].rename(columns={"item": header})
    assert whole_model(frame, "mu ~ kind")["mu"].endswith(f"(1 | {header})") == found
    assert whole_model(frame, f"mu ~ kind + (1 | {header})")["mu"].count(header) == 1


@pytest.mark.parametrize(("bars", "where"), [("|", "x = 13 (its mean)"), ("||", "x = 0")])
def test_the_sd_of_an_intercept_says_where_it_holds(bars, where):
    frame = word_study(6, 24, seed=2)[0].assign(x=lambda rows: 12 + rows["item"] % 3)
    formula = f"mu ~ x + (1 + x {bars} participant)"
    specification = Specification.of(formula, "linear", "equal-variance", None, "default", False)
    meanings = RatingModel(ratings.read(frame), specification).meanings()
    assert meanings["sd_mu"] == f"SD of mu across people, where {where}"
    assert meanings["sd_mu:x"] == "SD of the effect of x on mu across people"


def test_an_interval_does_not_end_at_the_limit_of_the_search():
    mu = ratings.fit(from_counts([[[15, 5], [0, 20]]]), method="ml").estimates["mu"]
    assert 1.5 < mu.lower < 2.5
    assert mu.upper == np.inf
    assert (
        ratings.fit(from_counts([[[12, 6, 2, 0], [0, 0, 1, 14]]]), method="ml").estimates["sigma"].lower == 0
    )


def test_saturated_yes_no_fits_claim_no_test_of_fit():
    counts = [[[15 + person % 4, 5], [person, 20]] for person in range(8)]
    result = ratings.fit(from_counts(counts), method="ml", bootstrap=20).only
    assert result.fit["df"] == 0
    assert "test" not in " ".join(result.summary)


@pytest.mark.parametrize("each", [1, 10])
def test_people_pooled_as_one_observer_get_intervals_only_if_their_ratings_are_independent(each):
    person = np.arange(40 * each) // each
    frame = pd.DataFrame({"participant": person, "stimulus": np.where(person % 2, "old", "new")})
    result = ratings.describe(ratings.read(frame.assign(rating=1 + person % 2 + person // 2 % 3)))
    lead = np.subtract.outer(2 + np.arange(20) % 3, 1 + np.arange(20) % 3)
    assert result.estimates["auc"].estimate == pytest.approx(np.heaviside(lead, 0.5).mean())
    assert np.isnan(result.estimates["auc"].lower) == (each > 1)
    assert result.table("roc")["hit_lower"].isna().all() == (each > 1)


def test_a_change_of_sigma_is_no_change_of_mu_among_shared_lures():
    frame = two_conditions(probabilities(linear_thresholds(0.6, 0.6, 6), 1.2, 1.7))
    frame["condition"] = frame["condition"].where(frame["stimulus"] == "old")
    result = ratings.fit(frame, "mu ~ condition", draws=300)
    assert value(result, "conditions", "mu") == pytest.approx([1.2, 1.2], abs=0.005)
    assert value(result, "conditions", "sigma") == pytest.approx([1.25, 1.7], abs=0.005)


def test_the_prior_does_not_bend_the_even_steps_of_a_slider():
    thresholds = 0.6 + (np.arange(100) - 49.5) / 25
    fit = ratings.fit(conditions([probabilities(thresholds, 1.5, 1.25)], trials=1000))
    assert not fit.warnings
    assert fit.estimates["sigma"].estimate == pytest.approx(1.25, abs=0.01)
    priors = fit.table("priors").set_index("parameter")["prior"]
    assert priors["delta"] == "normal(0, 2.5) for the first 4, normal(0, 0.5) for the rest"
