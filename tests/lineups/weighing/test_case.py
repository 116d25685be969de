"""``lineups.case``, against simulated witnesses, counted rates and the audit that it rests on."""

import html
import json
import re
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multinomial

import sdtlab
from sdtlab import lineups
from sdtlab.errors import AnalysisWarning, InputError
from sdtlab.lineups.base_rates import prior
from sdtlab.lineups.dependence import learned
from sdtlab.lineups.weighing import validation
from sdtlab.lineups.weighing.bases import draws_for, from_experiments
from sdtlab.lineups.weighing.population import Population

MIXED = ["suspect:high", "filler:low", "reject"]
LEVELS = ("low", "medium", "high")
PRESENT = [300, 500, 1000, 400, 150, 50, 1600]
ABSENT = [200, 120, 80, 700, 350, 150, 2400]


def ratio(*witnesses, **options):
    options = options if {"data", "audit"} & set(options) else {"size": 6} | options
    return lineups.case(witness=list(witnesses), **options).estimates["likelihood_ratio"].estimate


def experiment(present=PRESENT, absent=ABSENT, *more, size=6):
    cells = [(response, level) for response in ("suspect", "filler") for level in LEVELS] + [("reject", None)]
    tables = {"present": present, "absent": absent}
    rows = [(target, *cell, n) for target, own in tables.items() for cell, n in zip(cells, own, strict=True)]
    frame = pd.DataFrame([*rows, *more], columns=["target", "response", "confidence", "count"])
    return lineups.read(frame[frame["count"] > 0], size=size)


def test_the_ratio_is_that_of_simulated_cases_which_share_conditions_and_a_face():
    criteria = np.array([[1.0, 2.0], [1.5, 1.9]])
    mu = np.array([[0.6, 2.4], [0.0, 0.3]])
    sigma = np.array([[1.0, 1.3], [1.0, 1.0]])
    correlation = np.array([[0.1, 0.3], [0.35, 0.15]])
    rng = np.random.default_rng(0)
    cases = 300_000
    condition = rng.integers(2, size=cases)
    shares = []
    for suspect in range(2):
        rho = correlation[suspect, condition, None]
        signals = rng.normal(size=(cases, 3, 6))
        own = rho**0.5 * rng.normal(size=(cases, 1)) + (1 - rho) ** 0.5 * signals[..., 0]
        signals[..., 0] = mu[suspect, condition, None] + sigma[suspect, condition, None] * own
        picked = signals.max(axis=-1) > criteria[condition, :1]
        identified = picked & (signals.argmax(axis=-1) == 0)
        both = identified[:, :2].all(axis=1)
        shares.append([both.mean(), (both & ~picked[:, 2]).mean(), (~picked).all(axis=1).mean()])
    counts = np.array([[0, 0, 0, 0, 0, 2, 0], [0, 0, 0, 0, 1, 2, 0], [0, 0, 0, 0, 3, 0, 0]])
    ratios = Population(6, 0.0, criteria, mu, sigma, correlation).ratios(counts, 0.9)
    assert ratios.estimate == pytest.approx(np.divide(*shares), rel=0.06)


def test_every_set_of_three_responses_adds_up_to_certainty():
    cases = np.array([np.bincount(own, minlength=7) for own in combinations_with_replacement(range(7), 3)])
    orders = multinomial.pmf(cases, 3, np.full(7, 1 / 7)) * 7**3
    population = from_experiments(prior.shipped(), learned.shipped(), 64, 8).population.with_bias(0.5)
    assert np.exp(population.log_probabilities(cases)) @ orders == pytest.approx(1)


def test_each_part_is_the_ratio_of_a_smaller_case_and_the_order_does_not_matter():
    result = lineups.case(witness=MIXED, size=6, prior_probability=0.2)
    together = result.estimates["likelihood_ratio"].estimate
    parts = result.table("witnesses")
    assert together == ratio(*MIXED[::-1])
    assert parts["alone"].tolist() == pytest.approx([ratio(one) for one in MIXED], rel=1e-3)
    assert parts["without"][0] == pytest.approx(ratio(*MIXED[1:]), rel=1e-3)
    assert result.estimates["naive_product"].estimate == pytest.approx(parts["alone"].prod())
    assert result.estimates["ppg"].estimate == pytest.approx(together / (together + 4))
    assert "ppg" not in lineups.case(witness=MIXED, size=6).estimates


