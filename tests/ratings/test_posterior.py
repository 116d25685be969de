import json

import numpy as np
import pytest
import rating_calibration
from rating_oracle import from_counts, group_counts
from scipy import special, stats

from sdtlab import InputError, ratings
from sdtlab.inference.bayes import sampling
from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.specification import Specification


def assert_converged(group):
    assert group.diagnostics["max_rhat"] < 1.01
    assert group.diagnostics["min_ess"] > 400
    assert group.diagnostics["divergences"] == 0


def test_pratte_matches_the_reference_posterior(data_dir):
    reference = json.loads((data_dir.parent / "reference" / "pratte_posterior.json").read_text())
    options = {"signal": "cond=1", "rating": "resp", "participant": "sub"}
    group = ratings.fit(
        ratings.read(data_dir / "ratings" / "pratte2010.txt.gz", **options),
        thresholds="linear",
        independent=True,
        prior_set="narrow",
    ).only
    assert_converged(group)
    pairs = [
        (np.log(group.draws[name[4:]]) if name.startswith("log_") else group.draws[name], known)
        for name, known in reference["group"].items()
    ]
    for place, person in enumerate(group.participants):
        pairs += [
            (group.draws[f"participant_{n}"][..., place], known)
            for n, known in reference["participants"][person].items()
        ]
    draws = np.stack([own for own, _ in pairs], axis=-1).astype(float)
    mean, sd = (np.array([known[moment] for _, known in pairs]) for moment in ("mean", "sd"))
    squares = (draws - mean) ** 2
    mean_z = (draws.mean((0, 1)) - mean) / (sd * np.sqrt(1 / rhat_and_ess(draws)[1] + 1 / 70_000))
    # A sample variance is skewed, so it is compared on the log scale. The reference has its own error too.
    variance, effective = squares.mean((0, 1)), rhat_and_ess(squares)[1]
    variance_z = np.log(variance / sd**2) / np.sqrt(
        squares.var((0, 1)) / variance**2 / effective + 2 / 70_000
    )
    assert len(pairs) == 9 + 4 * 97
    for z in (mean_z, variance_z):
        assert np.abs(z).max() < 4.5
        assert np.sqrt(np.mean(z**2)) < 1.4
    assert group.fit["people_misfit"] > 60
    assert any("Linear thresholds" in warning for warning in group.warnings)


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("normal(1, 1)", stats.norm(1, 1)),
        ("gamma(2, 3)", stats.gamma(2, scale=1 / 3)),
        ("normal(0, 1, 0.5, 2)", stats.truncnorm(0.5, 2)),
    ],
)
def test_a_yes_no_posterior_agrees_with_a_grid(text, known):
    mu, b = np.meshgrid(np.linspace(-4, 6, 2001), np.linspace(-4, 4, 401))
    weight = (
        known.pdf(mu)
        * stats.norm.pdf(b)
        * stats.binom.pmf(1, 8, special.ndtr(-b))
        * stats.binom.pmf(8, 8, special.ndtr(mu - b))
    )
    mean = np.average(mu, weights=weight)
    result = ratings.fit(from_counts([[7, 1], [0, 8]]), prior={"mu": text, "b": "normal(0, 1)"}, draws=5000)
    assert result.estimates["mu"].mean == pytest.approx(mean, abs=0.02)
    assert result.estimates["mu"].sd == pytest.approx(
        np.sqrt(np.average((mu - mean) ** 2, weights=weight)), rel=0.04
    )
    assert np.isnan(result.estimates["sigma"].lower)
    assert "σ cannot be estimated" in " ".join(result.only.summary)


@pytest.mark.parametrize("name", rating_calibration.MODELS)
def test_ranks_of_true_values_are_uniform_and_would_not_be_in_a_posterior_a_fifth_too_narrow(name):
    runs = rating_calibration.runs_of(name, 200 if name == "single observer" else 60)
    ranked = rating_calibration.ranks(runs)
    p = rating_calibration.uniformity(ranked, bins=4)
    assert p.min() > 0.01 / len(p)
    assert abs(rating_calibration.width_z(ranked)) < rating_calibration.MOST_Z
    assert rating_calibration.width_z(rating_calibration.ranks(runs, width=0.8)) > rating_calibration.MOST_Z


