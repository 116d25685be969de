from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rating_oracle import from_counts, group_counts, linear_thresholds, probabilities
from scipy import special, stats

from sdtlab import ratings
from sdtlab.inference.bayes.curvature import Curvature
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.inference.bayes.target import target_of
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.family import Family
from sdtlab.inference.fit.laplace import _Marginal
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.catalogue import MODELS, YES_NO
from sdtlab.ratings.models.kernel import CELL_ROWS, OWN, kernel_of, unit_rows
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.models.thresholds import gap_table, shapes_of, thresholds
from sdtlab.ratings.models.truncated import Bounds, usual_eta


def cell_probabilities(model, levels, eta):
    evidence = MODELS[model]
    family = Family(
        parameters=[], outcomes=np.array([levels, levels]), kernel=kernel_of(evidence.score),
        weights=gap_table(levels, 0), unit_rows=unit_rows(levels), cell_rows=CELL_ROWS,
    )  # fmt: skip
    likelihood = family.likelihood(np.zeros(2 * levels), np.arange(2 * levels), np.ones(2 * levels))
    own = np.array(eta[: OWN + len(evidence.parameters)], dtype=float)
    return likelihood.probabilities(own[:, None, None]).reshape(2, levels)


@given(
    st.sampled_from([name for name in MODELS if MODELS[name].is_normal]),
    st.integers(2, 101),
    st.integers(0, 10**6),
)
def test_cells_follow_the_equations(model, levels, seed):
    mu, log_sigma, log_a, b, logit = np.random.default_rng(seed).normal([1, 0, -0.5, 0, 0], 0.6)
    weight = {"dual-process": "recollection", "mixture": "attention"}.get(model)
    second = {weight: special.expit(logit)} if weight else {}
    expected = probabilities(linear_thresholds(np.exp(log_a), b, levels), mu, np.exp(log_sigma), **second)
    np.testing.assert_allclose(
        cell_probabilities(model, levels, [mu, log_sigma, log_a, b, logit]), expected, atol=1e-11
    )


def test_a_cell_far_in_the_upper_tail_keeps_its_digits():
    found = cell_probabilities("unequal-variance", 3, [0, 0, 0, 12, 0])[0, 1]
    assert found == pytest.approx(-np.diff(stats.norm.sf(linear_thresholds(1, 12, 3)))[0], rel=1e-9, abs=0)


@given(st.integers(4, 30), st.integers(0, 10**6))
def test_flexible_thresholds_have_mean_b_and_deltas_that_sum_to_zero(levels, seed):
    shapes = np.random.default_rng(seed).normal(0, 0.5, levels - 3)
    found = thresholds(levels, np.array(-0.3), np.array(0.4), shapes)
    delta = np.log(np.diff(found) / np.diff(linear_thresholds(np.exp(-0.3), 0, levels)))
    assert (found.mean(), delta.sum(), delta @ delta) == pytest.approx((0.4, 0, shapes @ shapes), abs=1e-9)
    assert shapes_of(delta) == pytest.approx(shapes, abs=1e-9)


def test_bounded_people_follow_the_truncated_normal():
    z = np.linspace(-5, 5, 21)
    eta = np.zeros((8, len(z)))
    eta[5:] = np.broadcast_arrays(1.1, 0.7, z)
    found = np.exp(usual_eta(eta, [Bounds(1, 1, 5, True)])[1])
    np.testing.assert_allclose(
        found, stats.truncnorm.ppf(special.ndtr(z), -0.1 / 0.7, 3.9 / 0.7, 1.1, 0.7), rtol=1e-8
    )


SLOPES = (
    "mu ~ condition + (1 + condition + item_kind | participant)",
    "b ~ (1 | item)",
    "a ~ (1 | participant) + (0 + trial | participant)",
)


