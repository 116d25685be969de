"""The study loop, on the mean of a normal sample, whose performance is known exactly."""

from typing import NamedTuple

import numpy as np
import pytest

from sdtlab.inference.study import run_study, score


class Means(NamedTuple):
    sizes: list[int]
    estimates: dict[str, np.ndarray]


def means(n, number, rng):
    return Means([n] * number, {"mean": rng.normal(2, 1, (number, n)).mean(axis=1)})


def study(**options):
    return run_study(means, [4, 25], 5003, per_task=lambda n: 4000 // n, label="Means", seed=3, **options)


def test_each_scenario_scores_as_theory_says():
    for n, replications in zip([4, 25], study(), strict=True):
        assert replications.sizes == [n] * 5003
        mean = replications.estimates["mean"]
        assert len(np.unique(mean)) == 5003
        half = 1.96 / np.sqrt(n)
        expected = {"bias": 0, "error": np.sqrt(2 / np.pi / n), "MSE": 1 / n, "coverage": 0.95}
        scores = score(2, mean, mean - half, mean + half).mean().to_dict()
        assert scores == pytest.approx(expected | {"width": 2 * half}, abs=0.02)


def test_the_replications_do_not_depend_on_the_workers():
    for one, two in zip(study(jobs=1), study(jobs=2), strict=True):
        assert (one.estimates["mean"] == two.estimates["mean"]).all()


def test_a_missing_estimate_or_interval_is_no_miss():
    means = score(0, [1, np.nan, 3], [-1, np.nan, np.nan], [2, np.nan, np.nan]).mean()
    assert means[["bias", "coverage"]].tolist() == [2, 1]
