"""meta-d′, against values computed from its equations by SciPy, and against metadpy's."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import sdtlab
from sdtlab import InputError, ratings
from sdtlab.ratings.models.roc import ModelRoc
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.models.thresholds import thresholds
from sdtlab.ratings.models.two_step import two_step

# The example of Maniscalco and Lau's own code.
EXAMPLE = np.array([[52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45]])
REVERSED = EXAMPLE[:, [3, 2, 1, 0, 7, 6, 5, 4]]


def read(counts, **options):
    signal, rating = np.indices(np.shape(counts)).reshape(2, -1)
    frame = pd.DataFrame(
        {"stimulus": np.where(signal, "signal", "noise"), "rating": rating + 1, "n": np.ravel(counts)}
    )
    return ratings.read(frame, count="n", **options)


def oracle(dprime, criterion, meta_dprime, offsets, relative):
    """Each cell's probability, for type-2 criteria at these distances from meta-c."""
    meta_c = criterion * meta_dprime / dprime if relative else criterion
    edges = np.array([-np.inf, *(meta_c + offsets), np.inf])
    rows = []
    for half in (-0.5, 0.5):
        low, high = np.split(np.diff(stats.norm.cdf(edges, half * meta_dprime)), 2)
        yes = stats.norm.sf(criterion, half * dprime)
        rows.append([*(1 - yes) * low / low.sum(), *yes * high / high.sum()])
    return np.array(rows)


@settings(max_examples=30)
@given(st.booleans(), st.sampled_from(["yes-no", "2afc"]), st.integers(2, 6), st.integers(0, 10**6))
def test_the_kernel_its_derivatives_and_the_rates_follow_the_equations(relative, task, levels, seed):
    specification = Specification("free", "meta-d" if relative else "meta-d-absolute", task=task)
    parameters = specification.parameters(2 * levels)
    rng = np.random.default_rng(seed)
    eta = rng.normal([1, 0, -0.7, 0, 0.7, *[0] * (len(parameters) - 5)], 0.5)
    eta[1] = 0
    cells = np.arange(4 * levels)
    likelihood = specification.family(2 * levels, parameters).likelihood(
        0 * cells, cells, rng.integers(9, size=len(cells))
    )
    located = thresholds(2 * levels, eta[2], eta[3], eta[5:], at_middle=True)
    dprime = eta[0] * (np.sqrt(2) if task == "2afc" else 1)
    expected = oracle(dprime, eta[3], eta[4] * dprime, located - eta[3], relative)
    assert likelihood.probabilities(eta[:, None, None])[0] == approx(expected.ravel(), abs=1e-9)
    named = {"dprime": eta[0], "criterion": eta[3], "m_ratio": eta[4]} | {
        f"lambda{k}": x for k, x in enumerate(located)
    }
    assert ModelRoc(specification.evidence, named).probabilities() == approx(expected, abs=1e-9)

    def log_likelihood(at, d_eta):
        return likelihood.kernel(at[:, None].copy(), likelihood.cells, d_eta)

    d_eta, spare = np.empty((2, len(eta), 1))
    log_likelihood(eta, d_eta)
    slopes = [
        (log_likelihood(eta + h, spare) - log_likelihood(eta - h, spare)) / 2e-6
        for h in 1e-6 * np.eye(len(eta))
    ]
    assert d_eta[:, 0] == approx(slopes, abs=1e-4, rel=1e-5)