@pytest.mark.parametrize(
    "specification",
    [
        Specification("flexible", terms=TermOptions(SLOPES)),
        Specification("flexible", terms=TermOptions(["mu ~ item_kind"])),
        Specification("free", "mixture"),
        Specification("linear", "dual-process", priors={"mu": "gamma(2, 2)", "recollection": "beta(2, 3)"}),
        Specification("flexible", prior_set="preprint"),
        Specification(
            "linear", priors={"sigma": "normal(1, 1, 0.5, 3)", "b": "normal(0, 1, -inf, 2)", "sd_mu": 0.3}
        ),
    ],
)
def test_the_gradient_is_that_of_the_density(specification):
    example = ratings.example("memory")
    frame = example.columns.assign(item_kind=np.where(example.column("item").cat.codes % 2, "odd", "even"))
    frame["trial"] = np.arange(len(frame)) % 7
    data = ratings.read(frame[frame["participant"].cat.codes < 5])
    target = whiten_at_mode(RatingModel(data, specification).target())
    at, steps = np.random.default_rng(0).normal(0, 0.5, target.size), 1e-5 * np.eye(target.size)
    slopes = (target.evaluate(at + steps).log_density - target.evaluate(at - steps).log_density) / 2e-5
    np.testing.assert_allclose(target.evaluate(at[None]).gradient[0], slopes, atol=1e-5)