def test_picks_of_fillers_and_of_nobody_count_for_the_suspect_and_each_further_id_counts_less():
    assert max(ratio(one) for one in ("reject", "filler", *(f"filler:{level}" for level in LEVELS))) < 1
    assert 1 < ratio("suspect:low") < ratio("suspect") < ratio("suspect:high")
    gains = np.diff(np.log([1, *(ratio(*["suspect:high"] * n) for n in (1, 2, 3))]))
    assert gains[0] > gains[1] > gains[2] > 0
    assert "if the suspect is innocent as if" in lineups.case(witness="reject", size=6).only.summary[0]


def test_no_extreme_draw_decides_a_rare_set_of_responses():
    cases = np.array([[0, 0, 0, 0, 0, 3, 0], [0, 0, 3, 0, 0, 0, 0]])
    few, many = (
        from_experiments(prior.shipped(), learned.shipped(), draws, 6).population.ratios(cases, 0.9).estimate
        for draws in (draws_for(3), 8192)
    )
    assert few == pytest.approx(many, rel=0.15)
    assert many[0] < ratio("filler:high") < 1


@pytest.mark.parametrize(("fillers", "converged"), [(3, 7.12), (4, 4.61)])
def test_confident_ids_among_confident_filler_picks_have_the_ratio_of_131072_draws(fillers, converged):
    population = from_experiments(prior.shipped(), learned.shipped(), draws_for(2 + fillers), 6).population
    cases = np.array([[0, 0, 2, 0, 0, fillers, 0]])
    assert population.ratios(cases, 0.9).estimate == pytest.approx(converged, rel=0.06)


@pytest.mark.parametrize(("size", "bias", "rejections"), [(6, 0, 0), (6, 1, 0), (9, 0, 0), (5, 0.5, 2)])
def test_each_further_confident_id_raises_the_ratio_and_both_ends_of_its_range(size, bias, rejections):
    population = from_experiments(prior.shipped(), learned.shipped(), draws_for(3), size).population
    cases = np.outer(range(1, 13), np.eye(7)[2]) + rejections * np.eye(7)[6]
    for level in (0.5, 0.9, 0.99):
        assert (np.diff(population.with_bias(bias).ratios(cases, level)) > 0).all()


def test_taking_the_culprit_out_of_the_conditions_keeps_the_variance_of_its_signal():
    def variance(dependence):
        population = from_experiments(prior.shipped(), dependence, draws_for(3), 6).population
        weights = np.broadcast_to(population.weights, draws_for(3))
        return np.cov(population.mu[0], aweights=weights), np.average(
            population.sigma[0] ** 2, weights=weights
        )

    moved = variance(learned.shipped())
    whole = variance(learned.Dependence(learned.shipped().conditions.assign(correlation=0.0)))
    assert moved[0] < whole[0] - 0.08
    assert sum(moved) == pytest.approx(sum(whole), abs=0.02)


def test_the_headline_gives_the_measured_overstatement_of_several_ids(monkeypatch):
    def headline(*witnesses, **options):
        return lineups.case(witness=witnesses, size=6, **options).only.summary[0]

    scores = validation.scores().assign(ids_overstated=[1.1, 2.2, 3.3], most_ids_overstated=[4.4, 5.5, 6.6])
    monkeypatch.setattr(validation, "scores", lambda: scores)
    assert "when two real witnesses both picked" in headline(*["suspect:high"] * 2)
    assert headline(*["suspect:high"] * 3).endswith("3.3 times too high, and at worst 6.6 times.")
    assert re.search("two real .* 2.2 times .* not measured", headline("suspect", "suspect:low", "reject"))
    assert "too high" not in headline("suspect", "reject")
    assert "too high" not in headline("suspect", "suspect", data=experiment())


def test_on_an_experiment_each_range_is_named_for_what_it_is():
    options = {"witness": ["suspect:high"] * 2, "prior_probability": 0.2}
    result = lineups.case(experiment(), **options)
    own, across = "uncertainty_within_this_experiment", "range_across_conditions"
    for name in ("answer", "witnesses_in_words", "bias_in_words", "curve_in_words"):
        assert own in result.table(name)
    lower = result.estimates["across_experiments"].lower
    assert result.table("answer")[across][1].startswith(f"{lower:.1f} to")
    assert result.estimates["ppg_across_experiments"].lower == pytest.approx(lower / (lower + 4))
    curve = result.table("curve").set_index("prior_probability")
    assert curve.loc[0.2, "lower_across_experiments"] == pytest.approx(lower / (lower + 4))
    assert result.table("curve_in_words")[across][3].startswith(f"{lower / (lower + 4):.0%} to")
    assert len(sdtlab.plot(result, "curve").axes[0].collections) == 2