@pytest.mark.parametrize(
    ("model", "expected", "log_likelihood"),
    [
        ("meta-d", (1.54418, -0.00963, 1.65501, 1.07177), -733.9238),
        ("meta-d-absolute", (1.54442, -0.00902, 1.65442, 1.07123), -733.9250),
    ],
)
def test_the_joint_fit(model, expected, log_likelihood):
    fit = ratings.fit(read(EXAMPLE), model=model, method="ml")
    found = [fit.estimates[name].estimate for name in ("dprime", "criterion", "meta_dprime", "m_ratio")]
    assert found == approx(expected, abs=1e-5)
    assert fit.only.fit["log_likelihood"] == approx(log_likelihood, abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (EXAMPLE, (1.544386, 1.653849, 1.070878, -523.1704)),
        (EXAMPLE + 1 / 8, (1.534994, 1.633760, 1.064343, -526.3318)),
        (REVERSED, (1.544386, -1.563697, -1.012504, -526.9472)),
        (EXAMPLE[::-1], (-1.544386, -1.653849, 1.070878, -523.1704)),
    ],
)
def test_the_two_step_fit(counts, expected):
    fit = two_step(counts[None].astype(float))
    assert np.ravel([fit.dprime, fit.meta_dprime, fit.m_ratio]) == approx(expected[:3], abs=1e-5)
    assert fit.log_likelihood.item() == approx(expected[3], abs=1e-4)


def test_padding_only_the_answers_is_a_fit_with_them_fixed():
    fit = ratings.fit(read(EXAMPLE), model="meta-d", method="ml", prior={"dprime": 1.534994, "criterion": 0})
    assert [fit.estimates[name].estimate for name in ("meta_dprime", "m_ratio")] == approx(
        [1.653849, 1.077431], abs=1e-5
    )
    located = [own.estimate for name, own in fit.estimates.items() if name.startswith("lambda")]
    assert located == approx([-1.45344, -0.99779, -0.51242, 0, 0.51950, 1.01619, 1.57206], abs=1e-5)


@pytest.mark.parametrize(("relative", "by_the_other"), [(True, 0.8748), (False, 0.9259)])
def test_each_rule_recovers_its_own_observer_exactly(relative, by_the_other):
    counts = 1e6 * oracle(1.5, 0.4, 0.9, np.arange(-1, 1.1, 0.5), relative)
    assert two_step(counts[None], relative).meta_dprime.item() == approx(0.9, abs=1e-5)
    assert two_step(counts[None], not relative).meta_dprime.item() == approx(by_the_other, abs=1e-4)
    fit = ratings.fit(read(counts.round()), model="meta-d" if relative else "meta-d-absolute")
    assert fit.estimates["meta_dprime"].estimate == approx(0.9, abs=1e-3)


def test_the_posterior_under_hmeta_d_s_priors():
    """Draws are reweighted from our priors to theirs, which are on the criteria and not their log gaps."""
    fixed = {"dprime": 1.534994, "criterion": 0, "m_ratio": f"normal(1, {2**0.5 / 1.534994})"}
    draws = ratings.fit(
        read(EXAMPLE), model="meta-d", thresholds="free", prior=fixed, draws=10_000
    ).only.draws
    criteria = np.array([draws[f"lambda{k}"].ravel() for k in range(1, 8)])
    log_gaps = np.log(np.diff(criteria, axis=0))
    log_a = np.log(draws["a"].ravel())
    delta = log_gaps - np.log(np.diff(np.log(np.arange(1, 8) / np.arange(7, 0, -1))))[:, None] - log_a
    ours = -(log_a**2) / 2 - (delta**2).sum(axis=0) / 8
    weights = np.exp(-(criteria**2).sum(axis=0) + log_gaps.sum(axis=0) - ours)
    meta = draws["meta_dprime"].ravel()
    mean = np.average(meta, weights=weights)
    assert (mean, np.average((meta - mean) ** 2, weights=weights) ** 0.5) == approx((1.579, 0.206), abs=0.006)


