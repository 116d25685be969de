"""One power curve: by the quick approximation at the sizes where it holds, and by full fits at the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.inference.planning.curve import power_table, size_needed
from sdtlab.inference.planning.information import Truth, apart
from sdtlab.inference.planning.studies import STUDIES_AT_ONCE, HierarchicalStudies
from sdtlab.inference.study import run_study
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.planning.design import planned_model
from sdtlab.ratings.planning.full_fits import FittedStudies
from sdtlab.ratings.planning.text import Curve, Plan
from sdtlab.results import Estimate

# Beyond this, checks/rating_power.py finds that the approximation overstates power.
_MOST_NONLINEARITY = 0.08


def power_curve(
    plan: Plan, trials: int, difference: float | None, sizes: Sequence[int], full_fits: bool, **run: Any
) -> Curve:
    """``run`` holds the seed, jobs and scheduler."""
    planned = plan.planned if difference is None else plan.planned.with_difference(plan.measure, difference)
    eta, members, items = planned.truth
    truth = Truth(
        eta, apart(members) if plan.between else members, apart(items) if plan.nested_items else items
    )
    model = planned_model(planned, plan.measure, plan.between)
    layout = plan.layout(trials)
    quick = HierarchicalStudies.of(
        model, truth, plan.measure, layout, np.random.default_rng([run["seed"], 1])
    )
    fitted = FittedStudies(planned, truth, plan.measure, layout, plan.between, plan.nested_items)

    def holds(size: int) -> bool:
        # The seed is fixed, so that a design is always treated alike.
        return (
            quick.nonlinearity(model, truth, layout.trials, size, np.random.default_rng(0))
            < _MOST_NONLINEARITY
        )

    first_quick = next((k for k, size in enumerate(sizes) if not full_fits and holds(size)), len(sizes))
    tables = []
    for simulate, some, sets, per_task, label in (
        (fitted.simulate, sizes[:first_quick], plan.fitted_sets, 1, "Fitting each study"),
        (quick.simulate, sizes[first_quick:], plan.sets, STUDIES_AT_ONCE, "Simulating studies"),
    ):
        if some:
            above = np.array(run_study(simulate, some, sets, per_task=per_task, label=label, **run))
            tables.append(power_table(some, np.abs(above - 0.5) > plan.level / 2, plan.level))
    table = pd.concat(tables, ignore_index=True)
    needed = size_needed(table, plan.power, plan.sets)
    return Curve(trials, _summarised(quick.difference, plan.level), table, needed, sizes[:first_quick])


def _summarised(draws: Floats, level: float) -> Estimate:
    if np.ptp(draws) < 1e-9:
        return Estimate(round(float(draws[0]), 9))
    return Estimate(*np.quantile(draws, [0.5, (1 - level) / 2, (1 + level) / 2]).tolist())
