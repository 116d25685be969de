"""Likelihood-ratio tests of parameters that are shared or fixed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sdtlab.errors import InputError, once_each
from sdtlab.inference.clustering import expanded_p
from sdtlab.inference.ml.bootstrap import tables_per_task
from sdtlab.inference.ml.goodness import chi2_tail
from sdtlab.inference.ml.optima import Optimum, fit_many
from sdtlab.inference.resampling import PeopleResampler
from sdtlab.inference.study import run_study
from sdtlab.lineups.fitting.options import DEFAULT_RESAMPLES, OF_CRITERIA, Plan, constrained, families
from sdtlab.lineups.fitting.unrecorded import if_weaker
from sdtlab.lineups.models.building import LineupModel, build
from sdtlab.lineups.models.estimation import fit_counts
from sdtlab.numerics.compiler import Floats

_COMMA_BETWEEN_NAMES = re.compile(r",(?![^\[]*\])")


class RatioTest(NamedTuple):
    """A likelihood-ratio test. ``p`` is NaN if either fit failed or nothing was constrained.

    Where no resample's statistic was as large, ``p`` is only an upper bound.
    """

    hypothesis: str
    g2: float
    df: int
    p: float
    p_is_bound: bool = False


def run_tests(
    built: LineupModel, best: Optimum, plan: Plan, by_person: Sequence[Floats] | None
) -> list[RatioTest]:
    """The tests asked for; or else of the model's own constraints, and of each parameter that may differ.

    ``by_person`` holds each condition's counts by participant, if participants are resampled.
    """
    tests = []
    for words, null, full in _hypotheses(built, plan):
        fits = [best if model is built else fit_counts(model) for model in (null, full)]
        people = full.people_resampler(by_person) if by_person else None
        test = likelihood_ratio(
            words, fits[0], fits[1], people, plan, _allowance(fits[0], fits[1], if_weaker(full))
        )
        if test.df > 0 or plan.test:
            tests.append(test)
    return tests


def _hypotheses(built: LineupModel, plan: Plan) -> Iterator[tuple[str, LineupModel, LineupModel]]:
    """Each one's words, its model, and a fuller model with the same cells."""
    structure = built.structure
    if (structure.share or structure.fix) and not plan.test:
        free = replace(structure, share=(), fix={}, levels_in_common="criteria" in structure.share)
        yield hypothesis_words(structure.share, dict(structure.fix)), built, build(built.conditions, free)
    for text in plan.test or _each_difference(built):
        share, fix = parse_test(text, len(built.conditions))
        null = constrained(built, share, fix, option="test")
        newly = tuple(name for name in null.structure.share if name not in structure.share)
        full = built
        if "criteria" in newly:
            full = build(built.conditions, replace(structure, levels_in_common=True))
        if plan.test and null.model.free.sum() >= full.model.free.sum():
            raise InputError(f"--test {text} constrains nothing that is free. Leave it out.", "test")
        yield hypothesis_words(newly, fix), null, full


def _each_difference(built: LineupModel) -> list[str]:
    if len(built.conditions) == 1:
        return []
    unlike = () if built.criteria_are_comparable else OF_CRITERIA
    return [
        name
        for name in families(built)
        if name not in (*built.structure.share, *built.structure.fix, *unlike)
    ]


def parse_test(text: str, conditions: int) -> tuple[list[str], dict[str, object]]:
    """``mu,sigma`` shares those parameters, and ``sigma=1`` fixes one."""
    parts = [part.strip() for part in _COMMA_BETWEEN_NAMES.split(text)]
    pairs = [part.rsplit("=", 1) for part in parts if "=" in part]
    share = [part for part in parts if "=" not in part]
    if share and conditions == 1:
        raise InputError(
            f"--test {text} compares conditions, and there is only one. Name their column with --by, "
            "or test a value, as in --test sigma=1.",
            "test",
        )
    return share, once_each(((name.strip(), _number_if_possible(value)) for name, value in pairs), "test")


def _number_if_possible(text: str) -> object:
    try:
        return float(text)
    except ValueError:
        return text


def hypothesis_words(share: tuple[str, ...], fix: dict[str, object]) -> str:
    same = [f"same {', '.join(share)}"] if share else []
    return "; ".join(same + [f"{name} = {value:g}" for name, value in fix.items()])


def _allowance(null: Optimum, full: Optimum, weaker: Floats) -> float:
    """How far the statistic falls in the least decisive of the tables ``weaker``."""
    if not len(weaker):
        return 0.0
    constrained_g2, free_g2 = (fit_many(own.model, weaker, own.theta).value for own in (null, full))
    return max(null.value - full.value - float((constrained_g2 - free_g2).min()), 0.0)


def likelihood_ratio(
    hypothesis: str,
    null: Optimum,
    full: Optimum,
    people: PeopleResampler | None,
    plan: Plan,
    allowance: float = 0.0,
) -> RatioTest:
    """Refer the statistic to χ², or to resampled people when their lineups are not independent.

    Where responses lack a confidence, the statistic is lowered by an ``allowance``.
    """
    statistic = max(null.value - full.value - allowance, 0.0)
    df = null.df - full.df
    if df < 1 or not (null.converged and full.converged):
        return RatioTest(hypothesis, statistic, df, np.nan)
    if people is None:
        return RatioTest(hypothesis, statistic, df, chi2_tail(statistic, df))
    (under_null,) = run_study(
        partial(_null_statistics, null, full), [people], plan.bootstrap or DEFAULT_RESAMPLES,
        per_task=tables_per_task(full.model), label=f"Testing {hypothesis}",
        seed=(plan.seed, 1), jobs=plan.jobs, scheduler=plan.scheduler,
    )  # fmt: skip
    as_large = int((under_null >= statistic - 1e-5).sum())
    share = (1 + as_large) / (1 + len(under_null))
    return RatioTest(hypothesis, statistic, df, float(expanded_p(share, people.fewest, df)), not as_large)


def _null_statistics(
    null: Optimum, full: Optimum, people: PeopleResampler, sets: int, rng: np.random.Generator
) -> Floats:
    """The statistic among resampled people, after tilting every cell so that the hypothesis holds.

    The tilt takes the fitted effect out and leaves how people differ, which is all that χ² gets wrong.
    """
    tables = people(sets, rng) * null.probabilities / np.maximum(full.probabilities, 1e-300)
    under_null = fit_many(null.model, tables, null.theta, tolerance=1e-5).value
    return under_null - fit_many(full.model, tables, full.theta, tolerance=1e-5).value