@pytest.mark.parametrize("witness", ["suspect:high", "filler:high"])
def test_the_tippett_plot_marks_a_case_beyond_the_tested_ratios(witness):
    data = experiment([300, 500, 3000, 40, 15, 1, 160], [200, 120, 3, 700, 350, 550, 2400])
    result = lineups.case(data, witness=[witness] * 2)
    estimate = result.estimates["likelihood_ratio"].estimate
    assert not 0.01 < estimate < 1000
    (ax,) = sdtlab.plot(result, "tippett").axes
    (line,) = (line for line in ax.lines if line.get_label().startswith("This case"))
    assert ax.get_xlim()[0] < line.get_xdata()[0] < ax.get_xlim()[1]
    assert line.get_xdata()[0] == pytest.approx(np.clip(estimate, 1e-6, 1e6))


@pytest.mark.parametrize(("stated", "level"), [(64, "low"), (65, "medium"), (85, "medium"), (85.5, "high")])
def test_a_percentage_is_put_at_its_level(stated, level):
    assert ratio(f" Suspect : {stated}%") == ratio(f"suspect:{level}")


def test_the_table_of_biases_is_what_stating_each_bias_gives():
    rows = lineups.case(witness=MIXED, size=6).table("bias")
    assert rows["mock_share"][0] == pytest.approx(1 / 6, abs=1e-4)
    assert rows["likelihood_ratio"].is_monotonic_decreasing
    assert ratio(*MIXED, bias=rows["bias"][1]) == pytest.approx(rows["likelihood_ratio"][1])
    assert ratio(*MIXED, mock_share=rows["mock_share"][2]) == pytest.approx(
        rows["likelihood_ratio"][2], rel=1e-3
    )


def test_a_share_of_target_absent_picks_is_the_share_that_the_innocent_suspect_then_draws():
    (bias,) = set(lineups.case(witness="suspect", size=6, absent_share=0.4).table("bias")["bias"]) - {
        0,
        0.5,
        1,
    }
    population = from_experiments(prior.shipped(), learned.shipped(), draws_for(1), 6).population.with_bias(
        bias
    )
    rates = population.max_rule_rates()[1]
    assert np.median(rates[:, :3].sum(axis=1) / rates[:, :6].sum(axis=1)) == pytest.approx(0.4, abs=0.01)


def test_on_an_experiment_one_witness_has_the_counted_ratio():
    result = lineups.case(experiment(), witness=MIXED)
    assert result.table("witnesses")["alone"].tolist() == pytest.approx([1000 / 80, 4 / 7, 2 / 3], rel=0.01)
    lower, upper = result.table("witnesses").loc[0, ["lower", "upper"]]
    assert np.log(upper / lower) == pytest.approx(2 * 1.645 * (1 / 1000 + 1 / 80 - 2 / 4000) ** 0.5, rel=0.1)
    own, across = result.estimates["likelihood_ratio"], result.estimates["across_experiments"]
    assert across.upper / across.lower > own.upper / own.lower


def test_with_no_designated_innocent_suspect_one_pick_in_n_is_of_one():
    data = experiment(absent=[0, 0, 0, 900, 470, 230, 2400], size=4)
    with pytest.warns(AnalysisWarning, match="lineup of 4 comes from the model"):
        assert ratio("suspect:high", data=data) == pytest.approx(1000 / (230 / 4), rel=0.01)


def test_an_experiments_picks_without_a_confidence_still_count():
    data = experiment(PRESENT, ABSENT, ("present", "suspect", None, 1000))
    assert ratio("suspect", data=data) == pytest.approx((2800 / 5000) / (400 / 4000), rel=0.01)


def test_an_experiment_without_confidence_weighs_responses_without_it():
    rows = [("present", "suspect", 600), ("present", "filler", 100), ("present", "reject", 300)]
    rows += [("absent", "filler", 600), ("absent", "reject", 400)]
    data = lineups.read(pd.DataFrame(rows, columns=["target", "response", "count"]), size=6)
    assert ratio("suspect", data=data) == pytest.approx(6, rel=0.01)
    with pytest.raises(InputError, match="confidence is not known here"):
        ratio("suspect:high", data=data)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "audit.json"
    lineups.base_rate(lineups.example("police")).save(path)
    return path


def test_on_an_audit_one_witness_moves_its_base_rate_to_its_probability_of_guilt(audit):
    saved = sdtlab.load(audit)
    base_rate = saved.estimates["base_rate"].estimate
    guilt = saved.table("ppg").set_index(["response", "confidence"])["ppg"]
    for response, level in [("suspect", "high"), ("suspect", "low"), ("filler", "high")]:
        result = lineups.case(witness=f"{response}:{level}", audit=audit, prior_probability=base_rate)
        assert result.estimates["ppg"].estimate == pytest.approx(guilt[response, level], abs=0.04)
    assert result.settings["audit"] == "audit.json"
    assert "an audit of 187 lineups" in result.only.summary[1]