@pytest.mark.parametrize(
    ("formulas", "people", "task"),
    [
        (["mu ~ condition + (1 | item)"], 9, YES_NO),
        (["mu ~ trial", "b ~ trial + (1 + condition | item)", "sigma ~ 1", "a ~ 1"], 1, YES_NO),
        (["mu ~ (1 | item)"], 9, "2afc"),
    ],
)
def test_shifting_the_evidence_is_the_same_as_a_unit_for_each_trial(formulas, people, task):
    rng, size = np.random.default_rng(people), 1300
    columns = {"participant": people, "item": 40, "condition": 2, "stimulus": 2, "rating": 6, "trial": 900}
    frame = pd.DataFrame({name: rng.integers(levels, size=size) for name, levels in columns.items()})
    data = ratings.read(frame, signal="stimulus=1")
    model_name = "unequal-variance" if task == YES_NO else "equal-variance"
    scheme = "flexible" if people > 1 else "linear"  # or the shapes would follow the trial too
    model = RatingModel(data, Specification(scheme, model_name, TermOptions(formulas), task=task))
    quick, plain = model.target(), target_of(model.design, model.likelihood)
    assert quick.eta_shape[1] < plain.eta_shape[1] / 4
    at = rng.normal(0, 0.3, (2, quick.size))
    found, expected = (own.evaluate(at, log_p=True) for own in (quick, plain))
    np.testing.assert_allclose(found.log_density, expected.log_density)
    np.testing.assert_allclose(found.gradient, expected.gradient, atol=1e-7)
    np.testing.assert_allclose(
        found.log_p[:, quick.likelihood.cell_of_row], expected.log_p[:, plain.likelihood.cell_of_row]
    )
    found, expected = (Curvature(own).expand(own.values(at[0]), convex=False) for own in (quick, plain))
    assert found.log_marginal() == pytest.approx(expected.log_marginal(), abs=0.01)
    np.testing.assert_allclose(found.cross, expected.cross, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(("formula", "people"), [("mu ~ condition", 24), ("mu ~ (1 | item)", 24), (None, 4)])
def test_the_gradient_of_laplaces_approximation_is_that_of_its_value(formula, people):
    frame = ratings.example("memory").columns
    frame = frame[(frame["participant"].cat.codes < people) & (frame["item"].cat.codes % 4 == 0)]
    specification = Specification(terms=TermOptions([formula] if formula else []))
    marginal = _Marginal(
        whiten_at_mode(RatingModel(ratings.read(frame), specification, bayes=False).target())
    )
    at, *directions = np.random.default_rng(0).normal(0, 0.3, (4, marginal.target.groups))
    expansion, values = marginal.at(at)
    gradient = marginal.gradient.at(at, values, expansion)
    for direction in directions:
        ahead, behind = (marginal.at(at + way * direction)[0].log_marginal() for way in (0.01, -0.01))
        assert gradient @ direction == pytest.approx((ahead - behind) / 0.02, abs=0.003)


def test_a_long_scale_has_the_stated_prior_on_its_gaps_and_the_gradient_of_its_density():
    counts = np.random.default_rng(0).poisson(3, (3, 2, 20))
    model = RatingModel(from_counts(counts), Specification(terms=TermOptions(independent=True)))
    target, index = whiten_at_mode(model.target()), model.design.index
    at, steps = np.random.default_rng(1).normal(0, 0.5, target.size), 1e-5 * np.eye(target.size)
    slopes = (target.evaluate(at + steps).log_density - target.evaluate(at - steps).log_density) / 2e-5
    np.testing.assert_allclose(target.evaluate(at[None]).gradient[0], slopes, atol=1e-5)

    # With the group held still, the density changes only by the people's effects.
    moved = np.where(np.arange(target.size) < target.groups, at, -at)
    direct = []
    for values in target.values(np.array([at, moved])):
        cases = model.design.cases
        people, group = (
            model.design.eta(values[None], own)[..., 0] for own in (cases.member_cases, cases.reference)
        )
        sds = values[[index[f"sd_{name}"] for name in ("mu", "log_sigma", "log_a", "b", *["delta"] * 17)]]
        total = stats.norm.logpdf(people, group, sds[:, None]).sum()
        for own, (mu, log_sigma, log_a, b, *shapes) in zip(counts, people.T, strict=True):
            located = thresholds(20, log_a, b, np.array(shapes))
            total += (own * np.log(probabilities(located, mu, np.exp(log_sigma)))).sum()
        direct.append(total)
    assert np.diff(target.evaluate(np.array([at, moved])).log_density) == pytest.approx(np.diff(direct))


def test_the_density_is_the_stated_posterior_times_the_jacobian():
    counts = group_counts(3, 60, seed=1)
    model = RatingModel(from_counts(counts), Specification("linear"))
    target, index = whiten_at_mode(model.target()), model.design.index
    at, steps = np.random.default_rng(0).normal(size=target.size), 1e-6 * np.eye(target.size)
    values = target.values(at)
    jacobian = (target.values(at + steps) - target.values(at - steps))[:, : target.size] / 2e-6
    names = ("mu", "log_sigma", "log_a", "c")
    means, sds = (values[[index[prefix + name] for name in names]] for prefix in ("", "sd_"))
    direct = stats.norm.logpdf(means, [1, 0, 0, 0], [3, 0.5, 1, 3]).sum()
    direct += stats.expon.logpdf(sds[[0, 3]], scale=0.5).sum()
    direct += stats.halfnorm.logpdf(sds[1:3], scale=[0.25, 0.5]).sum()
    correlations = np.eye(4)
    for first, second in combinations(range(4), 2):
        partial = correlation = values[index[f"cor({names[first]}, {names[second]})"]]
        direct += stats.beta.logpdf(partial, 3 - first / 2, 3 - first / 2, -1, 2)
        for held in reversed(range(first)):  # the recursion of Lewandowski et al. (2009), Eq. 2
            one, other = (values[index[f"cor({names[held]}, {names[k]})"]] for k in (first, second))
            correlation = correlation * np.sqrt((1 - one**2) * (1 - other**2)) + one * other
        correlations[first, second] = correlations[second, first] = correlation
    effects = values[model.design.blocks[0].start : target.size].reshape(4, 3).T
    direct += stats.multivariate_normal.logpdf(effects, cov=correlations * np.outer(sds, sds)).sum()
    for person, (mu, log_sigma, log_a, c) in zip(counts, means + effects, strict=True):
        b = c + mu / 2
        direct += (
            person * np.log(probabilities(linear_thresholds(np.exp(log_a), b, 6), mu, np.exp(log_sigma)))
        ).sum()
    found = target.evaluate(at[None]).log_density[0] + target.log_jacobian()
    assert found == pytest.approx(direct + np.linalg.slogdet(jacobian)[1], abs=1e-5)
