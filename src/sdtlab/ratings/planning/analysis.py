"""``ratings.power``: how many people and trials a rating study needs."""

import os
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd

from sdtlab.errors import InputError, check_room, refuse_unused
from sdtlab.files import PathLike
from sdtlab.inference.planning.curve import PARTICIPANTS, sizes_to_try
from sdtlab.options.declaration import Fraction, Only, Range
from sdtlab.options.kinds import COLUMN, FILE, Kind
from sdtlab.options.shared import Jobs, Level, Numbers, Parameters, Scheduler, Seed, Texts
from sdtlab.ratings import keywords
from sdtlab.ratings.models.catalogue import find_model
from sdtlab.ratings.models.process import Population, Spreads, parameters_of, spreads
from sdtlab.ratings.models.specification import Specification
from sdtlab.ratings.planning import text
from sdtlab.ratings.planning.curves import power_curve
from sdtlab.ratings.planning.design import chosen_measure
from sdtlab.ratings.planning.population import Pilot, from_parameters, from_pilot
from sdtlab.ratings.reading.tasks import YES_NO, alternatives_in, task_named
from sdtlab.results import DEFAULT_SEED, GroupResult, Result, Table
from sdtlab.results.references import SELKER

_TRIALS = 120
_SETS = 1000
_FITTED_SETS = 200
_FEWEST_TRIALS = 10
_MOST_CURVES = 12
_SLOPE_SHARE = 0.5  # of a parameter's usual SD between people