def test_real_experiments_converge_by_default(data_dir):
    folder, wide = (
        data_dir / "ratings",
        {"signal_counts": "OLD_3new..OLD_3old", "noise_counts": "NEW_3new..NEW_3old"},
    )
    groups = [
        *ratings.fit(
            ratings.read(folder / "roc6_wide_counts.csv", participant="id", **wide), by="exp"
        ).results
    ]
    slopes = [f"{name} ~ StimulusType + (1 + StimulusType | participant)" for name in ("mu", "b")]
    groups += ratings.fit(ratings.read(folder / "kantner2014.csv"), slopes).results
    gabor = ratings.read(
        folder / "gabor.csv", signal="stim=1", correct="acc=1", confidence="rating", participant="id"
    )
    groups += ratings.fit(gabor).results
    assert len(groups) == 14
    for group in groups:
        assert_converged(group)


def test_the_search_for_a_start_leaves_nobody_with_a_vanishing_sigma(data_dir):
    """A step of the group, taken while the effects were far from their mode, could leave a σ of 0.01."""
    pratte = ratings.read(
        data_dir / "ratings" / "pratte2010.txt.gz", signal="cond=1", rating="resp", participant="sub"
    )
    priors = {"mu": "normal(1, 1)", "b": "normal(0, 1)"}
    items = ["mu ~ (1 | item)", "b ~ (1 | item)"]
    model = RatingModel(pratte, Specification.of(items, "linear", "unequal-variance", priors, "narrow", True))
    target = whiten_at_mode(model.target())
    people = model.quantities(target.values(np.zeros((1, target.size))), model.design.cases.member_cases)
    assert people["sigma"].min() > 0.7


@pytest.mark.parametrize(("people", "trials"), [(3, 200), (200, 20)])
def test_few_people_and_few_trials_converge_by_default(people, trials):
    assert_converged(ratings.fit(from_counts(group_counts(people, trials, seed=2))).only)


def test_vague_gamma_priors_leave_a_well_informed_posterior_alone():
    data = from_counts(group_counts(30, 300, seed=6))
    vague = dict.fromkeys(("mu", "sigma", "a"), "gamma(0.001, 0.001)")
    usual, other = (ratings.fit(data, thresholds="linear", prior=prior) for prior in (None, vague))
    assert_converged(other.only)
    for name in vague:
        assert other.estimates[name].mean == pytest.approx(usual.estimates[name].mean, abs=0.02)


def test_a_typical_value_that_only_the_prior_holds_is_pointed_out():
    data = from_counts(
        group_counts(20, 300, seed=7)
    )  # σ is about 1.3; the prior's median person has 1.7 or more
    options = {"thresholds": "linear", "prior_set": "preprint", "draws": 300}
    assert any("typical sigma" in warning for warning in ratings.fit(data, **options).warnings)
    freed = ratings.fit(data, prior={"sd_sigma": "halfnormal(0.5)"}, **options)
    assert freed.estimates["sigma"].estimate == pytest.approx(np.exp(0.25), abs=0.12)
    assert not any("typical sigma" in warning for warning in freed.warnings)


def test_an_unknown_prior_lists_only_names_that_can_take_one():
    with pytest.raises(InputError, match=r"It has: mu, log_sigma, sigma, log_a, a, b, delta, c\.$"):
        ratings.fit(ratings.example("observer"), prior={"nu": 1})


def test_the_sampler_runs_longer_by_itself_and_then_says_what_is_short(monkeypatch):
    data = ratings.example("observer")
    monkeypatch.setattr(sampling, "DEFAULT_DRAWS", 60)
    longer = ratings.fit(data).only.diagnostics
    assert longer["draws"] > 60
    assert longer["min_ess"] > 400
    assert "has not converged" in ratings.fit(data, draws=60).warnings[0]


def test_the_seed_fixes_the_draws_on_any_number_of_cores():
    data = from_counts(group_counts(4, 80, seed=3))
    one, two, other = (
        ratings.fit(data, draws=100, **o).only.draws["mu"] for o in ({}, {"jobs": 2}, {"seed": 1})
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)


def test_a_long_scale_recovers_its_observer():
    counts = group_counts(1, 6000, seed=0, levels=101)
    mu, log_sigma, _, _ = np.random.default_rng(0).normal([1.2, 0.25, -0.4, 0.5], [0.4, 0.15, 0.4, 0.35])
    result = ratings.fit(from_counts(counts), level=0.99)
    assert_converged(result.only)
    for name, truth in {"mu": mu, "sigma": np.exp(log_sigma)}.items():
        assert result.estimates[name].lower < truth < result.estimates[name].upper
