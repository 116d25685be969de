"""The hierarchical engine on a normal likelihood, for which every answer has a closed form."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from sdtlab.inference.bayes import nuts
from sdtlab.inference.bayes.chains import Chains
from sdtlab.inference.bayes.evidence import bridge, under_other_priors
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.inference.bayes.sampling import sample
from sdtlab.inference.bayes.target import target_of
from sdtlab.inference.design.design import Design
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.design.statement import prior_conflicts
from sdtlab.inference.family import Family
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.laplace import maximise
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.likelihood import KERNEL
from sdtlab.inference.parameters import Parameter, PriorBook
from sdtlab.inference.priors import normal, parse_prior
from sdtlab.numerics.compiler import entry
from sdtlab.results import Source
from sdtlab.tables.dataset import Dataset

PEOPLE, ITEMS = 8, 6
PERSON, ITEM = np.indices((PEOPLE, ITEMS)).reshape(2, -1)
LEVEL = (PERSON + ITEM) % 3
RNG = np.random.default_rng(0)
Y = 1 + 0.8 * (LEVEL == 1) + RNG.normal(0, 1.2, PEOPLE)[PERSON] + RNG.normal(0, 1, ITEMS)[ITEM]
Y += RNG.normal(size=len(Y))
FORMULA = "y ~ level + (1 | participant) + (1 | item)"
KNOWN_SDS = {"sd_y": 1.2, "sd_y|item": 0.7}


@entry(KERNEL)
def kernel(eta, cells, slope):
    """Each unit has one observation, in ``weights``, with an SD of 1."""
    total = 0.0
    for unit in range(eta.shape[1]):
        slope[0, unit] = cells.weights[0, unit] - eta[0, unit]
        cells.log_p[unit] = -0.5 * slope[0, unit] ** 2 - 0.5 * np.log(2 * np.pi)
        total += cells.log_p[unit]
    return total


class Built(NamedTuple):
    design: Design
    target: object

    def summary(self, values):
        return Summary(self.design, values, lambda *at: {"y": self.design.eta(*at)[0]}, Intervals(0.95))


def build(priors, **options):
    columns = pd.DataFrame({"participant": PERSON, "item": ITEM, "level": np.array(["a", "b", "c"])[LEVEL]})
    columns = columns.astype(str).astype("category")
    data = Dataset(rows=columns[["participant"]].assign(count=1), columns=columns, source=Source("normal"))
    parameter = Parameter("y", normal(0, 2), effect_sd=0.5)
    design = Design(data, [parameter], TermOptions([FORMULA]), PriorBook(priors), "participant", **options)
    unit = design.cases.unit_of_row
    family = Family(
        parameters=[parameter], outcomes=np.array([1]), kernel=kernel, weights=Y[None, np.argsort(unit)]
    )
    return Built(design, target_of(design, family.likelihood(unit, 0 * unit, np.ones(len(unit)))))


def noise_covariance(sd_person, sd_item):
    same_person, same_item = np.equal.outer(PERSON, PERSON), np.equal.outer(ITEM, ITEM)
    return np.eye(len(Y)) + sd_person**2 * same_person + sd_item**2 * same_item


@pytest.mark.parametrize(
    ("stated", "prior_covariance"),
    [
        ({}, 2**2 + 0.5**2 / 2 * (np.eye(3) - 1 / 3)),  # the mean, and a step between any two levels
        ({"y": "normal(0, 2)"}, 2**2 + 0.5**2 * np.diag([0, 1, 1])),  # the first level, and steps from it
    ],
    ids=["balanced", "reference"],
)
def test_the_posterior_and_the_evidence_are_those_of_the_conjugate_model(stated, prior_covariance):
    built, design = build(KNOWN_SDS | stated), np.eye(3)[LEVEL]
    marginal = design @ prior_covariance @ design.T + noise_covariance(*KNOWN_SDS.values())
    gain = prior_covariance @ design.T @ np.linalg.inv(marginal)
    to_reported = np.array([[1, 0, 0], [-1, 1, 0], [-1, 0, 1]])
    mean = to_reported @ gain @ Y
    covariance = to_reported @ (prior_covariance - gain @ design @ prior_covariance) @ to_reported.T

    posterior = sample(built.target, seed=1, draws=3000)
    summary = built.summary(posterior.values.reshape(-1, posterior.values.shape[-1]))
    draws = summary.typical() | summary.coefficients()
    assert list(draws) == ["y", "y:level[b]", "y:level[c]"]
    assert np.mean(list(draws.values()), axis=1) == pytest.approx(mean, abs=0.02)
    np.testing.assert_allclose(np.cov(list(draws.values())), covariance, rtol=0.06, atol=0.005)
    evidence, exact = bridge(posterior, 2), stats.multivariate_normal.logpdf(Y, cov=marginal)
    assert abs(evidence.log - exact) < 3 * evidence.error < 0.06


def test_reweighted_evidence_is_that_of_the_conjugate_model_or_is_withheld():
    def priors(sd):
        return KNOWN_SDS | {"y": f"normal(0, {sd})", "y:level[b]": 0, "y:level[c]": 0}

    posterior = sample(build(priors(2)).target, seed=1)
    stated = bridge(posterior, 2)
    for sd in (1, 4):
        evidence = under_other_priors(stated, posterior, build(priors(sd)).target.priors)
        exact = stats.multivariate_normal.logpdf(Y, cov=sd**2 + noise_covariance(*KNOWN_SDS.values()))
        assert abs(evidence.log - exact) < 3 * evidence.error < 0.12
    assert under_other_priors(stated, posterior, build(priors(0.002)).target.priors) is None


def test_paths_of_set_length_give_the_marginal_posterior_of_an_sd():
    """Its logarithm is skewed, so the paths are not exact and some are refused."""
    built = build(
        {"sd_y": "halfnormal(2)", "sd_y|item": 0.7, "y": "normal(0, 2)", "y:level[b]": 0, "y:level[c]": 0}
    )
    chains = Chains(whiten_at_mode(built.target), 4, 1, 1)
    chains.by_arcs = True
    positions, records = chains.run(8000)
    sds = chains.target.values(positions)[..., built.design.index["sd_y"]]
    grid = np.arange(0.01, 7, 0.02)
    density = [stats.multivariate_normal.pdf(Y, cov=4 + noise_covariance(sd, 0.7)) for sd in grid]
    below = np.cumsum(density * stats.norm.pdf(grid, 0, 2))
    shares = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
    limits = np.interp(shares, below / below[-1], grid + 0.01)
    assert 0.5 < records[..., nuts.ACCEPTANCE].mean() < 0.98
    assert (sds[..., None] < limits).mean(axis=(0, 1)) == pytest.approx(shares, abs=0.012)


def test_laplaces_approximation_is_exact_for_crossed_normal_effects():
    design = np.column_stack([np.ones(len(Y)), LEVEL == 1, LEVEL == 2])

    def loss(theta):
        return -stats.multivariate_normal.logpdf(Y, design @ theta[:3], noise_covariance(*theta[3:]))

    direct, built = optimize.minimize(loss, np.ones(5)), build({}, flat_priors=True)
    fit = maximise(built.target, 1)
    summary = built.summary(fit.values[:1])
    assert np.ravel(list((summary.typical() | summary.coefficients()).values())) == pytest.approx(
        direct.x, abs=0.01
    )
    assert fit.log_likelihood == pytest.approx(-direct.fun, abs=1e-3)


@pytest.mark.parametrize(("distance", "conflict"), [(2.8, False), (3.8, True), (-3.8, True)])
def test_a_conflict_is_an_estimate_far_out_in_the_prior_predictive_distribution(distance, conflict):
    precision = np.linalg.inv(noise_covariance(*KNOWN_SDS.values()))
    estimate, variance = precision.sum(axis=0) @ Y / precision.sum(), 1 / precision.sum()
    centre = estimate - distance * np.sqrt(0.5**2 + variance)
    built = build(KNOWN_SDS | {"y": f"normal({centre}, 0.5)", "y:level[b]": 0, "y:level[c]": 0})
    values = sample(built.target, seed=1).values
    warnings = prior_conflicts(built.design, values.reshape(-1, values.shape[-1]))
    assert [("higher" in warning) for warning in warnings] == ([distance > 0] if conflict else [])


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("normal(1, 2)", stats.norm(1, 2)),
        ("halfnormal(0.5)", stats.halfnorm(0, 0.5)),
        ("normal(1, 2, 0, 3)", stats.truncnorm(-0.5, 1, 1, 2)),
        ("gamma(2, 3)", stats.gamma(2, scale=1 / 3)),
        ("beta(2, 5)", stats.beta(2, 5)),
    ],
)
def test_a_prior_has_scipys_distribution(text, known):
    prior, points = parse_prior("y", text), known.ppf([0.01, 0.3, 0.9])
    assert prior.cdf(points) == pytest.approx(known.cdf(points))
    assert stats.kstest(prior.draw(np.random.default_rng(0), 2000), known.cdf).pvalue > 0.01