def power(
    pilot: Annotated[Result | PathLike | None, "A fit to pilot data, as --save keeps it.", FILE] = None,
    *,
    measure: Annotated[
        str | None, "What is tested, such as mu, d_a or m_ratio; by default the first parameter that differs."
    ] = None,
    n: Annotated[int | Sequence[int] | None, "Numbers of participants to try, in each condition."] = None,
    trials: Annotated[
        int | Sequence[int] | None,
        "Each person's trials of each stimulus in each condition; by default 120, or as in the pilot, "
        "whose proportions are kept. Several give a curve each.",
        Range(_FEWEST_TRIALS, 100_000),
    ] = None,
    difference: Annotated[
        Numbers | None,
        "The tested parameter in the second condition less the first, in place of what is stated or fitted. "
        "Several give a curve each.",
        Range(-10, 10),
    ] = None,
    power: Annotated[float, "The power wanted.", Fraction(0.8)] = 0.8,
    between: Annotated[
        bool, "Each person meets only one condition. A pilot of that kind implies it."
    ] = False,
    nested_items: Annotated[
        bool, "Each item belongs to one condition, as with word frequency. A pilot of that kind implies it."
    ] = False,
    fixed_roles: Annotated[
        bool, "An item is always signal or always noise, for everyone. A pilot of that kind implies it."
    ] = False,
    by: Annotated[str | None, "The pilot's factor, if it has several.", COLUMN, Only("pilot")] = None,
    conditions: Annotated[Texts, "Two of its levels, if it has more.", Only("pilot")] = None,
    model: Annotated[
        keywords.ModelName | None,
        "The evidence model; by default unequal-variance, or for 2afc and two ratings equal-variance.",
    ] = None,
    task: Annotated[str | None, "yes-no, which is the default, or 2afc.", Kind(str, "TASK")] = None,
    points: keywords.Points = None,
    mu: keywords.Mu = None,
    sigma: keywords.Sigma = None,
    a: keywords.A = None,
    b: keywords.B = None,
    criteria: keywords.Criteria = None,
    recollection: keywords.Recollection = None,
    attention: keywords.Attention = None,
    parameter: Parameters = None,
    sd: keywords.Sd = None,
    condition_sd: Annotated[
        Spreads | None,
        "How people differ in the effect, as in --condition-sd mu=0.2. A parameter that differs or is tested "
        "has half its default --sd, which is 0.25 for μ.",
    ] = None,
    item_sd: Annotated[Spreads | None, "How items differ, as in --item-sd mu=0.3."] = None,
    sets: Annotated[
        int | None,
        "Simulated studies at each sample size; by default 1,000, or 200 where each is fitted in full.",
        Range(10, 1_000_000),
    ] = None,
    full_fits: Annotated[bool, "Fit every study in full, also where the quick approximation holds."] = False,
    level: Annotated[Level, "Coverage of the interval that must exclude 0."] = 0.95,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> Result:
    """Power to detect a difference between two conditions, and the participants that a wanted power needs.

    Give a pilot fit, whose uncertainty is then carried, or else parameters as ``ratings.simulate`` takes
    them, with two values for any that differs. Power is the chance that the interval from ``ratings.fit``
    excludes 0, and is found from a quick approximation to that fit wherever one holds.

    Examples
    --------
    >>> result = power(mu=[1.5, 1.25], n=[8, 60], trials=40, sets=200)
    >>> (result.table("power")["power"] > 0.8).tolist()
    [False, True]
    """
    values = {"mu": mu, "sigma": sigma, "a": a, "b": b, "recollection": recollection, "attention": attention}
    scale: dict[str, Any] = {"model": model, "task": task, "points": points, "criteria": criteria}
    sds = {"sd": sd, "condition_sd": condition_sd, "item_sd": item_sd}
    source: Pilot | text.Stated
    if pilot is None:
        specification, population = _population(values, parameter, sd, **scale)
        if difference is None and max(map(len, population.typical.values())) == 1:
            raise InputError(
                "Power needs a difference. Give a parameter two values, as in --mu 1.5,1.25, or give "
                "--difference or --pilot.",
                "mu",
            )
        differing = [name for name, own in population.typical.items() if np.ptp(own)]
        measure = chosen_measure(population.model, len(population.pattern) + 1, measure, differing)
        source = _stated(population, [measure, *differing], between, condition_sd, item_sd)
        planned = from_parameters(specification, population, source.slopes, source.items)
    else:
        refuse_unused("with a pilot", **values, **scale, **sds, parameter=parameter)
        planned, source = from_pilot(pilot, by, None if conditions is None else np.ravel(conditions).tolist())
        measure = chosen_measure(planned.evidence, planned.ratings, measure, planned.differing)
        between |= source.between
        nested_items |= source.nested_items
        fixed_roles |= source.layout.fixed_roles
    if not planned.truth.items.size:
        refuse_unused(
            "when items do not differ", nested_items=nested_items or None, fixed_roles=fixed_roles or None
        )

    sizes = sizes_to_try(n, PARTICIPANTS, 4, 10_000)
    designs = _designs(_usual_trials(source) if trials is None else trials, difference)
    quick_sets, fitted_sets = (_SETS, _FITTED_SETS) if sets is None else (sets, sets)
    check_room("sets", quick_sets, 20_000_000 // (len(sizes) * len(designs)), f"{len(sizes)} sample sizes")
    plan = text.Plan(
        planned, source, measure, between, nested_items, fixed_roles, power, level, quick_sets, fitted_sets
    )
    run: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    curves = [power_curve(plan, *design, sizes, full_fits, **run) for design in designs]
    settings = {"measure": measure, "n": sizes, "trials": list(dict.fromkeys(own.trials for own in curves))}
    if isinstance(pilot, Result):
        settings["pilot"] = os.path.basename(pilot.loaded_from) or "pilot.json"
    return _result(plan, curves, settings)


def _population(
    values: Mapping[str, Numbers | None],
    by_name: Mapping[str, Numbers] | None,
    sd: Spreads | None,
    model: str | None,
    task: str | None,
    points: int | None,
    criteria: Sequence[float] | None,
) -> tuple[Specification, Population]:
    task = task_named(task or YES_NO)
    if alternatives_in(task) > 2:
        raise InputError(
            f"Power needs ratings of two stimuli. To see what {task} can tell, make some choices with "
            f"ratings simulate --task {task}, and fit them.",
            "task",
        )
    is_binary = (points if criteria is None else len(criteria) + 1) == 2
    model = model or ("unequal-variance" if task == YES_NO and not is_binary else "equal-variance")
    evidence = find_model(model, task)
    if is_binary and (evidence.has_sigma or evidence.parameters):
        raise InputError(f"The {model} model needs more than two ratings. Leave out --model.", "model")
    return Specification(model=model, task=task), Population.stated(
        evidence, points, criteria, sd, True, values, by_name
    )


def _stated(
    population: Population,
    affected: list[str],
    between: bool,
    condition_sd: Spreads | None,
    item_sd: Spreads | None,
) -> text.Stated:
    """People differ in the effect on each ``affected`` parameter, and on sensitivity if it is a measure."""
    parameters = parameters_of(population.model)
    names = [name for name in parameters if name in population.sd]
    slopes = {}
    if between:
        refuse_unused("when each person meets one condition", condition_sd=condition_sd)
    else:
        moved = [name if name in parameters else population.model.sensitivity.name for name in affected]
        slopes = {name: _SLOPE_SHARE * parameters[name].typical_sd for name in moved}
        slopes |= spreads("condition_sd", condition_sd, names)
    return text.Stated(population, slopes, spreads("item_sd", item_sd, names))


def _usual_trials(source: Pilot | text.Stated) -> int:
    usual = round(source.layout.trials.mean()) if isinstance(source, Pilot) else _TRIALS
    if usual < _FEWEST_TRIALS:
        raise InputError(
            f"The pilot has about {usual} trials of each stimulus for a person in a condition, and "
            f"power needs {_FEWEST_TRIALS} or more. State them with --trials.",
            "trials",
        )
    return usual


def _designs(trials: int | Sequence[int], difference: Numbers | None) -> list[tuple[int, float | None]]:
    differences = [None] if difference is None else np.ravel(difference).tolist()
    designs = list(dict.fromkeys(product(np.ravel(trials).tolist(), differences)))
    if not 0 < len(designs) <= _MOST_CURVES:
        raise InputError(
            f"--trials and --difference make {len(designs)} curves. Give from 1 to {_MOST_CURVES}.", "trials"
        )
    return designs


def _result(plan: text.Plan, curves: list[text.Curve], settings: dict[str, Any]) -> Result:
    keys = pd.DataFrame(
        [(own.trials, own.difference.estimate) for own in curves], columns=["trials", "difference"]
    )
    keys = keys.loc[:, keys.nunique() > 1]
    table = keys.join(
        pd.concat([own.table.set_axis([row] * len(own.table)) for row, own in enumerate(curves)])
    )
    tables = {"power": Table(f"Power by the number of {plan.unit}", table.reset_index(drop=True))}
    name = f"{plan.measure}_difference"
    estimates = {}
    if len(curves) > 1:
        needed = [(own.needed.estimate, own.needed.lower, own.needed.upper) for own in curves]
        sizes = keys.join(pd.DataFrame(needed, columns=["n", "lower", "upper"]))
        tables["needed"] = Table(f"The {plan.unit} needed; the limits are simulation error", sizes)
    elif np.isfinite(curves[0].needed.estimate):
        estimates["n"] = curves[0].needed
    if "difference" not in keys:
        estimates[name] = curves[0].difference
    group = GroupResult(
        summary=list(plan.summary(curves)),
        estimates=estimates,
        diagnostics={
            "unit": plan.unit,
            "full_fits": plan.fitted_sets * sum(len(own.fitted) for own in curves),
        },
        tables=tables,
        warnings=list(plan.warnings()),
    )
    return Result(
        "ratings power",
        "Power and sample size",
        [group],
        settings=settings,
        assumptions=list(plan.assumptions()),
        methods=plan.methods(curves),
        references=[*plan.planned.evidence.reporting.references, SELKER],
        meanings={
            "n": f"{plan.unit} needed; its limits are simulation error",
            name: f"taken as true: {plan.conditions[1]} minus {plan.conditions[0]}",
        },
    )