@pytest.mark.parametrize("method", ["bayes", "ml"])
@pytest.mark.parametrize(
    ("counts", "dprime", "m_ratio"), [(REVERSED, 1.544, -1.01), (EXAMPLE[::-1], -1.544, 1.07)]
)
def test_negative_values_are_estimated(method, counts, dprime, m_ratio):
    estimates = ratings.fit(read(counts, scale=(1, 8)), model="meta-d", method=method).estimates
    assert (estimates["dprime"].estimate, estimates["m_ratio"].estimate) == approx(
        (dprime, m_ratio), abs=0.08
    )


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_at_chance_the_ratio_is_not_passed_off_as_known(method):
    fit = ratings.fit(read([[20, 31, 29, 20], [21, 28, 30, 21]]), model="meta-d", method=method)
    ratio = fit.estimates["m_ratio"]
    assert not ratio.upper - ratio.lower < 3
    assert any("d′ may be 0" in warning for warning in fit.warnings)


def test_forty_trials_a_person_give_sound_ratios():
    truth = {"dprime": 1.0, "m_ratio": 0.7}
    trials = ratings.simulate(model="meta-d", participants=120, trials=20, points=8, parameter=truth)
    fit = ratings.fit(trials, model="meta-d", draws=500)
    assert fit.estimates["m_ratio"].lower < 0.7 < fit.estimates["m_ratio"].upper < 1
    people = fit.table("participants").query("name == 'm_ratio'")["estimate"]
    assert people.between(0, 1.6).all()


@pytest.fixture(scope="module")
def graded():
    """As in real data, observers are surer where they can see that a trial is easy."""
    frames = [
        ratings.simulate(
            model="meta-d", trials=6000, parameter={"dprime": d, "m_ratio": m, "a": 1.4 - 0.35 * d}, seed=seed
        ).assign(contrast=contrast, task=task)
        for seed, (contrast, d, task, m) in enumerate(
            [("low", 0.5, "a", 0.8), ("high", 2.5, "a", 0.8), ("low", 0.5, "b", 0.5), ("high", 2.5, "b", 0.5)]
        )
    ]
    return ratings.read(pd.concat(frames))


def test_pooled_difficulty_is_noticed_and_a_formula_mends_it(graded, tmp_path):
    pooled = ratings.fit(graded, "m_ratio ~ task", model="meta-d")
    assert pooled.estimates["m_ratio"].lower > 0.9
    assert any(warning.startswith("Accuracy differs by contrast") for warning in pooled.warnings)
    fit = ratings.fit(graded, ["m_ratio ~ task", "dprime ~ task * contrast"], model="meta-d")
    assert not fit.warnings
    fit.save(tmp_path / "fit.json")
    again = sdtlab.load(tmp_path / "fit.json")
    assert again.means("task", parameter="m_ratio")["estimate"].tolist() == approx([0.8, 0.5], abs=0.04)
    points = again.table("type_2_roc")
    assert points["right"].tolist() == approx(points["expected_right"].tolist(), abs=0.02)
    assert (points["right"] > points["wrong"]).all()


def test_ratios_that_go_together_across_tasks_are_seen_to():
    rng = np.random.default_rng(0)
    ratios = rng.multivariate_normal([0.9, 0.7], 0.09 * np.array([[1, 0.8], [0.8, 1]]), 40)
    frames = [
        ratings.simulate(
            model="meta-d", trials=400, points=4, parameter={"m_ratio": list(own)}, seed=person
        ).assign(participant=person)
        for person, own in enumerate(ratios)
    ]
    fit = ratings.fit(
        pd.concat(frames), "m_ratio ~ condition + (0 + condition | participant)", model="meta-d", draws=400
    )
    correlation = fit.estimates["cor_m_ratio(condition[A], condition[B])"]
    assert 0.3 < correlation.lower < np.corrcoef(ratios.T)[0, 1] < correlation.upper


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([[30, 20, 0, 0], [0, 0, 25, 25]], "no errors"),
        ([[30, 20], [10, 40]], "one level of confidence"),
        ([[30, 0, 0, 20], [10, 0, 0, 40]], "one level of confidence"),
        ([[30, 20, 0, 0], [10, 40, 0, 0]], "only one of the two answers"),
        ([[30, 20, 9, 4], [0, 0, 0, 0]], "no signal trials"),
        ([[30, 20, 9, 4, 2], [3, 9, 9, 20, 30]], "no certain middle"),
    ],
)
@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_data_that_cannot_show_it_get_an_explanation_and_no_number(counts, message, method):
    with pytest.raises(InputError, match=message):
        ratings.fit(read(counts, scale=(1, len(counts[0]))), model="meta-d", method=method)