def test_what_is_no_whole_audit_is_refused(audit, tmp_path):
    path = tmp_path / "other.json"
    lineups.ppg(hit_rate=0.5, false_id_rate=0.1).save(path)
    with pytest.raises(InputError, match="not an audit"):
        ratio("reject", audit=path)
    lineups.base_rate(lineups.example("police"), method="classic").save(path)
    with pytest.raises(InputError, match="calibrated method"):
        ratio("reject", audit=path)
    altered = json.loads(audit.read_text())
    altered["results"][0]["tables"]["witness_parameters"]["columns"]["covariance_1"][0] = -1
    path.write_text(json.dumps(altered))
    with pytest.raises(InputError, match="has been altered"):
        ratio("reject", audit=path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"witness": None}, "There is no witness"),
        ({"witness": []}, "There is no witness"),
        ({"witness": ["reject"] * 51}, "at most 50"),
        ({"witness": ["reject", "suspcet:high"]}, "Witness 2 .* not a known response.*'suspect'"),
        ({"witness": [""]}, "not a known response"),
        ({"witness": "suspect:high,reject"}, "more than one response"),
        ({"witness": "suspect:8"}, "percentage with its sign"),
        ({"witness": "suspect:101%"}, "confidence is not known"),
        ({"size": None}, "size is missing"),
        ({"size": 1}, "fewer than 5"),
        ({"bias": 0.5, "mock_share": 0.3}, "already states the bias"),
        ({"mock_share": 1}, "lopsided"),
        ({"prior_probability": 1}, "between 0 and 1"),
    ],
)
def test_bad_input_gets_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        lineups.case(**{"witness": "reject", "size": 6} | options)


def test_data_that_cannot_carry_a_case_are_refused():
    with pytest.raises(InputError, match="For police records"):
        ratio("reject", data=lineups.example("police"))
    with pytest.raises(InputError, match=r"has lineups of size 6 and none of size 8.*leave out the data"):
        ratio("reject", data=experiment(), size=8)


def test_more_witnesses_than_were_tested_get_an_answer_and_a_warning():
    with pytest.warns(AnalysisWarning, match="up to three real witnesses"):
        assert ratio("suspect:high", "suspect:high") < ratio(*["suspect:high"] * 8) < 1e6


@pytest.mark.parametrize("basis", ["shipped", "experiment", "audit"])
def test_the_report_opens_with_the_answer_and_a_picture_and_names_no_option(basis, audit, tmp_path):
    options = {
        "shipped": {"size": 6},
        "experiment": {"data": lineups.example("lab")},
        "audit": {"audit": audit},
    }
    result = lineups.case(witness=MIXED, mock_share=0.3, **options[basis])
    sdtlab.report(result, tmp_path / "case.html")
    page = (tmp_path / "case.html").read_text(encoding="utf-8")
    exhibit = page[page.index("<article") : page.index("To reproduce this")]
    assert len(result.only.summary) == 3
    opening = exhibit.partition("<h2>")[0]
    assert (opening.count("<img"), opening.count('class="caution"')) == (1, 1)
    words = html.unescape(re.sub("<[^>]+>", " ", exhibit))
    assert not re.findall(r"--\w+|\w+_\w+|\w:\w", words)
    assert ("Each bar holds the ratio in 90% of conditions" in words) == (basis == "shipped")
    assert (f"coloured band is the uncertainty within this {basis}" in words) == (basis != "shipped")
    for needed in ("conferred", "had seen the suspect", "Tippett", "How often the method misled"):
        assert needed in words


def test_the_shipped_figures_are_what_the_face_data_give(data_dir):
    from case_validation import measured

    from sdtlab.lineups.dependence.faces import read_faces
    from sdtlab.lineups.dependence.learning import learn_dependence

    faces = data_dir / "faces" / "witnesses.csv.gz"
    pd.testing.assert_frame_equal(learn_dependence(read_faces(faces)[0]), learned.shipped().conditions)
    _, summary, tippett = measured(faces)
    assert summary.reset_index().to_numpy() == pytest.approx(validation.scores().to_numpy(), abs=0.002)
    assert tippett.to_numpy() == pytest.approx(
        validation.tippett()[["guilty", "innocent"]].to_numpy(), abs=0.002
    )
    assert summary["mean_if_innocent"].between(0.85, 1.15).all()
    assert (summary["cllr"] < summary["product_cllr"]).loc[2:].all()
    assert (summary["coverage"] >= 0.85).all()
    assert (summary["ids_below_range"] < 0.1).all()