def test_the_rule_is_found_by_comparison():
    counts = (20_000 * oracle(1.5, 0.7, 0.5, np.arange(-1, 1.1, 0.5), relative=False)).round()
    for method in ("bayes", "ml"):
        ranked = ratings.compare(read(counts), ["meta-d", "meta-d-absolute", "equal-variance"], method=method)
        assert list(ranked.table("models")["model"]) == ["meta-d-absolute", "meta-d", "equal-variance"]


def test_the_masking_data(data_dir):
    """Within a level of difficulty, people's median ratios are 0.55 to 0.79; pooled, it is 1.57."""
    data = ratings.read(
        data_dir / "ratings" / "masking.csv.gz", signal="stimulus=90", correct="correct=1",
        confidence="rating", keep=["diffCond>=30"],
    )  # fmt: skip
    fit = ratings.fit(data, ["dprime ~ factor(diffCond)", "m_ratio ~ 1"], model="meta-d", draws=300)
    assert 0.45 < fit.estimates["m_ratio"].estimate < 0.85


def ideal(dprime, criteria, trials, rng, **labels):
    """An observer whose confidence is the size of the evidence, so that the M-ratio is 1."""
    second = np.arange(trials) % 2
    evidence = rng.normal((second - 0.5) * dprime)
    confidence = np.digitize(abs(evidence), criteria) + 1
    return pd.DataFrame(
        {"Subj_idx": 1, "Stimulus": second + 1, "Response": 1 + (evidence > 0), "Confidence": confidence}
        | labels
    )


def test_a_condition_with_hardly_any_errors_gets_no_m_ratio_of_its_own():
    rng = np.random.default_rng(0)
    easy = ideal(6, [2.3, 3, 3.7], 300, rng, condition="easy")
    data = ratings.read(pd.concat([easy, ideal(1.5, [0.4, 0.8, 1.3], 300, rng, condition="hard")]))
    for formula in ("m_ratio ~ condition", "dprime ~ condition"):
        with pytest.raises(InputError, match=r"errors where condition = easy is [0-4]\. "):
            ratings.fit(data, formula, model="meta-d")
    shared = ratings.fit(data, ["dprime ~ condition", "m_ratio ~ 1"], model="meta-d").estimates["m_ratio"]
    assert shared.lower < 1 < shared.upper


def test_the_priors_on_thresholds_do_not_pull_down_the_m_ratio_of_a_very_accurate_observer():
    quantiles = stats.norm.ppf((np.arange(1250) + 0.5) / 1250).repeat(2)
    without_noise = SimpleNamespace(normal=lambda means: means + quantiles)
    data = ratings.read(ideal(5, [1.8, 2.5, 3.2], 2500, without_noise))
    found = ratings.fit(data, model="meta-d").estimates["m_ratio"]
    assert found.estimate == approx(1, abs=0.15)  # normal(0, 0.5) on the gaps would give 0.69


def test_the_prior_does_not_favour_m_ratios_that_go_together():
    rng = np.random.default_rng(0)  # chance-level answers say nothing of the M-ratio
    trials = [ideal(0, [0.7], 12, rng, Subj_idx=person, task=task) for person in range(4) for task in "ab"]
    data = ratings.read(pd.concat(trials), scale=(1, 2))
    fit = ratings.fit(data, "m_ratio ~ task + (0 + task | participant)", model="meta-d", draws=500)
    assert fit.estimates["cor_m_ratio(task[a], task[b])"].estimate == approx(0, abs=0.15)
